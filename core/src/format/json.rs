//! Reads JSON, with comments, trailing commas and Python's floats.

use std::borrow::Cow;
use std::ops::Range;

use smol_str::SmolStr;

use super::pasted::pasted_character;
use super::{Reader, escape};
use crate::value::compact;
use crate::{Key, Map, Node, Origin, OriginExt, Problem, ProblemExt, Trail, Value, ValueExt, View};

pub(super) fn read(source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
    let mut json = Json {
        text: source.text(),
        position: 0,
        source,
        reader,
    };
    if json.peek()?.is_none() {
        return Ok(Value::plain("", source.slice(0..0)));
    }
    let root = json.value(&Trail::ROOT)?;
    match json.peek()? {
        None => Ok(root),
        Some(_) => Err(json.expected("the end of the text")),
    }
}

struct Json<'a, 'r> {
    text: &'a str,
    position: usize,
    source: &'a Origin,
    reader: &'a mut Reader<'r>,
}

impl<'a> Json<'a, '_> {
    #[inline]
    fn value(&mut self, at: &Trail<'_>) -> Result<Value, Problem> {
        let (first, start) = (self.peek()?, self.position);
        let node = match first {
            Some(b'{') => return self.object(at),
            Some(b'[') => return self.array(at),
            Some(b'"') => Node::Text(compact(&self.string()?)),
            _ => self.literal()?,
        };
        Ok(Value::new(node, self.since(start)))
    }

    fn array(&mut self, at: &Trail<'_>) -> Result<Value, Problem> {
        let start = self.open(at)?;
        let mut items = Vec::new();
        while self.peek()? != Some(b']') {
            self.count()?;
            items.push(self.value(&at.index(items.len()))?);
            self.end_item(b']')?;
        }
        self.position += 1;
        Ok(Value::list(items, self.since(start)))
    }

    fn object(&mut self, at: &Trail<'_>) -> Result<Value, Problem> {
        let start = self.open(at)?;
        let mut entries = Map::for_section();
        loop {
            let (next, key_start) = (self.peek()?, self.position);
            let key = match next {
                Some(b'"') => Key::text(compact(&self.string()?), self.since(key_start)),
                Some(b'}') => break,
                _ => return Err(self.expected("a key in double quotes, or `}`")),
            };
            if self.peek()? != Some(b':') {
                return Err(self.expected("`:`"));
            }
            self.position += 1;
            self.count()?;
            let value = self.value(&at.key(key.as_str()))?;
            self.reader.insert(&mut entries, key, value, at);
            self.end_item(b'}')?;
        }
        self.position += 1;
        let node = match boxed_float(&entries) {
            Some(number) => Node::Float(number),
            None => Node::Map(entries.trimmed().into()),
        };
        Ok(Value::new(node, self.since(start)))
    }

    /// Counts the value that comes next, and checks the limit on them.
    #[inline]
    fn count(&mut self) -> Result<(), Problem> {
        self.reader.values += 1;
        match self.reader.values > self.reader.limits.values {
            true => Err(self.reader.too_many(&self.since(self.position))),
            false => Ok(()),
        }
    }

    /// Passes a bracket, and gives its position.
    fn open(&mut self, at: &Trail<'_>) -> Result<usize, Problem> {
        let start = self.position;
        self.position += 1;
        self.reader.enter(at, &self.since(start)).map(|()| start)
    }

    #[inline]
    fn string(&mut self) -> Result<Cow<'a, str>, Problem> {
        let start = self.position + 1;
        let (mut end, mut has_escapes) = (start, false);
        loop {
            end = self.run(end, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.text.as_bytes().get(end..) {
                Some([b'"', ..]) => break,
                Some([b'\\', _, ..]) => (end, has_escapes) = (end + 2, true),
                _ => {
                    return Err(
                        self.invalid("this quote is not closed on its line", start - 1..end)
                    );
                }
            }
        }
        self.position = end + 1;
        match has_escapes {
            true => self.unescaped(start..end).map(Cow::from),
            false => Ok(self.text[start..end].into()),
        }
    }

    fn unescaped(&mut self, inside: Range<usize>) -> Result<String, Problem> {
        let text = escape::JSON
            .replace(&self.text[inside.clone()])
            .map_err(|bad| {
                let escape = inside.start + bad.start..inside.start + bad.end;
                self.invalid("this escape stands for no character", escape)
                    .with_help("for a backslash, write two")
            })?;
        self.reader
            .check_escapes(&self.source.slice(inside.start - 1..inside.end + 1));
        Ok(text)
    }

    #[inline]
    fn literal(&mut self) -> Result<Node, Problem> {
        let word = self.word();
        let node = match word {
            "null" => Node::Null,
            "true" => Node::Plain(SmolStr::new_static("true")),
            "false" => Node::Plain(SmolStr::new_static("false")),
            _ if is_number(word) => self.number(word),
            "NaN" | "-NaN" => Node::Float(f64::NAN),
            "Infinity" => Node::Float(f64::INFINITY),
            "-Infinity" => Node::Float(f64::NEG_INFINITY),
            _ => return Err(self.not_a_value()),
        };
        self.position += word.len();
        Ok(node)
    }

    #[inline]
    fn number(&mut self, word: &str) -> Node {
        // Only a long number, or one with an exponent of three digits, can be out of range.
        let may_be_huge = word.len() > 38
            || (word.len() > 4
                && word
                    .bytes()
                    .rev()
                    .skip(3)
                    .any(|it| matches!(it, b'e' | b'E')));
        if may_be_huge && matches!(View::of_plain(word), View::Text(_)) {
            let origin = self.source.slice(self.position..self.position + word.len());
            self.reader.warn(Problem::syntax(
                "this number is out of range, so it is read as text",
                &origin,
            ));
        }
        Node::Plain(compact(word))
    }

    /// The bare word or number being visited, or what was meant for one.
    fn word(&self) -> &'a str {
        let is_part =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+' | b'_');
        &self.text[self.position..self.run(self.position, is_part)]
    }

    /// Where the bytes from `start` stop passing `test`.
    fn run(&self, start: usize, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        start
            + rest
                .iter()
                .position(|&byte| !test(byte))
                .unwrap_or(rest.len())
    }

    /// Passes the comma after an item, unless the `closer` follows.
    #[inline]
    fn end_item(&mut self, closer: u8) -> Result<(), Problem> {
        match self.peek()? {
            Some(b',') => self.position += 1,
            next if next == Some(closer) => {}
            _ => return Err(self.expected(&format!("`,` or `{}`", char::from(closer)))),
        }
        Ok(())
    }

    /// Moves to the next byte that is neither space nor comment, and gives it.
    #[inline]
    fn peek(&mut self) -> Result<Option<u8>, Problem> {
        let mut position = self.position;
        let next = loop {
            match self.text.as_bytes().get(position) {
                Some(b' ' | b'\n') => position += 1,
                next => break next.copied(),
            }
        };
        self.position = position;
        match next {
            Some(..b' ' | b'/' | 0x80..) => self.peek_past_comments(),
            next => Ok(next),
        }
    }

    #[cold]
    fn peek_past_comments(&mut self) -> Result<Option<u8>, Problem> {
        loop {
            let rest = self.text[self.position..].trim_start();
            let start = self.text.len() - rest.len();
            let length = if rest.starts_with("//") {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let unclosed = || self.invalid("this comment is not closed", start..start + 2);
                comment.find("*/").ok_or_else(unclosed)? + "/**/".len()
            } else {
                self.position = start;
                return Ok(rest.bytes().next());
            };
            self.position = start + length;
        }
    }

    /// The text from `start` to the last byte that was read.
    fn since(&self, start: usize) -> Origin {
        self.source.slice(start..self.position)
    }

    #[cold]
    fn not_a_value(&self) -> Problem {
        let help = match (self.word(), self.text.as_bytes().get(self.position)) {
            ("True" | "False" | "None", _) => "JSON spells these `true`, `false` and `null`",
            (_, Some(b'0'..=b'9' | b'.' | b'-' | b'+')) => {
                "JSON spells numbers like `10`, `-0.5` and `1e-4`"
            }
            (_, Some(b'\'' | b'a'..=b'z' | b'A'..=b'Z')) => "text needs double quotes",
            _ => return self.expected("a value"),
        };
        self.expected("a value").with_help(help)
    }

    #[cold]
    fn expected(&self, what: &str) -> Problem {
        let rest = &self.text[self.position..];
        let line = rest.split('\n').next().unwrap_or_default();
        let first = line.chars().next().map_or(0, char::len_utf8);
        let length = super::inline::quoted_length(line).unwrap_or(self.word().len().max(first));
        pasted_character(self.source, self.position).unwrap_or_else(|| {
            self.invalid(
                &format!("expected {what}"),
                self.position..self.position + length,
            )
        })
    }

    #[cold]
    fn invalid(&self, reason: &str, range: Range<usize>) -> Problem {
        Problem::syntax(format!("invalid JSON: {reason}"), &self.source.slice(range))
    }
}

