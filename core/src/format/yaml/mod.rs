//! Reads YAML. The parser's API moves fast, so only this module knows it.

mod anchors;
mod mistakes;
mod tags;

use granit_parser::{ErrorKind, Event, Parser, ScanError, Span, StrInput, Tag};

use self::anchors::{Anchors, Size};
use super::Reader;
use super::escape::BACKSLASH_HELP;
use crate::value::compact;
use crate::{Key, Map, Node, Origin, OriginExt, Problem, ProblemExt, Trail, Value, ValueExt};

pub(super) fn read(source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        emit_comments: false,
        flow_nesting_limit: reader.limits.nesting.saturating_add(1),
        block_nesting_limit: reader.limits.nesting.saturating_add(1),
    };
    let mut yaml = Yaml {
        events: Parser::new_from_str_with_options(source.text(), options),
        source,
        anchors: Anchors::new(reader.limits),
        reader,
        end: 0,
        brackets: Vec::new(),
    };
    yaml.stream()
}

struct Yaml<'a, 'r> {
    events: Parser<'a, StrInput<'a>>,
    source: &'a Origin,
    reader: &'a mut Reader<'r>,
    anchors: Anchors,
    /// Where the last value ended. A block's own end lies past its trailing comments.
    end: usize,
    /// Where each `[` and `{` that is still open stands.
    brackets: Vec<usize>,
}

impl<'a> Yaml<'a, '_> {
    fn stream(&mut self) -> Result<Value, Problem> {
        let mut root = Value::plain("", self.source.slice(0..0));
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root),
                (event, range) if event.is_node() => {
                    let (value, _) = self.node(event, range, &Trail::ROOT)?;
                    mistakes::check_root(&value)?;
                    if root.is_blank() {
                        root = value;
                    } else if !value.is_blank() {
                        let problem = Problem::syntax("a second YAML document", &value.origin);
                        return Err(problem.with_help("a config is one document; remove the `---`"));
                    }
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Result<(Event<'a>, Bytes), Problem> {
        match self.events.next() {
            Some(Ok((event, span))) => Ok((event, bytes(&span))),
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => {
                let origin = self.source.slice(self.end..self.end);
                Err(Problem::syntax(
                    "invalid YAML: the text ends early",
                    &origin,
                ))
            }
        }
    }

    #[cold]
    fn syntax_error(&self, error: &ScanError) -> Problem {
        let offset = error.marker().byte_offset().unwrap_or(self.end);
        let origin = self.source.slice(offset..offset);
        if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
            return Problem::too_deep(self.reader.limits.nesting, &origin);
        }
        if let Some(mistake) = mistakes::near(self.source, offset) {
            return mistake;
        }
        let is_escape = error.info().contains("escape") || error.info().contains("hexadecimal");
        let problem = Problem::syntax(format!("invalid YAML: {}", error.info()), &origin)
            .maybe_help(is_escape.then_some(BACKSLASH_HELP));
        match self
            .brackets
            .last()
            .map(|&at| self.source.slice(at..at + 1))
        {
            Some(bracket) => {
                problem.note_at(format!("a `{}` is still open", bracket.text()), &bracket)
            }
            None => problem,
        }
    }

    fn node(
        &mut self,
        event: Event<'a>,
        range: Bytes,
        at: &Trail<'_>,
    ) -> Result<WithSize, Problem> {
        let start = range.start;
        let origin = self.source.slice(range.clone());
        let ((value, size), anchor, tag) = match event {
            Event::Alias { anchor_id, .. } => {
                self.end = range.end;
                return self.anchors.expand(anchor_id, &origin, at);
            }
            Event::Scalar {
                value: text,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let size = Size::of_scalar(&text);
                let value = if style.is_omitted() {
                    Value::plain("", self.source.slice(start..start))
                } else if style.is_plain() {
                    self.end = range.end;
                    mistakes::check_plain(self.source, range, &text)?;
                    Value::plain(compact(&text), origin)
                } else {
                    self.end = range.end;
                    self.reader.check_escapes(&origin);
                    Value::text(text, origin)
                };
                ((value, size), anchor_id, tag)
            }
            Event::SequenceStart { anchor_id, tag, .. } => {
                self.open(&origin, start, at)?;
                (self.list(start, at)?, anchor_id, tag)
            }
            Event::MappingStart { anchor_id, tag, .. } => {
                self.open(&origin, start, at)?;
                (self.map(start, at)?, anchor_id, tag)
            }
            _ => return Err(Problem::syntax("invalid YAML: expected a value", &origin)),
        };
        let value = match tag {
            Some(tag) => tags::apply(&name(&tag), value)?,
            None => value,
        };
        self.reader.count(&value)?;
        self.anchors.define(anchor, &value, size);
        Ok((value, size))
    }

    fn list(&mut self, start: usize, at: &Trail<'_>) -> Result<WithSize, Problem> {
        let mut items = Vec::new();
        let mut size = Size::EMPTY_COLLECTION;
        loop {
            let (event, range) = self.next()?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok((Value::list(items, self.close(start, range)), size));
            }
            let (item, item_size) = self.node(event, range, &at.index(items.len()))?;
            size.add_child(item_size);
            items.push(item);
        }
    }

    fn map(&mut self, start: usize, at: &Trail<'_>) -> Result<WithSize, Problem> {
        let (mut inherited, mut own) = (Map::default(), Map::for_section());
        let mut size = Size::EMPTY_COLLECTION;
        let origin = loop {
            let (event, range) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break self.close(start, range);
            }
            let key = self.key(event, range, &at.index(own.len()))?;
            let is_merge = key.plain && key.as_str() == "<<";
            let (event, range) = self.next()?;
            let (mut value, value_size) = self.node(event, range, &at.key(key.as_str()))?;
            mistakes::check_entry(self.source, &key, &value)?;
            size.add_child(value_size.under(key.as_str()));
            if is_merge {
                inherit(&mut inherited, value)?;
                continue;
            }
            if value.is_blank() {
                value.origin = key.origin.clone();
            }
            self.reader.insert(&mut own, key, value, at);
        };
        if !inherited.is_empty() {
            inherited.extend(own);
            own = inherited;
        }
        Ok((Value::map(own.trimmed(), origin), size))
    }

    #[inline]
    fn key(&mut self, event: Event<'a>, range: Bytes, at: &Trail<'_>) -> Result<Key, Problem> {
        match &event {
            // Nearly every key is a bare word, which needs none of the checks on a value.
            Event::Scalar {
                value: word,
                style,
                anchor_id: 0,
                tag: None,
                ..
            } if style.is_plain() && !style.is_omitted() && word.is_ascii() => {
                self.end = range.end;
                Ok(Key::plain(compact(word), self.source.slice(range)))
            }
            _ => into_key(self.node(event, range, at)?.0),
        }
    }

    fn open(&mut self, opener: &Origin, start: usize, at: &Trail<'_>) -> Result<(), Problem> {
        if matches!(opener.text(), "[" | "{") {
            self.brackets.push(start);
        }
        self.reader.enter(at, opener)
    }

    fn close(&mut self, start: usize, closer: Bytes) -> Origin {
        if self.brackets.pop_if(|opener| *opener == start).is_some() {
            self.end = closer.end;
        }
        self.source.slice(start..self.end)
    }
}

