//! What a command line adds to a program's own layers, as plain data.

use std::path::{Path, PathBuf};

use hyperconf_core::origin::url;
use hyperconf_core::{Origin, Problem, ProblemExt, Setting};

use super::loader::Loader;
use super::plan::Check;
use crate::arguments::Assignment;

#[derive(Clone, Default)]
pub(crate) struct Layers {
    /// Each with whether it was given as a saved config.
    pub files: Vec<(PathBuf, bool)>,
    /// What Hydra's `--config-path`, `--config-name` and `--config-dir` give. The first two come together or not at all.
    pub config_path: Option<PathBuf>,
    pub config_name: Option<String>,
    pub config_dir: Option<PathBuf>,
    pub preset: Option<(String, Origin)>,
    pub lenient: bool,
    pub overrides: Vec<Assignment>,
    /// The words that are no overrides. A load reports them together with its own problems.
    pub mistakes: Vec<Problem>,
    /// What clap has parsed, below the files and above them.
    pub defaults: Vec<Assignment>,
    pub variables: Vec<Assignment>,
    pub check: Option<Check>,
}

impl Layers {
    pub fn has_files(&self) -> bool {
        !self.files.is_empty() || self.config_name.is_some()
    }

    /// Takes what `--config-path` or `--config-name` leaves open from the program's own `file`.
    pub fn complete_tree(&mut self, file: Option<&Path>) -> Result<(), Problem> {
        if self.config_path.is_none() && self.config_name.is_none() {
            return Ok(());
        }
        let name = self
            .config_name
            .take()
            .or_else(|| Some(file?.file_name()?.to_str()?.to_owned()));
        self.config_name = Some(name.ok_or_else(|| {
            Problem::invalid(
                "`--config-path` needs `--config-name`, since this program has no file of its own",
            )
        })?);
        let folder = file
            .map(|file| url::parent(file).to_owned())
            .or(self.config_dir.clone());
        self.config_path.get_or_insert(folder.unwrap_or(".".into()));
        Ok(())
    }
}

impl<T: Setting> Loader<T> {
    /// Adds what Hydra's flags name.
    pub(crate) fn tree_of(self, layers: &Layers) -> Self {
        let loader = layers.config_dir.iter().fold(self, Self::config_dir);
        let named = layers.config_path.iter().zip(&layers.config_name);
        named.fold(loader, |loader, (folder, name)| {
            loader.config_name(folder, name)
        })
    }

    /// Adds what counts among the program's own layers, and so is not read on resuming.
    pub(crate) fn surroundings_of(mut self, layers: &Layers) -> Self {
        (self.plan.defaults, self.plan.variables) =
            (layers.defaults.clone(), layers.variables.clone());
        self
    }

    #[cfg(feature = "clap")]
    pub(crate) fn has_layers(&self) -> bool {
        self.plan.base.is_some() || !self.plan.sources.is_empty() || !self.plan.prefixes.is_empty()
    }

    pub(crate) fn files_of(mut self, layers: &Layers) -> Self {
        self.plan.check.clone_from(&layers.check);
        layers
            .files
            .iter()
            .fold(
                self.tree_of(layers),
                |loader, (file, is_saved)| match file.to_str() {
                    _ if *is_saved => loader.saved(file),
                    Some("-") => loader.stdin(None),
                    _ => loader.file(file),
                },
            )
    }

    /// Adds the files and the overrides.
    pub(crate) fn layers(mut self, layers: &Layers) -> Self {
        self.plan.mistakes.extend_from_slice(&layers.mistakes);
        self.files_of(layers).assignments(layers.overrides.clone())
    }

    pub(crate) fn assignments(mut self, assignments: Vec<Assignment>) -> Self {
        self.plan.assignments.extend(assignments);
        self
    }
}
