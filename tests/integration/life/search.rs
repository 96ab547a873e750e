//! `--minimize`, `--prune` and `--skip-done`.

use std::os::unix::process::CommandExt;

use hyperconf::run::State;
use hyperconf::{Config, Outcome, Value};

use super::*;

const PLANE: &str = "-m x=interval(-5,5) y=interval(0,10) --minimize loss";

fn objective(root: &Folder, line: &str) -> Child {
    command_of(env!("CARGO_BIN_EXE_objective"), root, line)
        .process_group(0)
        .spawn()
        .unwrap()
}

#[test]
fn a_search_learns_keeps_the_rules_and_outlives_its_failures() {
    let root = Folder::with(&[]);
    let text = ends_with(
        0,
        objective(&root, &format!("{PLANE} --samples 50 --sweep-dir s")),
    );
    let points = points(&root, "s");
    assert_eq!(points.len(), 50);
    assert!(
        points
            .iter()
            .all(|it| setting(it, "x") + setting(it, "y") < 9.0)
    );
    assert!(
        points
            .iter()
            .any(|it| it.state() == State::Failed || it.metric("loss").unwrap().is_nan())
    );
    // About one in 25 uniform draws is that near.
    let near = points[30..]
        .iter()
        .filter(|it| it.metric("loss").is_some_and(|it| it < 1.0));
    assert!(near.count() >= 8, "{text}");

    let (before, command) = text.split_once(". To repeat it: ").unwrap();
    ends_with(
        0,
        command_of("sh", &root, "-c").arg(command).spawn().unwrap(),
    );
    let best = points
        .iter()
        .filter_map(|it| it.metric("loss"))
        .fold(f64::INFINITY, f64::min);
    assert_eq!(
        self::points(&root, "runs")[0].metric("loss"),
        Some(best),
        "{before}"
    );
}

#[test]
fn a_search_that_is_killed_and_extended_repeats_an_unbroken_one() {
    let root = Folder::with(&[("a.yaml", "layers: 3"), ("hold.11", "")]);
    let search = |line: &str| objective(&root, &format!("-c a.yaml {PLANE} token=hunter2 {line}"));
    let mut launcher = search("--samples 13 --sweep-dir s");
    wait_for(|| read(&root, "s/11/output.log").contains("token"));
    signal("-INT", launcher.id());
    launcher.wait().unwrap();
    fs::remove_file(root.path("hold.11")).unwrap();
    ends_with(0, search("--samples 15 --sweep-dir whole"));
    ends_with(0, search("--samples 1 --sweep-seed 1 --sweep-dir other"));

    fs::remove_file(root.path("a.yaml")).unwrap();
    root.write(
        "s/optuna.log",
        read(&root, "s/optuna.log") + r#"{"op_code": 6, "wor"#,
    );
    assert_says(
        ends_with(2, objective(&root, "--resume-sweep s")),
        "give `token=...` again",
    );
    assert_says(
        ends_with(2, objective(&root, "--resume-sweep s --samples 3")),
        "has 13 samples already",
    );
    ends_with(
        0,
        objective(&root, "--resume-sweep s --samples 15 token=hunter2"),
    );
    let configs =
        |sweep| Vec::from_iter(points(&root, sweep).iter().map(|it| it.settings().cloned()));
    assert_eq!(configs("s"), configs("whole"));
    assert_ne!(configs("s")[0], configs("other")[0]);
    assert_says(read(&root, "s/14/output.log"), "token=Some(7)");
    assert!(!read(&root, "s/search.json").contains("hunter"));
}

#[test]
fn a_search_refuses_to_go_on_under_other_variables() {
    let root = Folder::with(&[]);
    ends_with(
        0,
        objective(
            &root,
            "Y=2 -- -m x=interval(0,1) --minimize loss --samples 1 --sweep-dir s",
        ),
    );
    assert_says(
        ends_with(2, objective(&root, "--resume-sweep s --samples 2")),
        "~ y: 2.0 -> 0.0",
    );
}

#[test]
fn an_axis_under_a_variant_is_drawn_only_with_it() {
    let root = Folder::with(&[]);
    let line = "-m --kind glob(*) --kind.tilt interval(2,3) layers=1,2,3,4 --maximize gain --samples 14 --jobs 2 --sweep-dir s";
    ends_with(0, objective(&root, line));
    let tilts = Vec::from_iter(
        points(&root, "s")
            .iter()
            .map(|it| it.settings().unwrap()["kind"]["tilt"].as_f64()),
    );
    assert!(tilts.contains(&None) && tilts.iter().any(Option::is_some));
    assert!(tilts.iter().flatten().all(|it| (2.0..3.0).contains(it)));
    // There are only four points without a tilt, and none is tried twice.
    assert!(tilts.iter().filter(|it| it.is_none()).count() <= 4);
}

