//! Flat parameters, against Lightning's own results.

use std::collections::BTreeMap;

use hyperconf::{Config, Flat, FlatOptions, IndexMap, ProblemKind, Result, Secret, Value};
use serde_json::Value as Json;

use crate::support::*;

/// The vectors' notation, as YAML.
fn spelled(json: &Json) -> String {
    let pairs = |pairs: Vec<String>| format!("{{{}}}", pairs.join(", "));
    match json {
        Json::Object(_) if json["$float"].is_string() => json["$float"]
            .as_str()
            .unwrap()
            .replace("inf", ".inf")
            .replace("nan", ".nan"),
        Json::Object(_) if json["$map"].is_array() => pairs(
            json["$map"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{}: {}", spelled(&it[0]), spelled(&it[1])))
                .collect(),
        ),
        Json::Object(entries) => pairs(
            entries
                .iter()
                .map(|(key, it)| format!("{key:?}: {}", spelled(it)))
                .collect(),
        ),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(spelled).collect::<Vec<_>>().join(", ")
        ),
        Json::String(text) => Value::from(vec![text.as_str()])
            .to_string()
            .trim_matches(['[', ']'])
            .to_owned(),
        _ => json.to_string(),
    }
}

fn value(json: &Json) -> Result<Value> {
    scalar(&spelled(json))
}

fn pairs<V: Into<Value>>(entries: impl Iterator<Item = (impl Into<Value>, V)>) -> Value {
    entries
        .map(|(key, value)| vec![key.into(), value.into()])
        .collect::<Vec<_>>()
        .into()
}

fn cases(kind: &str) -> Vec<Json> {
    let file: Json = serde_json::from_str(include_str!("../vectors/flatten.json")).unwrap();
    let cases: Vec<_> = file["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kind"] == kind)
        .cloned()
        .collect();
    assert!(!cases.is_empty());
    cases
}

#[test]
fn the_vectors_flatten_as_in_lightning() {
    for case in cases("flatten") {
        let name = case["name"].as_str().unwrap();
        let options = FlatOptions::new()
            .delimiter(case["delimiter"].as_str().unwrap())
            .prefix(case["parent_key"].as_str().unwrap());
        let flatten = |options: &FlatOptions| options.flatten(&value(&case["input"])?);
        // Lightning lets the last of them win.
        if name.starts_with("collision") {
            assert_eq!(
                flatten(&options).unwrap_err().problems()[0].kind(),
                ProblemKind::DuplicateKey
            );
            continue;
        }
        let flat = flatten(&options).unwrap();
        assert_eq!(pairs(flat.iter()), value(&case["flat"]).unwrap(), "{name}");
        assert_eq!(
            pairs(flat.sanitized().iter()),
            value(&case["sanitized"]).unwrap(),
            "{name}"
        );
        assert_eq!(
            pairs(flat.texts()),
            value(&case["as_text"]).unwrap(),
            "{name}"
        );

        let opened = match name {
            // Lightning 2.6 loses an empty list, and puts `/` before a position whatever the delimiter.
            "empty_children" => value(&case["flat"]),
            "lists_of_dicts_dot" => scalar("[[m.l.0.a.b, 1]]"),
            _ => value(case.get("flat_lightning_2_6").unwrap_or(&case["flat"])),
        };
        assert_eq!(
            pairs(flatten(&options.open_lists()).unwrap().iter()),
            opened.unwrap(),
            "{name}"
        );
    }
}

#[test]
fn the_vectors_sanitize_and_prefix_as_in_lightning() {
    for case in cases("sanitize") {
        let mut flat = Flat::default();
        for (key, value) in value(&case["input"]).unwrap().entries().unwrap() {
            flat.insert(key, value).unwrap();
        }
        assert_eq!(
            pairs(flat.sanitized().iter()),
            value(&case["sanitized"]).unwrap()
        );
    }
    for case in cases("float_text") {
        let x = f64::from_bits(u64::from_str_radix(case["bits"].as_str().unwrap(), 16).unwrap());
        assert_eq!(
            One { x }.flatten().unwrap().texts().next().unwrap().1,
            case["text"]
        );
    }
    for case in cases("add_prefix") {
        let options = FlatOptions::new()
            .prefix(case["prefix"].as_str().unwrap())
            .delimiter(case["separator"].as_str().unwrap());
        let metrics = value(&case["input"]).unwrap();
        assert_eq!(
            pairs(options.prefixed(metrics.entries().unwrap())),
            value(&case["result"]).unwrap()
        );
    }
}

#[test]
fn a_typed_config_flattens_in_field_order() {
    insta::assert_snapshot!(train(&[], &["clip=0.1", "ckpt=last.pt"]).flatten().unwrap());
    assert!(
        FlatOptions::new()
            .flatten(&None::<Train>)
            .unwrap()
            .is_empty()
    );
}

