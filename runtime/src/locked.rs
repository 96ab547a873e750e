//! A config that can no longer change.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

/// A read-only config, cheap to clone and to share between threads. It derefs to the config.
///
/// Made by [`Config::lock`](crate::Config::lock). Assigning through it does not
/// compile; [`replace`](crate::Config::replace) gives a changed copy.
///
/// ```
/// # use hyperconf::Config;
/// #[derive(Config, Clone)]
/// struct Train {
///     #[config(default = 0.1)]
///     lr: f64,
/// }
///
/// let train = Train::default().lock();
/// let faster = train.replace(|train| train.lr = 0.5)?;
/// assert_eq!((train.lr, faster.lr), (0.1, 0.5));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(PartialEq, Eq, Hash)]
pub struct Locked<T>(Arc<T>);

impl<T> Locked<T> {
    pub(crate) fn new(config: T) -> Self {
        Self(Arc::new(config))
    }
}

impl<T> Clone for Locked<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Locked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> AsRef<T> for Locked<T> {
    fn as_ref(&self) -> &T {
        &self.0
    }
}

impl<T: fmt::Debug> fmt::Debug for Locked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: serde::Serialize> serde::Serialize for Locked<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
