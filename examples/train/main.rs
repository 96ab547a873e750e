//! Trains a small network on a CSV file.
//!
//! ```text
//! cargo run --example train
//! cargo run --example train -- -c examples/train/wide.yaml optimizer=sgd lr=0.1
//! cargo run --example train -- dataset.path=my.csv dataset.label=churn
//! cargo run --example train -- -m lr=0.01,0.1 optimizer=adam,sgd --jobs 2
//! cargo run --example train -- --help
//! ```

mod network;
mod settings;
mod training;

use hyperconf::{Config, Result, from_args};

use crate::settings::Train;

fn main() -> Result<()> {
    let config = Train::cli()
        .env("TRAIN")
        .preset("quick", || {
            from_args!(Train, "quick", steps = 200, warmup_steps = 0)
        })
        .parse();

    let accuracy = training::run(&config, |step, loss| {
        println!("step {step:>5}  loss {loss:.4}")
    })?;
    println!(
        "{}: {:.1}% right on rows that it did not train on",
        config.name,
        accuracy * 100.0
    );
    Ok(())
}
