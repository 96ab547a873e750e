//! Fields with `#[config(serde)]`.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::deserializer::Reader;
use crate::error::Result;
use crate::rules::Walk;
use crate::schema::Schema;
use crate::setting::{Fields, Input};
use crate::value::Value;

/// Mirrors `Setting`, so that the derive writes the same calls for either kind of field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[config(serde)]` field",
    label = "this type needs `serde::Serialize` and `serde::Deserialize`"
)]
pub trait Foreign: Sized {
    const SCHEMA: &'static Schema = &Schema::Opaque;
    /// The schema for a field whose type is written `Option<...>`.
    const OPTIONAL_SCHEMA: &'static Schema = &Schema::Optional(&Schema::Opaque);

    fn next_field(fields: &mut Fields<'_>) -> Option<Self>;

    fn encode(&self) -> Value;

    #[inline]
    fn settle(&mut self, _walk: Walk<'_>) {}

    #[inline]
    fn check(&self, _walk: Walk<'_>) {}
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Foreign for T {
    fn next_field(fields: &mut Fields<'_>) -> Option<Self> {
        fields.next(decode, || None)
    }

    fn encode(&self) -> Value {
        super::to_value(self).unwrap_or_else(|error| Value::unwritable(error.to_string()))
    }
}

fn decode<T: DeserializeOwned>(input: Input<'_>) -> Result<T> {
    Reader(input)
        .read(PhantomData)
        .map_err(|failure| failure.located(&input))
}
