//! `to_text` and `save`.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{Io, Missing, Unsupported, Unwritable};
use hyperconf::{Config, Format, IndexMap, Secret, Value};

use crate::support::*;

const FORMATS: [Format; 3] = [Format::Yaml, Format::Json, Format::Toml];

#[track_caller]
fn comes_back<T: Config + PartialEq + std::fmt::Debug>(config: &T, formats: &[Format]) {
    for &format in formats {
        let text = config.to_text(format).unwrap();
        let loaded = T::loader().text(&text, format).load().unwrap();
        assert!(
            *loaded == *config && loaded.warnings().is_empty(),
            "{text}\n{loaded:?}"
        );
    }
}

/// Every construct that a saved config can have.
#[derive(Config, Clone, Debug, PartialEq)]
struct Saved {
    train: Train,
    schedule: Schedule,
    sizes: Vec<Size>,
    stages: Vec<Batching>,
    wait: std::time::Duration,
    notes: Vec<String>,
    #[config(computed = train.steps * 2)]
    total: u32,
    token: Secret<String>,
}

fn saved() -> Saved {
    let arguments = [
        "train.lr=1e-7",
        "train.optimizer=sgd",
        "~train.weights.a",
        "train.weights.b=2",
        "schedule=cosine",
    ];
    let text = r#"{sizes: [auto, 5, [1, 2], {width: 1, height: 2}], stages: [{}, {batch: 1}], wait: 90, token: hunter2,
        notes: ["no", '\${kept}', '\???', "two\nlines"]}"#;
    layered::<Saved>(&[text], &arguments).unwrap().into_inner()
}

/// The samples are version 1 of the saved form. They must load in every later release.
#[test]
fn the_first_saved_form_is_written_and_still_loads() {
    for (name, format) in ["yaml", "json", "toml"].into_iter().zip(FORMATS) {
        let sample = format!("formats/saved-v1.{name}");
        let loaded = Saved::loader()
            .file(&sample)
            .args(["token=hunter2"])
            .load()
            .unwrap();
        assert_eq!(*loaded, saved());
        assert_eq!(
            saved().to_text(format).unwrap(),
            std::fs::read_to_string(&sample).unwrap().replace('\r', "")
        );
        refused(Saved::from_file(&sample), Missing, "token");
    }
}

#[test]
fn none_over_some_is_kept_or_the_save_fails() {
    let train = Train::from_args(["clip=null"]).unwrap();
    comes_back(&train, &[Format::Yaml, Format::Json]);
    refused(train.to_text(Format::Toml), Unwritable, "clip");
    comes_back(&Train::default(), &FORMATS);
    refused(
        One {
            x: vec![None::<u8>],
        }
        .to_text(Format::Toml),
        Unwritable,
        "x[0]",
    );
}

#[test]
fn none_is_told_from_a_variant_of_its_name() {
    #[derive(Config, Debug, PartialEq)]
    enum Sink {
        Null,
        None,
    }
    for x in [None, Some(Sink::Null), Some(Sink::None)] {
        comes_back(&One { x }, &FORMATS);
    }
}

#[test]
fn a_map_that_merging_would_change_is_written_with_delete() {
    #[derive(Config, Clone, Debug, PartialEq)]
    struct Maps {
        #[config(default = [("a", [("b", 1)])])]
        nested: BTreeMap<String, BTreeMap<String, u8>>,
        #[config(default = [("a", 1), ("b", 2)])]
        ordered: IndexMap<String, u8>,
        #[config(default = Value::from_iter([("a", 1)]))]
        free: Value,
    }
    assert!(
        !Maps::from_args(["nested.c.d=1", "ordered.c=3"])
            .unwrap()
            .to_text(Format::Yaml)
            .unwrap()
            .contains("_delete_")
    );
    comes_back(
        &Maps::from_args(["~nested.a.b", "~ordered.a", "~free.a"]).unwrap(),
        &FORMATS,
    );
    let reversed = Maps::default().replace(|it| it.ordered.reverse()).unwrap();
    let loaded: Maps = yaml(&reversed.to_text(Format::Yaml).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(loaded.ordered.keys()), ["b", "a"]);
}

