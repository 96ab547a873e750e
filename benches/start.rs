//! What `start` and its record cost, in this repository and with a large input.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use hyperconf::Config;

/// This program is also the one that is started.
#[derive(Config)]
struct Job {
    #[config(input)]
    data: Option<PathBuf>,
}

const RUNS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/start");

/// The median of this many `rounds`, in milliseconds.
fn time(rounds: usize, argument: &str, has_git: bool) -> f64 {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg(argument)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.envs((!has_git).then_some(("PATH", "")));
    let once = |_| {
        let start = Instant::now();
        assert!(command.status().unwrap().success());
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times = Vec::from_iter((0..rounds).map(once));
    times.sort_by(f64::total_cmp);
    times[rounds / 2]
}

fn main() {
    if std::env::args()
        .nth(1)
        .is_some_and(|first| first != "--bench")
    {
        return Job::cli().start(RUNS).1.finish().unwrap();
    }
    let _ = fs::remove_dir_all(RUNS);
    let [check, bare, whole] = [("--check", true), ("data=null", false), ("data=null", true)]
        .map(|(word, has_git)| time(21, word, has_git));
    println!(
        "a process with no run: {check:.1} ms; a run with no git: {bare:.1} ms; a run in this repository: {whole:.1} ms"
    );
    println!(
        "the record of the repository makes a start take {:.1} times as long",
        whole / bare
    );

    for (files, bytes) in [(1, 1 << 30), (100_000, 10_000)] {
        let (data, contents) = (
            Path::new(RUNS).with_file_name(format!("data-{files}")),
            vec![1_u8; bytes],
        );
        fs::create_dir_all(&data).unwrap();
        (0..files).for_each(|file| fs::write(data.join(file.to_string()), &contents).unwrap());
        std::thread::sleep(std::time::Duration::from_secs(2));
        let [first, later] =
            [1, 5].map(|rounds| time(rounds, &format!("data={}", data.display()), true));
        println!(
            "an input of {files} files of {bytes} bytes: {first:.0} ms at first, and then {later:.0} ms, or {:.2} of that",
            later / first
        );
        fs::remove_dir_all(data).unwrap();
    }
}
