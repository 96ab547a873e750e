//! A commented YAML file that loads as the defaults.

use hyperconf_core::format::write::yaml;
use hyperconf_core::schema::VERSION;
use hyperconf_core::{
    Enum, Field, Key, Node, Origin, OriginExt, Record, Role, Schema, Setting, Value, ValueExt,
    Variant, merge, printable,
};

use super::outline::{describe, doc, starting_contents};
use super::saved::{self, Target};

/// A commented YAML file with every key of `T`, which loads as its defaults. It is what `--template` prints.
///
/// It needs the feature `cli`. A required value is written as `???`.
///
/// ```
/// #[derive(hyperconf::Config)]
/// struct Train {
///     /// Peak learning rate.
///     #[config(default = 0.1)]
///     lr: f64,
/// }
///
/// assert_eq!(hyperconf::template::<Train>(), "# Peak learning rate.\n# (number)\nlr: 0.1\n");
/// ```
pub fn template<T: Setting>() -> String {
    of_schema(T::SCHEMA)
}

fn of_schema(schema: &'static Schema) -> String {
    let mut writer = Writer {
        text: String::new(),
        open: Vec::new(),
        target: Target::file_of(schema),
    };
    writer.comment(schema.doc(), 0);
    let defaults = merge::defaults(schema);
    if schema.has_keys() {
        writer.contents(schema, &defaults, 0);
    }
    writer.text.trim_start().to_owned()
}

struct Writer {
    target: Target,
    text: String,
    /// The types being written, so that a recursive one is opened once.
    open: Vec<&'static str>,
}

impl Writer {
    fn comment(&mut self, text: &str, indent: usize) {
        for line in text.lines() {
            self.text += format!("{:indent$}# {}", "", printable(line)).trim_end();
            self.text.push('\n');
        }
    }

    /// Runs `write`, and turns the lines that it writes into comments.
    fn commented(&mut self, indent: usize, write: &dyn Fn(&mut Self)) {
        let start = self.text.len();
        write(self);
        let lines = self.text.split_off(start);
        for line in lines.lines().filter(|line| !line.is_empty()) {
            self.comment(line.get(indent..).unwrap_or_default(), indent);
        }
    }

    fn line(&mut self, key: &'static str, value: &Value, indent: usize) {
        self.text += &" ".repeat(indent);
        // Writing to a string cannot fail.
        let _ = yaml::entry(&mut self.text, &Key::text(key, Origin::CODE), value, indent);
    }

    /// Writes `key:`, with nothing after it.
    fn heading(&mut self, key: &'static str, indent: usize) {
        self.line(key, &Value::default(), indent);
        self.text.truncate(self.text.len() - " {}\n".len());
        self.text.push('\n');
    }

    fn contents(&mut self, schema: &'static Schema, value: &Value, indent: usize) {
        self.open.push(schema.name());
        match schema.core() {
            Schema::Enum(enumeration) => self.variants(enumeration, value, indent),
            Schema::Record(record) => self.fields(record, value, indent),
            _ => {}
        }
        self.open.pop();
    }

    fn fields(&mut self, record: &'static Record, value: &Value, indent: usize) {
        if let Some(version) = record.version() {
            self.line(VERSION, &version.into(), indent);
        }
        for rule in record.all_rules() {
            self.comment(&format!("Rule: {rule}"), indent);
        }
        for field in record.keyed_fields() {
            if field.deprecated.is_some() {
                continue;
            } else if indent == 0 {
                self.text.push('\n');
            }
            self.field(field, &value[field.key], indent);
        }
        if let Some(rest) = record.rest().filter(|rest| rest.schema.has_keys()) {
            self.contents(rest.schema, value, indent);
        }
    }

    fn field(&mut self, field: &'static Field, value: &Value, indent: usize) {
        let (key, schema) = (field.key, field.schema);
        self.comment(doc(field), indent);
        if let Some(formula) = field.formula.filter(|_| field.role == Role::Computed) {
            return self.comment(&format!("{key} is computed: {}", formula.text), indent);
        }
        let is_open =
            schema.has_keys() && !schema.is_secret() && !self.open.contains(&schema.name());
        let is_keyed = schema.as_enum().is_some_and(Enum::is_named_by_key);
        if is_open && !value.is_null() && (!is_keyed || value.is_map()) {
            self.heading(key, indent);
            return self.contents(schema, value, indent + 2);
        }
        let mut about = describe(schema);
        if let Some(range) = field.range {
            about += &format!(", {}", range.text);
        }
        if let Some(variable) = field.env {
            about += &format!("; or set {variable}");
        }
        self.comment(&format!("({about})"), indent);
        // A secret's mask would make it required, and some data cannot be saved. Both are commented out.
        let hides_secret = !value.is_unset() && schema.holds_secret();
        // So is a missing value where `???` would be text, or would take the default away.
        let takes_marker = !field.may_be_left_out
            && !field.verbatim
            && (self.target != Target::SerdeFile || !schema.may_be_text());
        match saved::part(schema, value.clone(), Some(value), Some(field), self.target) {
            Ok(saved) if !hides_secret && (takes_marker || !value.is_unset()) => {
                self.line(key, &saved, indent)
            }
            _ => self.commented(indent, &|writer| writer.line(key, value, indent)),
        }
        if is_open {
            self.commented(indent, &|writer| {
                writer.heading(key, indent);
                writer.contents(schema, &merge::defaults(schema.core()), indent + 2);
            });
        }
    }

    /// Writes the chosen variant, and then each of the others as comments.
    fn variants(&mut self, enumeration: &'static Enum, value: &Value, indent: usize) {
        let chosen = enumeration.variant_of(value);
        match chosen {
            Some(variant) => self.variant(enumeration, variant, value, indent),
            None if enumeration.is_named_by_key() => {}
            None => self.line(enumeration.tag, &Value::from_code(Node::Unset), indent),
        }
        for variant in enumeration.variants {
            if chosen.is_none_or(|it| it.key != variant.key) {
                self.comment("Or:", indent);
                let write = |it: &mut Self| it.variant(enumeration, variant, value, indent);
                self.commented(indent, &write);
            }
        }
    }

    fn variant(
        &mut self,
        enumeration: &Enum,
        variant: &'static Variant,
        value: &Value,
        indent: usize,
    ) {
        self.comment(variant.contents.doc(), indent);
        match enumeration.written_tag() {
            Some(tag) => self.line(tag, &variant.key.into(), indent),
            None if variant.is_unit() => {
                self.line(variant.key, &Value::from_code(Node::Null), indent)
            }
            None => {}
        }
        let contents = starting_contents(enumeration, variant, value);
        let key = enumeration.contents_key(variant);
        match (key, variant.section()) {
            (Some(_), _) if variant.is_unit() => {}
            (None, Some(record)) => self.fields(record, &contents, indent),
            (Some(key), Some(record)) => {
                self.heading(key, indent);
                self.fields(record, &contents, indent + 2);
            }
            (Some(key), None) if enumeration.is_named_by_key() => self.line(key, &contents, indent),
            // Contents with no keys keep their default if they are left out.
            (Some(key), None) => self.commented(indent, &|it| it.line(key, &contents, indent)),
            (None, None) => {}
        }
    }
}
