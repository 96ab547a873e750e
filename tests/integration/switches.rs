//! A layer that chooses another variant, of our enums and of serde's.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{Ignored, Reference, UnknownKey};
use hyperconf::{Config, Foreign, Format, Value};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Config, Clone, Debug, PartialEq)]
enum Own {
    #[config(default)]
    Adam {
        #[config(default = 0.1)]
        lr: f64,
        #[config(default = 0.9)]
        beta: f64,
    },
    Sgd {
        #[config(default = 0.2)]
        lr: f64,
    },
}

#[test]
fn a_name_alone_resets_no_value_that_was_set() {
    let lr = |files: &[&str], arguments: &[&str]| {
        let files = [&["x: {type: adam, lr: 0.5}"], files].concat();
        layered::<One<Own>>(&files, arguments).map(|one| one.x.to_value().unwrap()["lr"].clone())
    };
    for outcome in [
        lr(&[], &["x=sgd"]),
        lr(&[], &["x.type=sgd"]),
        lr(&["x: sgd"], &[]),
        lr(&["x: {type: sgd}"], &[]),
        lr(&["x: sgd"], &["x=adam"]),
    ] {
        assert_says(outcome.unwrap_err().to_string(), "`x.lr` was 0.5");
    }
    assert_eq!(lr(&[], &["x=sgd", "x.lr=0.5"]).unwrap(), 0.5);
    assert_eq!(lr(&["x: sgd"], &["x.lr=0.3"]).unwrap(), 0.3);
    assert_eq!(lr(&[], &["x={type: sgd}"]).unwrap(), 0.2);
    assert_eq!(lr(&["x: {type: sgd, _delete_: true}"], &[]).unwrap(), 0.2);
    assert!(layered::<One<Own>>(&["x: {beta: 0.5}"], &["x=sgd"]).is_ok());

    let (mut before, after) = (
        One {
            x: Own::Adam { lr: 0.5, beta: 0.9 },
        },
        One {
            x: Own::Sgd { lr: 0.2 },
        },
    );
    let overrides = before.diff(&after).unwrap().overrides().unwrap();
    before.override_with(overrides.join(",")).unwrap();
    assert_eq!(before, after);
}

#[test]
fn only_a_file_may_set_a_variant_that_is_not_chosen() {
    assert!(yaml::<Schedule>("{type: constant, cosine: {floor: 0.1}}").is_ok());
    refused(
        Schedule::from_args(["cosine.floor=0.1"]),
        UnknownKey,
        "cosine",
    );
    let variable = Schedule::loader()
        .env("APP")
        .environment([("APP_COSINE_FLOOR", "0.1")]);
    refused(variable.load(), UnknownKey, "cosine");
    let grid = hyperconf::sweep::Sweep::from_args(["cosine.floor=0.1,0.2"]);
    refused(
        grid.points(Schedule::loader()).map(drop),
        UnknownKey,
        "cosine",
    );
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "type")]
enum Internal {
    #[serde(alias = "adam")]
    Adam { lr: f64, beta: f64 },
    Sgd {
        #[serde(default)]
        lr: f64,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Step {
        every: u32,
    },
    Cosine {
        #[serde(default)]
        floor: u32,
    },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum External {
    Norm(f32),
    Value(f32),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Flat {
    size: u32,
    #[serde(flatten)]
    optimizer: Internal,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Default)]
#[serde(default)]
struct Parts {
    named: BTreeMap<String, Internal>,
    listed: Vec<Internal>,
    schedule: Option<Adjacent>,
    clip: Option<External>,
    flat: Option<Flat>,
    plain: Option<Plain>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Plain {
    kind: Activation,
    size: u32,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Activation {
    Relu,
    Gelu,
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Job {
    #[config(serde, default = Internal::Adam { lr: 0.1, beta: 0.9 })]
    optimizer: Internal,
    #[config(serde, default)]
    parts: Parts,
    foreign: Option<Foreign<Parts>>,
}

#[test]
fn a_serde_variant_inherits_nothing_at_any_depth() {
    for (first, second, expected) in [
        (
            "named: {a: {type: Adam, lr: 1, beta: 2}}",
            "named.a={type: Sgd}",
            "named: {a: {type: Sgd}}",
        ),
        (
            "listed: [{type: Adam, lr: 1, beta: 2}]",
            "listed.0={type: Sgd}",
            "listed: [{type: Sgd}]",
        ),
        (
            "schedule: {t: Step, c: {every: 1}}",
            "schedule={t: Cosine, c: {}}",
            "schedule: {t: Cosine, c: {}}",
        ),
        ("clip: {Norm: 1}", "clip={Value: 2}", "clip: {Value: 2}"),
        (
            "flat: {size: 3, type: Adam, lr: 1, beta: 2}",
            "flat={type: Sgd}",
            "flat: {size: 3, type: Sgd}",
        ),
        (
            "plain: {kind: Relu, size: 3}",
            "plain.kind=Gelu",
            "plain: {kind: Gelu, size: 3}",
        ),
    ] {
        let file = format!("parts: {{{first}}}\nforeign: {{{first}}}");
        let job = layered::<Job>(
            &[&file],
            &[&format!("parts.{second}"), &format!("foreign.{second}")],
        )
        .unwrap();
        let parts: Parts = serde_json::from_str(
            &Format::Json
                .render(&yaml::<Value>(expected).unwrap())
                .unwrap()
                .0,
        )
        .unwrap();
        assert_eq!((&job.parts, job.foreign.as_deref()), (&parts, Some(&parts)));
        assert_eq!(
            job.to_value().unwrap()["foreign"],
            yaml::<Value>(expected).unwrap()
        );
    }
}

#[test]
fn a_serde_variant_switches_from_its_default_as_ours_do() {
    let optimizer = |files: &[&str], arguments: &[&str]| {
        layered::<Job>(files, arguments).map(|job| job.optimizer.clone())
    };
    assert_eq!(
        optimizer(&["optimizer: {type: Sgd}"], &[]).unwrap(),
        Internal::Sgd { lr: 0.0 }
    );
    assert_eq!(
        optimizer(&[], &["optimizer.lr=2", "optimizer.type=Sgd"]).unwrap(),
        Internal::Sgd { lr: 2.0 }
    );
    assert_eq!(
        optimizer(&["optimizer: {type: adam}"], &[]).unwrap(),
        Internal::Adam { lr: 0.1, beta: 0.9 }
    );
    assert!(optimizer(&["optimizer: {beta: 0.5}"], &["optimizer.type=Sgd"]).is_ok());
    refused(
        optimizer(&["optimizer: {lr: 0.5}"], &["optimizer.type=Sgd"]),
        Ignored,
        "optimizer",
    );
    refused(
        optimizer(&["optimizer: {type: '${oc.select:a,Sgd}'}"], &[]),
        Reference,
        "optimizer.type",
    );
}
