//! A JSON Schema (draft 7, which editors know best) for the files of a config.
//!
//! A file is only one layer, so nothing is required, and any value may be a reference.

use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::schema::literal::{Literal, Range};
use hyperconf_core::schema::{Enum, Field, IntegerType, Layout, Record, Role, Schema, Variant};
use hyperconf_core::value::{Node, Value};

use super::outline::doc;

/// Builds a map from keys and anything that converts to a value.
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        Value::from_iter::<Vec<(&str, Value)>>(vec![$(($key, Value::from($value))),*])
    };
}

/// What YAML 1.2, which editors speak, takes for text and we read as more.
const NUMBER: &str =
    r"^[-+]?(\.?[0-9][0-9_]*\.?[0-9_]*([eE][-+]?[0-9]+)?|0[xob][0-9a-fA-F_]+|\.?(inf|nan))$";
const INTEGER: &str =
    r"^[-+]?([0-9][0-9_]*(\.0*)?|[0-9][0-9_.]*[eE]\+?[0-9]+|0[xob][0-9a-fA-F_]+)$";

pub(crate) fn json_schema(schema: &'static Schema) -> Value {
    let mut builder = Builder {
        open: Vec::new(),
        definitions: vec![("reference".to_owned(), pattern(r"\$\{|^\?\?\?$"))],
        is_root: true,
    };
    let body = builder.shape(schema, None, &merge::defaults(schema));
    let mut document =
        object!("$schema" => "http://json-schema.org/draft-07/schema#", "title" => schema.name());
    describe(&mut document, schema.doc());
    document.update(if body.child("$ref").is_some() {
        object!("allOf" => vec![body])
    } else {
        body
    });
    document.update(object!("definitions" => Value::from_iter(builder.definitions)));
    document
}

struct Builder {
    /// The types being built, each with the name that it was given if it holds itself.
    open: Vec<(*const Field, Option<String>)>,
    definitions: Vec<(String, Value)>,
    /// Whether the section at hand is at the top of the file.
    is_root: bool,
}

fn pattern(pattern: &str) -> Value {
    object!("type" => "string", "pattern" => pattern)
}

fn any_of(forms: impl IntoIterator<Item = Value>) -> Value {
    let opened = |form: Value| match form
        .entries()
        .filter(|it| it.len() == 1)
        .and(form["anyOf"].as_list())
    {
        Some(inner) => inner.to_vec(),
        None => vec![form],
    };
    object!("anyOf" => Vec::from_iter(forms.into_iter().flat_map(opened)))
}

fn describe(form: &mut Value, doc: &str) {
    if !doc.is_empty() {
        form.update(object!("description" => doc));
    }
}

/// Any of `names`, offered as they are, and accepted in any case and with any `-` or `_`.
fn names(names: impl IntoIterator<Item = &'static str>) -> Value {
    let names = Vec::from_iter(names);
    let letter = |c: char| match c {
        _ if c.is_ascii_alphabetic() => format!(
            "[{}{}][-_]*",
            c.to_ascii_lowercase(),
            c.to_ascii_uppercase()
        ),
        '-' | '_' => String::new(),
        _ => format!("{}[-_]*", literally(&c.to_string())),
    };
    let loose: Vec<String> = names
        .iter()
        .map(|name| name.chars().map(letter).collect())
        .collect();
    any_of([
        object!("enum" => names),
        pattern(&format!("^[-_]*({})$", loose.join("|"))),
    ])
}

