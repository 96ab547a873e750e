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
