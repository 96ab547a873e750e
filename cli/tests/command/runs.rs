//! `hyperconf runs`.

use hyperconf::run::Layout;
use hyperconf::{Config, Format, Value};
use serde_json::json;

use super::*;

/// Six runs. `e` has not finished, and the config of `f` is damaged.
fn runs() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    let cases = [
        ("a", 0.1, 1, 3.0),
        ("b", 0.1, 2, 1.0),
        ("c", 0.001, 1, f64::NAN),
        ("d", 0.001, 2, 0.5),
        ("e", 0.1, 3, 9.0),
        ("f", 0.1, 4, 2.0),
    ];
    for (name, lr, seed, loss) in cases {
        let note = if lr < 0.01 { "=1+1" } else { "a,\\e" };
        let config = format!("{{optim: {{lr: {lr}}}, seed: {seed}, steps: 2, note: \"{note}\"}}");
        let layout = Layout::new(root.path(), name).unwrap();
        let run = layout
            .create(&Value::from_text(config, Format::Yaml).unwrap())
            .unwrap();
        run.log(0, [("val/loss", 10.0), ("loss", 10.0)]).unwrap();
        run.log(1, [("loss", loss)]).unwrap();
        (name != "e").then(|| run.finish().unwrap());
    }
    std::fs::write(root.path().join("f/snapshots/1/config.yaml"), "").unwrap();
    root
}

fn list(root: &tempfile::TempDir, arguments: &[&str]) -> Run {
    run(
        Command::new(HYPERCONF)
            .current_dir(root)
            .args(["runs", "."])
            .args(arguments),
        b"",
    )
}

fn json(root: &tempfile::TempDir, arguments: &[&str]) -> Vec<serde_json::Value> {
    serde_json::from_str(&list(root, &[arguments, &["--format", "json"]].concat()).out).unwrap()
}

#[test]
fn runs_are_sorted_and_filtered() {
    let root = runs();
    let order = |arguments: &[&str]| {
        String::from_iter(
            json(&root, arguments)
                .iter()
                .map(|it| &it["dir"].as_str().unwrap()[2..]),
        )
    };
    assert_eq!(order(&["--sort", "loss"]), "dbfaec");
    assert_eq!(order(&["--sort", "-loss"]), "eafbdc");
    assert_eq!(
        order(&["--sort", "seed", "--descending", "--top", "3"]),
        "ebd"
    );
    assert_eq!(
        order(&["--where", "optim.lr > 0.01 and state == 'finished'"]),
        "ab"
    );
    assert_eq!(
        order(&["--where", "loss < 2.5", "--where", "[\"val/loss\"] == 10"]),
        "bdf"
    );
    let expected = json!({"dir": "./c", "state": "finished", "params": {"optim.lr": 0.001, "seed": 1, "note": "=1+1"}, "metrics": {"val/loss": 10.0, "loss": "NaN"}});
    assert_eq!(json(&root, &[])[2], expected);

    for (arguments, words) in [
        (["--sort", "los"], "`los`"),
        (["--where", "sed == 1"], "`seed`"),
        (["--mean-over", "x"], "`x`"),
        (["--plot", "x"], "`x`"),
    ] {
        let refused = list(&root, &arguments);
        assert!(
            refused.status == Some(2) && refused.err.contains(words),
            "{refused:?}"
        );
    }
}

#[test]
fn a_path_into_its_own_folder_does_not_set_a_run_apart() {
    let root = tempfile::tempdir().unwrap();
    for seed in ["1", "2"] {
        let out = root
            .path()
            .canonicalize()
            .unwrap()
            .join(seed)
            .join("images");
        let config = Value::from_iter([("seed", seed), ("out", out.to_str().unwrap())]);
        Layout::new(&root, seed)
            .unwrap()
            .create(&config)
            .unwrap()
            .finish()
            .unwrap();
    }
    assert_eq!(json(&root, &["--mean-over", "seed"])[0]["count"], 2);
}

#[test]
fn means_count_finished_runs() {
    let groups = json(&runs(), &["--mean-over", "seed", "--sort", "loss"]);
    assert_eq!(
        (
            &groups[0]["count"],
            &groups[0]["metrics"]["loss"],
            &groups[0]["std"]["loss"]
        ),
        (&json!(2), &json!(2.0), &json!(2_f64.sqrt()))
    );
    assert_eq!(
        (groups.len(), &groups[1]["metrics"]["loss"]),
        (2, &json!("NaN"))
    );
}

#[test]
fn text_stays_text_and_damage_is_a_warning() {
    let root = runs();
    let table = list(&root, &["--plot", "loss", "--top", "4"]);
    assert!(
        table.status == Some(0) && !table.out.contains('\u{1b}'),
        "{table:?}"
    );
    assert!(
        table.err.contains("config.yaml` is damaged")
            && table.err.contains("`loss` is NaN or infinite in ./c")
    );
    let lines = Vec::from_iter(
        table
            .out
            .lines()
            .map(|it| Vec::from_iter(it.split_whitespace()).join(" ")),
    );
    assert_eq!(lines[0], "dir state optim.lr seed note val/loss loss");
    assert_eq!((&*lines[7], &*lines[22]), ("10.0 |*", "0.5 | x"));

    let csv = list(&root, &["--format", "csv"]).out;
    assert!(
        csv.contains("./a,finished,0.1,1,\"a,\u{1b}\",10.0,3.0\n./b"),
        "{csv}"
    );
    assert!(
        csv.contains("./c,finished,0.001,1,'=1+1,10.0,NaN\n")
            && csv.ends_with("./f,finished,,,,10.0,2.0\n"),
        "{csv}"
    );
}
