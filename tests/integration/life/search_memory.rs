//! What a search compares and remembers, across failures, deletions and changes of the program.

use hyperconf::run::State;

use super::*;

const SEARCH: &str = "-m cost=interval(0,1) --minimize loss --sweep-dir s";

/// The state of each trial that has ended, as Optuna codes it: 1 is complete, and 3 is failed.
fn journal(root: &Folder) -> Vec<u64> {
    let text = read(root, "s/optuna.log");
    let lines = text
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    lines.filter_map(|line| line["state"].as_u64()).collect()
}

#[test]
fn a_point_is_not_pruned_for_logging_more_often() {
    let root = Folder::with(&[]);
    build(
        0,
        &root,
        "-m every=10,50 seed=range(5) steps=200 --minimize loss --samples 10 --prune asha --sweep-dir s",
    );
    assert!(
        points(&root, "s")
            .iter()
            .all(|point| point.state() == State::Finished)
    );
}

#[test]
fn a_poor_point_is_pruned_at_the_first_rung_that_was_asked_for() {
    let root = Folder::with(&[]);
    build(
        0,
        &root,
        &format!("{SEARCH} every=10,50 steps=400 --samples 12 --prune asha --prune-after 100"),
    );
    let pruned = points(&root, "s")
        .into_iter()
        .filter(|point| point.state() == State::Pruned);
    let last_steps =
        Vec::from_iter(pruned.map(|point| point.history("loss").unwrap().pop().unwrap().0));
    assert!(
        last_steps.len() >= 3 && last_steps.iter().all(|&step| step == 100),
        "{last_steps:?}"
    );
}

#[test]
fn an_interval_of_integers_has_both_its_ends() {
    for axis in [
        "int(interval(1,4))",
        "int(log_uniform(1,4))",
        "tag(log,int(interval(1,4)))",
    ] {
        let root = Folder::with(&[]);
        build(
            0,
            &root,
            &format!("-m width={axis} --minimize loss --samples 4 --sweep-dir s"),
        );
        let mut widths = Vec::from_iter(
            points(&root, "s")
                .iter()
                .map(|point| setting(point, "width") as u32),
        );
        widths.sort();
        assert_eq!(widths, [1, 2, 3, 4]);
        assert_says(read(&root, "s/optuna.log"), r#"\"high\": 4.0"#);
    }
}

#[test]
fn later_points_get_the_added_value_and_a_forgotten_one_is_an_error() {
    let root = Folder::with(&[]);
    build(0, &root, &format!("{SEARCH} width=8,16 --samples 2"));
    assert_says(
        build(2, &root, "BUILD=careless -- --resume-sweep s --samples 3"),
        "dropout",
    );
    build(0, &root, "BUILD=grown -- --resume-sweep s --samples 3");
    let last = points(&root, "s").remove(2);
    assert!(setting(&last, "dropout") == 0.0 && [8.0, 16.0].contains(&setting(&last, "hidden")));
}

#[test]
fn every_option_is_checked_against_changed_files() {
    let hub = |host| format!("# @package _global_\nhub: {{host: {host}, password: x}}");
    let root = Folder::with(&[
        ("main.yaml", "defaults: [{site: a}]"),
        ("site/a.yaml", &hub("a")),
        ("site/b.yaml", &hub("b")),
    ]);
    build(
        0,
        &root,
        &format!("-c main.yaml {SEARCH} site=a,b --samples 1"),
    );
    for site in ["a", "b"] {
        root.write(&format!("site/{site}.yaml"), hub("other"));
        assert_says(
            build(2, &root, "--resume-sweep s --samples 2"),
            &format!("~ hub.host: {site} -> other"),
        );
        root.write(&format!("site/{site}.yaml"), hub(site));
    }
    build(0, &root, "--resume-sweep s --samples 2");
}

#[test]
fn a_deleted_point_runs_again_as_it_was_or_is_reported() {
    let root = Folder::with(&[]);
    build(0, &root, &format!("{SEARCH} --samples 14"));
    let costs = || {
        Vec::from_iter(
            points(&root, "s")
                .iter()
                .map(|point| setting(point, "cost")),
        )
    };
    let before = costs();
    for point in ["s/0", "s/11"] {
        fs::remove_dir_all(root.path(point)).unwrap();
    }
    build(0, &root, "--resume-sweep s");
    assert_eq!((costs(), journal(&root)), (before, vec![1; 14]));

    fs::remove_dir_all(root.path("s/11")).unwrap();
    fs::remove_file(root.path("s/trials.jsonl")).unwrap();
    assert_says(
        build(1, &root, "--resume-sweep s --samples 15"),
        "`s/11` has been deleted",
    );
    assert!(root.path("s/14").exists() && !root.path("s/11").exists());
}

#[test]
fn a_mended_trial_counts_and_mostly_failed_trials_are_a_failure() {
    let root = Folder::with(&[]);
    build(
        1,
        &root,
        "FAILS_ABOVE=1 -- -m cost=1,2,3 --minimize loss --samples 3 --sweep-dir s",
    );
    let note =
        r#"{"op_code": 2, "worker_id": "dashboard", "study_id": 0, "user_attr": {"note": "mine"}}"#;
    root.write("s/optuna.log", read(&root, "s/optuna.log") + note + "\n");
    let failed = points(&root, "s")
        .iter()
        .position(|point| point.state() == State::Failed)
        .unwrap();
    assert_eq!(journal(&root)[failed], 3);
    build(0, &root, &format!("--resume s/{failed} width=8"));
    assert_eq!(journal(&root)[failed], 1);
    assert_says(read(&root, "s/optuna.log"), note);
    assert_says(
        build(0, &root, "--resume-sweep s"),
        "2 of 3 points succeeded",
    );

    let whole = read(&root, "s/optuna.log").replace(&format!("{note}\n"), "");
    fs::remove_file(root.path("s/optuna.log")).unwrap();
    build(0, &root, "--resume-sweep s");
    assert_eq!(read(&root, "s/optuna.log"), whole);
}
