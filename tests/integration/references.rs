//! `${...}`.

use hyperconf::ProblemKind::{InvalidValue, Reference};
use hyperconf::{Config, Format, Result, Secret, Value};
use insta::assert_snapshot;

use crate::support::*;

const CONTEXT: &str = "a: {b: 1, list: [x, y], key: b}\nlr: 1e-5\nflag: yes\nnothing: null\n";

/// What `text` resolves to, as the value of `s.t.x`.
fn resolved(text: &str) -> Result<Value> {
    let loader = Value::loader()
        .environment([("SET", "${lr}")])
        .text(CONTEXT, Format::Yaml);
    let loader = loader.resolver("count", |arguments| match arguments {
        [] => Err("nothing to count"),
        _ => Ok(arguments
            .iter()
            .map(|it| it.as_list().map_or(1, <[_]>::len))
            .sum::<usize>()),
    });
    let config = loader
        .text(
            format!("s:\n  up: 2\n  t:\n    near: 3\n    x: {text}"),
            Format::Yaml,
        )
        .load()?;
    Ok(config["s"]["t"]["x"].clone())
}

#[test]
fn each_form_gives_omegaconfs_value() {
    for (text, expected) in [
        ("${a.b}", "1"),
        ("${ a.list[1] }", "y"),
        ("${a.list.0}", "x"),
        ("${a.list}", "[x, y]"),
        ("${.near}", "3"),
        ("${..up}", "2"),
        ("${a.${a.key}}", "1"),
        ("${a[${a.key}]}", "1"),
        (
            "${lr}_${flag}_${nothing}_${a.list}",
            r#""1e-05_True_None_['x', 'y']""#,
        ),
        ("${a.b}${a.b}", "'11'"),
        ("${oc.env:UNSET,5}", "'5'"),
        ("${env:UNSET,null}", "null"),
        ("${env:UNSET,}", "''"),
        ("${oc.env:UNSET,'a, ${a.b}'}", "a, 1"),
        ("${oc.env:UNSET,/data/${a.key}}", "/data/b"),
        (r"${oc.env:UNSET,a\,b\ c}", "a,b c"),
        ("${oc.select:a.b,7}", "1"),
        ("${oc.select:a.c,7}", "7"),
        ("${oc.select:a.c}", "null"),
        ("${count:${a.list},[1, ${a.b}, 3],z}", "6"),
    ] {
        assert_eq!(
            resolved(text).unwrap(),
            scalar::<Value>(expected).unwrap(),
            "{text}"
        );
    }
}

#[test]
fn text_is_never_expanded_twice() {
    for (text, expected) in [
        (r"\${lr}", "${lr}"),
        (r"C:\\${a.b}", r"C:\1"),
        (r"a\b $a {b}", r"a\b $a {b}"),
        ("${env:SET}", "${lr}"),
    ] {
        assert_eq!(resolved(text).unwrap(), expected, "{text}");
    }
    let mut train: Train = yaml(r"{name: '\${lr}', tags: ['${name}']}").unwrap();
    train.override_with("ckpt=${name}.pt").unwrap();
    assert_eq!(
        (&*train.name, &*train.tags[0], train.ckpt),
        ("${lr}", "${lr}", Some("${lr}.pt".into()))
    );
}

#[test]
fn references_see_every_layer_and_the_defaults() {
    let train = layered::<Train>(
        &["warmup_steps: ${steps}\nname: 1.10\nckpt: v${name}-${eval.batch}"],
        &["steps=7", "tags=[${name},b]"],
    )
    .unwrap();
    assert_eq!(
        (train.warmup_steps, train.ckpt.clone()),
        (7, Some("v1.10-256".into()))
    );
    assert_eq!(train.tags, ["1.10", "b"]);
    assert_eq!(train.origin("warmup_steps").unwrap().column(), Some(15));
    refused(yaml::<Train>("lr: ${name}"), InvalidValue, "lr");
}

#[test]
fn a_reference_can_stand_for_a_section_a_tag_or_none() {
    let file = "extra_eval: ${eval}\nsteps: ${extra_eval.workers}00\nname: sgd\noptimizer:\n  type: ${name}\nclip: ${ckpt}";
    let train =
        layered::<Train>(&[file], &["extra_eval.workers=9", "optimizer.momentum=.5"]).unwrap();
    assert_eq!(
        (&train.extra_eval, train.eval.workers),
        (
            &Some(Batching {
                batch: 256,
                workers: 9
            }),
            4
        )
    );
    assert_eq!(
        (train.steps, &train.optimizer, train.clip),
        (900, &Optimizer::Sgd { momentum: 0.5 }, None)
    );
}

#[test]
fn a_reference_that_is_overridden_is_not_resolved() {
    let file = "name: ${env:UNSET}\nckpt: ${nowhere}\ntags: ['${nowhere}']";
    assert_eq!(
        layered::<Train>(&[file], &["name=a", "~ckpt", "tags=[]"])
            .unwrap()
            .name,
        "a"
    );
}

