//! What a sweep needs of a loader.

use std::ffi::OsStr;
use std::path::Path;

use hyperconf_core::limits::Limits;
use hyperconf_core::merge::Action;
use hyperconf_core::setting::Setting;
use hyperconf_core::value::Value;

use super::Loader;
use super::arguments::Head;
use super::compose::{Cache, files};
use super::source::{Kind, Source};

impl<T: Setting> Loader<T> {
    /// Makes its clones share what they read, and log no warnings, which would all be the same.
    pub(crate) fn for_many_loads(mut self) -> Self {
        self.plan.cache = Some(Cache::default());
        self
    }

    pub(crate) fn current_limits(&self) -> Limits {
        self.plan.limits
    }

    /// The options of a config group of its files.
    pub(crate) fn options(&self, group: &str) -> Vec<String> {
        let group = group
            .split('@')
            .next()
            .unwrap_or(group)
            .trim_start_matches('/');
        let of_source = |source: &Source| match &source.0 {
            Kind::File(path, _) => {
                Some(files::options(&path.parent()?.join(group))).filter(|it| !it.is_empty())
            }
            _ => None,
        };
        self.plan
            .sources
            .iter()
            .find_map(of_source)
            .unwrap_or_default()
    }

    /// Sets `${hydra:run.dir}`.
    pub(crate) fn run_dir(mut self, folder: &Path) -> Self {
        self.plan.run_dir = Some(Value::from_path(folder));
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

/// The key of an argument that sets a value, and where that value starts.
pub(crate) fn assignment(argument: &OsStr) -> Option<(&str, usize)> {
    let text = argument.to_str()?;
    Head::parse(text, false)
        .filter(|head| head.action != Action::Remove)
        .map(|head| (&text[head.key], head.length))
}
