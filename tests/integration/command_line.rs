//! A program's command line.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{Missing, UnknownKey};
use hyperconf::{Cli, Config, Format, Loaded, Outcome, Result, Secret, Value};
use insta::assert_snapshot;

use crate::support::*;

/// Serves a model.
///
/// The second paragraph.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(bias < 1.0, "a bias is small"))]
struct Serve {
    /// Added to every logit.
    #[config(default = 0.0, alias = "offset")]
    bias: f64,
    #[config(default = true)]
    amp: bool,
    #[config(default)]
    no_cache: bool,
    /// Named like a flag.
    #[config(default = "${kept}")]
    config: String,
    #[config(default = 8, range = 1..=512)]
    batch_size: u32,
    #[config(computed = batch_size * 2)]
    queue: u32,
    #[config(deprecated = "use `batch_size`")]
    bs: Option<u32>,
    #[config(default = "hunter2", env = "SERVE_TOKEN")]
    token: Secret<String>,
    #[config(default = Size::Auto)]
    size: Size,
    schedule: Schedule,
    /// Batching for a warm-up, if there is one.
    warmup: Option<Batching>,
    #[config(default)]
    stages: Vec<Optimizer>,
    #[config(default = [("a", 1)])]
    limits: BTreeMap<String, u8>,
    fallback: Option<Box<Serve>>,
}

fn cli<T: Config>() -> Cli<T> {
    T::cli()
        .name("serve")
        .loader(T::loader().environment([("APP_BIAS", "0.25")]))
}

fn run<T: Config>(cli: Cli<T>, line: &str) -> Result<Loaded<T>> {
    cli.try_parse(line.split_whitespace())
        .map(|outcome| match outcome {
            Outcome::Run(loaded) => loaded,
            _ => panic!("{line} printed"),
        })
}

fn printed<T: Config>(cli: Cli<T>, line: &str) -> String {
    match cli.try_parse(line.split_whitespace()).unwrap() {
        Outcome::Print(text) => text,
        _ => panic!("{line} ran"),
    }
}

#[test]
fn every_spelling_of_an_override_works() {
    let serve = |line| run(cli::<Serve>(), line).unwrap().into_inner();
    for line in [
        "batch_size=4",
        "--batch_size=4",
        "--batch_size 4",
        "--batch-size 4",
        "batch-size=4",
    ] {
        assert_eq!(serve(line).batch_size, 4, "{line}");
    }
    for line in [
        "--no-amp",
        "--amp false",
        "--amp=no",
        "amp=0",
        "--amp --no-amp bias=0",
    ] {
        assert!(!serve(line).amp, "{line}");
    }
    assert!(serve("--no-amp --amp bias=0").amp && serve("--no-cache").no_cache);
    assert_eq!(serve("--bias -1e-3").bias, -1e-3);
    assert_eq!(serve("config=a=b").config, "a=b");
    assert_eq!(
        serve("--warmup.batch 2 --schedule cosine")
            .warmup
            .unwrap()
            .batch,
        2
    );

    let untyped = Value::loader().text("{amp: no, lr: 1, ema: yes}", Format::Yaml);
    let untyped = untyped
        .args(["--amp", "--no-ema", "--lr", "-2"])
        .load()
        .unwrap();
    assert_eq!(untyped.to_string(), "{amp: true, lr: -2, ema: false}");
}

