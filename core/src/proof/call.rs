//! The arguments of `from_args!`.

use super::defaults::{Blame, newly_broken};
use super::scope::{Path, Scope, Source, starts_with};
use super::{Message, each, report};
use crate::schema::literal::Assignment;
use crate::{Record, Role, Schema};

const ARGUMENTS: Blame = Blame {
    values: "these arguments",
    advice: "change an argument",
};

/// The path of a positional value that has no field. The type checker reports that mistake.
const NO_FIELD: &[&str] = &["?"];

/// The path of the field that takes the positional value at `index`.
#[inline]
pub const fn positional(schema: &'static Schema, mut index: usize) -> &'static [&'static str] {
    if let Schema::Record(record) = schema {
        each!(field in record.fields => {
            match field.role {
                Role::Flatten => break,
                Role::Ordinary if index == 0 => return std::slice::from_ref(&field.name),
                Role::Ordinary => index -= 1,
                Role::Computed | Role::Extra => {}
            }
        });
    }
    NO_FIELD
}

/// Checks that the named argument at `index` sets a field that is not computed, and that
/// the positional arguments, which are the first `positional`, do not set it too.
#[inline]
pub const fn argument(
    schema: &'static Schema,
    assignments: &[Assignment],
    positional: usize,
    index: usize,
) -> Option<Message> {
    let Schema::Record(record) = schema else {
        return None;
    };
    let (earlier, path) = (assignments.split_at(positional).0, assignments[index].path);
    let Some(field) = Scope::of_defaults(record).field(path, false) else {
        return None;
    };
    let mut complaint = match field.role {
        Role::Computed => Some(" is computed, so it cannot be set"),
        _ => None,
    };
    each!(other in earlier => {
        if starts_with(path, other.path) || starts_with(other.path, path) {
            complaint = Some(" is set twice: by position and by name; remove one");
        }
    });
    let Some(complaint) = complaint else {
        return None;
    };
    let mut message = Message::new(&[]);
    message.push_path(path);
    message.push(&[complaint]);
    Some(message)
}

/// Checks that no required field is left out, and that the literals break no rule.
#[inline]
pub const fn call(schema: &'static Schema, assignments: &[Assignment]) -> Option<Message> {
    let Schema::Record(root) = schema else {
        return None;
    };
    let scope = Scope { root, assignments };
    // The type checker reports a misspelt name. Do not also report its field as missing.
    each!(assignment in assignments => {
        if is_misspelt(root, assignment.path) {
            return None;
        }
    });
    let mut message = Message::new(&["missing a value for "]);
    if list_missing(scope, root, Path::ROOT, &mut message, 0) > 0 {
        message.push(&[
            "\n`",
            root.name,
            "` has no default for it; add `field = value`",
        ]);
        return Some(message);
    }
    report!(newly_broken(
        scope,
        root,
        Path::ROOT,
        Path::ROOT,
        root,
        ARGUMENTS
    ));
    None
}

const fn is_misspelt(record: &'static Record, names: &[&str]) -> bool {
    let [name, rest @ ..] = names else {
        return false;
    };
    match Scope::of_defaults(record).field(&[name], false) {
        Some(field) => matches!(field.schema, Schema::Record(inner) if is_misspelt(inner, rest)),
        None => true,
    }
}

/// Adds each required field that has no value to `message`, and returns how many are
/// listed now. `count` is how many were listed before.
const fn list_missing(
    scope: Scope<'_>,
    record: &'static Record,
    at: Path,
    message: &mut Message,
    mut count: usize,
) -> usize {
    each!(field in record.fields => {
        let Some(at) = at.join(&[field.name]) else { continue };
        let needs_value = matches!(field.role, Role::Ordinary | Role::Flatten) && field.env.is_none();
        if !needs_value || !matches!(scope.source(at.names()), Source::Nothing) {
            continue;
        }
        if let Schema::Record(inner) = field.schema {
            count = list_missing(scope, inner, at, message, count);
        } else if is_required(field.schema) {
            message.push(&[if count > 0 { ", " } else { "" }]);
            message.push_path(at.names());
            count += 1;
        }
    });
    count
}

const fn is_required(schema: &Schema) -> bool {
    match schema {
        Schema::Optional(_) | Schema::Any | Schema::Boxed(_) | Schema::Record(_) => false,
        Schema::Secret(inner) => is_required(inner),
        Schema::Enum(enumeration) => enumeration.default.is_none(),
        _ => true,
    }
}
