//! The shapes that the derive takes, and its attributes.

use std::collections::BTreeMap;
use std::sync::Arc;

use hyperconf::ProblemKind::{
    BrokenRule, Deprecated, DuplicateKey, Missing, UnknownKey, Unwritable,
};
use hyperconf::{Config, Value, from_args};

use crate::support::*;

/// Asserts that `text` gives `expected`, which encodes to `written` and back.
#[track_caller]
fn reads<T: Config + Clone + PartialEq + std::fmt::Debug>(text: &str, expected: T, written: &str) {
    assert_eq!(scalar::<T>(text).unwrap(), expected);
    let value = expected.to_value().unwrap();
    assert_eq!(value.to_string(), written);
    assert_eq!(value.extract::<T>().unwrap(), expected);
    let mut overridden = One {
        x: expected.clone(),
    };
    overridden.override_with("").unwrap();
    assert_eq!(overridden.x, expected);
}

#[test]
fn newtypes_tuples_and_units() {
    #[derive(Config, Clone, Debug, PartialEq)]
    #[config(restrict(self.0 != 0.5))]
    struct Rate(#[config(default = 0.1, range = 0.0..=1.0)] f64);
    #[derive(Config, Clone, Debug, PartialEq)]
    struct Shape(#[config(default = 3)] u32, Rate);
    #[derive(Config, Clone, Debug, PartialEq)]
    struct Nothing;

    reads("0.2", Rate(0.2), "0.2");
    reads("(4, 0.2)", Shape(4, Rate(0.2)), "[4, 0.2]");
    reads("{}", Nothing, "{}");
    assert_eq!(
        One::<Shape>::from_args(["x.0=5"]).unwrap().x,
        Shape(5, Rate(0.1))
    );
    assert_eq!(One::<Shape>::default().x, Shape(3, Rate(0.1)));
    refused(scalar::<Rate>("2"), BrokenRule, "x");
    refused(scalar::<Shape>("[1, 0.5]"), BrokenRule, "x[1]");
}

#[test]
fn generic_and_recursive_types() {
    #[derive(Config, Clone, Debug, PartialEq)]
    struct Tree<T, const N: usize> {
        leaves: [T; N],
        #[config(default)]
        children: Vec<Self>,
        next: Option<Box<Tree<T, N>>>,
    }
    let leaf = |leaf| Tree {
        leaves: [leaf],
        children: vec![],
        next: None,
    };
    let tree = Tree {
        children: vec![leaf(2)],
        next: Some(leaf(3).into()),
        ..leaf(1_u8)
    };
    let written = "{leaves: [1], children: [{leaves: [2], children: [], next: null}], next: {leaves: [3], children: [], next: null}}";
    reads(
        "{leaves: [1], children: [{leaves: [2]}], next: {leaves: [3]}}",
        tree,
        written,
    );
    refused(
        scalar::<Tree<u8, 1>>("{leaves: [1], next: {}}"),
        Missing,
        "x.next.leaves",
    );
}

#[test]
fn a_default_that_holds_itself_is_missing_rather_than_endless() {
    #[derive(Config, Debug)]
    enum Chain {
        Link {
            next: Box<Chain>,
        },
        #[config(default)]
        End,
    }
    #[derive(Config, Debug)]
    struct Ring<T> {
        size: Option<T>,
        next: Box<Ring<T>>,
    }
    assert!(
        matches!(scalar::<Chain>("link").unwrap(), Chain::Link { next } if matches!(*next, Chain::End))
    );
    assert_eq!(
        yaml::<Ring<u8>>("").unwrap_err().problems()[0].kind(),
        Missing
    );
}

#[test]
fn tagged_enums_of_every_shape() {
    #[derive(Config, Clone, Debug, PartialEq)]
    #[config(tag = "_target_", rename_all = "PascalCase")]
    enum Step {
        Flip,
        #[config(rename = "torch.Batch", alias = "batching")]
        Batch(Batching),
        Scale(f64),
        Crop(u32, u32),
    }
    reads("flip", Step::Flip, "{_target_: Flip}");
    let batch = Step::Batch(Batching {
        batch: 2,
        workers: 4,
    });
    reads(
        "{_target_: batching, batch: 2}",
        batch,
        "{_target_: torch.Batch, batch: 2, workers: 4}",
    );
    reads(
        "!Scale 0.5",
        Step::Scale(0.5),
        "{_target_: Scale, value: 0.5}",
    );
    reads(
        "{_target_: Crop, value: [1, 2]}",
        Step::Crop(1, 2),
        "{_target_: Crop, value: [1, 2]}",
    );
    refused(scalar::<Step>("{batch: 2}"), Missing, "x");
    let late_tag = layered::<One<Step>>(&["x: {batch: 2}"], &["x=batching"]).unwrap();
    assert!(matches!(late_tag.x, Step::Batch(Batching { batch: 2, .. })));
}

#[test]
fn the_standard_default_attribute_marks_a_variant_too() {
    #[derive(Config, Clone, Debug, Default, PartialEq)]
    enum Activation {
        Relu,
        #[default]
        LeakyRelu,
    }
    assert_eq!(
        yaml::<One<Activation>>("").unwrap().x,
        Activation::default()
    );
    reads("{type: relu}", Activation::Relu, "relu");
}

#[test]
fn an_untagged_enum_takes_the_closest_reading() {
    reads("auto", Size::Auto, "auto");
    reads("large", Size::Name("large".into()), "large");
    reads("'5'", Size::Name("5".into()), "\"5\"");
    reads("5", Size::Square(5), "5");
    reads("5.0", Size::Scale(5.0), "5.0");
    reads("-5", Size::Scale(-5.0), "-5.0");
    reads("[1, 2]", Size::Pair(1, 2), "[1, 2]");
    reads(
        "{width: 1, height: 2}",
        Size::Box {
            width: 1,
            height: 2,
        },
        "{width: 1, height: 2}",
    );
    let edited = layered::<One<Size>>(&["x: 5", "x: {width: 1, height: 2}"], &["x.width=3"]);
    assert_eq!(
        edited.unwrap().x,
        Size::Box {
            width: 3,
            height: 2
        }
    );
}

#[test]
fn keys_can_be_renamed_aliased_and_deprecated() {
    #[derive(Config, Clone, Debug, PartialEq)]
    #[config(rename_all = "kebab-case", restrict(batch_size > 0))]
    struct Keys {
        #[config(alias = "bs", alias = "batch")]
        batch_size: u32,
        #[config(rename = "loop", default)]
        repeat: bool,
        #[config(deprecated = "use `loop`")]
        r#type: Option<u8>,
    }
    let keys = Keys {
        batch_size: 2,
        repeat: true,
        r#type: None,
    };
    reads(
        "{bs: 2, loop: yes}",
        keys.clone(),
        "{batch-size: 2, loop: true, type: null}",
    );
    assert_eq!(from_args!(Keys, 2, repeat = true).unwrap(), keys);
    refused(
        yaml::<Keys>("{bs: 2, batch: 3}"),
        DuplicateKey,
        "batch-size",
    );
    refused(yaml::<Keys>("{bs: 2, repeat: no}"), UnknownKey, "repeat");
    refused(yaml::<Keys>("bs: 0"), BrokenRule, "batch-size");
    assert_eq!(
        summary(
            layered::<Keys>(&["{bs: 2, type: 1}"], &[])
                .unwrap()
                .warnings()
        ),
        [(Deprecated, "type")]
    );
}

#[test]
fn flatten_and_extra_share_one_map() {
    #[derive(Config, Clone, Debug, PartialEq)]
    struct Inner {
        #[config(flatten, default(workers: 1))]
        batching: Batching,
        #[config(extra)]
        rest: BTreeMap<String, u8>,
    }
    #[derive(Config, Clone, Debug, PartialEq)]
    enum Outer {
        Loader {
            name: String,
            #[config(flatten, default(batching.batch: 2))]
            inner: Inner,
        },
    }
    let inner = Inner {
        batching: Batching {
            batch: 2,
            workers: 1,
        },
        rest: [("pin".into(), 1)].into(),
    };
    let outer = Outer::Loader {
        name: "a".into(),
        inner: inner.clone(),
    };
    reads(
        "{type: loader, pin: 1, name: a}",
        outer,
        "{type: loader, name: a, batch: 2, workers: 1, pin: 1}",
    );
    refused(
        scalar::<Outer>("{type: loader, name: a, batch: 0}"),
        BrokenRule,
        "x.batch",
    );
    refused(
        inner.replace(|it| it.rest.extend([("batch".into(), 9)])),
        BrokenRule,
        "batch",
    );
    assert_eq!(
        from_args!(Inner, batching = Batching::default())
            .unwrap()
            .batching
            .workers,
        4
    );
}

#[test]
fn finalize_hands_values_down_through_every_level() {
    #[derive(Config, Clone, Debug)]
    struct Leaf {
        #[config(default = 1)]
        scale: u32,
        #[config(computed = scale * 10)]
        size: u32,
    }
    #[derive(Config, Clone, Debug)]
    #[config(finalize = |it| it.leaves.iter_mut().for_each(|leaf| leaf.scale = it.scale))]
    struct Branch {
        #[config(default = 1)]
        scale: u32,
        #[config(default = vec![Leaf::default()])]
        leaves: Vec<Leaf>,
    }
    #[derive(Config, Clone, Debug)]
    #[config(finalize = Self::hand_down)]
    struct Root {
        #[config(default = 2)]
        scale: u32,
        branch: Branch,
        #[config(computed = branch.leaves[0].size)]
        size: u32,
    }
    impl Root {
        fn hand_down(&mut self) {
            self.branch.scale = self.scale;
        }
    }
    assert_eq!(Root::default().size, 20);
    assert_eq!(Root::from_args(["scale=4"]).unwrap().size, 40);
    refused(Root::from_args(["branch.leaves=[]"]), BrokenRule, "size");

    let stale = Arc::new(Leaf { scale: 3, size: 0 });
    let shared = One {
        x: Arc::new(Leaf::default()),
    };
    assert_eq!(
        shared
            .replace(|it| it.x = Arc::clone(&stale))
            .unwrap()
            .x
            .size,
        30
    );
    assert!(Arc::ptr_eq(&shared.x, &shared.replace(|_| {}).unwrap().x));
}

#[test]
fn no_serde_leaves_room_for_ones_own() {
    #[derive(Config, serde::Serialize)]
    #[config(no_serde)]
    struct Own {
        #[config(default = 1, volatile)]
        #[serde(rename = "X")]
        x: u8,
    }
    assert_eq!(
        serde_json::to_string(&Own::default()).unwrap(),
        r#"{"X":1}"#
    );
    assert_eq!(
        Own::default().to_value().unwrap(),
        Value::from_iter([("x", 1)])
    );
}

#[test]
fn keys_that_clash_out_of_the_compilers_sight_are_errors() {
    #[derive(Config, Debug)]
    struct Outer<T> {
        #[config(flatten)]
        inner: T,
        #[config(default = 2)]
        batch: u32,
    }
    #[derive(Config, Debug)]
    #[config(tag = "batch")]
    enum Tagged {
        #[config(default)]
        Only(Box<Batching>),
    }
    refused(
        Outer::<Batching>::from_args(["batch=5"]),
        DuplicateKey,
        "batch",
    );
    refused(Outer::<Batching>::default().to_value(), Unwritable, "batch");
    assert_eq!(
        summary(yaml::<Tagged>("").unwrap_err().problems())[0],
        (DuplicateKey, "batch")
    );
    refused(Tagged::default().to_value(), Unwritable, "batch");
}

#[test]
fn a_bare_default_on_a_nested_config_changes_nothing() {
    #[derive(Config)]
    #[config(finalize = |it| it.b = it.b.or(Some(it.a * 10)))]
    struct Inner {
        #[config(default = 1)]
        a: u32,
        b: Option<u32>,
    }
    #[derive(Config)]
    struct Outer {
        #[config(default)]
        inner: Inner,
    }
    assert_eq!(yaml::<Outer>("inner: {a: 2}").unwrap().inner.b, Some(20));
}
