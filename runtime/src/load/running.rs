//! What a run needs of a loader.

use std::path::Path;
use std::time::Duration;

use hyperconf_core::merge::Purpose;
use hyperconf_core::{Origin, Setting, Value};

use super::compose::Cache;
use super::loader::Loader;
use super::source::Kind;

impl<T: Setting> Loader<T> {
    /// Makes its clones share what they read, so that each file and pipe is read once.
    pub(crate) fn repeatable(mut self) -> Self {
        self.plan.cache = Some(Cache::default());
        self.plan.storage = Some(self.storage());
        self
    }

    /// Gives `${now}` this time, and makes the load keep a list of its references.
    pub(crate) fn at_time(mut self, now: Duration) -> Self {
        self.plan.now = Some(now);
        self
    }

    /// Gives `${hydra:run.dir}` this folder.
    pub(crate) fn run_dir(mut self, folder: &Path) -> Self {
        self.plan.run_dir = Some(folder.to_owned());
        self
    }

    /// Adds whole values, each under its dotted key, in order among the files.
    pub(crate) fn values(self, values: Vec<(String, Value)>) -> Self {
        self.source(Kind::Values(values))
    }

    /// Says that a run goes on with the config.
    pub(crate) fn for_resume(mut self) -> Self {
        self.plan.purpose = Purpose::Resume;
        self
    }

    /// Leaves the `???` that a `Deferred` was saved as.
    pub(crate) fn keeping_unset(mut self) -> Self {
        self.plan.keeps_unset = true;
        self
    }

    /// Where each argument is that chooses a config group.
    pub(crate) fn group_arguments(&self) -> Vec<Origin> {
        self.plan.clone().lists(T::SCHEMA).choices.arguments()
    }

    /// Drops the preset and the files.
    pub(crate) fn without_files(mut self) -> Self {
        (self.plan.base, self.plan.cache) = (None, None);
        self.plan.sources.clear();
        self
    }

    /// Drops every layer, and keeps the resolvers, rules, schemes and limits.
    pub(crate) fn without_layers(mut self) -> Self {
        self.plan.prefixes.clear();
        self.plan.arguments.clear();
        self.plan.assignments.clear();
        (self.plan.defaults, self.plan.variables, self.plan.check) = (Vec::new(), Vec::new(), None);
        self.plan.skips_variables = true;
        self.without_files()
    }

    /// The layers, merged but not checked. `None` if one cannot be read.
    pub(crate) fn merged(self) -> Option<Value> {
        let context = self.plan.context();
        Some(self.plan.read(T::SCHEMA, &context).ok()?.0.merge(T::SCHEMA))
    }
}
