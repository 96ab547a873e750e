//! How flat keys are made.

use std::fmt::Display;

use hyperconf_core::value::python;
use hyperconf_core::{
    Error, ErrorExt, KeyPath, Problem, ProblemExt, ProblemKind, Result, Setting, Trail, Value,
    ValueExt,
};

use super::Flat;
use crate::export::shape::without_versions;

/// How to flatten a config, and how to load it back.
///
/// ```
/// use hyperconf::{Config, FlatOptions, Format, Value};
///
/// let config = Value::from_text("layers: [{units: 64}, {units: 8}]", Format::Yaml)?;
/// let options = FlatOptions::new().prefix("hp").open_lists();
/// let flat = options.flatten(&config)?;
/// assert_eq!(flat.to_string(), "hp/layers/0/units: 64\nhp/layers/1/units: 8\n");
/// assert_eq!(options.unflatten::<Value>(flat.iter())?, config);
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct FlatOptions {
    pub(super) delimiter: String,
    pub(super) prefix: String,
    pub(super) opens_lists: bool,
}

impl Default for FlatOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl FlatOptions {
    /// `/` between keys, no prefix, and lists whole.
    pub fn new() -> Self {
        Self {
            delimiter: "/".to_owned(),
            prefix: String::new(),
            opens_lists: false,
        }
    }

    /// What stands between keys, and after the prefix.
    pub fn delimiter(mut self, delimiter: impl Into<String>) -> Self {
        self.delimiter = delimiter.into();
        self
    }

    /// What every key starts with. An empty prefix is none.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Opens each list whose items are all maps, to keys such as `layers/0/units`.
    pub fn open_lists(mut self) -> Self {
        self.opens_lists = true;
        self
    }

    /// Flattens a config. `None` and null give the empty set, and an empty map leaves no key.
    ///
    /// # Errors
    ///
    /// If two paths come to one key, or the config is not a map.
    pub fn flatten(&self, config: &impl Setting) -> Result<Flat> {
        fn settings<T: Setting>(config: &T) -> Value {
            without_versions(T::SCHEMA, config.encode())
        }
        self.flatten_value(settings(config))
    }

    /// Puts the prefix before the name of each metric.
    ///
    /// ```
    /// let train = hyperconf::FlatOptions::new().prefix("train").delimiter("-");
    /// let metrics: Vec<_> = train.prefixed([("loss", 0.5)]).collect();
    /// assert_eq!(metrics, [("train-loss".to_owned(), 0.5)]);
    /// ```
    pub fn prefixed<K: Display, V>(
        &self,
        metrics: impl IntoIterator<Item = (K, V)>,
    ) -> impl Iterator<Item = (String, V)> {
        let prefixed = |(name, value)| (self.join(&self.prefix, name), value);
        metrics.into_iter().map(prefixed)
    }

    pub(super) fn join(&self, above: &str, key: impl Display) -> String {
        match above {
            "" => key.to_string(),
            _ => format!("{above}{}{key}", self.delimiter),
        }
    }

    fn flatten_value(&self, config: Value) -> Result<Flat> {
        let mut flattener = Flattener {
            options: self,
            flat: Flat::default(),
            paths: Vec::new(),
            problems: config.unwritable_parts(),
        };
        let config = config.masked();
        if self.opens(&config) {
            flattener.add(self.prefix.clone(), &config, &Trail::ROOT);
        } else if !config.is_null() {
            let noun = config.view().noun();
            let message = format!("the config is {noun}, and only a map can be flattened");
            return Err(Problem::invalid(message).at(&config.origin).into());
        }
        Error::check(flattener.problems)?;
        let mut flat = flattener.flat;
        config.walk(&Trail::ROOT, &mut |value, at| {
            if let Some(tag) = value.tag() {
                let predicate = format!("has the tag `{tag}`, which flat parameters leave out");
                let warning = Problem::about(ProblemKind::Ignored, at.path(), predicate);
                flat.warnings.push(warning.at(&value.origin).logged());
            }
        });
        Ok(flat)
    }

    fn opens(&self, value: &Value) -> bool {
        let is_of_maps = |items: &[Value]| !items.is_empty() && items.iter().all(Value::is_map);
        value.is_map() || (self.opens_lists && is_of_maps(value.items()))
    }
}

struct Flattener<'a> {
    options: &'a FlatOptions,
    flat: Flat,
    /// Where in the config each entry is.
    paths: Vec<KeyPath>,
    problems: Vec<Problem>,
}

impl Flattener<'_> {
    fn add(&mut self, name: String, value: &Value, at: &Trail<'_>) {
        if self.options.opens(value) {
            for (key, inner) in value.pairs() {
                let name = self.options.join(&name, python::str(key.view()));
                self.add(name, inner, &at.key(key.as_str()));
            }
            for (index, item) in value.items().iter().enumerate() {
                self.add(self.options.join(&name, index), item, &at.index(index));
            }
        } else if let Some(position) = self.flat.entries.get_index_of(&name) {
            let first = &self.paths[position];
            let predicate = format!("and `{first}` both flatten to `{name}`");
            let problem = Problem::about(ProblemKind::DuplicateKey, at.path(), predicate);
            let problem = problem.at(&value.origin).with_help("use another delimiter");
            self.problems.push(problem);
        } else {
            self.flat.entries.insert(name, value.clone());
            self.paths.push(at.path());
        }
    }
}
