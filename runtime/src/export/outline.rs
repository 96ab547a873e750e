//! A schema as sections of dotted keys, for help and completions.

use hyperconf_core::schema::{Rule, TextType};
use hyperconf_core::{
    Enum, Field, KeyPath, Node, Record, Schema, Segment, Value, ValueExt, Variant, merge,
};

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
    /// `None` if it is required. It is unset if that is not known, as inside a serde type.
    pub default: Option<Value>,
    /// Whether the key has a part for the user to fill in, as `layers[N].units` does.
    pub is_pattern: bool,
}

/// The sections of `schema`, parents first, with the values of `defaults`.
pub(crate) fn outline(schema: &'static Schema, defaults: &Value) -> Vec<Section> {
    let mut outliner = Outliner::default();
    outliner.open(String::new(), "", false);
    outliner.contents(schema, defaults, &Position::default());
    let mut sections = outliner.sections;
    sections.retain(|it| !it.entries.is_empty() || !it.rules.is_empty());
    sections
}

/// The doc comment of a field, or else that of its type.
pub(crate) fn doc(field: &'static Field) -> &'static str {
    match field.doc {
        "" => field.schema.doc(),
        doc => doc,
    }
}

/// The contents of `variant` in `value`, or its own defaults if `value` has another variant.
pub(super) fn starting_contents(
    enumeration: &Enum,
    variant: &'static Variant,
    value: &Value,
) -> Value {
    match enumeration.name_in(value) == variant.key {
        true => enumeration.contents(variant, value),
        false => merge::defaults(&variant.contents),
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
        Schema::Record(record) if record.section().is_some() => "section".to_owned(),
        Schema::Tuple(_) | Schema::Record(_) => {
            let mut items = Vec::new();
            while let Some(item) = schema.item(items.len()) {
                items.push(inner(item));
            }
            format!("[{}]", items.join(", "))
        }
        Schema::Enum(it) => {
            let mut forms = Vec::new();
            for variant in it.variants {
                forms.push(match it.is_chosen_by_name(variant) {
                    true => variant.key.to_owned(),
                    false if variant.is_unit() => "null".to_owned(),
                    false => inner(&variant.contents),
                });
            }
            forms.join("|")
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

#[derive(Clone, Default)]
struct Position {
    path: KeyPath,
    section: usize,
    is_pattern: bool,
    is_secret: bool,
}

impl Position {
    fn key(&self, key: &str) -> Self {
        let mut below = self.clone();
        below.path.0.push(Segment::Key(key.to_owned()));
        below
    }

    /// Below it, at a key or a position for the user to fill in.
    fn pattern(&self, placeholder: &str) -> Self {
        Self {
            is_pattern: true,
            ..self.key(placeholder)
        }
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
        at: &Position,
    ) {
        let default = match value.clone() {
            it if it.is_unset() => field
                .is_some_and(|field| field.may_be_left_out)
                .then_some(it),
            it if at.is_secret && !it.is_null() => Some(it.into_secret()),
            it => Some(it),
        };
        self.sections[at.section].entries.push(Entry {
            key: at.path.to_string(),
            field,
            schema,
            doc: field.map_or(schema.doc(), doc),
            default,
            is_pattern: at.is_pattern,
        });
    }

    /// Adds what is inside a struct or an enum to the current section.
    fn contents(&mut self, schema: &'static Schema, value: &Value, at: &Position) {
        let name = schema.name();
        if self.open.contains(&name) {
            return;
        }
        self.open.push(name);
        match schema.core() {
            Schema::Record(record) => self.fields(record, value, at),
            Schema::Enum(enumeration) => {
                if at.path.0.is_empty() || at.is_pattern {
                    let name = enumeration.name_in(value);
                    self.entry(
                        schema,
                        None,
                        &name,
                        &enumeration
                            .written_tag()
                            .map_or(at.clone(), |tag| at.key(tag)),
                    );
                }
                self.variants(enumeration, value, at);
            }
            _ => {}
        }
        self.open.pop();
    }

    fn fields(&mut self, record: &'static Record, value: &Value, at: &Position) {
        self.sections[at.section].rules.extend(record.all_rules());
        for field in record.keyed_fields() {
            self.field(field, value[field.key].revealed(), at);
        }
        match record.rest() {
            Some(rest) if rest.schema.has_keys() => self.contents(rest.schema, value, at),
            Some(rest) => self.serde_keys(rest, rest, value, at),
            None => {}
        }
    }

    fn field(&mut self, field: &'static Field, value: &Value, parent: &Position) {
        let (schema, mut at) = (field.schema, parent.key(field.key));
        at.is_secret |= schema.is_secret();
        let (inner, placeholder) = match schema.core() {
            Schema::List(item) => (item(), Some("N")),
            Schema::Map { value, .. } => (value(), Some("KEY")),
            _ => (schema, None),
        };
        let variants = inner.as_enum().filter(|_| inner.has_keys());
        let is_only_heading = placeholder.is_none() && variants.is_none() && inner.has_keys();
        if !is_only_heading || self.open.contains(&inner.name()) {
            let shown = variants
                .filter(|_| placeholder.is_none())
                .map_or(value.clone(), |variants| variants.name_in(value));
            self.entry(schema, Some(field), &shown, &at);
        }
        let serde_field = inner.serde_field().unwrap_or(field);
        if !inner.has_keys() {
            return self.serde_keys(
                serde_field,
                field,
                value,
                &placeholder.map_or(at.clone(), |it| at.pattern(it)),
            );
        }
        let own_defaults = merge::defaults(inner.core());
        let is_off = value.is_null() && variants.is_none();
        if let Some(placeholder) = placeholder {
            at = at.pattern(placeholder);
        }
        at.section = self.open(at.path.to_string(), doc(field), is_off);
        let is_there = placeholder.is_none() && value.is_map();
        self.contents(inner, if is_there { value } else { &own_defaults }, &at);
    }

    /// Adds a section for the keys of `inner`, if that is a serde struct. It is `field`, or inside it.
    fn serde_keys(&mut self, inner: &Field, field: &'static Field, value: &Value, at: &Position) {
        let mut keys = inner.serde_shape().keys;
        // A struct that holds itself has no last key.
        keys.retain(|(path, _)| {
            path.iter()
                .enumerate()
                .all(|(depth, key)| !path[..depth].contains(key))
        });
        let section = self.open(at.path.to_string(), doc(field), false);
        for (path, schema) in keys {
            let known = path
                .iter()
                .try_fold(value, |it, key| it.child(key))
                .filter(|_| !at.is_secret && !at.is_pattern);
            self.sections[section].entries.push(Entry {
                key: path
                    .iter()
                    .fold(at.clone(), |at, key| at.key(key))
                    .path
                    .to_string(),
                field: None,
                schema,
                doc: "",
                default: Some(known.cloned().unwrap_or(Value::from_code(Node::Unset))),
                is_pattern: at.is_pattern,
            });
        }
    }

    fn variants(&mut self, enumeration: &'static Enum, value: &Value, at: &Position) {
        self.sections[at.section].rules.extend(enumeration.rules);
        let chooser = at.path.clone().join(
            enumeration
                .written_tag()
                .filter(|_| at.path.0.is_empty())
                .as_slice(),
        );
        for variant in enumeration.variants.iter().filter(|it| !it.is_unit()) {
            let (heading, schema) = (format!("{chooser}={}", variant.key), &variant.contents);
            let key = enumeration.contents_key(variant);
            let mut at = key.map_or(at.clone(), |key| at.key(key));
            at.section = self.open(heading, schema.doc(), false);
            let contents = starting_contents(enumeration, variant, value);
            match variant.section() {
                Some(record) => self.fields(record, &contents, &at),
                None => self.entry(schema, variant.record().wrapped(), &contents, &at),
            }
        }
    }
}
