//! How layers combine.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{Ignored, InvalidValue, Missing, UnknownKey};
use hyperconf::{Config, Format, Source, Value};

use crate::support::*;

#[test]
fn layers_stack_in_a_fixed_order_and_keep_their_origins() {
    let folder = Folder::with(&[
        ("a.yaml", "name: a\nlr: 0.1\nsteps: 500\nwarmup_steps: 1"),
        ("b.toml", "\nlr = 0.2\nsteps = 600\nwarmup_steps = 2"),
    ]);
    let loaded = Train::loader()
        .args(["warmup_steps=4"])
        .env("APP")
        .environment([("APP_STEPS", "700"), ("APP_WARMUP_STEPS", "3")])
        .file(folder.path("a.yaml"))
        .file(folder.path("b.toml"))
        .load()
        .unwrap();
    assert_eq!(
        (&*loaded.name, loaded.lr, loaded.steps, loaded.warmup_steps),
        ("a", 0.2, 700, 4)
    );
    let origin = |key| folder.relative(&loaded.origin(key).unwrap().to_string());
    assert_eq!(origin("name"), "a.yaml:1:7");
    assert_eq!(origin("lr"), "b.toml:2:6");
    assert_eq!(origin("steps"), "environment variable APP_STEPS=700");
    assert_eq!(origin("warmup_steps"), "argument 1: warmup_steps=4");
    assert_eq!(origin("model.dims[1]"), "default");
    assert_eq!(origin("eval.batch"), "default");
    assert!(loaded.origin("model.nothing").is_none());
}

#[test]
fn an_absent_key_keeps_some_and_null_gives_none() {
    assert_eq!(train(&["lr: 0.1"], &[]).clip, Some(1.0));
    assert_eq!(train(&["clip: null"], &[]).clip, None);
}

