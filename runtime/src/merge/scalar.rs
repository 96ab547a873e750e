//! Single values, and the text of arguments.

use super::{Action, Change, History, Merger, Voice, unset};
use crate::error::{Problem, ProblemKind};
use crate::format::{Reader, inline};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Layout, Schema, TextType};
use crate::value::{Node, Value, View};

type Parse = fn(&str, &Origin, &mut Reader<'_>, &Trail<'_>) -> Result<Value, Problem>;

impl Merger<'_> {
    pub(super) fn scalar(
        &mut self,
        schema: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        let mut winner: Option<Change> = None;
        for change in history.changes {
            if !change.sets_here() {
                self.refuse(&change, "a single value", at);
                continue;
            }
            self.refuse_tag(&change.value, at);
            if let Some(earlier) = &winner {
                self.refuse_repeat(earlier, &change, at);
            }
            winner = Some(change);
        }
        match (winner, schema) {
            (None, _) => history.base.unwrap_or_else(|| unset(Origin::DEFAULT)),
            (Some(change), Schema::Text(kind @ (TextType::Expanded | TextType::Resolved))) => {
                self.path(*kind, change.value, at)
            }
            // A reference to it then finds text, so `1.10` does not become `1.1`.
            (Some(Change { mut value, .. }), Schema::Text(_))
                if self.references.is_some() && !value.is_null() =>
            {
                if let Node::Plain(text) = value.node {
                    value.node = Node::Text(text);
                }
                value
            }
            (Some(change), _) => change.value,
        }
    }

    /// Refuses one document setting a value twice, as an alias or a dotted key lets it.
    pub(super) fn refuse_repeat(&mut self, earlier: &Change, later: &Change, at: &Trail<'_>) {
        if earlier.layer.rank != later.layer.rank || later.layer.is_argument() {
            return;
        }
        let problem = Problem::duplicate_key(at.path(), &earlier.key, &later.key);
        self.unknown(problem);
    }

    /// Reads the text of each argument, now that its type is known. Says whether there were any.
    pub(super) fn interpret(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> bool {
        let has_text = history.changes.iter().any(|it| it.raw && it.is_here());
        if !has_text {
            return false;
        }
        let mut current = history.base.as_ref().map(Shape::of);
        history.changes.retain_mut(|change| {
            if !change.is_here() || change.action == Action::Remove {
                return true;
            }
            if std::mem::take(&mut change.raw) {
                match self.read_argument(schema, current, change, at) {
                    Ok(value) => change.value = value,
                    Err(problem) => {
                        self.problems.push(problem.for_key(at.path()));
                        return false;
                    }
                }
            }
            if matches!(schema, Schema::Any | Schema::Opaque) {
                current = Some(Shape::of(&change.value));
            }
            true
        });
        true
    }

    fn read_argument(
        &mut self,
        schema: &'static Schema,
        current: Option<Shape>,
        change: &Change,
        at: &Trail<'_>,
    ) -> Result<Value, Problem> {
        let text = change.value.spelling().unwrap_or_default();
        let origin = &change.value.origin;
        let has_comma = inline::item_length(text) < text.len();
        let is_untyped = match schema {
            Schema::Enum(enumeration) => enumeration.layout == Layout::Untagged,
            _ => matches!(schema, Schema::Any | Schema::Opaque),
        };
        let is_list = match schema {
            Schema::List(_) | Schema::Tuple(_) => true,
            Schema::Record(record) => record.section().is_none(),
            _ if is_untyped => {
                let is_spelled_so = has_comma || text.starts_with('(');
                change.action == Action::Append || (current == Some(Shape::List) && is_spelled_so)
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
        } else if inline::is_quoted(text) || text.starts_with(openers) {
            self.parse(inline::value, text, origin, at)
        } else if has_comma && change.layer.voice == Voice::JoinedArgument {
            Err(
                Problem::syntax("expected `key=value` after the comma", origin)
                    .help("put a list in brackets, and text with a comma in quotes"),
            )
        } else if has_comma && is_untyped && current == Some(Shape::Number) {
            let problem = Problem::about(ProblemKind::InvalidValue, at.path(), "is one number");
            Err(problem
                .at(origin)
                .help("to try several values, use `--multirun`"))
        } else if text.is_empty() && !is_untyped {
            // Unlike a bare `key:` in a file, `key=` must not pass for "no change".
            Ok(Value::text("", origin.clone()))
        } else if matches!(schema, Schema::Text(_)) {
            Ok(Value::text(text.to_owned(), origin.clone()))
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

/// What an untyped value is now, which is all there is to tell what `1,2` means for it.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    List,
    Number,
    Other,
}

impl Shape {
    fn of(value: &Value) -> Self {
        match &value.node {
            Node::List(_) => Self::List,
            _ if matches!(value.view(), View::Integer(_) | View::Float(_)) => Self::Number,
            _ => Self::Other,
        }
    }
}
