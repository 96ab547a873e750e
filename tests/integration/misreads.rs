//! Inputs that could be misread in silence. Each gives the right value, or says what is in doubt.

use std::collections::BTreeMap;

use hyperconf::{Config, Format, Loaded, ProblemKind, Result, Value};

use crate::support::*;

fn warnings<T>(loaded: &Loaded<T>) -> String {
    String::from_iter(loaded.warnings().iter().map(ToString::to_string))
}

#[test]
fn a_tuple_in_an_untyped_argument_is_a_list() {
    for (file, argument, expected) in [
        (
            "a: [[1, 2]]",
            "a=[(320,240),(512,384)]",
            "[[320, 240], [512, 384]]",
        ),
        (
            "a: null",
            "a={size:(1,2),pad:((1,),(2,3))}",
            "{size: [1, 2], pad: [[1], [2, 3]]}",
        ),
        ("{}", "+a=(1,2)", "[1, 2]"),
        ("a: []", "a+=[(1,2)]", "[[1, 2]]"),
        (
            "a: []",
            "a=[(none),'(1,2)',f(1,2)]",
            r#"[(none), "(1,2)", "f(1,2)"]"#,
        ),
        ("a: (1, 2)", "a=(3,4)", "(3,4)"),
    ] {
        let config = layered::<Value>(&[file], &[argument]).unwrap();
        assert_eq!(config["a"].to_string(), expected, "{argument}");
    }
    let typed = argument::<BTreeMap<String, Value>>("{a:[(1,2)]}").unwrap();
    assert_eq!(typed["a"].to_string(), "[[1, 2]]");
}

#[test]
fn none_is_null_only_over_a_python_file() {
    let arguments = ["weights=None", "+sizes=[None,1]", "+name='None'"];
    let python = Value::loader().text("weights = 'last.pth'", Format::Python);
    let config = python.args(arguments).load().unwrap();
    assert_eq!(
        config.to_string(),
        r#"{weights: null, sizes: [null, 1], name: "None"}"#
    );
    assert_eq!(
        layered::<Value>(&["weights: a"], &arguments).unwrap()["weights"],
        "None"
    );

    let folder = Folder::with(&[("a.py", "weights = 'last.pth'")]);
    let mut config = Value::from_file(folder.path("a.py")).unwrap();
    config.override_with("weights=None").unwrap();
    assert!(config["weights"].is_null());
}

