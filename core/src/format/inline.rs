//! Values as they are typed in an argument: `[1,2]`, `{a:1}`, `(60000, 80000)`, `'a,b'`.
//!
//! This is close to YAML's flow style, but YAML reads Hydra's `{a:1}` as a key
//! with no value, cannot hold `${a}` in a list, and folds line breaks in quotes.

use super::{Reader, escape};
use crate::{Key, Map, Origin, OriginExt, Problem, ProblemExt, Trail, Value, ValueExt};

/// Reads all of `text` as one value.
pub fn value(
    text: &str,
    origin: &Origin,
    reader: &mut Reader<'_>,
    at: &Trail<'_>,
) -> Result<Value, Problem> {
    let mut inline = Inline::new(text, origin, reader);
    let value = inline.value(at)?;
    inline.finish(value)
}

/// Reads `a,b`, `(a, b)` or `[a, b]` as a list.
pub(crate) fn list(
    text: &str,
    origin: &Origin,
    reader: &mut Reader<'_>,
    at: &Trail<'_>,
) -> Result<Value, Problem> {
    let mut inline = Inline::new(text, origin, reader);
    inline.has_tuples = true;
    let is_bracketed = text.trim_start().starts_with(['[', '(']) && item_length(text) == text.len();
    let list = if is_bracketed {
        inline.value(at)?
    } else {
        Value::list(inline.items(None, at)?, origin.clone())
    };
    inline.finish(list)
}

/// Whether all of `text` is one quoted string.
pub fn is_quoted(text: &str) -> bool {
    quoted_length(text) == Some(text.len())
}

/// The length of the quoted string that `text` starts with.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|byte| matches!(byte, b'"' | b'\''))?;
    let mut at = 1;
    loop {
        match (*bytes.get(at)?, quote) {
            (b'\\', b'"') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (byte, _) if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length of `text` up to its first comma outside brackets and quotes.
pub fn item_length(text: &str) -> usize {
    length_until(text, b",")
}

/// The length of `text` up to the first of `stops` outside brackets and quotes.
pub fn length_until(text: &str, stops: &[u8]) -> usize {
    let bytes = text.as_bytes();
    let (mut at, mut depth, mut value_may_start) = (0, 0_usize, true);
    let mut has_escapes = true;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            _ if depth == 0 && stops.contains(&byte) => break,
            // In `C:\a\,D:\b`, a backslash ends a folder's name.
            b':' if bytes.get(at + 1) == Some(&b'\\') => has_escapes = false,
            b'\\' if has_escapes && bytes.get(at + 1).is_some_and(|next| b",\\".contains(next)) => {
                at += 1
            }
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            // An apostrophe inside a word opens nothing.
            b'"' | b'\'' if value_may_start => match quoted_length(&text[at..]) {
                Some(length) => at += length - 1,
                None => return bytes.len(),
            },
            _ => {}
        }
        value_may_start =
            matches!(byte, b'[' | b'{' | b'(' | b',' | b':') || (value_may_start && byte == b' ');
        at += 1;
    }
    at
}

struct Inline<'a, 'r> {
    text: &'a str,
    origin: &'a Origin,
    reader: &'a mut Reader<'r>,
    position: usize,
    /// Whether parentheses make a list. If not, they are text, as in YAML.
    has_tuples: bool,
}

impl<'a, 'r> Inline<'a, 'r> {
    fn new(text: &'a str, origin: &'a Origin, reader: &'a mut Reader<'r>) -> Self {
        Self {
            text,
            origin,
            reader,
            position: 0,
            has_tuples: false,
        }
    }

