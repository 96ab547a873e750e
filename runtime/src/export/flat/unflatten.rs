//! From flat parameters back to a config.

use hyperconf_core::{
    Key, Limits, Map, Origin, Problem, ProblemKind, Result, Schema, Setting, Trail, Value,
};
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
    /// In that form, `None` is both no value and a text. For an optional field it is read as no value.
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
        let mut unprefixed = Vec::new();
        for (key, value) in &entries {
            let Some(rest) = key.strip_prefix(&start) else {
                let problem = Problem::unknown_key(Trail::ROOT.key(key).path());
                return Err(problem
                    .with_help(format!("keys must start with `{start}`"))
                    .into());
            };
            unprefixed.push((Some(rest), value));
        }
        let nester = Nester {
            options: self,
            are_texts,
        };
        Ok(nester.value(Shape::of(schema), unprefixed, &Trail::ROOT)?)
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
        let limit = Limits::default().nesting;
        if at.depth() > limit {
            return Err(Problem::too_deep(limit, &Origin::CODE));
        }
        let mut groups = IndexMap::<_, Entries<'_>>::new();
        // The first value of each group. An enum's tag is among them, and decides what the other keys are.
        let mut known = Map::default();
        for (key, value) in entries {
            let key = key.ok_or_else(|| {
                Problem::about(ProblemKind::DuplicateKey, at.path(), "is set twice")
            })?;
            let (first, rest) = self.split(shape.schema, key);
            groups.entry(first).or_default().push((rest, value));
            if !known.contains(first) {
                known.push(Key::text(first, Origin::CODE), value.clone());
            }
        }
        let known = Value::map(known, Origin::CODE);
        let are_sections = || {
            groups
                .values()
                .all(|it| it.iter().all(|(rest, _)| rest.is_some()))
        };
        let may_be_list = shape.schema.item(0).is_some()
            || (matches!(shape.schema.core(), Schema::Any | Schema::Opaque) && are_sections());
        let are_positions = (0..groups.len()).all(|index| groups.contains_key(&*index.to_string()));
        if self.options.opens_lists && may_be_list && are_positions && !groups.is_empty() {
            let mut items = Vec::new();
            for index in 0..groups.len() {
                let entries = groups[&*index.to_string()].clone();
                items.push(self.value(shape.item(index), entries, &at.index(index))?);
            }
            return Ok(items.into());
        }
        for key in shape.schema.keys() {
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

        let values = match schema.core() {
            Schema::Map { value, .. } => Some(value()),
            core => core.section().and_then(|it| it.extra_values()),
        };
        let is_last = delimiter.is_empty() || values.is_some_and(|it| !self.has_keys(it));
        let free = flat
            .split_once(delimiter)
            .filter(|_| !is_last)
            .map_or((flat, None), |(key, rest)| (key, Some(rest)));
        let mut longest = None;
        for found in schema.keys().into_iter().filter_map(after) {
            longest = longest.max(Some(found));
        }
        longest.unwrap_or(free)
    }

    fn has_keys(&self, schema: &'static Schema) -> bool {
        match schema.core() {
            Schema::Enum(it) => !it.is_only_names(),
            Schema::List(_) | Schema::Tuple(_) => self.options.opens_lists,
            core => matches!(
                core,
                Schema::Map { .. } | Schema::Record(_) | Schema::Any | Schema::Opaque
            ),
        }
    }

    fn leaf(&self, schema: &'static Schema, value: &Value) -> Value {
        let takes_text = match schema.core() {
            Schema::Enum(it) => it.is_only_names(),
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

/// Whether it leaves no flat key when it is empty: a map, or a section that may hold only maps.
fn vanishes_when_empty(schema: &'static Schema) -> bool {
    matches!(schema.core(), Schema::Map { .. }) || schema.section().is_some()
}
