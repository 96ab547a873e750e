//! A training loop under `start`. It notes each step in the run's `steps`, and its final state in `result`.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use hyperconf::{Config, Error, Result, Secret};

#[derive(Config)]
struct Train {
    #[config(default = 0.5)]
    lr: f64,
    #[config(default = 4)]
    steps: u64,
    #[config(default)]
    tags: Vec<String>,
    name: Option<String>,
    out: Option<String>,
    /// At this step it waits for the file `go`, or until it should stop.
    waits: Option<u64>,
    /// At this step it fails, unless the file `mended` exists.
    fails: Option<u64>,
    #[config(default = "0s", volatile)]
    pause: Duration,
    #[config(default, volatile, env = "LOCAL_RANK")]
    local_rank: u32,
    token: Option<Secret<String>>,
    gpus: Option<hyperconf::run::GpuIds>,
}

#[derive(Config)]
struct Checkpoint {
    step: u64,
    weight: f64,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).peekable();
    arguments.next_if(|it| it == "subcommand");
    let cli = Train::cli().arguments(arguments).env("APP");
    let (train, run) = cli
        .run_name(|it| it.name.clone().unwrap_or("run".into()))
        .start("runs");
    if let Some(gpus) = &train.gpus {
        gpus.apply()?;
        println!("sees {:?}", std::env::var("CUDA_VISIBLE_DEVICES"));
    }
    let token = train.token.as_ref().map(|it| it.expose().len());
    let (dir, rank, resumed) = (run.dir().display(), run.rank(), run.is_resumed());
    println!(
        "dir={dir} rank={rank} resumed={resumed} lr={} tags={:?} out={:?} local={} token={token:?}",
        train.lr, train.tags, train.out, train.local_rank
    );
    if rank > 0 {
        return run.finish();
    }

    let file = run.dir().join("checkpoint.yaml");
    let mut state = Checkpoint::loader()
        .args(["step=0", "weight=1"])
        .load()?
        .into_inner();
    if file.exists() {
        state = Checkpoint::from_file(&file)?;
    }
    let mut steps = File::options()
        .create(true)
        .append(true)
        .open(run.dir().join("steps"))
        .map_err(Error::custom)?;
    while state.step < train.steps {
        steps
            .write_all(format!("{} {}\n", state.step, std::process::id()).as_bytes())
            .map_err(Error::custom)?;
        // The folder goes with its test, so that a failed test leaves nothing running.
        while train.waits == Some(state.step)
            && !Path::new("go").exists()
            && run.dir().exists()
            && !run.should_stop()
        {
            std::thread::sleep(Duration::from_millis(10));
        }
        if train.fails == Some(state.step) && !Path::new("mended").exists() {
            return Err(Error::custom("out of memory"));
        }
        std::thread::sleep(train.pause);
        state.weight = (state.weight + train.lr * state.step as f64).sin();
        state.step += 1;
        if run.should_stop() {
            return state.save(&file);
        } else if state.step % 3 == 0 || state.step == train.steps {
            state.save(&file)?;
        }
    }
    fs::write(run.dir().join("result"), state.weight.to_string()).map_err(Error::custom)?;
    run.finish()
}
