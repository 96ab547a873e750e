//! What a derived `Setting` calls to decode and to encode. The derive only lists the fields.

use super::record::{Constructor, Fields, decode_record};
use super::{Input, Setting, enumeration};
use crate::rules::Subject;
use crate::schema::{Form, VERSION};
use crate::{Field, Key, Map, Node, Origin, OriginExt, Record, Result, Schema, Value, ValueExt};

/// Makes the variant at an index from its fields. A struct has the index 0.
type Construct<T> = fn(usize, &mut Fields<'_>) -> Option<T>;

struct Typed<T> {
    construct: Construct<T>,
    value: Option<T>,
}

impl<T: Setting> Constructor for Typed<T> {
    fn construct(&mut self, variant: usize, fields: &mut Fields<'_>) -> Option<&mut dyn Subject> {
        self.value = (self.construct)(variant, fields);
        self.value.as_mut().map(|value| value as _)
    }
}

/// Decodes a derived type.
pub fn decode_derived<T: Setting>(
    input: Input<'_>,
    schema: &'static Schema,
    construct: Construct<T>,
) -> Result<T> {
    let mut typed = Typed {
        construct,
        value: None,
    };
    decode_erased(input, schema, &mut typed)?;
    typed.value.ok_or_else(|| input.invalid("a config"))
}

fn decode_erased(
    input: Input<'_>,
    schema: &'static Schema,
    constructor: &mut dyn Constructor,
) -> Result<()> {
    match schema {
        Schema::Record(record) => decode_record(input, record, 0, constructor).map(drop),
        Schema::Enum(it) => enumeration::decode(input, it, constructor),
        _ => Err(input.invalid("a config")),
    }
}

/// Encodes a derived type from its variant's index and its encoded fields.
pub fn encode_derived(schema: &'static Schema, variant: usize, fields: &mut [Value]) -> Value {
    match schema {
        Schema::Record(record) => encode_record(record, fields),
        Schema::Enum(enumeration) => {
            let variant = &enumeration.variants[variant];
            enumeration.join(variant, encode_record(variant.record(), fields))
        }
        _ => Value::default(),
    }
}

fn encode_record(record: &'static Record, values: &mut [Value]) -> Value {
    let take = |value: &mut Value| std::mem::replace(value, Value::from_code(Node::Null));
    match (record.form, values) {
        (Form::Newtype, [only]) => take(only),
        (Form::Newtype | Form::Tuple, items) => Value::list(items.to_vec(), Origin::CODE),
        (Form::Named, values) => {
            let mut entries = Map::with_capacity(values.len());
            if let Some(version) = record.evolution.and_then(|it| it.version) {
                entries.push(Key::of_field(VERSION), version.into());
            }
            for (field, value) in record.fields.iter().zip(values) {
                insert(&mut entries, record, field, take(value));
            }
            Value::map(entries, Origin::CODE)
        }
    }
}

/// Adds a field under its key, or the entries of a `flatten` or `extra` field under theirs.
fn insert(entries: &mut Map, record: &Record, field: &'static Field, value: Value) {
    if value.is_unset() && field.may_be_left_out {
        return;
    } else if field.has_key() || !(value.is_map() || value.spelling().is_some()) {
        return entries.insert_once(Key::of_field(field.key), value);
    }
    for (key, value) in value.into_flattened() {
        let is_in = |record: &Record| record.field(key.as_str()).is_some();
        let is_taken = !field.flattened().is_some_and(is_in) && is_in(record);
        entries.insert_once(key, if is_taken { Value::clash() } else { value });
    }
}

/// Encodes a variant that serde or clap skips.
pub fn encode_skipped() -> Value {
    Value::unwritable("its variant is marked `skip`")
}
