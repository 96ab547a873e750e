//! `train.yaml`, and its groups `data`, `model`, `trainer`, `paths` and `extras`.

use std::path::PathBuf;

use hyperconf::Config;

use crate::callbacks::Callbacks;
use crate::loggers::Loggers;

/// Trains a classifier on MNIST.
#[derive(Config, Debug)]
pub struct Train {
    pub task_name: String,
    pub tags: Vec<String>,
    /// Whether to train.
    pub train: bool,
    /// Whether to test the best checkpoint afterwards.
    pub test: bool,
    /// A checkpoint to resume from.
    pub ckpt_path: Option<PathBuf>,
    pub seed: Option<u64>,
    pub data: Data,
    pub model: Model,
    pub callbacks: Option<Callbacks>,
    pub logger: Option<Loggers>,
    pub trainer: Trainer,
    pub paths: Paths,
    pub extras: Extras,
    /// The metric that a search improves.
    pub optimized_metric: Option<String>,
}

#[derive(Config, Debug)]
#[config(tag = "_target_")]
pub enum Data {
    #[config(rename = "src.data.mnist_datamodule.MNISTDataModule")]
    Mnist {
        data_dir: PathBuf,
        #[config(range = 1..)]
        batch_size: u32,
        train_val_test_split: [u32; 3],
        num_workers: u32,
        pin_memory: bool,
    },
}

#[derive(Config, Debug)]
pub struct Model {
    #[config(rename = "_target_")]
    pub target: String,
    pub optimizer: Optimizer,
    pub scheduler: Option<Scheduler>,
    pub net: Net,
    pub compile: bool,
}

#[derive(Config, Debug, PartialEq)]
#[config(tag = "_target_")]
pub enum Optimizer {
    #[config(rename = "torch.optim.Adam")]
    Adam {
        #[config(range = 0.0..)]
        lr: f64,
        #[config(default)]
        weight_decay: f64,
    },
    #[config(rename = "torch.optim.SGD")]
    Sgd {
        #[config(range = 0.0..)]
        lr: f64,
        #[config(default)]
        momentum: f64,
    },
}

#[derive(Config, Debug)]
#[config(tag = "_target_")]
pub enum Scheduler {
    #[config(rename = "torch.optim.lr_scheduler.ReduceLROnPlateau")]
    Plateau {
        mode: Mode,
        #[config(range = 0.0..1.0)]
        factor: f64,
        patience: u32,
    },
}

/// Which way a metric improves.
#[derive(Config, Debug, PartialEq)]
pub enum Mode {
    #[config(default)]
    Min,
    Max,
}

#[derive(Config, Debug)]
pub struct Net {
    #[config(rename = "_target_")]
    pub target: String,
    pub input_size: u32,
    pub lin1_size: u32,
    pub lin2_size: u32,
    pub lin3_size: u32,
    pub output_size: u32,
}

#[derive(Config, Debug)]
#[config(restrict(min_epochs <= max_epochs))]
pub struct Trainer {
    #[config(rename = "_target_")]
    pub target: String,
    pub default_root_dir: PathBuf,
    pub min_epochs: u32,
    pub max_epochs: u32,
    pub accelerator: Accelerator,
    pub devices: u32,
    #[config(default = 1)]
    pub num_nodes: u32,
    pub strategy: Option<String>,
    pub precision: Option<String>,
    #[config(default)]
    pub sync_batchnorm: bool,
    pub check_val_every_n_epoch: u32,
    pub deterministic: bool,
    pub gradient_clip_val: Option<f64>,
    #[config(default)]
    pub detect_anomaly: bool,
    #[config(default)]
    pub fast_dev_run: bool,
    pub profiler: Option<String>,
    pub overfit_batches: Option<Batches>,
    pub limit_train_batches: Option<Batches>,
    pub limit_val_batches: Option<Batches>,
    pub limit_test_batches: Option<Batches>,
}

#[derive(Config, Debug, PartialEq)]
pub enum Accelerator {
    Cpu,
    Gpu,
    Mps,
}

/// So many batches, or such a part of them all.
#[derive(Config, Debug, PartialEq)]
#[config(untagged)]
pub enum Batches {
    Count(u32),
    Part(#[config(range = 0.0..=1.0)] f64),
}

#[derive(Config, Debug)]
pub struct Paths {
    pub root_dir: PathBuf,
    pub data_dir: PathBuf,
    pub log_dir: PathBuf,
    pub output_dir: PathBuf,
    pub work_dir: PathBuf,
}

#[derive(Config, Debug)]
pub struct Extras {
    pub ignore_warnings: bool,
    pub enforce_tags: bool,
    pub print_config: bool,
}
