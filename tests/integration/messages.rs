//! Whole messages, so that their wording gets reviewed.

use std::error::Error as _;
use std::io;
use std::panic::RefUnwindSafe;

use hyperconf::{Config, Format, Value};
use insta::assert_snapshot;

use crate::support::*;

#[test]
fn an_error_can_cross_threads_and_reads_well_from_main() {
    fn shareable<E: std::error::Error + Send + Sync + RefUnwindSafe + 'static>(error: E) -> E {
        error
    }
    let error = shareable(Train::from_args(["lr=fast"]).unwrap_err());
    // The standard library prints a failed `main` in this way.
    assert_eq!(
        format!("Error: {error:?}"),
        "Error: `lr` must be a number\n --> argument 1: lr=fast"
    );
    assert_eq!(format!("{error:#?}"), format!("{error:?}"));
}

#[test]
fn the_source_of_an_error_is_its_io_error() {
    let kind = |error: hyperconf::Error| Some(error.source()?.downcast_ref::<io::Error>()?.kind());
    let folder = Folder::with(&[("a.yaml", "lr: fast")]);
    let absent = folder.path("no/such.yaml");
    for error in [
        Train::from_file(&absent).unwrap_err(),
        Train::default().save(&absent).unwrap_err(),
        Train::loader().check_folder(&absent).unwrap_err(),
    ] {
        assert_eq!(kind(error), Some(io::ErrorKind::NotFound));
    }
    assert_eq!(
        kind(Train::from_file(folder.path("a.yaml")).unwrap_err()),
        None
    );
}

#[test]
fn files() {
    let folder = Folder::with(&[
        (
            "configs/large.yaml",
            "name: large\n\nmodel:\n  hiden: 512\n",
        ),
        ("a.ini", ""),
        ("bad.yaml", "tags: [a, b\nlr: 0.1\n"),
        ("bad.json", "{\n  \"lr\": 0.1\n  \"steps\": 5\n}"),
        ("bad.toml", "[model]\nheads = eight\n"),
    ]);
    let mut transcript = Transcript::default();
    let large = Train::loader().file(folder.path("configs/large.yaml"));
    transcript.error(
        "a file and an argument",
        large.args(["steps=2000", "lr=fast"]).load(),
    );
    for name in [
        "none.yaml",
        "configs",
        "a.ini",
        "bad.yaml",
        "bad.json",
        "bad.toml",
    ] {
        transcript.error(name, Train::from_file(folder.path(name)));
    }
    transcript.error("a URL", Train::from_file("gs://bucket/train.yaml"));
    transcript.error(
        "from_json ignores the extension",
        Train::from_json(folder.path("bad.yaml")),
    );
    assert_eq!(
        Train::from_yaml(folder.path("a.ini")).unwrap(),
        Train::default()
    );
    assert_snapshot!(folder.relative(&transcript.0));
}

#[test]
fn keys_and_values() {
    let mut transcript = Transcript::default();
    for text in [
        "warmup: 5",
        "eval:\n  shuffle: true",
        "optimizer: adan",
        "optimizer:\n  tpye: sgd",
        "optimizer:\n  momentum: 0.5",
        "steps: -1\nwarmup_steps: 010\nlr: 0,5\nckpt: None\nname:\nclip: 1e60",
        "model: 3\ntags: a\nweights: [1]",
        "lr: 0.1\nsteps: 200\nlr: 0.2",
        "lr: ???",
        "name: !ENV RUN_NAME",
        "- lr: 0.1",
    ] {
        transcript.error(&text.replace('\n', r"\n"), yaml::<Train>(text));
    }
    transcript.error("required", yaml::<One<u8>>(""));
    transcript.error(
        "required in a variant",
        scalar::<Schedule>("\n  type: stepwise\n  factor: 2"),
    );
    transcript.error("untagged", scalar::<Size>("{width: 1, hight: 2}"));
    transcript.error(
        "from code",
        Value::from_iter([("steps", "many")]).extract::<Train>(),
    );
    assert_snapshot!(transcript.0);
}

#[test]
fn arguments() {
    let mut transcript = Transcript::default();
    for argument in [
        "model.hiden=1",
        "lr=1e-3,1e-4",
        "model.dims[2]=1",
        "~lr",
        "lr.x=1",
        "tags=[a",
        "lr",
    ] {
        transcript.error(argument, layered::<Train>(&[], &[argument]));
    }
    for overrides in ["lr=0.1,stepz=5", "steps", "other.yaml", "name=a,b"] {
        transcript.error(overrides, Train::default().override_with(overrides));
    }
    transcript.error("untyped", layered::<Value>(&["lr: 1"], &["seed=2"]));
    assert_snapshot!(transcript.0);
}

#[test]
fn rules() {
    let mut transcript = Transcript::default();
    transcript.error(
        "two origins",
        layered::<Train>(&["warmup_steps: 500"], &["steps=200"]),
    );
    transcript.error("a reason", yaml::<Train>("model:\n  heads: 7"));
    transcript.error("a fault", Train::from_args(["model.heads=0"]));
    transcript.error("a range", yaml::<Train>("lr: 3"));
    transcript.error(
        "in code",
        Train::default().replace(|it| (it.lr, it.steps) = (3.0, 5)),
    );
    for rule in [
        "ckpt != None",
        "0 < lr < 1",
        "stepz > 5",
        "name > 5",
        "steps = 5",
    ] {
        transcript.error(rule, Train::loader().restrict(rule).load());
    }
    assert_snapshot!(transcript.0);
}

#[test]
fn warnings() {
    let mut transcript = Transcript::default();
    transcript.warnings(
        "another variant",
        layered::<Train>(&["optimizer:\n  beta1: 0.8"], &["optimizer=sgd"]),
    );
    transcript.warnings(
        "no effect",
        layered::<Schedule>(&["cosine: {floor: 0.1}"], &[]),
    );
    transcript.warnings(
        "lenient",
        Train::loader()
            .text("lr: 0.1\nlr: 0.2\nsed: 1", Format::Yaml)
            .lenient()
            .load(),
    );
    transcript.warnings(
        "a variable",
        Train::loader()
            .env("APP")
            .environment([("APP_HOME", "5")])
            .load(),
    );
    assert_snapshot!(transcript.0);
}

#[test]
fn an_unknown_key_is_sought_further_down_and_among_the_directives() {
    for (text, hint) in [
        ("hidden: 8", "did you mean `model.hidden`?"),
        (
            "workers: 8",
            "did you mean `eval.workers` or `extra_eval.workers`?",
        ),
        ("momentum: 0.5", "did you mean `optimizer.momentum`?"),
        ("base: a.yaml", "did you mean `_base_`?"),
        ("default: [a]", "did you mean `defaults`?"),
        ("defaults: {model: a}", "a `-` before each entry"),
        ("optimizer: {name: sgd}", "did you mean `type`?"),
    ] {
        assert_says(yaml::<Train>(text).unwrap_err().to_string(), hint);
    }
}

#[test]
fn the_tree_escapes_control_characters() {
    let config = yaml::<Value>(r#"{"a\tb": {name: "\e[2J\nlr: 1"}, path: 'C:\x'}"#).unwrap();
    assert_eq!(
        hyperconf::run::tree(&config).unwrap(),
        "  a\\tb:[\n    name: \\u{1b}[2J\\nlr: 1\n  ]\n  path: C:\\x\n"
    );
    assert_eq!(
        hyperconf::run::tree(&Value::from("a\rb")).unwrap(),
        "  a\\rb\n"
    );
}
