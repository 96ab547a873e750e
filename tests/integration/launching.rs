//! Sweeps, run as real processes.

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::support::*;

fn launcher(root: &Folder, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sweep_point"));
    command
        .args(arguments.split(' '))
        .current_dir(root.path(""))
        .env_remove("CUDA_VISIBLE_DEVICES");
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// The exit code, and all that was printed.
fn finish(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (
        output.status.code(),
        String::from_utf8([output.stderr, output.stdout].concat()).unwrap(),
    )
}

fn run(root: &Folder, arguments: &str) -> (Option<i32>, String) {
    finish(launcher(root, arguments).spawn().unwrap())
}

fn read(root: &Folder, name: &str) -> String {
    fs::read_to_string(root.path(name)).unwrap_or_default()
}

/// The `n` of each task that has started, sorted.
fn starts(root: &Folder) -> Vec<u32> {
    let mut all = Vec::from_iter(
        read(root, "starts")
            .lines()
            .map(|it| it.split(' ').next().unwrap().parse().unwrap()),
    );
    all.sort_unstable();
    all
}

fn all_text(folder: &std::path::Path) -> String {
    let text = |path: std::path::PathBuf| {
        if path.is_dir() {
            all_text(&path)
        } else {
            fs::read_to_string(path).unwrap()
        }
    };
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| text(entry.unwrap().path()))
        .collect()
}

#[test]
fn a_failing_point_stops_no_other_and_is_all_that_resuming_runs() {
    let root = Folder::with(&[]);
    let (code, text) = run(&root, "-m n=range(4) fails=1 --jobs 2 --sweep-dir s");
    assert_eq!((code, starts(&root)), (Some(1), vec![0, 1, 2, 3]));
    insta::assert_snapshot!(text.replace(env!("CARGO_BIN_EXE_sweep_point"), "sweep_point"));
    assert_says(
        read(&root, "s/1/output.log"),
        "output=None\nout of memory\n",
    );
    assert_says(
        read(&root, "s/1/state.json"),
        "\"failed\",\n  \"exit_code\": 3\n",
    );
    assert_eq!(run(&root, "--run-point s 1").0, Some(3));

    root.write("mended", "");
    let (code, text) = run(&root, "--resume-sweep s");
    assert_eq!(
        (code, starts(&root)),
        (Some(0), vec![0, 1, 1, 1, 2, 3]),
        "{text}"
    );
    assert_eq!(run(&root, "--run-point s 0").0, Some(0));
    assert_says(run(&root, "--run-point s 4").1, "there is no point 4");
    assert_says(run(&root, "-m n=9 --sweep-dir s").1, "1 point, in s_2");
}

#[test]
fn nothing_starts_or_is_written_if_the_last_point_is_bad() {
    let root = Folder::with(&[]);
    assert_eq!(run(&root, "-m n=1,2,-3").0, Some(2));
    assert_eq!(fs::read_dir(root.path("")).unwrap().count(), 0);
}

#[test]
fn a_point_runs_from_its_saved_config_in_its_slot() {
    let root = Folder::with(&[("task.yaml", "note: first\noutput: ${hydra:run.dir}")]);
    let child = launcher(
        &root,
        "-c task.yaml -m n=0,1,2 waits=0 --gpus 5,7 --sweep-dir s",
    )
    .spawn()
    .unwrap();
    wait_for(|| starts(&root) == [0, 1]);
    root.write("task.yaml", "note: edited");
    root.write("go", "");
    assert_eq!(finish(child).0, Some(0));
    assert_says(read(&root, "s/0/output.log"), "gpu=5");
    assert_says(read(&root, "s/1/output.log"), "gpu=7");
    assert_says(read(&root, "s/2/output.log"), "note=first");
    assert_says(read(&root, "s/2/output.log"), "s/2\")");

    fs::remove_file(root.path("s/2/state.json")).unwrap();
    let mut elsewhere = launcher(&root, "--run-point . 2");
    assert_eq!(
        finish(
            elsewhere
                .current_dir(root.path("s"))
                .env("NOTE", "later")
                .spawn()
                .unwrap()
        )
        .0,
        Some(0)
    );
    assert_eq!(
        (
            starts(&root),
            read(&root, "s/2/output.log").matches("note=first").count()
        ),
        (vec![0, 1, 2, 2], 2)
    );
}

#[test]
fn secrets_reach_the_points_and_are_never_written() {
    let root = Folder::with(&[("secret.yaml", "token: hunter22")]);
    let (_, text) = run(&root, "-m n=0,1 fails=1 token=hunter2 --sweep-dir s");
    assert_says(read(&root, "s/0/output.log"), "token=Some(7)");
    assert_says(
        run(&root, "--resume-sweep s").1,
        "`token` was saved as a mask",
    );
    run(&root, "--resume-sweep s -c secret.yaml");
    run(&root, "--run-point s 1 token=hunter222");
    let lengths = Vec::from_iter(
        read(&root, "s/1/output.log")
            .split("token=Some(")
            .skip(1)
            .map(|it| it[..1].to_owned()),
    );
    assert_eq!(lengths, ["7", "8", "9"]);
    assert!(!(text + &all_text(&root.path("s"))).contains("hunter"));
}

