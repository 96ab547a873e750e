//! Reading and combining untyped values.

use std::ops::Index;
use std::sync::Arc;

use super::{Node, Value, View};
use crate::error::{Problem, ProblemKind, Result, suggest};
use crate::key::{self, KeyPath, Segment};
use crate::origin::Origin;

static NULL: Value = Value::new(Node::Null, Origin::DEFAULT);

impl Value {
    /// The value at a dotted path, such as `model.dims[0]` or `lr."enc.0"`.
    ///
    /// # Errors
    ///
    /// Names the first key of the path that is not there.
    pub fn get(&self, path: &str) -> Result<&Self> {
        let keys = key::parse(path).ok_or_else(|| {
            Problem::new(ProblemKind::Syntax, format!("`{path}` is not a key path"))
                .with_help(r#"write it like `model.dims[0]` or `lr."enc.0"`"#)
        })?;
        Ok(self.follow(&keys)?)
    }

    /// The value that `keys` lead to.
    #[doc(hidden)]
    pub fn follow(&self, keys: &[String]) -> Result<&Self, Problem> {
        let mut path = KeyPath::default();
        let mut value = self;
        for key in keys {
            let child = value.child(key).ok_or_else(|| value.lacks(key, &path))?;
            path.0.push(value.segment(key));
            value = child;
        }
        Ok(value)
    }

    fn segment(&self, key: &str) -> Segment {
        match (&self.node, key.parse()) {
            (Node::List(_), Ok(index)) => Segment::Index(index),
            _ => Segment::Key(key.to_owned()),
        }
    }

    /// The problem that this value, which is at `path`, has no `key`.
    fn lacks(&self, key: &str, path: &KeyPath) -> Problem {
        let mut missing = path.clone();
        missing.0.push(self.segment(key));
        Problem::unknown_key(missing).maybe_help(self.help_for(key, path))
    }

    /// What this value, which is at `path`, has in place of `key`.
    pub(crate) fn help_for(&self, key: &str, path: &KeyPath) -> Option<String> {
        match self.view() {
            View::Map(entries) => {
                let keys: Vec<_> = entries.keys().map(|key| key.as_str()).collect();
                suggest::for_key(key, &keys)
            }
            View::List(items) => Some(format!("{} has {}", path.subject(), count(items.len()))),
            other => Some(format!("{} is {}", path.subject(), other.noun())),
        }
    }

    /// A map's value under `key`, or a list's item at that position.
    #[doc(hidden)]
    pub fn child(&self, key: &str) -> Option<&Self> {
        match &self.node {
            Node::Map(entries) => entries.get(key),
            Node::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The value as far along `path` as there is one, and whether that is its end.
    /// A secret counts as all that it holds.
    #[doc(hidden)]
    pub fn nearest(&self, path: &[Segment]) -> (&Self, bool) {
        let mut value = self;
        for segment in path {
            let child = match segment {
                Segment::Key(key) => value.child(key),
                Segment::Index(index) => value.as_list().and_then(|items| items.get(*index)),
            };
            match child {
                Some(child) => value = child,
                None => return (value, matches!(value.node, Node::Secret(_))),
            }
        }
        (value, true)
    }

    /// The value at `path`, to be changed. Secrets are opened on the way.
    fn at_mut(&mut self, path: &[Segment]) -> Option<&mut Self> {
        if path.is_empty() && !matches!(self.node, Node::Secret(_)) {
            return Some(self);
        }
        match (&mut self.node, path) {
            (Node::Secret(inner), _) => inner.at_mut(path),
            (Node::Map(entries), [Segment::Key(key), rest @ ..]) => {
                Arc::make_mut(entries).get_mut(key.as_str())?.at_mut(rest)
            }
            (Node::List(items), [Segment::Index(index), rest @ ..]) => {
                Arc::make_mut(items).get_mut(*index)?.at_mut(rest)
            }
            _ => None,
        }
    }

    /// Takes the entry at `path` out of its map.
    pub(crate) fn take(&mut self, path: &[Segment]) -> Option<Self> {
        let [above @ .., Segment::Key(key)] = path else {
            return None;
        };
        self.at_mut(above)?.as_map_mut()?.remove(key.as_str())
    }

    /// Replaces the value at `path`, if there is one.
    pub(crate) fn put(&mut self, path: &[Segment], value: Self) {
        if let Some(place) = self.at_mut(path) {
            *place = value;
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

    /// Sets each top-level key of `other`, replacing its whole value, as Python's
    /// `dict.update` does. Unless both are maps, `other` replaces `self`.
    pub fn update(&mut self, other: impl Into<Self>) {
        self.combine(other.into(), |old, new| *old = new);
    }

    /// Merges `other` in at every depth. Maps merge; all else, lists too, is replaced.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let yaml = |text| Value::from_text(text, Format::Yaml);
    /// let mut config = yaml("model: {depth: 18, width: 64}")?;
    /// config.merge(yaml("model: {depth: 50}")?);
    /// assert_eq!(config, yaml("model: {depth: 50, width: 64}")?);
    /// config.update(yaml("model: {depth: 101}")?);
    /// assert_eq!(config, yaml("model: {depth: 101}")?);
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn merge(&mut self, other: impl Into<Self>) {
        self.combine(other.into(), Self::merge);
    }

    fn combine(&mut self, mut other: Self, settle_clash: fn(&mut Self, Self)) {
        let (Node::Map(entries), Node::Map(_)) = (&mut self.node, &other.node) else {
            *self = other;
            return;
        };
        self.tag = other.tag.take().or(self.tag.take());
        let entries = Arc::make_mut(entries);
        for (key, new) in other.into_entries() {
            match entries.get_mut(key.as_str()) {
                Some(old) => settle_clash(old, new),
                None => entries.push(key, new),
            }
        }
    }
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
