//! Bringing a saved config up to date without loading it, to compare it with a new one.
//!
//! A load would fail on a key that is gone, and would hide a new one behind its default.

use super::paths::gather;
use crate::merge::{Change, Context, Layer, LayerKind, Merger};
use crate::{
    Enum, Error, ErrorExt, Field, Key, Map, Origin, OriginExt, Record, Result, Schema, Trail,
    Value, ValueExt,
};

/// `saved`, with today's keys and names of variants, and with its added fields.
pub fn upgrade_saved(schema: &'static Schema, saved: Value, context: &Context) -> Result<Value> {
    let mut merger = Merger::new(context);
    let upgraded = merger.upgraded(schema, saved, &Trail::ROOT);
    Error::check(merger.problems).map(|()| upgraded)
}

impl Merger<'_> {
    fn upgraded(&mut self, schema: &'static Schema, mut value: Value, at: &Trail<'_>) -> Value {
        match (schema.core(), schema.core().section()) {
            (_, Some(record)) if value.is_map() => return self.upgraded_section(record, value, at),
            (Schema::Enum(it), _) => return self.upgraded_variant(it, value, at),
            (Schema::Map { value: inner, .. }, _) => {
                for (key, entry) in value.entries_mut().into_iter().flatten() {
                    *entry = self.upgraded(inner(), std::mem::take(entry), &at.key(key));
                }
            }
            _ => {
                for (index, item) in value.as_list_mut().into_iter().flatten().enumerate() {
                    if let Some(inner) = schema.item(index) {
                        *item = self.upgraded(inner, std::mem::take(item), &at.index(index));
                    }
                }
            }
        }
        value
    }

    fn upgraded_section(&mut self, record: &'static Record, value: Value, at: &Trail<'_>) -> Value {
        let origin = value.origin.clone();
        let saved = Change::set(value, Layer::new(1, LayerKind::Value).saved());
        let mut entries = Map::default();
        for (key, value) in gather(self.upgrade(record, vec![saved], at), &origin).into_entries() {
            match record.field(key.as_str()) {
                Some(field) if is_unset_deprecated(field, &value) => {}
                Some(field) => {
                    let value = self.upgraded(field.schema, value, &at.key(field.key));
                    entries.insert(Key::of_field(field.key), value);
                }
                None => entries.push(key, value),
            }
        }
        for field in record.keyed_fields() {
            if !entries.contains(field.key)
                && let Some(added) = field
                    .added_value()
                    .filter(|it| !is_unset_deprecated(field, it))
            {
                entries.push(
                    Key::of_field(field.key),
                    added.masked().with_origin(&Origin::ADDED),
                );
            }
        }
        Value::map(entries, origin)
    }

    fn upgraded_variant(
        &mut self,
        enumeration: &'static Enum,
        value: Value,
        at: &Trail<'_>,
    ) -> Value {
        let Some(variant) = enumeration.variant_of(&value) else {
            return value;
        };
        if !enumeration.names_its_variant() {
            return self.upgraded(&variant.contents, value, at);
        }
        let origin = value.origin.clone();
        let mut entries = value.into_entries();
        if let Some(tag) = enumeration.written_tag() {
            entries.remove(tag);
        }
        if let Some(key) = enumeration.contents_key(variant) {
            let mut spellings = [key].into_iter().chain(variant.aliases.iter().copied());
            let contents = spellings.find_map(|it| entries.remove(it));
            if let Some(contents) = contents.or_else(|| (!variant.is_unit()).then(Value::default)) {
                let contents = self.upgraded(&variant.contents, contents, &at.key(key));
                entries.push(Key::of_field(key), contents);
            }
        } else {
            entries = self
                .upgraded(&variant.contents, Value::map(entries, origin), at)
                .into_flattened();
        }
        enumeration.with_name(variant.key.into(), entries, Origin::CODE)
    }
}

/// Some snapshots have such a field and some leave it out, which is no difference.
fn is_unset_deprecated(field: &Field, value: &Value) -> bool {
    field.deprecated.is_some() && *value == field.default_or_null()
}
