//! Parsing the text of an argument or a variable, once the type of its value is known.

use super::{Action, Change, History, LayerKind, Merger};
use crate::format::inline;
use crate::{
    Format, FormatExt, Node, Origin, Problem, ProblemExt, ProblemKind, Reader, Schema, Trail,
    Value, ValueExt, View,
};

type Parse = fn(&str, &Origin, &mut Reader<'_>, &Trail<'_>) -> Result<Value, Problem>;

impl Merger<'_> {
    /// Parses each argument that sets the current value. Says whether there were any.
    pub(super) fn parse_arguments(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> bool {
        if matches!(schema, Schema::Any) {
            self.read_python_words(history, at);
        }
        if !history
            .changes
            .iter()
            .any(|it| it.is_unparsed && it.is_here())
        {
            return false;
        }
        self.warn_of_repeats(schema, history, at);
        let mut current = history.base.as_ref().map(Current::of);
        history.changes.retain_mut(|change| {
            if !change.is_here() || change.action == Action::Remove {
                return true;
            }
            if matches!(schema, Schema::Any) && self.ignores_empty_variable(change, at) {
                return false;
            }
            if std::mem::take(&mut change.is_unparsed) {
                match self.read_argument(schema, current, change, at) {
                    Ok(value) => change.value = value,
                    Err(problem) => {
                        self.report(problem.for_key(at.path()));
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

    /// In an untyped argument, reads `(1, 2)` as a list, and `None` as null if there is a Python file.
    fn read_python_words(&mut self, history: &mut History, at: &Trail<'_>) {
        let is_python = |it: &Value| {
            it.origin
                .file()
                .is_some_and(|it| matches!(Format::of(it), Ok(Format::Python)))
        };
        let over_python = self.has_python_file || history.base.as_ref().is_some_and(is_python);
        // Over text, as `size: (1, 2)` is in YAML, a tuple stays text.
        let mut is_text = history
            .base
            .as_ref()
            .is_some_and(|it| it.as_str().is_some());
        for change in history.changes.iter_mut().filter(|it| it.sets_here()) {
            match &change.value.node {
                _ if !change.layer.is_from_shell() || change.layer.is_whole() => {}
                Node::Plain(word) if word == "None" && over_python => {
                    change.value.node = Node::Null
                }
                Node::Plain(text) if !is_text && is_tuple(text) => {
                    match self.parse(inline::list, text, &change.value.origin, at) {
                        Ok(list) => change.value = list,
                        Err(_) => continue,
                    }
                }
                _ => {}
            }
            change.is_unparsed &= change.value.spelling().is_some();
            is_text = change.value.as_str().is_some();
        }
    }

    /// `--tags a --tags b` adds to a list in many programs, but here it replaces the list.
    fn warn_of_repeats(&self, schema: &Schema, history: &History, at: &Trail<'_>) {
        let mut is_list = matches!(schema, Schema::List(_))
            || history
                .base
                .as_ref()
                .is_some_and(|it| it.as_list().is_some());
        let mut earlier = None;
        for change in history.changes.iter().filter(|it| it.sets_here()) {
            is_list |= change.value.as_list().is_some();
            let text = change
                .value
                .spelling()
                .filter(|_| change.is_unparsed && change.layer.is_argument());
            let is_bare = text.is_some_and(|it| !it.starts_with(['[', '(']));
            if is_list
                && is_bare
                && let Some(earlier) = earlier
            {
                let predicate = "is set again, which replaces the earlier items";
                let help = format!("to keep both, write `{0}=a,b` or `{0}+=b`", at.path());
                let problem = Problem::about(ProblemKind::Ignored, at.path(), predicate);
                self.context.warn(
                    problem
                        .at(&change.value.origin)
                        .note_at("they are set", earlier)
                        .with_help(help),
                );
            }
            earlier = text.map(|_| &change.value.origin);
        }
    }

    /// A script that exports a variable which is not set leaves it empty. That must not unset a value.
    pub(super) fn ignores_empty_variable(&self, change: &Change, at: &Trail<'_>) -> bool {
        let is_empty =
            change.layer.kind == LayerKind::Environment && change.is_unparsed && change.is_blank();
        if is_empty {
            let problem = Problem::about(
                ProblemKind::Ignored,
                at.path(),
                "is not changed by an empty variable",
            );
            self.context.warn(
                problem
                    .at(&change.value.origin)
                    .with_help("for no value, set it to `null`"),
            );
        }
        is_empty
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
        let mut reader = Reader::new(&self.context.limits, false);
        let value = parse(text, origin, &mut reader, at);
        self.problems
            .append(&mut self.context.errors_among(reader.problems));
        value
    }
}

/// Whether all of `text` is in one pair of parentheses, with a comma as a tuple has.
fn is_tuple(text: &str) -> bool {
    let inside = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inside.is_some_and(|it| {
        inline::length_until(it, b")") == it.len() && inline::item_length(it) < it.len()
    })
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
