//! Maps: values whose keys the user chooses.

use super::{Action, Change, History, LayerKind, Merger, unset};
use crate::error::{Problem, suggest};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::Schema;
use crate::value::{Key, Map, Value, number};

/// A map being edited: the history of each entry.
#[derive(Default)]
pub(super) struct Entries(Map<History>);

impl Entries {
    pub fn of(base: Map) -> Self {
        let history = |value| History {
            base: Some(value),
            changes: Vec::new(),
        };
        Self(
            base.into_iter()
                .map(|(key, value)| (key, history(value)))
                .collect(),
        )
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.0.contains(key.as_str())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Key::as_str)
    }

    /// Finds the key that a variable's name stands for, though the name has lost
    /// its letter case and `_` may be a dot.
    pub fn respell_variable(&self, key: Key, mut change: Change) -> (Key, Change) {
        if change.layer.kind != LayerKind::Environment || self.contains(&key) {
            return (key, change);
        }
        let name = key.as_str().to_lowercase();
        let rest_after =
            |known: &Key| name.strip_prefix(&known.as_str().to_lowercase().replace('-', "_"));
        let respelled = |known: &Key| Key {
            origin: key.origin.clone(),
            ..known.clone()
        };
        if let Some(known) = self.0.keys().find(|known| rest_after(known) == Some("")) {
            return (respelled(known), change);
        }
        let mut sections = self.0.iter().filter(|(_, history)| history.has_entries());
        let inside =
            sections.find_map(|(known, _)| Some((known, rest_after(known)?.strip_prefix('_')?)));
        match inside {
            Some((known, rest)) => {
                change.path.push(Key::plain(rest, key.origin.clone()));
                (respelled(known), change)
            }
            None => (key, change),
        }
    }
}

impl Merger<'_> {
    pub(super) fn map(
        &mut self,
        keys: &'static Schema,
        values: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        if history.changes.is_empty() {
            return history.base.unwrap_or_else(|| unset(Origin::DEFAULT));
        }
        let origin = history.origin();
        let mut entries = history.base.map(|base| Entries::of(base.into_entries()));
        for change in history.changes {
            if change.has_entries() {
                self.refuse_tag_here(&change, at);
                for (key, change) in change.into_entries() {
                    let entries = entries.get_or_insert_default();
                    let (key, change) = entries.respell_variable(key, change);
                    self.edit_entry(entries, canonical(keys, key), change, true, at);
                }
                entries.get_or_insert_default();
            } else if !change.is_blank() {
                self.refuse(&change, "a map", at);
            }
        }
        match entries {
            Some(entries) => Value::map(self.finish_entries(values, entries, at), origin),
            None => unset(origin),
        }
    }

    pub(super) fn refuse_tag_here(&mut self, change: &Change, at: &Trail<'_>) {
        if change.is_here() {
            self.refuse_tag(&change.value, at);
        }
    }

    pub(super) fn edit_entry(
        &mut self,
        entries: &mut Entries,
        key: Key,
        mut change: Change,
        may_add: bool,
        at: &Trail<'_>,
    ) {
        let removes = change.action == Action::Remove;
        if removes && change.is_here() && entries.0.remove(key.as_str()).is_some() {
            return;
        }
        if let Some(history) = entries.0.get_mut(key.as_str()) {
            history.changes.push(change);
        } else if may_add && !removes {
            change.layer.adds = true;
            entries.0.push(key, History::of(change));
        } else {
            let problem = self.not_there(entries.keys(), &key, &change, at);
            self.unknown(problem);
        }
    }

    /// The problem with a key that is not among `keys`, and that `change` may not add.
    pub(super) fn not_there<'k>(
        &self,
        keys: impl Iterator<Item = &'k str>,
        key: &Key,
        change: &Change,
        at: &Trail<'_>,
    ) -> Problem {
        let near = self
            .can_suggest()
            .then(|| suggest::did_you_mean(key.as_str(), keys));
        let adding = match change.action {
            Action::Remove => None,
            _ if change.layer.kind == LayerKind::Environment => None,
            _ if change.layer.is_argument() => Some("to add a key, put `+` before it"),
            _ => Some("to add a key, use `override_lenient`"),
        };
        let problem = Problem::unknown_key(at.key(key.as_str()).path()).at(&key.origin);
        problem.maybe_help(near.flatten().or(adding.map(str::to_owned)))
    }

    pub(super) fn finish_entries(
        &mut self,
        values: &'static Schema,
        entries: Entries,
        at: &Trail<'_>,
    ) -> Map {
        let mut map = Map::with_capacity(entries.0.len());
        for (key, history) in entries.0 {
            let value = self.merge(values, history, &at.key(key.as_str()));
            map.push(key, value);
        }
        map
    }
}

/// Spells a key as encoding would, so that `0x10` and `16` are one key.
fn canonical(schema: &'static Schema, key: Key) -> Key {
    match schema.bare() {
        Schema::Integer(_) => match number::integer(key.as_str()) {
            Ok(whole) => Key::plain(whole.to_string(), key.origin),
            Err(_) => key,
        },
        Schema::Enum(enumeration) => match enumeration.find(key.as_str()) {
            Some(index) => Key::text(enumeration.variants[index].key, key.origin),
            None => key,
        },
        _ => key,
    }
}
