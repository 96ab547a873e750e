//! What a build's check does not hold against a file: the values that are given at launch.

use hyperconf_core::origin::MASK;
use hyperconf_core::value::UNSET;
use hyperconf_core::{Field, OriginExt, Problem, ProblemExt, ProblemKind, Schema};

/// The `problems` of one load, without those that a variable or an argument is meant to mend.
pub(super) fn excused(schema: &'static Schema, problems: Vec<Problem>) -> Vec<Problem> {
    let is_open_group = |it: &Problem| {
        it.is_for_launch() && it.kind() == ProblemKind::Missing && it.key().is_none()
    };
    let has_open_group = problems.iter().any(is_open_group);
    let mut kept = Vec::new();
    for problem in problems {
        match problem.kind() {
            _ if is_open_group(&problem) => {}
            // The group's option may have the key.
            ProblemKind::Reference if has_open_group && problem.key().is_some() => {}
            // It stopped the reading of a file, as a base at a URL does.
            kind if problem.is_for_launch()
                && (problem.key().is_none() || kind == ProblemKind::Unsupported) =>
            {
                kept.push(problem.note("that is left for the launch, so the build cannot check all of this config").into_warning());
            }
            _ if problem.is_for_launch() => {}
            ProblemKind::Missing if is_left_open(schema, &problem) => {}
            ProblemKind::Missing if problem.key().is_some() => {
                kept.push(problem.note(format!("if it is given at launch, set it to `{UNSET}`")));
            }
            _ => kept.push(problem),
        }
    }
    kept
}

/// Whether a missing value is written as `???`, is a secret, or has a variable of its own.
fn is_left_open(schema: &'static Schema, missing: &Problem) -> bool {
    let written = missing
        .origin()
        .map_or("", |it| it.text().trim_matches(['"', '\'', ' ']));
    let (path, keys) = (&missing.path().0, missing.path().keys());
    let is_given_later = |depth: usize| {
        let is_open = |field: &Field| {
            let has_secret = field
                .serde_secret_keys()
                .iter()
                .any(|it| keys[depth..].iter().any(|key| key == it));
            field.schema.is_secret() || field.env.is_some() || has_secret
        };
        schema
            .at(&path[..depth])
            .is_some_and(|parent| parent.fields_called(&keys[depth]).into_iter().any(is_open))
    };
    [UNSET, MASK].contains(&written) || (0..path.len()).any(is_given_later)
}
