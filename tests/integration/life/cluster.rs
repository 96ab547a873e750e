//! Other nodes, other jobs' ranks, and how a run ends.

use std::time::{Duration, SystemTime};

use hyperconf::run::State;

use super::*;

/// Makes the run look as it does from another node, where its lock does not hold. Its last heartbeat was `seconds` ago.
fn run_elsewhere(root: &Folder, run: &str, seconds: u64) {
    root.write(&format!("{run}/state.json"), r#"{"state": "running"}"#);
    let owner = r#"{"host": "node2", "machine": "node2", "job": "slurm  7", "attempt": [0, 0]}"#;
    let file = fs::File::options()
        .write(true)
        .open(root.write(&format!("{run}/owner.json"), owner))
        .unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds))
        .unwrap();
}

#[test]
fn a_run_on_another_node_is_in_use_until_its_heartbeat_stops() {
    let root = Folder::with(&[]);
    succeeds(&root, "");
    run_elsewhere(&root, "runs/run", 10);
    assert_eq!(points(&root, "runs")[0].state(), State::Running);
    for job in ["", "SLURM_JOB_ID=7", "SLURM_JOB_ID=8 SLURM_RESTART_COUNT=1"] {
        assert_says(
            is_refused(&root, &format!("{job} -- --resume run")),
            "on `node2`",
        );
    }
    run_elsewhere(&root, "runs/run", 90);
    assert_eq!(points(&root, "runs")[0].state(), State::Lost);
    succeeds(&root, "--resume run");
    assert!(!root.path("runs/run/owner.json").exists());
}

#[test]
fn a_job_waits_neither_for_its_earlier_life_nor_for_one_that_slurm_has_ended() {
    let root = Folder::with(&[]);
    succeeds(&root, "SLURM_JOB_ID=7 -- lr=2");
    run_elsewhere(&root, "runs/run", 0);
    assert_says(
        succeeds(&root, "SLURM_JOB_ID=7 SLURM_RESTART_COUNT=1 -- lr=2"),
        "Resuming runs/run\n",
    );
    for (state, code) in [("RUNNING", 2), ("COMPLETING", 2), ("TIMEOUT", 0)] {
        run_elsewhere(&root, "runs/run", 0);
        install(&root, "squeue", &format!("echo {state}"));
        ends_with(code, spawn(&root, "SLURM_JOB_ID=8 -- --resume run"));
    }
}

#[test]
fn the_heartbeat_goes_on_and_a_run_that_was_taken_over_writes_no_state() {
    let root = Folder::with(&[]);
    let [beating, replaced] = ["a", "b"].map(|name| spawn(&root, &format!("waits=1 name={name}")));
    ["runs/a", "runs/b"]
        .iter()
        .for_each(|run| wait_for_step(&root, run, 1));
    run_elsewhere(&root, "runs/b", 0);
    let beat = || {
        root.path("runs/a/owner.json")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    // After two beats of the one, the other has had at least one.
    for _ in 0..2 {
        let before = beat();
        wait_for(|| beat() > before);
    }
    root.write("go", "");
    ends_with(0, beating);
    assert_says(ends_with(1, replaced), "another process has taken");
    assert_eq!(recorded_state(&root, "runs/b"), "running");
}

#[test]
fn a_rank_joins_only_its_own_live_leader() {
    let root = Folder::with(&[]);
    let rank = |job: &str, rank: u32, line: &str| {
        spawn(&root, &format!("MASTER_PORT=1 {job} RANK={rank} -- {line}"))
    };
    // The first leader dies before its other rank has come, and the second is alive on another machine.
    let mut dead = rank("WORLD_SIZE=2 MASTER_ADDR=a", 0, "name=dead waits=1");
    let other = rank("WORLD_SIZE=2 MASTER_ADDR=b", 0, "name=other waits=1");
    ["runs/dead", "runs/other"]
        .iter()
        .for_each(|run| wait_for_step(&root, run, 1));
    dead.kill().and_then(|()| dead.wait()).unwrap();
    let early = rank("WORLD_SIZE=2 MASTER_ADDR=a", 1, "name=own");
    std::thread::sleep(Duration::from_millis(300));
    ends_with(0, rank("WORLD_SIZE=2 MASTER_ADDR=a", 0, "name=own"));
    assert_says(ends_with(0, early), "dir=runs/own rank=1");

    let more =
        [3, 2, 1, 0].map(|number| rank("WORLD_SIZE=4 MASTER_ADDR=a", number, "--resume own"));
    more.into_iter()
        .for_each(|child| assert_says(ends_with(0, child), "resumed=true"));
    root.write("go", "");
    ends_with(0, other);
}

#[test]
fn a_rank_that_is_not_known_is_an_error() {
    let root = Folder::with(&[]);
    for (variables, words) in [
        (
            "WORLD_SIZE=4 NODE_RANK=1 LOCAL_RANK=0",
            "set `RANK`, or both",
        ),
        ("WORLD_SIZE=4 LOCAL_RANK=1", "set `RANK`, or both"),
        ("WORLD_SIZE=2 RANK=2", "rank 2 of a job that has only 2"),
        ("WORLD_SIZE=two RANK=0", "`WORLD_SIZE` must be"),
    ] {
        assert_says(
            is_refused(&root, &format!("MASTER_PORT=1 {variables} -- ")),
            words,
        );
    }
}

#[test]
fn term_ends_a_program_that_has_never_asked() {
    use std::os::unix::process::ExitStatusExt;

    let root = Folder::with(&[("hold.a", "")]);
    let mut child = command_of(env!("CARGO_BIN_EXE_objective"), &root, "--run-name a")
        .spawn()
        .unwrap();
    wait_for(|| root.path("runs/a/state.json").exists());
    signal("-TERM", child.id());
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn gpus_from_the_config_open_no_second_run() {
    let root = Folder::with(&[]);
    for line in [
        "gpus=1 out=${now:%f}",
        "--resume run steps=6",
        "-m gpus=[1] token=abc --sweep-dir s",
    ] {
        let text = succeeds(&root, &format!("CUDA_VISIBLE_DEVICES=4,6 -- {line}"))
            + &read(&root, "s/0/output.log");
        assert_says(&text, r#"sees Ok("6")"#);
        assert_says(&text, &format!("resumed={}", line.contains("--resume")));
    }
    assert_says(read(&root, "s/0/output.log"), "token=Some(3)");
    assert!(root.path("runs/run/snapshots/2").exists());
    assert!(
        ["runs/run_2", "runs/run/snapshots/3", "s/0/snapshots/2"]
            .iter()
            .all(|name| !root.path(name).exists())
    );
}

#[test]
fn each_printed_command_works_in_a_shell() {
    let root = Folder::with(&[]);
    let mut launcher = command_of(
        env!("CARGO_BIN_EXE_builds"),
        &root,
        "FAILS_ABOVE=1 -- -m cost=1,2",
    );
    let text = ends_with(
        1,
        launcher.arg("--sweep-dir=-it's a\t$(dir)").spawn().unwrap(),
    );
    for start in ["To repeat it: ", "Run the rest with "] {
        let command = text.split_once(start).unwrap().1.lines().next().unwrap();
        ends_with(
            0,
            command_of("bash", &root, "-c")
                .arg(command)
                .spawn()
                .unwrap(),
        );
    }
}