#[test]
fn now_is_read_once() {
    let lines: String = (0..200)
        .map(|n| format!("t{n}: ${{now:%Y-%m-%d %H:%M:%S.%f}}\n"))
        .collect();
    let times: Value = yaml(&lines).unwrap();
    assert!(times["t0"] == times["t199"] && times["t0"].as_str().unwrap().len() == 26);
}

#[test]
fn only_a_secret_may_refer_to_a_secret() {
    #[derive(Config, Debug)]
    struct Hub {
        token: Secret<String>,
        header: Option<Secret<String>>,
        name: Option<String>,
        free: Value,
    }
    let load = |text: &str| {
        Hub::loader()
            .environment([("T", "hunter2")])
            .text(format!("token: ${{env:T}}\n{text}"), Format::Yaml)
            .load()
    };
    assert_eq!(
        load("header: Bearer ${token}")
            .unwrap()
            .header
            .as_ref()
            .unwrap()
            .expose(),
        "Bearer hunter2"
    );
    for (text, key) in [
        ("name: ${token}", "name"),
        ("name: a${token}", "name"),
        ("free: ${token}", "free"),
        ("name: ${env:U,${token}}", "name"),
        ("name: ${${token}}", "name"),
    ] {
        assert!(!refused(load(text), Reference, key).contains("hunter2"));
    }
}

#[test]
fn messages() {
    let mut transcript = Transcript::default();
    for text in [
        "${a.lst}",
        "${HOME}",
        "${env:UNSET}",
        "${sum:1,1}",
        "${oc.evn:A}",
        "${now:%Q}",
        "${now:}",
        "${a.b",
        "${count:}",
        "${hydra:job.num}",
        "${s}",
    ] {
        transcript.error(text, resolved(text));
    }
    transcript.error(
        "a cycle",
        yaml::<Value>("a: ${b}\nb: x${c.d}\nc:\n  d: ${a}\ne: ${a}"),
    );
    transcript.error("no value", yaml::<Train>("name: ???\nckpt: ${name}"));
    assert_snapshot!(transcript.0);
}

#[test]
fn a_reference_finds_the_value_as_its_field_reads_it() {
    let name = |arguments: &[&str]| Train::from_args(arguments).unwrap().name;
    assert_eq!(
        name(&["name=${steps}"]),
        name(&["steps=1e3", "name=${steps}"])
    );
    assert_eq!(
        name(&[
            "steps=1e3",
            "lr=1",
            "clip='.10'",
            "name=${steps} ${lr} ${clip}"
        ]),
        "1000 1.0 0.1"
    );
}

#[test]
fn a_programs_resolvers_take_and_give_typed_values() {
    let text = "
        pipeline: gpu
        device: cuda:0
        envs: ''
        sim:
          on_gpu: ${eq:${..pipeline},\"gpu\"}
          cuda: ${contains:\"cuda\",${..device}}
          count: ${if:${.on_gpu},${eval:'2 ** ${if:${.cuda},3,0}'},[1, 2]}
          same: ${eq:${.count},8}
    ";
    let loader = Value::loader().text(text, Format::Yaml);
    let loader = loader.resolver("eq", |it| Ok::<_, String>(it[0] == it[1]));
    let loader = loader.resolver("contains", |it| {
        it[0]
            .extract::<String>()
            .map(|part| it[1].as_str().unwrap().contains(&part))
    });
    let loader = loader.resolver("if", |it| {
        it[0]
            .extract::<bool>()
            .map(|holds| it[if holds { 1 } else { 2 }].clone())
    });
    assert_eq!(
        loader.clone().load().unwrap()["sim"].to_string(),
        "{on_gpu: true, cuda: true, count: 8, same: true}"
    );
    assert_eq!(
        loader.clone().args(["pipeline=cpu"]).load().unwrap()["sim"]["count"].to_string(),
        "[1, 2]"
    );
    assert!(
        loader
            .resolver("eval", |_| Ok::<_, String>(0))
            .load()
            .unwrap()["sim"]["count"]
            == 0
    );
}

#[test]
fn eval_and_decode_are_bounded() {
    for (text, words) in [
        ("${eval:'open(\"f\")'}", "`open` is not supported"),
        ("${eval:'sum(range(10**12))'}", "more steps"),
        ("${eval:'1; 2'}", "invalid Python"),
    ] {
        assert_says(
            yaml::<Value>(&format!("a: {text}"))
                .unwrap_err()
                .to_string(),
            words,
        );
    }
    let endless = Value::loader()
        .environment([("X", "${oc.decode:${env:X}}")])
        .text("a: ${oc.decode:${env:X}}", Format::Yaml);
    assert_says(endless.load().unwrap_err().to_string(), "nest deeper");
}
