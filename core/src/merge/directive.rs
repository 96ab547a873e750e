//! The changes that discard earlier ones: `???`, `_delete_`, and values put in by code.

use super::{Action, Change, History, LayerKind, Merger};
use crate::origin::MASK;
use crate::value::UNSET;
use crate::{
    Node, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Schema, Trail, Value, ValueExt,
};

pub const DELETE: &str = "_delete_";

impl History {
    /// Starts from the last typed value that was put here.
    pub(super) fn apply_puts(&mut self) {
        let is_put = |change: &Change| change.is_here() && change.action == Action::Put;
        if let Some(last) = self.changes.iter().rposition(is_put) {
            let later = self.changes.split_off(last + 1);
            self.base = std::mem::replace(&mut self.changes, later)
                .pop()
                .map(|it| it.value);
        }
    }

    /// Takes out each `???`. If no layer sets the value, gives the place of the last one.
    /// The mask of a saved secret counts as one.
    pub(super) fn apply_unsets(&mut self, schema: &Schema) -> Option<Origin> {
        let follows_value = self
            .changes
            .first()
            .is_some_and(|first| !first.layer.is_stored);
        let is_unset = |change: &Change| {
            (change.spells(UNSET) && change.layer.has_directives())
                || (change.spells(MASK) && matches!(schema, Schema::Secret(_)))
                // The schema does not show the secrets of a serde type.
                || (change.spells(MASK) && change.layer.is_stored && follows_value)
                || (change.sets_here() && change.value.is_unset())
        };
        let last = self.changes.iter().rfind(|it| is_unset(it))?;
        let origin = last.value.origin.clone();
        self.changes.retain(|change| !is_unset(change));
        let is_set = |value: &Value| !value.origin.is_default();
        let has_value = self.base.as_ref().is_some_and(is_set)
            || self.changes.iter().any(|it| is_set(&it.value));
        (!has_value).then_some(origin)
    }
}

impl Merger<'_> {
    /// An optional secret that was saved as its mask, and that no layer gives again, has no value.
    pub(super) fn without_masked_secret(
        &mut self,
        schema: &'static Schema,
        history: &History,
        at: &Trail<'_>,
    ) -> Option<Value> {
        let is_optional_secret = match schema {
            Schema::Optional(inner) => inner.is_secret(),
            Schema::Secret(inner) => matches!(inner.bare(), Schema::Optional(_)),
            _ => false,
        };
        let mask = history
            .changes
            .last()
            .filter(|it| is_optional_secret && it.spells(MASK))?;
        let is_given = |it: &Value| {
            !it.origin.is_default() && !it.revealed().is_null() && it.spelling() != Some(MASK)
        };
        if history.base.as_ref().is_some_and(is_given)
            || history.changes.iter().any(|it| is_given(&it.value))
        {
            return None;
        }
        let problem = Problem::about(
            ProblemKind::Missing,
            at.path(),
            "was saved as a mask, so it has no value",
        );
        let origin = &mask.value.origin;
        if !self.context.purpose.starts_work() {
            let help = "give the secret again, if it is needed";
            self.context.warn(problem.at(origin).with_help(help));
        } else {
            let help = format!(
                "give it again, or go on without it with `{}=null`",
                at.path()
            );
            self.report(problem.at(origin).with_help(help).for_launch());
        }
        Some(Value::new(Node::Null, origin.clone()))
    }

    /// Starts afresh from the last map that replaces what was there.
    pub(super) fn apply_deletes(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) {
        let is_free_form = schema.is_untyped() || matches!(schema, Schema::Map { .. });
        let is_new = history.base.is_none() && matches!(schema, Schema::Any);
        // An entry that a default has gained since is not one that the run had.
        let is_stored_map =
            |change: &Change| change.layer.is_stored && change.sets_here() && change.value.is_map();
        if matches!(schema, Schema::Any | Schema::Map { .. })
            && history.changes.iter().any(is_stored_map)
        {
            history.base.take_if(|base| base.origin.is_default());
        }
        let mut last = None;
        for (position, change) in history.changes.iter_mut().enumerate() {
            let is_whole = is_free_form && change.layer.is_whole();
            if change.sets_here()
                && (is_whole || self.take_delete(change, is_new && position == 0, at))
            {
                change.layer.adds = true;
                last = Some(position);
            }
        }
        let Some(last) = last else { return };
        let later = history.changes.split_off(last);
        let overruled = std::mem::take(history);
        history.changes = later;
        if !overruled.changes.is_empty() {
            self.discard(|merger| merger.merge(schema, overruled, at));
        }
    }

    /// Takes `_delete_` out of a change, and says whether it was true. `is_first` says that the
    /// value is untyped, and that there is nothing for it to replace.
    fn take_delete(&mut self, change: &mut Change, is_first: bool, at: &Trail<'_>) -> bool {
        let Some((key, _)) = change.value.as_map().and_then(|map| map.entry(DELETE)) else {
            return false;
        };
        let is_directive = match change.layer.kind {
            // mmengine leaves it as data where it replaced nothing, and so do we.
            LayerKind::PythonFile => !is_first || !key.origin.is_written(),
            _ => change.layer.has_directives(),
        };
        if !is_directive {
            return false;
        }
        let flag = change.value.take_key(DELETE).unwrap_or_default();
        if flag.as_bool().is_none() {
            let at = at.key(DELETE);
            self.invalid("must be `true` or `false`", &flag.origin, None, &at);
        }
        flag.as_bool() == Some(true)
    }
}