/// Hugging Face's `transformers` writes a float that JSON lacks as `{"__float__": "Infinity"}`.
#[inline]
fn boxed_float(entries: &Map) -> Option<f64> {
    match entries.as_slice() {
        [(key, name)] if key.is("__float__") => match name.spelling()? {
            "Infinity" => Some(f64::INFINITY),
            "-Infinity" => Some(f64::NEG_INFINITY),
            "NaN" => Some(f64::NAN),
            _ => None,
        },
        _ => None,
    }
}

/// Whether `word` follows the grammar of RFC 8259, section 6.
fn is_number(word: &str) -> bool {
    /// What follows one digit or more.
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then(|| &text[digits..])
    }
    let after_whole = match word.as_bytes() {
        [b'-', b'0', rest @ ..] | [b'0', rest @ ..] => Some(rest),
        [b'-', digits @ ..] | digits => after_digits(digits),
    };
    let after_fraction = match after_whole {
        Some([b'.', digits @ ..]) => after_digits(digits),
        rest => rest,
    };
    let after_exponent = match after_fraction {
        Some([b'e' | b'E', b'+' | b'-', digits @ ..] | [b'e' | b'E', digits @ ..]) => {
            after_digits(digits)
        }
        rest => rest,
    };
    after_exponent.is_some_and(<[u8]>::is_empty)
}