#[test]
fn a_bare_section_changes_nothing_and_null_is_an_error() {
    assert_eq!(
        train(&["model: {heads: 2}", "model:\n  # heads: 4"], &[])
            .model
            .heads,
        2
    );
    assert_eq!(train(&["weights:\noptimizer:"], &[]), Train::default());
    refused(yaml::<Train>("model: null"), InvalidValue, "model");
    refused(
        Train::from_text(r#"{"model": null}"#, Format::Json),
        InvalidValue,
        "model",
    );
    refused(Train::from_args(["model="]), InvalidValue, "model");
}

#[test]
fn a_parents_default_outlives_a_change_to_its_sibling() {
    assert_eq!(
        train(&[], &["eval.workers=2"]).eval,
        Batching {
            batch: 256,
            workers: 2
        }
    );
    assert_eq!(Train::default().eval.batch, 256);
}

#[test]
fn a_key_under_none_starts_from_the_defaults() {
    assert_eq!(
        train(&[], &["extra_eval.workers=2"]).extra_eval,
        Some(Batching {
            batch: 32,
            workers: 2
        })
    );
    refused(
        Train::from_args(["extra_eval.wrkers=2"]),
        UnknownKey,
        "extra_eval.wrkers",
    );
    let again = train(
        &["extra_eval: {batch: 1}", "extra_eval: null"],
        &["extra_eval.workers=2"],
    );
    assert_eq!(again.extra_eval.unwrap().batch, 32);
}

#[test]
fn lists_are_replaced_appended_to_and_edited() {
    assert_eq!(train(&[], &["tags=[b]"]).tags, ["b"]);
    assert_eq!(train(&[], &["tags+=[b]", "tags+=c"]).tags, ["a", "b", "c"]);
    assert_eq!(train(&[], &["model.dims.0=9"]).model.dims, [9, 16]);
    assert_eq!(train(&[], &["model.dims[1]=9"]).model.dims, [8, 9]);
    assert_eq!(train(&[], &["~model.dims[0]"]).model.dims, [16]);
    refused(
        Train::from_args(["model.dims[2]=9"]),
        InvalidValue,
        "model.dims[2]",
    );
    refused(Train::from_args(["lr+=1"]), InvalidValue, "lr");
}

#[test]
fn a_lists_items_get_their_defaults_and_can_be_edited_inside() {
    let loaded = layered::<One<Vec<Batching>>>(&["x: [{batch: 1}, {}]"], &["x[0].workers=0"]);
    let expected = [
        Batching {
            batch: 1,
            workers: 0,
        },
        Batching::default(),
    ];
    assert_eq!(loaded.unwrap().x, expected);
}

#[test]
fn maps_merge_unless_deleted() {
    let weights = |files, arguments| Vec::from_iter(train(files, arguments).weights);
    let entry = |key: &str, weight| (key.to_owned(), weight);
    assert_eq!(
        weights(&["weights: {b: 2}"], &[]),
        [entry("a", 1.0), entry("b", 2.0)]
    );
    assert_eq!(
        weights(&["weights: {_delete_: true, b: 2}"], &[]),
        [entry("b", 2.0)]
    );
    assert_eq!(
        weights(&["weights: {_delete_: false}"], &[]),
        [entry("a", 1.0)]
    );
    assert_eq!(
        weights(&[], &["weights.b=2", "~weights.a"]),
        [entry("b", 2.0)]
    );
    refused(Train::from_args(["~weights.z"]), UnknownKey, "weights.z");
}

#[test]
fn removing_a_field_empties_an_option_and_is_otherwise_an_error() {
    assert_eq!(train(&[], &["~clip"]).clip, None);
    for key in ["lr", "model", "tags", "weights", "optimizer"] {
        refused(Train::from_args([format!("~{key}")]), InvalidValue, key);
    }
}

#[test]
fn a_mistake_that_a_later_layer_overrules_is_still_reported() {
    refused(
        layered::<Train>(&["extra_eval: {btch: 1}"], &["~extra_eval"]),
        UnknownKey,
        "extra_eval.btch",
    );
    refused(
        layered::<Train>(&["optimizer: {bta1: 1}"], &["optimizer=sgd"]),
        UnknownKey,
        "optimizer.bta1",
    );
    refused(
        layered::<One<Vec<Batching>>>(&["x: [{btch: 1}]"], &["x=[]"]),
        UnknownKey,
        "x[0].btch",
    );
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(finalize = |it: &mut Self| it.name = it.name.to_lowercase())]
struct Derived {
    #[config(default = "Run")]
    name: String,
    #[config(default = 8)]
    batch: u32,
    #[config(default = 2)]
    devices: u32,
    #[config(computed = batch * devices)]
    total: u32,
    #[config(computed = format!("{name}-{total}"))]
    label: String,
}

#[test]
fn computed_and_finalize_run_after_every_change() {
    let mut config = Derived::default();
    assert_eq!(config.label, "run-16");
    config.override_with("batch=4,name=BIG").unwrap();
    assert_eq!(config.label, "big-8");
    assert_eq!(config.replace(|it| it.devices = 1).unwrap().label, "big-4");
    assert_eq!(config.to_value().unwrap()["total"], 8);
}

#[test]
fn a_file_cannot_change_a_computed_value_and_an_argument_may_not_try() {
    assert!(
        layered::<Derived>(&["total: 16"], &[])
            .unwrap()
            .warnings()
            .is_empty()
    );
    refused(layered::<Derived>(&["total: 5"], &[]), Ignored, "total");
    refused(
        layered::<Derived>(&["batch: 1", "total: 16"], &[]),
        Ignored,
        "total",
    );
    // A saved config was right until the argument came.
    let differing = layered::<Derived>(&["total: 16"], &["batch=1"]).unwrap();
    assert_eq!(
        (differing.total, summary(differing.warnings())),
        (2, vec![(Ignored, "total")])
    );
    assert_eq!(differing.origin("total").unwrap().to_string(), "computed");
    refused(Derived::from_args(["total=16"]), InvalidValue, "total");
    refused(
        Derived::default().override_with("total=5"),
        InvalidValue,
        "total",
    );
    refused(
        hyperconf::replace!(Derived::default(), total = 5),
        InvalidValue,
        "total",
    );
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Open {
    #[config(default = 1)]
    known: u32,
    #[config(extra)]
    rest: BTreeMap<String, Value>,
}

#[test]
fn plus_adds_only_where_keys_are_free() {
    assert_eq!(
        train(&[], &["+lr=0.1", "++steps=200"]),
        train(&[], &["lr=0.1", "steps=200"])
    );
    refused(Train::from_args(["+lrr=0.1"]), UnknownKey, "lrr");
    refused(Train::from_args(["++lrr=0.1"]), UnknownKey, "lrr");
    assert_eq!(train(&[], &["+weights.b=2"]).weights["b"], 2.0);
    assert_eq!(
        Open::from_args(["+new.inner=2"]).unwrap().rest["new"]["inner"],
        2
    );
    assert_says(
        refused(Open::from_args(["knwn=2"]), UnknownKey, "knwn"),
        "did you mean `known`?",
    );
    assert_eq!(
        Value::from_args(["+a.b=1", "++a.b=2", "a.b=3"]).unwrap()["a"]["b"],
        3
    );
}

#[test]
fn an_untyped_config_takes_new_keys_only_from_files_or_on_request() {
    let mut config = layered::<Value>(&["a: {b: 1}", "a: {c: 2}"], &["a.b=3"])
        .unwrap()
        .into_inner();
    assert_eq!(config, yaml::<Value>("a: {b: 3, c: 2}").unwrap());
    refused(layered::<Value>(&["a: 1"], &["b=2"]), UnknownKey, "b");
    refused(config.override_with("a.d=4"), UnknownKey, "a.d");
    refused(config.override_with("{a: {d: 4}}"), UnknownKey, "a.d");
    config.override_with("+a.d=4").unwrap();
    assert_eq!(
        summary(&config.override_lenient("e.f=5").unwrap()),
        [(UnknownKey, "e")]
    );
    assert_eq!(
        config,
        yaml::<Value>("{a: {b: 3, c: 2, d: 4}, e: {f: 5}}").unwrap()
    );
}

#[test]
fn a_failed_override_changes_nothing() {
    let mut config = Train::default();
    for overrides in [
        "name=x,lr=fast",
        "name=x,lrr=1",
        "name=x,steps=1",
        "name=x,,",
        "{name: x",
    ] {
        config.override_with(overrides).unwrap_err();
        assert_eq!(config, Train::default());
    }
}

#[test]
fn overrides_come_from_strings_files_values_and_serde() {
    #[derive(serde::Serialize)]
    struct Flags {
        steps: u32,
    }
    let folder = Folder::with(&[("a.json", r#"{"steps": 200}"#)]);
    let (text, path) = ("steps=200".to_owned(), folder.path("a.json"));
    let value = Value::from_iter([("steps", 200)]);
    let sources: [Source; 12] = [
        text.as_str().into(),
        (&text).into(),
        text.clone().into(),
        "steps: 200".into(),
        r#"{"steps":200}"#.into(),
        path.as_path().into(),
        (&path).into(),
        path.clone().into(),
        (&value).into(),
        value.clone().into(),
        Source::serialized(&Flags { steps: 200 }).into(),
        Source::serialized(&serde_json::json!({"steps": 200})).unwrap(),
    ];
    for source in sources {
        let mut config = train(&["lr: 0.5"], &[]);
        config.override_with(source).unwrap();
        assert_eq!((config.lr, config.steps), (0.5, 200));
    }
}

#[test]
fn a_lenient_override_returns_unknown_keys_but_still_checks_types() {
    let mut config = Train::default();
    let warnings = config.override_lenient("steps=200,model.depth=3").unwrap();
    assert_eq!(
        (config.steps, summary(&warnings)),
        (200, vec![(UnknownKey, "model.depth")])
    );
    refused(config.override_lenient("steps=many"), InvalidValue, "steps");
}

#[test]
fn question_marks_keep_an_earlier_value_or_demand_a_later_one() {
    assert_eq!(train(&["lr: 0.5", "lr: ???"], &[]).lr, 0.5);
    assert_eq!(train(&["lr: ???"], &["lr=0.5"]).lr, 0.5);
    for key in ["lr", "clip", "model", "tags", "optimizer"] {
        refused(yaml::<Train>(&format!("{key}: ???")), Missing, key);
    }
    refused(
        yaml::<Train>("optimizer:\n  type: ???"),
        Missing,
        "optimizer",
    );
    refused(yaml::<Value>("a:\n  b: ???"), Missing, "a.b");
}

#[test]
fn a_lock_is_shared_and_still_makes_copies() {
    let locked = Train::default().lock();
    assert!(std::ptr::eq(&*locked, &*locked.clone()));
    assert_eq!(
        hyperconf::replace!(locked, model.heads = 4)
            .unwrap()
            .model
            .heads,
        4
    );
    assert_eq!(
        std::thread::spawn(move || locked.model.heads)
            .join()
            .unwrap(),
        8
    );
}

#[test]
fn warnings_reach_the_log() {
    struct Recorder(std::sync::Mutex<String>);
    impl log::Log for Recorder {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            self.0.lock().unwrap().push_str(&record.args().to_string());
        }
        fn flush(&self) {}
    }
    static RECORDER: Recorder = Recorder(std::sync::Mutex::new(String::new()));
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    layered::<Derived>(&["total: 987654"], &["batch=1"]).unwrap();
    assert_says(&*RECORDER.0.lock().unwrap(), "total: 987654");
}
