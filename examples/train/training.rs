//! The training loop, where each setting takes effect.

use hyperconf::data::{Dataset, Remainder, Shuffled, Subset, batches};
use hyperconf::{Error, Result};

use crate::network::Network;
use crate::settings::{Optimizer, Train};

/// Trains, calls `report` with the loss five times, and gives the accuracy on unseen rows.
pub fn run(config: &Train, mut report: impl FnMut(u32, f64)) -> Result<f64> {
    let rows = Shuffled::with_seed(config.dataset.open()?, Some(config.seed))?;
    if rows.classes().is_none_or(|classes| classes.len() != 2) {
        return Err(Error::custom("the dataset must have two classes"));
    }
    let split = ((rows.len() as f64 * config.held_out) as usize).clamp(1, rows.len() - 1);
    let unseen = Subset::new(&rows, 0..split)?;
    let seen = Subset::new(&rows, split..rows.len())?;

    let mut network = Network::new(&config.model, rows.get(0)?.features.len(), config.seed);
    let mut moments = vec![(0.0, 0.0); network.weights.len()];
    let mut epoch = batches(&seen, config.batch, Remainder::Pad)?;

    for step in 1..=config.steps {
        if epoch.len() == 0 {
            epoch = batches(&seen, config.batch, Remainder::Pad)?;
        }
        let mut gradient = vec![0.0; network.weights.len()];
        let mut loss = 0.0;
        for row in epoch.next().transpose()?.unwrap_or_default() {
            loss += network.backpropagate(&row, &mut gradient) / config.batch as f64;
        }
        let norm = gradient.iter().map(|it| it * it).sum::<f64>().sqrt() / config.batch as f64;
        let scale = config.clip.map_or(1.0, |clip| (clip / norm).min(1.0)) / config.batch as f64;
        let lr = config.lr * (f64::from(step) / f64::from(config.warmup_steps)).min(1.0);
        for ((weight, moments), slope) in network.weights.iter_mut().zip(&mut moments).zip(gradient)
        {
            *weight -= lr * direction(config.optimizer, moments, slope * scale, step);
        }
        if step % config.steps.div_ceil(5) == 0 {
            report(step, loss);
        }
    }

    let mut right = 0;
    for index in 0..unseen.len() {
        let row = unseen.get(index)?;
        right += usize::from((network.predict(&row.features) > 0.5) == (row.class == Some(1)));
    }
    Ok(right as f64 / unseen.len() as f64)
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
    use hyperconf::{Config, Format};

    use super::*;

    #[test]
    fn the_settings_decide_whether_it_learns() {
        let accuracy = |overrides| {
            let mut config = Train::from_text(include_str!("wide.yaml"), Format::Yaml).unwrap();
            config.override_with(overrides).unwrap();
            run(&config, |_, _| {}).unwrap()
        };
        assert!(accuracy("steps=600") > 0.95);
        assert!(accuracy("steps=100,lr=0") < 0.8);
        assert!(accuracy("steps=600,model.hidden=1") < 0.8);
    }
}
