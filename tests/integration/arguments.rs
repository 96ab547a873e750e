//! Arguments, in a list and joined in a string.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{DuplicateKey, InvalidValue, Syntax};
use hyperconf::{Config, Value, from_args};

use crate::support::*;

#[test]
fn positional_values_go_in_declaration_order() {
    let train = Train::from_args(["run1", "0.1", "model.heads=4"]).unwrap();
    assert_eq!(
        (&*train.name, train.lr, train.model.heads),
        ("run1", 0.1, 4)
    );
    assert_eq!(
        train,
        from_args!(Train, "run1", 0.1, model.heads = 4).unwrap()
    );
    assert_eq!(Train::from_args(["~/runs"]).unwrap().name, "~/runs");
    refused(Train::from_args(["lr=0.1", "run1"]), Syntax, "");
    refused(
        Train::from_args(["run1", "name=run2"]),
        DuplicateKey,
        "name",
    );
    refused(Train::from_args(["model..heads=4"]), Syntax, "");
    refused(Batching::from_args(["1", "2", "3"]), Syntax, "");
    refused(layered::<Train>(&[], &["run1"]), Syntax, "");
}

#[test]
fn the_macro_puts_whole_values_and_checks_the_rules() {
    let train = from_args!(
        Train,
        weights = [("b", 2.0)],
        optimizer = Optimizer::Sgd { momentum: 0.5 },
        ckpt = Some("a.pt")
    );
    let train = train.unwrap();
    assert_eq!(train.weights, [("b".to_owned(), 2.0)].into());
    assert_eq!(
        (train.optimizer, train.ckpt),
        (Optimizer::Sgd { momentum: 0.5 }, Some("a.pt".into()))
    );
    let steps = 5;
    refused(
        from_args!(Train, steps = steps),
        hyperconf::ProblemKind::BrokenRule,
        "warmup_steps",
    );
    assert_eq!(from_args!(One<String>, "???").unwrap().x, "???");
}

#[test]
fn a_string_takes_the_rest_as_it_is() {
    for text in [
        "epoch=9.pt",
        "a,b",
        "café #1",
        "[a]",
        "{a",
        "null",
        " a ",
        "it's",
        "",
        "'a' or 'b'",
        "a\nb",
    ] {
        assert_eq!(argument::<String>(text).unwrap(), text);
    }
    assert_eq!(
        argument::<String>(r#""C:\new\table""#).unwrap(),
        r"C:\new\table"
    );
    assert_eq!(argument::<String>("'it''s'").unwrap(), "it's");
    refused(
        Train::default().override_with(r#"name="C:\data""#),
        Syntax,
        "name",
    );
}

#[test]
fn commas_make_a_list_only_for_a_list() {
    assert_eq!(argument::<Vec<String>>("a,b").unwrap(), ["a", "b"]);
    assert_eq!(
        argument::<Vec<String>>("[a b, 'c,d', gs://e]").unwrap(),
        ["a b", "c,d", "gs://e"]
    );
    assert_eq!(
        argument::<Vec<Vec<u8>>>("[1,2],[3]").unwrap(),
        [vec![1, 2], vec![3]]
    );
    assert_says(
        refused(Train::from_args(["lr=1,2"]), InvalidValue, "lr"),
        "--multirun",
    );
    assert_says(
        refused(
            layered::<Value>(&["lr: 1"], &["lr=1,2"]),
            InvalidValue,
            "lr",
        ),
        "--multirun",
    );
    assert_eq!(
        layered::<Value>(&["dims: [1]"], &["dims=2,3"]).unwrap()["dims"],
        Value::from(vec![2, 3])
    );
    refused(argument::<Vec<u8>>(""), InvalidValue, "x");
    refused(argument::<Vec<u8>>("[1,,2]"), Syntax, "x");
}

#[test]
fn maps_need_no_space_after_the_colon() {
    let map = argument::<BTreeMap<String, Vec<u8>>>("{a:[1,2],'b c': []}").unwrap();
    assert_eq!(
        map,
        [("a".into(), vec![1, 2]), ("b c".into(), vec![])].into()
    );
    assert_eq!(
        argument::<Optimizer>("{type:sgd,momentum:0.5}").unwrap(),
        Optimizer::Sgd { momentum: 0.5 }
    );
}

#[test]
fn a_joined_string_splits_between_assignments() {
    let mut train = Train::default();
    train
        .override_with("tags=b,c, name = 'x,y=z', ~clip, model.dims=[1,2], warmup-steps=5,")
        .unwrap();
    assert_eq!(
        (train.tags.join("|"), &*train.name),
        ("b|c".to_owned(), "x,y=z")
    );
    assert_eq!(
        (train.clip, &*train.model.dims, train.warmup_steps),
        (None, &[1, 2][..], 5)
    );
    refused(train.override_with("name=x,amp"), Syntax, "name");
    for unclosed in ["name='a,lr=0.5", "name=a(b,lr=0.5", "name=[a,lr=0.5"] {
        refused(train.override_with(unclosed), Syntax, "");
    }
}

#[cfg(unix)]
#[test]
fn an_argument_that_is_not_unicode_is_refused() {
    use std::os::unix::ffi::OsStrExt;
    refused(
        Train::from_args([std::ffi::OsStr::from_bytes(b"name=\xff")]),
        Syntax,
        "",
    );
}
