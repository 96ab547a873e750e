//! `--resume`, and the flags of `start`.

use hyperconf::{Config, Outcome};

use super::*;

#[test]
fn a_run_resumes_with_its_own_config_and_what_is_given() {
    let root = Folder::with(&[("a.yaml", "lr: 0.25\ntags: [x]"), ("b.yaml", "steps: 8")]);
    assert_says(
        succeeds(&root, "-c a.yaml tags+=[y] --run-name a"),
        "Starting runs/a\n",
    );
    assert_says(succeeds(&root, "--run-name a"), "Starting runs/a_2\n");
    fs::remove_file(root.path("a.yaml")).unwrap();

    let text = succeeds(
        &root,
        "APP_LR=9 APP_STEPS=4 LOCAL_RANK=3 -- --resume runs/a steps=6 pause=1ms",
    );
    insta::assert_snapshot!(text);
    assert_says(succeeds(&root, "--resume a -c b.yaml"), "~ steps: 6 -> 8\n");
    assert_eq!(
        Vec::from_iter(steps(&root, "runs/a").iter().map(|it| it.0)),
        Vec::from_iter(0..8)
    );
    assert_says(
        succeeds(&root, "--resume a --print-config"),
        "lr: 0.25\nsteps: 8\n",
    );
    assert!(!root.path("runs/a/snapshots/4").exists());

    assert_says(
        succeeds(&root, "--resume runs/a_2/snapshots/1/config.yaml"),
        "dir=runs/a_2 ",
    );
    assert_says(
        is_refused(&root, "--resume runs/a/snapshots/1"),
        "not the last snapshot",
    );
    assert_says(
        succeeds(&root, "-c runs/a/snapshots/2/config.yaml"),
        "dir=runs/run rank=0 resumed=false lr=0.25",
    );
    assert_says(
        is_refused(&root, "--resume runs"),
        "no run to resume in `runs`",
    );
    assert_says(
        is_refused(&root, "--resume a --run-name b"),
        "move its folder",
    );
    assert_says(
        is_refused(&root, "-m lr=1,2 --run-name b"),
        "for a single run",
    );
}

#[test]
fn a_secret_is_given_again_and_never_written() {
    let root = Folder::with(&[]);
    succeeds(&root, "token=hunter2");
    assert_says(
        succeeds(&root, "APP_TOKEN=hunter22 -- --resume run"),
        "token=Some(8)",
    );
    assert_says(
        succeeds(&root, "--resume run token=hunter222"),
        "token=Some(9)",
    );
    for file in ["1/record.json", "2/config.yaml", "3/record.json"] {
        assert!(!read(&root, &format!("runs/run/snapshots/{file}")).contains("hunter"));
    }
}

#[test]
fn a_change_must_come_with_the_values_that_came_from_it() {
    let root = Folder::with(&[("a.yaml", "out: at-${lr}\ntags: ['${out}']")]);
    succeeds(&root, "-c a.yaml");
    assert!(!succeeds(&root, "--resume run steps=5").contains("warning"));
    let text = is_refused(&root, "--resume run lr=2");
    assert_says(&text, "`out` came from `at-${lr}`, and `lr` has changed");
    assert_says(&text, "`tags[0]` came from `${out}`");
    assert!(!succeeds(&root, "--resume run lr=3 out=mine tags=[]").contains("warning"));
    assert!(!succeeds(&root, "--resume run lr=4").contains("warning"));
}

#[test]
fn a_copied_run_resumes_where_it_is() {
    let root = Folder::with(&[]);
    assert_says(
        succeeds(&root, "out=${hydra:run.dir}/images"),
        "/runs/run/images",
    );
    assert!(
        command_of("cp", &root, "-r runs/run copy")
            .status()
            .unwrap()
            .success()
    );
    for steps in [6, 7] {
        assert_says(
            succeeds(&root, &format!("--resume copy steps={steps}")),
            "/copy/images\") local",
        );
    }
    assert_eq!(
        (steps(&root, "runs/run").len(), steps(&root, "copy").len()),
        (4, 7)
    );
}

