//! DL-Art-School's options, with the values that it derives from them.
//!
//! Its networks, losses and datasets each read keys of their own, so sections keep
//! what is not declared here. An argument can still set only a key that exists.

use std::path::Path;

use hyperconf::run::GpuIds;
use hyperconf::{Config, ExpandedPath, IndexMap, Value};

/// Trains or tests a super-resolution model.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(finalize = derive_values)]
#[config(restrict(scale.is_some() || !hands_down_scale(distortion.as_deref()), "this distortion needs a `scale`"))]
pub struct Options {
    /// Names the run's folder. With `debug` in it, training reports and saves often.
    pub name: String,
    /// `extensibletrainer`, `spsr`, a name with `gan` in it, or a plain model.
    pub model: Option<String>,
    /// For `sr` and `downsample`, the datasets and the generator get `scale`.
    pub distortion: Option<String>,
    #[config(range = 1..)]
    pub scale: Option<u32>,
    #[config(volatile)]
    pub gpu_ids: Option<GpuIds>,
    /// Each key starts with the dataset's phase, as in `val_small`.
    #[config(default)]
    pub datasets: IndexMap<String, Dataset>,
    #[config(rename = "network_G")]
    pub generator: Option<Generator>,
    /// The networks of `extensibletrainer`.
    #[config(default)]
    pub networks: IndexMap<String, Value>,
    /// `pretrain_model_<network>`, `resume_state` and `strict_load`. The run's folders are added.
    pub path: IndexMap<String, Option<PathEntry>>,
    pub train: Option<Schedule>,
    #[config(volatile)]
    pub logger: Option<Logger>,
    /// Whether to train, or to test.
    #[config(default = true)]
    pub is_train: bool,
    #[config(extra)]
    pub rest: IndexMap<String, Value>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Dataset {
    /// The kind of dataset. `_mc` at its end reads through memcached.
    pub mode: String,
    pub phase: Option<String>,
    pub scale: Option<u32>,
    #[config(default = "img")]
    pub data_type: String,
    #[config(extra)]
    pub rest: IndexMap<String, Value>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Generator {
    pub scale: Option<u32>,
    #[config(extra)]
    pub rest: IndexMap<String, Value>,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(untagged)]
pub enum PathEntry {
    Flag(bool),
    Path(ExpandedPath),
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Schedule {
    /// How many iterations to train for.
    pub niter: Option<u64>,
    pub val_freq: Option<u64>,
    #[config(extra)]
    pub rest: IndexMap<String, Value>,
}

#[derive(Config, Clone, Debug, PartialEq)]
pub struct Logger {
    pub print_freq: Option<u64>,
    pub save_checkpoint_freq: Option<u64>,
    #[config(extra)]
    pub rest: IndexMap<String, Value>,
}

fn hands_down_scale(distortion: Option<&str>) -> bool {
    matches!(distortion, Some("sr" | "downsample"))
}

/// Runs after every change, so it must give the same result the second time.
fn derive_values(options: &mut Options) {
    let scale = options
        .scale
        .filter(|_| hands_down_scale(options.distortion.as_deref()));
    for (key, dataset) in &mut options.datasets {
        dataset.phase = key.split('_').next().map(str::to_owned);
        dataset.scale = scale.or(dataset.scale);
        if dataset.mode.ends_with("_mc") {
            dataset.mode = dataset.mode.trim_end_matches("_mc").to_owned();
            dataset.data_type = "mc".to_owned();
        }
    }
    if let Some(generator) = &mut options.generator {
        generator.scale = scale.or(generator.scale);
    }
    if options.is_train && options.name.contains("debug") {
        options.train.get_or_insert_default().val_freq = Some(8);
        let logger = options.logger.get_or_insert_default();
        (logger.print_freq, logger.save_checkpoint_freq) = (Some(1), Some(8));
    }
}

impl Options {
    /// The path under `path.<key>`, if one is set.
    pub fn path(&self, key: &str) -> Option<&Path> {
        match self.path.get(key)? {
            Some(PathEntry::Path(path)) if !path.as_os_str().is_empty() => Some(path),
            _ => None,
        }
    }

    pub fn set_path(&mut self, key: &str, path: impl AsRef<Path>) {
        self.path.insert(
            key.to_owned(),
            Some(PathEntry::Path(ExpandedPath::new(path))),
        );
    }
}
