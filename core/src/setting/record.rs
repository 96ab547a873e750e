//! Decoding and encoding derived types. The derive only lists the fields.

use super::input::gather;
use super::{Input, Setting, enumeration};
use crate::error::{Error, Problem, Result};
use crate::origin::Origin;
use crate::rules::Subject;
use crate::schema::{Field, Form, Record, Role, Schema};
use crate::value::{Key, Map, Node, Value};

/// Hands a struct's fields to its derived constructor, one after another.
pub struct Fields<'a> {
    input: Input<'a>,
    record: &'static Record,
    position: usize,
    /// The entries that a field with no key of its own is reading.
    part: Option<Value>,
    problems: Vec<Problem>,
}

impl Fields<'_> {
    pub(crate) fn next<T>(
        &mut self,
        decode: fn(Input<'_>) -> Result<T>,
        stand_in: fn() -> Option<T>,
    ) -> Option<T> {
        let field = self.record.fields.get(self.position)?;
        let input = self.advance(field);
        let decoded = match input.value.node {
            Node::Unset => Err(input.missing(field.schema).into()),
            _ => decode(input),
        };
        gather(decoded, &mut self.problems)
            .or_else(|| self.input.uses_placeholders.then(stand_in)?)
    }

    /// Passes over a computed field, which holds `start` until it is settled.
    pub fn skip<T>(&mut self, start: T) -> Option<T> {
        self.position += 1;
        Some(start)
    }

    /// The input of the next field, which is `field`.
    fn advance(&mut self, field: &'static Field) -> Input<'_> {
        static UNSET: Value = Value::new(Node::Unset, Origin::DEFAULT);
        let (index, input, record) = (self.position, &self.input, self.record);
        self.position += 1;
        let part = match (record.form, field.role) {
            (Form::Newtype, _) => return *input,
            (Form::Tuple, _) => return input.item(index, &input.value[index]),
            (Form::Named, Role::Ordinary | Role::Computed) => {
                let entries = input.value.as_map();
                let value = entries.and_then(|it| it.get_near(index, field.key));
                return input.entry(field.key, value.unwrap_or(&UNSET));
            }
            (Form::Named, Role::Extra) => select(input.value, |key| record.field(key).is_none()),
            (Form::Named, Role::Flatten) => match field.flattened() {
                // Its `extra` must not take the keys of its parent.
                Some(section) if section.extra().is_some() => select(input.value, |key| {
                    section.field(key).is_some() || record.field(key).is_none()
                }),
                _ => return *input,
            },
        };
        input.with(self.part.insert(part))
    }
}

/// The entries of a map whose keys pass `keep`.
pub fn select(map: &Value, keep: impl Fn(&str) -> bool) -> Value {
    let entries = map.as_map().into_iter().flatten();
    let kept = entries.filter(|(key, _)| keep(key.as_str()));
    let kept = kept.map(|(key, value)| (key.clone(), value.clone()));
    Value::map(kept.collect(), map.origin.clone())
}

/// A derived constructor and what it made, with the type erased so that the
/// logic around it is compiled once.
pub(super) trait Constructor {
    fn construct(&mut self, variant: usize, fields: &mut Fields<'_>) -> Option<&mut dyn Subject>;
}

struct Typed<T> {
    construct: fn(usize, &mut Fields<'_>) -> Option<T>,
    value: Option<T>,
}

impl<T: Setting> Constructor for Typed<T> {
    fn construct(&mut self, variant: usize, fields: &mut Fields<'_>) -> Option<&mut dyn Subject> {
        self.value = (self.construct)(variant, fields);
        self.value.as_mut().map(|value| value as _)
    }
}

/// Decodes a derived type. `construct` makes the variant of that index; a struct is 0.
pub fn decode_derived<T: Setting>(
    input: Input<'_>,
    construct: fn(usize, &mut Fields<'_>) -> Option<T>,
) -> Result<T> {
    let mut typed = Typed {
        construct,
        value: None,
    };
    decode_erased(input, T::SCHEMA, &mut typed)?;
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

pub(super) fn decode_record<'c>(
    input: Input<'_>,
    record: &'static Record,
    variant: usize,
    constructor: &'c mut dyn Constructor,
) -> Result<&'c mut dyn Subject> {
    match record.form {
        Form::Tuple => drop(input.items(Some(record.fields.len()))?),
        Form::Named if !record.fields.is_empty() && input.value.as_map().is_none() => {
            return Err(input.invalid("a section of keys"));
        }
        _ => {}
    }
    let mut fields = Fields {
        input,
        record,
        position: 0,
        part: None,
        problems: Vec::new(),
    };
    constructor
        .construct(variant, &mut fields)
        .ok_or(Error::new(fields.problems))
}

/// Encodes a derived type from its variant's index and its encoded fields.
pub fn encode_derived(schema: &'static Schema, variant: usize, fields: &mut [Value]) -> Value {
    let take = |value: &mut Value| std::mem::replace(value, Value::from_code(Node::Null));
    let mut values = fields.iter_mut().map(take);
    match schema {
        Schema::Enum(it) => enumeration::encode(it, variant, &mut values),
        Schema::Record(record) => encode_record(record, &mut values),
        _ => Value::default(),
    }
}

pub(super) fn encode_record(
    record: &'static Record,
    values: &mut dyn Iterator<Item = Value>,
) -> Value {
    match record.form {
        Form::Newtype => values.next().unwrap_or_default(),
        Form::Tuple => Value::list(values.collect(), Origin::CODE),
        Form::Named => {
            let mut entries = Map::with_capacity(record.fields.len());
            for (field, value) in record.fields.iter().zip(values) {
                insert(&mut entries, record, field, value);
            }
            Value::map(entries, Origin::CODE)
        }
    }
}

fn insert(entries: &mut Map, record: &Record, field: &'static Field, value: Value) {
    if field.has_key() || value.as_map().is_none() {
        return insert_once(entries, Key::of_field(field.key), value);
    }
    for (key, value) in value.into_entries() {
        let is_own = field
            .flattened()
            .is_some_and(|it| it.field(key.as_str()).is_some());
        let is_anothers = !is_own && record.field(key.as_str()).is_some();
        insert_once(entries, key, if is_anothers { clash() } else { value });
    }
}

/// Neither of two values for one key may pass for the other.
pub(super) fn insert_once(entries: &mut Map, key: Key, value: Value) {
    match entries.get_mut(key.as_str()) {
        Some(first) => *first = clash(),
        None => entries.push(key, value),
    }
}

fn clash() -> Value {
    Value::unwritable("two values have this key")
}
