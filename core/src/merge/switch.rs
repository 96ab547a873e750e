//! What is lost when a layer switches an enum to another variant.

use super::Change;
use crate::{
    KeyPath, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt,
};

/// Adds each value among `entries` that a user set, under its key. One that was set in code counts if it is not the default.
pub(super) fn add_values_set(
    entries: &Map,
    defaults: Option<&Map>,
    at: &Trail<'_>,
    set: &mut Vec<(KeyPath, Value)>,
) {
    for (key, value) in entries {
        let (at, default) = (
            at.key(key.as_str()),
            defaults.and_then(|defaults| defaults.get(key.as_str())),
        );
        let is_given = !value.origin.is_default() && !value.is_unset();
        match value.as_map() {
            Some(inner) if !inner.is_empty() => {
                add_values_set(inner, default.and_then(Value::as_map), &at, set)
            }
            _ if value.any(&|part| part.origin.is_written() && !part.is_unset())
                || (is_given && Some(value) != default) =>
            {
                set.push((at.path(), value.clone()));
            }
            _ => {}
        }
    }
}

/// The problem with a switch at `origin` that would lose the `lost` values, each under its key.
pub(super) fn losing(
    predicate: &str,
    origin: &Origin,
    lost: &[(KeyPath, Value)],
    at: &Trail<'_>,
) -> Problem {
    let mut problem = Problem::about(ProblemKind::Ignored, at.path(), predicate).at(origin);
    for (key, value) in lost {
        problem = problem.note_at(format!("`{key}` was {}", value.cited()), &value.origin);
    }
    problem
}

/// The problem with a switch by name, whose variant has the `lost` fields too and would start them afresh.
pub(super) fn resetting(
    tag: Option<&str>,
    name: &Value,
    lost: &[(KeyPath, Value)],
    at: &Trail<'_>,
) -> Option<Problem> {
    let (first, variant) = (&lost.first()?.0, name.spelling().unwrap_or_default());
    let whole = match (name.origin.is_from_shell(), tag) {
        (true, Some(tag)) => format!("give the whole section, as `{{{tag}: {variant}}}`"),
        (false, Some(_)) => "add `_delete_: true`".to_owned(),
        (_, None) => format!("give the whole section, as `{{{variant}: {{}}}}`"),
    };
    let predicate = format!("changes to `{variant}`, which would reset values that were set");
    let help = format!("to keep `{first}`, give it again; to start from the defaults, {whole}");
    Some(losing(&predicate, &name.origin, lost, at).with_help(help))
}

/// Splits `changes` into those of each layer.
pub(super) fn by_layer(changes: &[Change]) -> impl Iterator<Item = &[Change]> {
    changes.chunk_by(|a, b| a.layer.is(b.layer))
}
