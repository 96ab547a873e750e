//! Inputs, frozen settings, forks, evaluations, and sweeps that go by a mean.

use hyperconf::run::State;
use hyperconf::{Config, Value};

use super::*;

#[track_caller]
fn paper(code: i32, root: &Folder, line: &str) -> String {
    ends_with(
        code,
        command_of(env!("CARGO_BIN_EXE_paper"), root, line)
            .spawn()
            .unwrap(),
    )
}

fn with_data() -> Folder {
    Folder::with(&[("data/a.txt", "one"), ("data/inner/b.txt", "two")])
}

pub(super) fn record(root: &Folder, run: &str, start: u64) -> Value {
    Value::from_file(root.path(&format!("{run}/snapshots/{start}/record.json"))).unwrap()
}

#[test]
fn a_changed_input_stops_a_resume_and_a_moved_one_does_not() {
    let root = with_data();
    paper(0, &root, "--run-name a");
    fs::rename(root.path("data"), root.path("moved")).unwrap();
    assert_says(
        paper(2, &root, "--resume a"),
        "`data` is an input, and `data` cannot be read",
    );
    fs::create_dir(root.path("moved/empty")).unwrap();
    std::os::unix::fs::symlink(".", root.path("moved/loop")).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    paper(0, &root, "--resume a data=moved");
    assert!(points(&root, "runs")[0].changed().is_empty());

    // Neither its size nor its time of writing gives the change away.
    let (file, written) = (
        root.path("moved/a.txt"),
        root.path("moved/a.txt")
            .metadata()
            .unwrap()
            .modified()
            .unwrap(),
    );
    fs::write(&file, "uno").unwrap();
    fs::File::open(&file)
        .unwrap()
        .set_modified(written)
        .unwrap();
    assert_says(
        paper(2, &root, "--resume a"),
        "the contents of an input have changed",
    );
    assert!(!root.path("runs/a/snapshots/3").exists());
    paper(0, &root, "--resume a --accept inputs");
    assert_eq!(record(&root, "runs/a", 3)["accepted"][0], "inputs");
    assert_eq!(points(&root, "runs")[0].changed()["data"].len(), 2);
}

