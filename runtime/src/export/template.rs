//! A commented YAML file that loads as the defaults.

use hyperconf_core::format::Format;
use hyperconf_core::format::write::yaml;
use hyperconf_core::merge;
use hyperconf_core::origin::{Origin, printable};
use hyperconf_core::schema::{Enum, Field, Record, Role, Schema};
use hyperconf_core::value::{Key, Node, Value};

use super::outline::{describe, doc};
use super::saved;

pub(crate) fn template(schema: &'static Schema) -> String {
    let mut writer = Writer::default();
    writer.comment(schema.doc(), 0);
    let defaults = merge::defaults(schema);
    if schema.has_keys() {
        writer.contents(schema, &defaults, 0);
    }
    writer.text.trim_start().to_owned()
}

#[derive(Default)]
struct Writer {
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

    /// Writes, as comments, what `write` would.
    fn commented(&mut self, indent: usize, write: impl FnOnce(&mut Self)) {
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
        yaml::entry(&mut self.text, &Key::text(key, Origin::CODE), value, indent)
            .unwrap_or_default();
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
        for rule in record.all_rules() {
            self.comment(&format!("Rule: {rule}"), indent);
        }
        for field in record
            .keyed_fields()
            .into_iter()
            .filter(|it| it.deprecated.is_none())
        {
            if indent == 0 {
                self.text.push('\n');
            }
            self.field(field, &value[field.key], indent);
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
        if is_open && !value.is_null() {
            self.heading(key, indent);
            return self.contents(schema, value, indent + 2);
        }
        let range = field
            .range
            .map(|range| format!(", {}", range.text))
            .unwrap_or_default();
        let variable = field
            .env
            .map(|name| format!("; or set {name}"))
            .unwrap_or_default();
        self.comment(&format!("({}{range}{variable})", describe(schema)), indent);
        // A mask would demand the secret again, and some data cannot be saved: both keep their default.
        let hides_secret = !matches!(value.node, Node::Unset) && schema.holds_secret();
        match saved::part(schema, value.clone(), Some(value), Format::Yaml)
            .ok()
            .filter(|_| !hides_secret)
        {
            Some(saved) => self.line(key, &saved, indent),
            None => self.commented(indent, |writer| writer.line(key, value, indent)),
        }
        if is_open {
            self.commented(indent, |writer| {
                writer.heading(key, indent);
                writer.contents(schema, &merge::defaults(schema.core()), indent + 2);
            });
        }
    }

    fn variants(&mut self, enumeration: &'static Enum, value: &Value, indent: usize) {
        let chosen = value[enumeration.tag]
            .spelling()
            .and_then(|name| enumeration.find_exactly(name));
        let write = |writer: &mut Self, index: usize, value: Option<&Value>| {
            let variant = &enumeration.variants[index];
            writer.comment(variant.contents.doc(), indent);
            writer.line(enumeration.tag, &variant.key.into(), indent);
            let key = enumeration
                .contents_key(variant)
                .filter(|_| !variant.is_unit());
            let own = value.map(|value| key.map_or(value, |key| &value[key]).clone());
            let contents = own.unwrap_or_else(|| merge::defaults(&variant.contents));
            match (key, variant.record().section()) {
                (None, Some(record)) => writer.fields(record, &contents, indent),
                (Some(key), Some(record)) => {
                    writer.heading(key, indent);
                    writer.fields(record, &contents, indent + 2);
                }
                // Left out, contents with no keys keep their default.
                (key, None) => writer.commented(indent, |it| {
                    it.line(key.unwrap_or(Enum::VALUE), &contents, indent)
                }),
            }
        };
        match chosen {
            Some(index) => write(self, index, Some(value)),
            None => self.line(
                enumeration.tag,
                &Value::new(Node::Unset, Origin::CODE),
                indent,
            ),
        }
        for index in (0..enumeration.variants.len()).filter(|&index| Some(index) != chosen) {
            self.comment("Or:", indent);
            self.commented(indent, |writer| write(writer, index, None));
        }
    }
}
