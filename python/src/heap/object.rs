//! One value.

use std::rc::Rc;

use hyperconf_core::Problem;

use super::Heap;
use crate::budget::{Outcome, raise, unsupported};
use crate::syntax::tree::Span;

/// Where a value was written or computed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    /// The number of the document, in the order that they were read.
    pub document: u32,
    pub span: Span,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub data: Data,
    pub site: Site,
}

// A word-sized tag keeps copies aligned, which is faster. Tokens and expressions do the same.
#[derive(Clone)]
#[repr(u64)]
pub(crate) enum Data {
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Rc<str>),
    List(usize),
    Tuple(usize),
    Dict(usize),
    Set(usize),
    Range(Range),
    /// The result of `keys()`, `values()` or `items()`, which sees later changes to its dict.
    View(usize, Part),
    /// The result of `zip`, `enumerate` or `reversed`, which can be iterated once.
    Iterator(usize),
    /// A function of ours, such as `len` or `math.sqrt`.
    Function(&'static str),
    /// A function of the file's own, by its index among the heap's closures.
    Closure(usize),
    /// Something of another library, of which only the name is known.
    Imported(Rc<Imported>),
    /// `{{_base_.path}}`, which is looked up once the file has run.
    Inherited(Rc<str>),
}

#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub start: i64,
    pub stop: i64,
    pub step: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Keys,
    Values,
    Items,
}

pub(crate) struct Imported {
    pub path: String,
    pub shown: String,
    /// As the file calls it, after any `as`.
    pub written: String,
}

impl Range {
    pub fn len(self) -> i128 {
        let distance = i128::from(self.stop) - i128::from(self.start);
        let step = i128::from(self.step);
        ((distance + step - step.signum()) / step).max(0)
    }

    pub fn at(self, index: i128) -> i128 {
        i128::from(self.start) + index * i128::from(self.step)
    }
}

impl Data {
    pub fn at(self, site: Site) -> Object {
        Object { data: self, site }
    }

    pub fn noun(&self) -> &'static str {
        match self {
            Self::None => "`None`",
            Self::Bool(_) => "a bool",
            Self::Int(_) => "an int",
            Self::Float(_) => "a float",
            Self::Text(_) => "a str",
            Self::List(_) => "a list",
            Self::Tuple(_) => "a tuple",
            Self::Dict(_) => "a dict",
            Self::Set(_) => "a set",
            Self::Range(_) => "a range",
            Self::View(..) => "a view of a dict",
            Self::Iterator(_) => "an iterator",
            Self::Function(_) | Self::Closure(_) => "a function",
            Self::Imported(_) => "an imported name",
            Self::Inherited(_) => "a `{{_base_...}}`",
        }
    }

    /// Fails for an import or a `{{_base_...}}`, whose value is unknown while the file runs.
    pub fn known(&self) -> Outcome<&Self> {
        match self {
            Self::Imported(it) if it.path == "os.environ" => Err(unsupported(
                "`os.environ`",
                "write `os.getenv(NAME, default)`",
            )),
            Self::Imported(it) => Err(unsupported(
                format_args!("using the value of `{}`", it.shown),
                "imports are only names here; write the value out",
            )),
            Self::Inherited(path) => Err(unsupported(
                "computing with `{{_base_...}}`",
                &format!("write `_base_.{path}`, with no braces"),
            )),
            _ => Ok(self),
        }
    }

    /// The error for a value of another type than `wanted`.
    pub fn is_not(&self, wanted: &str) -> Problem {
        self.known()
            .err()
            .unwrap_or_else(|| raise(format!("expected {wanted}, not {}", self.noun())))
    }

    pub fn as_int(&self) -> Outcome<i128> {
        match *self {
            Self::Int(number) => Ok(number),
            Self::Bool(flag) => Ok(flag.into()),
            _ => Err(self.is_not("an int")),
        }
    }

    pub fn as_text(&self) -> Outcome<&str> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.is_not("a str")),
        }
    }
}

impl Heap {
    pub fn len(&mut self, data: &Data) -> Outcome<i128> {
        Ok(match *data {
            Data::Text(ref text) => self.budget.scan(text).map(|()| text.chars().count())?,
            Data::List(id) | Data::Tuple(id) => self.lists[id].len(),
            Data::Dict(id) | Data::Set(id) | Data::View(id, _) => self.dicts[id].entries.len(),
            Data::Range(range) => return Ok(range.len()),
            _ => return Err(data.is_not("something with a length")),
        } as i128)
    }

    pub fn truth(&mut self, data: &Data) -> Outcome<bool> {
        Ok(match data.known()? {
            Data::None => false,
            Data::Bool(flag) => *flag,
            Data::Int(number) => *number != 0,
            Data::Float(number) => *number != 0.0,
            Data::Iterator(_) | Data::Function(_) | Data::Closure(_) => true,
            _ => self.len(data)? > 0,
        })
    }
}

/// Only for text that the budget has already paid for.
impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