#[test]
fn the_flat_form_loads_back() {
    #[derive(Config, Debug, PartialEq)]
    struct Net {
        train: Train,
        #[config(rename = "a/b")]
        layers: Vec<Batching>,
        schedule: Schedule,
        size: Size,
        by_depth: BTreeMap<u32, Batching>,
        notes: Vec<Option<String>>,
        rest: Value,
    }
    let rest = r#"
        a/b: [{batch: 1}, {workers: 2}]
        size: [3, 4]
        by_depth: {0: {}}
        notes: ["it's \"a\"\n\u200b", null, "None"]
        rest: {a: {b: [1.0e-7, .inf, {c: null}], d: text}}
    "#;
    let variations: [&[&str]; 3] = [
        &[],
        &[
            "~train.weights.a",
            "train.clip=null",
            "train.name=True",
            "train.extra_eval.batch=2",
            "train.tags=[]",
        ],
        &[
            "train.weights.enc/0_x=2",
            "train.optimizer=sgd",
            "schedule=stepwise",
            "schedule.stepwise.boundaries=1,2",
            "size=auto",
        ],
    ];
    for arguments in variations {
        let net = layered::<Net>(&[rest], arguments).unwrap().into_inner();
        for options in [
            FlatOptions::new(),
            FlatOptions::new().open_lists().prefix("hp"),
            FlatOptions::new().delimiter("_"),
        ] {
            let flat = options.flatten(&net).unwrap();
            assert_eq!(
                options.unflatten::<Net>(flat.iter()).unwrap(),
                net,
                "{flat}"
            );
            assert_eq!(
                options.unflatten_texts::<Net>(flat.texts()).unwrap(),
                net,
                "{flat}"
            );
        }
    }
}

#[test]
fn loading_back_is_strict() {
    let load = |options: FlatOptions, entries: &[(&str, &str)]| {
        options.unflatten_texts::<Train>(entries.iter().copied())
    };
    assert_says(
        refused(
            load(FlatOptions::new(), &[("model/hiden", "8")]),
            ProblemKind::UnknownKey,
            "model.hiden",
        ),
        "`hidden`",
    );
    refused(
        load(FlatOptions::new(), &[("lr", "0.1"), ("lr", "0.2")]),
        ProblemKind::DuplicateKey,
        "lr",
    );
    refused(
        load(FlatOptions::new().prefix("hp"), &[("lr", "0.1")]),
        ProblemKind::UnknownKey,
        "lr",
    );
}

#[test]
fn secrets_leave_only_their_masks() {
    let flat = One {
        x: vec![Secret::new("hunter2".to_owned())],
    }
    .flatten()
    .unwrap();
    assert_eq!(flat.to_string(), "x: ['********']\n");
    refused(
        FlatOptions::new().unflatten::<One<Vec<Secret<String>>>>(flat.iter()),
        ProblemKind::Missing,
        "x[0]",
    );
}

#[test]
fn functions_and_types_are_logged_by_name() {
    fn make_model() {
        unreachable!("it is never called");
    }
    let mut flat = Flat::default();
    flat.insert_function("model", make_model).unwrap();
    flat.insert_function("hook", |step: u32| step + 1).unwrap();
    flat.insert_type::<IndexMap<u8, Vec<Optimizer>>>("table")
        .unwrap();
    assert_eq!(
        flat.to_string(),
        "model: make_model\nhook: <lambda>\ntable: IndexMap<u8, Vec<Optimizer>>\n"
    );
    refused(flat.insert("hook", 1), ProblemKind::DuplicateKey, "");
}

#[test]
fn what_cannot_be_flat_is_named() {
    let flatten = |text| yaml::<Value>(text).unwrap().flatten();
    assert_says(
        refused(
            flatten("{a/b: 1, a: {b: 2}}"),
            ProblemKind::DuplicateKey,
            "a.b",
        ),
        "`a.b` and `a/b` both flatten to `a/b`",
    );
    refused(flatten("[1]"), ProblemKind::InvalidValue, "");
    assert_eq!(
        summary(flatten("lr: !Cosine {floor: 0}").unwrap().warnings()),
        [(ProblemKind::Ignored, "lr")]
    );
}

#[test]
fn batches_fit_mlflow_and_nothing_is_cut() {
    let batches = |entries: Vec<(String, String)>| {
        Value::from_iter(entries)
            .flatten()
            .unwrap()
            .mlflow_batches()
    };
    let many = |count, text: String| {
        batches(
            (0..count)
                .map(|it| (format!("k{it}"), text.clone()))
                .collect(),
        )
        .unwrap()
    };
    assert_eq!(
        Vec::from_iter(many(250, "v".repeat(6000)).iter().map(Vec::len)),
        [100, 100, 50]
    );
    let large = many(100, "😀".repeat(6000));
    assert_eq!(large.concat().len(), 100);
    assert!(
        large
            .iter()
            .all(|batch| batch.len() * 6000 * r"\ud83d\ude00".len() < 1_000_000)
    );

    let one = |key: &str, length| batches(vec![(key.to_owned(), "é".repeat(length))]);
    assert!(one(&"é".repeat(250), 6000).is_ok() && one("a-b c:d/e.f_0", 0).is_ok());
    assert_says(
        one("k", 6001).unwrap_err().to_string(),
        "its value has 6001 characters",
    );
    for key in [
        &*"k".repeat(251),
        "a[0]",
        "a@b",
        "",
        "/a",
        "a/",
        "a//b",
        "a/./b",
        "..a",
    ] {
        assert_says(one(key, 1).unwrap_err().to_string(), "MLflow cannot take");
    }
}
