//! A config together with the story of its loading.

use std::fmt;
use std::ops::Deref;

use hyperconf_core::error::Problem;
use hyperconf_core::key;
use hyperconf_core::origin::Origin;
use hyperconf_core::value::{Node, Value};

/// A config that knows where each of its values came from. It derefs to the config.
#[derive(Clone)]
pub struct Loaded<T> {
    pub(super) config: T,
    pub(super) sources: Value,
    pub(super) warnings: Vec<Problem>,
}

impl<T> Loaded<T> {
    /// Where the value at a dotted key was set, or `None` if there is no such key.
    ///
    /// For a section it is the last layer that touched it. A value that `finalize`
    /// changed keeps the origin that it had before.
    pub fn origin(&self, key: &str) -> Option<&Origin> {
        let mut value = &self.sources;
        for key in key::parse(key)? {
            // A computed value has no parts in the merged tree.
            if !matches!(value.node, Node::Unset) {
                value = value.revealed().child(&key)?;
            }
        }
        Some(&value.origin)
    }

    /// What was doubtful but no error, such as a deprecated key. These also went to `log`.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The config alone.
    pub fn into_inner(self) -> T {
        self.config
    }
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.config
    }
}

impl<T: fmt::Debug> fmt::Debug for Loaded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.config.fmt(f)
    }
}