type Bytes = std::ops::Range<usize>;
type WithSize = (Value, Size);

fn bytes(span: &Span) -> Bytes {
    span.byte_range().unwrap_or_default()
}

/// A tag as people write it: `!!float`, `!CosineDecay` or `!<uri>`.
fn name(tag: &Tag) -> String {
    let full = [tag.handle(), tag.suffix()].concat();
    match full.strip_prefix("tag:yaml.org,2002:") {
        Some(standard) => format!("!!{standard}"),
        None if full.starts_with('!') => full,
        None => format!("!<{full}>"),
    }
}

fn into_key(value: Value) -> Result<Key, Problem> {
    let origin = value.origin.clone();
    let is_tagged = value.tag.is_some();
    Key::from_value(value)
        .filter(|_| !is_tagged)
        .ok_or_else(|| {
            let problem = Problem::syntax("a key must be text or a number", &origin);
            let is_template = origin.text().starts_with('{');
            problem.maybe_help(is_template.then_some("quote a `{{template}}` to keep it as text"))
        })
}

/// Adds the maps of a `<<` key. Of a list of them the first wins, as in PyYAML.
fn inherit(inherited: &mut Map, value: Value) -> Result<(), Problem> {
    let sources = match value.node {
        Node::List(_) => value.into_items(),
        _ => vec![value],
    };
    for source in sources.into_iter().rev() {
        if !source.is_map() {
            let message = "`<<` takes a map or a list of maps";
            return Err(Problem::syntax(message, &source.origin));
        }
        inherited.extend(source.into_entries());
    }
    Ok(())
}
