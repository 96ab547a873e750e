//! A schema as sections of dotted keys, for help and completions.

use hyperconf_core::key::{KeyPath, Segment};
use hyperconf_core::merge;
use hyperconf_core::schema::{Enum, Field, Layout, Record, Rule, Schema, TextType};
use hyperconf_core::value::{Node, Value};

pub(crate) struct Section {
    /// `model`, `optimizer=sgd`, or nothing for the root.
    pub heading: String,
    pub doc: &'static str,
    /// Whether it is `None` until one of its keys is set.
    pub is_off: bool,
    pub entries: Vec<Entry>,
    pub rules: Vec<&'static Rule>,
}

pub(crate) struct Entry {
    pub key: String,
    pub field: Option<&'static Field>,
    pub schema: &'static Schema,
    pub doc: &'static str,
    /// `None` if it is required.
    pub default: Option<Value>,
    /// Whether the key has a part for the user to fill in, as `layers[N].units` does.
    pub is_pattern: bool,
}

/// The sections of `schema`, parents first, with the values of `defaults`.
pub(crate) fn outline(schema: &'static Schema, defaults: &Value) -> Vec<Section> {
    let mut outliner = Outliner::default();
    outliner.open(String::new(), "", false);
    let at = Spot {
        path: KeyPath::default(),
        section: 0,
        is_pattern: false,
        is_secret: false,
    };
    outliner.contents(schema, defaults, &at);
    outliner
        .sections
        .retain(|it| !it.entries.is_empty() || !it.rules.is_empty());
    outliner.sections
}

