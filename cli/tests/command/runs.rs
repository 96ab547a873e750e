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

pub fn list(root: &tempfile::TempDir, arguments: &[&str]) -> Run {
    run(
        Command::new(HYPERCONF)
            .current_dir(root)
            .args(["runs", "."])
            .args(arguments),
        b"",
    )
}

pub fn json(root: &tempfile::TempDir, arguments: &[&str]) -> Vec<serde_json::Value> {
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

/// Adds a finished run with this config, which logs these metrics at step 1.
fn add(root: &tempfile::TempDir, name: &str, config: &impl Config, metrics: &[(&str, f64)]) {
    let run = Layout::new(root, name).unwrap().create(config).unwrap();
    run.log(1, metrics.iter().copied()).unwrap();
    run.finish().unwrap();
}

fn yaml(text: &str) -> Value {
    Value::from_text(text, Format::Yaml).unwrap()
}

/// A run for each config, named `a`, `b` and so on, with that `loss`.
fn with_losses(runs: &[(&str, f64)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for ((config, loss), name) in runs.iter().zip('a'..) {
        add(&root, &name.to_string(), &yaml(config), &[("loss", *loss)]);
    }
    root
}

fn names(root: &tempfile::TempDir, arguments: &[&str]) -> String {
    String::from_iter(
        json(root, arguments)
            .iter()
            .map(|row| &row["dir"].as_str().unwrap()[2..]),
    )
}

#[test]
fn a_changed_run_is_marked_and_stands_apart() {
    let root = with_losses(&[("{lr: 0.1, seed: 0}", 1.0), ("{lr: 0.7, seed: 1}", 2.0)]);
    let run = Layout::new(&root, "a")
        .unwrap()
        .resume(&yaml("{lr: 0.7, seed: 0}"))
        .unwrap();
    run.log(2, [("loss", 3.0)])
        .and_then(|()| run.finish())
        .unwrap();
    let rows = json(&root, &[]);
    assert_eq!(
        (
            &rows[0]["changed"],
            &rows[0]["params"]["lr"],
            rows[1].get("changed")
        ),
        (&json!({"lr": [0.1, 0.7]}), &json!(0.7), None)
    );
    for arguments in [
        &[][..],
        &["--format", "csv"],
        &["--mean-over", "seed"],
        &["--history"],
    ] {
        assert!(
            list(&root, arguments).out.contains("0.1 -> 0.7"),
            "{arguments:?}"
        );
    }
    assert_eq!(names(&root, &["--mean-over", "seed,lr"]), "ab");
    assert_eq!(names(&root, &["--where", "lr == 0.7"]), "b");
}

#[test]
fn the_history_has_a_line_for_each_step_with_every_setting() {
    let root = with_losses(&[("{step: 5, clip: null, loss: mse}", 1.0)]);
    let run = Layout::new(&root, "a")
        .unwrap()
        .resume(&yaml("{step: 5, clip: null, loss: mse}"))
        .unwrap();
    run.log(0, [("time", f64::NEG_INFINITY)]).unwrap();
    let csv = list(&root, &["--history"]).out;
    let without_time = |line: &str| {
        Vec::from_iter(
            line.split(',')
                .enumerate()
                .filter(|cell| cell.0 != 2)
                .map(|cell| cell.1),
        )
        .join(",")
    };
    assert_eq!(
        Vec::from_iter(csv.lines().map(without_time)),
        [
            "dir,step,params.step,clip,loss,metrics.loss,metrics.time",
            "./a,0,5,,mse,,-Infinity",
            "./a,1,5,,mse,1.0,"
        ]
    );
    let steps = json(&root, &["--history"]);
    assert!(
        steps.len() == 2
            && steps[1]["metrics"] == json!({"loss": 1.0})
            && steps[1]["time"].as_f64() > Some(1.7e9)
    );
}

#[test]
fn a_mean_counts_each_metric_and_each_seed_once() {
    let root = with_losses(&[("seed: 0", 100.0), ("seed: 1", 5.0)]);
    add(
        &root,
        "again",
        &yaml("seed: 0"),
        &[("loss", 1.0), ("goal", 9.0)],
    );
    let group = &json(&root, &["--mean-over", "seed"])[0];
    assert_eq!(
        (
            &group["counts"],
            &group["metrics"]["loss"],
            &group["repeats"]
        ),
        (&json!({"loss": 2, "goal": 1}), &json!(3.0), &json!(["./a"]))
    );
    let table = list(&root, &["--mean-over", "seed"]);
    assert!(
        table.out.contains("goal count") && table.err.contains("./a (repeated by ./again)"),
        "{table:?}"
    );
}

#[test]
fn a_rule_on_a_metric_judges_the_mean() {
    let root = with_losses(&[
        ("{lr: 1, seed: 0}", 0.0),
        ("{lr: 1, seed: 1}", 8.0),
        ("{lr: 2, seed: 0}", 2.0),
        ("{lr: 2, seed: 1}", 3.0),
    ]);
    let means = |rule| {
        Vec::from_iter(
            json(&root, &["--mean-over", "seed", "--where", rule])
                .iter()
                .map(|row| row["metrics"]["loss"].as_f64().unwrap()),
        )
    };
    assert_eq!(means("loss < 3"), [2.5]);
    assert_eq!(means("loss < 1 and seed == 0"), [0.0]);
    assert_eq!(means("loss < 1 or lr == 2"), [2.5]);
}

#[test]
fn rules_pass_over_null_and_compare_durations() {
    let root = with_losses(&[
        ("{clip: null, lr: 0.5, wait: 1h}", 0.0),
        ("{clip: 9, lr: 2, wait: 30s}", 0.0),
        ("{clip: null, lr: 2, wait: 5m}", 0.0),
    ]);
    for (rule, expected) in [
        ("clip > 5 or lr < 1", "ab"),
        ("not (clip > 5 and lr < 1)", "bc"),
        ("wait > '90s'", "ac"),
        ("wait == 300s", "c"),
        ("wait < 60", "b"),
    ] {
        assert_eq!(names(&root, &["--where", rule]), expected, "{rule}");
    }
    assert_eq!(names(&root, &["--sort", "wait"]), "bca");
    assert!(
        list(&root, &["--where", "lr == 'fast'"])
            .err
            .contains("compares")
    );
}

#[test]
fn a_name_with_two_meanings_is_an_error_that_shows_both() {
    let root = with_losses(&[
        ("{loss: 2, state: TX, params: {loss: 0}}", 1.0),
        ("{loss: 1, state: CA}", 2.0),
    ]);
    for (arguments, ways) in [
        (
            ["--sort", "loss"],
            "`run.params.loss` for the setting, or `metrics.loss` for the metric",
        ),
        (
            ["--where", "state == 'TX'"],
            "`params.state` for the setting, or `run.state` for the run's state",
        ),
    ] {
        let refused = list(&root, &arguments);
        assert!(
            refused.status == Some(2) && refused.err.contains(ways),
            "{refused:?}"
        );
    }
    assert_eq!(names(&root, &["--sort", "run.params.loss"]), "ba");
    assert_eq!(
        names(
            &root,
            &["--where", "metrics.loss == 1 and run.state == 'finished'"]
        ),
        "a"
    );
}

#[test]
fn tags_and_versions_set_runs_apart() {
    for other in ["opt: !Sgd {lr: 1}", "opt: !Adam {lr: 1}\n_version_: 2"] {
        let root = with_losses(&[
            ("opt: !Adam {lr: 1}\nseed: 0", 0.0),
            (&format!("{other}\nseed: 1"), 0.0),
        ]);
        let groups = json(&root, &["--mean-over", "seed"]);
        assert!(
            groups.len() == 2 && groups[0]["params"] != groups[1]["params"],
            "{groups:?}"
        );
    }
}

#[test]
fn older_runs_are_seen_as_the_newest_type_would() {
    #[derive(Config)]
    struct Before {
        seed: u32,
        #[config(default = 64)]
        batch: u32,
    }
    #[derive(Config)]
    #[config(moved("batch" => data.batch))]
    struct After {
        seed: u32,
        data: Data,
    }
    #[derive(Config)]
    struct Data {
        #[config(default = 64)]
        batch: u32,
        #[config(default = 0.1, added = 0.0)]
        noise: f64,
        #[config(default, volatile)]
        workers: u32,
    }
    let root = tempfile::tempdir().unwrap();
    add(&root, "a", &Before::from_args(["seed=0"]).unwrap(), &[]);
    add(
        &root,
        "b",
        &After::from_args(["seed=1", "data.noise=0", "data.workers=8"]).unwrap(),
        &[],
    );
    add(&root, "c", &After::from_args(["seed=2"]).unwrap(), &[]);
    add(
        &root,
        "d",
        &Before::from_args(["seed=3", "batch=8"]).unwrap(),
        &[],
    );
    assert_eq!(
        names(
            &root,
            &["--where", "data.noise == 0", "--sort", "data.batch"]
        ),
        "dab"
    );
    assert_eq!(
        json(&root, &["--mean-over", "seed"])[0]["dirs"],
        json!(["./a", "./b"])
    );
}

#[test]
fn names_made_from_the_seed_or_the_time_set_no_run_apart() {
    let root = tempfile::tempdir().unwrap();
    for seed in ["1", "1", "2"] {
        let words = [
            &format!("+seed={seed}"),
            "+out=ckpt/${seed}/${now:%s%f}",
            "+log=${out}/log",
        ];
        let Ok(hyperconf::Outcome::Start(_, run)) = Value::cli().try_start(&root, words) else {
            panic!()
        };
        run.finish().unwrap();
    }
    for keys in ["seed", "seed,out"] {
        let groups = json(&root, &["--mean-over", keys]);
        assert!(groups.len() == 1 && groups[0]["count"] == 2, "{groups:?}");
    }
}