#[test]
fn one_process_at_a_time_has_a_run_and_a_signal_stops_it() {
    let root = Folder::with(&[]);
    for (name, number, code) in [
        (
            "a",
            "-USR1",
            128 + if cfg!(target_os = "linux") { 10 } else { 30 },
        ),
        ("b", "-TERM", 143),
    ] {
        let child = spawn(&root, &format!("waits=1 name={name}"));
        wait_for_step(&root, &format!("runs/{name}"), 1);
        assert_says(
            is_refused(&root, &format!("--resume {name}")),
            "another process is running it",
        );
        signal(number, child.id());
        ends_with(code, child);
        assert_eq!(recorded_state(&root, &format!("runs/{name}")), "stopped");
    }
    succeeds(&root, "--resume a");
    assert_eq!(
        (
            steps(&root, "runs/a").len(),
            recorded_state(&root, "runs/a")
        ),
        (4, "finished".into())
    );
    ends_with(1, spawn(&root, "fails=2 name=c"));
    assert_eq!(recorded_state(&root, "runs/c"), "failed");
}

#[test]
fn the_flags_of_a_run_exist_only_under_start_and_never_hide_a_key() {
    #[derive(Config, Debug)]
    struct Old {
        #[config(default)]
        resume: bool,
    }
    let root = Folder::with(&[]);
    let start = |arguments: &[&str]| Old::cli().try_start(root.path("runs"), arguments);
    assert!(matches!(Old::cli().try_parse(["--resume"]), Ok(Outcome::Run(it)) if it.resume));
    assert!(Old::cli().try_parse(["--run-name", "a"]).is_err());
    assert_says(
        start(&["--resume", "a"]).unwrap_err().to_string(),
        "write `resume=...` for the key, or `--run-resume`",
    );
    assert!(matches!(start(&["--help"]), Ok(Outcome::Print(text)) if text.contains("--run-name")));
    assert!(!root.path("runs").exists());

    let Outcome::Start(_, run) = start(&["resume=true"]).unwrap() else {
        panic!()
    };
    let dir = run.dir().to_str().unwrap();
    assert!(start(&["--run-resume", dir]).is_err());
    run.clone().finish().unwrap();
    assert!(
        matches!(start(&["--run-resume", dir]), Ok(Outcome::Start(it, run)) if it.resume && run.is_resumed())
    );
    assert_says(
        Old::cli()
            .try_start("gs://bucket/runs", [""; 0])
            .unwrap_err()
            .to_string(),
        "must be on a disk",
    );
}

#[test]
fn a_run_resumes_after_its_struct_has_changed() {
    #[derive(Config)]
    struct Before {
        learning_rate: f64,
    }
    #[derive(Config)]
    #[config(moved("learning_rate" => lr))]
    struct After {
        lr: f64,
        #[config(default = 0.1, added = 0.0)]
        dropout: f64,
    }
    let root = Folder::with(&[]);
    Before::cli()
        .try_start(root.path(""), ["learning_rate=2", "--run-name=a"])
        .unwrap();
    let Outcome::Start(after, run) = After::cli()
        .try_start(root.path(""), ["--resume=a"])
        .unwrap()
    else {
        panic!()
    };
    assert_eq!((after.lr, after.dropout), (2.0, 0.0));
    assert!(run.changes().unwrap().is_empty() && after.warnings().is_empty());
}

#[test]
fn a_refusal_by_git_is_a_warning() {
    let root = Folder::with(&[]);
    install(
        &root,
        "git",
        "echo 'fatal: detected dubious ownership; see safe.directory' >&2; exit 128",
    );
    assert_says(
        succeeds(&root, ""),
        "the snapshot has no commit, since `git` failed\n  = note: fatal: detected dubious",
    );
}

