//! The `callbacks` group. A section counts only if it has a `_target_`.

use std::path::PathBuf;
use std::time::Duration;

use hyperconf::Config;

use crate::settings::Mode;

#[derive(Config, Debug)]
pub struct Callbacks {
    pub model_checkpoint: Option<Checkpoint>,
    pub early_stopping: Option<EarlyStopping>,
    pub model_summary: Option<Summary>,
    pub rich_progress_bar: Option<Target>,
}

#[derive(Config, Debug)]
pub struct Target {
    #[config(rename = "_target_")]
    pub class: Option<String>,
}

#[derive(Config, Debug)]
pub struct Checkpoint {
    #[config(flatten)]
    pub target: Target,
    pub dirpath: Option<PathBuf>,
    pub filename: Option<String>,
    pub monitor: Option<String>,
    pub mode: Mode,
    pub save_last: Option<bool>,
    #[config(default = 1, range = -1..)]
    pub save_top_k: i32,
    #[config(default)]
    pub verbose: bool,
    #[config(default = true)]
    pub auto_insert_metric_name: bool,
    #[config(default)]
    pub save_weights_only: bool,
    pub every_n_train_steps: Option<u64>,
    pub every_n_epochs: Option<u32>,
    pub train_time_interval: Option<Duration>,
    pub save_on_train_epoch_end: Option<bool>,
}

#[derive(Config, Debug)]
pub struct EarlyStopping {
    #[config(flatten)]
    pub target: Target,
    pub monitor: String,
    pub mode: Mode,
    #[config(default = 3)]
    pub patience: u32,
    #[config(default)]
    pub min_delta: f64,
    #[config(default = true)]
    pub strict: bool,
    #[config(default = true)]
    pub check_finite: bool,
    #[config(default = false)]
    pub verbose: bool,
    pub stopping_threshold: Option<f64>,
    pub divergence_threshold: Option<f64>,
    pub check_on_train_epoch_end: Option<bool>,
}

#[derive(Config, Debug)]
pub struct Summary {
    #[config(flatten)]
    pub target: Target,
    /// -1 is every layer.
    #[config(default = 1, range = -1..)]
    pub max_depth: i32,
}
