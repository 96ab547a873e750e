//! A config with the origins of its values, and the warnings of its load.

use std::fmt;
use std::ops::Deref;

use hyperconf_core::{Origin, Problem, Value, ValueExt, key};

/// A config that knows where each of its values came from. It derefs to the config.
///
/// ```
/// use hyperconf::{Config, Format};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
///     #[config(default, deprecated = "it is always on")]
///     amp: bool,
/// }
///
/// let train = Train::loader().text("amp: true\nlr: 0.1", Format::Yaml).load()?;
/// assert_eq!((train.lr, train.origin("lr").unwrap().line()), (0.1, Some(2)));
/// assert_eq!(train.warnings()[0].message(), "`amp` is deprecated");
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Loaded<T> {
    pub(super) config: T,
    pub(super) merged: Value,
    pub(crate) warnings: Vec<Problem>,
    /// The references behind its values, if it is for a run or a sweep.
    #[cfg(feature = "run")]
    pub(crate) references: Vec<super::stored::Reference>,
}

impl<T> Loaded<T> {
    /// Where the value at a dotted key was set, or `None` if there is no such key.
    ///
    /// For a section it is the last layer that touched it. A value that `finalize`
    /// changed keeps the origin that it had before.
    pub fn origin(&self, key: &str) -> Option<&Origin> {
        let mut value = &self.merged;
        for key in key::parse(key)? {
            // A computed value has no parts in the merged tree.
            if !value.is_unset() {
                value = value.revealed().child(&key)?;
            }
        }
        Some(&value.origin)
    }

    /// The warnings of the load, such as for a deprecated key. These also went to `log`.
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
