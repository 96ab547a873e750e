//! Parsing the text of an argument or a variable, once the type of its value is known.

use super::{Action, Change, History, LayerKind, Merger};
use crate::format::inline;
use crate::{Node, Origin, Problem, ProblemKind, Reader, Schema, Trail, Value, View};

type Parse = fn(&str, &Origin, &mut Reader<'_>, &Trail<'_>) -> Result<Value, Problem>;

impl Merger<'_> {
    /// Parses each argument that sets the current value. Says whether there were any.
    pub(super) fn parse_arguments(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> bool {
        let has_text = history
            .changes
            .iter()
            .any(|it| it.is_unparsed && it.is_here());
        if !has_text {
            return false;
        }
        let mut current = history.base.as_ref().map(Current::of);
        history.changes.retain_mut(|change| {
            if !change.is_here() || change.action == Action::Remove {
                return true;
            }
            if std::mem::take(&mut change.is_unparsed) {
                match self.read_argument(schema, current, change, at) {
                    Ok(value) => change.value = value,
                    Err(problem) => {
                        self.problems.push(problem.for_key(at.path()));
                        return false;
                    }
                }
            }
            if matches!(schema, Schema::Any | Schema::Opaque) {
                current = Some(Current::of(&change.value));
            }
            true
        });
        true
    }

    fn read_argument(
        &mut self,
        schema: &'static Schema,
        current: Option<Current>,
        change: &Change,
        at: &Trail<'_>,
    ) -> Result<Value, Problem> {
        let text = change.value.spelling().unwrap_or_default();
        let origin = &change.value.origin;
        let has_comma = inline::item_length(text) < text.len();
        let is_untyped = schema.is_untyped();
        let is_list = match schema {
            Schema::List(_) | Schema::Tuple(_) => true,
            Schema::Record(record) => record.section().is_none(),
            _ if is_untyped => {
                let is_spelled_so = has_comma || text.starts_with('(');
                change.action == Action::Append || (current == Some(Current::List) && is_spelled_so)
            }
            _ => false,
        };
        let openers: &[char] = match schema {
            _ if is_untyped => &['[', '{'],
            Schema::Enum(_) => &['{', '!'],
            Schema::Record(_) | Schema::Map { .. } => &['{'],
            _ => &[],
        };
        if is_list && !text.is_empty() {
            self.parse(inline::list, text, origin, at)
        } else if inline::is_quoted(text) && change.layer.kind != LayerKind::OverrideString {
            // Only the quote itself can be escaped, so that `"C:\new"` has no line break.
            let (quote, inside) = (&text[..1], &text[1..text.len() - 1]);
            let escaped = if quote == "'" { "''" } else { r#"\""# };
            Ok(Value::text(inside.replace(escaped, quote), origin.clone()))
        } else if inline::is_quoted(text) || text.starts_with(openers) {
            self.parse(inline::value, text, origin, at)
        } else if has_comma && change.layer.kind == LayerKind::OverrideString {
            let problem = Problem::syntax("expected `key=value` after the comma", origin);
            Err(problem.with_help("put a list in brackets, and text with a comma in quotes"))
        } else if has_comma && is_untyped && current == Some(Current::Number) {
            let problem = Problem::about(ProblemKind::InvalidValue, at.path(), "is one number");
            Err(problem
                .at(origin)
                .with_help("to try several values, use `--multirun`"))
        } else if matches!(schema, Schema::Text(_)) || (text.is_empty() && !is_untyped) {
            // A bare `key:` in a file changes nothing, but `key=` must not be ignored.
            Ok(Value::text(text, origin.clone()))
        } else {
            Ok(change.value.clone())
        }
    }

    pub(super) fn parse(
        &mut self,
        parse: Parse,
        text: &str,
        origin: &Origin,
        at: &Trail<'_>,
    ) -> Result<Value, Problem> {
        let mut reader = Reader {
            limits: &self.context.limits,
            lenient: false,
            problems: &mut self.problems,
        };
        parse(text, origin, &mut reader, at)
    }
}

/// What an untyped value holds so far. It decides whether `1,2` is a list, a mistake or text.
#[derive(Clone, Copy, PartialEq)]
enum Current {
    List,
    Number,
    Other,
}

impl Current {
    fn of(value: &Value) -> Self {
        match &value.node {
            Node::List(_) => Self::List,
            _ if matches!(value.view(), View::Integer(_) | View::Float(_)) => Self::Number,
            _ => Self::Other,
        }
    }
}
