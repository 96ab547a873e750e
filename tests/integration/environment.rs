//! The environment layer.

use hyperconf::ProblemKind::{DuplicateKey, InvalidValue, UnknownKey};
use hyperconf::{Config, Format, Loaded, Result, Value};

use crate::support::*;

fn with<T: Config>(variables: &[(&str, &str)]) -> Result<Loaded<T>> {
    T::loader()
        .env("APP")
        .environment(variables.iter().copied())
        .load()
}

#[test]
fn names_are_found_through_the_schema() {
    let loaded = with::<Train>(&[
        ("APP_EXTRA_EVAL_BATCH", "2"),
        ("APP_EXTRA_EVAL__WORKERS", "3"),
        ("APP_OPTIMIZER_MOMENTUM", "0.5"),
        ("APP_OPTIMIZER_TYPE", "sgd"),
        ("APP_WEIGHTS__NEW_KEY", "2"),
        ("APP_MODEL_DIMS_0", "1"),
        ("APP_TAGS", "b,c"),
        ("APP_NAME", "??? ${kept}"),
        ("APPLE", "ignored"),
    ])
    .unwrap();
    assert_eq!(
        loaded.extra_eval,
        Some(Batching {
            batch: 2,
            workers: 3
        })
    );
    assert_eq!(loaded.optimizer, Optimizer::Sgd { momentum: 0.5 });
    assert_eq!(
        (loaded.weights["new_key"], &*loaded.model.dims),
        (2.0, &[1, 16][..])
    );
    assert_eq!(
        (loaded.tags.join("|"), &*loaded.name),
        ("b|c".to_owned(), "??? ${kept}")
    );
    assert!(loaded.warnings().is_empty());
    refused(with::<Train>(&[("APP_LR", "")]), InvalidValue, "lr");
}

#[test]
fn a_name_that_two_fields_share_is_an_error() {
    #[derive(Config, Debug)]
    struct Clash {
        eval: Batching,
        eval_batch: Option<u32>,
    }
    assert_says(
        refused(with::<Clash>(&[("APP_EVAL_BATCH", "2")]), DuplicateKey, ""),
        "`eval.batch` or `eval_batch`",
    );
    assert_eq!(
        with::<Clash>(&[("APP_EVAL__BATCH", "2")])
            .unwrap()
            .eval
            .batch,
        2
    );
    refused(
        with::<Train>(&[("APP_EVAL__BATCH", "2"), ("APP_EVAL_BATCH", "3")]),
        DuplicateKey,
        "eval.batch",
    );
}

#[test]
fn a_near_miss_is_an_error_and_any_other_name_a_warning() {
    for (name, meant) in [
        ("APP_MODEL_HIDEN", "APP_MODEL_HIDDEN"),
        ("APP_MODEL__HAEDS", "APP_MODEL_HEADS"),
        ("APP_HIDDEN", "APP_MODEL_HIDDEN"),
        ("APP_WARMUP", "APP_WARMUP_STEPS"),
        ("APP_STEP", "APP_STEPS"),
        ("APP_RL", "APP_LR"),
    ] {
        let error = with::<Train>(&[(name, "perhaps-a-secret")])
            .unwrap_err()
            .to_string();
        assert_says(&error, &format!("did you mean `{meant}`?"));
        assert!(!error.contains("perhaps"));
    }
    for name in [
        "APP_HOME_PAGE",
        "APP_NAME_SERVER",
        "APP_PORT_80_TCP",
        "APP_MODEL_ZOO",
    ] {
        assert_eq!(
            with::<Train>(&[(name, "1")]).unwrap().warnings().len(),
            1,
            "{name}"
        );
    }
    let untyped = |name| {
        Value::loader()
            .text("seed: 1", Format::Yaml)
            .env("APP")
            .environment([(name, "2")])
            .load()
    };
    assert_says(
        untyped("APP_SEDE").unwrap_err().to_string(),
        "did you mean `seed`?",
    );
    assert_eq!(untyped("APP_HOME").unwrap()["seed"], 1);
}

#[test]
fn an_untyped_config_finds_names_through_its_keys() {
    let variables = [
        ("APP_DATA_BATCH_SIZE", "2"),
        ("APP_SOLVER__BASE_LR", "0.5"),
        ("APP_NEW", "1"),
    ];
    let loader = Value::loader().text(
        "{data: {batch_size: 1}, SOLVER: {BASE_LR: 1}}",
        Format::Yaml,
    );
    let loaded = loader.env("APP").environment(variables).load().unwrap();
    assert_eq!(
        *loaded,
        yaml::<Value>("{data: {batch_size: 2}, SOLVER: {BASE_LR: 0.5}}").unwrap()
    );
    assert_eq!(summary(loaded.warnings()), [(UnknownKey, "new")]);
}

#[test]
fn a_field_reads_its_own_variable_above_files_and_below_arguments() {
    #[derive(Config, Debug)]
    struct Job {
        #[config(default = 0, env = "APP_JOB_RANK")]
        rank: u32,
    }
    let loader = One::<Option<Job>>::loader()
        .env("APP")
        .environment([("APP_JOB_RANK", "2")]);
    let idle = loader.clone().load().unwrap();
    assert!(idle.x.is_none() && idle.warnings().is_empty());
    let loader = loader.text("x: {rank: 1}", Format::Yaml);
    assert_eq!(loader.clone().load().unwrap().x.as_ref().unwrap().rank, 2);
    assert_eq!(
        loader
            .args(["x.rank=3"])
            .load()
            .unwrap()
            .x
            .as_ref()
            .unwrap()
            .rank,
        3
    );
}
