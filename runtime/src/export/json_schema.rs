//! A JSON Schema (draft 7, which editors know best) for the files of a config.
//!
//! A file is only one layer, so nothing is required, and any value may be a reference.

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::merge::{self, DELETE};
use hyperconf_core::schema::literal::{Literal, Range};
use hyperconf_core::schema::{IntegerType, VERSION};
use hyperconf_core::value::NOT_GIVEN;
use hyperconf_core::{
    Enum, Field, Key, Map, Node, Origin, OriginExt, Record, Role, Schema, Setting, Value, ValueExt,
};

use super::outline::{doc, starting_contents};
use crate::hydra::{CONVERT, DEFAULTS, HYDRA, PARTIAL, RECURSIVE};

/// Builds a map from keys and anything that converts to a value.
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        object(&[$(($key, Value::from($value))),*])
    };
}

fn object(entries: &[(&str, Value)]) -> Value {
    let mut map = Map::default();
    for (key, value) in entries {
        map.insert(Key::text(*key, Origin::CODE), value.clone());
    }
    Value::map(map, Origin::CODE)
}

/// Matches numbers such as `1_000`, which editors take for text because they follow YAML 1.2.
const NUMBER: &str =
    r"^[-+]?(\.?[0-9][0-9_]*\.?[0-9_]*([eE][-+]?[0-9]+)?|0[xob][0-9a-fA-F_]+|\.?(inf|nan))$";
const INTEGER: &str =
    r"^[-+]?([0-9][0-9_]*(\.0*)?|[0-9][0-9_.]*[eE]\+?[0-9]+|0[xob][0-9a-fA-F_]+)$";

/// A JSON Schema (draft 7) for the files of `T`, for editors. It is what `--schema` prints.
///
/// It needs the feature `cli`. A file is only one layer, so the schema requires no key.
///
/// ```
/// use hyperconf::{Config, Format};
///
/// #[derive(Config)]
/// struct Train {
///     #[config(default = 0.1)]
///     lr: f64,
/// }
///
/// let schema = hyperconf::json_schema::<Train>();
/// assert_eq!(schema["properties"]["lr"]["default"], 0.1);
/// let (text, _) = Format::Json.render(&schema)?;
/// assert!(text.contains(r#""title": "Train""#));
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub fn json_schema<T: Setting>() -> Value {
    of_schema(T::SCHEMA)
}

fn of_schema(schema: &'static Schema) -> Value {
    let mut builder = Builder {
        open: Vec::new(),
        definitions: object!("reference" => pattern(r"\$\{|^\?\?\?$")),
        is_root: true,
    };
    let mut body = builder.shape(schema, None, &merge::defaults(schema));
    let mut document =
        object!("$schema" => "http://json-schema.org/draft-07/schema#", "title" => schema.name());
    describe(&mut document, schema.doc());
    if body.child("$ref").is_some() {
        body = object!("allOf" => vec![body]);
    }
    document.update(body);
    document.update(object!("definitions" => builder.definitions));
    document
}

struct Builder {
    /// The types being built, each known by its first field. A recursive one also has a name.
    open: Vec<(Option<*const Field>, Option<String>)>,
    definitions: Value,
    /// Whether the current section is at the top of the file.
    is_root: bool,
}

fn pattern(pattern: &str) -> Value {
    object!("type" => "string", "pattern" => pattern)
}

fn any_of(forms: &[Value]) -> Value {
    let mut flat = Vec::new();
    for form in forms {
        match form.pairs() {
            [(key, inner)] if key.is("anyOf") => flat.extend_from_slice(inner.items()),
            _ => flat.push(form.clone()),
        }
    }
    object!("anyOf" => flat)
}

fn or_reference(form: Value) -> Value {
    any_of(&[form, object!("$ref" => "#/definitions/reference")])
}

fn describe(form: &mut Value, doc: &str) {
    if !doc.is_empty() {
        form.update(object!("description" => doc));
    }
}

fn texts(words: &[&str]) -> Value {
    let mut items = Vec::new();
    for &word in words {
        items.push(Value::from(word));
    }
    Value::list(items, Origin::CODE)
}

/// Any of `names`. The exact spellings are listed too, so that editors can offer them.
fn names(names: &[&str]) -> Value {
    any_of(&[object!("enum" => texts(names)), loosely(names)])
}

/// Any of `names`, in any letter case and with any `-` or `_`.
fn loosely(names: &[&str]) -> Value {
    let mut choices = Vec::new();
    for name in names {
        let mut choice = String::new();
        for c in name.chars().filter(|&c| c != '-' && c != '_') {
            choice += &match c.is_ascii_alphabetic() {
                true => format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()),
                false => literally(&c.to_string()),
            };
            choice += "[-_]*";
        }
        choices.push(choice);
    }
    pattern(&format!("^[-_]*({})$", choices.join("|")))
}

