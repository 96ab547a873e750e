//! Fits a small network to a sine wave, in burn's own training loop. Each run gets a folder below `runs`.
//!
//! ```text
//! cargo run -- epochs=20 --run-name first
//! cargo run -- --resume runs/first epochs=40
//! cargo run -- -m 'lr=log_uniform(1e-4,1)' optimizer=adam,sgd --minimize loss --samples 20 --prune asha
//! ```

mod network;
mod progress;

use std::error::Error;

use burn::optim::{AdamConfig, ModuleOptimizer, SgdConfig};
use burn::tensor::Device;
use burn::train::metric::LossMetric;
use burn::train::{Learner, SupervisedTraining};
use hyperconf::Config;

use crate::network::{Model, Network, wave};
use crate::progress::{Progress, newest_checkpoint};

/// Fits a small network to a sine wave.
#[derive(Config, Debug)]
struct Train {
    #[config(default = 0.01, range = 0.0..=1.0)]
    lr: f64,
    #[config(default = 20, range = 1..)]
    epochs: usize,
    #[config(default = 16, range = 1..)]
    batch_size: usize,
    #[config(default)]
    seed: u64,
    model: Model,
    optimizer: Optimizer,
}

#[derive(Config, Debug)]
enum Optimizer {
    #[config(default)]
    Adam {
        #[config(default = 0.9, range = 0.0..1.0)]
        beta: f32,
    },
    Sgd,
}

impl Optimizer {
    fn init(&self) -> ModuleOptimizer {
        match *self {
            Self::Adam { beta } => AdamConfig::new().with_beta_1(beta).init(),
            Self::Sgd => SgdConfig::new().init(),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (config, run) = Train::cli().start("runs");
    let device = Device::flex().autodiff();
    device.seed(config.seed);

    let (train, valid) = (wave(0.0, config.batch_size), wave(0.5, config.batch_size));
    let progress = Progress::new(&run);
    let mut training = SupervisedTraining::new(run.dir(), train, valid)
        .num_epochs(config.epochs)
        .metric_valid_numeric(LossMetric::new())
        .with_default_checkpointers()
        .early_stopping(progress.clone());
    if let Some(epoch) = newest_checkpoint(&run, config.epochs) {
        training = training.checkpoint(epoch);
    }

    let network = Network::new(&config.model, &device);
    let result = training.launch(Learner::new(network, config.optimizer.init(), config.lr));
    if let Some(error) = result.error {
        return Err(error.into());
    }
    progress.check()?;
    Ok(run.finish()?)
}
