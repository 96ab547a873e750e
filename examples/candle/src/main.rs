//! Fits a small network to a sine wave with candle. Each run gets a folder below `experiments`.
//!
//! ```text
//! cargo run -- name=first steps=200
//! cargo run -- name=first steps=400 --resume
//! cargo run -- -m name='lr${lr}' lr=0.01,0.1 --jobs 2
//! ```

mod network;

use std::error::Error;
use std::fs::File;
use std::io::Write;

use candle_nn::{Optimizer, SGD};
use hyperconf::Config;
use hyperconf::run::{Checkpoint, Layout};

use crate::network::{Model, Network, wave};

/// Fits a small network to a sine wave.
#[derive(Config, Debug)]
#[config(restrict(save_every <= steps))]
struct Train {
    /// The run's folder, below `experiments`.
    #[config(default = "wave")]
    name: String,
    #[config(default = 0.05, range = 0.0..=1.0)]
    lr: f64,
    #[config(default = 200)]
    steps: u64,
    model: Model,
    #[config(default = 100, range = 1.., volatile)]
    save_every: u64,
    /// Go on from the run's newest checkpoint.
    #[config(default, volatile)]
    resume: bool,
}

fn main() -> Result<(), Box<dyn Error>> {
    let config = Train::from_cli();
    let layout = Layout::training(".", &config.name)?;
    let run = if config.resume {
        layout.resume(&config)?
    } else {
        layout.create(&config)?
    };
    run.warnings()
        .iter()
        .for_each(|warning| eprintln!("{warning}"));
    print!("{}", config.flatten()?);

    let mut network = Network::new(&config.model)?;
    if let Some(checkpoint) = run.checkpoint() {
        network.variables.load(weights(checkpoint))?;
    }
    let mut optimizer = SGD::new(network.variables.all_vars(), config.lr)?;
    let mut log = File::options()
        .create(true)
        .append(true)
        .open(run.layout().dir().join("loss.log"))?;
    let (inputs, targets) = wave()?;

    for step in run.checkpoint().map_or(0, Checkpoint::iteration) + 1..=config.steps {
        let loss = candle_nn::loss::mse(&network.forward(&inputs)?, &targets)?;
        optimizer.backward_step(&loss)?;
        writeln!(log, "{step} {}", loss.to_scalar::<f32>()?)?;
        if step % config.save_every == 0 || step == config.steps {
            let checkpoint = run.layout().checkpoint(step);
            network.variables.save(weights(&checkpoint))?;
            // It marks the checkpoint as whole, so it comes last. Plain SGD has no state to put in it.
            File::create(checkpoint.state())?;
            println!("step {step}: loss {:.4}", loss.to_scalar::<f32>()?);
        }
    }
    Ok(())
}

fn weights(checkpoint: &Checkpoint) -> std::path::PathBuf {
    checkpoint.weights("network").with_extension("safetensors")
}
