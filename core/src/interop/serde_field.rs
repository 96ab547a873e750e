//! Fields with `#[config(serde)]`.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::deserializer::{ValueDeserializer, try_reading};
use super::{aliases, probe, secrets};
use crate::rules::Walk;
use crate::schema::SerdeShape;
use crate::setting::Fields;
use crate::{
    Error, ErrorExt, Input, InputExt, KeyPath, Map, Origin, OriginExt, Problem, ProblemExt, Result,
    Schema, Trail, Value, ValueExt,
};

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
        fields.next(decode, || None)
    }

    fn shape() -> SerdeShape {
        probe::shape::<T>(|tree| try_reading::<T>(tree, |value| super::to_value(value).ok()))
    }

    fn encode(&self) -> Value {
        super::to_value(self).unwrap_or_else(|error| Value::unwritable(error.to_string()))
    }
}

/// How many keys of one value are probed, as each probe reads all of it again.
pub(super) const MOST_PROBES: usize = 64;

fn decode<T: Serialize + DeserializeOwned>(input: Input<'_>) -> Result<T> {
    let decode = |value| {
        aliases::read_once(input.with(value), &decode_over_defaults::<T>).map_err(|error| {
            secrets::only_masks(value, &input.trail)
                .unwrap_or_else(|| secrets::conceal_on_failure(value, &T::shape(), error))
        })
    };
    if !input.value.any(&Value::is_secret) {
        return decode(input.value);
    }
    // Its own secrets are hidden from references. Any other must not come out.
    let mut revealed = input.value.clone();
    revealed.reveal();
    match decode(&revealed)? {
        decoded if decoded.encode().any(&Value::is_secret) => Ok(decoded),
        _ => decode(input.value),
    }
}

fn decode_over_defaults<T: Serialize + DeserializeOwned>(input: Input<'_>) -> Result<T> {
    let outcome = decode_strictly(input);
    // Keys from the default may belong to another variant, or clash with an alias. So if
    // decoding fails, try again with only the keys that the user wrote.
    let mut written = input.value.clone();
    let has_defaults = input
        .value
        .pairs()
        .iter()
        .any(|(_, it)| it.origin.is_default());
    let Some(entries) = written
        .as_map_mut()
        .filter(|_| outcome.is_err() && has_defaults)
    else {
        return outcome;
    };
    entries.retain(&mut |_, value| !value.origin.is_default());
    decode_strictly(input.with(&written)).or(outcome)
}

/// Under `tag`, `untagged` and `flatten`, serde drops unknown keys without telling us. So each
/// key that is missing from the encoded result is tested: if the result stays the same with
/// nonsense as its value, nothing reads the key, and it is reported as unknown.
fn decode_strictly<T: Serialize + DeserializeOwned>(input: Input<'_>) -> Result<T> {
    let read = |value: &Value| ValueDeserializer(input.with(value), None).read(PhantomData::<T>);
    let (decoded, found) = secrets::watch(|| read(input.value));
    secrets::hide(&mut input.value.clone(), &found);
    let decoded = decoded.map_err(|error| error.located(&input))?;
    let encoded = decoded.encode();
    let is_unread = |(path, _): &(KeyPath, Origin)| {
        read(&with_nonsense(input.value, path)).is_ok_and(|it| it.encode() == encoded)
    };
    let unknown = |(path, origin): (KeyPath, Origin)| {
        Problem::unknown_key(input.trail.along(&path).path()).at(&origin)
    };
    let unread = lost_keys(input.value, &encoded)
        .into_iter()
        .take(MOST_PROBES)
        .filter(is_unread);
    Error::check(unread.map(unknown).collect()).map(|()| decoded)
}

/// Something that no typed field would accept.
pub(super) fn nonsense() -> Value {
    Value::map(Map::of("?", vec![Value::from("?")].into()), Origin::CODE)
}

fn with_nonsense(value: &Value, path: &KeyPath) -> Value {
    let mut changed = value.clone();
    if let Some(place) = changed.at_mut(&path.0) {
        *place = nonsense();
    }
    changed
}

/// The keys that the user wrote in `given` and that `encoded` lacks.
fn lost_keys(given: &Value, encoded: &Value) -> Vec<(KeyPath, Origin)> {
    let mut lost = Vec::new();
    given.walk(&Trail::ROOT, &mut |part, at| {
        if !part.is_map() {
            return;
        }
        let (kept, true) = encoded.nearest(&at.path().0) else {
            return;
        };
        for (key, value) in part.pairs() {
            if !value.origin.is_default() && kept.child(key.as_str()).is_none() {
                lost.push((at.key(key.as_str()).path(), key.origin.clone()));
            }
        }
    });
    lost
}
