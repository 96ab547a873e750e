//! Everything that can be set.

use std::path::{Path, PathBuf};

use hyperconf::Config;
use hyperconf::data::{DatasetConfig, Row, Table, TableSettings};

/// Trains a small network to tell two classes apart.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(warmup_steps <= steps))]
pub struct Train {
    /// Name of the run.
    #[config(default = "baseline")]
    pub name: String,
    /// Seeds the order of the rows, and the weights.
    #[config(default = 1)]
    pub seed: u32,
    /// Peak learning rate.
    #[config(default = 0.03, range = 0.0..=10.0)]
    pub lr: f64,
    /// How many batches to train on.
    #[config(default = 1000, range = 1..)]
    pub steps: u32,
    /// Steps over which the learning rate rises from zero.
    #[config(default = 100)]
    pub warmup_steps: u32,
    /// Rows in a batch.
    #[config(default = 32, range = 1..)]
    pub batch: usize,
    /// The largest norm of a gradient.
    #[config(default = Some(1.0), range = 0.0..)]
    pub clip: Option<f64>,
    #[config(frozen)]
    pub model: Model,
    pub optimizer: Optimizer,
    /// Rows with features and one of two classes.
    #[config(input, default = DatasetConfig::new::<Table>(spirals(), TableSettings::default()))]
    pub dataset: DatasetConfig<Row>,
    /// The share of the rows that is kept for measuring.
    #[config(default = 0.25, range = 0.01..=0.99)]
    pub held_out: f64,
}

/// Made-up points on two spirals, in a file beside this one.
fn spirals() -> PathBuf {
    let file = Path::new(file!()).with_file_name("spirals.csv");
    // In a workspace, `file!()` starts at the root and not at the package.
    let mut places = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .map(|it| it.join(&file));
    places.find(|it| it.exists()).unwrap_or(file)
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