#[test]
fn data_that_looks_like_a_directive_is_escaped_or_refused() {
    for text in [
        "???",
        r"\???",
        "${a}",
        r"\${a}",
        r"C:\\${a}\",
        "${",
        "********",
        "None",
        "(1, 2)",
    ] {
        comes_back(
            &One {
                x: Some(text.to_owned()),
            },
            &FORMATS,
        );
        comes_back(&Value::from_iter([(text, text)]), &FORMATS);
    }
    for (key, value) in [
        ("_base_", "a.yaml"),
        ("_BASE_", "[]"),
        ("defaults", "[a]"),
        ("hydra", "{}"),
        ("_delete_", "true"),
    ] {
        let value = Value::loader()
            .raw()
            .text(format!("{key}: {value}"), Format::Yaml)
            .load()
            .unwrap();
        refused(value.to_text(Format::Yaml), Unwritable, key);
    }
    comes_back(
        &yaml::<Value>("{defaults: 1, hydra: no, a: {_base_: b, defaults: [c]}}").unwrap(),
        &FORMATS,
    );
}

#[test]
fn tags_are_written_only_to_yaml() {
    let value: Value = yaml("a: !Cosine {b: !Mode fast}\nc: [!Warmup {d: 1}, !Dims [1]]").unwrap();
    comes_back(&value, &[Format::Yaml]);
    assert_eq!(value.to_text(Format::Json).unwrap_err().problems().len(), 4);
    let (text, warnings) = Format::Toml.render(&value["a"]).unwrap();
    assert_eq!(
        (&*text, summary(&warnings)),
        ("b = \"fast\"\n", vec![(Unwritable, ""), (Unwritable, "b")])
    );
}

#[test]
fn numbers_keep_their_shortest_exact_spelling() {
    let one = One {
        x: (0.1_f32, 1e-7, 1e21, u64::MAX, i128::MIN),
    };
    comes_back(&one, &FORMATS);
    assert_says(
        one.to_text(Format::Yaml).unwrap(),
        "- 0.1\n  - 1.0e-7\n  - 1.0e+21\n",
    );
}

#[test]
fn a_very_long_key_comes_back() {
    comes_back(
        &Value::from_iter([(
            "k".repeat(5000),
            vec![Value::from_iter([("é".repeat(2000), 1)])],
        )]),
        &FORMATS,
    );
}

#[test]
fn save_replaces_the_file_whole_or_not_at_all() {
    let folder = Folder::with(&[("a.toml", "old")]);
    let (path, train) = (folder.path("a.toml"), Train::default());
    let reader = std::fs::File::open(&path).unwrap();
    Train::from_args(["clip=null"])
        .unwrap()
        .save(&path)
        .unwrap_err();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "old");
    train.save(&path).unwrap();
    assert_eq!(Train::from_file(&path).unwrap(), train);
    // The old file was never written to, so no crash could have left half of it.
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");

    refused(train.save(folder.path("none/a.yaml")), Io, "");
    refused(train.save(folder.path("a.txt")), Unsupported, "");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn save_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real.yaml", "")]);
    let (real, link) = (folder.path("real.yaml"), folder.path("link.yaml"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    One { x: 1 }.save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read_to_string(&real).unwrap(), "x: 1\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
#[cfg(unix)]
fn saving_through_a_dangling_link_creates_its_target() {
    use std::os::unix::fs::symlink;

    let root = Folder::with(&[("real/other", "")]);
    for (target, link) in [
        ("real/second.yaml", "first.yaml"),
        ("config.yaml", "real/second.yaml"),
        ("absent/config.yaml", "lost.yaml"),
        ("loop.yaml", "loop.yaml"),
    ] {
        symlink(target, root.path(link)).unwrap();
    }
    Train::default().save(root.path("first.yaml")).unwrap();
    assert_eq!(
        Train::from_file(root.path("real/config.yaml")).unwrap(),
        Train::default()
    );
    for link in ["lost.yaml", "loop.yaml"] {
        refused(Train::default().save(root.path(link)), Io, "");
    }
    for link in ["first.yaml", "real/second.yaml", "lost.yaml", "loop.yaml"] {
        assert!(root.path(link).is_symlink(), "{link}");
    }
}
