//! The `logger` group. An experiment may set a few keys of a logger that is not in
//! use, so each is an optional section with an optional `_target_`.

use std::path::PathBuf;

use hyperconf::{Config, IndexMap, Value};

use crate::callbacks::Target;

#[derive(Config, Debug)]
pub struct Loggers {
    pub csv: Option<Csv>,
    pub wandb: Option<Wandb>,
    pub aim: Option<Other>,
    pub comet: Option<Other>,
    pub mlflow: Option<Other>,
    pub neptune: Option<Other>,
    pub tensorboard: Option<Other>,
}

#[derive(Config, Debug)]
pub struct Csv {
    #[config(flatten)]
    pub target: Target,
    pub save_dir: Option<PathBuf>,
    pub name: Option<String>,
    #[config(default)]
    pub prefix: String,
}

#[derive(Config, Debug)]
pub struct Wandb {
    #[config(flatten)]
    pub target: Target,
    pub save_dir: Option<PathBuf>,
    pub project: Option<String>,
    pub group: Option<String>,
    pub job_type: Option<String>,
    pub prefix: Option<String>,
    pub id: Option<String>,
    pub anonymous: Option<bool>,
    #[config(default)]
    pub tags: Vec<String>,
    #[config(default)]
    pub offline: bool,
    #[config(default)]
    pub log_model: bool,
}

/// A logger whose settings are passed on as they are.
#[derive(Config, Debug)]
pub struct Other {
    #[config(flatten)]
    pub target: Target,
    #[config(extra)]
    pub settings: IndexMap<String, Value>,
}
