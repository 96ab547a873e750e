//! Kills and signals, of plain runs and of sweeps.

use std::os::unix::process::CommandExt;

use super::*;

/// Seeded steps at which to kill, in rising order.
fn moments(seed: u64) -> Vec<u64> {
    let hash = hmac_sha256::Hash::hash(&seed.to_le_bytes());
    (0..4)
        .map(|it| it * 8 + u64::from(hash[it as usize] % 8))
        .collect()
}

/// The steps of one process must all come before those of the next.
#[track_caller]
fn assert_one_at_a_time(steps: &[(u64, String)]) {
    let mut turns = Vec::from_iter(steps.chunk_by(|a, b| a.1 == b.1).map(|it| &it[0].1));
    let count = turns.len();
    turns.sort();
    turns.dedup();
    assert_eq!(turns.len(), count, "{steps:?}");
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    let root = Folder::with(&[]);
    succeeds(&root, "lr=0.3 steps=40 name=whole");
    for seed in 0..3 {
        let run = format!("runs/{seed}");
        let mut line = format!("lr=0.3 steps=40 pause=2ms waits=39 name={seed}");
        for moment in moments(seed) {
            let mut child = spawn(&root, &line);
            wait_for_step(&root, &run, moment);
            child.kill().unwrap();
            child.wait().unwrap();
            line = format!("--resume {run}");
        }
        succeeds(&root, &format!("{line} waits=null"));
        assert_eq!(
            read(&root, &format!("{run}/result")),
            read(&root, "runs/whole/result")
        );
        assert_one_at_a_time(&steps(&root, &run));
    }
}

#[test]
fn a_sweep_whose_processes_are_killed_ends_as_an_unbroken_one() {
    let root = Folder::with(&[]);
    succeeds(&root, "-m lr=0.3,0.7 steps=40 --sweep-dir whole");
    let mut launcher = spawn(
        &root,
        "subcommand -m lr=0.3,0.7 steps=40 pause=5ms waits=39 --jobs 2 --sweep-dir s",
    );
    let mut launchers = Vec::new();
    for (turn, moment) in moments(7).into_iter().enumerate() {
        let run = format!("s/{}", turn % 2);
        wait_for_step(&root, &run, moment);
        launcher.kill().unwrap();
        launchers.push(launcher);
        let process = || steps(&root, &run).pop().unwrap().1;
        let killed = process();
        signal("-KILL", &killed);
        // Its supervisor must have recorded that, before the next launcher looks. But an earlier
        // launcher's supervisor may be waiting for the point, and then starts it again at once.
        wait_for(|| {
            read(&root, &format!("{run}/state.json")).contains("signal") || process() != killed
        });
        launcher = spawn(&root, "subcommand --resume-sweep s");
        wait_for(|| process() != killed);
    }
    root.write("go", "");
    ends_with(0, launcher);
    launchers
        .into_iter()
        .for_each(|it| drop(it.wait_with_output()));
    for point in ["0", "1"] {
        assert_eq!(
            read(&root, &format!("s/{point}/result")),
            read(&root, &format!("whole/{point}/result"))
        );
        assert_one_at_a_time(&steps(&root, &format!("s/{point}")));
    }
    assert!(!root.path("runs").exists());
}

#[test]
fn a_point_that_outlives_its_supervisor_is_not_run_beside_itself() {
    let root = Folder::with(&[]);
    succeeds(
        &root,
        "-m lr=1,2,3 waits=1 --launcher slurm --print-script --sweep-dir s",
    );
    for point in ["0", "1"] {
        let mut supervisor = spawn(&root, &format!("--run-point s {point}"));
        wait_for_step(&root, &format!("s/{point}"), 1);
        supervisor.kill().unwrap();
        supervisor.wait().unwrap();
    }
    signal("-KILL", &steps(&root, "s/1")[0].1);
    wait_for(|| {
        succeeds(&root, "--resume-sweep s --dry-run")
            .contains("0      1   running\n1      2   lost\n2      3   queued\n")
    });
    assert_says(is_refused(&root, "--resume s/0"), "another process");

    let resumed = spawn(&root, "--resume-sweep s --launcher local --jobs 3");
    wait_for_step(&root, "s/2", 1);
    root.write("go", "");
    ends_with(0, resumed);
    assert_eq!(steps(&root, "s/0").len(), 4);
    assert_says(read(&root, "s/1/output.log"), "resumed=true");
}

#[test]
fn signals_reach_the_point_through_its_supervisor_and_its_launcher() {
    for (name, status) in [
        ("-USR1", "stopped"),
        ("-TERM", "stopped"),
        ("-INT", "failed: signal 2"),
    ] {
        let root = Folder::with(&[]);
        let launcher = spawn(&root, "-m lr=1,2,3 waits=1 --sweep-dir s");
        wait_for_step(&root, "s/0", 1);
        signal(name, launcher.id());
        assert_says(
            ends_with(130, launcher),
            &format!("0      1   {status}\n1      2   queued"),
        );

        let mut supervisor = spawn(&root, "--run-point s 1");
        wait_for_step(&root, "s/1", 1);
        signal(name, supervisor.id());
        assert!(!supervisor.wait().unwrap().success());
        assert_says(
            succeeds(&root, "--resume-sweep s --dry-run"),
            &format!("1      2   {status}\n"),
        );

        root.write("go", "");
        succeeds(&root, "--resume-sweep s");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_sweep_keeps_its_code_when_the_program_is_rebuilt() {
    let root = Folder::with(&[]);
    assert!(
        command_of("cp", &root, &format!("{PROGRAM} train"))
            .status()
            .unwrap()
            .success()
    );
    let train = |line| {
        command_of(root.path("train"), &root, line)
            .process_group(0)
            .spawn()
            .unwrap()
    };
    ends_with(
        0,
        train("-m lr=5 --launcher slurm --print-script --sweep-dir queued"),
    );
    let launcher = train("-m lr=1,2 waits=1 --sweep-dir s");
    wait_for_step(&root, "s/0", 1);
    install(&root, "rebuilt", "exit 9");
    fs::rename(root.path("bin/rebuilt"), root.path("train")).unwrap();
    root.write("go", "");
    assert_says(ends_with(0, launcher), "2 of 2 points succeeded");
    ends_with(
        0,
        command_of("sh", &root, "SLURM_ARRAY_TASK_ID=0 -- queued/array-0.sh")
            .spawn()
            .unwrap(),
    );
    assert_eq!(recorded_state(&root, "queued/0"), "finished");
}
