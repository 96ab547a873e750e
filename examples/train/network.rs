//! A network with one hidden layer, and its gradient.

use crate::settings::{Activation, Model};
use crate::spirals::{Point, Random};

/// Each hidden unit has two input weights, a bias and an output weight.
const PER_UNIT: usize = 4;

pub struct Network {
    pub weights: Vec<f64>,
    activation: Activation,
}

impl Network {
    pub fn new(model: &Model, random: &mut Random) -> Self {
        let output_spread = 1.0 / (model.hidden as f64).sqrt();
        let unit = |_| [1.5, 1.5, 1.5, output_spread].map(|spread| random.around_zero(spread));
        Self {
            weights: (0..model.hidden).flat_map(unit).collect(),
            activation: model.activation,
        }
    }

    /// A unit's output and slope.
    fn fire(&self, unit: &[f64], [x, y]: [f64; 2]) -> (f64, f64) {
        let sum = unit[0] * x + unit[1] * y + unit[2];
        match self.activation {
            Activation::Tanh => (sum.tanh(), 1.0 - sum.tanh().powi(2)),
            Activation::Relu => (sum.max(0.0), f64::from(sum > 0.0)),
        }
    }

    /// The chance that a point is on the second spiral.
    pub fn predict(&self, position: [f64; 2]) -> f64 {
        let units = self.weights.chunks(PER_UNIT);
        let logit: f64 = units
            .map(|unit| self.fire(unit, position).0 * unit[3])
            .sum();
        1.0 / (1.0 + (-logit).exp())
    }

    /// Adds the gradient of one point's cross-entropy to `gradient`, and gives that loss.
    pub fn backpropagate(&self, point: &Point, gradient: &mut [f64]) -> f64 {
        let [x, y] = point.position;
        let miss = self.predict(point.position) - f64::from(point.is_second_spiral);
        for (unit, gradient) in self
            .weights
            .chunks(PER_UNIT)
            .zip(gradient.chunks_mut(PER_UNIT))
        {
            let (output, slope) = self.fire(unit, point.position);
            let inner = unit[3] * slope;
            for (sum, part) in gradient
                .iter_mut()
                .zip([inner * x, inner * y, inner, output])
            {
                *sum += miss * part;
            }
        }
        -(1.0 - miss.abs()).max(f64::MIN_POSITIVE).ln()
    }
}
