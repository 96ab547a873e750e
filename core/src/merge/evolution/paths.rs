//! Finding the changes to one key, which may be nested, dotted or inside a whole map.

use crate::format::inline;
use crate::merge::{Action, Change, Merger};
use crate::{Field, Key, Map, Origin, Record, Trail, Value, ValueExt, key};

/// A path below a struct.
pub(super) struct Path {
    /// For each key, the ways to write it.
    spellings: Vec<Vec<&'static str>>,
    /// How many of its first keys are fields.
    pub declared: usize,
}

/// Where a change is, in relation to a [`Path`].
pub(super) enum Position {
    /// It has only this many of the path's keys.
    Above(usize),
    /// It has them all. The last one was written at `key`, and `rest` follows, the next one last.
    Inside { key: Origin, rest: Vec<Key> },
}

impl Path {
    pub fn new(mut section: Option<&'static Record>, keys: &[&'static str]) -> Self {
        let (mut spellings, mut declared) = (Vec::new(), 0);
        for &key in keys {
            let field = section.and_then(|it| it.field(key));
            spellings.push(field.map_or(vec![key], Field::spellings));
            declared += usize::from(field.is_some());
            section = field.and_then(|it| it.schema.core().section());
        }
        Self {
            spellings,
            declared,
        }
    }

    pub fn position(&self, change: &Change) -> Option<Position> {
        let (mut rest, mut origin, mut matched) = (change.path.clone(), change.key.clone(), 0);
        while let Some(spellings) = self.spellings.get(matched) {
            let Some(key) = rest.pop() else {
                return Some(Position::Above(matched));
            };
            let is_flag = |it| change.layer.is_argument() && key.as_str().replace('-', "_") == it;
            if spellings.iter().any(|&it| key.is(it) || is_flag(it)) {
                (origin, matched) = (key.origin, matched + 1);
                continue;
            }
            for part in key::parse(key.as_str())
                .filter(|it| it.len() > 1)?
                .iter()
                .rev()
            {
                rest.push(Key::plain(part, key.origin.clone()));
            }
        }
        Some(Position::Inside { key: origin, rest })
    }
}

impl Merger<'_> {
    /// Splits the maps in `changes`, so that whatever is on `path` is a change of its own.
    pub(super) fn split_along(&mut self, path: &Path, changes: &mut Vec<Change>, at: &Trail<'_>) {
        let mut waiting = std::mem::take(changes);
        waiting.reverse();
        while let Some(mut change) = waiting.pop() {
            if change.action == Action::Set
                && matches!(path.position(&change), Some(Position::Above(_)))
            {
                self.parse_map(&mut change, at);
                waiting.extend(take_entries(&mut change, path).into_iter().rev());
            }
            changes.push(change);
        }
    }

    /// A malformed argument is left as it is, to be reported with its full key.
    fn parse_map(&mut self, change: &mut Change, at: &Trail<'_>) {
        let text = change.value.spelling().unwrap_or_default();
        if change.is_unparsed_map()
            && let Ok(map) = self.parse(inline::value, text, &change.value.origin, at)
        {
            (change.value, change.is_unparsed) = (map, false);
        }
    }
}

/// Takes out of a map the entries that are on `path`.
fn take_entries(map: &mut Change, path: &Path) -> Vec<Change> {
    let mut taken = Vec::new();
    if let Some(entries) = map.value.as_map_mut() {
        for (key, value) in std::mem::take(entries) {
            let mut entry =
                Change::of_entry(key.origin.clone(), value, map.layer).under(key.clone());
            entry.path.extend_from_slice(&map.path);
            match path.position(&entry) {
                Some(_) => taken.push(entry),
                None => entries.push(key, entry.value),
            }
        }
    }
    taken
}

/// One map with all the values that `changes` set.
pub(super) fn gather(changes: Vec<Change>, origin: &Origin) -> Value {
    let mut section = Value::map(Map::default(), origin.clone());
    for Change {
        path, mut value, ..
    } in changes
    {
        for key in path {
            let (origin, mut entries) = (key.origin.clone(), Map::default());
            entries.push(key, value);
            value = Value::map(entries, origin);
        }
        section.merge(value);
    }
    section
}
