//! A struct's history, split into one for each field.

use super::map::EntryHistories;
use super::{Change, History};
use crate::{Field, Key, Map, Record, Value, ValueExt, suggest};

pub(super) struct FieldHistories {
    pub slots: Vec<Slot>,
    /// The keys that no field has, if an `extra` field keeps them.
    pub extra: Option<EntryHistories>,
    /// The field that reads those keys as one value, in the place of `extra`.
    pub rest: Option<Box<Slot>>,
    pub ignores_unknown: bool,
    pub unread: &'static [&'static str],
    /// The keys that were passed over or kept as extras, any of which may have been meant for a field.
    pub undeclared: Vec<(Key, Change)>,
}

/// A field, and what has happened to it.
pub(super) struct Slot {
    pub field: &'static Field,
    pub history: History,
}

impl FieldHistories {
    pub fn of(record: &'static Record) -> Self {
        let mut slots = Vec::with_capacity(record.fields.len());
        add_slots(record, &mut slots);
        let (mut extra, mut rest) = (None, None);
        if record.extra().is_some() {
            rest = record.rest().map(|field| {
                Box::new(Slot {
                    field,
                    history: History::default(),
                })
            });
            extra = rest.is_none().then(EntryHistories::default);
        }
        Self {
            slots,
            extra,
            rest,
            ignores_unknown: record.ignores_unknown,
            unread: record.unread,
            undeclared: Vec::new(),
        }
    }

    /// Starts each field from its part of the struct's whole value.
    pub fn spread(&mut self, base: Value) {
        let (mut undeclared, origin) = (Map::default(), base.origin.clone());
        for (key, value) in base.into_entries() {
            match self.position(key.as_str()) {
                Some(position) => self.slots[position].history.base = Some(value),
                None => undeclared.push(key, value),
            }
        }
        if undeclared.is_empty() {
            return;
        }
        if let Some(rest) = &mut self.rest {
            rest.history.base = Some(Value::map(undeclared, origin));
        } else {
            self.extra = self.extra.take().map(|_| EntryHistories::of(undeclared));
        }
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.field.is_called(key))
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

    /// The field whose key or alias `key` is most likely a misspelling of.
    pub fn nearest(&self, key: &str) -> Option<usize> {
        let mut spellings = Vec::new();
        self.slots
            .iter()
            .for_each(|it| spellings.append(&mut it.field.spellings()));
        self.position(suggest::nearest(key, &spellings)?)
    }

    pub fn keys(&self) -> Vec<&'static str> {
        self.slots.iter().map(|slot| slot.field.key).collect()
    }
}

fn add_slots(record: &'static Record, slots: &mut Vec<Slot>) {
    for field in record.fields {
        if let Some(section) = field.flattened() {
            add_slots(section, slots);
        } else if field.has_key() {
            let history = History::default();
            slots.push(Slot { field, history });
        }
    }
}
