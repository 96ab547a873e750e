//! From flat parameters back to a config.

use hyperconf_core::{
    Key, Limits, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Schema, Setting,
    Trail, Value, ValueExt,
};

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
        let mut owned = Vec::new();
        for (key, value) in entries {
            owned.push((key.as_ref().to_owned(), value.into()));
        }
        self.nest(T::SCHEMA, &owned, false)?.extract()
    }

    /// As [`unflatten`](Self::unflatten), from the [texts](super::Flat::texts) that a logger gives back.
    ///
    /// There, null and the text `None` look the same. An optional field reads it as null.
    ///
    /// # Errors
    ///
    /// As [`unflatten`](Self::unflatten).
    pub fn unflatten_texts<T: Setting>(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<T> {
        let mut owned = Vec::new();
        for (key, text) in entries {
            owned.push((key.as_ref().to_owned(), text.as_ref().into()));
        }
        self.nest(T::SCHEMA, &owned, true)?.extract()
    }

    fn nest(
        &self,
        schema: &'static Schema,
        entries: &[(String, Value)],
        are_texts: bool,
    ) -> Result<Value> {
        let start = self.join(&self.prefix, "");
        let mut unprefixed = Vec::new();
        for (key, value) in entries {
            let Some(rest) = key.strip_prefix(&start) else {
                let problem = Problem::unknown_key(Trail::ROOT.key(key).path());
                let help = format!("keys must start with `{start}`");
                return Err(problem.with_help(help).into());
            };
            unprefixed.push((Some(rest), value));
        }
        let nester = Nester {
            options: self,
            are_texts,
        };
        Ok(nester.value(Shape::of(schema), &unprefixed, &Trail::ROOT)?)
    }
}

/// A flat entry, with the part of its key that is still to be nested.
type Entry<'a> = (Option<&'a str>, &'a Value);

struct Nester<'a> {
    options: &'a FlatOptions,
    are_texts: bool,
}

impl Nester<'_> {
    fn value(&self, shape: Shape, entries: &[Entry<'_>], at: &Trail<'_>) -> Result<Value, Problem> {
        if let [(None, value)] = entries[..] {
            return Ok(self.leaf(shape.schema, value));
        }
        let limit = Limits::default().nesting;
        if at.depth() > limit {
            return Err(Problem::too_deep(limit, &Origin::CODE));
        }
        // The entries, grouped by their first key. `known` has the first value of each group, in the
        // same order. An enum's tag is among them, and decides what the other keys are.
        let (mut groups, mut known) = (Vec::new(), Map::default());
        for &(key, value) in entries {
            let twice = || Problem::about(ProblemKind::DuplicateKey, at.path(), "is set twice");
            let (first, rest) = self.split(shape.schema, key.ok_or_else(twice)?);
            let position = known.position(first).unwrap_or(groups.len());
            if position == groups.len() {
                known.push(Key::text(first, Origin::CODE), value.clone());
                groups.push(Vec::new());
            }
            groups[position].push((rest, value));
        }
        let is_section = |group: &Vec<Entry<'_>>| group.iter().all(|(rest, _)| rest.is_some());
        let is_untyped = matches!(shape.schema.core(), Schema::Any | Schema::Opaque);
        let may_be_list =
            shape.schema.item(0).is_some() || (is_untyped && groups.iter().all(is_section));
        let are_positions = (0..groups.len()).all(|index| known.contains(&index.to_string()));
        if self.options.opens_lists && may_be_list && are_positions && !groups.is_empty() {
            let mut items = Vec::new();
            while let Some(position) = known.position(&items.len().to_string()) {
                let index = items.len();
                items.push(self.value(shape.item(index), &groups[position], &at.index(index))?);
            }
            return Ok(items.into());
        }
        let (known, mut map) = (Value::map(known, Origin::CODE), Map::default());
        for (position, (key, _)) in known.pairs().iter().enumerate() {
            let (shape, at) = (shape.entry(&known, key.as_str()), at.key(key.as_str()));
            map.push(key.clone(), self.value(shape, &groups[position], &at)?);
        }
        for key in shape.schema.keys() {
            let shape = shape.entry(&known, key);
            if !map.contains(key) && vanishes_when_empty(shape.schema) {
                let empty = self.value(shape, &[], &at.key(key))?;
                map.push(Key::text(key, Origin::CODE), empty);
            }
        }
        Ok(Value::map(map, Origin::CODE))
    }

    /// Splits a flat key into its first key and the rest. A declared key may contain the delimiter.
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
        let mut longest = None;
        for key in schema.keys() {
            longest = longest.max(after(key));
        }
        longest.unwrap_or_else(|| match flat.split_once(delimiter) {
            Some((key, rest)) if !is_last => (key, Some(rest)),
            _ => (flat, None),
        })
    }

    fn has_keys(&self, schema: &'static Schema) -> bool {
        match schema.core() {
            Schema::Enum(it) => !it.is_only_names(),
            Schema::List(_) | Schema::Tuple(_) => self.options.opens_lists,
            Schema::Map { .. } | Schema::Record(_) | Schema::Any | Schema::Opaque => true,
            _ => false,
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
        let text = value.as_str().filter(|_| self.are_texts);
        let read = text.and_then(literal::read);
        read.filter(fits).unwrap_or_else(|| value.clone())
    }
}

/// Whether it leaves no flat key when it is empty: a map, or a section that may hold only maps.
fn vanishes_when_empty(schema: &'static Schema) -> bool {
    matches!(schema.core(), Schema::Map { .. }) || schema.section().is_some()
}
