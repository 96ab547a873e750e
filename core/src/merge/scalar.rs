//! Single values.

use super::{Change, History, Merger, unset};
use crate::schema::TextType;
use crate::value::number;
use crate::{Node, Origin, OriginExt, Problem, ProblemExt, Schema, Trail, Value, ValueExt};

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

    /// Refuses two different values that one file sets, through an alias or a dotted key.
    pub(super) fn refuse_repeat(&mut self, earlier: &Change, later: &Change, at: &Trail<'_>) {
        if !earlier.layer.is(later.layer)
            || later.layer.is_argument()
            || earlier.value.means_the_same(&later.value)
        {
            return;
        }
        let problem = Problem::duplicate_key(at.path(), &earlier.key, &later.key);
        self.unknown(problem);
    }
}

/// Converts a scalar to its field's type, so that a reference to it gets the text `1.10` or the
/// integer `1000` for `1e3`. A scalar that does not fit is left for decoding to refuse.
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