#[test]
fn presets_files_variables_and_arguments_stack() {
    let folder = Folder::with(&[
        ("default.yaml", "batch_size: 2"),
        ("a.yaml", "batch_size: 3\namp: no"),
        ("b.json", r#"{"batch_size": 4, "typo": 1}"#),
    ]);
    let cli = || {
        let big = || Serve::default().replace(|it| (it.batch_size, it.no_cache) = (512, true));
        cli::<Serve>()
            .file(folder.path("default.yaml"))
            .env("APP")
            .preset("big", big)
            .preset("plain", Serve::default)
    };
    let preset = run(cli(), "--preset big").unwrap();
    assert_eq!(
        (preset.batch_size, preset.no_cache, preset.bias),
        (512, true, 0.25)
    );
    assert_eq!(preset.origin("no_cache").unwrap().to_string(), "preset big");

    let files = format!(
        "-c {} --config={}",
        folder.path("a.yaml").display(),
        folder.path("b.json").display()
    );
    refused(run(cli(), &files), UnknownKey, "typo");
    let stacked = run(cli(), &format!("bias=0.5 {files} --lenient")).unwrap();
    assert_eq!(
        (
            stacked.batch_size,
            stacked.amp,
            stacked.bias,
            stacked.warnings().len()
        ),
        (4, false, 0.5, 1)
    );

    let explained = printed(
        cli(),
        &format!("{files} --lenient --preset=big --explain batch_size --batch-size 5"),
    );
    assert_snapshot!("explain", folder.relative(&explained));
    assert_says(printed(cli(), "--help"), "[default: 2]");
}

#[test]
fn printing_and_checking_load_first() {
    let text = printed(cli::<Train>(), "--print-config lr=0.5");
    assert_eq!(
        yaml::<Train>(&text).unwrap(),
        Train::from_args(["lr=0.5"]).unwrap()
    );
    assert_eq!(printed(cli::<Train>(), "--check"), "The config is valid.\n");
    assert!(cli::<Train>().try_parse(["--check", "lr=5"]).is_err());
}

#[test]
fn nothing_printed_shows_a_secret() {
    for flag in [
        "--help",
        "--print-config",
        "--explain",
        "--template",
        "--schema",
        "--completions=bash",
    ] {
        let text = printed(cli::<Serve>(), &format!("--token hunter3 {flag}"));
        assert!(text.contains("token") && !text.contains("hunter"), "{text}");
    }
}

#[test]
fn the_template_loads_as_the_defaults() {
    fn template<T: Config>() -> Result<Loaded<T>> {
        T::loader()
            .environment([("", ""); 0])
            .text(printed(cli::<T>(), "--template"), Format::Yaml)
            .load()
    }
    let serve = template::<Serve>().unwrap();
    assert!(*serve == Serve::default() && serve.warnings().is_empty());
    assert_eq!(*template::<Train>().unwrap(), Train::default());
    assert_eq!(*template::<Optimizer>().unwrap(), Optimizer::default());
    refused(template::<One<One<u8>>>(), Missing, "x.x");
    assert_snapshot!("template", printed(cli::<Serve>(), "--template"));
}

#[test]
fn help_tells_of_everything() {
    let folder = Folder::with(&[
        ("config.yaml", "defaults: []"),
        ("db/mysql.yaml", ""),
        ("db/replica/near.yaml", ""),
    ]);
    let cli = cli::<Serve>().preset("plain", Serve::default).env("APP");
    let help = printed(
        cli,
        &format!(
            "--nonsense --help -c {}",
            folder.path("config.yaml").display()
        ),
    );
    // Lines are wrapped to the terminal that runs the tests.
    assert_snapshot!(
        "help",
        help.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("] ", "]\n")
    );
}

#[test]
fn the_json_schema_has_descriptions_defaults_and_ranges() {
    let schema: serde_json::Value =
        serde_json::from_str(&printed(cli::<Serve>(), "--schema")).unwrap();
    let properties = &schema["properties"];
    assert_eq!(properties["bias"]["description"], "Added to every logit.");
    assert_eq!(properties["batch_size"]["default"], 8);
    assert_eq!(
        properties["batch_size"]["anyOf"][0],
        serde_json::json!({"type": "integer", "minimum": 1, "maximum": 512})
    );
    assert_eq!(schema["additionalProperties"], false);
    let recursive = properties["fallback"]["anyOf"][0]["$ref"].as_str().unwrap();
    assert!(schema.pointer(&recursive[1..]).unwrap()["properties"]["fallback"].is_object());
}

#[test]
fn messages() {
    let mut transcript = Transcript::default();
    for line in [
        "--lenient batch_size=0 --bais 1 train.yaml",
        "--batch-size",
        "--no-bias",
        "--print-confg",
        "--preset plan",
        "-c",
        "--check --schema",
        "--check=yes",
        "--completions tcsh",
        "--config-name train",
        "--config-path configs",
        "-m",
        "--explain bais",
    ] {
        transcript.error(
            line,
            cli::<Serve>()
                .preset("plain", Serve::default)
                .try_parse(line.split(' ')),
        );
    }
    assert_snapshot!(transcript.0);
}

#[test]
fn help_and_explain_show_the_defaults_that_hold() {
    #[derive(Config)]
    enum Activation {
        #[config(default)]
        Relu,
        Gelu,
    }
    #[derive(Config)]
    struct Small {
        key: Option<Secret<String>>,
        #[config(default = 1)]
        steps: u32,
        act: Activation,
    }
    let folder = Folder::with(&[("usual.yaml", "steps: 2"), ("other.yaml", "steps: 3")]);
    let other = folder.path("other.yaml");
    let text = |arguments: &[&str]| match cli::<Small>()
        .file(folder.path("usual.yaml"))
        .try_parse(arguments)
    {
        Ok(Outcome::Print(text)) => text,
        Ok(_) => panic!("{arguments:?} asks for a run"),
        Err(error) => error.to_string(),
    };
    assert_says(text(&["--help"]), "[default: null]");
    assert_says(text(&["--help"]), "[default: 2]");
    assert_says(
        text(&["-c", other.to_str().unwrap(), "--help"]),
        "[default: 3]",
    );
    assert_says(text(&["act=gelu", "--explain", "act"]), "relu");
    assert_says(text(&["-j"]), "unknown flag `-j`");
}

#[test]
fn version_is_the_deriving_packages_unless_one_is_given() {
    let own = concat!("serve ", env!("CARGO_PKG_VERSION"), "\n");
    for line in [
        "--version",
        "--version bias=9",
        "-c none.yaml --version",
        "-m --version",
    ] {
        assert_eq!(printed(cli::<Serve>(), line), own, "{line}");
    }
    assert_eq!(
        printed(cli::<One<u8>>().version("7"), "--version"),
        "serve 7\n"
    );
    assert_eq!(printed(cli::<Optimizer>(), "--version"), own);
    assert_says(
        printed(cli::<Serve>(), "--version --help"),
        "Print the version",
    );
    assert_says(printed(cli::<Serve>(), "--completions fish"), "'--version'");
    for line in ["--version=2", "--version 2"] {
        refused(run(cli::<Serve>(), line), UnknownKey, "version");
    }
}

#[test]
fn version_gives_way_to_a_field_or_an_alias() {
    #[derive(Config)]
    struct Declared {
        version: bool,
    }
    #[derive(Config)]
    struct Aliased {
        #[config(alias = "version")]
        is_versioned: bool,
    }
    assert!(run(cli::<Declared>(), "--version").unwrap().version);
    assert!(run(cli::<Aliased>(), "--version").unwrap().is_versioned);
    assert!(!printed(cli::<Aliased>(), "--help").contains("--version"));
}

#[test]
fn an_untyped_key_named_version_is_set_with_a_value() {
    let folder = Folder::with(&[("a.yaml", "version: 1")]);
    let untyped = || cli::<Value>().version("7").file(folder.path("a.yaml"));
    assert_eq!(printed(untyped(), "--version"), "serve 7\n");
    for line in ["--version 2", "--version=2", "version=2"] {
        assert_eq!(run(untyped(), line).unwrap()["version"], 2);
    }
}

#[test]
fn version_is_no_flag_when_none_is_known() {
    let cli = || cli::<Value>().loader(Value::loader().text("lr: 1", Format::Yaml));
    refused(run(cli(), "--version"), UnknownKey, "version");
    assert!(!printed(cli(), "--help").contains("--version"));
}

#[test]
fn try_parse_keeps_the_warnings_of_what_it_prints() {
    for line in ["--check", "--print-config", "-m --check", "-m --dry-run"] {
        let text = printed(cli::<Train>(), &format!("{line} --lenient stepz=1"));
        assert!(text.starts_with("# warning: unknown key `stepz`"), "{text}");
    }
    let text = printed(cli::<Train>(), "--print-config --lenient stepz=1");
    assert_eq!(yaml::<Train>(&text).unwrap(), Train::default());
}

#[test]
#[cfg(target_os = "linux")]
fn an_attached_path_need_not_be_utf8() {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::with(&[]);
    let path = folder.path("").join(OsStr::from_bytes(b"caf\xe9=.yaml"));
    let attached = |flag: &str| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
    std::fs::write(&path, "x: 7").unwrap();
    for flag in ["--config=", "-c="] {
        let outcome = cli::<One<u8>>().try_parse([attached(flag)]).unwrap();
        assert!(matches!(outcome, Outcome::Run(one) if one.x == 7));
    }
    std::fs::write(&path, "axes: {x: [1, 2]}").unwrap();
    let outcome = cli::<One<u8>>().try_parse([attached("--sweep="), "--check".into()]);
    assert_says(format!("{:?}", outcome.unwrap()), "2 points");

    // These are kept as text, so they are refused and not altered.
    for flag in ["--sweep-dir=", "--x="] {
        let outcome = cli::<One<String>>().try_parse(["-m".into(), attached(flag)]);
        assert_says(outcome.unwrap_err().to_string(), "not valid Unicode");
    }
}
