//! `hyperconf runs`, for a paper: the best step, tables and figures.

use std::path::PathBuf;

use hyperconf::Config;
use hyperconf::run::Layout;
use serde_json::json;

use super::runs::{json, list};

const NOTE: &str = "[a_] 5% <b>|\\x $y";

#[derive(Config)]
struct Train {
    note: String,
    seed: u32,
    #[config(input)]
    data: Option<PathBuf>,
}

/// Each has its best validation score at step 1, and its best test score at step 2.
fn add(root: &tempfile::TempDir, name: &str, train: &Train, peak: f64) {
    let run = Layout::new(root.path(), name)
        .unwrap()
        .create(train)
        .unwrap();
    for (step, validation, test) in [(0, 0.01, 0.1), (1, peak, peak - 0.1), (2, 1.0 - peak, 0.99)] {
        run.log(step, [("val/acc", validation), ("test", test)])
            .unwrap();
    }
    run.finish().unwrap();
}

fn runs() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, note, seed, peak) in [
        ("a", NOTE, 0, 0.8),
        ("b", NOTE, 1, 0.9),
        ("c", "plain", 0, 0.6),
        ("d", "plain", 1, 0.7),
    ] {
        add(
            &root,
            name,
            &Train {
                note: note.into(),
                seed,
                data: None,
            },
            peak,
        );
    }
    root
}

#[test]
fn a_metric_can_be_its_best_value() {
    let root = runs();
    let order = |arguments: &[&str]| {
        String::from_iter(
            json(&root, arguments)
                .iter()
                .map(|row| &row["dir"].as_str().unwrap()[2..]),
        )
    };
    assert_eq!(order(&["--sort", "-max(val/acc)"]), "badc");
    assert_eq!(order(&["--sort", "-last(val/acc)"]), "cdab");
    assert_eq!(
        order(&[
            "--where",
            "max(val/acc) > 0.65 and min([\"val/acc\"]) < 1 and note != 'max(x)'"
        ]),
        "abd"
    );
    assert!(
        list(&root, &["--sort", "val/acc"])
            .err
            .contains("`val/acc` is each run's last value")
    );
    assert!(
        list(&root, &["--sort", "max(val/ac)"])
            .err
            .contains("did you mean `val/acc`?")
    );

    let row = &json(&root, &["--at", "max(val/acc)"])[1];
    assert_eq!(
        (&row["step"], &row["metrics"]),
        (&json!(1), &json!({"val/acc": 0.9, "test": 0.8}))
    );
    assert_eq!(json(&root, &["--at", "0"])[1]["metrics"]["test"], 0.1);
}

#[test]
fn tables_keep_text_as_text() {
    let root = runs();
    let table = |format| {
        list(
            &root,
            &[
                "--at",
                "max(val/acc)",
                "--mean-over",
                "seed",
                "--format",
                format,
            ],
        )
        .out
    };
    assert_eq!(
        table("markdown"),
        r"| count | note | val/acc | test |
|---|---|---|---|
| 2 | \[a\_\] 5% \<b\>\|\\x \$y | 0.850 ± 0.071 | 0.750 ± 0.071 |
| 2 | plain | 0.650 ± 0.071 | 0.550 ± 0.071 |
"
    );
    let line = r"2 & {[}a\_] 5\% \textless{}b\textgreater{}\textbar{}\textbackslash{}x \$y & 0.850 $\pm$ 0.071 & 0.750 $\pm$ 0.071 \\";
    assert_eq!(table("latex").lines().nth(4), Some(line));
}

#[test]
fn a_figure_has_a_band_and_a_legend() {
    let root = runs();
    for scale in [&[][..], &["--log-scale"]] {
        list(
            &root,
            &[
                &[
                    "--mean-over",
                    "seed",
                    "--plot",
                    "val/acc",
                    "--output",
                    "a.svg",
                ],
                scale,
            ]
            .concat(),
        );
        let svg = std::fs::read_to_string(root.path().join("a.svg")).unwrap();
        assert_eq!(svg.matches("<polygon").count(), 2);
        assert!(
            svg.contains("note=plain") && svg.contains("&lt;b&gt;") && !svg.contains("seed"),
            "{svg}"
        );
    }
    assert!(
        list(&root, &["--plot", "test", "--output", "a.png"])
            .err
            .contains("must end in `.svg`")
    );
}

#[test]
fn a_figure_takes_any_values() {
    for values in [
        &[1.0][..],
        &[0.0, 0.0],
        &[1e308, -1e308],
        &[5e-324, 1e308],
        &[1.0, 1.0 + f64::EPSILON],
        &[f64::NAN, 2.0],
    ] {
        let root = tempfile::tempdir().unwrap();
        let run = Layout::new(root.path(), "a")
            .unwrap()
            .create(&hyperconf::Value::default())
            .unwrap();
        (u64::MAX - 5..)
            .zip(values)
            .for_each(|(step, &value)| run.log(step, [("x", value)]).unwrap());
        for scale in [&[][..], &["--log-scale"]] {
            let errors = list(
                &root,
                &[&["--plot", "x", "--output", "a.svg"], scale].concat(),
            )
            .err;
            assert!(
                std::fs::remove_file(root.path().join("a.svg")).is_ok()
                    || errors.contains("no run has a positive"),
                "{values:?} {errors}"
            );
        }
    }
}

#[test]
fn runs_are_pooled_by_their_data_and_not_by_its_path() {
    let (root, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (seed, (file, text)) in (0..).zip([("a", "same"), ("b", "same"), ("a", "other")]) {
        let path = data.path().join(file);
        std::fs::write(&path, text).unwrap();
        add(
            &root,
            "run",
            &Train {
                note: String::new(),
                seed,
                data: Some(path),
            },
            0.5,
        );
    }
    let rows = json(&root, &["--mean-over", "seed"]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["count"])), [2, 1]);
    assert_ne!(rows[0]["inputs"], rows[1]["inputs"]);
}

#[test]
fn a_fork_shows_its_parent_and_a_rebuild_its_code() {
    let root = runs();
    let start = |words: &[&str]| match Train::cli().try_start(&root, words).unwrap() {
        hyperconf::Outcome::Start(_, run) => run.finish().unwrap(),
        _ => panic!("it has not started"),
    };
    start(&["--from", "c", "seed=2", "--run-name", "e"]);
    start(&["--resume", "d"]);
    let path = root.path().join("d/snapshots/1/record.json");
    let mut record: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    record["code"] = json!({"binary": "0123456789"});
    std::fs::write(path, record.to_string()).unwrap();

    let rows = json(&root, &[]);
    assert_eq!(rows[4]["parent"], "./c");
    assert_eq!(
        rows[3]["code"],
        format!("binary 0123456 -> {}", rows[0]["code"].as_str().unwrap())
    );
    assert_eq!(json(&root, &["--mean-over", "seed"]).len(), 3);
}
