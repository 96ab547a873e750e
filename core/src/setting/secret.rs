//! Values that are never shown or saved.

use std::fmt;

use super::{HasDefaults, Input, Setting};
use crate::origin::MASK;
use crate::rules::{Bounded, Walk};
use crate::{ErrorExt, InputExt, Problem, Result, Schema, Value, ValueExt};

/// A token, a password, or any other value that must stay out of logs and files.
///
/// It reads as `********` in `Debug`, in errors and the lines that they quote, in
/// [`Value`] and through `Serialize`. It survives `replace` and overrides. The mask
/// in a saved file loads as a missing value, so a later layer must give it again.
///
/// ```
/// use hyperconf::{Config, Secret};
///
/// #[derive(Config, Debug)]
/// struct Hub {
///     token: Secret<String>,
/// }
///
/// let hub = Hub::from_args(["token=hunter2"])?;
/// assert_eq!(hub.token.expose(), "hunter2");
/// assert_eq!(format!("{hub:?}"), "Hub { token: ******** }");
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Hides `value`.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// The value itself.
    pub const fn expose(&self) -> &T {
        &self.0
    }

    /// The value itself.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> From<T> for Secret<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl From<&str> for Secret<String> {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

impl<T: Setting> Setting for Secret<T> {
    const SCHEMA: &'static Schema = &Schema::Secret(T::SCHEMA);

    fn decode(input: Input<'_>) -> Result<Self> {
        let decoded = input.with(input.value.revealed()).decode();
        decoded
            .map(Self)
            .map_err(|error| error.map(&Problem::without_values))
    }

    fn encode(&self) -> Value {
        self.0.encode().into_secret()
    }

    fn stand_in() -> Option<Self> {
        T::stand_in().map(Self)
    }

    fn settle(&mut self, walk: Walk<'_>) {
        self.0.settle(walk.in_secret());
    }

    fn check(&self, walk: Walk<'_>) {
        self.0.check(walk.in_secret());
    }
}

impl<T: HasDefaults> HasDefaults for Secret<T> {
    fn defaults() -> Self {
        Self(T::defaults())
    }
}

impl<T: Bounded> Bounded for Secret<T> {
    type Number = T::Number;

    fn each(&self, walk: Walk<'_>, visit: &dyn Fn(&T::Number, Walk<'_>)) {
        self.0.each(walk.in_secret(), visit);
    }
}
