//! A map in the order of its source.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use smol_str::SmolStr;

use super::{Key, Value};
use crate::{Origin, OriginExt};

/// Up to this many keys, a search is quicker than hashing. Few sections of a config have more.
const MOST_UNINDEXED: usize = 16;

#[derive(Clone)]
pub struct Map<V = Value> {
    entries: Vec<(Key, V)>,
    /// The position of each key, once there are many.
    index: Option<Box<Index>>,
}

type Index = HashMap<SmolStr, usize, RandomState>;

impl<V> Map<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            entries: Vec::with_capacity(capacity),
            index: None,
        }
    }

    /// With room for a typical section. A reader does not know the size in advance.
    #[cfg(any(feature = "yaml", feature = "json"))]
    pub fn for_section() -> Self {
        Self::with_capacity(MOST_UNINDEXED / 2)
    }

    /// Gives back the room of [`Self::for_section`], if most of it went unused.
    #[cfg(any(feature = "yaml", feature = "json"))]
    pub fn trimmed(mut self) -> Self {
        if self.entries.len() * 2 < self.entries.capacity() {
            self.entries.shrink_to_fit();
        }
        self
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn as_slice(&self) -> &[(Key, V)] {
        &self.entries
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (Key, V)> {
        self.entries.iter()
    }

    pub fn keys(&self) -> Vec<&str> {
        let mut keys = Vec::with_capacity(self.len());
        for (key, _) in self {
            keys.push(key.as_str());
        }
        keys
    }

    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&Key, &mut V)> {
        self.entries.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.index {
            Some(index) => index.get(key).copied(),
            None => self.entries.iter().position(|(it, _)| it.is(key)),
        }
    }

    pub fn contains(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn entry(&self, key: &str) -> Option<&(Key, V)> {
        self.position(key).map(|position| &self.entries[position])
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.entry(key).map(|(_, value)| value)
    }

    /// As [`Self::get`], but with no search if the key is at the `likely` position.
    #[inline]
    pub(crate) fn get_near(&self, likely: usize, key: &str) -> Option<&V> {
        match self.entries.get(likely) {
            Some((found, value)) if found.is(key) => Some(value),
            _ => self.get(key),
        }
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        let position = self.position(key)?;
        Some(&mut self.entries[position].1)
    }

    /// Sets a key's value, and gives the one that it had. A key that is there keeps its place and its origin.
    pub fn insert(&mut self, key: Key, value: V) -> Option<V> {
        if let Some(old) = self.get_mut(key.as_str()) {
            return Some(std::mem::replace(old, value));
        }
        self.push(key, value);
        None
    }

    /// Adds a key that is known not to be there.
    #[inline(always)]
    pub fn push(&mut self, key: Key, value: V) {
        self.entries.push((key, value));
        if self.index.is_some() || self.entries.len() > MOST_UNINDEXED {
            self.index_new_keys();
        }
    }

    fn index_new_keys(&mut self) {
        let room = self.entries.capacity();
        let empty = || Index::with_capacity_and_hasher(room, RandomState::default()).into();
        let index = self.index.get_or_insert_with(empty);
        for position in index.len()..self.entries.len() {
            index.insert(self.entries[position].0.text.clone(), position);
        }
    }

    /// Takes an entry out, and keeps the order of the rest.
    pub fn remove_entry(&mut self, key: &str) -> Option<(Key, V)> {
        let removed = self.position(key)?;
        if let Some(index) = &mut self.index {
            index.remove(key);
            for position in index.values_mut() {
                *position -= usize::from(*position > removed);
            }
        }
        Some(self.entries.remove(removed))
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        self.remove_entry(key).map(|(_, value)| value)
    }
}

impl Map {
    /// A map of one entry, which the program made.
    pub fn of(key: &str, value: Value) -> Self {
        let mut map = Self::default();
        map.push(Key::text(key, Origin::CODE), value);
        map
    }

    /// Adds an entry. If the key is taken, its value becomes unwritable, so that saving reports the clash.
    pub(crate) fn insert_once(&mut self, key: Key, value: Value) {
        match self.get_mut(key.as_str()) {
            Some(first) => *first = Value::clash(),
            None => self.push(key, value),
        }
    }

    /// Inserts each entry of `other`.
    pub fn extend(&mut self, other: Self) {
        for (key, value) in other {
            self.insert(key, value);
        }
    }

    pub fn retain(&mut self, keep: &mut dyn FnMut(&Key, &Value) -> bool) {
        for (key, value) in std::mem::take(self) {
            if keep(&key, &value) {
                self.push(key, value);
            }
        }
    }
}

impl<V> Default for Map<V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// The order of the keys does not count.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = |(key, value): &(Key, Value)| other.get(key.as_str()) == Some(value);
        self.len() == other.len() && self.iter().all(is_shared)
    }
}

impl<V> IntoIterator for Map<V> {
    type Item = (Key, V);
    type IntoIter = std::vec::IntoIter<(Key, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<'a, V> IntoIterator for &'a Map<V> {
    type Item = &'a (Key, V);
    type IntoIter = std::slice::Iter<'a, (Key, V)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
