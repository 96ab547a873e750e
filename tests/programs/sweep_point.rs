//! A program to sweep. It notes each start in `starts`, and then does as it is told.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperconf::{Config, Secret};

#[derive(Config)]
struct Task {
    n: u32,
    #[config(default, env = "NOTE")]
    note: String,
    /// The task with this `n` fails, unless the file `mended` exists.
    fails: Option<u32>,
    /// Tasks from this `n` on wait for the file `go`.
    waits: Option<u32>,
    token: Option<Secret<String>>,
    output: Option<PathBuf>,
}

fn main() {
    let task = Task::from_cli();
    let gpu = std::env::var("CUDA_VISIBLE_DEVICES").unwrap_or_default();
    let token = task.token.map(|it| it.expose().len());
    println!(
        "note={} token={token:?} gpu={gpu} output={:?}",
        task.note, task.output
    );
    let mut starts = File::options()
        .create(true)
        .append(true)
        .open("starts")
        .unwrap();
    starts
        .write_all(format!("{} {}\n", task.n, std::process::id()).as_bytes())
        .unwrap();
    // The folder goes with its test, so that a failed test leaves nothing running.
    while task.waits.is_some_and(|first| task.n >= first)
        && !Path::new("go").exists()
        && Path::new("starts").exists()
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    if task.fails == Some(task.n) && !Path::new("mended").exists() {
        eprintln!("out of memory");
        std::process::exit(3);
    }
}
