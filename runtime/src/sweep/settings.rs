//! The settings that a sweep's file and flags can give.

use std::num::NonZero;
use std::path::PathBuf;

use hyperconf_core::Value;
use indexmap::IndexMap;

use super::slurm_settings::SlurmSettings;
use crate::Config;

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
    #[config(default, alias = "sweep_zip")]
    pub zip: Vec<Vec<String>>,
    #[config(alias = "sweep_samples")]
    pub samples: Option<NonZero<u64>>,
    #[config(default, alias = "sweep_seed")]
    pub seed: u64,
    #[config(default, alias = "sweep_skip_broken")]
    pub skip_broken: bool,
    #[config(default, alias = "sweep_skip_done")]
    pub skip_done: Vec<PathBuf>,
    #[config(alias = "sweep_minimize")]
    pub minimize: Option<String>,
    #[config(alias = "sweep_maximize")]
    pub maximize: Option<String>,
    #[config(alias = "sweep_prune")]
    pub prune: Option<Pruning>,
    #[config(alias = "sweep_prune_after")]
    pub prune_after: Option<u64>,
    #[config(alias = "sweep_dir")]
    pub dir: Option<PathBuf>,
    #[config(default, alias = "sweep_dry_run")]
    pub dry_run: bool,
    #[config(default, alias = "sweep_print_script")]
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
    #[config(alias = "sweep_launcher")]
    pub launcher: Launcher,
    #[config(alias = "sweep_jobs")]
    pub jobs: Option<NonZero<usize>>,
    #[config(default, alias = "sweep_gpus")]
    pub gpus: Vec<String>,
    #[config(alias = "sweep_slurm")]
    pub slurm: SlurmSettings,
}

#[derive(Config, Clone, Copy, PartialEq, Eq)]
#[config(crate = crate, no_serde)]
pub(super) enum Launcher {
    #[config(default)]
    Local,
    Slurm,
}
