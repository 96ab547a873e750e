//! Configs as flat parameters, the way that Lightning's loggers make them.

mod literal;
mod mlflow;
mod options;
mod unflatten;

use std::fmt;

use hyperconf_core::value::python;
use hyperconf_core::{
    Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Value, ValueExt, View, printable,
};
use indexmap::IndexMap;

pub use self::options::FlatOptions;

/// A config's values under flat keys, in order. Made by [`Config::flatten`](crate::Config::flatten).
///
/// It holds no secrets, only their masks. It prints a `key: value` line for each entry, with
/// Python's spelling, and serializes as one map. The default is the empty set.
///
/// ```
/// use hyperconf::{Config, Format, Value};
///
/// fn cross_entropy() {}
///
/// let mut flat = Value::from_text("{clip: null, tags: [1, a]}", Format::Yaml)?.flatten()?;
/// flat.insert("gpus", 8)?;
/// flat.insert_function("loss", cross_entropy)?;
/// let texts: Vec<_> = flat.texts().map(|(_, text)| text).collect();
/// assert_eq!(texts, ["None", "[1, 'a']", "8", "cross_entropy"]);
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Flat {
    entries: IndexMap<String, Value>,
    warnings: Vec<Problem>,
}

impl Flat {
    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The value under a flat key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key)
    }

    /// The keys and values, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.entries.iter().map(|(key, value)| (&**key, value))
    }

    /// The keys, with each value as Python's `str()` spells it.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = (&str, String)> {
        self.iter().map(|(key, it)| (key, python::str(it.view())))
    }

    /// A copy in which null, lists and maps have become text, as by Python's `str()`.
    #[must_use]
    pub fn sanitized(&self) -> Self {
        let mut copy = self.clone();
        for value in copy.entries.values_mut() {
            value.tag = None;
            if let view @ (View::Null | View::List(_) | View::Map(_)) = value.view() {
                *value = Value::text(python::str(view), value.origin.clone());
            }
        }
        copy
    }

    /// One map of the flat keys.
    pub fn to_value(&self) -> Value {
        self.iter().collect()
    }

    /// A warning for each custom YAML tag that was left out. Each was also sent to `log`.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// Adds an entry of the program's own, at the end.
    ///
    /// # Errors
    ///
    /// If the key is taken.
    pub fn insert(&mut self, key: impl Into<String>, value: impl Into<Value>) -> Result<()> {
        let key = key.into();
        if self.entries.contains_key(&key) {
            let message = format!("there is already a parameter `{key}`");
            return Err(Problem::new(ProblemKind::DuplicateKey, message).into());
        }
        let value = value.into().masked().with_origin(&Origin::CODE);
        self.entries.insert(key, value);
        Ok(())
    }

    /// Adds a function by its name, without calling it. A closure is `<lambda>`, as in Python,
    /// and a function pointer, which has lost its name, is its signature.
    ///
    /// # Errors
    ///
    /// If the key is taken.
    pub fn insert_function<F>(&mut self, key: impl Into<String>, _function: F) -> Result<()> {
        self.insert_type::<F>(key)
    }

    /// Adds a type by its name, without the modules that it is in.
    ///
    /// # Errors
    ///
    /// If the key is taken.
    pub fn insert_type<T: ?Sized>(&mut self, key: impl Into<String>) -> Result<()> {
        self.insert(key, short_name(std::any::type_name::<T>()))
    }

    /// Takes an entry out, such as one that is too long for a logger.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.entries.shift_remove(key)
    }
}

/// `Vec<Adam>` for `alloc::vec::Vec<optim::Adam>`.
fn short_name(full: &str) -> String {
    if full.ends_with("{{closure}}") {
        return "<lambda>".to_owned();
    }
    let (mut short, mut start) = (String::new(), 0);
    for c in full.trim_start_matches('&').chars() {
        short.push(c);
        if short[start..].ends_with("::") {
            short.truncate(start);
        } else if "<>()[],;& ".contains(c) {
            start = short.len();
        }
    }
    short
}

impl PartialEq for Flat {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl fmt::Display for Flat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (key, text) in self.texts() {
            writeln!(f, "{}: {}", printable(key), printable(&text))?;
        }
        Ok(())
    }
}

impl serde::Serialize for Flat {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
