//! Editing untyped values.

use std::sync::Arc;

use super::access::parse_path;
use super::{Key, Node, Value};
use crate::{KeyPath, Origin, OriginExt, Problem, ProblemExt, Result, Segment, ValueExt};

impl Value {
    /// The value at a dotted path, to be changed.
    ///
    /// ```
    /// use hyperconf::{Config, Format, Value};
    ///
    /// let mut config = Value::from_text("model: {dims: [8], act: relu}", Format::Yaml)?;
    /// *config.get_mut("model.dims[0]")? = 4.into();
    /// config.get_mut("model.dims")?.as_list_mut().unwrap().push(16.into());
    /// config.insert("optim.lr", 0.1)?;
    /// assert_eq!(config.remove("model.act")?, "relu");
    /// assert_eq!(config.to_string(), "{model: {dims: [4, 16]}, optim: {lr: 0.1}}");
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Names the first key of the path that is not there.
    pub fn get_mut(&mut self, path: &str) -> Result<&mut Self> {
        let keys = parse_path(path)?;
        self.follow(&keys)?;
        self.reach(&keys)
    }

    /// Sets the value at a dotted path, and adds the maps on the way that are missing or null.
    /// A key that is there keeps its place, and its old value is returned.
    ///
    /// # Errors
    ///
    /// If the path leads into a scalar, or past the end of a list. Nothing is changed then.
    pub fn insert(&mut self, path: &str, value: impl Into<Self>) -> Result<Option<Self>> {
        let keys = parse_path(path)?;
        let was_there = self.follow(&keys).is_ok();
        let old = std::mem::replace(self.reach(&keys)?, value.into());
        Ok(was_there.then_some(old))
    }

    /// Takes out a map's key or a list's item, at a dotted path. The rest keep their order.
    ///
    /// The value keeps its origin, so if it is [inserted](Self::insert) elsewhere, errors still
    /// point at the line that set it.
    ///
    /// # Errors
    ///
    /// Names the first key of the path that is not there.
    pub fn remove(&mut self, path: &str) -> Result<Self> {
        let mut keys = parse_path(path)?;
        let removed = self.follow(&keys)?.clone();
        let last = keys.pop().unwrap_or_default();
        let parent = self.reach(&keys)?;
        match (parent.as_list_mut(), last.parse()) {
            (Some(items), Ok(index)) => drop(items.remove(index)),
            _ => drop(parent.take_key(&last)),
        }
        Ok(removed)
    }

    /// The items to be changed, if it is a list.
    pub fn as_list_mut(&mut self) -> Option<&mut Vec<Self>> {
        match &mut self.node {
            Node::List(items) => Some(Arc::make_mut(items)),
            _ => None,
        }
    }

    /// The keys in order, with their values to be changed, if it is a map.
    pub fn entries_mut(&mut self) -> Option<impl ExactSizeIterator<Item = (&str, &mut Self)>> {
        let entries = self.as_map_mut()?.iter_mut();
        Some(entries.map(|(key, value)| (key.as_str(), value)))
    }

    /// The value that `keys` lead to. Keys that are missing are added.
    fn reach(&mut self, keys: &[String]) -> Result<&mut Self> {
        let (mut value, mut path) = (self, KeyPath::default());
        for key in keys {
            if value.is_null() {
                *value = Self::default().with_origin(&Origin::CODE);
            }
            if let Some(entries) = value.as_map_mut().filter(|it| !it.contains(key)) {
                entries.push(Key::text(key, Origin::CODE), Self::from_code(Node::Null));
            }
            if value.child(key).is_none() {
                return Err(value.lacks(key, &path).into());
            }
            let step = value.segment(key);
            path.0.push(step.clone());
            let missing = || Problem::unknown_key(path.clone());
            value = value.child_mut(&step).ok_or_else(missing)?;
        }
        Ok(value)
    }

    pub(super) fn child_mut(&mut self, step: &Segment) -> Option<&mut Self> {
        match step {
            Segment::Key(key) => self.as_map_mut()?.get_mut(key),
            Segment::Index(index) => self.as_list_mut()?.get_mut(*index),
        }
    }

    /// Takes the entry at `path` out of its map.
    pub(crate) fn take(&mut self, path: &[Segment]) -> Option<Self> {
        let [above @ .., Segment::Key(key)] = path else {
            return None;
        };
        self.at_mut(above)?.as_map_mut()?.remove(key.as_str())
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

    fn combine(&mut self, mut other: Self, on_clash: fn(&mut Self, Self)) {
        let (Node::Map(entries), Node::Map(_)) = (&mut self.node, &other.node) else {
            *self = other;
            return;
        };
        self.tag = other.tag.take().or(self.tag.take());
        let entries = Arc::make_mut(entries);
        for (key, new) in other.into_entries() {
            match entries.get_mut(key.as_str()) {
                Some(old) => on_clash(old, new),
                None => entries.push(key, new),
            }
        }
    }
}
