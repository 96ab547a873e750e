//! A program that clap parses is run, resumed and swept as a process.

use std::path::Path;
use std::process::{Command, Output};

use crate::support::{Folder, assert_says};

fn run(folder: &Folder, line: &str, variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clap_run"));
    command
        .args(line.split_whitespace())
        .envs(variables.iter().copied());
    command.current_dir(folder.path("")).output().unwrap()
}

/// Runs the `line`, and gives the arguments that the run in `dir` has had.
fn arguments(folder: &Folder, line: &str, variables: &[(&str, &str)], dir: &str) -> String {
    let output = run(folder, line, variables);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    std::fs::read_to_string(folder.path(dir).join("args.txt")).unwrap()
}

fn has_text(path: &Path, text: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| has_text(&entry.unwrap().path(), text)),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(text),
    }
}

#[test]
fn it_resumes_with_no_argument_given_again() {
    let (folder, key) = (Folder::with(&[]), [("WITH_CLAP_KEY", "hunter2")]);
    let first = arguments(
        &folder,
        "fit ${a} --size xabc --run-name a",
        &[key[0], ("WITH_CLAP_SEED", "5")],
        "runs/a",
    );
    assert_eq!(first, "${a} 0.1 Some(3) 2 5 Some(7)");
    assert_eq!(arguments(&folder, "--resume a", &key, "runs/a"), first);
    assert_eq!(
        arguments(
            &folder,
            "fit --resume a --lr 0.5",
            &[key[0], ("WITH_CLAP_SEED", "6")],
            "runs/a"
        ),
        first.replace("0.1", "0.5")
    );
    assert_says(
        String::from_utf8(run(&folder, "--resume a", &[]).stderr).unwrap(),
        "`key` was saved as a mask",
    );
    assert!(!has_text(&folder.path(""), "hunter2"));
}

#[test]
fn a_grid_and_a_search_keep_its_flags() {
    let (folder, seed) = (
        Folder::with(&[]),
        [("WITH_CLAP_SEED", "5"), ("WITH_CLAP_TOKEN", "hunter2x")],
    );
    let flags = "--key hunter2 fit a,'${b}'\\n --size xa -m";
    let point = arguments(
        &folder,
        &format!("{flags} --set lr=1,2 --sweep-dir grid"),
        &seed,
        "grid/1",
    );
    assert_eq!(point, "a,'${b}'\\n 2 Some(1) 2 5 Some(7)");
    let line = format!("{flags} --set lr=1,2 --sweep-dir search --minimize loss --samples 2");
    let mut points = [
        arguments(&folder, &line, &seed, "search/1"),
        arguments(
            &folder,
            "--resume-sweep search --key hunter2",
            &seed[1..],
            "search/0",
        ),
    ];
    points.sort();
    assert_eq!(points, [point.replacen('2', "1", 1), point]);
    assert!(!has_text(&folder.path(""), "hunter2"));
}

#[test]
fn its_own_mistakes_are_claps() {
    let output = run(&Folder::with(&[]), "fit --lr 1", &[]);
    assert_eq!(output.status.code(), Some(2));
    assert_says(
        String::from_utf8(output.stderr).unwrap(),
        "the following required arguments were not provided",
    );
}
