//! A preset that the user chose, beside the program's own file.

use hyperconf::{Config, Outcome, Result, from_args};

use crate::support::*;

const FILE: &str = "{lr: 0.5, steps: 500, model: {hidden: 64, heads: 2}, optimizer: {beta1: 0.1, beta2: 0.2}, extra_eval: {batch: 1}}";

fn with_preset(make: fn() -> Result<Train>, arguments: &[&str]) -> Train {
    let folder = Folder::with(&[("default.yaml", FILE)]);
    let cli = Train::cli()
        .file(folder.path("default.yaml"))
        .preset("mine", make);
    match cli
        .try_parse([&["--preset", "mine"], arguments].concat())
        .unwrap()
    {
        Outcome::Run(train) => train.into_inner(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn what_it_sets_beats_the_file_and_the_rest_stays() {
    let changed = || {
        Train::default().replace(|train| {
            (train.lr, train.model.hidden) = (0.9, 128);
            train.optimizer = Optimizer::Adam {
                beta1: 0.3,
                beta2: 0.999,
            };
        })
    };
    let expected = ["lr=0.9", "model.hidden=128", "optimizer.beta1=0.3"];
    assert_eq!(with_preset(changed, &[]), train(&[FILE], &expected));
    assert_eq!(with_preset(changed, &["lr=0.1"]).lr, 0.1);
    let other = with_preset(|| Train::from_args(["optimizer=sgd"]), &[]);
    assert_eq!(other, train(&[FILE], &["optimizer={type: sgd}"]));
}

#[test]
fn a_value_that_it_names_counts_even_if_it_is_the_default() {
    let makers: [fn() -> Result<Train>; 3] = [
        || from_args!(Train, steps = 1000),
        || hyperconf::replace!(Train::default(), steps = 1000),
        || Train::from_args(["steps=1000"]),
    ];
    for make in makers {
        assert_eq!(with_preset(make, &[]), train(&[FILE], &["steps=1000"]));
    }
}
