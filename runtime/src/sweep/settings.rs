//! The settings that a sweep's file and flags can give.

use std::num::NonZero;
use std::path::PathBuf;

use hyperconf_core::origin::url;
use hyperconf_core::{Origin, OriginExt, Value};
use indexmap::IndexMap;

use super::slurm_settings::SlurmSettings;
use crate::Config;
use crate::load::Layers;
use crate::run::measure::Measure;

#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
#[config(restrict(version == 1, "this program knows only version 1 of a sweep's file"))]
#[config(restrict(minimize.is_none() || maximize.is_none(), "a sweep has one metric to go by"))]
pub(super) struct SweepSettings {
    #[config(default = 1)]
    pub version: u32,
    /// For each key, a list of its values, or text as in an argument.
    #[config(default)]
    pub axes: IndexMap<String, Value>,
    #[config(default)]
    pub zip: Vec<Vec<String>>,
    pub samples: Option<NonZero<u64>>,
    #[config(default, alias = "sweep_seed")]
    pub seed: u64,
    #[config(default)]
    pub skip_broken: bool,
    #[config(default)]
    pub skip_done: Vec<PathBuf>,
    pub minimize: Option<String>,
    pub maximize: Option<String>,
    #[config(default)]
    pub mean_over: Vec<String>,
    pub prune: Option<Pruning>,
    pub prune_after: Option<u64>,
    #[config(alias = "sweep_dir")]
    pub dir: Option<PathBuf>,
    #[config(default)]
    pub dry_run: bool,
    #[config(default)]
    pub print_script: bool,
    #[config(flatten)]
    pub launch: LaunchSettings,
}

impl SweepSettings {
    pub fn objective(&self) -> Option<Objective> {
        let metric = self.minimize.clone().or(self.maximize.clone())?;
        Some(Objective {
            metric,
            maximizes: self.maximize.is_some(),
        })
    }

    /// Whether each point is picked from the results so far.
    pub fn is_search(&self) -> bool {
        self.samples.is_some() && self.objective().is_some()
    }
}

/// The metric by which one point is better than another.
#[derive(Config, Clone, PartialEq)]
#[config(crate = crate, no_serde)]
pub(super) struct Objective {
    pub metric: String,
    pub maximizes: bool,
}

impl Objective {
    pub fn measure(&self) -> Measure {
        Measure::new(&self.metric)
    }

    /// Lower is better. A value that is not finite is the worst.
    pub fn cost(&self, value: f64) -> f64 {
        match value.is_finite() {
            true if self.maximizes => -value,
            true => value,
            false => f64::INFINITY,
        }
    }
}

#[derive(Config, Clone, Copy, PartialEq, Eq)]
#[config(crate = crate, no_serde)]
pub(super) enum Pruning {
    Asha,
}

/// How the points are run. It is saved with them, for resuming.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
#[config(restrict(gpus.is_empty() || jobs.is_none_or(|jobs| jobs.get() <= gpus.len()), "each job needs a GPU; to share one, list it twice"))]
pub(super) struct LaunchSettings {
    pub launcher: Launcher,
    pub jobs: Option<NonZero<usize>>,
    #[config(default)]
    pub gpus: Vec<String>,
    pub slurm: SlurmSettings,
}

#[derive(Config, Clone, Copy, PartialEq, Eq)]
#[config(crate = crate, no_serde)]
pub(super) enum Launcher {
    #[config(default)]
    Local,
    Slurm,
}

/// The files and the preset that a sweep was given.
#[derive(Config, Clone)]
#[config(crate = crate, no_serde)]
pub(super) struct SavedLayers {
    /// Each with whether it is a saved config. A URL has lost its signature.
    #[config(default)]
    pub files: Vec<(PathBuf, bool)>,
    pub config_path: Option<PathBuf>,
    pub config_name: Option<String>,
    pub config_dir: Option<PathBuf>,
    pub preset: Option<String>,
    #[config(default)]
    pub lenient: bool,
}

impl SavedLayers {
    pub fn of(layers: &Layers) -> Self {
        Self {
            files: layers
                .files
                .iter()
                .map(|(file, is_saved)| (url::shown(file).to_path_buf(), *is_saved))
                .collect(),
            config_path: layers.config_path.as_deref().map(url::shown),
            config_name: layers.config_name.clone(),
            config_dir: layers.config_dir.as_deref().map(url::shown),
            preset: layers.preset.as_ref().map(|(name, _)| name.clone()),
            lenient: layers.lenient,
        }
    }

    pub fn to_layers(&self) -> Layers {
        Layers {
            files: self.files.clone(),
            config_path: self.config_path.clone(),
            config_name: self.config_name.clone(),
            config_dir: self.config_dir.clone(),
            preset: self.preset.clone().map(|name| (name, Origin::CODE)),
            lenient: self.lenient,
            ..Layers::default()
        }
    }

    /// The name of a file or a preset that only `given` has.
    pub fn first_missing(&self, given: &Layers) -> Option<String> {
        let Self {
            files,
            preset,
            config_path,
            config_name,
            config_dir,
            ..
        } = Self::of(given);
        let tree = config_name.filter(|name| {
            (Some(name), &config_path) != (self.config_name.as_ref(), &self.config_path)
        });
        let folder = config_dir.filter(|folder| Some(folder) != self.config_dir.as_ref());
        let file = files.into_iter().find(|file| !self.files.contains(file));
        file.map(|(file, _)| file)
            .or(folder)
            .map(|path| path.display().to_string())
            .or(tree)
            .or(preset.filter(|name| self.preset.as_ref() != Some(name)))
    }
}
