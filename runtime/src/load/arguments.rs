//! `key=value` and its relatives, one to an argument or joined by commas.

use std::ffi::OsStr;

use crate::error::{Problem, ProblemKind};
use crate::format::inline;
use crate::key::{self, Segment};
use crate::merge::{Action, Change, Layer, Voice};
use crate::origin::{Medium, Origin};
use crate::schema::{Role, Schema};
use crate::value::{Key, count};

/// What stands before the value in `+model.depth=50`.
struct Head {
    adds: bool,
    action: Action,
    keys: Vec<Segment>,
    key_span: std::ops::Range<usize>,
    /// Where the value starts.
    length: usize,
}

impl Head {
    /// `spaced` allows spaces around the `=`, as in `a = 1, b = 2`.
    fn parse(text: &str, spaced: bool) -> Option<Self> {
        let skip = |text| if spaced { str::trim_start(text) } else { text };
        let marked = skip(text);
        let prefix = ["++", "+", "~", ""]
            .into_iter()
            .find(|it| marked.starts_with(it))?;
        let start = text.len() - marked.len() + prefix.len();
        let (keys, key_length) = key::scan(&text[start..])?;
        let rest = skip(&text[start + key_length..]);
        let (action, value) = match (prefix, rest.strip_prefix("+=")) {
            ("~", _) if text[start..].starts_with('/') => return None,
            ("~", _) if rest.is_empty() || (spaced && rest.starts_with(',')) => {
                (Action::Remove, rest)
            }
            ("~", _) => return None,
            (_, Some(value)) => (Action::Append, value),
            (_, None) => (Action::Set, rest.strip_prefix('=')?),
        };
        Some(Self {
            adds: prefix.starts_with('+'),
            action,
            keys,
            key_span: start..start + key_length,
            length: text.len() - skip(value).len(),
        })
    }

    /// The change that `assignment`, which starts with this head, makes.
    fn change(self, assignment: &Origin, mut layer: Layer) -> Change {
        layer.adds = self.adds;
        let key_origin = assignment.slice(self.key_span);
        let path = self
            .keys
            .into_iter()
            .map(|segment| Key::of_segment(segment, key_origin.clone()));
        let value = assignment.slice(self.length..assignment.text().len());
        Change::typed(path.collect(), self.action, &value, layer)
    }
}

/// Reads a list of arguments. With a schema, values may come first, in field order.
pub(super) fn read(
    arguments: &[impl AsRef<OsStr>],
    positional: Option<&'static Schema>,
    rank: usize,
    problems: &mut Vec<Problem>,
) -> Vec<Change> {
    let layer = Layer::new(rank, Voice::Argument).strict();
    let fields = positional
        .and_then(Schema::section)
        .map(|it| it.keyed_fields());
    let settable = fields
        .iter()
        .flatten()
        .filter(|it| it.role != Role::Computed);
    let settable: Vec<_> = settable.collect();
    let mut given: Vec<Origin> = Vec::new();
    let mut changes = Vec::with_capacity(arguments.len());
    for (index, argument) in arguments.iter().enumerate() {
        let text = argument.as_ref().to_string_lossy().into_owned();
        let origin = Origin::whole(Medium::Argument(index + 1), text);
        if argument.as_ref().to_str().is_none() {
            problems.push(Problem::syntax(
                "this argument is not valid Unicode",
                &origin,
            ));
        } else if let Some(head) = Head::parse(origin.text(), false) {
            let names_it = |field: &crate::schema::Field| matches!(&head.keys[..], [Segment::Key(key)] if field.spellings().any(|it| it == key));
            match given
                .iter()
                .zip(&settable)
                .find(|(_, field)| names_it(field))
            {
                Some((first, field)) if head.action == Action::Set => {
                    let path = key::Trail::ROOT.key(field.key).path();
                    problems.push(Problem::duplicate_key(path, first, &origin));
                }
                _ => {}
            }
            changes.push(head.change(&origin, layer));
        } else if fields.is_none() || given.len() < index || origin.text().starts_with("--") {
            problems.push(not_an_assignment(
                &origin,
                fields.is_some() && given.len() < index,
            ));
        } else if let Some(field) = settable.get(index) {
            let path = vec![Key::text(field.key, origin.clone())];
            changes.push(Change::typed(path, Action::Set, &origin, layer));
            given.push(origin);
        } else {
            let problem = Problem::new(ProblemKind::Syntax, "too many positional values");
            let fields = count(settable.len()).replace("item", "field");
            problems.push(
                problem
                    .at(&origin)
                    .help(format!("the config has {fields} to set")),
            );
            given.push(origin);
        }
    }
    changes
}

fn not_an_assignment(origin: &Origin, is_late_positional: bool) -> Problem {
    let help = if origin.text().starts_with('~') && origin.text().contains('=') {
        Some("`~key` removes a key, and takes no value")
    } else {
        is_late_positional.then_some("positional values come before any `key=value`")
    };
    Problem::syntax("expected `key=value`", origin).maybe_help(help.map(str::to_owned))
}

/// Whether `text` is `a=1,b=2`, and not a YAML or JSON map.
pub(super) fn is_joined(text: &str) -> bool {
    Head::parse(text, true).is_some()
}

/// Reads `a=1,b.c=[1,2]`.
pub(super) fn read_joined(source: &Origin, rank: usize) -> Result<Vec<Change>, Problem> {
    let layer = Layer::new(rank, Voice::JoinedArgument).strict();
    let text = source.text();
    let mut changes = Vec::new();
    let mut start = 0;
    while !text[start..].trim().is_empty() {
        let Some(head) = Head::parse(&text[start..], true) else {
            return Err(not_an_assignment(&source.slice(start..start), false));
        };
        // A value runs on past a comma until the next assignment, for `tags=a,b`.
        let mut end = start + head.length;
        loop {
            end += inline::item_length(&text[end..]);
            let next = text.get(end + 1..).unwrap_or_default();
            if next.trim().is_empty() || head.action == Action::Remove || is_joined(next) {
                break;
            }
            if next.trim_start().starts_with(',') {
                return Err(not_an_assignment(&source.slice(end + 1..end + 1), false));
            }
            end += 1;
        }
        let assignment = source.slice(start..start + text[start..end].trim_end().len());
        changes.push(head.change(&assignment, layer));
        start = (end + 1).min(text.len());
    }
    Ok(changes)
}
