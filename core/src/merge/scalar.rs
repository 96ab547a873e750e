//! Single values, and the text of arguments.

use super::{Action, Change, History, LayerKind, Merger, unset};
use crate::error::{Problem, ProblemKind};
use crate::format::{Reader, inline};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Layout, Schema, TextType};
use crate::value::{Node, Value, View, number};

const HYDRA_ESCAPES: [&str; 10] = [
    r"\=", r"\,", r"\ ", r"\:", r"\(", r"\)", r"\[", r"\]", r"\'", "\\\"",
];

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
            (Some(change), _) if self.references.is_some() => as_typed(schema, change.value),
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
        if change.layer.is_argument()
            && !inline::is_quoted(text)
            && text.contains('\\')
            && HYDRA_ESCAPES.iter().any(|it| text.contains(it))
        {
            let problem = Problem::about(
                ProblemKind::Ignored,
                at.path(),
                "keeps its backslash, which Hydra would drop",
            );
            self.context.warn(problem.at(origin).with_help(
                "no escape is needed here; put the value in quotes if the backslash is meant",
            ));
        }
        if is_list && !text.is_empty() {
            self.parse(inline::list, text, origin, at)
        } else if inline::is_quoted(text) && change.layer.kind != LayerKind::OverrideString {
            // As in Hydra, so that `"C:\new"` has no line break. Only the quote itself is escaped.
            let (quote, inside) = (&text[..1], &text[1..text.len() - 1]);
            let escaped = if quote == "'" { "''" } else { r#"\""# };
            Ok(Value::text(inside.replace(escaped, quote), origin.clone()))
        } else if inline::is_quoted(text) || text.starts_with(openers) {
            self.parse(inline::value, text, origin, at)
        } else if has_comma && change.layer.kind == LayerKind::OverrideString {
            Err(
                Problem::syntax("expected `key=value` after the comma", origin)
                    .with_help("put a list in brackets, and text with a comma in quotes"),
            )
        } else if has_comma && is_untyped && current == Some(Shape::Number) {
            let problem = Problem::about(ProblemKind::InvalidValue, at.path(), "is one number");
            Err(problem
                .at(origin)
                .with_help("to try several values, use `--multirun`"))
        } else if text.is_empty() && !is_untyped {
            // Unlike a bare `key:` in a file, `key=` must not pass for "no change".
            Ok(Value::text("", origin.clone()))
        } else if matches!(schema, Schema::Text(_)) {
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

/// A scalar as its field will read it, for references to find: the text `1.10`, or
/// the integer of `1e3`. One that does not fit is left for decoding to refuse.
fn as_typed(schema: &Schema, value: Value) -> Value {
    let Some(text) = value
        .spelling()
        .filter(|_| !value.is_null() && !matches!(value.node, Node::Name(_)))
    else {
        return value;
    };
    let typed: Option<Value> = match schema {
        Schema::Text(_) => Some(text.into()),
        Schema::Bool => number::boolean(text).map(Value::from),
        Schema::Integer(_) => number::integer(text)
            .ok()
            .map(|whole| Value::plain(whole.to_string(), Origin::CODE)),
        Schema::Float(32) => number::float::<f32>(text).ok().map(Value::from),
        Schema::Float(_) => number::float::<f64>(text).ok().map(Value::from),
        _ => None,
    };
    typed.map_or_else(|| value.clone(), |typed| typed.with_origin(&value.origin))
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
