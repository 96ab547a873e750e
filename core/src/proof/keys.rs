//! Finds keys that clash across types. The macro cannot, since it sees one type at a time.

use super::evolution::versions;
use super::{Message, each, report};
use crate::key::same_text;
use crate::schema::Form;
use crate::{Field, Record, Role, Schema};

/// Checks that `flatten` field number `index` is a struct whose keys are still free.
#[inline]
pub const fn flatten(record: &'static Record, index: usize) -> Option<Message> {
    let field = &record.fields[index];
    // Clap's flags may get a section of their own.
    if !matches!(field.role, Role::Flatten) {
        return None;
    }
    let Some(inner) = section(field.schema) else {
        return match field.schema {
            Schema::Boxed(_) => None,
            _ => Some(Message::new(&[
                "`flatten` needs a struct with named fields\n",
                "for a map that keeps unknown keys, use `extra`",
            ])),
        };
    };
    let mut position = 0;
    each!(other in record.fields => {
        // Of two flattened fields, the later one reports the clash.
        if position < index || (position > index && !matches!(other.role, Role::Flatten)) {
            report!(clash(inner, field.name, other));
        }
        position += 1;
    });
    versions(record)
}

/// Checks that `extra` field number `index` can hold keys.
#[inline]
pub const fn extra(record: &'static Record, index: usize) -> Option<Message> {
    if holds_keys(record.fields[index].schema) {
        return None;
    }
    Some(Message::new(&[
        "`extra` needs a map, such as `BTreeMap<String, Value>`, or a `Value`",
    ]))
}

/// Checks that no struct inside a tagged variant has a key with the name of the `tag`.
#[inline]
pub const fn tag(record: &'static Record, tag: &str) -> Option<Message> {
    each!(field in record.fields => {
        let is_inline = matches!(record.form, Form::Newtype) || matches!(field.role, Role::Flatten);
        if is_inline && let Some(inner) = section(field.schema) && has_key(inner, tag) {
            return Some(Message::new(&[
                "`", inner.name, "` has a key `", tag, "`, which is also the enum's tag\n",
                "rename the field, or choose another `#[config(tag = \"...\")]`",
            ]));
        }
    });
    None
}

/// The role of a field under serde's `flatten`.
#[inline]
pub const fn role_of_flattened(schema: &'static Schema) -> Role {
    match section(schema) {
        Some(_) => Role::Flatten,
        None => Role::Extra,
    }
}

/// The role of a field under clap's `flatten`. Its keys stand beside its parent's, as its flags do, unless one is among
/// the parent's `keys` or those of an `earlier` such field. Then it gets a section, as flags from another crate do.
#[inline]
pub const fn role_of_flags(
    schema: &'static Schema,
    keys: &[&str],
    earlier: &[&'static Schema],
) -> Role {
    let Some(inner) = section(schema) else {
        return Role::Ordinary;
    };
    each!(key in keys => {
        if has_key(inner, key) {
            return Role::Ordinary;
        }
    });
    each!(other in earlier => {
        if section(other).is_some() && clash(inner, "", &Field { role: Role::Flatten, ..Field::new("", other) }).is_some() {
            return Role::Ordinary;
        }
    });
    Role::Flatten
}

/// The key that names a subcommand: `type`, unless one of the `contents` has a flag of that name.
#[inline]
pub const fn tag_of_subcommands(contents: &[&'static Schema]) -> &'static str {
    each!(schema in contents => {
        if let Some(inner) = section(schema) && has_key(inner, "type") {
            return "subcommand";
        }
    });
    "type"
}

/// Whether each key of a type that follows serde belongs to one field, whatever it flattens.
#[inline]
pub const fn has_distinct_keys(schema: &'static Schema) -> bool {
    let Schema::Enum(enumeration) = schema else {
        return are_keys_distinct(super::record(schema, 0));
    };
    each!(variant in enumeration.variants => {
        if !are_keys_distinct(variant.record()) {
            return false;
        }
    });
    true
}

const fn are_keys_distinct(record: &'static Record) -> bool {
    let (mut index, mut extras, mut is_nested) = (0, 0, false);
    each!(field in record.fields => {
        match (field.role, section(field.schema)) {
            // Serde gives `None` if the keys do not fit.
            (Role::Extra, _) if matches!(field.schema, Schema::Optional(_)) => return false,
            (Role::Extra, _) => extras += 1,
            (Role::Flatten, _) if flatten(record, index).is_some() => return false,
            (Role::Flatten, Some(inner)) => {
                each!(part in inner.fields => {
                    is_nested |= matches!(part.role, Role::Flatten);
                });
            }
            _ => {}
        }
        index += 1;
    });
    // A struct that flattens another leaves its keys for the next field too.
    extras == 0 || (extras == 1 && !is_nested)
}

/// The struct with named fields that `schema` is, or wraps in newtypes.
const fn section(schema: &'static Schema) -> Option<&'static Record> {
    match schema {
        Schema::Record(record) => match (record.form, record.fields) {
            (Form::Named, _) => Some(record),
            (Form::Newtype, [field]) => section(field.schema),
            _ => None,
        },
        _ => None,
    }
}

const fn holds_keys(schema: &Schema) -> bool {
    match schema {
        Schema::Record(record) => {
            matches!((record.form, record.fields), (Form::Newtype, [field]) if holds_keys(field.schema))
        }
        _ => matches!(
            schema,
            Schema::Map { .. } | Schema::Any | Schema::Opaque | Schema::Boxed(_)
        ),
    }
}

/// Reports the first key of `other` that is also in `inner`, the struct of the flattened field `name`.
const fn clash(inner: &'static Record, name: &str, other: &Field) -> Option<Message> {
    match (other.role, section(other.schema)) {
        (Role::Flatten, Some(others)) => {
            each!(field in others.fields => {
                report!(clash(inner, name, field));
            });
        }
        (Role::Extra, _) if has_extra(inner) => {
            return Some(Message::new(&[
                "two `extra` fields: `",
                other.name,
                "`, and one in the flattened `",
                name,
                "`\n",
                "only one can keep the unknown keys",
            ]));
        }
        (Role::Flatten | Role::Extra, _) => {}
        (Role::Ordinary | Role::Computed, _) => {
            report!(taken(inner, name, other.key));
            each!(alias in other.aliases => {
                report!(taken(inner, name, alias));
            });
        }
    }
    None
}

const fn taken(inner: &'static Record, name: &str, key: &str) -> Option<Message> {
    if !has_key(inner, key) {
        return None;
    }
    Some(Message::new(&[
        "two fields have the key `",
        key,
        "`, one of them in the flattened `",
        name,
        "`\n",
        "give one another key with `#[config(rename = \"...\")]`",
    ]))
}

const fn has_key(record: &'static Record, key: &str) -> bool {
    each!(field in record.fields => {
        match (field.role, section(field.schema)) {
            (Role::Flatten, Some(inner)) if has_key(inner, key) => return true,
            (Role::Flatten | Role::Extra, _) => continue,
            _ if same_text(field.key, key) => return true,
            _ => {}
        }
        each!(alias in field.aliases => {
            if same_text(alias, key) {
                return true;
            }
        });
    });
    false
}

const fn has_extra(record: &'static Record) -> bool {
    each!(field in record.fields => {
        match (field.role, section(field.schema)) {
            (Role::Extra, _) => return true,
            (Role::Flatten, Some(inner)) if has_extra(inner) => return true,
            _ => {}
        }
    });
    false
}
