//! Checks literal values against ranges and rules.

use super::evaluate::{breaks, is_outside};
use super::scope::{Path, Scope};
use super::{Message, each, report};
use crate::schema::Rule;
use crate::schema::literal::Literal;
use crate::{Field, Record, Role, Schema};

/// What a message calls the values that were checked, and what it advises.
#[derive(Clone, Copy)]
pub(super) struct Blame {
    pub values: &'static str,
    pub advice: &'static str,
}

const DEFAULTS: Blame = Blame {
    values: "the defaults",
    advice: "change a default, or remove one to make the user set it",
};

/// Checks a struct's defaults against its rule number `index`.
#[inline]
pub const fn rule(record: &'static Record, index: usize) -> Option<Message> {
    let (scope, rule) = (Scope::of_defaults(record), &record.rules[index]);
    if breaks(&rule.term, scope, Path::ROOT) {
        return Some(broken_rule(rule, scope, Path::ROOT, DEFAULTS));
    }
    None
}

/// Checks the default of field number `index` against its range.
#[inline]
pub const fn range(record: &'static Record, index: usize) -> Option<Message> {
    broken_range(
        Scope::of_defaults(record),
        &[record.fields[index].name],
        DEFAULTS,
    )
}

/// Checks the `default(...)` of field number `index` against the rules of its type.
#[inline]
pub const fn changed_defaults(record: &'static Record, index: usize) -> Option<Message> {
    let field = &record.fields[index];
    each!(change in field.known_default => {
        if let Schema::Record(inner) = field.schema
            && let Some(Field { role: Role::Computed, name, .. }) = Scope::of_defaults(inner).field(change.path, false)
        {
            return Some(Message::new(&["`", name, "` is computed, so it cannot be given a default"]));
        }
    });
    match (field.schema, Path::ROOT.join(&[field.name])) {
        (Schema::Record(inner), Some(at)) => newly_broken(
            Scope::of_defaults(record),
            inner,
            at,
            Path::ROOT,
            inner,
            DEFAULTS,
        ),
        _ => None,
    }
}

/// The first range or rule that the values of `scope` break, in `record` or below it.
///
/// It leaves out those that the defaults of `owner` break already, since that type's own
/// derive reports them. `at` is the path to `record` in `scope`, and `within` that in `owner`.
pub(super) const fn newly_broken(
    scope: Scope<'_>,
    record: &'static Record,
    at: Path,
    within: Path,
    owner: &'static Record,
    blame: Blame,
) -> Option<Message> {
    let alone = Scope::of_defaults(owner);
    each!(field in record.fields => {
        let (Some(at), Some(within)) = (at.join(&[field.name]), within.join(&[field.name])) else {
            continue;
        };
        if field.range.is_some() && broken_range(alone, within.names(), blame).is_none() {
            report!(broken_range(scope, at.names(), blame));
        }
        if let Schema::Record(inner) = field.schema {
            report!(newly_broken(scope, inner, at, within, owner, blame));
        }
    });
    each!(rule in record.rules => {
        if breaks(&rule.term, scope, at) && !breaks(&rule.term, alone, within) {
            return Some(broken_rule(rule, scope, at, blame));
        }
    });
    None
}

const fn broken_range(scope: Scope<'_>, names: &[&str], blame: Blame) -> Option<Message> {
    let Some((field, assignment)) = scope.known(names) else {
        return None;
    };
    let Some(range) = field.range else {
        return None;
    };
    if !is_outside(range, assignment.value, field.schema) {
        return None;
    }
    let mut message = Message::new(&[blame.values, " break the range `", range.text, "`: "]);
    message.push_path(names);
    message.push(&[" is ", assignment.text, "\n", blame.advice]);
    Some(message)
}

const fn broken_rule(rule: &Rule, scope: Scope<'_>, at: Path, blame: Blame) -> Message {
    let mut message = Message::new(&[blame.values, " break the rule `", rule.text, "`"]);
    if let Some(why) = rule.why {
        message.push(&[": ", why]);
    }
    each!(operand in rule.operands => {
        if let Some(path) = at.join(operand)
            && let Some((_, assignment)) = scope.known(path.names())
            && !matches!(assignment.value, Literal::Unknown)
        {
            message.push(&["\n"]);
            message.push_path(path.names());
            message.push(&[" is ", assignment.text]);
        }
    });
    message.push(&["\n", blame.advice]);
    message
}