#[test]
#[cfg(unix)]
fn an_interrupt_stops_the_children_and_starts_no_more() {
    let root = Folder::with(&[]);
    let child = launcher(&root, "-m n=range(5) waits=1 --jobs 2 --sweep-dir s")
        .spawn()
        .unwrap();
    wait_for(|| starts(&root) == [0, 1, 2]);
    assert!(signal("-INT", child.id()));
    let (code, text) = finish(child);
    assert_eq!((code, starts(&root)), (Some(130), vec![0, 1, 2]));
    assert_says(
        text,
        "0      0  finished\n1      1  failed: signal 2\n2      2  failed: signal 2\n3      3  queued\n",
    );
    assert!(
        read(&root, "starts")
            .lines()
            .all(|line| !signal("-0", line.split(' ').nth(1).unwrap()))
    );
}

#[test]
#[cfg(unix)]
fn after_the_launcher_is_killed_resuming_runs_each_point_once() {
    let root = Folder::with(&[]);
    let mut child = launcher(&root, "-m n=range(5) waits=1 --jobs 2 --sweep-dir s")
        .spawn()
        .unwrap();
    wait_for(|| starts(&root) == [0, 1, 2]);
    child.kill().unwrap();
    child.wait().unwrap();

    // Points 1 and 2 are still running, so only the third slot can start one.
    let resumed = launcher(&root, "--resume-sweep s --jobs 3")
        .spawn()
        .unwrap();
    wait_for(|| starts(&root).contains(&3));
    root.write("go", "");
    let (code, text) = finish(resumed);
    assert_eq!(
        (code, starts(&root)),
        (Some(0), vec![0, 1, 2, 3, 4]),
        "{text}"
    );
}

#[test]
#[cfg(unix)]
fn a_printed_slurm_script_holds_no_value_as_code() {
    let root = Folder::with(&[]);
    let dir = "it's\n$(touch\tbroken)";
    let slurm = "--launcher slurm --slurm.partition gpu --slurm.time 1-00:00:01 --slurm.memory 16gb --slurm.gpus 2 --slurm.throttle 4";
    let more = "--slurm.options --qos=high --slurm.max-array-size 3 --print-script";
    let (code, text) = run(
        &root,
        &format!("-m n=range(5) note=$(id) {slurm} {more} --sweep-dir {dir}"),
    );
    assert_eq!((code, starts(&root)), (Some(0), vec![]), "{text}");
    assert_says(
        &text,
        r#"job=$(sbatch --parsable --dependency="afterany:${job%%;*}" array-3.sh)"#,
    );
    let scripts =
        read(&root, &format!("{dir}/array-0.sh")) + &read(&root, &format!("{dir}/array-3.sh"));
    let options = Vec::from_iter(
        scripts
            .lines()
            .filter_map(|line| line.strip_prefix("#SBATCH ")),
    );
    assert_eq!(
        options[..8].join(" "),
        "--array=0-2%4 --export=ALL --output=slurm-%A_%a.out --partition=gpu --time=1441 --mem=16G --gres=gpu:2 --qos=high"
    );
    assert_eq!(options[8], "--array=0-1%4");
    assert!(!(scripts.clone() + &text).contains("$(id)"));
    assert_says(&text, r"5 points, in it's\n$(touch\tbroken)");

    for (script, task) in [("array-3.sh", "1"), ("array-0.sh", "1")] {
        let mut shell = Command::new("sh");
        assert!(
            shell
                .arg(script)
                .current_dir(root.path(dir))
                .env("SLURM_ARRAY_TASK_ID", task)
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(starts(&root), [1, 4]);
    assert_says(read(&root, &format!("{dir}/4/output.log")), "note=$(id)");
    assert!(!root.path(dir).join("broken").exists());
    run(&root, &format!("--resume-sweep {dir} --print-script"));
    assert_says(
        read(&root, &format!("{dir}/array-0.sh")),
        "#SBATCH --array=0,2%4\n",
    );
}

#[test]
fn version_1_of_a_sweeps_folder_resumes() {
    let root = Folder::with(&[]);
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/sweep-v1");
    for name in [
        "sweep.json",
        "0/config.yaml",
        "0/point.json",
        "0/status.json",
        "1/config.yaml",
        "1/point.json",
        "1/status.json",
    ] {
        root.write(
            &format!("s/{name}"),
            fs::read(format!("{sample}/{name}")).unwrap(),
        );
    }
    assert_says(
        run(&root, "--resume-sweep s --dry-run").1,
        "0      10  finished\n1      11  failed: signal 9\n",
    );
    assert_eq!(
        (run(&root, "--resume-sweep s token=abc").0, starts(&root)),
        (Some(0), vec![11])
    );
    assert_says(read(&root, "s/1/output.log"), "note= token=Some(3) gpu=4");
}

#[test]
fn a_program_prints_twenty_warnings_and_counts_the_rest() {
    let keys = String::from_iter((0..25).map(|number| format!("key{number}: 1\n")));
    let root = Folder::with(&[("many.yaml", &keys)]);
    for mode in ["--check", "-m"] {
        let (code, text) = run(&root, &format!("-c many.yaml --lenient n=1 {mode}"));
        assert_eq!((code, text.matches("warning:").count()), (Some(0), 20));
        assert_says(text, "... and 5 more, 25 in all\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_sweep_resumes_from_a_folder_whose_name_is_not_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let root = Folder::with(&[]);
    run(&root, "-m n=0,1 fails=1 --sweep-dir s");
    let moved = root.path("").join(OsStr::from_bytes(b"caf\xe9"));
    fs::rename(root.path("s"), moved).unwrap();
    root.write("mended", "");
    let mut resume = launcher(&root, "--jobs 1");
    resume.arg(OsStr::from_bytes(b"--resume-sweep=caf\xe9"));
    let (code, text) = finish(resume.spawn().unwrap());
    assert_eq!((code, starts(&root)), (Some(0), vec![0, 1, 1]), "{text}");
}
