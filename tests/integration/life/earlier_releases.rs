//! What each version of the formats has stored still lists, resumes and finishes.

use hyperconf::run::State;

use super::*;

/// A folder with a copy of one sample, as `s`.
fn sample(name: &str) -> Folder {
    let root = Folder::with(&[]);
    let sample = format!("{}/formats/{name}", env!("CARGO_MANIFEST_DIR"));
    ends_with(
        0,
        command_of("cp", &root, "-r")
            .args([&sample, "s"])
            .spawn()
            .unwrap(),
    );
    root
}

#[track_caller]
fn objective(root: &Folder, line: &str) -> String {
    ends_with(
        0,
        command_of(env!("CARGO_BIN_EXE_objective"), root, line)
            .spawn()
            .unwrap(),
    )
}

fn states(root: &Folder) -> Vec<State> {
    let points = points(root, "s");
    assert!(points.iter().all(|point| point.warnings().is_empty()));
    points.iter().map(RunSummary::state).collect()
}

#[test]
fn a_search_that_has_pruned_goes_on() {
    let root = sample("search-v1");
    let losses = Vec::from_iter(points(&root, "s").iter().map(|point| point.metric("loss")));
    assert_eq!(
        (states(&root), losses),
        (
            vec![State::Finished, State::Pruned],
            vec![Some(5.0), Some(21.0)]
        )
    );
    objective(&root, "--resume-sweep s --samples 3");
    assert_eq!(setting(&points(&root, "s")[2], "steps"), 9.0);
}

#[test]
fn a_resumed_run_keeps_its_values_and_shows_its_change() {
    let root = sample("resumed-v1");
    let run = || points(&root, "s").remove(0);
    assert_eq!(
        run().history("loss").unwrap(),
        [(1, 3.0), (2, 2.0), (3, 1.0)]
    );
    assert_eq!((setting(&run(), "x"), run().changed().len()), (2.0, 0));

    let stored = read(&root, "s/metrics.jsonl");
    objective(&root, "--resume s x=3 steps=1");
    assert!(read(&root, "s/metrics.jsonl").starts_with(&stored));
    assert_eq!(run().history("loss").unwrap(), [(1, 4.0)]);

    // Its first line is from the time of its first start.
    let root = sample("resumed-v1");
    let first_time = r#"{"step": 0, "time": 0.0, "metrics": {"size": 7.0}}"#;
    root.write("s/metrics.jsonl", format!("{first_time}\n{stored}"));
    assert_eq!(
        format!("{:?}", points(&root, "s")[0].changed()),
        r#"{"x": [1.0, 2.0]}"#
    );
}

#[test]
fn a_half_done_sweep_finishes() {
    for name in ["half-sweep-v1", "half-sweep-v2"] {
        let root = sample(name);
        assert_eq!(states(&root), [State::Finished, State::Lost, State::Queued]);
        assert_says(
            objective(&root, "--resume-sweep s token=abc"),
            "3 of 3 points succeeded",
        );
        let losses = Vec::from_iter(
            points(&root, "s")
                .iter()
                .map(|point| point.metric("loss").unwrap()),
        );
        assert_eq!(losses, [5.0, 4.0, 5.0]);
        assert_says(read(&root, "s/2/output.log"), "token=Some(3)");
    }
}

#[test]
fn a_half_done_search_finishes_and_keeps_the_draws_of_a_deleted_point() {
    for name in ["half-search-v1", "half-search-v2"] {
        let root = sample(name);
        assert_eq!(
            states(&root),
            [State::Finished, State::Finished, State::Lost]
        );
        let configs = || {
            Vec::from_iter(
                points(&root, "s")
                    .iter()
                    .take(3)
                    .map(|point| point.settings().cloned()),
            )
        };
        let before = configs();
        fs::remove_dir_all(root.path("s/1")).unwrap();
        assert_says(
            objective(&root, "--resume-sweep s token=abc"),
            "4 of 4 points succeeded",
        );
        assert_eq!(configs(), before);
        assert_eq!(
            read(&root, "s/optuna.log").matches(r#""state": 1"#).count(),
            4
        );
    }
}

#[test]
fn a_run_with_its_code_and_inputs_is_held_to_them() {
    let root = sample("run-v2");
    root.write("data", "1\n");
    let paper = |code, line| {
        ends_with(
            code,
            command_of(env!("CARGO_BIN_EXE_paper"), &root, line)
                .spawn()
                .unwrap(),
        )
    };
    assert_says(paper(2, "--reproduce s"), "changes.patch");
    paper(0, "--reproduce s --accept code");
    assert_eq!(points(&root, "s")[0].metric("test"), Some(0.5));
    root.write("data", "2\n");
    assert_says(
        paper(2, "--resume s"),
        "the contents of an input have changed",
    );
}
