//! The training loop, where each setting takes effect.

use crate::network::Network;
use crate::settings::{Optimizer, Train};
use crate::spirals::{self, Point, Random};

/// Trains, calls `report` with the loss five times, and gives the accuracy on unseen points.
pub fn run(config: &Train, mut report: impl FnMut(u32, f64)) -> f64 {
    let mut random = Random(config.seed);
    let points = spirals::draw(&config.data, &mut random);
    let unseen = spirals::draw(&config.eval, &mut random);
    let mut network = Network::new(&config.model, &mut random);
    let mut moments = vec![(0.0, 0.0); network.weights.len()];

    for step in 1..=config.steps {
        let mut gradient = vec![0.0; network.weights.len()];
        let mut loss = 0.0;
        for _ in 0..config.batch {
            let point = &points[(random.fraction() * points.len() as f64) as usize];
            loss += network.backpropagate(point, &mut gradient) / config.batch as f64;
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

    let is_right =
        |point: &&Point| (network.predict(point.position) > 0.5) == point.is_second_spiral;
    unseen.iter().filter(is_right).count() as f64 / unseen.len() as f64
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
    use hyperconf::Config;

    use super::*;

    #[test]
    fn the_settings_decide_whether_it_learns() {
        let accuracy = |overrides| {
            let mut config = Train::from_file("train/wide.yaml").unwrap();
            config.override_with(overrides).unwrap();
            run(&config, |_, _| {})
        };
        assert!(accuracy("steps=600") > 0.95);
        assert!(accuracy("steps=100,lr=0") < 0.8);
        assert!(accuracy("steps=600,model.hidden=1") < 0.8);
    }
}
