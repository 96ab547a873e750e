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
fn backslashes_in_an_argument_are_kept_or_dropped_as_they_were_meant() {
    for (written, expected) in [
        (r#"["C:\runs\new"]"#, r"C:\runs\new"),
        (r#"["..\temp"]"#, r"..\temp"),
        (r#"["C:\\runs\\new"]"#, r"C:\runs\new"),
        (r#"["data\new\dev"]"#, r"data\new\dev"),
        (r#"["\d+"]"#, r"\d+"),
        (r#"['runs\new']"#, r"runs\new"),
        (r#"["a\u000ab"]"#, "a\nb"),
        (r#"["\nUser:"]"#, "\nUser:"),
        (r"a\,b", "a,b"),
    ] {
        assert_eq!(train(&[], &[&format!("tags={written}")]).tags, [expected]);
    }
    refused(
        Train::from_args([r#"tags=["runs\new"]"#]),
        ProblemKind::Syntax,
        "tags",
    );
    for (written, expected) in [
        (r"epoch\=9.pt", "epoch=9.pt"),
        (r"a\ \(b\)", "a (b)"),
        (r"C:\runs\(old)\epoch\=9.pt", r"C:\runs\(old)\epoch=9.pt"),
        (r"\\server\share", r"\\server\share"),
        (r"\d+\(x\)", r"\d+\(x\)"),
        (r"'a\=b'", r"a\=b"),
        (r"epoch\=${steps}", "epoch=1000"),
    ] {
        let argument = format!("name={written}");
        assert_eq!(train(&[], &[&argument]).name, expected);
        assert_eq!(
            layered::<Value>(&["{name: a, steps: 1000}"], &[&argument]).unwrap()["name"],
            expected
        );
    }
}

#[test]
fn a_windows_path_in_double_quotes_is_refused() {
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
        for path in [
            r"C:\Users\me",
            r"data\xyz",
            r"C:\new\table",
            r"..\runs",
            r"data\train.csv",
            r"C:\\data\new",
        ] {
            assert_says(load(path).unwrap_err().to_string(), "backslash");
        }
        for text in [
            r"C:\\new",
            r"Q:\nWhy?",
            r"one\ntwo",
            r"a.txt\nb.txt",
            r"\u4e2d.txt",
            r"C:\u000anew",
        ] {
            let train = load(text).unwrap();
            assert_eq!(
                Train::from_text(train.to_text(format).unwrap(), format).unwrap(),
                *train
            );
        }
    }
    assert!(
        yaml::<Train>(r#"ckpt: "runs\new""#).is_err()
            && yaml::<Train>(r#"name: "D:\Logs""#).is_err()
    );
    assert!(Train::from_text(r"name = 'C:\new'", Format::Python).is_err());
    assert_eq!(
        Train::from_text(r"name = 'C:\data'", Format::Python)
            .unwrap()
            .name,
        r"C:\data"
    );
}

#[test]
fn a_repeated_flag_adds_to_its_list() {
    for (arguments, expected) in [
        ("--tags a --tags b", "[a, b]"),
        ("--tags=a,b --lr 0.1 --tags c --tags=d", "[a, b, c, d]"),
        ("--tags [a] --tags b", "[a, b]"),
        ("--tags a --tags [b]", "[b]"),
        ("tags=[a] tags=[b]", "[b]"),
        ("tags=[a] tags+=b", "[a, b]"),
    ] {
        let (file, arguments) = (["{tags: [x], lr: 1}"], Vec::from_iter(arguments.split(' ')));
        let train = layered::<Train>(&file, &arguments).unwrap();
        assert_eq!(Value::from(train.tags.clone()).to_string(), expected);
        assert_eq!(
            layered::<Value>(&file, &arguments).unwrap()["tags"].to_string(),
            expected
        );
        assert_eq!(warnings(&train), "");
    }
    assert_eq!(
        layered::<Value>(&["a: x"], &["--a", "y", "--a", "z"]).unwrap()["a"],
        "z"
    );
    let sweep = hyperconf::sweep::Sweep::from_args(["--tags", "a", "--tags", "b", "lr=0.1,0.2"]);
    assert!(
        sweep
            .points(Train::loader())
            .unwrap()
            .all(|point| point.unwrap().tags == ["a", "b"])
    );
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
    refused(
        untyped.environment([variables[0]]).load(),
        ProblemKind::InvalidValue,
        "clip",
    );
    for (variable, key) in variables.into_iter().zip(["clip", "name"]) {
        let set = Train::loader()
            .text("{clip: 2, name: a}", Format::Yaml)
            .env("APP")
            .environment([variable]);
        assert_says(
            refused(set.clone().load(), ProblemKind::InvalidValue, key),
            "its variable is empty",
        );
        assert!(set.args([format!("{key}=3")]).load().is_ok());
    }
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
fn an_untagged_enum_drops_values_only_for_a_whole_section() {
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
    assert!(layered::<Job>(&[disk], &["store={slots: 4, size: 2}"]).is_ok());
    for refusal in [
        layered::<Job>(&[disk], &["store.size=2", "store.slots=4"]),
        layered::<Job>(&[disk, "store: {slots: 4}"], &[]),
    ] {
        assert_says(refusal.unwrap_err().to_string(), "`store.path` was");
    }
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
    let error = layered::<Job>(&["login: {token: hunter2}"], &["login.file=a"])
        .err()
        .unwrap()
        .to_string();
    assert_says(&error, "`login.token` was");
    assert!(!error.contains("hunter2"));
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
    assert_says(
        loader.load().unwrap_err().to_string(),
        "`APP_INNER_BATCH_SIZE`?",
    );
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

#[test]
fn an_untyped_argument_is_typed_as_in_hydra_unless_the_old_value_says_more() {
    for (file, argument, expected) in [
        ("a: x", "a=2024_01_", r#""2024_01_""#),
        ("a: x", "a=2024_01", "202401"),
        ("a: x", "a=no", r#""no""#),
        (
            "a: []",
            "a=[no,TRUE,inf,0x10]",
            r#"["no", true, .inf, "0x10"]"#,
        ),
        ("a: x", "a=", r#""""#),
        ("a: true", "a=no", "false"),
        ("a: '1.9'", "a=1.10", r#""1.10""#),
        ("a: ['1.9']", "a.0=1.10", r#"["1.10"]"#),
        ("a: '1.9'", "a=null", "null"),
        ("a: 1.9", "a=1.10", "1.1"),
    ] {
        let (before, after) = (
            yaml::<Value>(file).unwrap(),
            layered::<Value>(&[file], &[argument]).unwrap(),
        );
        assert_eq!(after["a"].to_string(), expected, "{argument}");
        for (from, to) in [(&before, &*after), (&*after, &before)] {
            let overrides = from.diff(to).unwrap().overrides().unwrap();
            assert_eq!(
                *Value::loader()
                    .value(from.clone())
                    .args(overrides)
                    .load()
                    .unwrap(),
                *to
            );
        }
    }
}

#[test]
fn text_replaces_an_untyped_section_only_when_forced() {
    let with = |argument| layered::<Value>(&["model: {depth: 1}"], &[argument]);
    assert_says(
        refused(with("model=big"), ProblemKind::InvalidValue, "model"),
        "`model.depth=...`",
    );
    assert_eq!(with("+model=big").unwrap()["model"], "big");
    assert!(with("model=null").unwrap()["model"].is_null());
}

#[derive(Config, Debug)]
#[config(ignore_unknown)]
struct Hub {
    #[config(default = 768, alias = "n_embd")]
    hidden_size: u32,
    #[config(default = 1e4)]
    rope_theta: f64,
    eos_token_id: Option<u32>,
}

#[derive(serde::Deserialize)]
struct TheirHub {
    #[serde(default, alias = "n_embd")]
    hidden_size: u32,
    #[serde(default)]
    rope_theta: f64,
    eos_token_id: Option<u32>,
}

#[test]
fn a_models_config_json_is_read_as_transformers_means_it() {
    let load = |entries: &str| {
        let ours = Hub::loader()
            .text(format!("{{{entries}}}"), Format::Json)
            .load();
        let theirs = One::<hyperconf::Foreign<TheirHub>>::from_text(
            format!(r#"{{"x": {{{entries}}}}}"#),
            Format::Json,
        );
        assert!(ours.iter().all(|hub| hub.warnings().is_empty()));
        [
            ours.map(|hub| (hub.hidden_size, hub.rope_theta, hub.eos_token_id)),
            theirs.map(|One { x }| (x.hidden_size, x.rope_theta, x.eos_token_id)),
        ]
    };
    let fine = r#""n_embd": 64, "hidden_size": 64, "rope_theta": {"__float__": "-Infinity"}, "bos_token_id": 1"#;
    for outcome in load(fine) {
        assert_eq!(outcome.unwrap(), (64, f64::NEG_INFINITY, None));
    }
    assert!(
        load(r#""n_embd": 64, "text_config": {"hidden_size": 1}"#)
            .iter()
            .all(Result::is_ok)
    );
    for (entries, complaint) in [
        (
            r#""n_embd": 64, "hidden_size": 32, "n_inner": 32"#,
            "hidden_size",
        ),
        (
            r#""rope_parameters": {"rope_theta": 5e5}"#,
            "rope_parameters.rope_theta` is not read",
        ),
        (r#""eos_tokn_id": 1"#, "did you mean `eos_token_id`?"),
    ] {
        for outcome in load(entries) {
            assert_says(outcome.unwrap_err().to_string(), complaint);
        }
    }
}

#[derive(Config, Debug)]
struct Logger {
    #[config(alias = "key")]
    api_key: Option<hyperconf::Secret<String>>,
    #[config(extra)]
    rest: Value,
}

#[test]
fn a_misspelt_secret_is_not_kept_as_an_extra() {
    for outcome in [
        yaml::<Logger>("api_ky: hunter2"),
        Logger::from_args(["+api_ky=hunter2"]),
    ] {
        assert!(!refused(outcome, ProblemKind::UnknownKey, "api_ky").contains("hunter2"));
    }
    assert!(yaml::<Logger>("{api_ky: 1, api_key: null, api_url: a}").is_ok());
}

#[test]
fn an_extra_of_another_shape_is_no_typo() {
    #[derive(Config, Debug)]
    struct Options {
        #[config(default)]
        models: std::collections::BTreeMap<String, Model>,
        #[config(extra)]
        rest: Value,
    }
    assert!(yaml::<Options>("model: {hidden: 8}").is_ok());
    refused(
        yaml::<Options>("model: {a: {hidden: 8}}"),
        ProblemKind::UnknownKey,
        "model",
    );
}

#[test]
fn saving_leaves_a_file_that_holds_a_real_secret() {
    let logger = yaml::<Logger>("api_key: other").unwrap();
    for (name, text, is_kept) in [
        ("a.yaml", "api_key: hunter2", true),
        ("a.json", r#"{"key": "hunter2"}"#, true),
        ("a.yaml", "api_key: hunter2\n  broken: [", true),
        ("a.yaml", "api_key: '********'", false),
        ("a.yaml", "api_key: ${env:KEY}", false),
        ("a.toml", "other = 1", false),
    ] {
        let folder = Folder::with(&[(name, text)]);
        for outcome in [
            logger.save(folder.path(name)),
            hyperconf::save_plain(&logger, folder.path(name)),
        ] {
            assert_eq!(outcome.is_err(), is_kept, "{text}");
            assert!(!format!("{outcome:?}").contains("hunter2"));
        }
        assert_eq!(
            std::fs::read_to_string(folder.path(name)).unwrap() == text,
            is_kept
        );
    }
}
