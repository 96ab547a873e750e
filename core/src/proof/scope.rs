//! What is known of each field, given the defaults and any values that were assigned.

use super::each;
use crate::key::same_text;
use crate::schema::literal::Assignment;
use crate::{Field, Record, Role, Schema};

const DEEPEST: usize = 16;

/// The Rust names of the fields that lead from the root to a value.
#[derive(Clone, Copy)]
pub(super) struct Path {
    names: [&'static str; DEEPEST],
    length: usize,
}

impl Path {
    pub const ROOT: Self = Self {
        names: [""; DEEPEST],
        length: 0,
    };

    /// `None` if it is too deep to follow.
    pub const fn join(mut self, names: &[&'static str]) -> Option<Self> {
        each!(name in names => {
            if self.length == DEEPEST {
                return None;
            }
            self.names[self.length] = name;
            self.length += 1;
        });
        Some(self)
    }

    pub const fn names(&self) -> &[&'static str] {
        self.names.split_at(self.length).0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub root: &'static Record,
    /// Values that take the place of the defaults.
    pub assignments: &'a [Assignment],
}

/// What gives a field its value.
pub(super) enum Source<'a> {
    Nothing,
    /// An assignment to a whole struct that contains the field.
    Enclosing,
    Own(&'a Assignment),
}

impl<'a> Scope<'a> {
    pub const fn of_defaults(root: &'static Record) -> Self {
        Self {
            root,
            assignments: &[],
        }
    }

    /// The field at `names`, if only structs lie on the way to it. With `is_final`, it must
    /// also be one that no `computed`, `finalize` or environment variable can change.
    pub const fn field(self, names: &[&str], is_final: bool) -> Option<&'static Field> {
        let [name, rest @ ..] = names else {
            return None;
        };
        let Some(field) = find(self.root, name) else {
            return None;
        };
        let can_change =
            self.root.has_finalize || matches!(field.role, Role::Computed) || field.env.is_some();
        match (rest, field.schema) {
            _ if is_final && can_change => None,
            ([], _) => Some(field),
            (_, Schema::Record(inner)) => Scope::of_defaults(inner).field(rest, is_final),
            _ => None,
        }
    }

    /// The outermost assignment or default that covers `names`.
    pub const fn source(self, names: &[&str]) -> Source<'a> {
        each!(assignment in self.assignments => {
            if starts_with(names, assignment.path) {
                return if names.len() == assignment.path.len() { Source::Own(assignment) } else { Source::Enclosing };
            }
        });
        let [name, rest @ ..] = names else {
            return Source::Nothing;
        };
        let Some(field) = find(self.root, name) else {
            return Source::Nothing;
        };
        let inner = Scope {
            root: match field.schema {
                Schema::Record(inner) => inner,
                _ => &Record::EMPTY,
            },
            assignments: field.known_default,
        };
        inner.source(rest)
    }

    /// The field at `names` and the value that it ends up with, if that is known.
    pub const fn known(self, names: &[&str]) -> Option<(&'static Field, &'a Assignment)> {
        match (self.field(names, true), self.source(names)) {
            (Some(field), Source::Own(assignment)) => Some((field, assignment)),
            _ => None,
        }
    }
}

const fn find(record: &'static Record, name: &str) -> Option<&'static Field> {
    each!(field in record.fields => {
        if same_text(field.name, name) {
            return Some(field);
        }
    });
    None
}

pub(super) const fn starts_with(names: &[&str], prefix: &[&str]) -> bool {
    match (names, prefix) {
        (_, []) => true,
        ([name, names @ ..], [first, prefix @ ..]) => {
            same_text(name, first) && starts_with(names, prefix)
        }
        ([], _) => false,
    }
}
