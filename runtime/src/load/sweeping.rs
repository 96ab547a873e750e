//! What a sweep needs of a loader.

use std::path::Path;

use hyperconf_core::{Limits, Setting, Value};

use super::compose::Cache;
use super::loader::Loader;
use super::source::Source;
use crate::hydra;

impl<T: Setting> Loader<T> {
    /// Makes its clones share what they read, and log no warnings, which would all be the same.
    pub(crate) fn for_many_loads(mut self) -> Self {
        self.plan.cache = Some(Cache::default());
        self.plan.storage = Some(self.storage());
        self
    }

    pub(crate) fn current_limits(&self) -> Limits {
        self.plan.limits
    }

    /// The options of the config group that an argument's `key` names.
    pub(crate) fn options(&self, key: &str) -> Vec<String> {
        let of_source = |source: &Source| {
            Some(hydra::options_for_key(&self.storage(), source.path()?, key))
                .filter(|it| !it.is_empty())
        };
        self.plan
            .sources
            .iter()
            .find_map(of_source)
            .unwrap_or_default()
    }

    /// Tells references the folder of the point.
    pub(crate) fn run_dir(mut self, folder: &Path) -> Self {
        self.plan.run_dir = Some(folder.to_owned());
        self
    }

    /// Adds a top layer of whole values, each under its dotted key.
    pub(crate) fn values(mut self, values: Vec<(String, Value)>) -> Self {
        self.plan.values = values;
        self
    }

    /// Puts a file below all the others.
    pub(crate) fn file_first(mut self, path: &Path) -> Self {
        self.plan.sources.insert(0, Source::from(path));
        self
    }
}