#[test]
fn an_unchanged_file_is_not_read_again() {
    let root = with_data();
    std::thread::sleep(std::time::Duration::from_millis(30));
    paper(0, &root, "data=data/a.txt --run-name a");
    // If the next start takes the hash from the cache, it gets this one.
    let entries = fs::read_dir(root.path("runs/.inputs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let cache = entries
        .into_iter()
        .find(|path| path.extension().is_none())
        .unwrap();
    fs::write(
        &cache,
        [&fs::read(&cache).unwrap()[..32], &[0; 32]].concat(),
    )
    .unwrap();
    paper(0, &root, "data=data/a.txt --run-name b");
    assert_eq!(
        record(&root, "runs/b", 1)["inputs"]["data"],
        &*format!("blake3:{}", "0".repeat(64))
    );
}

#[test]
fn a_run_is_done_only_for_the_same_data() {
    let (root, line) = (with_data(), "-m lr=1,2 --skip-done runs --dry-run");
    paper(0, &root, "--run-name a");
    paper(0, &root, "--from a lr=2");
    fs::rename(root.path("data"), root.path("moved")).unwrap();
    assert_says(
        paper(0, &root, &format!("{line} data=moved")),
        "1 point, and 1 skipped as done",
    );
    root.write("moved/new.txt", "");
    assert!(!paper(0, &root, &format!("{line} data=moved")).contains("skipped"));
}

#[test]
fn a_point_refuses_data_that_has_changed_since_its_sweep_began() {
    let root = with_data();
    paper(1, &root, "-m lr=9 seed=0,1 --sweep-dir grid");
    root.write("data/a.txt", "other");
    assert_says(
        paper(2, &root, "--resume-sweep grid"),
        "the input `data` has changed or moved",
    );
    paper(2, &root, "--run-point grid 1");
    assert_says(
        read(&root, "grid/1/output.log"),
        "the contents of an input have changed",
    );
}

#[test]
fn a_frozen_setting_changes_only_in_a_fork() {
    let root = with_data();
    paper(0, &root, "--run-name a seed=3 out=${hydra:run.dir}");
    assert_says(
        paper(2, &root, "--resume a model.width=9 lr=2"),
        "~ model.width: 8 -> 9",
    );
    paper(0, &root, "--resume a model.width=8 lr=2");
    assert_says(
        paper(0, &root, "--from a model.width=9 --print-config"),
        "seed: 3",
    );
    paper(0, &root, "--from runs/a model.width=9 --run-name b");
    let fork = &points(&root, "runs")[1];
    assert_eq!(
        ["lr", "seed", "model.width"].map(|key| setting(fork, key)),
        [2.0, 3.0, 9.0]
    );
    assert!(
        fork.settings().unwrap()["out"]
            .as_str()
            .unwrap()
            .ends_with("runs/b")
    );
    assert_eq!(read(&root, "runs/b/parent"), "runs/a");

    fs::rename(root.path("runs"), root.path("old")).unwrap();
    paper(0, &root, "--resume old/b");
    assert_eq!(read(&root, "old/b/parent"), "old/a");
    assert_says(paper(2, &root, "--from old/a --resume old/b"), "only one");
}

#[test]
fn an_evaluation_adds_metrics_and_nothing_else() {
    let root = with_data();
    paper(0, &root, "--run-name a lr=2");
    let evaluation = run::open(root.path("runs/a")).unwrap();
    evaluation.log(1, [("test", 0.5)]).unwrap();
    paper(0, &root, "--resume a");
    evaluation.log(0, [("test", 0.25), ("score", 7.0)]).unwrap();
    assert_eq!(evaluation.config::<Value>().unwrap()["lr"], 2.0);

    let run = &points(&root, "runs")[0];
    assert_eq!(run.history("test").unwrap(), [(0, 0.25), (1, 0.5)]);
    assert_eq!(
        [run.metric("test"), run.metric("score")],
        [Some(0.5), Some(-2.0)]
    );
    assert_eq!(run.history("score").unwrap().len(), 6);
    assert!(run.state() == State::Finished && !root.path("runs/a/snapshots/3").exists());
    assert_says(
        read(&root, "runs/a/evaluations/1/evaluation.json"),
        "\"binary\"",
    );
    assert!(run::open(root.path("runs")).is_err());
}

#[test]
fn an_evaluation_beside_a_live_run_loses_nothing() {
    let root = Folder::with(&[]);
    let run = run::Layout::new(root.path(""), "a")
        .unwrap()
        .create(&Value::default())
        .unwrap();
    run.log(0, [("loss", 1.0)]).unwrap();
    run::open(run.dir())
        .unwrap()
        .log(0, [("test", 2.0)])
        .unwrap();
    run.log(1, [("loss", 3.0)]).unwrap();
    assert_eq!(points(&root, "")[0].state(), State::Running);
    run.finish().unwrap();
    assert_eq!(
        Vec::from_iter(points(&root, "")[0].metrics()),
        [("loss", 3.0), ("test", 2.0)]
    );
}

#[test]
fn the_best_point_has_the_best_mean_of_all_its_seeds() {
    let root = with_data();
    let grid = paper(
        1,
        &root,
        "-m lr=1,2,9 seed=0,1 --maximize max(score) --mean-over seed",
    );
    assert_says(
        &grid,
        "The points 2, 3 have the highest mean `max(score)`, 2.5 ± 0.70711.",
    );
    assert_says(&grid, "only 1 of 2");
    assert_says(&grid, " --reproduce ");
    let by_last = paper(0, &root, "-m lr=1,2 --maximize score");
    assert_says(&by_last, "Each `score` is the last that was logged");
    assert_says(&by_last, "Point 0 has the highest `score`, -1.0.");
    assert_says(
        paper(2, &root, "-m lr=1,2 --mean-over seed"),
        "it is no axis",
    );
    assert_says(
        paper(
            2,
            &root,
            "-m lr=1,2 seed=0,1 --zip lr,seed --mean-over seed",
        ),
        "it is zipped",
    );
}

#[test]
fn a_search_runs_each_sample_with_every_seed() {
    let root = with_data();
    paper(
        0,
        &root,
        "-m seed=range(2,5) lr=interval(0,8) --maximize max(score) --mean-over seed --samples 11 --jobs 2 --sweep-dir search",
    );
    let table = paper(0, &root, "--resume-sweep search --samples 12");
    let runs = Vec::from_iter(
        points(&root, "search")
            .iter()
            .map(|run| (setting(run, "lr"), setting(run, "seed"))),
    );
    let rates = Vec::from_iter(runs.iter().step_by(3).map(|(lr, _)| *lr));
    assert_eq!(
        runs,
        Vec::from_iter(
            rates
                .iter()
                .flat_map(|&lr| [2.0, 3.0, 4.0].map(|seed| (lr, seed)))
        )
    );
    let best = (0..12)
        .max_by(|&a, &b| rates[a].total_cmp(&rates[b]))
        .unwrap()
        * 3;
    assert_says(
        table,
        &format!(
            "The points {best}, {}, {} have the highest mean",
            best + 1,
            best + 2
        ),
    );
}
