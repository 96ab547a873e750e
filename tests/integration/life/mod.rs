//! The life of a run under `start`, with real processes.
#![cfg(unix)]

mod changed;
mod cluster;
mod damage;
mod earlier_releases;
mod killing;
mod launchers;
mod leaks;
mod paper;
mod reproducing;
mod resuming;
mod search;
mod search_memory;
mod slurm;

use std::fs;
use std::process::{Child, Command, Stdio};

use hyperconf::run::{self, RunSummary};

use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_training");

/// As in a shell, the words of `line` before the first `--` are variables, if there is one.
fn command_of(program: impl AsRef<std::ffi::OsStr>, root: &Folder, line: &str) -> Command {
    let (variables, arguments) = line.split_once(" -- ").unwrap_or(("", line));
    let path = format!(
        "{}:{}",
        root.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", path)
        .current_dir(root.path(""));
    command.envs(variables.split(' ').filter_map(|it| it.split_once('=')));
    command.args(arguments.split_whitespace());
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn spawn(root: &Folder, line: &str) -> Child {
    command_of(PROGRAM, root, line).spawn().unwrap()
}

/// All that the child printed. It must exit with `code`.
#[track_caller]
fn ends_with(code: i32, child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

#[track_caller]
fn succeeds(root: &Folder, line: &str) -> String {
    ends_with(0, spawn(root, line))
}

#[track_caller]
fn is_refused(root: &Folder, line: &str) -> String {
    ends_with(2, spawn(root, line))
}

/// Runs the program `builds`, which must exit with `code`.
#[track_caller]
fn build(code: i32, root: &Folder, line: &str) -> String {
    ends_with(
        code,
        command_of(env!("CARGO_BIN_EXE_builds"), root, line)
            .spawn()
            .unwrap(),
    )
}

fn points(root: &Folder, dir: &str) -> Vec<RunSummary> {
    run::list([root.path(dir)]).unwrap()
}

fn setting(point: &RunSummary, key: &str) -> f64 {
    point
        .settings()
        .unwrap()
        .get(key)
        .unwrap()
        .extract()
        .unwrap()
}

fn read(root: &Folder, name: &str) -> String {
    fs::read_to_string(root.path(name)).unwrap_or_default()
}

/// Each step that the run has begun, with the id of its process.
fn steps(root: &Folder, run: &str) -> Vec<(u64, String)> {
    let step = |line: &str| {
        line.split_once(' ')
            .map(|(step, id)| (step.parse().unwrap(), id.to_owned()))
    };
    read(root, &format!("{run}/steps"))
        .lines()
        .filter_map(step)
        .collect()
}

fn wait_for_step(root: &Folder, run: &str, step: u64) {
    wait_for(|| steps(root, run).last().is_some_and(|it| it.0 >= step));
}

fn recorded_state(root: &Folder, run: &str) -> String {
    yaml::<hyperconf::Value>(&read(root, &format!("{run}/state.json"))).unwrap()["state"]
        .extract()
        .unwrap()
}

/// Adds a shell script to the programs that the children find.
fn install(root: &Folder, name: &str, script: &str) {
    // A file that this process had open for writing could not be run while another test forks.
    let source = root.write(&format!("bin/{name}.sh"), format!("#!/bin/sh\n{script}"));
    let mut install = Command::new("install");
    assert!(
        install
            .arg(source)
            .arg(root.path("bin").join(name))
            .status()
            .unwrap()
            .success()
    );
}
