//! Reads back what Python's `str()` wrote.

use hyperconf_core::format::escape;
use hyperconf_core::value::python;
use hyperconf_core::{Key, Limits, Map, Node, Value, View};

/// The value whose `str()` is exactly `text`, if there is one other than the text itself.
pub(super) fn read(text: &str) -> Option<Value> {
    let value = Cursor(text).value(Limits::default().nesting)?;
    (python::str(value.view()) == text).then_some(value)
}

struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0
            .strip_prefix(token)
            .map(|rest| self.0 = rest)
            .is_some()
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
            return Some(Value::from_code(Node::Map(entries.into())));
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            return self.text(quote).map(Value::from);
        }
        let word;
        (word, self.0) = self
            .0
            .split_at(self.0.find([',', ':', ']', '}']).unwrap_or(self.0.len()));
        match View::of_plain(word) {
            _ if word == "None" => Some(Value::from_code(Node::Null)),
            View::Bool(_) | View::Integer(_) | View::Float(_) => {
                Some(Value::from_code(Node::Plain(word.into())))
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
