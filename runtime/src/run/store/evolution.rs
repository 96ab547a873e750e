//! A type's `moved`, `removed`, `added` and `volatile` as data, which each snapshot stores.
//!
//! The `hyperconf` command does not know the type. With this it reads an older run as the type would.
//! Each entry has `at`, the way to its struct: a key, null for every item or entry, or a map
//! that names the variant which must be there.

use hyperconf_core::schema::{Redirect, VERSION};
use hyperconf_core::{Enum, Key, KeyPath, Origin, OriginExt, Record, Schema, Value, ValueExt};

pub(crate) const KEY: &str = "type";

/// How often a type that holds itself is followed into itself.
const MOST_RECURSION: usize = 2;

pub(crate) fn describe(schema: &'static Schema) -> Value {
    let mut describer = Describer::default();
    describer.schema(schema);
    describer.entries.into()
}

#[derive(Default)]
struct Describer {
    at: Vec<Value>,
    above: Vec<*const Schema>,
    entries: Vec<Value>,
}

fn dotted(keys: &[&str]) -> Value {
    KeyPath::default().join(keys).to_string().into()
}

impl Describer {
    fn add<const N: usize>(&mut self, entry: [(&str, Value); N]) {
        let at = [("at", Value::from(self.at.clone()))];
        self.entries.push(at.into_iter().chain(entry).collect());
    }

    fn below(&mut self, step: Value, describe: impl FnOnce(&mut Self)) {
        self.at.push(step);
        describe(self);
        self.at.pop();
    }

    fn schema(&mut self, schema: &'static Schema) {
        let schema = schema.core();
        let has_history = &mut |inner: &'static Schema| {
            inner.as_enum().is_some_and(|inner| {
                inner
                    .variants
                    .iter()
                    .any(|variant| !variant.aliases.is_empty())
            }) || inner
                .own_fields()
                .iter()
                .any(|field| field.volatile || !field.aliases.is_empty())
        };
        let depth = self
            .above
            .iter()
            .filter(|&&other| std::ptr::eq(other, schema))
            .count();
        if depth >= MOST_RECURSION || !(schema.evolves() || schema.reaches(has_history)) {
            return;
        }
        self.above.push(schema);
        match (schema, schema.section()) {
            (_, Some(section)) => self.section(section),
            (Schema::Enum(enumeration), _) => self.variants(enumeration),
            (Schema::List(inner) | Schema::Map { value: inner, .. }, _) => {
                self.below(None::<bool>.into(), |this| this.schema(inner()));
            }
            _ => {
                for (index, item) in (0..).map_while(|index| Some((index, schema.item(index)?))) {
                    self.below(index.to_string().into(), |this| this.schema(item));
                }
            }
        }
        self.above.pop();
    }

    fn section(&mut self, section: &'static Record) {
        for Redirect { from, to } in section.redirects() {
            match to {
                Ok((to, _)) => self.add([("moved", dotted(from)), ("to", dotted(&to))]),
                Err(_) => self.add([("removed", dotted(from))]),
            }
        }
        self.fields(section, false);
    }

    fn fields(&mut self, section: &'static Record, are_volatile: bool) {
        for field in section.fields {
            if let Some(flattened) = field.flattened() {
                self.fields(flattened, are_volatile || field.volatile);
            } else if field.has_key() {
                for alias in field.aliases {
                    self.add([("moved", dotted(&[alias])), ("to", dotted(&[field.key]))]);
                }
                if let Some(value) = field
                    .added_value()
                    .filter(|value| value.unwritable_parts().is_empty())
                {
                    self.add([("added", field.key.into()), ("value", value.masked())]);
                }
                if are_volatile || field.volatile {
                    self.add([("volatile", field.key.into())]);
                }
                self.below(field.key.into(), |this| this.schema(field.schema));
            }
        }
    }

    /// An untagged value does not say which variant it is, so it is left as it was stored.
    fn variants(&mut self, enumeration: &'static Enum) {
        for variant in enumeration
            .variants
            .iter()
            .filter(|_| enumeration.names_its_variant())
        {
            for alias in variant.aliases {
                let entry = [("renamed", (*alias).into()), ("to", variant.key.into())];
                match enumeration.written_tag() {
                    Some(tag) => self.below(tag.into(), |this| this.add(entry)),
                    None => self.add(entry),
                }
                if enumeration.keeps_other_variants() || enumeration.is_named_by_key() {
                    self.add([("moved", dotted(&[alias])), ("to", dotted(&[variant.key]))]);
                }
            }
            if let Some(tag) = enumeration.written_tag() {
                self.below(
                    Value::from_iter([(tag, variant.key)]),
                    |this| match enumeration.contents_key(variant) {
                        Some(key) => this.below(key.into(), |this| this.schema(&variant.contents)),
                        None => this.schema(&variant.contents),
                    },
                );
            } else if let Some(key) = enumeration.contents_key(variant) {
                self.below(key.into(), |this| this.schema(&variant.contents));
            }
        }
    }
}