/// The doc comment of a field, or else that of its type.
pub(crate) fn doc(field: &'static Field) -> &'static str {
    if field.doc.is_empty() {
        field.schema.doc()
    } else {
        field.doc
    }
}

/// A type, for people: `integer`, `list of text`, `adam|sgd`.
pub(crate) fn describe(schema: &'static Schema) -> String {
    describe_within(schema, 3)
}

fn describe_within(schema: &'static Schema, levels: usize) -> String {
    let Some(levels) = levels.checked_sub(1) else {
        return "value".to_owned();
    };
    let inner = |schema| describe_within(schema, levels);
    let tuple = |items: Vec<_>| {
        format!(
            "[{}]",
            items.into_iter().map(inner).collect::<Vec<_>>().join(", ")
        )
    };
    match schema.bare() {
        Schema::Bool => "bool".to_owned(),
        Schema::Integer(_) => "integer".to_owned(),
        Schema::Float(_) => "number".to_owned(),
        Schema::Text(TextType::String) => "text".to_owned(),
        Schema::Text(_) => "path".to_owned(),
        Schema::Notation(name) => (*name).to_owned(),
        Schema::Optional(it) => format!("{} or null", inner(it)),
        Schema::Secret(it) => format!("secret {}", inner(it)),
        Schema::List(item) => format!("list of {}", inner(item())),
        Schema::Map { value, .. } => format!("map of {}", inner(value())),
        Schema::Tuple(items) => tuple(items.to_vec()),
        Schema::Record(record) if record.section().is_none() => {
            tuple(record.fields.iter().map(|it| it.schema).collect())
        }
        Schema::Record(_) => "section".to_owned(),
        Schema::Enum(it) => {
            let is_named = |variant: &hyperconf_core::schema::Variant| {
                it.layout != Layout::Untagged || variant.is_unit()
            };
            let forms = it.variants.iter().map(|variant| {
                if is_named(variant) {
                    variant.key.to_owned()
                } else {
                    inner(&variant.contents)
                }
            });
            forms.collect::<Vec<_>>().join("|")
        }
        Schema::Any | Schema::Opaque | Schema::Boxed(_) => "value".to_owned(),
    }
}

#[derive(Default)]
struct Outliner {
    sections: Vec<Section>,
    /// The types being outlined, so that a recursive one is opened once.
    open: Vec<&'static str>,
}

#[derive(Clone)]
struct Spot {
    path: KeyPath,
    section: usize,
    is_pattern: bool,
    is_secret: bool,
}

impl Spot {
    fn key(&self, key: &str) -> Self {
        let mut spot = self.clone();
        spot.path.0.push(Segment::Key(key.to_owned()));
        spot
    }
}

impl Outliner {
    fn open(&mut self, heading: String, doc: &'static str, is_off: bool) -> usize {
        self.sections.push(Section {
            heading,
            doc,
            is_off,
            entries: Vec::new(),
            rules: Vec::new(),
        });
        self.sections.len() - 1
    }

    fn entry(
        &mut self,
        schema: &'static Schema,
        field: Option<&'static Field>,
        value: &Value,
        at: &Spot,
    ) {
        let default = Some(value.clone()).filter(|it| !matches!(it.node, Node::Unset));
        self.sections[at.section].entries.push(Entry {
            key: at.path.to_string(),
            field,
            schema,
            doc: field.map_or(schema.doc(), doc),
            default: default.map(|it| {
                if at.is_secret && !it.is_null() {
                    it.into_secret()
                } else {
                    it
                }
            }),
            is_pattern: at.is_pattern,
        });
    }

    /// Adds what is inside a struct or an enum to the section at hand.
    fn contents(&mut self, schema: &'static Schema, value: &Value, at: &Spot) {
        let name = schema.name();
        if self.open.contains(&name) {
            return;
        }
        self.open.push(name);
        match schema.core() {
            Schema::Record(record) => self.fields(record, value, at),
            Schema::Enum(enumeration) => {
                if at.path.0.is_empty() || at.is_pattern {
                    self.entry(
                        schema,
                        None,
                        value.child(enumeration.tag).unwrap_or(value),
                        &at.key(enumeration.tag),
                    );
                }
                self.variants(enumeration, value, at);
            }
            _ => {}
        }
        self.open.pop();
    }

    fn fields(&mut self, record: &'static Record, value: &Value, at: &Spot) {
        self.sections[at.section].rules.extend(record.all_rules());
        for field in record.keyed_fields() {
            self.field(field, value[field.key].revealed(), at);
        }
    }

    fn field(&mut self, field: &'static Field, value: &Value, parent: &Spot) {
        let (schema, mut at) = (field.schema, parent.key(field.key));
        at.is_secret |= schema.is_secret();
        let (inner, placeholder) = match schema.core() {
            Schema::List(item) => (item(), Some("N")),
            Schema::Map { value, .. } => (value(), Some("KEY")),
            _ => (schema, None),
        };
        let tag = inner.tag().filter(|_| inner.has_keys());
        if placeholder.is_some()
            || !inner.has_keys()
            || tag.is_some()
            || self.open.contains(&inner.name())
        {
            self.entry(
                schema,
                Some(field),
                tag.and_then(|tag| value.child(tag)).unwrap_or(value),
                &at,
            );
        }
        if !inner.has_keys() {
            return;
        }
        let own_defaults = merge::defaults(inner.core());
        let is_off = value.is_null() && tag.is_none();
        if let Some(placeholder) = placeholder {
            (at, at.is_pattern) = (at.key(placeholder), true);
        }
        at.section = self.open(at.path.to_string(), doc(field), is_off);
        let is_there = placeholder.is_none() && value.as_map().is_some();
        self.contents(inner, if is_there { value } else { &own_defaults }, &at);
    }

    fn variants(&mut self, enumeration: &'static Enum, value: &Value, at: &Spot) {
        self.sections[at.section].rules.extend(enumeration.rules);
        for variant in enumeration.variants.iter().filter(|it| !it.is_unit()) {
            let chooser = if at.path.0.is_empty() {
                at.key(enumeration.tag)
            } else {
                at.clone()
            };
            let section = self.open(
                format!("{}={}", chooser.path, variant.key),
                variant.contents.doc(),
                false,
            );
            let key = enumeration.contents_key(variant);
            let at = Spot {
                section,
                ..key.map_or_else(|| at.clone(), |key| at.key(key))
            };
            let contents = match value[enumeration.tag] == variant.key {
                true => key.map_or(value, |key| &value[key]).clone(),
                false => merge::defaults(&variant.contents),
            };
            match variant.record().section() {
                Some(record) => self.fields(record, &contents, &at),
                None => self.entry(
                    &variant.contents,
                    variant.record().wrapped(),
                    &contents,
                    &at,
                ),
            }
        }
    }
}
