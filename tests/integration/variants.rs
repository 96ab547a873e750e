//! How layers choose and change an enum's variant.

use hyperconf::ProblemKind::{BrokenRule, Ignored, InvalidValue, Missing, UnknownKey};
use hyperconf::{Config, Value};

use crate::support::*;

#[test]
fn the_same_tag_merges_and_another_starts_afresh() {
    let same = train(
        &[
            "optimizer: {type: adam, beta1: 0.5}",
            "optimizer: {type: adam, beta2: 0.6}",
        ],
        &[],
    );
    assert_eq!(
        same.optimizer,
        Optimizer::Adam {
            beta1: 0.5,
            beta2: 0.6
        }
    );

    let other = layered::<Train>(&["optimizer: {beta1: 0.5}"], &["optimizer=sgd"]).unwrap();
    assert_eq!(other.optimizer, Optimizer::Sgd { momentum: 0.9 });
    assert_eq!(summary(other.warnings()), [(Ignored, "optimizer")]);
    let warning = other.warnings()[0].to_string();
    assert!(
        warning.contains("optimizer.beta1") && !warning.contains("beta2"),
        "{warning}"
    );
    assert!(
        layered::<Train>(&[], &["optimizer=sgd"])
            .unwrap()
            .warnings()
            .is_empty()
    );

    assert!(
        Train::default()
            .override_lenient("optimizer=sgd")
            .unwrap()
            .is_empty()
    );
    assert_eq!(
        same.clone()
            .override_lenient("optimizer=sgd")
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn a_layers_tag_is_read_before_its_fields() {
    let sgd = Optimizer::Sgd { momentum: 0.5 };
    assert_eq!(
        train(&[], &["optimizer.momentum=.5", "optimizer=sgd"]).optimizer,
        sgd
    );
    assert_eq!(
        train(&["optimizer: {momentum: .5, type: sgd}"], &[]).optimizer,
        sgd
    );
    assert_eq!(
        train(&["optimizer.momentum: .5\noptimizer.type: sgd"], &[]).optimizer,
        sgd
    );
}

#[test]
fn a_field_of_another_variant_names_its_owner() {
    let result = Train::from_args(["optimizer=adam", "optimizer.momentum=.9"]);
    assert_says(
        refused(result, UnknownKey, "optimizer.momentum"),
        "`momentum` belongs to `sgd`",
    );
}

#[test]
fn oneof_checks_its_siblings_and_leaves_them_out() {
    let file = "{type: cosine, cosine: {floor: 0.5}, stepwise: {factor: 0.3}}";
    let loaded = layered::<Schedule>(&[file], &[]).unwrap();
    assert!(loaded.warnings().is_empty());
    assert_eq!(
        loaded.to_value().unwrap(),
        yaml::<Value>("{type: cosine, cosine: {floor: 0.5}}").unwrap()
    );
    let switched = layered::<Schedule>(&[file], &["type=stepwise", "stepwise.boundaries=[5]"]);
    assert_eq!(
        *switched.unwrap(),
        Schedule::Stepwise {
            boundaries: vec![5],
            factor: 0.3
        }
    );

    refused(
        yaml::<Schedule>("{type: constant, cosine: {flor: 0}}"),
        UnknownKey,
        "cosine.flor",
    );
    refused(
        yaml::<Schedule>("{type: constant, cosine: {floor: low}}"),
        InvalidValue,
        "cosine.floor",
    );
    refused(
        yaml::<Schedule>("{type: constant, cosine: {floor: 7}}"),
        BrokenRule,
        "cosine.floor",
    );
    refused(
        yaml::<Schedule>("type: stepwise"),
        Missing,
        "stepwise.boundaries",
    );
}

#[test]
fn a_sibling_that_nobody_chose_gives_a_warning() {
    let loaded = layered::<Schedule>(&["cosine: {floor: 0.5}"], &[]).unwrap();
    assert_eq!(summary(loaded.warnings()), [(Ignored, "cosine")]);
}

#[test]
fn an_untagged_enum_that_matches_nothing_gives_a_reason_for_each_variant() {
    let message = refused(scalar::<Size>("{width: 1, hight: 2}"), InvalidValue, "x");
    for variant in ["auto", "name", "scale", "square", "pair", "box"] {
        assert_says(&message, &format!("as `{variant}`"));
    }
}
