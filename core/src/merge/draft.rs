//! A struct while the layers are shared out among its fields.

use super::History;
use super::keyed::Entries;
use crate::schema::{Field, Record};
use crate::value::{Key, Map, Value};

/// A struct being edited.
pub(super) struct Draft {
    pub slots: Vec<Slot>,
    /// The keys that no field has, if an `extra` field keeps them.
    pub extra: Option<Entries>,
}

/// A field, and what has happened to it.
pub(super) struct Slot {
    pub field: &'static Field,
    pub history: History,
}

impl Draft {
    pub fn of(record: &'static Record) -> Self {
        let slot = |field| Slot {
            field,
            history: History::default(),
        };
        if record.fields.iter().all(Field::has_key) {
            let slots = record.fields.iter().map(slot).collect();
            return Self { slots, extra: None };
        }
        let slots = record.keyed_fields().into_iter().map(slot).collect();
        let extra = record.extra().map(|_| Entries::default());
        Self { slots, extra }
    }

    /// Starts each field from its part of the struct's whole value.
    pub fn spread(&mut self, base: Value) {
        let mut undeclared = Map::default();
        for (key, value) in base.into_entries() {
            match self.position(key.as_str()) {
                Some(position) => self.slots[position].history.base = Some(value),
                None => undeclared.push(key, value),
            }
        }
        if !undeclared.is_empty() {
            self.extra = self.extra.take().map(|_| Entries::of(undeclared));
        }
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        let has_key = |field: &Field| field.key == key || field.aliases.contains(&key);
        self.slots.iter().position(|slot| has_key(slot.field))
    }

    /// Files tend to list keys as the struct does, so the field after the `last` one is tried first.
    #[inline]
    pub fn position_after(&self, last: Option<usize>, key: &Key) -> Option<usize> {
        let next = last.map_or(0, |last| last + 1);
        match self.slots.get(next) {
            Some(slot) if key.is(slot.field.key) => Some(next),
            _ => self.position(key.as_str()),
        }
    }

    pub fn keys(&self) -> Vec<&'static str> {
        self.slots.iter().map(|slot| slot.field.key).collect()
    }
}
