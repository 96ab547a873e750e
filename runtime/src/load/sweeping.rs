//! What a sweep needs of a loader.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::{Limits, Problem, Setting, clock};

use super::loader::Loader;
use super::source::Source;

impl<T: Setting> Loader<T> {
    /// Makes its clones share what they read, and log no warnings, which would all be the same.
    pub(crate) fn for_many_loads(mut self) -> Self {
        self.plan.is_sweep = true;
        let now = self.plan.now.unwrap_or_else(clock::now);
        self.repeatable().at_time(now)
    }

    /// Makes it read these copies in place of the files, and keep a list of the paths that it uses.
    pub(crate) fn with_copies(mut self, copies: Vec<(PathBuf, String)>) -> Self {
        let mut storage = self.plan.new_storage().keeping_uses();
        storage.copies = copies;
        self.plan.storage = Some(Arc::new(storage));
        self
    }

    pub(crate) fn current_limits(&self) -> Limits {
        self.plan.limits
    }

    /// The options of the config group that an argument's `key` names.
    pub(crate) fn options(&self, key: &str) -> Result<Vec<String>, Problem> {
        self.options_in(&self.plan.clone().lists(T::SCHEMA), key)
    }

    /// Puts a file below all the others.
    pub(crate) fn file_first(mut self, path: &Path) -> Self {
        self.plan.sources.insert(0, Source::from(path));
        self
    }
}
