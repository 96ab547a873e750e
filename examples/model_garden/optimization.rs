//! Optimizers and schedules. Each is a `oneof`: `{type: sgd, sgd: {momentum: 0.9}}`.

use hyperconf::Config;

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Optimization {
    pub optimizer: Optimizer,
    pub learning_rate: Schedule,
    pub warmup: Option<Warmup>,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(oneof)]
pub enum Optimizer {
    Sgd {
        #[config(default = 0.0, range = 0.0..1.0)]
        momentum: f64,
        #[config(default)]
        nesterov: bool,
    },
    Adam(Adam),
    Adamw {
        #[config(flatten)]
        adam: Adam,
        #[config(default = 0.0, range = 0.0..)]
        weight_decay_rate: f64,
    },
    Rmsprop {
        #[config(default = 0.9, range = 0.0..1.0)]
        rho: f64,
        #[config(default = 0.0, range = 0.0..1.0)]
        momentum: f64,
        #[config(default = 1e-7)]
        epsilon: f64,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Adam {
    #[config(default = 0.9, range = 0.0..1.0)]
    pub beta_1: f64,
    #[config(default = 0.999, range = 0.0..1.0)]
    pub beta_2: f64,
    #[config(default = 1e-7)]
    pub epsilon: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(oneof)]
pub enum Schedule {
    Constant {
        learning_rate: f64,
    },
    #[config(restrict(values.len() == boundaries.len() + 1, "a boundary lies between two values"))]
    #[config(restrict(boundaries.is_sorted()))]
    Stepwise {
        boundaries: Vec<u64>,
        #[config(range = 0.0..)]
        values: Vec<f64>,
    },
    Cosine {
        initial_learning_rate: f64,
        decay_steps: u64,
        /// The last rate, as a part of the first.
        #[config(default = 0.0, range = 0.0..=1.0)]
        alpha: f64,
    },
    Exponential {
        initial_learning_rate: f64,
        decay_steps: u64,
        decay_rate: f64,
        #[config(default)]
        staircase: bool,
    },
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(oneof)]
pub enum Warmup {
    Linear {
        warmup_steps: u64,
        #[config(default = 0.0)]
        warmup_learning_rate: f64,
    },
    Polynomial {
        warmup_steps: u64,
        #[config(default = 1.0)]
        power: f64,
    },
}
