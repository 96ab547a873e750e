//! Diffs and fingerprints.

use std::collections::{BTreeMap, HashMap};

use hyperconf::{Config, Format, ProblemKind, Secret, Value};

use crate::support::*;

#[derive(Config, Clone, Debug, PartialEq)]
struct Everything {
    #[config(flatten)]
    train: Train,
    schedule: Schedule,
    #[config(default = Size::Auto)]
    size: Size,
    #[config(default)]
    stages: Vec<Stage>,
    #[config(default)]
    named: BTreeMap<String, Stage>,
    free: Value,
    #[config(extra)]
    rest: BTreeMap<String, Value>,
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Stage {
    #[config(default = 1)]
    width: u32,
    #[config(computed = width * 2)]
    doubled: u32,
    #[config(default = [("a", 1)])]
    gains: BTreeMap<String, u32>,
}

const CHANGES: [&[&str]; 19] = [
    &[],
    &["lr=0.1", "model.hidden=64"],
    &["name='a,b ''c'' \\${x}'"],
    &["name='no'", "clip=null", "ckpt=dir/last.pt"],
    &["model.dims[1]=4", "tags+=[b, c]"],
    &["model.dims=[1, 2, 3]", "tags=[]"],
    &["optimizer=sgd"],
    &["optimizer=adam_w", "optimizer.decay=0.5"],
    &["extra_eval={}"],
    &["extra_eval.workers=1"],
    &["~weights.a", "+weights.\"enc.0\"=2.0"],
    &["schedule=stepwise", "schedule.stepwise.boundaries=[10]"],
    &["+size={width: 1, height: 2}"],
    &["size=[1, 2]"],
    &["stages+=[{width: 2, gains: {_delete_: true, b: 2}}]"],
    &["+named.a={width: 3, gains: {a: 1}}"],
    &["+free.a={b: [1, {c: null}]}"],
    &["+free.a='1'", "+\"--b\"=['(', {'0x10': 0x10}]"],
    &["+free.a=1.0", "+free.b=[!Cosine {floor: 0}]"],
];

#[test]
fn overrides_turn_any_config_into_any_other_and_none_is_spare() {
    let configs = CHANGES.map(|changes| Everything::from_args(changes).unwrap());
    for (before, after) in configs
        .iter()
        .flat_map(|a| configs.iter().map(move |b| (a, b)))
    {
        let overrides = before.diff(after).unwrap().overrides().unwrap();
        let apply = |overrides: &[String]| {
            Everything::loader()
                .preset("before", before)
                .args(overrides)
                .load()
                .map(|it| it.into_inner())
        };
        assert_eq!(
            apply(&overrides).as_ref().map_err(ToString::to_string),
            Ok(after),
            "{overrides:?}"
        );
        let mut joined = before.clone();
        joined.override_with(overrides.join(",")).unwrap();
        assert_eq!(&joined, after, "{overrides:?}");
        for spared in 0..overrides.len() {
            let fewer = [&overrides[..spared], &overrides[spared + 1..]].concat();
            assert!(!apply(&fewer).is_ok_and(|it| it == *after), "{overrides:?}");
        }
    }
}

#[test]
fn a_diff_reads_in_field_order() {
    let mut transcript = String::new();
    for changes in &CHANGES[1..] {
        let diff = Everything::default()
            .diff(&Everything::from_args(*changes).unwrap())
            .unwrap();
        transcript += &format!("## {}\n{diff}\n", diff.overrides().unwrap().join("  "));
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_diff_is_typed() {
    let diff = |before, after| {
        yaml::<Value>(before)
            .unwrap()
            .diff(&yaml(after).unwrap())
            .unwrap()
    };
    assert!(diff("{a: 1e-4, b: .nan}", "{b: .NaN, a: 0.0001}").is_empty());
    let typed = diff(
        "{a: 1, b: 1, c: [{d: 1}]}",
        "{z: 0, a: 1.0, b: '1', c: [{d: 2}]}",
    );
    assert_eq!(
        typed.to_string(),
        "+ z: 0\n~ a: 1 -> 1.0\n~ b: 1 -> \"1\"\n~ c[0].d: 1 -> 2\n"
    );
    let last = typed.differences().last().unwrap();
    assert_eq!(
        (last.key(), last.before(), last.after()),
        ("c[0].d", Some(&1.into()), Some(&2.into()))
    );
    refused(
        diff("a: !A {b: 1}", "a: !B {b: 1}").overrides(),
        ProblemKind::Unwritable,
        "a",
    );
}

#[test]
fn a_diff_keeps_secrets() {
    let one = |text: &str| One {
        x: Secret::new(text.to_owned()),
    };
    assert!(one("a").diff(&one("a")).unwrap().is_empty());
    let diff = one("hunter1").diff(&one("hunter2")).unwrap();
    assert_eq!(diff.to_string(), "~ x: \"********\" -> \"********\"\n");
    assert!(
        diff.differences()[0]
            .after()
            .unwrap()
            .extract::<Secret<String>>()
            .is_err()
    );
    assert_says(
        refused(diff.overrides(), ProblemKind::Unwritable, "x"),
        "secret",
    );
}

/// The hash was made in Python, from the definition in the manual.
#[test]
fn version_1_of_the_fingerprint_stays_as_it_is() {
    let config = yaml::<Value>(r#"{b: [1, 1.0, 1e-5, 1e16, .nan, -.inf, null, true], é: "\"\\\n\b\x01\x7f😀", a: {}, 10: 0}"#).unwrap();
    assert_eq!(
        config.fingerprint().unwrap(),
        "651960970ef3d5e9821cf882f226ded4fbb79dd47a86e7fc1cf615525a1f12ab"
    );
}

#[test]
fn a_fingerprint_goes_by_values_alone() {
    let print = |text, format| {
        Value::from_text(text, format)
            .unwrap()
            .fingerprint()
            .unwrap()
    };
    let typed = One {
        x: HashMap::from([(1, 0.1_f32), (2, 0.0)]),
    }
    .fingerprint()
    .unwrap();
    assert_eq!(print("x: {2: -0.0, 1: 1e-1}", Format::Yaml), typed);
    assert_eq!(
        print(r#"{"x": {"1": 0.10, "2": 0.0}}"#, Format::Json),
        typed
    );
    assert_eq!(print("[x]\n2 = 0.0\n1 = 0.1", Format::Toml), typed);

    let texts = [
        "a: 1",
        "a: 1.0",
        "a: '1'",
        "a: [1]",
        "a: !T 1",
        "a: {1: null}",
        "a: null",
        "{}",
        "a: [1, 2]",
        "a: [2, 1]",
        "a: [12]",
    ];
    let prints: BTreeMap<_, _> = texts
        .into_iter()
        .map(|text| (print(text, Format::Yaml), text))
        .collect();
    assert_eq!(prints.len(), texts.len());
}

#[test]
fn volatile_fields_and_secrets_do_not_count_at_any_depth() {
    #[derive(Config)]
    struct Job {
        #[config(flatten)]
        own: Part,
        #[config(flatten, volatile)]
        batching: Batching,
        parts: Vec<Part>,
        named: BTreeMap<String, Option<Part>>,
        tagged: Tagged,
        one_of: OneOf,
        untagged: Untagged,
    }
    #[derive(Config)]
    struct Part {
        #[config(default)]
        counts: u32,
        #[config(default, volatile)]
        log_every: u32,
        token: Option<Secret<String>>,
    }
    #[derive(Config)]
    enum Tagged {
        A(Part),
    }
    #[derive(Config)]
    #[config(oneof)]
    enum OneOf {
        A(Part),
    }
    #[derive(Config)]
    #[config(untagged)]
    enum Untagged {
        B {
            other: u32,
        },
        A {
            #[config(default)]
            counts: u32,
            #[config(volatile)]
            log_every: u32,
        },
    }
    let base = "{parts: [{}], named: {a: {}}, tagged: a, one_of: a, untagged: {log_every: 0}}";
    let print = |argument: &str| {
        layered::<Job>(&[base], &[argument])
            .unwrap()
            .fingerprint()
            .unwrap()
    };
    let original = print("batch=1");
    assert_eq!(print("batch=2"), original);
    for place in [
        "",
        "parts[0].",
        "named.a.",
        "tagged.",
        "one_of.a.",
        "untagged.",
    ] {
        assert_eq!(print(&format!("{place}log_every=5")), original, "{place}");
        assert_ne!(print(&format!("{place}counts=5")), original, "{place}");
        if place != "untagged." {
            assert_eq!(print(&format!("{place}token=hunter2")), original, "{place}");
        }
    }
}
