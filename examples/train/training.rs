//! One step of training, where each setting takes effect.

use std::path::Path;

use hyperconf::data::{Dataset, Row, Shuffled};
use hyperconf::{Config, Error, Result};

use crate::network::Network;
use crate::settings::{Optimizer, Train};

pub struct Trainer<'a> {
    config: &'a Train,
    seen: Vec<Row>,
    unseen: Vec<Row>,
    network: Network,
    moments: Vec<(f64, f64)>,
    /// How many steps are done.
    pub step: u32,
}

/// It derives `Config` only for `save`, which a kill cannot leave half done.
#[derive(Config)]
struct Checkpoint {
    step: u32,
    weights: Vec<f64>,
    moments: Vec<(f64, f64)>,
}

impl<'a> Trainer<'a> {
    pub fn new(config: &'a Train) -> Result<Self> {
        let rows = Shuffled::with_seed(config.dataset.open()?, Some(config.seed))?;
        if rows.classes().is_none_or(|classes| classes.len() != 2) {
            return Err(Error::custom("the dataset must have two classes"));
        }
        let split = ((rows.len() as f64 * config.held_out) as usize).clamp(1, rows.len() - 1);
        let mut unseen = (0..rows.len())
            .map(|index| rows.get(index))
            .collect::<Result<Vec<_>>>()?;
        let network = Network::new(&config.model, unseen[0].features.len(), config.seed);
        Ok(Self {
            config,
            seen: unseen.split_off(split),
            unseen,
            moments: vec![(0.0, 0.0); network.weights.len()],
            network,
            step: 0,
        })
    }

    /// Trains on the next batch, and gives its loss.
    pub fn step(&mut self) -> f64 {
        let config = self.config;
        let first = self.step as usize * config.batch % self.seen.len();
        self.step += 1;
        let mut gradient = vec![0.0; self.network.weights.len()];
        let mut loss = 0.0;
        for row in self.seen.iter().cycle().skip(first).take(config.batch) {
            loss += self.network.backpropagate(row, &mut gradient) / config.batch as f64;
        }
        let norm = gradient.iter().map(|it| it * it).sum::<f64>().sqrt() / config.batch as f64;
        let scale = config.clip.map_or(1.0, |clip| (clip / norm).min(1.0)) / config.batch as f64;
        let lr = config.lr * (f64::from(self.step) / f64::from(config.warmup_steps)).min(1.0);
        for ((weight, moments), slope) in self
            .network
            .weights
            .iter_mut()
            .zip(&mut self.moments)
            .zip(gradient)
        {
            *weight -= lr * direction(config.optimizer, moments, slope * scale, self.step);
        }
        loss
    }

    /// The share of the unseen rows that it gets right.
    pub fn accuracy(&self) -> f64 {
        let is_right =
            |row: &&Row| (self.network.predict(&row.features) > 0.5) == (row.class == Some(1));
        self.unseen.iter().filter(is_right).count() as f64 / self.unseen.len() as f64
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let (weights, moments) = (self.network.weights.clone(), self.moments.clone());
        Checkpoint {
            step: self.step,
            weights,
            moments,
        }
        .save(path)
    }

    pub fn restore(&mut self, path: &Path) -> Result<()> {
        let saved = Checkpoint::from_file(path)?;
        if saved.weights.len() != self.network.weights.len() {
            return Err(Error::custom(
                "the checkpoint is of a network of another size",
            ));
        }
        (self.step, self.network.weights, self.moments) =
            (saved.step, saved.weights, saved.moments);
        Ok(())
    }
}

fn direction(optimizer: Optimizer, (mean, square): &mut (f64, f64), slope: f64, step: u32) -> f64 {
    match optimizer {
        Optimizer::Sgd { momentum } => {
            *mean = momentum * *mean + slope;
            *mean
        }
        Optimizer::Adam { beta1, beta2 } => {
            *mean = beta1 * *mean + (1.0 - beta1) * slope;
            *square = beta2 * *square + (1.0 - beta2) * slope * slope;
            let unbiased = |moment: f64, beta: f64| moment / (1.0 - beta.powf(step.into()));
            unbiased(*mean, beta1) / (unbiased(*square, beta2).sqrt() + 1e-8)
        }
    }
}

#[cfg(test)]
mod tests {
    use hyperconf::Format;

    use super::*;

    #[test]
    fn the_settings_decide_whether_it_learns() {
        let accuracy = |overrides| {
            let mut config = Train::from_text(include_str!("wide.yaml"), Format::Yaml).unwrap();
            config.override_with(overrides).unwrap();
            let mut trainer = Trainer::new(&config).unwrap();
            while trainer.step < config.steps {
                trainer.step();
            }
            trainer.accuracy()
        };
        assert!(accuracy("steps=600") > 0.95);
        assert!(accuracy("steps=100,lr=0") < 0.8);
        assert!(accuracy("steps=600,model.hidden=1") < 0.8);
    }
}
