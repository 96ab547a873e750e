//! From flat parameters back to a config.

use hyperconf_core::error::{Problem, ProblemKind, Result};
use hyperconf_core::key::Trail;
use hyperconf_core::origin::Origin;
use hyperconf_core::schema::{Layout, Schema};
use hyperconf_core::setting::Setting;
use hyperconf_core::value::{Key, Map, Value};
use indexmap::IndexMap;

use super::{FlatOptions, literal};
use crate::export::shape::Shape;

impl FlatOptions {
    /// Loads a whole config from what [`flatten`](Self::flatten) made of it, strictly.
    ///
    /// A map that has no entry comes back empty. In a [`Value`], every delimiter nests.
    ///
    /// # Errors
    ///
    /// As any load, and for a key without the prefix. A secret was only a mask, so it is missing.
    pub fn unflatten<T: Setting>(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Value>)>,
    ) -> Result<T> {
        let entries = entries
            .into_iter()
            .map(|(key, value)| (key.as_ref().to_owned(), value.into()));
        self.nest(T::SCHEMA, entries.collect(), false)?.extract()
    }

    /// As [`unflatten`](Self::unflatten), from the [texts](super::Flat::texts) that a logger gives back.
    ///
    /// That form spells no value and the text `None` alike. For an optional field it is no value.
    ///
    /// # Errors
    ///
    /// As [`unflatten`](Self::unflatten).
    pub fn unflatten_texts<T: Setting>(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<T> {
        let entries = entries
            .into_iter()
            .map(|(key, text)| (key.as_ref().to_owned(), text.as_ref().into()));
        self.nest(T::SCHEMA, entries.collect(), true)?.extract()
    }

    fn nest(
        &self,
        schema: &'static Schema,
        entries: Vec<(String, Value)>,
        are_texts: bool,
    ) -> Result<Value> {
        let start = match self.prefix.as_str() {
            "" => String::new(),
            prefix => format!("{prefix}{}", self.delimiter),
        };
        let unprefixed = entries
            .iter()
            .map(|(key, value)| match key.strip_prefix(&start) {
                Some(rest) => Ok((Some(rest), value)),
                None => Err(Problem::unknown_key(Trail::ROOT.key(key).path())
                    .with_help(format!("keys must start with `{start}`"))),
            });
        let entries = unprefixed.collect::<Result<_, _>>()?;
        Ok(Nester {
            options: self,
            are_texts,
        }
        .value(Shape::of(schema), entries, &Trail::ROOT)?)
    }
}

/// The entries at or below one value, each with what is left of its key.
type Entries<'a> = Vec<(Option<&'a str>, &'a Value)>;

struct Nester<'a> {
    options: &'a FlatOptions,
    are_texts: bool,
}

impl Nester<'_> {
    fn value(&self, shape: Shape, entries: Entries<'_>, at: &Trail<'_>) -> Result<Value, Problem> {
        if let [(None, value)] = entries[..] {
            return Ok(self.leaf(shape.schema, value));
        }
        let limit = crate::Limits::default().nesting;
        if at.depth() > limit {
            return Err(Problem::too_deep(limit, &Origin::CODE));
        }
        let mut groups = IndexMap::<_, Entries<'_>>::new();
        for (key, value) in entries {
            let key = key.ok_or_else(|| {
                Problem::about(ProblemKind::DuplicateKey, at.path(), "is set twice")
            })?;
            let (first, rest) = self.split(shape.schema, key);
            groups.entry(first).or_default().push((rest, value));
        }
        let core = shape.schema.core();
        let positions: Option<Vec<_>> = (0..groups.len())
            .map(|index| groups.get_index_of(&*index.to_string()))
            .collect();
        let may_be_list = shape.schema.item(0).is_some()
            || (matches!(core, Schema::Any | Schema::Opaque)
                && groups.values().flatten().all(|(rest, _)| rest.is_some()));
        if let Some(positions) =
            positions.filter(|it| self.options.opens_lists && may_be_list && !it.is_empty())
        {
            let item = |(index, position): (usize, usize)| {
                self.value(
                    shape.item(index),
                    groups[position].clone(),
                    &at.index(index),
                )
            };
            return positions
                .into_iter()
                .enumerate()
                .map(item)
                .collect::<Result<Vec<_>, _>>()
                .map(Value::from);
        }
        // The tag, which is among these, decides what the other keys are.
        let known: Value = groups
            .iter()
            .map(|(key, entries)| (*key, entries[0].1))
            .collect();
        for (key, _) in shape.schema.children() {
            if vanishes_when_empty(shape.entry(&known, key).schema) {
                groups.entry(key).or_default();
            }
        }
        let mut map = Map::default();
        for (key, entries) in groups {
            let value = self.value(shape.entry(&known, key), entries, &at.key(key))?;
            map.insert(Key::text(key, Origin::CODE), value);
        }
        Ok(Value::map(map, Origin::CODE))
    }

    /// The first key of a flat one, which may itself hold the delimiter, and the rest.
    fn split<'k>(&self, schema: &'static Schema, flat: &'k str) -> (&'k str, Option<&'k str>) {
        let delimiter = self.options.delimiter.as_str();
        let after = |key: &str| match flat.strip_prefix(key)? {
            "" => Some((flat, None)),
            rest => Some((&flat[..key.len()], Some(rest.strip_prefix(delimiter)?))),
        };
        let declared = schema
            .children()
            .into_iter()
            .filter_map(|(key, _)| after(key));
        let values = match schema.core() {
            Schema::Map { value, .. } => Some(value()),
            core => core.section().and_then(|it| it.extra_values()),
        };
        let is_last = delimiter.is_empty() || values.is_some_and(|it| !self.has_keys(it));
        let free = flat
            .split_once(delimiter)
            .filter(|_| !is_last)
            .map_or((flat, None), |(key, rest)| (key, Some(rest)));
        declared.max_by_key(|(key, _)| key.len()).unwrap_or(free)
    }

    fn has_keys(&self, schema: &'static Schema) -> bool {
        match schema.core() {
            Schema::Enum(it) => it.layout != Layout::Names,
            Schema::List(_) | Schema::Tuple(_) => self.options.opens_lists,
            core => matches!(
                core,
                Schema::Map { .. } | Schema::Record(_) | Schema::Any | Schema::Opaque
            ),
        }
    }

    fn leaf(&self, schema: &'static Schema, value: &Value) -> Value {
        let takes_text = match schema.core() {
            Schema::Enum(it) => it.layout == Layout::Names,
            core => matches!(core, Schema::Text(_)),
        };
        let fits = |read: &Value| {
            !takes_text || (read.is_null() && matches!(schema.bare(), Schema::Optional(_)))
        };
        let read = value
            .as_str()
            .filter(|_| self.are_texts)
            .and_then(literal::read);
        read.filter(fits).unwrap_or_else(|| value.clone())
    }
}

/// Whether it is a map, or a section that may hold nothing but maps.
fn vanishes_when_empty(schema: &'static Schema) -> bool {
    matches!(schema.core(), Schema::Map { .. }) || schema.section().is_some()
}
