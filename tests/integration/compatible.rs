//! `check_compatible`, between an earlier type and today's.

use std::collections::BTreeMap;
use std::time::Duration;

use hyperconf::ProblemKind::*;
use hyperconf::{Config, Result, Secret, Setting, Value, json_schema, save_plain};

use crate::evolution::{self, before};
use crate::support::*;

fn check<Earlier: Setting, Today: Config>() -> Result<()> {
    let folder = Folder::with(&[]);
    save_plain(&json_schema::<Earlier>(), folder.path("schema.json")).unwrap();
    Today::loader().check_compatible(folder.path("schema.json"))
}

fn fits<Earlier: Setting, Today: Setting>() -> bool {
    check::<One<Earlier>, One<Today>>().is_ok()
}

#[test]
fn a_type_is_compatible_with_itself_and_through_its_attributes() {
    #[derive(Config)]
    struct Tree {
        children: Vec<Tree>,
        pair: (u128, Secret<String>),
        #[config(extra)]
        others: BTreeMap<String, Value>,
    }
    #[derive(Config)]
    enum Wrapping {
        Count(u32),
        Model(Model),
        Off,
    }
    check::<Train, Train>().unwrap();
    check::<Tree, Tree>().unwrap();
    check::<One<(Schedule, Size, Wrapping)>, One<(Schedule, Size, Wrapping)>>().unwrap();
    check::<evolution::Train, evolution::Train>().unwrap();
    check::<before::Train, evolution::Train>().unwrap();
}

#[test]
fn each_harmful_change_is_listed_with_its_attribute() {
    #[derive(Config)]
    struct Earlier {
        learning_rate: f64,
        steps: u64,
        loss: before::Loss,
    }
    #[derive(Config)]
    struct Today {
        learning_rates: f64,
        steps: u32,
        loss: Loss,
        seed: Option<u32>,
    }
    #[derive(Config)]
    enum Loss {
        Focal {
            g: u8,
            #[config(default = 0.5)]
            alpha: f64,
        },
    }
    let error = check::<Earlier, Today>().unwrap_err();
    let expected = [
        (UnknownKey, "learning_rate"),
        (InvalidValue, "steps"),
        (InvalidValue, "loss"),
        (Missing, "loss.alpha"),
        (Missing, "learning_rates"),
        (Missing, "seed"),
    ];
    assert_eq!(summary(error.problems()), expected, "{error}");
    for advice in [
        r#"moved("learning_rate" => learning_rates)"#,
        r#"removed("learning_rate", "#,
        "version = 2, migrate = ",
        r#"alias = "squared""#,
        "added = ...",
        "added = None",
    ] {
        assert_says(error.to_string(), advice);
    }
}

#[test]
fn a_type_may_widen_but_not_narrow() {
    #[derive(Config)]
    struct Small(#[config(range = 0..10)] u32);
    assert!(fits::<u8, u32>() && !fits::<u32, u8>() && !fits::<i8, u32>());
    assert!(fits::<Small, u8>() && !fits::<u8, Small>());
    assert!(fits::<f32, f64>() && !fits::<f64, f32>() && !fits::<f64, u64>());
    assert!(fits::<u32, Option<u32>>() && !fits::<Option<u32>, u32>());
    assert!(fits::<Duration, String>() && !fits::<String, Duration>());
    assert!(
        fits::<(u8, u8), Vec<u8>>()
            && !fits::<Vec<u8>, (u8, u8)>()
            && !fits::<(u8, u8), (u8, u8, u8)>()
    );
    assert!(!fits::<Vec<u16>, Vec<u8>>() && !fits::<BTreeMap<String, u16>, BTreeMap<String, u8>>());
    assert!(fits::<Model, Value>() && !fits::<Value, Model>());
    assert!(fits::<u32, Size>() && !fits::<bool, Size>());
    assert!(!fits::<Secret<String>, String>() && !fits::<Optimizer, Schedule>());
}

#[test]
fn a_migration_answers_for_its_struct_once() {
    #[derive(Config)]
    #[config(version = 2, migrate = |_, _: &mut Value| Ok::<_, String>(()))]
    struct Second<T> {
        y: T,
    }
    check::<One<u32>, Second<u32>>().unwrap();
    refused(check::<Second<u32>, Second<u8>>(), InvalidValue, "y");
    refused(check::<Second<u32>, One<u32>>(), Unsupported, "");
}

#[test]
fn a_file_that_is_no_schema_is_refused() {
    let folder = Folder::with(&[("schema.json", r#"{"x": 1}"#)]);
    let checked = Train::loader().check_compatible(folder.path("schema.json"));
    assert_says(refused(checked, InvalidValue, ""), "--schema");
}
