//! Questions about a struct's past: its old keys, its version, and its added fields.

use std::any::Any;
use std::fmt::Display;

use super::{Evolution, Fate, Field, OldKey, Record, Schema};
use crate::{Error, Key, Map, Origin, OriginExt, Result, Value, ValueExt, sort};

/// The key under which a struct with a version writes it.
pub const VERSION: &str = "_version_";

/// An old key, with its target looked up.
pub struct Redirect {
    pub from: &'static [&'static str],
    /// The new keys and the type there, or why the key was removed.
    pub to: Result<(Vec<&'static str>, &'static Schema), &'static str>,
}

/// Calls a user's `migrate`. Our own errors keep their places in the file.
pub fn migrate<E: Display + 'static>(
    step: impl Fn(u32, &mut Value) -> Result<(), E>,
    from: u32,
    config: &mut Value,
) -> Result<()> {
    step(from, config).map_err(|error| match (&error as &dyn Any).downcast_ref::<Error>() {
        Some(ours) => ours.clone(),
        None => Error::custom(error),
    })
}

impl Record {
    /// This struct and those flattened into it, if they have changed.
    pub fn evolved_parts(&self) -> Vec<(&Self, &'static Evolution)> {
        let mut parts = Vec::from_iter(self.evolution.map(|it| (self, it)));
        for section in self.fields.iter().filter_map(Field::flattened) {
            parts.append(&mut section.evolved_parts());
        }
        parts
    }

    /// Its version, or that of a struct that is flattened into it.
    pub fn version(&self) -> Option<u32> {
        self.evolved_parts().iter().find_map(|it| it.1.version)
    }

    #[inline]
    pub fn is_version_key(&self, key: &str) -> bool {
        key == VERSION && self.version().is_some()
    }

    /// Its old keys, longest first: a key must leave a section before that section moves.
    pub fn redirects(&self) -> Vec<Redirect> {
        let mut redirects = Vec::new();
        for (part, evolution) in self.evolved_parts() {
            for OldKey { keys, fate } in evolution.old_keys {
                let to = match fate {
                    Fate::Moved(names) => Ok(part
                        .target(names)
                        .unwrap_or_else(|| (names.to_vec(), &Schema::Any))),
                    Fate::Removed(reason) => Err(*reason),
                };
                redirects.push(Redirect { from: keys, to });
            }
        }
        sort::by(&mut redirects, &|a, b| b.from.len().cmp(&a.from.len()));
        redirects
    }

    /// Whether it gives `key` a meaning, though no field has it.
    pub fn remembers(&self, key: &str) -> bool {
        let first = key.split('.').next().unwrap_or(key).replace('-', "_");
        let is_old = |it: &Redirect| it.from[0] == key || it.from[0] == first;
        self.is_version_key(key) || self.redirects().iter().any(is_old)
    }

    /// The keys and the type of the field with these Rust names. They may lead through options and variants.
    fn target(&self, names: &[&'static str]) -> Option<(Vec<&'static str>, &'static Schema)> {
        let (name, rest) = names.split_first()?;
        let field = self.fields.iter().find(|it| it.name == *name)?;
        let (mut keys, schema) = field.schema.target(rest)?;
        if field.has_key() {
            keys.insert(0, field.key);
        }
        Some((keys, schema))
    }
}

impl Field {
    /// What it holds in a saved config that lacks it. A section has such a value if all its fields do.
    pub fn added_value(&self) -> Option<Value> {
        if let Some(make) = self.added {
            return Some(make());
        }
        let Schema::Record(section) = self.schema else {
            return None;
        };
        let mut entries = Map::default();
        for field in section.section()?.keyed_fields() {
            entries.push(Key::of_field(field.key), field.added_value()?);
        }
        (!entries.is_empty()).then(|| Value::map(entries, Origin::CODE))
    }
}

impl Schema {
    /// Whether it leads to a struct that has changed.
    pub fn evolves(&'static self) -> bool {
        self.evolves_unless_in(&mut Vec::new())
    }

    // Every load asks this, and `reaches` would take several times as long.
    fn evolves_unless_in(&'static self, seen: &mut Vec<*const Self>) -> bool {
        match self {
            Self::Record(record) => {
                let evolves = |field: &Field| match field.schema {
                    Self::Bool | Self::Integer(_) | Self::Float(_) | Self::Text(_) => false,
                    schema => schema.evolves_unless_in(seen),
                };
                record.evolution.is_some() || record.fields.iter().any(evolves)
            }
            Self::Enum(enumeration) => {
                let mut variants = enumeration.variants.iter();
                variants.any(|variant| variant.contents.evolves_unless_in(seen))
            }
            Self::Optional(inner) | Self::Secret(inner) => inner.evolves_unless_in(seen),
            Self::Tuple(items) => items.iter().any(|item| item.evolves_unless_in(seen)),
            Self::Boxed(inner) | Self::List(inner) | Self::Map { value: inner, .. } => {
                let inner = inner();
                !seen.contains(&std::ptr::from_ref(inner)) && {
                    seen.push(inner);
                    inner.evolves_unless_in(seen)
                }
            }
            _ => false,
        }
    }

    /// The old keys that its values can have, in any variant.
    pub fn redirects(&'static self) -> Vec<Redirect> {
        let Some(enumeration) = self.as_enum() else {
            return self.core().section().map_or(Vec::new(), Record::redirects);
        };
        let mut redirects = Vec::new();
        for variant in enumeration.variants {
            if let (None, Some(section)) = (enumeration.contents_key(variant), variant.section()) {
                redirects.append(&mut section.redirects());
            }
        }
        redirects
    }

    /// Where a path that may have old keys leads today, or why it was removed.
    pub fn current_keys(&'static self, keys: &[String]) -> Result<Vec<String>, &'static str> {
        let (redirects, mut keys) = (self.redirects(), keys.to_vec());
        for _ in &redirects {
            let is_same =
                |(old, key): (&&str, &String)| old == key || *old == key.replace('-', "_");
            let applies = |it: &&Redirect| {
                it.from.len() <= keys.len() && it.from.iter().zip(&keys).all(is_same)
            };
            if let Some(Redirect { from, to }) = redirects.iter().find(applies) {
                let new = to.clone()?.0.into_iter().map(str::to_owned);
                keys = new.chain(keys.split_off(from.len())).collect();
            }
        }
        if let Some(child) = keys.first().and_then(|key| self.child(key)) {
            let rest = keys.split_off(1);
            keys.append(&mut match child {
                Self::Any | Self::Opaque => rest,
                _ => child.current_keys(&rest)?,
            });
        }
        Ok(keys)
    }

    fn target(&'static self, names: &[&'static str]) -> Option<(Vec<&'static str>, &'static Self)> {
        if names.is_empty() {
            return Some((Vec::new(), self));
        }
        let Some(enumeration) = self.as_enum() else {
            return match self.core().section() {
                Some(section) => section.target(names),
                None => Some((names.to_vec(), &Self::Any)),
            };
        };
        enumeration.variants.iter().find_map(|variant| {
            let (keys, schema) = variant.section()?.target(names)?;
            let above = enumeration.contents_key(variant);
            Some((above.into_iter().chain(keys).collect(), schema))
        })
    }
}
