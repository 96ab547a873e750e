//! A value on its way into a field.

use std::fmt::Display;

use super::Setting;
use crate::merge::{Context, Shared};
use crate::origin::MASK;
use crate::value::UNSET;
use crate::value::count;
use crate::{
    Error, ErrorExt, Node, OriginExt, Problem, ProblemExt, ProblemKind, Result, Schema, Trail,
    Value, ValueExt, View, suggest,
};

/// Which conversions a scalar may go through. An untagged enum tries each in turn, so that
/// `5` picks an integer over a float, and a float over text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coercion {
    /// It must already be of the type, as YAML would read it.
    None,
    /// An integer may become a float.
    IntegerToFloat,
    /// Its text is parsed as the type needs.
    Any,
}

/// What the user wrote for one field. [`Setting`] has an example.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) value: &'a Value,
    #[doc(hidden)]
    pub trail: Trail<'a>,
    pub(crate) context: &'a Context,
    pub(crate) coercion: Coercion,
    /// Whether a field that cannot be decoded gets a placeholder.
    pub(crate) uses_placeholders: bool,
}

impl<'a> Input<'a> {
    pub(crate) fn new(value: &'a Value, trail: Trail<'a>, context: &'a Context) -> Self {
        Self {
            value,
            trail,
            context,
            coercion: Coercion::Any,
            uses_placeholders: false,
        }
    }

    /// The value, untyped.
    pub fn value(&self) -> &'a Value {
        self.value
    }

    /// The error "`key` must be *expected*", pointing at the value.
    pub fn invalid(&self, expected: impl Display) -> Error {
        self.must_be(expected).into()
    }

    pub(crate) fn must_be(&self, expected: impl Display) -> Problem {
        match &self.value.node {
            Node::Unset => self.missing(&Schema::Opaque),
            Node::Secret(_) => self.refuse("holds a secret, which only a `Secret` can take"),
            Node::RawPath(_) => self.refuse("is not valid Unicode"),
            Node::Unwritable(reason) => self.refuse("cannot be encoded").note(reason),
            _ if self.value.origin.is_written() => self.refuse(format!("must be {expected}")),
            _ => self
                .refuse(format!("must be {expected}"))
                .note(format!("it is {}", self.value.cited())),
        }
    }

    /// Where a value is missing because its reference has failed, `error` gives that reason instead.
    pub(crate) fn with_reasons(&self, error: Error) -> Error {
        let postponed = self.context.postponed.borrow();
        error.map(&|problem: Problem| {
            let reason = postponed.iter().find(|(it, _)| it.path() == problem.path());
            reason.map_or_else(|| problem.without_notes(), |(it, _)| it.clone())
        })
    }

    pub(crate) fn missing(&self, schema: &'static Schema) -> Problem {
        let origin = &self.value.origin;
        let help = match schema.core() {
            _ if origin.text().contains(MASK) => {
                Some("a saved secret is only a mask; give it again".to_owned())
            }
            Schema::Enum(it) if it.names_its_variant() => {
                let name = match it.written_tag() {
                    Some(tag) => self.trail.key(tag).path().subject(),
                    None => "it".to_owned(),
                };
                Some(format!("set {name} to {}", suggest::choices(&it.keys())))
            }
            _ => None,
        };
        let path = self.trail.path();
        let problem = Problem::about(ProblemKind::Missing, path, "is required, but missing");
        let problem = problem.at(origin).maybe_help(help);
        match origin.text().contains(UNSET) {
            true => problem.note("to load without it, make its field a `Deferred<T>`, or load untyped with `partial()` or `--partial`"),
            false => problem,
        }
    }

    pub(crate) fn item<'b>(&'b self, index: usize, value: &'b Value) -> Input<'b> {
        self.at(self.trail.index(index), value)
    }

    #[inline]
    pub(super) fn at<'b>(&'b self, trail: Trail<'b>, value: &'b Value) -> Input<'b> {
        Input {
            trail,
            ..self.with(value)
        }
    }

    /// The items of a list, which must have `length` of them if that is given.
    pub(crate) fn items(&self, length: Option<usize>) -> Result<&'a [Value]> {
        match (self.value.as_list(), length) {
            (Some(items), Some(length)) if items.len() != length => {
                let predicate = format!("must have {}, not {}", count(length), items.len());
                Err(self.refuse(predicate).into())
            }
            (Some(items), _) => Ok(items),
            (None, _) => Err(self.invalid("a list")),
        }
    }
}

/// What hyperconf's own crates do with an [`Input`]. Users cannot name this trait.
#[doc(hidden)]
pub trait InputExt<'a>: Sized {
    fn refuse(&self, predicate: impl Display) -> Problem;
    fn with<'b>(&'b self, value: &'b Value) -> Input<'b>;
    fn entry<'b>(&'b self, key: &'b str, value: &'b Value) -> Input<'b>;
    /// Decodes a value that has been merged for `T`.
    fn decode<T: Setting>(self) -> Result<T>;
    /// The text exactly as it was written. A number from code is refused, as it has no such text.
    fn text(&self, expected: &str) -> Result<&'a str>;
    /// The notes that all values of its config have together.
    fn shared(&self) -> Shared;
}

impl<'a> InputExt<'a> for Input<'a> {
    fn shared(&self) -> Shared {
        self.context.shared()
    }

    fn refuse(&self, predicate: impl Display) -> Problem {
        Problem::about(ProblemKind::InvalidValue, self.trail.path(), predicate)
            .at(&self.value.origin)
    }

    fn with<'b>(&'b self, value: &'b Value) -> Input<'b> {
        Input { value, ..*self }
    }

    fn entry<'b>(&'b self, key: &'b str, value: &'b Value) -> Input<'b> {
        self.at(self.trail.key(key), value)
    }

    fn decode<T: Setting>(self) -> Result<T> {
        match self.value.node {
            // Checking here spares every decoder the check.
            Node::Unset if !T::SCHEMA.is_deferred() => Err(self.missing(T::SCHEMA).into()),
            _ => T::decode(self),
        }
    }

    fn text(&self, expected: &str) -> Result<&'a str> {
        let help = match (&self.value.node, self.value.view()) {
            (Node::Text(text) | Node::Name(text), _) | (Node::Plain(text), View::Text(_)) => {
                return Ok(text);
            }
            (_, View::List(_) | View::Map(_)) | (Node::Secret(_) | Node::RawPath(_), _) => None,
            _ if self.value.is_blank() => Some(r#"write `""` for empty text"#),
            (Node::Plain(text), view) if self.coercion == Coercion::Any && view != View::Null => {
                return Ok(text);
            }
            _ => Some("put it in quotes if it is text"),
        };
        Err(self.must_be(expected).maybe_help(help).into())
    }
}

/// Keeps the problems of one part, so that decoding can go on to the next.
pub(crate) fn gather<T>(result: Result<T>, problems: &mut Vec<Problem>) -> Option<T> {
    let keep = |error: Error| {
        for problem in error.into_problems() {
            crate::error::keep(problems, problem);
        }
    };
    result.map_err(keep).ok()
}
