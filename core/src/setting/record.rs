//! Decoding a struct or a variant, one field after another.

use super::Input;
use super::input::gather;
use crate::rules::Subject;
use crate::schema::Form;
use crate::value::NOT_GIVEN;
use crate::{
    Error, ErrorExt, Field, InputExt, Node, Problem, Record, Result, Role, Value, ValueExt,
};

/// Hands a struct's fields to its derived constructor, one after another.
pub struct Fields<'a> {
    input: Input<'a>,
    record: &'static Record,
    position: usize,
    /// The entries that the current `flatten` or `extra` field reads.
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
            Node::Unset if !field.schema.is_deferred() => Err(input.missing(field.schema).into()),
            _ => decode(input),
        };
        gather(decoded, &mut self.problems)
            .or_else(|| self.input.uses_placeholders.then(stand_in)?)
    }

    /// As `next`, but `decode` also gets a value that is missing.
    pub(crate) fn next_by<T>(
        &mut self,
        decode: &dyn Fn(Input<'_>) -> Result<T>,
        stand_in: &dyn Fn() -> Option<T>,
    ) -> Option<T> {
        let decoded = decode(self.advance(self.record.fields.get(self.position)?));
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
        let (index, input, record) = (self.position, &self.input, self.record);
        self.position += 1;
        let is_extra = |key: &str| record.field(key).is_none() && !record.is_version_key(key);
        let part = match (record.form, field.role) {
            (Form::Newtype, _) => return *input,
            (Form::Tuple, _) => return input.item(index, &input.value[index]),
            (Form::Named, Role::Ordinary | Role::Computed) => {
                let entries = input.value.as_map();
                let value = entries.and_then(|it| it.get_near(index, field.key));
                return input.entry(field.key, value.unwrap_or(&NOT_GIVEN));
            }
            (Form::Named, Role::Extra) => select(input.value, &is_extra),
            (Form::Named, Role::Flatten) => match field.flattened() {
                // Its `extra` must not take the keys of its parent.
                Some(section) if section.extra().is_some() => select(input.value, &|key| {
                    section.field(key).is_some() || is_extra(key)
                }),
                _ => return *input,
            },
        };
        input.with(self.part.insert(part))
    }
}

/// The entries of a map whose keys pass `keep`.
pub fn select(map: &Value, keep: &dyn Fn(&str) -> bool) -> Value {
    let mut kept = map.clone().into_entries();
    kept.retain(&mut |key, _| keep(key.as_str()));
    Value::map(kept, map.origin.clone())
}

/// Calls a derived constructor and keeps the result. The type is erased, so that the code
/// that uses it is compiled only once.
pub(super) trait Constructor {
    fn construct(&mut self, variant: usize, fields: &mut Fields<'_>) -> Option<&mut dyn Subject>;
}

pub(super) fn decode_record<'c>(
    input: Input<'_>,
    record: &'static Record,
    variant: usize,
    constructor: &'c mut dyn Constructor,
) -> Result<&'c mut dyn Subject> {
    match record.form {
        Form::Tuple => drop(input.items(Some(record.fields.len()))?),
        Form::Named if !record.fields.is_empty() && !input.value.is_map() => {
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
    let constructed = constructor.construct(variant, &mut fields);
    constructed.ok_or(Error::new(fields.problems))
}
