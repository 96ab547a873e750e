//! Parsing the text of an argument or a variable, once the type of its value is known.

use super::{Action, Change, History, LayerKind, Merger};
use crate::format::{escape, inline};
use crate::{
    Format, FormatExt, Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Schema,
    Trail, Value, ValueExt, View,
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
        join_repeats(schema, history);
        if matches!(schema, Schema::Any) {
            self.type_words(history, at);
        }
        if !history
            .changes
            .iter()
            .any(|it| it.is_unparsed && it.is_here())
        {
            return false;
        }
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

    /// Gives each unquoted word of an untyped argument its type, which may depend on the value that it replaces.
    fn type_words(&mut self, history: &mut History, at: &Trail<'_>) {
        let is_python = |value: &Value| {
            value
                .origin
                .file()
                .is_some_and(|file| matches!(Format::of(file), Ok(Format::Python)))
        };
        let over_python = self.has_python_file || history.base.as_ref().is_some_and(is_python);
        let mut old = history
            .base
            .clone()
            .unwrap_or_else(|| Value::from_code(Node::Null));
        for change in history
            .changes
            .iter_mut()
            .filter(|change| change.sets_here())
        {
            let is_typed_in = change.layer.is_from_shell() && !change.layer.is_whole();
            let Some(word) = change
                .value
                .spelling()
                .filter(|_| is_typed_in && matches!(change.value.node, Node::Plain(_)))
            else {
                old = change.value.clone();
                continue;
            };
            let node = match word {
                "" if change.layer.kind == LayerKind::Environment => continue,
                "None" if over_python => Some(Node::Null),
                // Over text, as `size: (1, 2)` is in YAML, a tuple stays text.
                _ if is_tuple(word) && old.as_str().is_none() => self
                    .parse(inline::list, word, &change.value.origin, at)
                    .ok()
                    .map(|list| list.node),
                // Model Garden's strings are typed as YAML is.
                _ if change.layer.kind == LayerKind::OverrideString => {
                    retyped(word, View::of_plain(word), &old)
                }
                _ => retyped(word, View::of_argument(word), &old),
            };
            if let Some(node) = node {
                (change.value.node, change.is_unparsed) = (node, false);
            }
            let is_bare_text =
                |text: &str| !text.starts_with(['{', '[', '"', '\'', '!']) && !text.is_empty();
            if !old.pairs().is_empty()
                && change.is_unparsed
                && !change.layer.adds
                && change.value.as_str().is_some_and(is_bare_text)
            {
                let problem = Problem::about(
                    ProblemKind::InvalidValue,
                    at.path(),
                    "is a section, and this text would replace all of it",
                );
                let help = format!(
                    "set its keys, as `{}=...`; to replace it, put `+` before the argument",
                    at.key(old.pairs()[0].0.as_str()).path()
                );
                self.report(
                    problem
                        .at(&change.value.origin)
                        .note_at("it is set", &old.origin)
                        .with_help(help),
                );
            }
            old = change.value.clone();
        }
    }

    /// Refuses an empty variable over a value that was set, and takes it out.
    pub(super) fn refuse_empty_variable(&mut self, history: &mut History, at: &Trail<'_>) {
        let Some(position) = history.changes.iter().position(Change::is_empty_variable) else {
            return;
        };
        let variable = history.changes[position].value.origin.clone();
        let (earlier, later) = history.changes.split_at(position);
        // A run that started with this variable has stored the default.
        let is_stored_default = |change: &Change| {
            change.layer.is_stored && history.base.as_ref() == Some(&change.value)
        };
        let set = match earlier.last() {
            Some(change) => Some(&change.value).filter(|_| !is_stored_default(change)),
            None => history
                .base
                .as_ref()
                .filter(|base| base.origin.is_written()),
        };
        let has_value = |value: &&Value| {
            !value.is_null() && !value.origin.is_default() && value.spelling() != Some("")
        };
        if let Some(set) = set
            .filter(has_value)
            .filter(|_| !later[1..].iter().any(Change::sets_here))
        {
            let problem = Problem::about(
                ProblemKind::InvalidValue,
                at.path(),
                "has a value, and its variable is empty",
            );
            let help = r#"unset the variable to keep the value; set it to `null` for no value, or to `""` with the quotes for empty text"#;
            self.report(
                problem
                    .at(&variable)
                    .note(format!("it is set at {}", set.origin))
                    .with_help(help),
            );
            history.changes.remove(position);
        }
    }

    /// A script that exports a variable which is not set leaves it empty. That must not unset a default.
    pub(super) fn ignores_empty_variable(&self, change: &Change, at: &Trail<'_>) -> bool {
        let is_empty = change.is_empty_variable();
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
        } else if change.layer.is_argument() && text.contains('\\') {
            Ok(Value::text(escape::in_argument(text), origin.clone()))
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

/// Makes `--tags a --tags b` one list.
fn join_repeats(schema: &Schema, history: &mut History) {
    let is_list = |value: &Value| value.as_list().is_some();
    let (mut was_list, mut first) = (history.base.as_ref().is_some_and(is_list), None);
    for position in 0..history.changes.len() {
        let change = &history.changes[position];
        let has_brackets = change
            .value
            .spelling()
            .is_some_and(|text| text.starts_with(['[', '(']));
        if !change.sets_here() {
            continue;
        } else if !change.is_repeat || has_brackets {
            was_list = is_list(&change.value) || (change.is_unparsed && (was_list || has_brackets));
            first = Some(position);
        } else if matches!(schema, Schema::List(_)) || (was_list && schema.is_untyped()) {
            history.changes[position].action = Action::Append;
            // Alone, the first would be one value in the place of an untyped list.
            if let Some(first) = first
                .take()
                .map(|first| &mut history.changes[first])
                .filter(|_| schema.is_untyped())
                && let Some(text) = first
                    .value
                    .spelling()
                    .filter(|text| !text.starts_with(['[', '(']))
            {
                first.value.node = Node::Plain(format!("[{text}]").into());
            }
        }
    }
}

/// What an unquoted `word` is over the `old` value, unless it is what it would be in a file.
fn retyped(word: &str, in_argument: View<'_>, old: &Value) -> Option<Node> {
    let in_file = View::of_plain(word);
    let needed_quotes = matches!(&old.node, Node::Text(text) if !text.is_empty() && !matches!(View::of_plain(text), View::Text(_)));
    match (in_argument, in_file, old.view()) {
        (View::Bool(_) | View::Integer(_) | View::Float(_), ..) if needed_quotes => {
            Some(Node::Text(word.into()))
        }
        _ if in_argument == in_file => None,
        // `amp=no` and `mask=0x10` keep the type that the value has.
        (_, View::Bool(_), View::Bool(_)) => None,
        (_, View::Integer(_), View::Integer(_)) if !word.contains('_') => None,
        (View::Null, ..) => Some(Node::Null),
        (View::Bool(flag), ..) => Some(Node::Bool(flag)),
        (View::Float(_), _, View::Text(_)) => None,
        (View::Float(number), ..) => Some(Node::Float(number)),
        _ => Some(Node::Text(word.into())),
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