/// `text` as a part of a pattern.
fn literally(text: &str) -> String {
    let escaped = |c: char| {
        r"\^$.|?*+()[]{}/"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    text.chars().flat_map(escaped).collect()
}

fn bounded(mut number: Value, range: Option<&Range>) -> Value {
    let end = if range.is_some_and(|it| it.inclusive) {
        "maximum"
    } else {
        "exclusiveMaximum"
    };
    for (keyword, limit) in range
        .into_iter()
        .flat_map(|it| [("minimum", it.start), (end, it.end)])
    {
        match limit {
            Literal::Integer(limit, _) => number.update(object!(keyword => limit)),
            Literal::Float(limit, ..) if limit.is_finite() => {
                number.update(object!(keyword => limit))
            }
            _ => {}
        }
    }
    number
}

fn integer(IntegerType { signed, bits }: IntegerType) -> Value {
    let most = u128::MAX >> (128 - bits + u32::from(signed));
    let least = if signed { i128::MIN >> (128 - bits) } else { 0 };
    object!("type" => "integer", "minimum" => least, "maximum" => most)
}

fn list(items: Value, length: Option<usize>) -> Value {
    let mut list = object!("type" => "array", "items" => items);
    if let Some(length) = length {
        list.update(object!("minItems" => length, "maxItems" => length));
    }
    any_of([list, pattern(r"^\(.*\)$")])
}

impl Builder {
    /// A value of this type, or a reference.
    fn value(
        &mut self,
        schema: &'static Schema,
        range: Option<&'static Range>,
        default: &Value,
    ) -> Value {
        let is_root = std::mem::take(&mut self.is_root);
        let shape = self.shape(schema, range, default);
        self.is_root = is_root;
        any_of([shape, object!("$ref" => "#/definitions/reference")])
    }

    fn shape(
        &mut self,
        schema: &'static Schema,
        range: Option<&'static Range>,
        default: &Value,
    ) -> Value {
        let nothing = &Value::from_code(Node::Unset);
        match schema {
            Schema::Bool => any_of([
                object!("type" => "boolean"),
                object!("enum" => vec![0, 1]),
                names(["true", "false", "yes", "no", "on", "off"])["anyOf"][1].clone(),
            ]),
            Schema::Integer(it) => any_of([bounded(integer(*it), range), pattern(INTEGER)]),
            Schema::Float(_) => {
                any_of([bounded(object!("type" => "number"), range), pattern(NUMBER)])
            }
            Schema::Text(_) | Schema::Notation(_) => {
                object!("type" => vec!["string", "number", "boolean"])
            }
            Schema::Optional(inner) => any_of([
                self.shape(inner, range, default),
                object!("enum" => vec![None, Some("None")]),
            ]),
            Schema::Secret(inner) => any_of([
                self.shape(inner, range, nothing),
                object!("const" => hyperconf_core::origin::MASK),
            ]),
            Schema::Boxed(inner) => self.shape(inner(), range, default),
            Schema::List(item) => list(self.value(item(), range, nothing), None),
            Schema::Tuple(items) => list(
                Vec::from_iter(items.iter().map(|it| self.value(it, range, nothing))).into(),
                Some(items.len()),
            ),
            Schema::Map { value, .. } => object! {
                "type" => vec!["object", "null"],
                "properties" => object!(DELETE => object!("type" => "boolean")),
                "additionalProperties" => self.value(value(), None, nothing),
            },
            Schema::Any | Schema::Opaque => Value::default(),
            Schema::Record(_) | Schema::Enum(_) => self.derived(schema, default),
        }
    }

    /// A type that holds itself becomes a definition, to be referred to.
    fn derived(&mut self, schema: &'static Schema, default: &Value) -> Value {
        let identity = schema
            .own_fields()
            .next()
            .map_or(std::ptr::null(), std::ptr::from_ref);
        let refer = |name: &str| object!("$ref" => format!("#/definitions/{name}"));
        let number =
            self.definitions.len() + self.open.iter().filter(|(_, name)| name.is_some()).count();
        if let Some((_, name)) = self
            .open
            .iter_mut()
            .find(|(open, _)| *open == identity && !identity.is_null())
        {
            return refer(name.get_or_insert_with(|| format!("recursive{number}")));
        }
        // The root's directives are not for its inner selves.
        self.open.push((
            if self.is_root {
                std::ptr::null()
            } else {
                identity
            },
            None,
        ));
        let own_defaults = default.as_map().is_none().then(|| merge::defaults(schema));
        let default = own_defaults.as_ref().unwrap_or(default);
        let shape = match schema {
            Schema::Enum(enumeration) => self.enumeration(enumeration, default),
            Schema::Record(record) => self.record(record, default),
            _ => Value::default(),
        };
        match self.open.pop() {
            Some((_, Some(name))) => {
                self.definitions.push((name.clone(), shape));
                refer(&name)
            }
            _ => shape,
        }
    }

    fn record(&mut self, record: &'static Record, default: &Value) -> Value {
        if let Some(field) = record.wrapped() {
            return self.shape(field.schema, field.range, default);
        }
        if record.section().is_none() {
            let items = record
                .fields
                .iter()
                .map(|it| self.value(it.schema, it.range, &Value::default()));
            return list(Vec::from_iter(items).into(), Some(record.fields.len()));
        }
        self.section(record, default, Vec::new())
    }

    fn section(
        &mut self,
        record: &'static Record,
        defaults: &Value,
        mut properties: Vec<(&'static str, Value)>,
    ) -> Value {
        let mut dotted = Vec::new();
        for field in record.keyed_fields() {
            let form = self.field(field, defaults.child(field.key));
            properties.extend(field.spellings().map(|key| (key, form.clone())));
            if !matches!(
                field.schema.core(),
                Schema::Bool | Schema::Integer(_) | Schema::Float(_) | Schema::Text(_)
            ) {
                dotted.extend(field.spellings().map(literally));
            }
        }
        let mut directives = vec![
            (DELETE, object!("type" => "boolean")),
            ("_partial_", object!("type" => "boolean")),
        ];
        if self.is_root {
            let bases = object!("type" => vec!["string", "array", "null"], "items" => object!("type" => "string"));
            directives.extend([
                ("_base_", bases.clone()),
                ("_BASE_", bases),
                ("$schema", object!("type" => "string")),
            ]);
            directives.extend([
                ("defaults", object!("type" => "array")),
                ("hydra", object!("type" => "object")),
            ]);
        }
        properties.extend(
            directives
                .into_iter()
                .filter(|(key, _)| record.field(key).is_none()),
        );
        let others = record
            .extra_values()
            .map_or(false.into(), |it| self.value(it, None, &Value::default()));
        let mut section = object! {
            "type" => vec!["object", "null"],
            "properties" => Value::from_iter(properties),
            "additionalProperties" => others,
        };
        if !dotted.is_empty() {
            section.update(object!("patternProperties" => object!(&format!(r"^({})[.\[]", dotted.join("|")) => true)));
        }
        section
    }

    fn field(&mut self, field: &'static Field, default: Option<&Value>) -> Value {
        let nothing = Value::from_code(Node::Unset);
        let default = default.unwrap_or(&nothing);
        let mut form = Value::default();
        let deprecation = field
            .deprecated
            .map(|advice| format!("\nDeprecated: {advice}"));
        describe(
            &mut form,
            (doc(field).to_owned() + &deprecation.unwrap_or_default()).trim(),
        );
        if field.role == Role::Computed {
            form.update(object!("readOnly" => true));
        }
        let mut can_be_shown = default.unwritable_parts().is_empty();
        default.walk(&hyperconf_core::key::Trail::ROOT, &mut |part, _| {
            can_be_shown &= !matches!(part.node, Node::Unset | Node::Secret(_))
                && part.as_f64().is_none_or(f64::is_finite);
        });
        if can_be_shown && field.schema.section().is_none() && !field.schema.holds_secret() {
            form.update(object!("default" => default));
        }
        form.update(self.value(field.schema, field.range, default));
        form
    }

    fn enumeration(&mut self, enumeration: &'static Enum, default: &Value) -> Value {
        let is_named =
            |variant: &&Variant| enumeration.layout != Layout::Untagged || variant.is_unit();
        let named = enumeration
            .variants
            .iter()
            .filter(is_named)
            .flat_map(Variant::spellings);
        let named = Some(Vec::from_iter(named))
            .filter(|it| !it.is_empty())
            .map(names);
        let tag = |names| {
            (
                enumeration.tag,
                any_of([names, object!("$ref" => "#/definitions/reference")]),
            )
        };
        let defaults = |variant: &'static Variant| match default[enumeration.tag] == variant.key {
            true => enumeration
                .contents_key(variant)
                .map_or(default, |key| &default[key])
                .clone(),
            false => merge::defaults(&variant.contents),
        };
        let mut forms = Vec::from_iter(named.clone());
        if enumeration.layout == Layout::OneOf {
            let contents = |variant: &'static Variant| {
                (
                    variant.key,
                    self.value(&variant.contents, None, &defaults(variant)),
                )
            };
            let properties = named
                .map(tag)
                .into_iter()
                .chain(enumeration.variants.iter().map(contents))
                .collect();
            forms.push(self.section(&Record::EMPTY, default, properties));
            return any_of(forms);
        }
        for variant in enumeration
            .variants
            .iter()
            .filter(|it| !it.is_unit() || enumeration.layout == Layout::Tagged)
        {
            let mut properties = vec![tag(names(variant.spellings()))];
            let mut form = match (enumeration.layout, variant.record().section()) {
                (Layout::Untagged, _) => self.record(variant.record(), &defaults(variant)),
                (_, Some(record)) => self.section(record, &defaults(variant), properties),
                (_, None) => {
                    properties.push((
                        Enum::VALUE,
                        self.value(&variant.contents, None, &defaults(variant)),
                    ));
                    self.section(&Record::EMPTY, default, properties)
                }
            };
            describe(&mut form, variant.contents.doc());
            forms.push(form);
        }
        any_of(forms)
    }
}
