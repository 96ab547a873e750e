//! Runs under `Layout`. Those under `start` are in `life`.

mod folders;
mod gpus;
mod ranks;
mod resuming;
mod stored;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use hyperconf::run::Layout;

use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_start_run");

fn start(root: &Folder, arguments: &[&str]) -> Command {
    with_arguments(Command::new(PROGRAM), root, arguments)
}

fn with_arguments(mut command: Command, root: &Folder, arguments: &[&str]) -> Command {
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap());
    command
        .current_dir(root.path(""))
        .arg("root=.")
        .args(arguments);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn together(commands: impl Iterator<Item = Command>) -> Vec<String> {
    let children: Vec<_> = commands.map(|mut it| it.spawn().unwrap()).collect();
    children
        .into_iter()
        .map(|it| printed(it.wait_with_output().unwrap()))
        .collect()
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[track_caller]
fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn names(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names: BTreeSet<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.into_iter().collect()
}

fn layout(root: &Folder) -> Layout {
    Layout::training(root.path(""), "x").unwrap()
}
