//! What a snapshot holds, and that it is stored whole or not at all.

use std::path::PathBuf;

use hyperconf::{Config, ProblemKind};

use super::*;

/// Limits the size of files. Writing past the limit kills a process, unless it ignores the signal.
#[cfg(unix)]
fn limited(root: &Folder, survives: bool, arguments: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    let trap = if survives { "trap '' XFSZ;" } else { "" };
    shell.args([
        "-c",
        &format!(r#"{trap} ulimit -c 0; ulimit -f 100; exec "$0" "$@""#),
        PROGRAM,
    ]);
    with_arguments(shell, root, &[arguments, &["padding=1e6"]].concat())
}

#[test]
#[cfg(unix)]
fn a_kill_in_mid_write_leaves_only_whole_snapshots() {
    let root = Folder::with(&[]);
    let kill = |arguments| {
        assert_eq!(
            limited(&root, false, arguments)
                .output()
                .unwrap()
                .status
                .code(),
            None
        )
    };
    kill(&[]);
    let [draft] = &names(root.path("experiments"))[..] else {
        panic!()
    };
    let half = root
        .path("experiments")
        .join(draft)
        .join("snapshots/1/config.yaml");
    assert!(draft.starts_with('.') && (1..1_000_000).contains(&fs::metadata(half).unwrap().len()));

    assert_eq!(
        printed(start(&root, &[]).output().unwrap()),
        "./experiments/x"
    );
    let before = layout(&root).snapshots().unwrap();
    kill(&["resume=true"]);
    assert_eq!(layout(&root).snapshots().unwrap(), before);
    printed(
        start(&root, &["resume=true", "padding=1e6"])
            .output()
            .unwrap(),
    );
    let after = layout(&root).snapshots().unwrap();
    let size = |index: usize| {
        hyperconf::Value::from_file(after[index].config_file()).unwrap()["pad"]
            .as_str()
            .unwrap()
            .len()
    };
    assert_eq!((after.len(), size(0), size(1)), (2, 0, 1_000_000));
}

#[test]
#[cfg(unix)]
fn a_disk_that_refuses_is_an_error_that_leaves_nothing_behind() {
    let root = Folder::with(&[]);
    assert_says(
        complaint(&mut limited(&root, true, &[])),
        "cannot write `./experiments/x/snapshots/1/config.yaml`",
    );
    assert!(names(root.path("experiments")).is_empty());
    printed(start(&root, &[]).output().unwrap());
    assert_says(
        complaint(&mut limited(&root, true, &["resume=true"])),
        "snapshots/2/config.yaml",
    );
    assert_eq!(names(root.path("experiments/x/snapshots")), ["1"]);

    let blocked = Folder::with(&[("experiments", "a file")]);
    assert_says(
        refused(
            layout(&blocked).create(&Train::default()),
            ProblemKind::Io,
            "",
        ),
        "cannot create",
    );
}

#[test]
fn a_snapshot_holds_no_secret() {
    let root = Folder::with(&[]);
    let arguments = [
        "api_key=hunter1",
        "--api-key",
        "hunter2",
        "--api-key='hunter''3'",
        "api_key=hunter4",
    ];
    printed(start(&root, &arguments).output().unwrap());
    let snapshot = layout(&root).snapshots().unwrap().remove(0);
    assert_eq!(
        snapshot.arguments()[1..],
        [
            "root=.",
            "api_key=********",
            "--api-key",
            "********",
            "--api-key=********",
            "api_key=********"
        ]
    );
    assert_says(
        fs::read_to_string(snapshot.config_file()).unwrap(),
        "api_key: \"********\"",
    );
}

#[test]
fn the_record_has_the_git_commit_if_there_is_one() {
    let root = Folder::with(&[("code", "1")]);
    let git = |arguments: &str| {
        Command::new("git")
            .args(arguments.split(' '))
            .current_dir(root.path(""))
            .output()
    };
    let recorded = |resume| {
        printed(
            start(&root, &[resume])
                .env("GIT_CEILING_DIRECTORIES", root.path(".."))
                .output()
                .unwrap(),
        );
        let snapshot = layout(&root).snapshots().unwrap().pop().unwrap();
        (
            snapshot.git_commit().map(str::to_owned),
            snapshot.git_dirty(),
        )
    };
    assert_eq!(recorded("resume=false"), (None, None));
    // Git is not needed to run the tests.
    if git("init").is_ok() {
        printed(git("add code").unwrap());
        printed(git("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m first").unwrap());
        let commit = Some(printed(git("rev-parse HEAD").unwrap()));
        assert_eq!(recorded("resume=true"), (commit.clone(), Some(false)));
        root.write("code", "2");
        assert_eq!(recorded("resume=true"), (commit, Some(true)));
    }
}

#[test]
fn version_1_of_a_snapshot_opens_and_a_later_one_is_refused() {
    let formats = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("formats");
    let snapshot = Layout::new(formats, "run-v1")
        .unwrap()
        .snapshots()
        .unwrap()
        .remove(0);
    let config = Train::from_file(snapshot.config_file()).unwrap();
    assert_eq!(config, train(&[], &["lr=0.1", "optimizer=sgd"]));
    assert_eq!(snapshot.fingerprint(), config.fingerprint().unwrap());
    assert_eq!(snapshot.arguments(), ["train", "lr=0.1", "optimizer=sgd"]);
    assert_eq!(
        (snapshot.time(), snapshot.git_dirty()),
        ("2026-12-25T14:00:00Z", Some(false))
    );

    let root = Folder::with(&[("experiments/x/snapshots/1/record.json", r#"{"version": 3}"#)]);
    assert_says(
        refused(layout(&root).snapshots(), ProblemKind::Unsupported, ""),
        "format version 3",
    );
}
