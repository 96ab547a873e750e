//! Reads TOML.

use std::ops::Range;

use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::Reader;
use super::escape::BACKSLASH_HELP;
use super::pasted::pasted_character;
use crate::value::number;
use crate::{Key, Map, Node, Origin, OriginExt, Problem, ProblemExt, Trail, Value, ValueExt, View};

pub(super) fn read(source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
    check_size(source, reader)?;
    let mut toml = Toml {
        source,
        reader,
        renamed: Vec::new(),
    };
    match DeTable::parse(source.text()) {
        Ok(table) => return toml.table(table.into_inner(), source.clone(), &Trail::ROOT),
        Err(error) if error.message() != DUPLICATE => return Err(toml.syntax_error(&error)),
        Err(_) => {}
    }
    let (_, errors) = DeTable::parse_recoverable(source.text());

    if let Some(error) = errors.iter().find(|it| it.message() != DUPLICATE) {
        return Err(toml.syntax_error(error));
    }
    // The parser drops a duplicate key, and does not say where the first one was. So each
    // duplicate is renamed and the text parsed again, to treat duplicates as in other formats.
    let text = toml.rename(errors.iter().filter_map(toml::de::Error::span).collect());
    let table = DeTable::parse(&text).map_err(|error| toml.syntax_error(&error))?;
    toml.table(table.into_inner(), source.clone(), &Trail::ROOT)
}

/// The parser builds all of its own tree before we see any, so the text is measured first.
fn check_size(source: &Origin, reader: &mut Reader<'_>) -> Result<(), Problem> {
    // In eighths of a value, by the memory that each token leads to.
    let mut size = reader.values * 8;
    for token in Source::new(source.text()).lex() {
        size += match token.kind() {
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket | TokenKind::Dot => 24,
            TokenKind::Whitespace | TokenKind::Newline | TokenKind::Comment => 2,
            TokenKind::Equals | TokenKind::Comma => 2,
            _ => 6,
        };
        if size / 8 > reader.limits.values {
            return Err(reader.too_many(&source.slice(token.span().start()..token.span().end())));
        }
    }
    reader.values = size / 8;
    Ok(())
}

const DUPLICATE: &str = "duplicate key";

struct Toml<'a, 'r> {
    source: &'a Origin,
    reader: &'a mut Reader<'r>,
    /// For each renamed key: its bytes in the parsed text, and in the source.
    renamed: Vec<(Range<usize>, Range<usize>)>,
}

impl Toml<'_, '_> {
    fn rename(&mut self, mut keys: Vec<Range<usize>>) -> String {
        crate::sort::by(&mut keys, &|a, b| a.start.cmp(&b.start));
        keys.dedup();
        let source = self.source.text();
        let (mut text, mut copied) = (String::new(), 0);
        for key in keys {
            text.push_str(source.get(copied..key.start).unwrap_or_default());
            let start = text.len();
            text.push_str(&format!(r#""\u0000{start}""#));
            copied = key.end;
            self.renamed.push((start..text.len(), key));
        }
        text + source.get(copied..).unwrap_or_default()
    }

    fn origin(&self, span: Range<usize>) -> Origin {
        let in_source = |offset: usize| {
            let passed = self.renamed.partition_point(|(key, _)| key.end <= offset);
            let last = self.renamed[..passed].last();
            last.map_or(offset, |(parsed, source)| offset - parsed.end + source.end)
        };
        self.source
            .slice(in_source(span.start)..in_source(span.end))
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Problem {
        let origin = self.origin(error.span().unwrap_or_default());
        let offset = origin.span().map_or(0, |(_, range)| range.start);
        if error.message().contains("recurs") {
            let message = "nesting is deeper than TOML's limit of 80 levels";
            return Problem::limit(message).at(&origin);
        }
        let before = self.source.text().get(..offset).unwrap_or_default();
        let is_escape = before
            .trim_end_matches(char::is_alphanumeric)
            .ends_with('\\');
        pasted_character(self.source, offset).unwrap_or_else(|| {
            Problem::syntax(format!("invalid TOML: {}", error.message()), &origin)
                .maybe_help(is_escape.then_some(BACKSLASH_HELP))
        })
    }

    fn table(
        &mut self,
        table: DeTable<'_>,
        origin: Origin,
        at: &Trail<'_>,
    ) -> Result<Value, Problem> {
        self.reader.enter(at, &origin)?;
        let mut entries: Map = Map::with_capacity(table.len());
        for (name, value) in table {
            let key = self.key(name.span(), name.into_inner().into_owned());
            let value = self.value(value.span(), value.into_inner(), &at.key(key.as_str()))?;
            // The parser has put later headers into the first table, so a second table cannot replace it.
            if let Some((first, old)) = entries.entry(key.as_str())
                && (old.is_map() || value.is_map())
            {
                let path = at.key(key.as_str()).path();
                return Err(Problem::duplicate_key(path, &first.origin, &key.origin));
            }
            self.reader.insert(&mut entries, key, value, at);
        }
        Ok(Value::map(entries, origin))
    }

    fn key(&self, span: Range<usize>, name: String) -> Key {
        let origin = self.origin(span.clone());
        let starts_here = |(parsed, _): &(Range<usize>, _)| parsed.start.cmp(&span.start);
        if self.renamed.binary_search_by(starts_here).is_err() {
            return Key::text(name, origin);
        }
        let name = match DeValue::parse(origin.text()).map(toml::Spanned::into_inner) {
            Ok(DeValue::String(unquoted)) => unquoted.into_owned(),
            _ => origin.text().to_owned(),
        };
        Key::text(name, origin)
    }

    fn value(
        &mut self,
        span: Range<usize>,
        value: DeValue<'_>,
        at: &Trail<'_>,
    ) -> Result<Value, Problem> {
        let origin = self.origin(span);
        let node = match value {
            DeValue::String(text) => {
                self.reader.check_escapes(&origin);
                Node::Text(text.into())
            }
            DeValue::Boolean(flag) => Node::Plain(flag.to_string().into()),
            DeValue::Datetime(_) => Node::Text(origin.text().into()),
            // YAML, whose rules type an unquoted scalar, has no `0o17`, `inf` or `1e1_0`.
            DeValue::Integer(digits) if digits.radix() == 8 => {
                let whole = number::integer(origin.text());
                Node::Plain(whole.map_or(digits.to_string(), |it| it.to_string()).into())
            }
            DeValue::Integer(_) => Node::Plain(origin.text().into()),
            DeValue::Float(digits) => match number::float::<f64>(digits.as_str()) {
                Ok(special) if !special.is_finite() => Node::Float(special),
                _ => Node::Plain(digits.as_str().into()),
            },
            DeValue::Table(table) => return self.table(table, origin, at),
            DeValue::Array(array) => {
                self.reader.enter(at, &origin)?;
                let mut items = Vec::with_capacity(array.len());
                for item in array {
                    let at = at.index(items.len());
                    items.push(self.value(item.span(), item.into_inner(), &at)?);
                }
                return Ok(Value::list(items, origin));
            }
        };
        // The parser leaves it to us to refuse `0x` and `1e400`.
        if matches!(&node, Node::Plain(digits) if matches!(View::of_plain(digits), View::Text(_))) {
            return Err(Problem::syntax(
                "invalid TOML: this number is malformed or out of range",
                &origin,
            ));
        }
        Ok(Value::new(node, origin))
    }
}
