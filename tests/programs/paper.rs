//! A program with an input and a frozen setting. Its scores are read off its config.

use std::path::PathBuf;

use hyperconf::{Config, Secret};

#[derive(Config)]
struct Train {
    #[config(input, default = "data")]
    data: PathBuf,
    #[config(frozen)]
    model: Model,
    #[config(default = 1.0)]
    lr: f64,
    #[config(default)]
    seed: u32,
    token: Option<Secret<String>>,
    #[config(default = "")]
    out: String,
}

#[derive(Config)]
struct Model {
    #[config(default = 8)]
    width: u32,
}

fn main() -> hyperconf::Result<()> {
    let (train, run) = Train::cli().start("runs");
    let parent = run.parent().map(|parent| parent.display().to_string());
    std::fs::write(run.dir().join("parent"), parent.unwrap_or_default())
        .map_err(hyperconf::Error::custom)?;
    // The highest rate has the best run, and fails with another seed.
    if train.lr >= 9.0 && train.seed == 1 {
        return Err(hyperconf::Error::custom("it has diverged"));
    }
    let (first, peak) = (
        if run.is_resumed() { 3 } else { 0 },
        train.lr + f64::from(train.seed),
    );
    for (step, score) in (first..).zip([0.0, peak, -peak]) {
        run.log(step, [("score", score)])?;
    }
    run.finish()
}
