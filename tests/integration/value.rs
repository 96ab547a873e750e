//! `Value` as a config in its own right.

use hyperconf::ProblemKind::{InvalidValue, Syntax, UnknownKey};
use hyperconf::{Config, Value};

use crate::support::*;

fn sample() -> Value {
    yaml("model: {dims: [8, 16], version: 1.10}\neval: {batch: many}\nlabels: {0: road, a.b: c}")
        .unwrap()
}

#[test]
fn a_missing_key_reads_as_null_at_any_depth() {
    let config = sample();
    assert_eq!(config["model"]["dims"][1], 16);
    assert_eq!(config["labels"][0], "road");
    assert!(config["no"]["such"][3]["key"].is_null() && config["model"]["dims"][2].is_null());
}

#[test]
fn get_names_the_missing_key() {
    let config = sample();
    assert_eq!(config.get("model.dims[0]").unwrap().as_u64(), Some(8));
    assert_eq!(config.get(r#"labels."a.b""#).unwrap().as_str(), Some("c"));
    assert_says(
        refused(config.get("model.dimz.0"), UnknownKey, "model.dimz"),
        "did you mean `dims`?",
    );
    refused(config.get("model.dims.2"), UnknownKey, "model.dims[2]");
    refused(config.get("model..dims"), Syntax, "");
}

#[test]
fn any_subtree_can_be_extracted_with_its_spelling_and_origin() {
    let config = sample();
    assert_eq!(
        config["model"]["version"].extract::<String>().unwrap(),
        "1.10"
    );
    assert_eq!(config["model"]["version"].extract::<f32>().unwrap(), 1.1);
    assert_eq!(config["absent"].extract::<Option<u8>>().unwrap(), None);
    assert_says(
        refused(config["eval"].extract::<Batching>(), InvalidValue, "batch"),
        "<text>:2:15",
    );
}

#[test]
fn update_is_shallow_and_merge_is_deep() {
    let other: Value = yaml("{model: {dims: [1]}, new: 1}").unwrap();
    let (mut shallow, mut deep) = (sample(), sample());
    shallow.update(&other);
    deep.merge(&other);
    assert_eq!(shallow["model"].to_string(), "{dims: [1]}");
    assert_eq!(deep["model"].to_string(), "{dims: [1], version: 1.1}");
    let keys: Vec<_> = deep.entries().unwrap().map(|(key, _)| key).collect();
    assert_eq!(keys, ["model", "eval", "labels", "new"]);
}

#[test]
fn equality_ignores_order_and_spelling_but_not_types_or_tags() {
    let value = |text| yaml::<Value>(text).unwrap();
    assert_eq!(value("{a: 0x10, b: .nan}"), value("{b: .NaN, a: 16}"));
    for other in ["a: 1.0", "a: '1'", "a: true", "a: !Tag 1", "{a: 1, b: 2}"] {
        assert_ne!(value("a: 1"), value(other));
    }
    assert_eq!(
        sample().replace(|it| it.update(value("x: 1"))).unwrap()["x"],
        1
    );
}

#[test]
fn editing_keeps_the_order_and_the_origins() {
    let mut config: Value = yaml("learning_rate: fast\nsteps: 5\ntags: [a, b, c]\nmodel:").unwrap();
    let copy = config.clone();
    let lr = config.remove("learning_rate").unwrap();
    assert_eq!(config.insert("lr", lr).unwrap(), None);
    assert_eq!(config.insert("steps", 6).unwrap().unwrap(), 5);
    assert_eq!(config.insert("model.hidden", 8).unwrap(), None);
    assert_eq!(config.remove("tags[1]").unwrap(), "b");
    *config.get_mut("tags.1").unwrap() = "d".into();
    assert_eq!(
        config.to_string(),
        "{steps: 6, tags: [a, d], model: {hidden: 8}, lr: fast}"
    );
    assert_eq!(copy["tags"][2], "c");
    assert_says(
        config.extract::<Train>().unwrap_err().to_string(),
        "<text>:1:16",
    );

    for (_, value) in config.entries_mut().unwrap() {
        *value = 0.into();
    }
    assert_eq!(config.to_string(), "{steps: 0, tags: 0, model: 0, lr: 0}");
}

#[test]
fn a_failed_edit_names_the_key_and_changes_nothing() {
    let mut config: Value = yaml("{steps: 5, tags: [a], model: null}").unwrap();
    let before = config.clone();
    for (error, words) in [
        (config.get_mut("stesp").map(drop), "did you mean `steps`?"),
        (config.get_mut("model.hidden").map(drop), "`model` is null"),
        (config.remove("tags[1]").map(drop), "`tags` has 1 item"),
        (
            config.insert("tags[1].a", 1).map(drop),
            "unknown key `tags[1]`",
        ),
        (config.insert("steps.a", 1).map(drop), "`steps` is a number"),
        (config.insert("", 1).map(drop), "is not a key path"),
    ] {
        assert_says(error.unwrap_err().to_string(), words);
    }
    assert_eq!(config, before);
}
