//! What a command line adds to a program's own layers, as plain data.

use std::path::PathBuf;

use hyperconf_core::{Origin, Problem, Setting};

use super::loader::Loader;
use super::plan::Check;
use crate::arguments::Assignment;

#[derive(Clone, Default)]
pub(crate) struct Layers {
    /// Each with whether it was given as a saved config.
    pub files: Vec<(PathBuf, bool)>,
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

impl<T: Setting> Loader<T> {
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
            .fold(self, |loader, (file, is_saved)| match file.to_str() {
                _ if *is_saved => loader.saved(file),
                Some("-") => loader.stdin(None),
                _ => loader.file(file),
            })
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
