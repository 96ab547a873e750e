//! A result stays with the settings that produced it.

use super::*;

fn changes(root: &Folder, dir: &str) -> String {
    format!("{:?}", points(root, dir)[0].changed())
}

#[test]
fn only_the_starts_that_have_results_count() {
    let root = Folder::with(&[]);
    build(0, &root, "steps=2 --run-name a");
    build(0, &root, "FROM=9 -- --resume a cost=7");
    assert_eq!(
        (
            setting(&points(&root, "runs")[0], "cost"),
            &*changes(&root, "runs")
        ),
        (1.0, "{}")
    );
    build(0, &root, "FROM=3 -- --resume a steps=3");
    assert_eq!(
        changes(&root, "runs"),
        r#"{"cost": [1.0, 7.0], "steps": [2, 3]}"#
    );
    assert_says(
        build(0, &root, "-m cost=1,7 steps=2,3 --skip-done runs --check"),
        "valid: 4 points.",
    );

    // Every earlier value is superseded now.
    build(0, &root, "--resume a");
    assert_eq!(changes(&root, "runs"), "{}");
    assert_says(
        build(0, &root, "-m cost=1,7 steps=2,3 --skip-done runs --check"),
        "3 points, and 1 skipped",
    );
}

#[test]
fn a_run_that_has_lost_a_snapshot_is_never_done() {
    let root = Folder::with(&[]);
    build(0, &root, "steps=2 --run-name a");
    build(0, &root, "FROM=2 -- --resume a cost=7");
    fs::remove_dir_all(root.path("runs/a/snapshots/2")).unwrap();
    assert_says(
        points(&root, "runs")[0].warnings()[0].message(),
        "the snapshot 2 is gone",
    );
    assert_says(
        build(0, &root, "-m cost=1,7 steps=2 --skip-done runs --check"),
        "valid: 2 points.",
    );
}

#[test]
fn a_sweeps_table_marks_a_changed_point_which_cannot_be_the_best() {
    let root = Folder::with(&[]);
    build(0, &root, "-m cost=1,2,3 steps=2 --sweep-dir s");
    build(0, &root, "FROM=2 -- --resume s/1 cost=-5");
    build(0, &root, "--resume s/2 cost=-9");
    let table = build(0, &root, "--resume-sweep s --dry-run");
    assert_says(&table, "1      2.0 -> -5.0  45.0  finished, changed\n");
    assert_says(&table, "2      3.0 -> -9.0  41.0");
    assert_says(&table, "Point 0 has the lowest `loss`");
}

#[test]
fn skip_done_leaves_out_only_the_folder_and_an_earlier_run_can_win() {
    let root = Folder::with(&[("a.yaml", "out: ${hydra:run.dir}/seed-${seed}")]);
    build(0, &root, "-c a.yaml cost=0 --run-name a");
    let text = build(
        0,
        &root,
        "-c a.yaml -m cost=0,1 --skip-done runs --sweep-dir s",
    );
    assert_says(&text, "1 point, and 1 skipped as done");
    assert_says(&text, "The earlier run runs/a has the lowest `loss`, 100.0");
    assert_says(
        build(0, &root, "--resume-sweep s --dry-run"),
        "The earlier run runs/a",
    );
    let others =
        "-m cost=0 out=${hydra:run.dir}/seed-0,${hydra:run.dir}/other --skip-done runs --check";
    assert_says(build(0, &root, others), "1 point, and 1 skipped as done");
}

#[test]
fn a_repeated_config_follows_its_references_and_a_resumed_one_keeps_them() {
    let root = Folder::with(&[("a.yaml", "out: ckpt/${seed}/${now:%s%f}\nevery: ${steps}")]);
    let out = |text: &str| {
        text.lines()
            .find(|line| line.starts_with("out: "))
            .unwrap()
            .to_owned()
    };
    let first = out(&build(0, &root, "-c a.yaml --run-name a"));
    root.write(
        "copy.yaml",
        read(&root, "runs/a/snapshots/1/config.yaml").replace("\nsteps: 1\n", "\nsteps: 6\n"),
    );
    let repeated = build(0, &root, "-c copy.yaml seed=3");
    assert!(out(&repeated).starts_with("out: ckpt/3/") && !out(&repeated).ends_with(&first[12..]));
    assert_says(&repeated, "\nevery: 6\n");

    root.write(
        "headless.yaml",
        read(&root, "copy.yaml").split_once('\n').unwrap().1,
    );
    assert_says(build(0, &root, "-c headless.yaml seed=4"), "out: ckpt/4/");
    assert_says(
        build(0, &root, "-c a.yaml -m seed=0,9 --skip-done runs --check"),
        "1 point, and 1 skipped",
    );

    assert_eq!(out(&build(0, &root, "--resume a cost=2")), first);
    assert_says(
        build(2, &root, "--resume a steps=20"),
        "give `every=...` too",
    );
    build(0, &root, "--resume a steps=20 every=1");
}

