//! The Slurm launcher, against scripts that answer as a cluster with accounting does.
//! `tests/outside` has a real cluster, which has no accounting.

use super::*;

/// It takes at most three tasks, and lists them in the file `queue`.
const SBATCH: &str = r#"
for word; do case $word in --array=*) range=${word#--array=};; esac; done
tasks=$(seq "${range%-*}" "${range#*-}")
if [ $(($(cat ../queue | wc -l) + $(echo "$tasks" | wc -l))) -gt 3 ]; then
  echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2
  exit 1
fi
for task in $tasks; do echo "$task PENDING"; done >> ../queue
echo 12
"#;

#[test]
fn resuming_submits_only_what_slurm_does_not_have_and_can_take() {
    let root = Folder::with(&[("queue", "")]);
    install(&root, "sbatch", SBATCH);
    install(&root, "squeue", "cat queue");
    let text = ends_with(
        1,
        spawn(&root, "-m lr=range(5) --launcher slurm --sweep-dir s"),
    );
    assert_says(text, "MaxSubmitJobs limit left out 2 points");
    assert_eq!(read(&root, "queue"), "0 PENDING\n1 PENDING\n2 PENDING\n");

    succeeds(&root, "--run-point s 0");
    root.write("queue", "1 RUNNING\n");
    let table = succeeds(&root, "--resume-sweep s --dry-run");
    assert_says(
        table,
        "0      0   finished\n1      1   running\n2      2   lost\n3      3   queued\n",
    );
    ends_with(1, spawn(&root, "--resume-sweep s"));
    assert_eq!(read(&root, "queue"), "1 RUNNING\n2 PENDING\n3 PENDING\n");

    install(
        &root,
        "squeue",
        "echo 'Unable to contact slurm controller' >&2; exit 1",
    );
    assert_says(is_refused(&root, "--resume-sweep s"), "Unable to contact");
}

#[test]
fn a_long_list_of_tasks_is_split_and_a_throttle_waits_for_live_arrays() {
    let root = Folder::with(&[]);
    install(
        &root,
        "sbatch",
        r#"echo "$@" >> ../calls; wc -l < ../calls"#,
    );
    install(&root, "squeue", "echo '0 RUNNING'");
    install(
        &root,
        "scontrol",
        r#"[ "$1" = --clusters=big ] && echo 'MaxArraySize = 5000'"#,
    );
    let line = "-m x=interval(0,1) --minimize loss --samples 2400 --sweep-dir s --launcher slurm --slurm.throttle 2 --slurm.options --clusters=big";
    let objective = |line| {
        ends_with(
            0,
            command_of(env!("CARGO_BIN_EXE_objective"), &root, line)
                .spawn()
                .unwrap(),
        )
    };
    assert_says(objective(line), "Submitted 2400 points");
    let even = String::from_iter(
        (0..2400)
            .step_by(2)
            .map(|task| format!("echo '{task} PENDING'\n")),
    );
    install(&root, "squeue", &even);
    objective("--resume-sweep s");

    let calls = read(&root, "calls");
    let option = |call: &str, name: &str| {
        call.split(' ')
            .find_map(|word| word.strip_prefix(name))
            .unwrap()
            .to_owned()
    };
    let resumed = Vec::from_iter(
        calls
            .lines()
            .skip(1)
            .map(|call| (option(call, "--array="), option(call, "--dependency="))),
    );
    assert_eq!(
        Vec::from_iter(resumed.iter().map(|call| &call.1)),
        ["afterany:1", "afterany:2"]
    );
    assert!(resumed.iter().all(|call| call.0.len() <= 4096));
    assert_eq!(
        resumed
            .iter()
            .map(|call| call.0.split(',').count())
            .sum::<usize>(),
        1200
    );
}

#[test]
fn the_message_of_a_full_cluster_is_shown_while_sbatch_retries() {
    use std::io::{BufRead, BufReader};

    let root = Folder::with(&[]);
    let waits = "echo 'Slurm temporarily unable to accept job, sleeping and retrying' >&2; until [ -e ../go ] || ! [ -e ../s ]; do sleep 0.05; done";
    install(
        &root,
        "sbatch",
        &format!("{waits}; echo 'Resource temporarily unavailable' >&2; exit 1"),
    );
    let mut launcher = spawn(&root, "-m lr=1,2 --launcher slurm --sweep-dir s");
    let mut lines = BufReader::new(launcher.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.contains("sleeping and retrying")));
    root.write("go", "");
    assert_says(lines.next().unwrap(), "MaxJobCount limit left out 2 points");
    assert_eq!(launcher.wait().unwrap().code(), Some(1));
}
