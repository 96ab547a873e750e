//! Maps.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use indexmap::IndexMap;

use super::collection::natural_order;
use super::input::gather;
use super::{Coercion, Input, Setting};
use crate::rules::Walk;
use crate::{
    Error, ErrorExt, InputExt, Key, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind,
    Result, Schema, Value, ValueExt, sort,
};

/// Decodes each entry into `insert`, which says whether its key was new.
fn decode_entries<K: Setting, V: Setting>(
    input: Input<'_>,
    mut insert: impl FnMut(K, V) -> bool,
) -> Result<()> {
    let entries = input.value.as_map().ok_or_else(|| input.invalid("a map"))?;
    let mut problems = Vec::new();
    for (key, value) in entries {
        let entry = input.entry(key.as_str(), value);
        let spelled = key.to_value();
        // JSON and TOML have only text for keys, whatever they stand for.
        let mut as_key = entry.with(&spelled);
        as_key.coercion = Coercion::Any;
        let decoded_key = gather(as_key.decode().map_err(about_key), &mut problems);
        let decoded_value = gather(entry.decode(), &mut problems);
        let decoded = decoded_key.zip(decoded_value);
        if decoded.is_some_and(|(key, value)| !insert(key, value)) {
            let predicate = "is another spelling of an earlier key";
            let problem = Problem::about(ProblemKind::DuplicateKey, entry.trail.path(), predicate);
            problems.push(problem.at(&key.origin));
        }
    }
    Error::check(problems)
}

fn about_key(error: Error) -> Error {
    error.map(&|problem| problem.prefixed("the key "))
}

fn encode_entries<'a, K: Setting + 'a, V: Setting + 'a>(
    entries: impl IntoIterator<Item = (&'a K, &'a V)>,
    sorts: bool,
) -> Value {
    let encode = |(key, value): (&K, &V)| (key.encode(), value.encode());
    assemble(entries.into_iter().map(encode).collect(), sorts)
}

fn assemble(mut entries: Vec<(Value, Value)>, sorts: bool) -> Value {
    if sorts {
        sort::by(&mut entries, &|(a, _), (b, _)| natural_order(a, b));
    }
    let mut map = Map::with_capacity(entries.len());
    for (key, value) in entries {
        match (key.is_null(), Key::from_value(key)) {
            (false, Some(key)) => map.insert(key, value),
            _ => return Value::unwritable("a map's keys must be text or numbers"),
        };
    }
    Value::map(map, Origin::CODE)
}

fn spell_key<K: Setting>(key: &K) -> String {
    Key::from_value(key.encode()).map_or_else(String::new, |key| key.text.into())
}

macro_rules! map {
    ($map:ty, sorts: $sorts:literal, ordered: $ordered:literal, $($bounds:tt)*) => {
        impl<V: Setting, $($bounds)*> Setting for $map {
            const SCHEMA: &'static Schema = &Schema::Map {
                key: K::SCHEMA,
                value: || V::SCHEMA,
                ordered: $ordered,
            };

            fn decode(input: Input<'_>) -> Result<Self> {
                let mut map = Self::default();
                decode_entries(input, |key, value| map.insert(key, value).is_none())?;
                Ok(map)
            }

            fn encode(&self) -> Value {
                encode_entries(self, $sorts)
            }

            fn stand_in() -> Option<Self> {
                Some(Self::default())
            }

            fn settle(&mut self, walk: Walk<'_>) {
                for (key, value) in self {
                    value.settle(walk.entry(&|| spell_key(key)));
                }
            }

            fn check(&self, walk: Walk<'_>) {
                for (key, value) in self {
                    let spelled = || spell_key(key);
                    key.check(walk.entry(&spelled));
                    value.check(walk.entry(&spelled));
                }
            }
        }
    };
}
map!(BTreeMap<K, V>, sorts: false, ordered: false, K: Setting + Ord);
map!(HashMap<K, V, S>, sorts: true, ordered: false, K: Setting + Hash + Eq, S: BuildHasher + Default);
map!(IndexMap<K, V, S>, sorts: false, ordered: true, K: Setting + Hash + Eq, S: BuildHasher + Default);
