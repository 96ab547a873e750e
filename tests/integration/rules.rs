//! Rules at run time.

use std::collections::BTreeMap;
use std::time::Duration;

use hyperconf::ProblemKind::{BrokenRule, InvalidValue, Limit, Missing, Syntax, UnknownKey};
use hyperconf::{Config, Format, Value, replace};

use crate::support::*;

#[test]
fn rules_run_on_every_path() {
    let (key, train) = ("warmup_steps", Train::default());
    refused(yaml::<Train>("steps: 5"), BrokenRule, key);
    refused(Train::from_args(["steps=5"]), BrokenRule, key);
    refused(train.replace(|it| it.steps = 5), BrokenRule, key);
    refused(replace!(train, steps = 5), BrokenRule, key);
    refused(train.clone().override_with("steps=5"), BrokenRule, key);
    refused(train.clone().override_lenient("steps=5"), BrokenRule, key);
    refused(Train { steps: 5, ..train }.validate(), BrokenRule, key);
    refused(
        Value::from_iter([("steps", 5)]).extract::<Train>(),
        BrokenRule,
        key,
    );
    assert_says(
        serde_json::from_str::<Train>(r#"{"steps": 5}"#)
            .unwrap_err()
            .to_string(),
        "warmup_steps <= steps",
    );
}

#[test]
fn default_is_the_one_path_without_rules() {
    #[derive(Config, Debug)]
    #[config(restrict(path.is_some(), "say where the data is"))]
    struct Data {
        path: Option<String>,
    }
    assert_eq!(Data::default().path, None);
    refused(Data::loader().load(), BrokenRule, "path");
}

#[test]
fn nested_rules_run_inside_lists_maps_and_options() {
    refused(
        scalar::<Vec<Batching>>("[{}, {batch: 0}]"),
        BrokenRule,
        "x[1].batch",
    );
    refused(
        scalar::<BTreeMap<String, Option<Box<Batching>>>>("{a.b: {batch: 0}}"),
        BrokenRule,
        r#"x."a.b".batch"#,
    );
    refused(
        scalar::<(u8, Optimizer)>("[1, {type: sgd, momentum: 1}]"),
        BrokenRule,
        "x[1].momentum",
    );
}

#[derive(Config, Clone, Debug)]
#[config(restrict(a * 2 / b > 0), restrict(-signed != 0), restrict(1 << shift > a))]
#[config(restrict(!(x > 5.0)), restrict(y != 5.0), restrict(1.0 / z != 0.0))]
#[config(restrict(dims[0] > 0), restrict(dims.iter().all(|a| a * b < 200)))]
#[config(restrict(wait * 2 > Duration::ZERO))]
struct Hazards {
    #[config(default = 1)]
    a: u8,
    #[config(default = 1)]
    b: u8,
    #[config(default = 1)]
    signed: i8,
    #[config(default = 7)]
    shift: u8,
    #[config(default = 1.0)]
    x: f32,
    #[config(default = 1.0)]
    y: f64,
    #[config(default = 1.0)]
    z: f64,
    #[config(default = [1])]
    dims: Vec<u8>,
    #[config(default = Duration::from_secs(1))]
    wait: Duration,
    #[config(default = Some(0.5), range = 0.0..)]
    bounded: Option<f64>,
}

#[test]
fn a_fault_is_a_broken_rule_and_neither_a_panic_nor_a_pass() {
    Hazards::default().validate().unwrap();
    for (overrides, key, reason) in [
        ("b=0", "a", "divides by zero"),
        ("signed=-128", "signed", "overflows"),
        ("shift=8", "shift", "overflows"),
        ("x=.nan", "x", "compares NaN"),
        ("y=.nan", "y", "compares NaN"),
        ("z=0", "z", "divides by zero"),
        ("z=1e-320", "z", "overflows"),
        ("dims=[]", "dims", "not there"),
        ("dims=[129],b=2", "dims", "overflows"),
        ("wait=1e19", "wait", "overflows"),
        ("bounded=.nan", "bounded", "at least 0.0"),
    ] {
        assert_says(
            refused(Hazards::default().override_with(overrides), BrokenRule, key),
            reason,
        );
    }
}

#[test]
fn an_index_in_a_closure_is_guarded_too() {
    #[derive(Config, Clone, Debug)]
    #[config(restrict(every.iter().all(|&i| depths[i] > 0)))]
    #[config(restrict(!none.iter().any(|&i| depths[i] == 0)))]
    #[config(restrict(summed.iter().map(|&i| depths[i]).sum::<u32>() < 10))]
    #[config(restrict(rows.iter().all(|row| every.iter().all(|&i| row[i] > 0))))]
    struct Backbone {
        #[config(default = [2, 3])]
        depths: Vec<u32>,
        #[config(default = [1])]
        every: Vec<usize>,
        #[config(default = [1])]
        none: Vec<usize>,
        #[config(default = [0, 1])]
        summed: Vec<usize>,
        #[config(default)]
        rows: Vec<Vec<u32>>,
    }
    Backbone::from_args(["rows=[[1,1]]"]).unwrap();
    for (argument, key) in [
        ("every=[2]", "every"),
        ("none=[2]", "none"),
        ("summed=[0,2]", "summed"),
        ("rows=[[1]]", "rows"),
    ] {
        assert_says(
            refused(Backbone::from_args([argument]), BrokenRule, key),
            "not there",
        );
    }
}

#[test]
fn rules_can_use_the_whole_language() {
    const MOST: usize = 3;
    fn is_even(number: &u32) -> bool {
        number.is_multiple_of(2)
    }
    #[derive(Config, Clone, Debug)]
    #[config(restrict(matches!(optimizer, Optimizer::Sgd { .. }) || name != "momentum"))]
    #[config(restrict(match clip { Some(clip) => clip > 0.0, None => true }))]
    #[config(restrict(dims.len() <= MOST && dims.iter().all(is_even) && self.is_named()))]
    #[config(restrict({ let dims = dims.len() as u32; dims != 4 / 2 }))]
    #[config(validate = |it| if it.name == "bad" { Err("no bad names") } else { Ok(()) })]
    struct Rich {
        #[config(default = "a")]
        name: String,
        optimizer: Optimizer,
        clip: Option<f64>,
        #[config(default, range = ..100)]
        dims: Vec<u32>,
    }
    impl Rich {
        fn is_named(&self) -> bool {
            !self.name.is_empty()
        }
    }
    Rich::from_args(["name=momentum", "optimizer=sgd", "clip=1", "dims=2"]).unwrap();
    for (argument, key) in [
        ("name=momentum", "optimizer"),
        ("clip=0", "clip"),
        ("dims=1", "dims"),
        ("name=", "dims"),
        ("dims=2,2", "dims"),
        ("dims=100", "dims[0]"),
        ("name=bad", ""),
    ] {
        refused(Rich::from_args([argument]), BrokenRule, key);
    }
}

#[test]
fn type_errors_and_broken_rules_come_together_with_no_echoes() {
    let error = yaml::<Train>("lr: 7\nnam: x\nsteps: many\nwarmup_steps: 5000\nmodel: {heads: 7}")
        .unwrap_err();
    let expected = [
        (BrokenRule, "lr"),
        (UnknownKey, "nam"),
        (InvalidValue, "steps"),
        (BrokenRule, "model.hidden"),
    ];
    assert_eq!(summary(error.problems()), expected);
}

#[test]
fn user_code_never_sees_a_stand_in() {
    #[derive(Config, Debug)]
    #[config(finalize = |it| it.first = it.dims[0], validate = |it| if it.dims[0] > 0 { Ok(()) } else { Err("") })]
    #[config(restrict(dims.first().unwrap() > &0))]
    struct Fragile {
        dims: Vec<u32>,
        #[config(default)]
        first: u32,
        #[config(computed = *dims.last().unwrap())]
        last: u32,
    }
    refused(yaml::<Fragile>(""), Missing, "dims");
    refused(yaml::<Fragile>("dims: [x]"), InvalidValue, "dims[0]");
}

fn text_rule(rule: &str) -> hyperconf::Result<()> {
    let config = "{steps: 7, lr: 0.5, nan: .nan, ckpt: null, amp: yes, name: run, dims: [8], a-b: 1, big: 9007199254740993}";
    Value::loader()
        .text(config, Format::Yaml)
        .restrict(rule)
        .load()
        .map(drop)
}

#[test]
fn text_rules_have_pythons_arithmetic() {
    for rule in [
        "steps / 2 == 3.5 and steps // 2 == 3 and -steps // 2 == -4 and -steps % 2 == 1",
        "1 + 2 * 3 == steps && (1 + 2) * 3 == 9 && 9 - 1 - 1 == steps",
        "not steps < 5 and !(lr > 1e-0) and amp",
        "ckpt == None or ckpt.step > 0",
        r#"name == "run" and dims[0] == 8 and ["a-b"] == 1"#,
        "big > 9007199254740992.0",
    ] {
        text_rule(rule).unwrap();
        assert_eq!(
            text_rule(&format!("not ({rule})")).unwrap_err().problems()[0].kind(),
            BrokenRule
        );
    }
}

#[test]
fn text_rules_fail_with_a_reason() {
    refused(text_rule("nan != 0"), BrokenRule, "nan");
    refused(text_rule("steps % 0 == 0"), BrokenRule, "steps");
    refused(text_rule("big * big * big > 0"), BrokenRule, "big");
    refused(text_rule("stepz > 0"), UnknownKey, "stepz");
    refused(text_rule("name > 0"), InvalidValue, "name");
    refused(text_rule("steps >"), Syntax, "");
    refused(text_rule(&"(".repeat(100_000)), Limit, "");
    refused(
        Train::loader().restrict("ckpt != None").load(),
        BrokenRule,
        "ckpt",
    );
}

#[test]
fn locals_are_inferred_and_guarded_as_well() {
    #[derive(Config, Debug)]
    #[config(restrict({ let mut sum = 0; for size in &sizes { sum += size; } sum < 99_u8 }))]
    struct Widths {
        #[config(default = 2)]
        base: u32,
        #[config(default)]
        sizes: Vec<u8>,
        #[config(computed = (0..3).map(|i| base * (i + 1)).collect())]
        rising: Vec<u32>,
        #[config(computed = vec![base * 2; sizes.len()])]
        level: Vec<u32>,
    }
    let widths = Widths::from_args(["sizes=1,2"]).unwrap();
    assert_eq!((widths.rising, widths.level), (vec![2, 4, 6], vec![4, 4]));
    assert_says(
        refused(Widths::from_args(["sizes=200,100"]), BrokenRule, "sizes"),
        "overflows",
    );
    refused(Widths::from_args(["base=2e9"]), BrokenRule, "rising");
}
