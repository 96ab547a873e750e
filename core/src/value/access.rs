//! Reading untyped values.

use std::ops::Index;

use super::{Node, Value, View};
use crate::{
    KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Segment, ValueExt, key,
    suggest,
};

static NULL: Value = Value {
    node: Node::Null,
    origin: Origin::DEFAULT,
    tag: None,
};

impl Value {
    /// The value at a dotted path, such as `model.dims[0]` or `lr."enc.0"`.
    ///
    /// # Errors
    ///
    /// Names the first key of the path that is not there.
    pub fn get(&self, path: &str) -> Result<&Self> {
        Ok(self.follow(&parse_path(path)?)?)
    }

    pub(super) fn segment(&self, key: &str) -> Segment {
        match (&self.node, key.parse()) {
            (Node::List(_), Ok(index)) => Segment::Index(index),
            _ => Segment::Key(key.to_owned()),
        }
    }

    /// The problem that this value, which is at `path`, has no `key`.
    pub(super) fn lacks(&self, key: &str, path: &KeyPath) -> Problem {
        let mut missing = path.clone();
        missing.0.push(self.segment(key));
        Problem::unknown_key(missing).maybe_help(self.help_for(key, path))
    }

    /// Help for a missing `key`: it says what this value, which is at `path`, does have.
    pub(crate) fn help_for(&self, key: &str, path: &KeyPath) -> Option<String> {
        match self.view() {
            View::Map(entries) => suggest::for_key(key, &entries.keys()),
            View::List(items) => Some(format!("{} has {}", path.subject(), count(items.len()))),
            other => Some(format!("{} is {}", path.subject(), other.noun())),
        }
    }

    /// Where it was set.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Its custom YAML tag, such as `!CosineDecay`.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref().map(String::as_str)
    }

    /// Whether it is null, as a missing key also is when indexing.
    pub fn is_null(&self) -> bool {
        matches!(self.view(), View::Null)
    }

    /// The boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        match self.view() {
            View::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// The integer, if it is one that fits.
    pub fn as_i64(&self) -> Option<i64> {
        self.as_integer()
    }

    /// The integer, if it is one that fits.
    pub fn as_u64(&self) -> Option<u64> {
        self.as_integer()
    }

    pub(crate) fn as_integer<T: TryFrom<i128> + TryFrom<u128>>(&self) -> Option<T> {
        match self.view() {
            View::Integer(whole) => whole.to(),
            _ => None,
        }
    }

    /// The number, if it is a float or an integer.
    pub fn as_f64(&self) -> Option<f64> {
        self.view().to_f64()
    }

    /// The text, if it is text.
    pub fn as_str(&self) -> Option<&str> {
        match self.view() {
            View::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if it is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        match &self.node {
            Node::List(items) => Some(items),
            _ => None,
        }
    }

    /// The keys and values in order, if it is a map.
    pub fn entries(&self) -> Option<impl ExactSizeIterator<Item = (&str, &Self)>> {
        let entries = self.as_map()?.iter();
        Some(entries.map(|(key, value)| (key.as_str(), value)))
    }
}

pub(super) fn parse_path(path: &str) -> Result<Vec<String>, Problem> {
    key::parse(path).ok_or_else(|| {
        Problem::new(ProblemKind::Syntax, format!("`{path}` is not a key path"))
            .with_help(r#"write it like `model.dims[0]` or `lr."enc.0"`"#)
    })
}

/// Spells a list's length.
pub fn count(items: usize) -> String {
    format!("{items} item{}", if items == 1 { "" } else { "s" })
}

/// A missing key reads as null, at any depth.
impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.as_map().and_then(|map| map.get(key)).unwrap_or(&NULL)
    }
}

/// A list's item, or a map's value under an integer key. A missing one reads as null.
impl Index<usize> for Value {
    type Output = Self;

    fn index(&self, index: usize) -> &Self {
        match &self.node {
            Node::List(items) => items.get(index).unwrap_or(&NULL),
            _ => &self[index.to_string().as_str()],
        }
    }
}