#[test]
fn backslashes_in_a_quoted_item_become_no_control_character_in_silence() {
    for (written, expected, is_doubtful) in [
        (r#"["C:\runs\new"]"#, r"C:\runs\new", false),
        (r#"["..\temp"]"#, r"..\temp", false),
        (r#"["C:\\runs\\new"]"#, r"C:\runs\new", false),
        (r#"["data\new\dev"]"#, r"data\new\dev", false),
        (r#"["\d+"]"#, r"\d+", false),
        (r#"['runs\new']"#, r"runs\new", false),
        (r#"["a\u000ab"]"#, "a\nb", false),
        (r#"["runs\new"]"#, "runs\new", true),
    ] {
        let train = layered::<Train>(&[], &[&format!("tags={written}")]).unwrap();
        assert_eq!(train.tags, [expected]);
        assert_eq!(
            warnings(&train).contains("backslash"),
            is_doubtful,
            "{written}"
        );
    }
}

#[test]
fn a_windows_path_in_double_quotes_gets_a_hint() {
    for (format, key) in [
        (Format::Yaml, "name: "),
        (Format::Json, r#"{"name": "#),
        (Format::Toml, "name = "),
    ] {
        let end = if format == Format::Json { "}" } else { "" };
        let load = |path: &str| {
            Train::loader()
                .text(format!("{key}\"{path}\"{end}"), format)
                .load()
        };
        for path in [r"C:\Users\me", r"data\xyz", r"D:\data"] {
            assert_says(load(path).unwrap_err().to_string(), "backslash");
        }
        assert_says(warnings(&load(r"C:\new\table").unwrap()), "backslash");
        for text in [r"C:\\new", r"Q:\nWhy?", r"a\nb"] {
            assert_eq!(warnings(&load(text).unwrap()), "");
        }
    }
}

#[test]
fn a_repeated_list_argument_warns_unless_it_is_in_brackets() {
    for arguments in [&["--tags", "a", "--tags", "b"][..], &["tags=a", "--tags=b"]] {
        let train = layered::<Train>(&[], arguments).unwrap();
        assert_eq!(summary(train.warnings()), [(ProblemKind::Ignored, "tags")]);
        let untyped = layered::<Value>(&["tags: [x]"], arguments).unwrap();
        assert_eq!(
            summary(untyped.warnings()),
            [(ProblemKind::Ignored, "tags")]
        );
    }
    for arguments in [
        ["tags=[a]", "tags=[b]"],
        ["tags=a", "tags+=b"],
        ["lr=0.1", "lr=0.2"],
    ] {
        assert_eq!(
            warnings(&layered::<Train>(&["tags: [x]"], &arguments).unwrap()),
            ""
        );
    }
}

#[test]
fn an_empty_variable_unsets_nothing() {
    let variables = [("APP_CLIP", ""), ("APP_NAME", "")];
    let train = Train::loader()
        .env("APP")
        .environment(variables)
        .load()
        .unwrap();
    assert_eq!((train.clip, &*train.name), (Some(1.0), ""));
    assert_says(warnings(&train), "APP_CLIP");

    let untyped = Value::loader().text("clip: 1", Format::Yaml).env("APP");
    let untyped = untyped.environment([variables[0]]).load().unwrap();
    assert_eq!(untyped["clip"], 1);
    assert_says(warnings(&untyped), "APP_CLIP");
}

#[test]
fn a_comma_in_a_number_gets_advice_that_fits_the_type() {
    let help = |result: Result<Train>| result.unwrap_err().problems()[0].help().map(str::to_owned);
    assert_eq!(
        help(yaml("steps: 2,000")).unwrap(),
        "write `2_000` to group digits"
    );
    assert_eq!(
        help(yaml("steps: 2,500")).unwrap(),
        "write `2_500` to group digits"
    );
    assert_eq!(help(yaml("steps: 2,5")), None);
    assert_eq!(
        help(yaml("lr: 2,000")).unwrap(),
        "write `2_000` to group digits"
    );
    assert_says(help(yaml("lr: 1,500")).unwrap(), "or `1.5` for a fraction");
}

#[test]
fn a_number_that_is_malformed_or_out_of_range_is_not_text_in_silence() {
    let huge = "9".repeat(40);
    for number in ["0x", "0o", "0b", "1e400", "-1e400", "1e-400", &huge] {
        let error = Value::from_text(format!("a = [{number}]"), Format::Toml).expect_err(number);
        assert_eq!(error.problems()[0].origin().unwrap().line(), Some(1));
    }
    for number in ["1e400", "1E-400", &huge] {
        let json = Value::loader().text(format!("[{number}]"), Format::Json);
        assert_says(warnings(&json.load().unwrap()), "out of range");
    }
}

#[test]
fn a_float_field_takes_a_leading_zero_and_refuses_an_overflow() {
    #[derive(Config, Debug)]
    struct Scaled {
        scale: f64,
    }
    let load = |number| Scaled::from_text(format!("scale: {number}"), Format::Yaml);
    assert_eq!(load("01.5").unwrap().scale, 1.5);
    assert_says(load("1e400").unwrap_err().to_string(), "`scale`");
}

#[test]
fn an_untagged_enum_warns_of_the_values_that_another_variant_drops() {
    #[derive(Config, Debug)]
    struct Job {
        store: Store,
    }
    #[derive(Config, Debug)]
    #[config(untagged)]
    enum Store {
        Disk { path: String, size: u64 },
        Memory { slots: u64, size: u64 },
    }
    let disk = "store: {path: /data, size: 1}";
    let job = layered::<Job>(&[disk, "store: {slots: 4, size: 2}"], &[]).unwrap();
    assert!(matches!(job.store, Store::Memory { slots: 4, size: 2 }));
    assert_says(warnings(&job), "`store.path` was");
    assert!(!warnings(&job).contains("store.size"));
    assert_eq!(
        warnings(&layered::<Job>(&[disk], &["store.size=2"]).unwrap()),
        ""
    );
}

#[test]
fn a_dropped_value_that_may_be_a_secret_is_not_shown() {
    #[derive(Config)]
    struct Job {
        login: Login,
    }
    #[derive(Config)]
    #[config(untagged)]
    enum Login {
        Token { token: hyperconf::Secret<String> },
        File { file: String },
    }
    let job = layered::<Job>(&["login: {token: hunter2}"], &["login.file=a"]).unwrap();
    assert_says(warnings(&job), "`login.token` was");
    assert!(!warnings(&job).contains("hunter2"));
}

#[test]
fn an_argument_does_not_reach_what_python_computed_from_its_key() {
    let file = Value::loader().text(
        "epochs = 12\nseed = 0\ndecay_at = epochs // 2",
        Format::Python,
    );
    let changed = file.clone().args(["epochs=4"]).load().unwrap();
    assert_eq!(changed["decay_at"], 6);
    assert_says(
        warnings(&changed),
        "`epochs` changes, but the values that were computed from it do not",
    );
    assert_eq!(
        warnings(&file.args(["seed=1", "decay_at=2"]).load().unwrap()),
        ""
    );
}

#[test]
fn a_key_that_a_python_base_leaves_behind_points_to_delete() {
    #[derive(Config, Debug)]
    struct Job {
        optimizer: Optimizer,
    }
    #[derive(Config, Debug)]
    enum Optimizer {
        Sgd { momentum: f64 },
        Adam,
    }
    let folder = Folder::with(&[
        ("base.py", "optimizer = dict(type='sgd', momentum=0.9)"),
        (
            "adam.py",
            "_base_ = 'base.py'\noptimizer = dict(type='adam')",
        ),
    ]);
    assert_says(
        Job::from_file(folder.path("adam.py"))
            .unwrap_err()
            .to_string(),
        "`_delete_=True`",
    );
}

#[test]
fn explain_says_when_finalize_has_the_last_word() {
    #[derive(Config)]
    #[config(finalize = |it: &mut Self| it.workers = it.workers.min(4))]
    struct Loading {
        workers: u32,
    }
    let explain = |argument| Loading::loader().args([argument]).explain("").unwrap();
    assert_eq!(
        explain("workers=9"),
        "workers = 4\n  9  argument 1: workers=9\n  4  finalize  <- wins\n"
    );
    assert_eq!(
        explain("workers=2"),
        "workers = 2\n  2  argument 1: workers=2  <- wins\n"
    );
}

#[derive(Config, Debug, PartialEq)]
struct Renamed {
    #[config(deprecated = "use `lr`")]
    rate: Option<f64>,
    #[config(default, deprecated = "it is always on")]
    amp: bool,
    inner: Aliased,
}

#[derive(Config, Debug, PartialEq)]
struct Aliased {
    #[config(default, alias = "minibatch")]
    batch_size: u32,
}

#[test]
fn a_deprecated_field_that_was_never_set_is_not_saved() {
    let saved = Renamed::default().to_text(Format::Yaml).unwrap();
    assert_eq!(saved, "inner:\n  batch_size: 0\n");
    assert_eq!(
        warnings(&layered::<Renamed>(&["rate: null"], &[]).unwrap()),
        ""
    );

    let set = Renamed::from_args(["rate=0.5", "amp=true"]).unwrap();
    let again = layered::<Renamed>(&[&set.to_text(Format::Yaml).unwrap()], &[]).unwrap();
    assert_eq!((&*again, again.warnings().len()), (&set, 2));
}

#[test]
fn a_suggestion_names_the_field_and_not_its_alias() {
    for argument in ["minibatch=1", "inner.minibacth=1"] {
        let error = Renamed::from_args([argument]).unwrap_err();
        assert_says(error.problems()[0].help().unwrap(), "batch_size`?");
    }
    let loader = Renamed::loader()
        .env("APP")
        .environment([("APP_INNER_MINIBACTH", "1")]);
    assert_says(warnings(&loader.load().unwrap()), "`APP_INNER_BATCH_SIZE`?");
}

#[test]
fn a_plain_file_has_no_directives() {
    let (folder, train) = (
        Folder::with(&[]),
        train(&[], &["~weights.a", r"name=\${x}"]),
    );
    hyperconf::save_plain(&train, folder.path("config.json")).unwrap();
    let text = std::fs::read_to_string(folder.path("config.json")).unwrap();
    let json: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&json["weights"], &json["name"]),
        (&serde_json::json!({}), &"${x}".into())
    );
}