#[test]
fn a_repeated_run_keeps_out_of_the_first_ones_folder() {
    let root = Folder::with(&[(
        "a.yaml",
        "out: ${hydra:runtime.output_dir}/\\${x}\ntags: ['${out}', 'at-${lr}']",
    )]);
    succeeds(&root, "-c a.yaml");
    succeeds(&root, "-c a.yaml -m steps=1,2 --sweep-dir sweep");
    for (file, name) in [
        ("runs/run/snapshots/1", "b"),
        ("sweep/1", "c"),
        ("runs/b/snapshots/1", "d"),
    ] {
        let text = succeeds(&root, &format!("-c {file}/config.yaml name={name}"));
        assert_eq!(
            text.matches(&format!("/runs/{name}/${{x}}\"")).count(),
            2,
            "{text}"
        );
        assert!(!text.contains("warning"), "{text}");
    }
    succeeds(
        &root,
        "-c sweep/1/config.yaml -m steps=3,4 --sweep-dir again",
    );
    assert_says(read(&root, "again/0/config.yaml"), "/again/0/");
    assert_says(
        succeeds(
            &root,
            "-c a.yaml -m steps=1,3,5 --skip-done sweep again --dry-run",
        ),
        "1 point, and 2 skipped as done",
    );

    let text = succeeds(&root, "-c runs/run/snapshots/1/config.yaml lr=2 out=mine");
    assert_says(&text, r#"tags=["mine", "at-2.0"] out=Some("mine")"#);
}

#[test]
fn what_cannot_take_effect_under_start_is_pointed_out() {
    let root = Folder::with(&[]);
    let text = is_refused(&root, "hydra.run.dir=mine");
    assert_says(&text, "`hydra.run.dir` is not supported");
    assert_says(&text, "--run-name");
    assert_says(is_refused(&root, "--resum run"), "did you mean `--resume`?");
    assert_says(
        is_refused(&root, "lr=log_uniform(1e-5,1)"),
        "use `--multirun`",
    );
    assert_says(
        is_refused(&root, "--cfg-options lr=1"),
        "leave the flag out",
    );
}

#[test]
fn resuming_says_why_a_group_or_an_old_key_is_refused() {
    #[derive(Config, Debug)]
    struct Before {
        size: String,
        lr: f64,
    }
    #[derive(Config, Debug)]
    struct After {
        size: String,
        run_name: Option<String>,
    }
    let root = Folder::with(&[
        ("main.yaml", "defaults: [{size: small}, {experiment: null}]"),
        ("size/small.yaml", "# @package _global_\nsize: small\nlr: 1"),
        ("size/large.yaml", "# @package _global_\nsize: large\nlr: 2"),
        ("experiment/fast.yaml", "# @package _global_\nlr: 3"),
    ]);
    let start = |arguments: &[&str]| {
        Before::cli()
            .file(root.path("main.yaml"))
            .try_start(root.path("runs"), arguments)
    };
    start(&["--run-name=a"]).unwrap();
    let error = start(&["--resume=a", "experiment=fast"]).unwrap_err();
    assert_says(
        error.to_string(),
        "the group `experiment` cannot be chosen on resuming",
    );
    let Ok(Outcome::Start(config, run)) = start(&["--resume=a", "size=large"]) else {
        panic!("it did not start")
    };
    assert_eq!((&*config.size, config.lr), ("large", 1.0));
    assert_says(
        run.warnings()[0].message(),
        "the group `size` cannot be chosen",
    );
    drop(run);

    let error = After::cli()
        .try_start(root.path("runs"), ["--resume=a"])
        .unwrap_err();
    assert_says(error.to_string(), "`#[config(moved(..))]`");
    let Ok(Outcome::Print(help)) = After::cli().try_start(root.path("runs"), ["--help"]) else {
        panic!("it gave no help")
    };
    assert_says(help, "--run-run-name NAME");
}

#[test]
fn a_resume_may_not_change_what_python_has_computed_from() {
    let root = Folder::with(&[("a.py", "steps = 2\nlr = 1 / steps")]);
    succeeds(&root, "-c a.py --run-name a");
    succeeds(&root, "--resume a");
    for line in [
        "--resume a steps=4",
        "-c runs/a/snapshots/2/config.yaml steps=4",
    ] {
        assert_says(is_refused(&root, line), "give `lr=...` too");
    }
    assert_says(
        succeeds(&root, "--resume a steps=4 lr=0.5"),
        "~ steps: 2 -> 4",
    );
}
