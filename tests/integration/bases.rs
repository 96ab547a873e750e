//! `_base_` and `_BASE_`.

use hyperconf::ProblemKind::{InvalidValue, Io, Limit, Reference, UnknownKey};
use hyperconf::{Config, Format, Limits, Value};

use crate::support::*;

#[test]
fn bases_are_relative_cross_formats_and_keep_their_origins() {
    let folder = Folder::with(&[
        (
            "runs/a.yaml",
            "_base_: [../shared/b.json, ../shared/c.toml]\nname: a\nweights: {_delete_: true, z: 3}",
        ),
        (
            "shared/b.json",
            r#"{"_BASE_": "deep/d.yaml", "name": "b", "lr": 0.2, "steps": 200, "weights": {"b": 2}}"#,
        ),
        ("shared/c.toml", "steps = 300"),
        ("shared/deep/d.yaml", "lr: 0.4\nmodel: {heads: 4}"),
    ]);
    let train = Train::loader()
        .file(folder.path("runs/a.yaml"))
        .load()
        .unwrap();
    assert_eq!(
        (&*train.name, train.lr, train.steps, train.model.heads),
        ("a", 0.2, 300, 4)
    );
    assert_eq!(train.weights, [("z".to_owned(), 3.0)].into());
    assert_eq!(
        folder.relative(&train.origin("model.heads").unwrap().to_string()),
        "runs/../shared/deep/d.yaml:2:16"
    );

    let mut overridden = Train::default();
    overridden
        .override_with(folder.path("runs/a.yaml"))
        .unwrap();
    assert_eq!(overridden, *train);

    folder.write("shared/deep/d.yaml", "model: {haeds: 4}");
    assert_says(
        refused(
            Train::from_file(folder.path("runs/a.yaml")),
            UnknownKey,
            "model.haeds",
        ),
        "d.yaml:1:9",
    );
}

#[test]
fn in_a_diamond_the_shared_base_counts_once_and_so_does_its_mistake() {
    let folder = Folder::with(&[
        ("top.yaml", "_base_: [left.yaml, right.yaml]"),
        (
            "left.yaml",
            "_base_: root.yaml\nlr: 0.2\noptimizer: {momentum: 0.5}",
        ),
        ("right.yaml", "_base_: root.yaml\nsteps: 300"),
        ("root.yaml", "lr: 0.1\noptimizer: sgd"),
    ]);
    let train = Train::from_file(folder.path("top.yaml")).unwrap();
    assert_eq!(
        (train.lr, train.steps, train.optimizer),
        (0.2, 300, Optimizer::Sgd { momentum: 0.5 })
    );
    folder.write("root.yaml", "lrr: 0.1\noptimizer: sgd");
    refused(Train::from_file(folder.path("top.yaml")), UnknownKey, "lrr");
}

#[test]
fn stacked_diamonds_load_up_to_the_limit_of_the_chain() {
    let folder = Folder::with(&[("0.yaml", "a: 0")]);
    for n in 1..=65 {
        folder.write(
            &format!("{n}.yaml"),
            format!("_base_: [{0}.yaml, ./{0}.yaml]\nn: {n}", n - 1),
        );
    }
    assert_eq!(
        Value::from_file(folder.path("64.yaml"))
            .unwrap()
            .to_string(),
        r#"{a: 0, "n": 64}"#
    );
    assert_says(
        refused(Value::from_file(folder.path("65.yaml")), Limit, ""),
        "64",
    );
    Value::loader()
        .limits(Limits::default().bases(65))
        .file(folder.path("65.yaml"))
        .load()
        .unwrap();
}

#[test]
fn a_bad_base_is_refused_where_it_is_named() {
    let folder = Folder::with(&[
        ("a.yaml", "_base_: b.yaml"),
        ("b.yaml", "\n_base_: a.yaml"),
        ("c.yaml", "_base_: [none.yaml]"),
        ("d.yaml", "_base_: {}"),
    ]);
    let message =
        |name, kind| folder.relative(&refused(Value::from_file(folder.path(name)), kind, ""));
    assert_says(
        message("a.yaml", Reference),
        "a.yaml -> b.yaml -> a.yaml\n --> b.yaml:2:9",
    );
    assert_says(
        message("c.yaml", Io),
        "`none.yaml` does not exist\n --> c.yaml:1:10",
    );
    assert_says(message("d.yaml", InvalidValue), "d.yaml:1:9");
}

#[test]
fn text_from_a_stranger_reads_no_file_and_no_variable() {
    let text = "_base_: Cargo.toml\ndefaults: [a]\nname: ${env:SECRET}";
    let loader = Value::loader()
        .no_bases()
        .no_references()
        .environment([("SECRET", "x")]);
    let loaded = loader.text(text, Format::Yaml).load().unwrap().into_inner();
    assert_eq!(
        (&loaded["name"], &loaded["_base_"]),
        (&"${env:SECRET}".into(), &"Cargo.toml".into())
    );
    assert_eq!(serde_yaml::from_str::<Value>(text).unwrap(), loaded);
}

#[test]
fn checking_a_folder_loads_every_config_that_is_whole() {
    #[derive(Config, Debug)]
    struct Small {
        lr: f64,
    }
    let folder = tempfile::tempdir().unwrap();
    let check = |files: &[(&str, &str)]| {
        for (name, text) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Small::loader()
            .check_folder(folder.path())
            .map_err(|error| error.to_string())
    };
    assert!(
        check(&[("notes.txt", "")])
            .unwrap_err()
            .contains("there is no config in")
    );
    let fine = [
        ("a.yaml", "lr: 1"),
        ("deep/b.json", r#"{"lr": 2}"#),
        ("_base_/part.yaml", "{}"),
        ("tree/train.yaml", "{defaults: [], lr: 3}"),
        ("tree/db/part.yaml", "port: 1"),
    ];
    assert_eq!(check(&fine), Ok(3));
    let message = check(&[("c.toml", "lr = 1\nlrr = 1"), ("deep/d.yaml", "")]).unwrap_err();
    assert!(
        message.contains("c.toml:2:1") && message.contains("d.yaml"),
        "{message}"
    );
    assert!(
        Small::loader()
            .check_folder(folder.path().join("none"))
            .is_err()
    );
}

#[test]
fn a_shared_base_counts_once_among_named_files_and_in_a_section() {
    let folder = Folder::with(&[
        ("common.yaml", "{hidden: 16, heads: 1}"),
        ("wide.yaml", "_base_: common.yaml\nhidden: 64"),
        ("many.json", r#"{"_base_": "./common.yaml", "heads": 4}"#),
        ("train.yaml", "model: {_base_: [wide.yaml, many.json]}"),
    ]);
    let model = |names: &[&str]| {
        let loader = names.iter().fold(Model::loader(), |loader, name| {
            loader.file(folder.path(name))
        });
        loader
            .load()
            .map(|model| (model.hidden, model.heads))
            .unwrap()
    };
    assert_eq!(model(&["wide.yaml", "many.json"]), (64, 4));
    assert_eq!(model(&["common.yaml", "wide.yaml", "many.json"]), (64, 4));
    assert_eq!(model(&["wide.yaml", "common.yaml"]), (16, 1));
    let section = Train::from_file(folder.path("train.yaml")).unwrap().model;
    assert_eq!((section.hidden, section.heads), (64, 4));
}
