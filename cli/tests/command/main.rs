//! The `hyperconf` command, run as a user runs it.

mod corpus;
mod infer;
mod paper;
mod runs;
mod trees;

use std::io::Write;
use std::process::{Command, Stdio};

const HYPERCONF: &str = env!("CARGO_BIN_EXE_hyperconf");

#[derive(Debug)]
struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

fn run(command: &mut Command, input: &[u8]) -> Run {
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // It may refuse the input before it has read all of it.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    Run {
        status: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

fn hyperconf(arguments: &[&str], input: &str) -> Run {
    run(Command::new(HYPERCONF).args(arguments), input.as_bytes())
}

#[test]
fn show_composes_overrides_and_converts() {
    let input = "lr: 1e-4\nname: run-${lr}\nmodel: {dims: [1, 2]}";
    let shown = |format| {
        hyperconf(
            &["show", "-", "lr=0.5", "--format", format, "+model.act=relu"],
            input,
        )
        .out
    };
    assert_eq!(
        shown("yaml"),
        "lr: 0.5\nname: run-0.5\nmodel:\n  dims: [1, 2]\n  act: relu\n"
    );
    assert_eq!(
        shown("toml"),
        "lr = 0.5\nname = \"run-0.5\"\n\n[model]\ndims = [1, 2]\nact = \"relu\"\n"
    );
    assert!(shown("json").starts_with(
        "{\n  \"lr\": 0.5,\n  \"name\": \"run-0.5\",\n  \"model\": {\n    \"dims\": [1, 2],"
    ));
}

#[test]
fn no_resolve_and_raw_leave_things_as_written() {
    let input = "a: ${b}\nb: ???\nc:\n  _delete_: true\n";
    assert_eq!(
        hyperconf(&["show", "-", "--no-resolve"], input).out,
        "a: ${b}\nb: \"???\"\nc: {}\n"
    );
    let raw = hyperconf(
        &["show", "-", "--raw"],
        &format!("_base_: none.yaml\n{input}"),
    );
    assert_eq!(
        raw.out,
        "_base_: none.yaml\na: ${b}\nb: \"???\"\nc:\n  _delete_: true\n"
    );
    assert_eq!(hyperconf(&["show", "-"], input).status, Some(2));
}

#[test]
fn standard_input_may_be_json_or_a_named_format() {
    let json = hyperconf(
        &["show", "-", "--format=json"],
        "{\"a\": [NaN, -Infinity]} // Python's",
    );
    assert_eq!(json.out, "{\n  \"a\": [NaN, -Infinity]\n}\n");
    assert_eq!(
        hyperconf(&["show", "-", "--input-format=toml"], "a = 1").out,
        "a: 1\n"
    );
}

#[test]
fn problems_go_to_standard_error_with_no_colour_in_a_pipe() {
    let strict = hyperconf(&["show", "-"], "a: 1\na: 2");
    assert_eq!((strict.status, &*strict.out), (Some(2), ""));
    assert!(
        strict
            .err
            .starts_with("error: `a` is set twice\n --> <stdin>:2:1")
            && !strict.err.contains('\x1b')
    );
    let lenient = hyperconf(&["show", "-", "--lenient"], "a: 1\na: 2");
    assert_eq!((lenient.status, &*lenient.out), (Some(0), "a: 2\n"));
    assert!(lenient.err.starts_with("warning: `a` is set twice"));
    assert_eq!(hyperconf(&["shw"], "").status, Some(2));
}

#[test]
fn tags_are_dropped_from_json_with_a_warning() {
    let shown = hyperconf(&["show", "-", "--format=json"], "a: !Cosine [1]");
    assert_eq!(shown.out, "{\n  \"a\": [1]\n}\n");
    assert!(shown.err.contains("`a` has the tag `!Cosine`"), "{shown:?}");
}

#[test]
fn explain_names_each_layer() {
    let explained = hyperconf(&["explain", "-", "a.b", "a.b=2"], "a: {b: 1, c: 3}");
    assert_eq!(
        explained.out,
        "a.b = 2\n  1  <stdin>:1:8\n  2  argument 1: a.b=2  <- wins\n"
    );
    assert_eq!(
        hyperconf(&["explain", "-", "a.x"], "a: {b: 1}").status,
        Some(2)
    );
}

#[test]
fn help_version_and_completions() {
    assert!(hyperconf(&["--help"], "").out.contains("explain"));
    assert_eq!(
        hyperconf(&["--version"], "").out,
        format!("hyperconf {}\n", env!("CARGO_PKG_VERSION"))
    );
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            hyperconf(&["completions", shell], "")
                .out
                .contains("no-resolve")
        );
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut command = Command::new(HYPERCONF);
    command
        .args(["show", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"a: 1").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[cfg(target_os = "linux")]
#[test]
fn endless_and_exploding_inputs_are_refused_within_a_gibibyte() {
    let capped = |file: &str, input: &str| {
        let script = r#"ulimit -v 1048576 && exec "$0" show "$1""#;
        run(
            Command::new("sh").args(["-c", script, HYPERCONF, file]),
            input.as_bytes(),
        )
    };
    let bomb = |level: fn(usize) -> String, first: &str| {
        first.to_owned() + &(1..40).map(level).collect::<String>()
    };
    for (file, input, limit) in [
        ("/dev/zero", String::new(), "64 MiB"),
        ("-", "[".repeat(1_000_000), "128 levels"),
        (
            "-",
            bomb(
                |n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1),
                "a0: &a0 x\n",
            ),
            "1000000 values",
        ),
        (
            "-",
            bomb(
                |n| format!("a{n}: ['${{a{0}}}', '${{a{0}}}']\n", n - 1),
                "a0: {x: 1}\n",
            ),
            "1000000 values",
        ),
        (
            "-",
            bomb(
                |n| format!("a{n}: ${{a{0}}}${{a{0}}}\n", n - 1),
                "a0: 0123456789\n",
            ),
            "64 MiB",
        ),
    ] {
        let refused = capped(file, &input);
        assert!(
            refused.status == Some(2) && refused.err.contains(limit),
            "{refused:?}"
        );
    }
}

#[test]
fn flatten_prints_sanitized_parameters() {
    let input = "{model: {dims: [1, a], clip: null}, lr: 1e-5, layers: [{units: 8}]}";
    let text = hyperconf(
        &[
            "flatten",
            "-",
            "--prefix",
            "hp",
            "--delimiter",
            ".",
            "--open-lists",
            "lr=1e-6",
        ],
        input,
    );
    assert_eq!(
        text.out,
        "hp.model.dims: [1, 'a']\nhp.model.clip: None\nhp.lr: 1e-06\nhp.layers.0.units: 8\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&hyperconf(&["flatten", "-", "--format", "json"], input).out).unwrap();
    assert_eq!(
        json,
        serde_json::json!({"model/dims": "[1, 'a']", "model/clip": "None", "lr": 1e-5, "layers": "[{'units': 8}]"})
    );
    assert_eq!(
        hyperconf(&["flatten", "-", "--format", "json"], "").out,
        "{}\n"
    );
    assert_eq!(
        hyperconf(&["flatten", "-"], "{a/b: 1, a: {b: 2}}").status,
        Some(2)
    );
}

#[test]
fn diff_exits_with_1_for_a_difference() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("before.toml");
    std::fs::write(&file, "lr = 0.1\nname = 'a'").unwrap();
    let diff = |flags: &[&str], after| {
        let run = hyperconf(
            &[&["diff", file.to_str().unwrap(), "-"], flags].concat(),
            after,
        );
        (run.status, run.out)
    };
    assert_eq!(diff(&[], "{name: a, lr: 1e-1}"), (Some(0), String::new()));
    assert_eq!(
        diff(&[], "{lr: 0.2}"),
        (Some(1), "~ lr: 0.1 -> 0.2\n- name: a\n".to_owned())
    );
    assert_eq!(
        diff(&["--overrides"], "{lr: 0.2, name: $(b)}").1,
        "lr=0.2\n'name='\\''$(b)'\\'''\n"
    );
    assert_eq!(
        diff(&["--overrides"], r#"{lr: 0.1, name: "a\e[2J\nb"}"#).1,
        "$'name=\\'a\\x1b[2J\\nb\\''\n"
    );
    assert_eq!(diff(&[], "{").0, Some(2));
}
