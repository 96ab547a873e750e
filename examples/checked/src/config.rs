//! The config's types. The build script includes this file, so it uses nothing else of the program.

use hyperconf::{Config, Secret};

/// Fine-tunes a text classifier.
#[derive(Config, Debug)]
#[config(restrict(warmup_steps <= steps))]
pub struct Train {
    /// The folder of the dataset.
    pub data: String,
    /// For the model hub.
    #[config(env = "HF_TOKEN")]
    pub token: Option<Secret<String>>,
    #[config(default = 1000)]
    pub steps: u32,
    #[config(default = 100)]
    pub warmup_steps: u32,
    pub model: Model,
    pub optimizer: Optimizer,
}

/// The keys that this program needs from a Hugging Face `config.json`.
#[derive(Config, Debug)]
#[config(ignore_unknown, restrict(hidden_size % num_attention_heads == 0))]
pub struct Model {
    pub hidden_size: u32,
    pub num_attention_heads: u32,
    pub num_hidden_layers: u32,
}

#[derive(Config, Debug)]
pub struct Optimizer {
    #[config(range = 0.0..=1.0)]
    pub lr: f64,
    #[config(default = 0.0)]
    pub weight_decay: f64,
}