#[test]
fn a_stored_config_that_is_cut_anywhere_is_refused() {
    let root = Folder::with(&[]);
    build(0, &root, "seed=4 --run-name a");
    let whole = read(&root, "runs/a/snapshots/1/config.yaml");
    for end in whole
        .trim_end()
        .match_indices('\n')
        .map(|(end, _)| end)
        .chain([5, 25, 33])
    {
        root.write("cut.yaml", &whole[..=end]);
        assert_says(build(2, &root, "-c cut.yaml"), "`cut.yaml` is cut short");
    }
}

#[test]
fn a_new_field_needs_added_or_a_value() {
    let root = Folder::with(&[]);
    build(0, &root, "--run-name a");
    build(1, &root, "FAILS_ABOVE=0 -- -m cost=1,2 --sweep-dir s");
    root.write("copy.yaml", read(&root, "runs/a/snapshots/1/config.yaml"));
    for line in ["-c copy.yaml", "--resume a", "--resume-sweep s"] {
        assert_says(
            build(2, &root, &format!("BUILD=careless -- {line}")),
            "`dropout`",
        );
    }
    assert_says(
        build(0, &root, "BUILD=grown -- -c copy.yaml"),
        "dropout: 0.0",
    );
    assert_says(
        build(0, &root, "BUILD=careless -- --resume a dropout=0.5"),
        "dropout: 0.5",
    );
}

#[test]
fn a_removed_key_must_be_let_go() {
    let root = Folder::with(&[]);
    build(0, &root, "amp=true --run-name a");
    build(
        1,
        &root,
        "FAILS_ABOVE=0 -- -m cost=1,2 amp=true --sweep-dir grid",
    );
    build(
        0,
        &root,
        "-m cost=interval(0,1) amp=true --minimize loss --samples 1 --sweep-dir search",
    );
    for line in [
        "--resume a",
        "--resume-sweep grid",
        "--resume-sweep search --samples 2",
    ] {
        assert_says(
            build(2, &root, &format!("BUILD=trimmed -- {line}")),
            "give `'~amp'`",
        );
        build(0, &root, &format!("BUILD=trimmed -- {line} ~amp"));
        build(0, &root, &format!("BUILD=trimmed -- {line}"));
    }
}

#[test]
fn another_program_cannot_resume_unless_it_is_accepted() {
    let root = Folder::with(&[]);
    assert!(
        command_of(
            "cp",
            &root,
            concat!(env!("CARGO_BIN_EXE_builds"), " renamed")
        )
        .status()
        .unwrap()
        .success()
    );
    let renamed = |code, line: &str| {
        ends_with(
            code,
            command_of(root.path("renamed"), &root, line)
                .spawn()
                .unwrap(),
        )
    };
    build(0, &root, "--run-name a");
    build(1, &root, "FAILS_ABOVE=0 -- -m cost=1,2 --sweep-dir s");
    assert_says(
        renamed(0, "-m cost=1 --skip-done runs --check"),
        "valid: 1 point.",
    );
    assert_says(
        renamed(2, "--run-point s 0"),
        "was written by the program `builds`",
    );
    for line in ["--resume a", "--resume-sweep s"] {
        assert_says(renamed(2, line), "add `--accept program`");
        renamed(0, &format!("{line} --accept program"));
        renamed(0, line);
    }
    // `Cli::name` keeps a program's identity too.
    build(0, &root, "NAME=renamed -- --resume a");
}

#[test]
fn a_saved_sweep_refuses_what_it_would_ignore() {
    let root = Folder::with(&[("a.yaml", "seed: 1"), ("b.yaml", "seed: 2")]);
    build(0, &root, "-c a.yaml -m cost=1,2 --sweep-dir grid");
    build(
        0,
        &root,
        "-c a.yaml -m cost=1,2 --minimize loss --samples 1 --sweep-dir search",
    );
    for sweep in ["grid", "search"] {
        for words in [
            "--decay 5",
            "decay=5",
            "--amp",
            "~out",
            "cost=1,2",
            "token=x",
            "-c b.yaml",
            "--dry-run --decay 5",
        ] {
            assert_says(
                build(2, &root, &format!("--resume-sweep {sweep} {words}")),
                "cannot change a saved sweep",
            );
        }
        build(0, &root, &format!("-c a.yaml --resume-sweep {sweep}"));
    }
}

#[test]
fn a_state_stays_with_its_settings() {
    let root = Folder::with(&[]);
    build(0, &root, "--run-name finished");
    build(1, &root, "FAILS_ABOVE=5 -- --resume finished cost=7");
    build(0, &root, "steps=9 --run-name lost");
    root.write("runs/lost/state.json", r#"{"state": "running"}"#);
    build(0, &root, "FROM=10 -- --resume lost steps=1");
    let states = Vec::from_iter(
        points(&root, "runs")
            .iter()
            .map(|run| run.state().to_string()),
    );
    assert_eq!(states, ["finished", "lost"]);
}
