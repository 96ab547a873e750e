//! Dicts and sets.

use std::rc::Rc;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{Data, Heap, Object, to_integer};
use crate::budget::{Outcome, WRITE_IT_OUT, raise, unsupported};

#[derive(Clone, Default)]
pub(crate) struct Dict {
    pub entries: IndexMap<Hashed, Entry, RandomState>,
    /// Whether it came from a base, and so is mmengine's `ConfigDict`: its keys are attributes too.
    pub is_config: bool,
    /// Whether it is already among a file's final variables, so that a second use needs a copy.
    pub is_finalized: bool,
    /// Whether `_delete_` made it replace a base's dict.
    pub replaces: bool,
    /// How often its keys have changed, which must not happen during a loop over them.
    pub version: u32,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub key: Object,
    pub value: Object,
}

/// A key, in a form that is equal where Python's are: `1`, `1.0` and `True` are one.
#[derive(Clone, PartialEq, Eq, Hash)]
#[repr(u64)]
pub(crate) enum Hashed {
    None,
    Int(i128),
    Float(u64),
    Text(Rc<str>),
    Name(Rc<str>),
    Tuple(Rc<[Hashed]>),
}

impl Heap {
    pub fn hashed(&mut self, key: &Data) -> Outcome<Hashed> {
        self.hashed_at(key, 0)
    }

    fn hashed_at(&mut self, key: &Data, depth: usize) -> Outcome<Hashed> {
        Ok(match *key {
            Data::Text(ref text) => self
                .budget
                .scan(text)
                .map(|()| Hashed::Text(Rc::clone(text)))?,
            Data::None => Hashed::None,
            Data::Bool(_) | Data::Int(_) => Hashed::Int(key.as_int()?),
            Data::Float(number) if number.is_nan() => {
                return Err(unsupported("NaN as a key", WRITE_IT_OUT));
            }
            Data::Float(number) => to_integer(number)
                .ok()
                .filter(|_| number.fract() == 0.0)
                .map_or(Hashed::Float(number.to_bits()), Hashed::Int),
            Data::Imported(ref it) => self
                .budget
                .reserve::<u8>(it.path.len())
                .map(|()| Hashed::Name(it.path.as_str().into()))?,
            Data::Tuple(id) => {
                let (depth, items) = (self.budget.deeper(depth)?, self.lists[id].clone());
                self.budget.reserve::<Hashed>(items.len() + 1)?;
                Hashed::Tuple(
                    items
                        .iter()
                        .map(|item| self.hashed_at(&item.data, depth))
                        .collect::<Outcome<_>>()?,
                )
            }
            _ => return Err(key.is_not("a key, such as a str or a number")),
        })
    }

    pub fn store_dict(&mut self, dict: Dict) -> Outcome<usize> {
        self.budget
            .reserve::<(Hashed, Entry)>(dict.entries.capacity() + 1)?;
        self.dicts.push(dict);
        Ok(self.dicts.len() - 1)
    }

    pub fn new_dict(&mut self, capacity: usize) -> Outcome<usize> {
        self.store_dict(Dict {
            entries: IndexMap::with_capacity_and_hasher(capacity, RandomState::default()),
            ..Dict::default()
        })
    }

    pub fn set(&mut self, items: Vec<Object>) -> Outcome<Data> {
        let set = self.new_dict(items.len())?;
        items.into_iter().try_for_each(|item| self.add(set, item))?;
        Ok(Data::Set(set))
    }

    pub fn add(&mut self, set: usize, item: Object) -> Outcome<()> {
        self.insert(set, item, self.object(Data::None)).map(drop)
    }

    pub fn lookup(&mut self, dict: usize, key: &Data) -> Outcome<Option<Object>> {
        let hashed = self.hashed(key)?;
        Ok(self.dicts[dict]
            .entries
            .get(&hashed)
            .map(|entry| entry.value.clone()))
    }

    /// Sets a key. Returns the key object that was already there, if any.
    pub fn insert(&mut self, dict: usize, key: Object, value: Object) -> Outcome<Option<Object>> {
        let value = self.stored(value, self.dicts[dict].is_config)?;
        let hashed = self.hashed(&key.data)?;
        let dict = &mut self.dicts[dict];
        if dict.entries.len() == dict.entries.capacity() {
            self.budget
                .reserve::<(Hashed, Entry)>(dict.entries.len().max(4))?;
        }
        Ok(match dict.entries.entry(hashed) {
            indexmap::map::Entry::Occupied(mut old) => {
                old.get_mut().value = value;
                Some(old.get().key.clone())
            }
            indexmap::map::Entry::Vacant(new) => {
                new.insert(Entry { key, value });
                dict.version = dict.version.wrapping_add(1);
                None
            }
        })
    }

    pub fn remove(&mut self, dict: usize, key: &Data) -> Outcome<Option<Object>> {
        let hashed = self.hashed(key)?;
        let dict = &mut self.dicts[dict];
        let Some((position, _, entry)) = dict.entries.shift_remove_full(&hashed) else {
            return Ok(None);
        };
        dict.version = dict.version.wrapping_add(1);
        self.budget
            .step(dict.entries.len() - position)
            .map(|()| Some(entry.value))
    }

    pub fn entries(&mut self, dict: usize) -> Outcome<Vec<Entry>> {
        self.budget.step(self.dicts[dict].entries.len())?;
        Ok(self.dicts[dict].entries.values().cloned().collect())
    }

    /// The entries of a dict, or of a sequence of pairs.
    pub fn pairs(&mut self, data: &Data) -> Outcome<Vec<Entry>> {
        if let Data::Dict(dict) = *data {
            return self.entries(dict);
        }
        let items = self.items(data)?;
        let pair = |item: &Object| match <[Object; 2]>::try_from(self.items(&item.data)?) {
            Ok([key, value]) => Ok(Entry { key, value }),
            Err(items) => Err(raise(format!(
                "expected a key and a value, not {} items",
                items.len()
            ))),
        };
        items.iter().map(pair).collect()
    }

    /// Sets each entry. A dict from a base merges the dicts inside it, as mmengine's does.
    pub fn update(&mut self, dict: usize, entries: Vec<Entry>, depth: usize) -> Outcome<()> {
        for Entry { key, value } in entries {
            if self.dicts[dict].is_config
                && let Some(old) = self.lookup(dict, &key.data)?
                && let (Data::Dict(old), &Data::Dict(new)) = (old.data, &value.data)
            {
                let (entries, depth) = (self.entries(new)?, self.budget.deeper(depth)?);
                self.update(old, entries, depth)?;
            } else {
                self.insert(dict, key, value)?;
            }
        }
        Ok(())
    }
}
