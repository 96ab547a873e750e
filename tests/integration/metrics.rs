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

/// Each attempt is its first step, how many it logs, and how many bytes a kill cuts off the last line.
#[test]
fn a_resumed_run_replaces_its_steps_from_the_first_that_it_logs() {
    let attempts = prop::collection::vec((0..300_u64, 1..400_u64, 0..2_usize), 1..4);
    let settings = ProptestConfig {
        cases: 24,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        ..Default::default()
    };
    proptest!(settings, |(attempts in attempts)| {
        let root = Folder::with(&[("a/snapshots/1/config.yaml", "a: 1\n")]);
        let mut expected = Vec::<(u64, f64)>::new();
        for (attempt, (first, count, is_killed)) in attempts.into_iter().enumerate() {
            let run = Layout::new(root.path(""), "a").unwrap().resume(&Value::default()).unwrap();
            expected.retain(|it| it.0 < first);
            for step in first..first + count {
                let name = if step % 97 == 0 { "rare" } else { "often" };
                run.log(step, [(name, (step * 10 + attempt as u64) as f64)]).unwrap();
                expected.push((step, (step * 10 + attempt as u64) as f64));
            }
            drop(run);
            let text = fs::read(root.path("a/metrics.jsonl")).unwrap();
            root.write("a/metrics.jsonl", &text[..text.len() - 9 * is_killed]);
            expected.truncate(expected.len() - is_killed);

            let found = only(&root);
            let rare = Vec::from_iter(expected.iter().copied().filter(|it| it.0 % 97 == 0));
            assert_eq!(found.history("rare").unwrap(), rare);
            assert_eq!(found.metric("rare"), rare.last().map(|it| it.1));
            assert_eq!(found.metric("often"), expected.iter().rfind(|it| it.0 % 97 != 0).map(|it| it.1));
            assert!(found.warnings().is_empty());
        }
    });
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
