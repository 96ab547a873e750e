//! Turns an encoded config into the file that loads back as it.
//!
//! A file is a layer over the defaults, and its text has directives. So a map may
//! need `_delete_`, text may need escapes, and some data cannot be saved at all.

use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::value::credentials::last_key;
use hyperconf_core::{
    Enum, Error, ErrorExt, Format, Map, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind,
    Record, Result, Role, Schema, Trail, Value, ValueExt, View, key,
};

use crate::load::{is_directive, written_text};

pub(super) fn prepare(schema: &'static Schema, value: Value, format: Format) -> Result<Value> {
    let mut saver = Saver {
        format,
        problems: Vec::new(),
    };
    for (key, inner) in value.pairs() {
        let key = key.as_str();
        if is_directive(schema, key, inner) {
            saver.refuse("would be read as a directive", &Trail::ROOT.key(key));
        }
    }
    let value = saver.value(schema, value, None, &Trail::ROOT);
    Error::check(saver.problems).map(|()| value)
}

/// Prepares a part of a config, to be laid over `under`, or else over its type's defaults.
pub(super) fn part(
    schema: &'static Schema,
    value: Value,
    under: Option<&Value>,
    format: Format,
) -> Result<Value> {
    let mut saver = Saver {
        format,
        problems: value.unwritable_parts(),
    };
    let value = saver.value(schema, value, under, &Trail::ROOT);
    Error::check(saver.problems).map(|()| value)
}

struct Saver {
    format: Format,
    problems: Vec<Problem>,
}

impl Saver {
    fn refuse(&mut self, reason: &str, at: &Trail<'_>) {
        let predicate = format!("cannot be saved: it {reason}");
        let problem = Problem::about(ProblemKind::Unwritable, at.path(), predicate);
        self.problems.push(problem);
    }

    /// `under` is what the file will be laid over, if that is not the type's own defaults.
    fn value(
        &mut self,
        schema: &'static Schema,
        mut value: Value,
        under: Option<&Value>,
        at: &Trail<'_>,
    ) -> Value {
        let own_defaults;
        let under = match under.filter(|it| !matches!(it.node, Node::Null | Node::Unset)) {
            None if value.is_map() && !matches!(schema, Schema::Any | Schema::Opaque) => {
                own_defaults = merge::defaults(schema);
                Some(&own_defaults)
            }
            under => under,
        };
        match (schema.bare(), value.view()) {
            (_, View::Text(_) | View::Integer(_)) => {
                let key = || last_key(&at.path()).to_owned();
                if let Some(written) = value
                    .scalar_text()
                    .and_then(|text| written_text(&text, &key))
                {
                    value.node = Node::Text(written.into());
                }
                value
            }
            (Schema::Optional(inner), View::Null)
                if inner.as_enum().is_some_and(|it| it.find("null").is_some()) =>
            {
                Value::plain("~", Origin::CODE)
            }
            (Schema::Optional(inner), _) => self.value(inner, value, under, at),
            (Schema::Record(record), View::Map(_)) => self.section(record, value, under, at),
            (Schema::Enum(it), View::Map(_)) if it.names_its_variant() => {
                self.variant(it, value, under, at)
            }
            (schema, View::Map(_)) => self.map(schema, value, under, at),
            (schema, View::List(_)) => {
                if let Some(items) = value.as_list_mut() {
                    for (index, item) in items.iter_mut().enumerate() {
                        let schema = schema.item(index).unwrap_or(&Schema::Any);
                        *item = self.value(schema, item.clone(), None, &at.index(index));
                    }
                }
                value
            }
            _ => value,
        }
    }

    fn map(
        &mut self,
        schema: &'static Schema,
        mut value: Value,
        under: Option<&Value>,
        at: &Trail<'_>,
    ) -> Value {
        let (values, ordered) = match schema {
            Schema::Map { value, ordered, .. } => (value(), *ordered),
            _ => (&Schema::Any, false),
        };
        let replaces = under.is_some_and(|under| must_replace(under, &value, ordered));
        let under = under.filter(|_| !replaces);
        let (origin, tag) = (value.origin.clone(), value.tag.take());
        let mut entries = starting(replaces);
        for (key, inner) in value.into_entries() {
            let at = at.key(key.as_str());
            if key.as_str() == DELETE {
                self.refuse("would be read as a directive", &at);
            }
            let under = under.and_then(|it| it.child(key.as_str()));
            let inner = self.value(values, inner, under, &at);
            entries.insert(key, inner);
        }
        Value {
            tag,
            ..Value::map(entries, origin)
        }
    }

    fn section(
        &mut self,
        record: &'static Record,
        value: Value,
        under: Option<&Value>,
        at: &Trail<'_>,
    ) -> Value {
        // Only an `extra` key can be missing. With `_delete_`, the struct starts from its own defaults.
        let replaces = under.is_some_and(|under| must_replace(under, &value, false));
        let own_defaults = replaces.then(|| merge::defaults_of(record));
        let under = own_defaults.as_ref().or(under);
        let mut entries = starting(replaces);
        for (key, inner) in value.into_entries() {
            let (name, field) = (key.as_str(), record.field(key.as_str()));
            let (at, under) = (at.key(name), under.and_then(|it| it.child(name)));
            let nests = || key::parse(name).is_some_and(|keys| record.field(&keys[0]).is_some());
            if name == DELETE || (field.is_none() && nests()) {
                self.refuse("would be read as a directive or a dotted key", &at);
            }
            let comes_back_anyway = field.is_some_and(|field| {
                field.role == Role::Computed
                    || under.is_some_and(|it| matches!(it.node, Node::Null))
            });
            // A field that is left out would come back as its `added` value.
            let may_omit = field
                .and_then(|it| it.added)
                .is_none_or(|make| make() == inner);
            // Writing a deprecated key that was never set would give a warning on each load.
            if may_omit && field.is_some_and(|it| it.deprecated.is_some()) && under == Some(&inner)
            {
                continue;
            }
            if may_omit && self.format == Format::Toml && inner.is_null() && comes_back_anyway {
                continue;
            }
            let schema = record.schema_under(name);
            let inner = self.value(schema.unwrap_or(&Schema::Any), inner, under, &at);
            entries.insert(key, inner);
        }
        Value::map(entries, Origin::CODE)
    }

    fn variant(
        &mut self,
        enumeration: &'static Enum,
        value: Value,
        under: Option<&Value>,
        at: &Trail<'_>,
    ) -> Value {
        let Some(variant) = enumeration.variant_of(&value).filter(|it| !it.is_unit()) else {
            return value;
        };
        let under = under.filter(|it| enumeration.name_in(it) == enumeration.name_in(&value));
        let under = under.map(|it| enumeration.contents(variant, it));
        let at = enumeration
            .contents_key(variant)
            .map_or(*at, |key| at.key(key));
        let contents = enumeration.contents(variant, &value);
        enumeration.join(
            variant,
            self.value(&variant.contents, contents, under.as_ref(), &at),
        )
    }
}

/// Whether merging `value` over `under` would give something other than `value`.
fn must_replace(under: &Value, value: &Value, ordered: bool) -> bool {
    let (Some(old), Some(new)) = (under.as_map(), value.as_map()) else {
        return false;
    };
    old.iter().any(|(key, _)| !new.contains(key.as_str()))
        || (ordered && !new.keys().starts_with(&old.keys()))
        || (under.tag.is_some() && value.tag.is_none())
}

/// An empty map, or one with `_delete_: true`.
fn starting(replaces: bool) -> Map {
    match replaces {
        true => Map::of(DELETE, true.into()),
        false => Map::default(),
    }
}
