//! What `build::check` tells Cargo. `tests/outside` checks what Cargo then does.

use std::process::Command;

use crate::support::{Folder, assert_says};

struct Told(String);

impl Told {
    fn of(folder: &Folder, path: &str, variables: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_check_configs"));
        command
            .arg(path)
            .current_dir(folder.path(""))
            .envs(variables.iter().copied());
        let output = command
            .env("OUT_DIR", folder.write("target/out", ""))
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        Self(String::from_utf8(output.stdout).unwrap())
    }

    fn about(files: &[(&str, &str)]) -> Self {
        Self::of(&Folder::with(files), "configs", &[])
    }

    fn lines(&self, key: &str) -> Vec<&str> {
        let prefix = format!("cargo::{key}=");
        self.0
            .lines()
            .filter_map(|it| it.strip_prefix(&prefix))
            .collect()
    }

    /// The first line of each error.
    fn errors(&self) -> Vec<&str> {
        let mut lines = self.lines("error");
        lines.retain(|it| !it.starts_with(|c: char| c == ' ' || c.is_ascii_digit()));
        lines
    }
}

#[test]
fn every_mistake_of_every_file_comes_at_once_and_once() {
    let told = Told::about(&[
        ("configs/base.yaml", "steps: 100\nmodel:\n  hiden: 4\n"),
        (
            "configs/child.yaml",
            "_base_: base.yaml\nwarmup: soon\namp: true\n",
        ),
        ("configs/more/short.json", r#"{"steps": 5}"#),
        ("configs/none.yaml", "warmup: 1\n"),
    ]);
    insta::assert_snapshot!(told.0);
}

#[test]
fn values_for_the_launch_pass_whatever_the_builder_has_set() {
    let folder = Folder::with(&[
        (
            "configs/a.yaml",
            "steps: ???\nwarmup: ${steps}\nout: ~/runs\n",
        ),
        (
            "configs/b.yaml",
            "steps: ${env:STEPS}\ntoken: a${env:T}b\nwarmup: 5000\n",
        ),
        (
            "configs/c.yaml",
            "steps: ${oc.env:STEPS,50}\ntoken: '********'\nmodel: ???\n",
        ),
    ]);
    let bare = Told::of(&folder, "configs", &[]);
    assert_eq!(
        (bare.lines("error"), bare.lines("warning")),
        (vec![], vec![])
    );
    let hostile = [("STEPS", "many"), ("LOCAL_RANK", "x"), ("HOME", "")];
    assert_eq!(Told::of(&folder, "configs", &hostile).0, bare.0);
}

#[test]
fn a_value_for_the_launch_hides_no_mistake_beside_it() {
    let told = Told::about(&[
        ("configs/a.yaml", "steps: ???\nwarmup: -1\nout: ${stesp}\n"),
        ("configs/b.yaml", "steps: ${env:STEPS,many}\n"),
        (
            "configs/c.yaml",
            "defaults:\n  - model: ???\n  - data: ???\nstesp: 1\n",
        ),
    ]);
    let errors = told.errors();
    assert_eq!(errors.len(), 4, "{}", told.0);
    for (error, key) in errors
        .iter()
        .zip(["`warmup`", "`stesp`", "`steps`", "`stesp`"])
    {
        assert_says(error, key);
    }
}

#[test]
fn bases_options_and_sections_are_checked_as_what_they_are() {
    let mut files = [
        ("configs/common.yaml", "warmup: 1\n"),
        (
            "configs/train.yaml",
            "_base_: common.yaml\ndefaults: [{model: ???}]\nsteps: 5\n",
        ),
        (
            "configs/other.yaml",
            "steps: 50\nmodel: {_base_: part.json}\n",
        ),
        ("configs/part.json", r#"{"hidden": 2}"#),
        ("configs/model/wide.yaml", "hidden: 64\n"),
    ];
    assert_eq!(Told::about(&files).errors(), [""; 0]);
    (files[3].1, files[4].1) = (r#"{"hiden": 2}"#, "hidden: wide\n");
    let told = Told::about(&files);
    assert_eq!(
        told.errors(),
        [
            "unknown key `model.hiden`",
            "`model.hidden` must be an integer"
        ]
    );
}

#[test]
fn a_file_that_cannot_be_checked_gets_a_warning() {
    for (name, text) in [
        ("configs/a.yaml", "_base_: gs://bucket/base.yaml\n"),
        ("configs/a.yaml", "_base_: ~/base.yaml\n"),
        ("configs/a.py", "steps = {{$STEPS:}}\n"),
    ] {
        let told = Told::about(&[(name, text)]);
        assert_eq!(told.errors(), [""; 0]);
        assert_says(
            told.lines("warning").join("\n"),
            "the build cannot check all of this config",
        );
    }
}

#[test]
fn nothing_to_check_is_an_error() {
    let folder = Folder::with(&[("configs/README.md", "")]);
    assert_eq!(
        Told::of(&folder, "configs", &[]).errors(),
        ["there is no config in `configs`"]
    );
    assert_eq!(
        Told::of(&folder, "conf", &[]).errors(),
        ["there is no file or folder `conf`"]
    );
}

#[test]
fn it_watches_what_it_read_but_nothing_missing_and_not_the_build_itself() {
    let folder = Folder::with(&[
        (
            "train.yaml",
            "_base_: shared/base.yaml\ndefaults: [{optional model: own}, {optional local: own}]\n",
        ),
        ("shared/base.yaml", "steps: 50\n"),
        ("shared/unused.yaml", ""),
        ("model/README.md", ""),
    ]);
    let told = Told::of(&folder, "./train.yaml", &[]);
    assert_eq!(told.errors(), [""; 0]);
    assert_eq!(
        told.lines("rerun-if-changed"),
        ["./model", "./shared/base.yaml", "./train.yaml"]
    );
}

#[cfg(unix)]
#[test]
fn a_name_or_a_key_cannot_give_cargo_an_instruction() {
    let told = Told::about(&[(
        "configs/a\ncargo::rustc-cfg=x.yaml",
        "steps: 50\n\"b\\ncargo::rustc-cfg=y\": 1\n",
    )]);
    assert_eq!((told.errors().len(), told.lines("rustc-cfg").len()), (1, 0));
}
