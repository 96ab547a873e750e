//! The types that a field can have, and how each is decoded and encoded.

mod collection;
mod deferred;
mod derived;
mod duration;
mod enumeration;
mod input;
mod map;
mod number;
mod path;
mod record;
mod secret;
mod text;
mod wrapper;

pub use deferred::Deferred;
pub use derived::{decode_derived, encode_derived, encode_skipped};
pub(crate) use input::gather;
pub use input::{Coercion, Input, InputExt};
pub use path::{ExpandedPath, ResolvedPath};
pub use record::{Fields, select};
pub use secret::Secret;

use crate::rules::{Subject, Walk};
use crate::{Result, Schema, Value};

/// A type that a config's field can have.
///
/// `#[derive(Config)]` implements it, and so can you, for a type with a notation
/// of its own. A type that has serde's traits needs neither: put
/// `#[config(serde)]` on the field.
///
/// ```
/// use hyperconf::{Config, Input, Setting, Value};
///
/// #[derive(Debug, PartialEq)]
/// struct Percent(f64);
///
/// impl Setting for Percent {
///     fn decode(input: Input<'_>) -> hyperconf::Result<Self> {
///         let text: String = input.read()?;
///         let number = text.strip_suffix('%').and_then(|it| it.parse().ok());
///         number.map(Percent).ok_or_else(|| input.invalid("a percentage such as `15%`"))
///     }
///
///     fn encode(&self) -> Value {
///         format!("{}%", self.0).into()
///     }
/// }
///
/// #[derive(Config)]
/// struct Split {
///     held_out: Percent,
/// }
///
/// assert_eq!(Split::from_args(["held_out=15%"])?.held_out, Percent(15.0));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a setting",
    label = "hyperconf does not know how to read this type",
    note = "for your own struct or enum, add `#[derive(Config)]` to it",
    note = "for a type with serde's traits, add `#[config(serde)]` to the field"
)]
pub trait Setting: Sized {
    /// Makes a value from what the user wrote.
    ///
    /// # Errors
    ///
    /// [`Input::invalid`] makes an error that names the key and its origin.
    fn decode(input: Input<'_>) -> Result<Self>;

    /// Spells the value so that [`decode`](Self::decode) gives it back.
    fn encode(&self) -> Value;

    #[doc(hidden)]
    const SCHEMA: &'static Schema = &Schema::Opaque;

    /// A placeholder for a value that could not be decoded, so that the rules on the other
    /// fields can still be checked.
    #[doc(hidden)]
    fn stand_in() -> Option<Self> {
        None
    }

    /// Runs `computed` and `finalize`, from the leaves up.
    #[doc(hidden)]
    #[inline]
    fn settle(&mut self, _walk: Walk<'_>) {}

    /// Checks the rules, from the leaves up.
    #[doc(hidden)]
    #[inline]
    fn check(&self, _walk: Walk<'_>) {}

    /// Decodes the next field of a struct.
    #[doc(hidden)]
    fn next_field(fields: &mut Fields<'_>) -> Option<Self> {
        fields.next(Self::decode, Self::stand_in)
    }
}

impl<T: Setting> Subject for T {
    fn settle(&mut self, walk: Walk<'_>) {
        Setting::settle(self, walk);
    }

    fn check(&self, walk: Walk<'_>) {
        Setting::check(self, walk);
    }

    fn encode(&self) -> Value {
        Setting::encode(self)
    }
}

/// A type that needs no `default` attribute, because it brings its own.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` has no default, so its config has no `default()`",
    label = "a required field has no value here",
    note = "give the field `#[config(default = ...)]`, or make the config with `from_args!`"
)]
pub trait HasDefaults {
    /// The defaults, before `computed` and `finalize`.
    fn defaults() -> Self;
}
