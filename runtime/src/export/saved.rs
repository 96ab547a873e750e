//! Turns an encoded config into the file that loads back as it.
//!
//! A file is a layer over the defaults, and its text has directives. So a map may
//! need `_delete_`, text may need escapes, and some data cannot be saved at all.

use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::schema::Convention;
use hyperconf_core::value::credentials::last_key;
use hyperconf_core::{
    Enum, Error, ErrorExt, Field, Format, Key, Map, Node, Origin, OriginExt, Problem, ProblemExt,
    ProblemKind, Record, Result, Role, Schema, Trail, Value, ValueExt, View, key,
};

use crate::load::{is_directive, written_text};

/// What is written, which decides how it will be read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    File,
    /// A file of a type that follows serde, which serde must be able to load too.
    SerdeFile,
    /// The config of a run or a point.
    Stored,
    Argument,
}

impl Target {
    pub fn file_of(schema: &Schema) -> Self {
        match schema.convention() {
            Convention::Serde => Self::SerdeFile,
            _ => Self::File,
        }
    }
}

pub(super) fn prepare(
    schema: &'static Schema,
    value: Value,
    format: Format,
    target: Target,
) -> Result<Value> {
    let mut saver = Saver::new(format, target, Vec::new());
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
    field: Option<&Field>,
    target: Target,
) -> Result<Value> {
    let mut saver = Saver::new(Format::Yaml, target, value.unwritable_parts());
    let value = saver.field(field, schema, value, under, &Trail::ROOT);
    Error::check(saver.problems).map(|()| value)
}

struct Saver {
    format: Format,
    target: Target,
    /// Whether the current value is in a `verbatim` field.
    is_verbatim: bool,
    /// Whether `serde_yaml` would read an enum here. It takes only `!Variant`, and under `tag`, `untagged` or `flatten` only a map.
    tags_variants: bool,
    problems: Vec<Problem>,
}

impl Saver {
    fn new(format: Format, target: Target, problems: Vec<Problem>) -> Self {
        let tags_variants = target == Target::SerdeFile && format == Format::Yaml;
        Self {
            format,
            target,
            is_verbatim: false,
            tags_variants,
            problems,
        }
    }

    /// Runs `write` on a part that serde reads from a copy of its own, if it `is_copied`.
    fn copied(&mut self, is_copied: bool, write: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.tags_variants;
        self.tags_variants &= !is_copied;
        let value = write(self);
        self.tags_variants = outer;
        value
    }

    /// As [`Self::value`], for the value of a `field`, if it is one.
    fn field(
        &mut self,
        field: Option<&Field>,
        schema: &'static Schema,
        value: Value,
        under: Option<&Value>,
        at: &Trail<'_>,
    ) -> Value {
        let (outer, follows_serde) = (
            self.is_verbatim,
            field.is_some_and(|field| field.follows_serde),
        );
        self.is_verbatim |=
            field.is_some_and(|field| field.verbatim) && self.target != Target::Stored;
        let enums = field
            .filter(|_| self.tags_variants)
            .and_then(|field| field.serde_shape().enums_in)
            .map(|find| find(&value));
        let mut value = self.value(
            schema,
            value,
            under.filter(|_| !follows_serde || self.target == Target::Argument),
            at,
        );
        for path in enums.iter().flatten().rev() {
            value.at_mut(&path.0).into_iter().for_each(tag_variant);
        }
        self.is_verbatim = outer;
        value
    }

    /// What to write for it to be read as `text`, if not `text` itself.
    fn text(&self, text: &str, at: &Trail<'_>) -> Option<String> {
        let is_literal = self.is_verbatim || self.target == Target::SerdeFile;
        let written = written_text(text, &|| last_key(&at.path()).to_owned())?;
        (!is_literal || merge::refers_to_credential(&written)).then_some(written)
    }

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
        if let Schema::Record(record) = schema
            && let Some(field) = record.wrapped()
        {
            return self.field(Some(field), field.schema, value, under, at);
        }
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
                if let Some(written) = value.scalar_text().and_then(|text| self.text(&text, at)) {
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
            (Schema::Enum(_), View::Map(_)) => {
                self.copied(true, |saver| saver.map(schema.bare(), value, under, at))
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
        let is_lost = |(key, _): &(Key, Value)| {
            record.field(key.as_str()).is_none() && value.child(key.as_str()).is_none()
        };
        let replaces =
            record.rest().is_none() && under.is_some_and(|under| under.pairs().iter().any(is_lost));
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
            let schema = record.schema_under(name).unwrap_or(&Schema::Any);
            let is_flattened = !record
                .fields
                .iter()
                .any(|own| own.has_key() && own.key == name);
            let inner = self.copied(is_flattened, |saver| {
                saver.field(field, schema, inner, under, &at)
            });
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
        let is_inline = enumeration.contents_key(variant).is_none();
        let contents = self.copied(is_inline, |saver| {
            saver.value(&variant.contents, contents, under.as_ref(), &at)
        });
        let mut value = enumeration.join(variant, contents);
        if self.tags_variants
            && enumeration.is_named_by_key()
            && enumeration.convention == Convention::Serde
        {
            tag_variant(&mut value);
        }
        value
    }
}

/// Turns `{Variant: contents}` into `!Variant contents`, if YAML can say that.
fn tag_variant(value: &mut Value) {
    let is_tag = |name: &str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    };
    if let [(name, contents)] = value.pairs()
        && contents.tag.is_none()
        && is_tag(name.as_str())
    {
        *value = Value {
            tag: Some(format!("!{}", name.as_str()).into()),
            ..contents.clone()
        };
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
