//! Fields with `#[config(serde)]`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bridge::{Bridge, Reader};
use super::codec::Codec;
use super::serializer::encode_serialized;
use super::spelling::Spelling;
use crate::rules::Walk;
use crate::schema::SerdeShape;
use crate::setting::Fields;
use crate::{Schema, Value};

/// Mirrors `Setting`, so that the derive writes the same calls for either kind of field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a `#[config(serde)]` field",
    label = "this type needs `serde::Serialize` and `serde::Deserialize`"
)]
pub trait SerdeField: Sized {
    const SCHEMA: &'static Schema = &Schema::Opaque;
    /// The schema for a field whose type is written `Option<...>`.
    const OPTIONAL_SCHEMA: &'static Schema = &Schema::Optional(&Schema::Opaque);

    fn next_field(fields: &mut Fields<'_>) -> Option<Self>;

    fn encode(&self) -> Value;

    fn shape() -> SerdeShape;

    #[inline]
    fn settle(&mut self, _walk: Walk<'_>) {}

    #[inline]
    fn check(&self, _walk: Walk<'_>) {}
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> SerdeField for T {
    fn next_field(fields: &mut Fields<'_>) -> Option<Self> {
        fields.next(|input| bridge().decode(input), || None)
    }

    fn shape() -> SerdeShape {
        SerdeShape {
            try_reading: Some(|tree| bridge::<T>().try_reading(tree)),
            ..bridge::<T>().shape()
        }
    }

    fn encode(&self) -> Value {
        encode_serialized(self)
    }
}

fn bridge<T: Serialize + DeserializeOwned>() -> Bridge<T> {
    Bridge::new(
        Some(Reader::BY_TRAIT),
        Spelling::trusting(encode_serialized),
        false,
    )
}