    /// What is left to read, less its leading spaces.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.rest().starts_with(wanted);
        self.position += usize::from(found);
        found
    }

    fn since(&self, start: usize) -> Origin {
        // Text that was unquoted or unescaped no longer lines up with its source.
        if self.origin.text().len() == self.text.len() {
            self.origin.slice(start..self.position)
        } else {
            self.origin.clone()
        }
    }

    fn expected(&self, what: &str) -> Problem {
        Problem::syntax(format!("expected {what}"), &self.since(self.position))
    }

    fn finish(mut self, value: Value) -> Result<Value, Problem> {
        if self.rest().is_empty() {
            return Ok(value);
        }
        Err(self
            .expected("the value to end")
            .with_help("quote it if it is text"))
    }

    fn value(&mut self, at: &Trail<'_>) -> Result<Value, Problem> {
        let rest = self.rest();
        let start = self.position;
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        if let Some(name) = rest.strip_prefix('!').filter(|it| it.starts_with(is_name)) {
            let tag = &rest[..=name.find(|c| !is_name(c)).unwrap_or(name.len())];
            self.position += tag.len();
            let mut value = self.untagged(at)?;
            value.tag = Some(tag.to_owned().into());
            value.origin = self.since(start);
            return Ok(value);
        }
        self.untagged(at)
    }

    fn untagged(&mut self, at: &Trail<'_>) -> Result<Value, Problem> {
        let opener = self.rest().chars().next();
        let start = self.position;
        let closer = match opener {
            Some('[') => ']',
            Some('{') => '}',
            Some('(') if self.has_tuples => ')',
            _ => return self.scalar(b",]})"),
        };
        self.position += 1;
        self.reader.enter(at, &self.since(start))?;
        Ok(if closer == '}' {
            Value::map(self.entries(at)?, self.since(start))
        } else {
            Value::list(self.items(Some(closer), at)?, self.since(start))
        })
    }

    fn items(&mut self, closer: Option<char>, at: &Trail<'_>) -> Result<Vec<Value>, Problem> {
        let mut items = Vec::new();
        while !self.closes(closer) {
            let item = self.value(&at.index(items.len()))?;
            if item.is_blank() {
                return Err(self.expected("a value"));
            }
            self.reader.count(&item)?;
            items.push(item);
            if self.ends_after_item(closer)? {
                break;
            }
        }
        Ok(items)
    }

    fn entries(&mut self, at: &Trail<'_>) -> Result<Map, Problem> {
        let mut entries = Map::default();
        while !self.closes(Some('}')) {
            let key = Some(self.scalar(b":,}")?).filter(|key| !key.is_blank());
            let key = key.and_then(Key::from_value);
            let Some(key) = key.filter(|_| self.eat(':')) else {
                return Err(self.expected("`key: value`"));
            };
            let value = self.value(&at.key(key.as_str()))?;
            self.reader.count(&value)?;
            self.reader.insert(&mut entries, key, value, at);
            if self.ends_after_item(Some('}'))? {
                break;
            }
        }
        Ok(entries)
    }

    fn closes(&mut self, closer: Option<char>) -> bool {
        match closer {
            Some(closer) => self.eat(closer),
            None => self.rest().is_empty(),
        }
    }

    fn ends_after_item(&mut self, closer: Option<char>) -> Result<bool, Problem> {
        if self.eat(',') {
            Ok(false)
        } else if self.closes(closer) {
            Ok(true)
        } else {
            Err(self.expected(&closer.map_or("`,`".to_owned(), |it| format!("`,` or `{it}`"))))
        }
    }

    fn scalar(&mut self, stops: &[u8]) -> Result<Value, Problem> {
        let rest = self.rest();
        let start = self.position;
        if !rest.starts_with(['"', '\'']) {
            let text = rest[..length_until(rest, stops)].trim_end();
            self.position += text.len();
            return Ok(
                match text.contains('\\') && self.origin.argument().is_some() {
                    true => Value::text(escape::in_argument(text), self.since(start)),
                    false => Value::plain(text, self.since(start)),
                },
            );
        }
        let Some(length) = quoted_length(rest) else {
            self.position = self.text.len();
            return Err(self.expected("a closing quote"));
        };
        self.position += length;
        let origin = self.since(start);
        if self.has_tuples || length < self.text.len() {
            return Ok(Value::text(
                unquoted_item(&rest[..length], &origin)?,
                origin,
            ));
        }
        let text = unquote(rest).ok_or_else(|| {
            Problem::syntax("unknown escape in double quotes", &origin)
                .with_help("double the backslash, or use single quotes")
        })?;
        self.reader.check_escapes(&origin);
        Ok(Value::text(text, origin))
    }
}

/// An item of a list or a map. In double quotes JSON's escapes count, unless the text is a path or a pattern such as `\d+`.
fn unquoted_item(quoted: &str, origin: &Origin) -> Result<String, Problem> {
    let (inside, has_escapes) = (&quoted[1..quoted.len() - 1], quoted.starts_with('"'));
    match unquote(quoted).filter(|_| !has_escapes || !escape::is_windows_path(inside)) {
        None => Ok(inside.replace(r#"\""#, "\"")),
        Some(_)
            if has_escapes && escape::has_letter_escape(inside) && inside.find('\\') > Some(1) =>
        {
            Err(escape::misread_path(origin))
        }
        Some(text) => Ok(text),
    }
}

/// The text inside a quoted string, unless it has an unknown escape.
pub(crate) fn unquote(quoted: &str) -> Option<String> {
    let inside = quoted.get(1..quoted.len().checked_sub(1)?)?;
    if quoted.starts_with('\'') {
        return Some(inside.replace("''", "'"));
    }
    escape::ARGUMENT.replace(inside).ok()
}
