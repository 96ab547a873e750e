//! Reads back what Python's `str()` wrote.

use hyperconf_core::format::escape;
use hyperconf_core::value::python;
use hyperconf_core::{Key, Limits, Map, Node, Origin, OriginExt, Value, ValueExt, View};

/// The value, other than a string, whose `str()` is exactly `text`.
pub(super) fn read(text: &str) -> Option<Value> {
    let value = Cursor(text).value(Limits::default().nesting)?;
    (python::str(value.view()) == text).then_some(value)
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.0.strip_prefix(token);
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    fn value(&mut self, levels: usize) -> Option<Value> {
        let levels = levels.checked_sub(1)?;
        if self.eat("[") {
            let mut items = Vec::new();
            while !self.eat("]") {
                items.push(self.value(levels)?);
                self.eat(", ");
            }
            return Some(items.into());
        }
        if self.eat("{") {
            let mut entries = Map::default();
            while !self.eat("}") {
                let key = Key::from_value(self.value(levels)?).filter(|_| self.eat(": "))?;
                entries.insert(key, self.value(levels)?);
                self.eat(", ");
            }
            return Some(Value::map(entries, Origin::CODE));
        }
        if let Some(quote) = ["'", "\""].iter().find(|quote| self.eat(quote)) {
            return self.text(quote).map(Value::from);
        }
        let end = self.0.bytes().position(|byte| b",:]}".contains(&byte));
        let word;
        (word, self.0) = self.0.split_at(end.unwrap_or(self.0.len()));
        match View::of_plain(word) {
            _ if word == "None" => Some(Value::from_code(Node::Null)),
            View::Bool(_) | View::Integer(_) | View::Float(_) => {
                Some(Value::plain(word, Origin::CODE))
            }
            _ => word.parse::<f64>().ok().map(Value::from),
        }
    }

    fn text(&mut self, quote: &str) -> Option<String> {
        let mut text = String::new();
        while !self.eat(quote) {
            let first = self.0.chars().next()?;
            let (character, rest) = match &self.0[first.len_utf8()..] {
                rest if first == '\\' => escape::PYTHON.read(rest)?,
                rest => (first, rest),
            };
            text.push(character);
            self.0 = rest;
        }
        Some(text)
    }
}
