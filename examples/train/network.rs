//! A network with one hidden layer, and its gradient.

use hyperconf::data::Row;

use crate::settings::{Activation, Model};

pub struct Network {
    /// For each hidden unit: its input weights, its bias, and its output weight.
    pub weights: Vec<f64>,
    inputs: usize,
    activation: Activation,
}

impl Network {
    pub fn new(model: &Model, inputs: usize, seed: u32) -> Self {
        // Knuth's linear congruential generator, so that a seed gives one result everywhere.
        let mut state = u64::from(seed);
        let around_zero = |spread: f64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            ((state >> 11) as f64 / (1_u64 << 52) as f64 - 1.0) * spread
        };
        let unit = std::iter::repeat_n(1.5, inputs + 1).chain([1.0 / (model.hidden as f64).sqrt()]);
        let spreads = std::iter::repeat_n(unit, model.hidden).flatten();
        Self {
            weights: spreads.map(around_zero).collect(),
            inputs,
            activation: model.activation,
        }
    }

    fn units(&self) -> impl Iterator<Item = &[f64]> {
        self.weights.chunks(self.inputs + 2)
    }

    /// A unit's output and slope.
    fn fire(&self, unit: &[f64], features: &[f32]) -> (f64, f64) {
        let sum: f64 = with_bias(features)
            .zip(unit)
            .map(|(input, weight)| input * weight)
            .sum();
        match self.activation {
            Activation::Tanh => (sum.tanh(), 1.0 - sum.tanh().powi(2)),
            Activation::Relu => (sum.max(0.0), f64::from(sum > 0.0)),
        }
    }

    /// The chance that a row is of the second class.
    pub fn predict(&self, features: &[f32]) -> f64 {
        let logit: f64 = self
            .units()
            .map(|unit| self.fire(unit, features).0 * unit[self.inputs + 1])
            .sum();
        1.0 / (1.0 + (-logit).exp())
    }

    /// Adds the gradient of one row's cross-entropy to `gradient`, and gives that loss.
    pub fn backpropagate(&self, row: &Row, gradient: &mut [f64]) -> f64 {
        let miss = self.predict(&row.features) - f64::from(row.class == Some(1));
        for (unit, gradient) in self.units().zip(gradient.chunks_mut(self.inputs + 2)) {
            let (output, slope) = self.fire(unit, &row.features);
            let parts = with_bias(&row.features).map(|input| unit[self.inputs + 1] * slope * input);
            for (sum, part) in gradient.iter_mut().zip(parts.chain([output])) {
                *sum += miss * part;
            }
        }
        -(1.0 - miss.abs()).max(f64::MIN_POSITIVE).ln()
    }
}

fn with_bias(features: &[f32]) -> impl Iterator<Item = f64> {
    features.iter().map(|&it| f64::from(it)).chain([1.0])
}
