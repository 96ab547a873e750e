//! Runs one side of a comparison in a process of its own, so that its peak memory is its own.

use std::path::Path;
use std::process::Command;

use hyperconf::{Config, Format};

/// What one side prints, as JSON.
#[derive(Config)]
pub struct Cost {
    pub seconds: f64,
    /// Of the thread that did the work.
    pub cpu_seconds: f64,
    /// How far the process's peak rose above what it held before the work.
    pub bytes: f64,
    /// Something of the result, which both sides must agree on.
    pub digest: String,
}

impl Cost {
    /// Times `work`, and prints the cost.
    pub fn report<T>(work: impl FnOnce() -> T, digest: impl FnOnce(T) -> String) {
        let (before, spent, start) = (memory("VmRSS:"), cpu_seconds(), std::time::Instant::now());
        let result = work();
        let cpu_seconds = cpu_seconds() - spent;
        let (seconds, bytes) = (start.elapsed().as_secs_f64(), memory("VmHWM:") - before);
        print!(
            "{}",
            Self {
                seconds,
                cpu_seconds,
                bytes,
                digest: digest(result)
            }
            .to_text(Format::Json)
            .unwrap()
        );
    }

    /// The fastest of five runs of this program, and of `script`, with these arguments. They take turns.
    pub fn beside_python(script: &str, arguments: &[&str]) -> [Self; 2] {
        let mut commands = [
            Command::new(std::env::current_exe().unwrap()),
            python(script),
        ];
        for command in &mut commands {
            command
                .args(arguments)
                .stderr(std::process::Stdio::inherit());
        }
        let run = |command: &mut Command| {
            Self::from_text(
                String::from_utf8(command.output().unwrap().stdout).unwrap(),
                Format::Json,
            )
            .unwrap()
        };
        let (ours, theirs): (Vec<_>, Vec<_>) = (0..5)
            .map(|_| (run(&mut commands[0]), run(&mut commands[1])))
            .unzip();
        let [ours, theirs] = [ours, theirs].map(|runs: Vec<Self>| {
            runs.into_iter()
                .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
                .unwrap()
        });
        assert_eq!(ours.digest, theirs.digest);
        [ours, theirs]
    }
}

pub fn python(script: &str) -> Command {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    python.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(script));
    python
}

fn cpu_seconds() -> f64 {
    let account = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    account.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

/// A figure from Linux's account of this process, in bytes.
fn memory(name: &str) -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(name))
        .unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0
}
