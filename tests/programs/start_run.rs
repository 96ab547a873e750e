//! Creates or resumes a run, and prints its folder.

use std::path::PathBuf;
use std::time::Duration;

use hyperconf::run::{GpuIds, Layout};
use hyperconf::{Config, Result, Secret};

#[derive(Config)]
struct Start {
    root: PathBuf,
    #[config(default)]
    resume: bool,
    /// Bytes of text to add, for a snapshot that takes many writes.
    #[config(default)]
    padding: usize,
    #[config(computed = "x".repeat(padding))]
    pad: String,
    #[config(default = Duration::from_secs(60))]
    patience: Duration,
    gpus: Option<GpuIds>,
    api_key: Option<Secret<String>>,
    #[config(volatile)]
    note: Option<String>,
    #[config(default)]
    seed: u64,
    /// After opening the run, it waits for this file.
    #[config(volatile)]
    waits: Option<PathBuf>,
}

fn main() -> Result<()> {
    let config = Start::from_cli();
    if let Some(gpus) = &config.gpus {
        println!(
            "{} sees {:?}",
            std::process::id(),
            std::env::var("CUDA_VISIBLE_DEVICES").ok()
        );
        return gpus.apply();
    }
    let layout = Layout::training(&config.root, "x")?.patience(config.patience);
    let run = if config.resume {
        layout.resume(&config)?
    } else {
        layout.create(&config)?
    };
    run.warnings().iter().for_each(|it| eprintln!("{it}"));
    println!("{}", run.layout().dir().display());
    while config
        .waits
        .as_ref()
        .is_some_and(|file| !file.exists() && run.dir().exists())
    {
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}
