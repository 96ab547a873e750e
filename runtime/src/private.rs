//! What generated code calls. None of it is part of the API.

use std::marker::PhantomData;
use std::time::Duration;

pub use hyperconf_core::interop::codec::{Codec, Defaulted, Either, Listed, Masked, Optional, Own};
pub use hyperconf_core::interop::{
    Abilities, Bridge, Reader, SerdeField, SerdeSetting, Spelling, encode_with,
};
pub use hyperconf_core::pipeline::{deserialize, from_assignments, replace, serialize, settled};
pub use hyperconf_core::rules::{Bounded, Guard, Lookup, Walk};
pub use hyperconf_core::schema::literal::{Assignment, Literal, Operator, Range, Term};
pub use hyperconf_core::schema::{
    Convention, Enum, EnumLayout, Evolution, Fallback, Fate, Field, FieldChange, Form, IntegerType,
    OldKey, Record, Role, Rule, Schema, SerdeShape, Variant, migrate,
};
pub use hyperconf_core::setting::{
    Fields, HasDefaults, decode_derived, encode_derived, encode_skipped,
};
use hyperconf_core::value::duration;
#[cfg(feature = "derive")]
pub use hyperconf_macros::{embedded, from_args, replace as replace_fields};
#[cfg(feature = "data")]
pub use inventory;
pub use serde;

#[cfg(feature = "data")]
pub use crate::data::registry::Registration;
pub use crate::files::Embedded;
pub use crate::{Config, Input, Result, Setting, Value};

pub mod proof {
    pub use hyperconf_core::proof::*;
}

/// The traits that the codecs of fields need in scope.
pub mod codecs {
    pub use hyperconf_core::interop::Lacking as _;
    pub use hyperconf_core::interop::codec::Codec as _;

    #[cfg(feature = "clap")]
    pub use crate::clap_type::LackingClap as _;
}

#[cfg(feature = "clap")]
pub mod clap {
    pub use crate::clap_type::{
        Argument, Builder, ClapAbilities, ClapProgram, ForeignFlags, FromClap, Owner, Place, WORD,
        default_of_flags, first_of, gather_foreign,
    };
}

#[cfg(feature = "clap")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_clap {
    ({ $($items:tt)* } else $stub:tt) => { $($items)* };
}

#[cfg(not(feature = "clap"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_clap {
    ($items:tt else { $($stub:tt)* }) => {
        ::core::compile_error!("`#[config(clap)]` needs the feature `clap`; run `cargo add hyperconf --features clap`");
        $($stub)*
    };
}

/// Stands in for the `serialize` that the module of `#[serde(with)]` lacks.
pub fn no_serializer<T, S: serde::Serializer>(_: &T, _: S) -> std::result::Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom(
        "the module of its `with` has no `serialize`",
    ))
}

pub const fn schema_or(known: Option<&'static Schema>, other: &'static Schema) -> &'static Schema {
    match known {
        Some(schema) => schema,
        None => other,
    }
}

/// Lets a string literal stand for a `String`, a path, a `Duration` and the like.
///
/// The compiler infers `How` from the field's type. Without that parameter, the impl for
/// `Duration` would be refused as overlapping the other.
#[diagnostic::on_unimplemented(
    message = "text cannot be a value of type `{Self}`",
    label = "expected `{Self}`, found text",
    note = "for an option write `Some(\"...\")`, and for a type such as `IpAddr` a Rust expression"
)]
pub trait FromText<How> {
    /// `IS_DURATION` is what [`is_duration`] says of the same text.
    fn from_text<const IS_DURATION: bool>(text: &'static str) -> Self
    where
        How: Accepts<IS_DURATION>;
}

pub struct AnyText;

#[diagnostic::do_not_recommend]
impl<T: From<&'static str>> FromText<AnyText> for T {
    fn from_text<const IS_DURATION: bool>(text: &'static str) -> Self {
        text.into()
    }
}

pub struct DurationText;

#[diagnostic::do_not_recommend]
impl FromText<DurationText> for Duration {
    fn from_text<const IS_DURATION: bool>(text: &'static str) -> Self {
        // The default is never used: text that does not parse does not compile.
        duration::parse(text).unwrap_or_default()
    }
}

pub const fn is_duration(text: &str) -> bool {
    duration::parse(text).is_some()
}

/// Makes a malformed duration a type error, which `cargo check` reports.
#[diagnostic::on_unimplemented(
    message = "this text is not a duration",
    label = "expected a duration such as `30s`, `1h30m` or `250ms`",
    note = "the units are `d`, `h`, `m`, `s`, `ms`, `us` and `ns`"
)]
pub trait Accepts<const IS_DURATION: bool> {}

#[diagnostic::do_not_recommend]
impl<const IS_DURATION: bool> Accepts<IS_DURATION> for AnyText {}

#[diagnostic::do_not_recommend]
impl Accepts<true> for DurationText {}

/// Lets `[1, 2]` stand for a `Vec`, a set or a map, and a constant for any type that it converts to.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be a value of type `{Self}`",
    label = "expected `{Self}`"
)]
pub trait FromLiteral<T> {
    fn from_literal(literal: T) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, U: From<T>> FromLiteral<T> for U {
    fn from_literal(literal: T) -> Self {
        literal.into()
    }
}

/// `Default`, with a clearer error, for `#[config(default)]` and computed fields.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Default`",
    label = "this field needs a value to start from",
    note = "implement `Default` for it, or give a field that is not computed `default = ...`"
)]
pub trait Start {
    fn start() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Start for T {
    fn start() -> Self {
        Self::default()
    }
}

/// Says that a config's positional value number `N`, counted from 1, has the type `F`.
#[diagnostic::on_unimplemented(
    message = "too many positional values for `{Self}`",
    label = "`{Self}` has no field for value {N}",
    note = "computed fields take none, and those from a `flatten` field on must be named"
)]
pub trait Positional<const N: usize, F> {}

/// The type of a field, for a macro that knows only the field's name or position.
pub struct FieldType<F>(PhantomData<F>);

impl<F> FieldType<F> {
    pub fn of<T>(_field: fn(&T) -> &F) -> Self {
        Self(PhantomData)
    }

    pub fn at<T: Positional<N, F>, const N: usize>() -> Self {
        Self(PhantomData)
    }

    pub fn set_to(self, value: F) -> FieldValue<F> {
        FieldValue(value)
    }
}

pub struct FieldValue<F>(pub F);

/// Encodes a value for a field. On a `&FieldValue`, method lookup tries this trait first.
pub trait EncodeSetting {
    fn encode_field(&self) -> Value;
}

impl<F: Setting> EncodeSetting for FieldValue<F> {
    fn encode_field(&self) -> Value {
        self.0.encode()
    }
}

/// What method lookup falls back on, for a `#[config(serde)]` field.
pub trait EncodeSerde {
    fn encode_field(&self) -> Value;
}

impl<F: SerdeField> EncodeSerde for &FieldValue<F> {
    fn encode_field(&self) -> Value {
        self.0.encode()
    }
}

/// Clones the config behind any references, `Locked` or `Loaded`, for `replace!`.
pub trait CloneConfig: Config + Clone {
    fn clone_for_replace(&self) -> Self {
        self.clone()
    }
}

impl<T: Config + Clone> CloneConfig for T {}