/// Calls `visit` on each value that the steps `at` lead to.
fn each_at(value: &mut Value, at: &[Value], visit: &mut dyn FnMut(&mut Value)) {
    let Some((step, rest)) = at.split_first() else {
        return visit(value);
    };
    if step.is_null() {
        value.each_child(&mut |child| each_at(child, rest, visit));
    } else if let Some(key) = step.as_str() {
        let segment = match key.parse() {
            Ok(index) if !value.is_map() => hyperconf_core::Segment::Index(index),
            _ => hyperconf_core::Segment::Key(key.to_owned()),
        };
        if let Some(child) = value.at_mut(&[segment]) {
            each_at(child, rest, visit);
        }
    } else if step
        .pairs()
        .iter()
        .all(|(tag, name)| value[tag.as_str()] == *name)
    {
        each_at(value, rest, visit);
    }
}

/// Gives a stored `config` the keys and the added fields of the type that `description` is of.
pub(crate) fn upgrade(description: &Value, config: &mut Value) {
    for entry in description.items() {
        each_at(config, entry["at"].items(), &mut |section| {
            if let Some((from, to)) = entry["moved"].as_str().zip(entry["to"].as_str()) {
                move_key(section, from, to);
            } else if entry["renamed"].as_str().is_some_and(|old| *section == old) {
                *section = entry["to"].clone();
            } else if let Some((key, entries)) = entry["added"].as_str().zip(section.as_map_mut())
                && !entries.contains(key)
            {
                entries.push(Key::text(key, Origin::CODE), entry["value"].clone());
            }
        });
    }
}

fn move_key(section: &mut Value, from: &str, to: &str) {
    let Ok(mut value) = section.remove(from) else {
        return;
    };
    // A section that all its keys have left is gone.
    let mut above = from;
    while let Some((parent, _)) = above.rsplit_once('.')
        && section.get(parent).is_ok_and(|parent| {
            parent.is_map() && parent.pairs().iter().all(|(key, _)| key.is(VERSION))
        })
    {
        let _ = section.remove(parent);
        above = parent;
    }
    if to.is_empty() {
        return section.merge(value);
    } else if let Ok(rest) = section.get(to) {
        value.merge(rest.clone());
    }
    // It fails only if the stored config has a scalar in the way, and the key then stays as it was.
    if section.insert(to, value.clone()).is_err() {
        let _ = section.insert(from, value);
    }
}

/// Takes the fields that `description` calls `volatile` out of a `config` that it has upgraded.
pub(crate) fn remove_volatile(description: &Value, config: &mut Value) {
    for entry in description.items() {
        if let Some(key) = entry["volatile"].as_str() {
            each_at(config, entry["at"].items(), &mut |section| {
                drop(section.take_key(key))
            });
        }
    }
}
