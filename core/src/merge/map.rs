//! Maps: values whose keys the user chooses.

use super::{Action, Change, History, LayerKind, Merger, unknown_key, unset};
use crate::value::number;
use crate::{
    Key, Map, Origin, OriginExt, Problem, ProblemExt, Schema, Trail, Value, ValueExt, suggest,
};

/// A map's history, split into one for each entry.
#[derive(Default)]
pub(super) struct EntryHistories {
    entries: Map<Entry>,
    additions: usize,
}

struct Entry {
    /// `None` once it is removed. It stays in the map, since closing each gap would take quadratic time.
    history: Option<History>,
    /// Its place in the result. A key that is removed and added again goes to the end.
    order: usize,
}

impl EntryHistories {
    pub fn of(base: Map) -> Self {
        let mut histories = Self::default();
        for (key, value) in base {
            histories.add(key, History::starting_as(Some(value)));
        }
        histories
    }

    fn add(&mut self, key: Key, history: History) {
        let (history, order) = (Some(history), self.additions);
        self.entries.insert(key, Entry { history, order });
        self.additions += 1;
    }

    pub fn contains(&self, key: &Key) -> bool {
        self.entries
            .get(key.as_str())
            .is_some_and(|it| it.history.is_some())
    }

    pub fn keys(&self) -> Vec<&str> {
        let present = self.entries.iter().filter(|(_, it)| it.history.is_some());
        present.map(|(key, _)| key.as_str()).collect()
    }

    /// Finds the key that a part of a variable's name stands for. The name has no letter case,
    /// and a `_` in it may stand for a dot.
    pub fn respell_variable(&self, key: Key, mut change: Change) -> (Key, Change) {
        if change.layer.kind != LayerKind::Environment || self.contains(&key) {
            return (key, change);
        }
        let (name, mut found) = (key.as_str().to_lowercase(), None);
        for (known, entry) in &self.entries {
            let Some(history) = &entry.history else {
                continue;
            };
            match name.strip_prefix(&known.as_str().to_lowercase().replace('-', "_")) {
                Some("") => {
                    found = Some((known, None));
                    break;
                }
                Some(rest) if rest.starts_with('_') && history.has_entries() => {
                    found = found.or(Some((known, Some(&rest[1..]))));
                }
                _ => {}
            }
        }
        let Some((known, rest)) = found else {
            return (key, change);
        };
        change
            .path
            .extend(rest.map(|rest| Key::plain(rest, key.origin.clone())));
        let origin = key.origin;
        (
            Key {
                origin,
                ..known.clone()
            },
            change,
        )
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
        let mut entries = history
            .base
            .map(|base| EntryHistories::of(base.into_entries()));
        for change in history.changes {
            if change.has_entries() {
                self.refuse_tag_here(&change, at);
                let entries = entries.get_or_insert_default();
                for (key, change) in change.into_entries() {
                    let (key, change) = entries.respell_variable(key, change);
                    self.edit_entry(entries, canonical(keys, key), change, true, at);
                }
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
        entries: &mut EntryHistories,
        key: Key,
        mut change: Change,
        may_add: bool,
        at: &Trail<'_>,
    ) {
        let removes = change.action == Action::Remove;
        if let Some(Entry {
            history: slot @ Some(_),
            ..
        }) = entries.entries.get_mut(key.as_str())
        {
            match slot {
                Some(history) if !(removes && change.is_here()) => history.changes.push(change),
                _ => *slot = None,
            }
        } else if may_add && !removes {
            change.layer.adds = true;
            entries.add(key, History::of(change));
        } else {
            let problem = self.not_there(&|| entries.keys(), &key, &change, at);
            self.unknown(problem);
        }
    }

    /// The problem with a key that `change` may not add. `keys` gives those that are there.
    pub(super) fn not_there<'k>(
        &self,
        keys: &dyn Fn() -> Vec<&'k str>,
        key: &Key,
        change: &Change,
        at: &Trail<'_>,
    ) -> Problem {
        let how_to_add = match change.action {
            Action::Remove => None,
            _ if change.layer.kind == LayerKind::Environment => None,
            _ if change.layer.is_argument() => Some("to add a key, put `+` before it"),
            _ => Some("to add a key, use `override_lenient`"),
        };
        let problem = unknown_key(key, at).maybe_help(how_to_add);
        match self.can_suggest() {
            true => problem.maybe_help(suggest::did_you_mean(key.as_str(), &keys())),
            false => problem,
        }
    }

    pub(super) fn finish_entries(
        &mut self,
        values: &'static Schema,
        entries: EntryHistories,
        at: &Trail<'_>,
    ) -> Map {
        let mut map = Map::with_capacity(entries.entries.len());
        let has_moved = entries.additions > entries.entries.len();
        let mut entries = Vec::from_iter(entries.entries);
        if has_moved {
            crate::sort::by(&mut entries, &|(_, a), (_, b)| a.order.cmp(&b.order));
        }
        for (key, entry) in entries {
            if let Some(history) = entry.history {
                let value = self.merge(values, history, &at.key(key.as_str()));
                map.push(key, value);
            }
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
