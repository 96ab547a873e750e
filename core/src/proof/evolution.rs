//! Checks `moved`, `removed`, `added` and `version` against today's fields.

use super::evaluate::is_outside;
use super::{Message, each};
use crate::key::same_text;
use crate::schema::literal::Assignment;
use crate::schema::{Evolution, Fate, Form};
use crate::{Field, Record, Role, Schema};

/// Checks that old key number `index` is no field's key any more.
#[inline]
pub const fn old_key(record: &'static Record, index: usize) -> Option<Message> {
    let Some(evolution) = record.evolution else {
        return None;
    };
    let keys = evolution.old_keys[index].keys;
    if !declares(record, keys) {
        return None;
    }
    let mut message = Message::new(&[]);
    message.push_path(keys);
    message.push(&[
        " is still the key of a field, so it cannot be an old key\n",
        "if its meaning has changed, use `version` and `migrate`",
    ]);
    Some(message)
}

/// Checks that old key number `index` has moved to a field that can be set.
#[inline]
pub const fn target(record: &'static Record, index: usize) -> Option<Message> {
    if let Some(evolution) = record.evolution
        && let Fate::Moved(names) = evolution.old_keys[index].fate
    {
        return unreachable_field(record, names);
    }
    None
}

/// Checks the `added` value of field number `index` against its range.
#[inline]
pub const fn added(record: &'static Record, index: usize, added: &Assignment) -> Option<Message> {
    let field = &record.fields[index];
    match field.range {
        Some(range) if is_outside(range, added.value, field.schema) => Some(Message::new(&[
            "`added` breaks the range `",
            range.text,
            "`: `",
            field.name,
            "` is ",
            added.text,
            "\nearlier runs could not be loaded; widen the range",
        ])),
        _ => None,
    }
}

/// Checks that a struct and those flattened into it have one version at most.
pub(super) const fn versions(record: &'static Record) -> Option<Message> {
    if count_versions(record) <= 1 {
        return None;
    }
    Some(Message::new(&[
        "two structs would write `_version_` in one section\n",
        "keep the `version` of one, or do not flatten it",
    ]))
}

const fn count_versions(record: &Record) -> usize {
    let mut count = matches!(
        record.evolution,
        Some(Evolution {
            version: Some(_),
            ..
        })
    ) as usize;
    each!(field in record.fields => {
        if let (Role::Flatten, Schema::Record(inner)) = (field.role, field.schema) {
            count += count_versions(inner);
        }
    });
    count
}

/// The schema behind any options, secrets and newtypes.
const fn core(schema: &'static Schema) -> &'static Schema {
    match schema {
        Schema::Optional(inner) | Schema::Secret(inner) => core(inner),
        Schema::Record(Record {
            form: Form::Newtype,
            fields: [field],
            ..
        }) => core(field.schema),
        _ => schema,
    }
}

const fn declares(record: &'static Record, keys: &[&str]) -> bool {
    let [key, rest @ ..] = keys else { return true };
    each!(field in record.fields => {
        let is_there = match field.role {
            Role::Flatten => declares_inside(field.schema, keys),
            Role::Extra => false,
            _ => is_called(field, key) && (rest.is_empty() || declares_inside(field.schema, rest)),
        };
        if is_there {
            return true;
        }
    });
    false
}

const fn declares_inside(schema: &'static Schema, keys: &[&str]) -> bool {
    match core(schema) {
        Schema::Record(record) => declares(record, keys),
        Schema::Enum(enumeration) => {
            each!(variant in enumeration.variants => {
                if declares_inside(&variant.contents, keys) {
                    return true;
                }
                if let [key, rest @ ..] = keys && same_text(variant.key, key) && declares_inside(&variant.contents, rest) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}

const fn is_called(field: &Field, key: &str) -> bool {
    each!(alias in field.aliases => {
        if same_text(alias, key) {
            return true;
        }
    });
    same_text(field.key, key)
}

/// Why these Rust names lead to no field that can be set.
const fn unreachable_field(record: &'static Record, names: &[&str]) -> Option<Message> {
    let [name, rest @ ..] = names else {
        return None;
    };
    each!(field in record.fields => {
        if !same_text(field.name, name) {
            continue;
        }
        return match (field.role, rest) {
            (Role::Computed, _) => Some(Message::new(&["`", name, "` is computed, so no key can move to it"])),
            (_, []) => None,
            (_, [next, ..]) => unreachable_inside(field.schema, name, next, rest),
        };
    });
    Some(no_field(record.name, name))
}

const fn unreachable_inside(
    schema: &'static Schema,
    owner: &str,
    next: &str,
    names: &[&str],
) -> Option<Message> {
    match core(schema) {
        Schema::Record(record) => unreachable_field(record, names),
        Schema::Enum(enumeration) => {
            each!(variant in enumeration.variants => {
                if unreachable_inside(&variant.contents, owner, next, names).is_none() {
                    return None;
                }
            });
            Some(no_field(enumeration.name, next))
        }
        // A constant cannot see into these.
        Schema::Boxed(_) | Schema::Any | Schema::Opaque | Schema::Map { .. } | Schema::Tuple(_) => {
            None
        }
        _ => Some(no_field(owner, next)),
    }
}

const fn no_field(owner: &str, name: &str) -> Message {
    Message::new(&[
        "`",
        owner,
        "` has no field `",
        name,
        "` for the key to move to",
    ])
}
