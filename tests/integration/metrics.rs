//! `Run::log`, and `run::list`.

use std::fs;

use hyperconf::run::{self, Layout, RunSummary, State};
use hyperconf::{Config, Format, Value};
use proptest::prelude::*;

use crate::support::*;

fn only(root: &Folder) -> RunSummary {
    run::list([root.path("")]).unwrap().remove(0)
}

#[test]
fn lines_are_json_and_keep_every_number() {
    let root = Folder::with(&[]);
    let layout = Layout::new(root.path(""), "a").unwrap();
    let run = layout.create(&Train::default()).unwrap();
    run.log(3, [("a\"\n", 1e-7), ("b", 1.0), ("b", f64::NAN)])
        .unwrap();
    run.log(3, [(String::from("c"), f64::NEG_INFINITY)])
        .unwrap();
    layout
        .rank(1, "id")
        .resume(&Train::default())
        .unwrap()
        .log(0, [("other rank", 0.0)])
        .unwrap();

    let text = fs::read_to_string(root.path("a/metrics.jsonl")).unwrap();
    let lines = Vec::from_iter(
        text.lines()
            .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap()),
    );
    assert!(lines.len() == 2 && lines[0]["step"] == 3 && lines[0]["time"].as_f64() > Some(1.7e9));
    assert_eq!(
        lines[0]["metrics"],
        serde_json::json!({"a\"\n": 1e-7, "b": "NaN"})
    );
    assert_eq!(
        format!("{:?}", Vec::from_iter(only(&root).metrics())),
        r#"[("a\"\n", 1e-7), ("b", NaN), ("c", -inf)]"#
    );
    assert_eq!(
        only(&root).config::<Train>().unwrap().into_inner(),
        Train::default()
    );
    run.finish().unwrap();
    assert_eq!(only(&root).state(), State::Finished);
}

/// Each start is its first step, how many it logs, and whether a kill cuts its last line short.
#[test]
fn a_later_start_supersedes_each_metric_from_where_it_first_logs_that() {
    let starts = prop::collection::vec((0..300_u64, 1..400_u64, any::<bool>()), 1..4);
    let settings = ProptestConfig {
        cases: 24,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..Default::default()
    };
    proptest!(settings, |(starts in starts)| {
        let root = Folder::with(&[("a/snapshots/1/config.yaml", "a: 1\n")]);
        let (mut expected, mut stored) = (Vec::<(&str, u64, f64)>::new(), Vec::new());
        for (start, (first, count, is_killed)) in starts.into_iter().enumerate() {
            let run = Layout::new(root.path(""), "a").unwrap().resume(&Value::default()).unwrap();
            let mut logged = Vec::new();
            for step in first..first + count {
                let (name, value) = (if step % 97 == 0 { "rare" } else { "often" }, (step * 10 + start as u64) as f64);
                run.log(step, [(name, value)]).unwrap();
                logged.push((name, step, value));
            }
            drop(run);
            let mut bytes = fs::read(root.path("a/metrics.jsonl")).unwrap();
            assert!(bytes.starts_with(&stored));
            if is_killed {
                bytes.truncate(bytes.len() - 9);
                root.write("a/metrics.jsonl", &bytes);
                logged.pop();
            }
            stored = bytes;
            expected.retain(|(name, step, _)| !logged.iter().any(|later| later.0 == *name && later.1 <= *step));
            expected.append(&mut logged);

            let found = only(&root);
            for name in ["rare", "often"] {
                let history = Vec::from_iter(expected.iter().filter(|entry| entry.0 == name).map(|entry| (entry.1, entry.2)));
                assert_eq!(found.metric(name), history.last().map(|last| last.1));
                assert_eq!(found.history(name).unwrap(), history);
            }
            let steps = found.steps().unwrap().map(Result::unwrap);
            assert_eq!(steps.map(|step| step.metrics.len()).sum::<usize>(), expected.len());
            assert!(found.warnings().is_empty());
        }
    });
}

#[test]
fn epochs_and_steps_are_logged_side_by_side() {
    let root = Folder::with(&[]);
    let layout = Layout::new(root.path(""), "a").unwrap();
    let log = |run: run::Run, entries: &[(u64, &str)]| {
        entries
            .iter()
            .for_each(|&(step, name)| run.log(step, [(name, step as f64)]).unwrap());
    };
    log(
        layout.create(&Value::default()).unwrap(),
        &[
            (100, "loss"),
            (1, "accuracy"),
            (200, "loss"),
            (2, "accuracy"),
        ],
    );
    log(
        layout.resume(&Value::default()).unwrap(),
        &[(0, "parameters"), (3, "accuracy"), (300, "loss")],
    );
    let steps = Vec::from_iter(only(&root).steps().unwrap().map(|step| step.unwrap().step));
    assert_eq!(steps, [0, 1, 2, 3, 100, 200, 300]);
}

#[test]
fn version_1_folders_and_damaged_runs_are_listed() {
    let formats = concat!(env!("CARGO_MANIFEST_DIR"), "/formats");
    let found = run::list(["run-v1", "sweep-v1", "sweep-v1/1"].map(|it| format!("{formats}/{it}")))
        .unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(RunSummary::state)),
        [State::Lost, State::Finished, State::Failed]
    );
    assert!(
        found
            .iter()
            .all(|it| it.settings().is_some() && it.warnings().is_empty())
    );

    let lines =
        "{\"step\": 0, \"metrics\": {\"a\": NaN}}\r\n\0\0\n{\"step\": 1, \"metrics\": {\"b\": 2}}";
    let root = Folder::with(&[
        ("a/snapshots/1/config.yaml", ""),
        ("a/metrics.jsonl", lines),
        ("a/summary.json", "{"),
    ]);
    let damaged = only(&root);
    assert!(damaged.settings().is_none() && damaged.config::<Train>().is_err());
    assert!(damaged.metric("a").unwrap().is_nan() && damaged.metric("b") == Some(2.0));
    assert_says(damaged.warnings()[0].message(), "config.yaml` is damaged");
    assert_says(
        damaged.warnings()[1].message(),
        "1 of its lines cannot be read",
    );
    assert!(run::list([root.path("none")]).is_err());
}

#[test]
fn mlflow_takes_letters_of_any_script_and_no_combining_mark() {
    for (key, is_taken) in [
        ("学習率", true),
        ("ทำ", true),
        ("é²", true),
        ("e\u{301}", false),
        ("का", false),
        ("a\u{345}", false),
    ] {
        let config = Value::from_text(format!("{key}: 1"), Format::Yaml).unwrap();
        assert_eq!(
            config.flatten().unwrap().mlflow_batches().is_ok(),
            is_taken,
            "{key}"
        );
    }
}
