//! The end of a partial load.

use crate::merge::Context;
use crate::value::UNSET;
use crate::{Node, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt};

/// Puts what was written in the place of each value that is lacking, and warns of it.
pub(super) fn leave_as_written(merged: &mut Value, context: &Context) {
    for (problem, written) in context.postponed.take() {
        if let Some(value) = merged.at_mut(&problem.path().0) {
            *value = Value::text(
                written.spelling().unwrap_or_default(),
                written.origin.clone(),
            );
        }
        context.warn(problem.note("it is left as it was written"));
    }
    let mut lacking = Vec::new();
    merged.walk(&Trail::ROOT, &mut |value, at| {
        lacking.extend(value.is_unset().then(|| at.path()))
    });
    for path in lacking {
        if let Some(value) = merged.at_mut(&path.0) {
            value.node = Node::Text(UNSET.into());
            context.warn(
                Problem::about(ProblemKind::Missing, path, format!("is left as `{UNSET}`"))
                    .at(&value.origin),
            );
        }
    }
}
