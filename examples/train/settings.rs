//! Everything that can be set.

use hyperconf::Config;

/// Trains a small network to tell two spirals apart.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(warmup_steps <= steps))]
#[config(restrict(batch <= data.points, "a batch is drawn from the training points"))]
pub struct Train {
    /// Name of the run.
    #[config(default = "baseline")]
    pub name: String,
    /// Seeds the data, the weights and the batches.
    #[config(default = 1)]
    pub seed: u64,
    /// Peak learning rate.
    #[config(default = 0.03, range = 0.0..=10.0)]
    pub lr: f64,
    /// How many batches to train on.
    #[config(default = 1000, range = 1..)]
    pub steps: u32,
    /// Steps over which the learning rate rises from zero.
    #[config(default = 100)]
    pub warmup_steps: u32,
    /// Points in a batch.
    #[config(default = 32, range = 1..)]
    pub batch: usize,
    /// The largest norm of a gradient.
    #[config(default = Some(1.0), range = 0.0..)]
    pub clip: Option<f64>,
    pub model: Model,
    pub optimizer: Optimizer,
    /// The points to train on.
    pub data: Spirals,
    /// The points to measure on.
    #[config(default(points: 200))]
    pub eval: Spirals,
}

/// A network with one hidden layer.
#[derive(Config, Clone, Debug, PartialEq)]
pub struct Model {
    /// Units in the hidden layer.
    #[config(default = 32, range = 1..=4096)]
    pub hidden: usize,
    pub activation: Activation,
}

/// What each hidden unit applies.
#[derive(Config, Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    #[config(default)]
    Tanh,
    Relu,
}

/// How gradients change the weights.
#[derive(Config, Clone, Copy, Debug, PartialEq)]
pub enum Optimizer {
    #[config(default)]
    Adam {
        /// Decay of the gradients' mean.
        #[config(default = 0.9, range = 0.0..1.0)]
        beta1: f64,
        /// Decay of their mean square.
        #[config(default = 0.999, range = 0.0..1.0)]
        beta2: f64,
    },
    Sgd {
        /// How much of the last step carries over.
        #[config(default = 0.9, range = 0.0..1.0)]
        momentum: f64,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Spirals {
    /// How many points to draw.
    #[config(default = 500, range = 1..=1_000_000)]
    pub points: usize,
    /// How far a point may stray from its spiral.
    #[config(default = 0.1, range = 0.0..)]
    pub noise: f64,
}