/// `text` as a part of a pattern.
fn literally(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\^$.|?*+()[]{}/".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

pub(super) fn bounded(mut number: Value, range: Option<&Range>) -> Value {
    let Some(range) = range else { return number };
    let end = match range.inclusive {
        true => "maximum",
        false => "exclusiveMaximum",
    };
    for &(keyword, limit) in &[("minimum", range.start), (end, range.end)] {
        number.update(match limit {
            Literal::Integer(limit, _) => object!(keyword => limit),
            Literal::Float(limit, ..) if limit.is_finite() => object!(keyword => limit),
            _ => continue,
        });
    }
    number
}

pub(super) fn integer(IntegerType { signed, bits }: IntegerType) -> Value {
    let most = u128::MAX >> (128 - bits + u32::from(signed));
    let least = if signed { i128::MIN >> (128 - bits) } else { 0 };
    object!("type" => "integer", "minimum" => least, "maximum" => most)
}

fn scalar(notation: &str) -> Value {
    object!("type" => texts(&["string", "number", "boolean"]), "$comment" => notation)
}

fn list(items: Value, length: Option<usize>) -> Value {
    let mut list = object!("type" => "array", "items" => items);
    if let Some(length) = length {
        list.update(object!("minItems" => length, "maxItems" => length));
    }
    any_of(&[list, pattern(r"^\(.*\)$")])
}

/// The range that a field sets on its numbers, if any.
type Bounds = Option<&'static Range>;

impl Builder {
    /// A value of this type, or a reference.
    fn value(&mut self, schema: &'static Schema, range: Bounds, default: &Value) -> Value {
        let is_root = std::mem::take(&mut self.is_root);
        let shape = self.shape(schema, range, default);
        self.is_root = is_root;
        or_reference(shape)
    }

    fn shape(&mut self, schema: &'static Schema, range: Bounds, default: &Value) -> Value {
        match schema {
            Schema::Bool => any_of(&[
                object!("type" => "boolean"),
                object!("enum" => vec![Value::from(0), 1.into()]),
                loosely(&["true", "false", "yes", "no", "on", "off"]),
            ]),
            Schema::Integer(it) => any_of(&[bounded(integer(*it), range), pattern(INTEGER)]),
            // The comments are for `check_compatible`. JSON Schema cannot tell these types apart.
            Schema::Float(bits) => {
                let number = object!("type" => "number", "$comment" => format!("f{bits}"));
                any_of(&[bounded(number, range), pattern(NUMBER)])
            }
            Schema::Text(_) => scalar("text"),
            Schema::Notation(name) => scalar(name),
            Schema::Optional(inner) => any_of(&[
                self.shape(inner, range, default),
                object!("enum" => vec![Value::from_code(Node::Null), "None".into()]),
            ]),
            Schema::Secret(inner) => any_of(&[
                self.shape(inner, range, &NOT_GIVEN),
                object!("const" => hyperconf_core::origin::MASK),
            ]),
            Schema::Boxed(inner) => self.shape(inner(), range, default),
            Schema::List(item) => list(self.value(item(), range, &NOT_GIVEN), None),
            Schema::Tuple(items) => {
                let mut forms = Vec::new();
                for item in *items {
                    forms.push(self.value(item, range, &NOT_GIVEN));
                }
                list(forms.into(), Some(items.len()))
            }
            Schema::Map { value, .. } => object! {
                "type" => texts(&["object", "null"]),
                "properties" => object!(DELETE => object!("type" => "boolean")),
                "additionalProperties" => self.value(value(), None, &NOT_GIVEN),
            },
            Schema::Any | Schema::Opaque => Value::default(),
            Schema::Record(_) | Schema::Enum(_) => self.derived(schema, default),
        }
    }

    /// A struct or an enum. A recursive one becomes a definition, and this gives a `$ref` to it.
    fn derived(&mut self, schema: &'static Schema, default: &Value) -> Value {
        let identity = schema.own_fields().first().copied().map(std::ptr::from_ref);
        let refer = |name: &str| object!("$ref" => format!("#/definitions/{name}"));
        let mut number = self.definitions.pairs().len();
        for (_, name) in &self.open {
            number += usize::from(name.is_some());
        }
        for (open, name) in &mut self.open {
            if identity.is_some() && *open == identity {
                return refer(name.get_or_insert_with(|| format!("recursive{number}")));
            }
        }
        // Only the root takes directives, so its type gets a definition of its own where it is nested.
        self.open.push((identity.filter(|_| !self.is_root), None));
        let own_defaults = (!default.is_map()).then(|| merge::defaults(schema));
        let default = own_defaults.as_ref().unwrap_or(default);
        let shape = match schema {
            Schema::Enum(enumeration) => self.enumeration(enumeration, default),
            Schema::Record(record) => self.record(record, default),
            _ => Value::default(),
        };
        match self.open.pop() {
            Some((_, Some(name))) => {
                self.definitions.update(object!(&name => shape));
                refer(&name)
            }
            _ => shape,
        }
    }

    fn record(&mut self, record: &'static Record, default: &Value) -> Value {
        if let Some(field) = record.wrapped() {
            return self.shape(field.schema, field.range, default);
        }
        if record.section().is_some() {
            return self.section(record, default, Value::default());
        }
        let mut forms = Vec::new();
        for field in record.fields {
            forms.push(self.value(field.schema, field.range, &Value::default()));
        }
        list(forms.into(), Some(record.fields.len()))
    }

    fn section(&mut self, record: &Record, defaults: &Value, mut properties: Value) -> Value {
        let mut dotted = Vec::new();
        for field in record.keyed_fields() {
            let form = self.field(field, defaults.child(field.key).unwrap_or(&NOT_GIVEN));
            let is_scalar = matches!(
                field.schema.core(),
                Schema::Bool | Schema::Integer(_) | Schema::Float(_) | Schema::Text(_)
            );
            for key in field.spellings() {
                properties.update(object!(key => &form));
                if !is_scalar {
                    dotted.push(literally(key));
                }
            }
        }
        let mut allow = |key, form: Value| {
            if record.field(key).is_none() {
                properties.update(object!(key => form));
            }
        };
        if let Some(version) = record.version() {
            allow(
                VERSION,
                object!("type" => "integer", "minimum" => 1, "maximum" => version),
            );
        }
        allow(DELETE, object!("type" => "boolean"));
        allow(PARTIAL, object!("type" => "boolean"));
        allow(RECURSIVE, object!("type" => "boolean"));
        allow(CONVERT, object!("type" => "string"));
        let text = object!("type" => "string");
        if self.is_root || record.extra().is_none() {
            let types = texts(&["string", "array", "null"]);
            for &key in &BASE_KEYS {
                allow(key, object!("type" => &types, "items" => &text));
            }
        }
        if self.is_root {
            allow("$schema", text);
            allow(DEFAULTS, object!("type" => "array"));
            allow(HYDRA, object!("type" => "object"));
        }
        let others = record.extra_values();
        let others = others.map_or(record.ignores_unknown.into(), |it| {
            self.value(it, None, &Value::default())
        });
        let mut section = object! {
            "type" => texts(&["object", "null"]),
            "properties" => properties,
            "additionalProperties" => others,
        };
        if !dotted.is_empty() {
            let keys = format!(r"^({})[.\[]", dotted.join("|"));
            section.update(object!("patternProperties" => object!(&keys => true)));
        }
        section
    }

    fn field(&mut self, field: &'static Field, default: &Value) -> Value {
        let mut form = Value::default();
        let deprecation = field.deprecated.map(|it| format!("\nDeprecated: {it}"));
        let description = doc(field).to_owned() + &deprecation.unwrap_or_default();
        describe(&mut form, description.trim());
        if field.role == Role::Computed {
            form.update(object!("readOnly" => true));
        }
        let is_hidden = |part: &Value| {
            part.is_unset() || part.is_secret() || part.as_f64().is_some_and(|it| !it.is_finite())
        };
        let can_be_shown = default.unwritable_parts().is_empty() && !default.any(&is_hidden);
        if can_be_shown && field.schema.section().is_none() && !field.schema.holds_secret() {
            form.update(object!("default" => default));
        }
        form.update(self.value(field.schema, field.range, default));
        form
    }

    fn enumeration(&mut self, enumeration: &'static Enum, default: &Value) -> Value {
        let mut spellings = Vec::new();
        for variant in enumeration.variants {
            if enumeration.is_chosen_by_name(variant) {
                spellings.append(&mut variant.spellings());
            }
        }
        let mut forms = Vec::new();
        if !spellings.is_empty() {
            forms.push(names(&spellings));
        }
        let tag = |spellings: &[&str]| match enumeration.written_tag() {
            Some(tag) => object!(tag => or_reference(names(spellings))),
            None => Value::default(),
        };
        let mut all_variants = tag(&spellings);
        for variant in enumeration.variants {
            let defaults = starting_contents(enumeration, variant, default);
            let mut properties = tag(&variant.spellings());
            let mut form = match (enumeration.contents_key(variant), variant.section()) {
                (Some(key), _) => {
                    let entry = object!(key => self.value(&variant.contents, None, &defaults));
                    if enumeration.keeps_other_variants() {
                        all_variants.update(entry);
                        continue;
                    }
                    properties.update(entry);
                    self.section(&Record::EMPTY, default, properties)
                }
                (None, Some(record)) if enumeration.written_tag().is_some() => {
                    self.section(record, &defaults, properties)
                }
                _ if variant.is_unit() && enumeration.is_chosen_by_name(variant) => continue,
                _ if variant.is_unit() => object!("enum" => vec![Value::from(None::<bool>)]),
                _ if enumeration.written_tag().is_some() => self.section(
                    &Record {
                        ignores_unknown: true,
                        ..Record::EMPTY
                    },
                    default,
                    properties,
                ),
                _ => self.record(variant.record(), &defaults),
            };
            describe(&mut form, variant.contents.doc());
            forms.push(form);
        }
        if enumeration.keeps_other_variants() {
            forms.push(self.section(&Record::EMPTY, default, all_variants));
        }
        any_of(&forms)
    }
}