#[test]
fn poor_points_are_pruned_early_and_the_best_is_not() {
    let root = Folder::with(&[]);
    ends_with(
        0,
        objective(
            &root,
            "-m x=interval(-3,3) steps=100 --minimize loss --samples 15 --prune asha --sweep-dir s",
        ),
    );
    let mut points = points(&root, "s");
    let steps: usize = points
        .iter()
        .map(|it| it.history("loss").unwrap().len())
        .sum();
    assert!(steps < 1000 && points.iter().any(|it| it.state() == State::Pruned));
    points.sort_by(|a, b| {
        (setting(a, "x") - 1.0)
            .abs()
            .total_cmp(&(setting(b, "x") - 1.0).abs())
    });
    assert_eq!(points[0].state(), State::Finished);
    assert_says(
        ends_with(0, objective(&root, "--resume-sweep s")),
        " pruned. ",
    );
}

#[test]
fn the_closing_table_has_the_metrics() {
    let root = Folder::with(&[]);
    let text = ends_with(
        1,
        objective(&root, "-m x=-5,0,0.5,5 --maximize gain --sweep-dir s"),
    );
    insta::assert_snapshot!(text.replace(env!("CARGO_BIN_EXE_objective"), "objective"));
    let again = ends_with(0, objective(&root, "-m x=0,1,5 --skip-done s --dry-run"));
    assert_eq!(
        again,
        "point  x\n0      1\n1      5\n2 points, and 1 skipped as done\n"
    );
    let text = ends_with(0, objective(&root, "-m x=0 --skip-done s s/1"));
    assert_says(&text, "0 points, and 1 skipped as done\n");
    assert_says(&text, "The earlier run s/1 has the lowest `loss`, 5.0.");
}

#[test]
fn skip_done_compares_after_migration() {
    #[derive(Config)]
    #[config(moved("learning_rate" => lr), removed("amp", "it is always on"))]
    struct Today {
        lr: f64,
        #[config(default = 0.1, added = 0.0)]
        dropout: f64,
    }
    let root = Folder::with(&[]);
    for text in ["learning_rate: 1.0", "{learning_rate: 2.0, amp: false}"] {
        let layout = run::Layout::new(root.path(""), "old").unwrap();
        layout
            .create(&yaml::<Value>(text).unwrap())
            .unwrap()
            .finish()
            .unwrap();
    }
    let runs = root.path("").display().to_string();
    let outcome = Today::cli().try_parse([
        "-m",
        "lr=1,2",
        "dropout=0,0.1",
        "--dry-run",
        "--skip-done",
        &runs,
    ]);
    let Outcome::Print(text) = outcome.unwrap() else {
        panic!()
    };
    assert_says(
        text,
        "0      1   0.1\n1      2   0\n2      2   0.1\n3 points, and 1 skipped as done",
    );
}

#[test]
fn mistakes_are_found_before_a_search_starts() {
    let root = Folder::with(&[]);
    let mut text = String::new();
    for line in [
        "z=interval(0,1)",
        "layers=interval(1,5)",
        "x=interval(9,10)",
        "x=1",
        "kind.tilt=1,2",
        "x=1,2 --maximize gain",
    ] {
        text += &format!(
            "## {line}\n{}",
            ends_with(
                2,
                objective(&root, &format!("-m {line} --minimize loss --samples 5"))
            )
        );
    }
    text += &ends_with(2, objective(&root, "-m x=1,2 --prune asha"));
    insta::assert_snapshot!(text);
    assert!(!root.path("multirun").exists());
    let typo = ends_with(
        1,
        objective(
            &root,
            "-m x=interval(0,1) --minimize los --samples 50 --sweep-dir s",
        ),
    );
    assert_says(
        typo,
        "no point has logged `los`\n  = help: did you mean `loss`?",
    );
    assert_eq!(points(&root, "s").len(), 3);
}

#[test]
fn a_word_that_fits_only_a_key_or_only_a_flag_is_that() {
    #[derive(Config)]
    struct Declares {
        prune: bool,
    }
    let printed = |outcome: hyperconf::Result<Outcome<Value>>| match outcome.unwrap() {
        Outcome::Print(text) => text,
        _ => panic!(),
    };
    let outcome = Declares::cli().try_parse(["-m", "--prune", "true,false", "--check"]);
    assert!(
        matches!(outcome, Ok(Outcome::Print(text)) if text == "The sweep is valid: 2 points.\n")
    );
    let untyped =
        |text: &str| Value::cli().loader(Value::loader().text(text, hyperconf::Format::Yaml));
    let arguments = [
        "-m",
        "x=interval(0,1)",
        "--samples=3",
        "--minimize",
        "loss",
        "--check",
    ];
    assert_says(
        printed(untyped("x: 0").try_parse(arguments)),
        "The search is valid",
    );
    let both = Declares::cli()
        .try_parse(["-m", "--prune", "asha"])
        .err()
        .unwrap();
    assert_says(
        both.to_string(),
        "write `prune=...` for the key, or `--sweep-prune` for the flag",
    );
}
