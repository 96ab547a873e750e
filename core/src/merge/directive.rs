//! The changes that cut a value's history short: `???`, `_delete_` and typed values.

use super::{Action, Change, History, LayerKind, Merger};
use crate::key::Trail;
use crate::origin::{MASK, Origin};
use crate::schema::{Layout, Schema};
use crate::value::{Node, UNSET};

pub const DELETE: &str = "_delete_";

impl History {
    /// Starts from the last typed value that was put here.
    pub(super) fn apply_puts(&mut self) {
        let is_put = |change: &Change| change.is_here() && change.action == Action::Put;
        if let Some(last) = self.changes.iter().rposition(is_put) {
            self.base = self.changes.drain(..=last).next_back().map(|put| put.value);
        }
    }

    /// Takes out each `???`, and gives the place of one that nothing has answered.
    /// The mask of a saved secret counts as one.
    pub(super) fn apply_unsets(&mut self, schema: &Schema) -> Option<Origin> {
        let is_unset = |change: &Change| {
            (change.spells(UNSET) && change.layer.has_directives())
                || (change.spells(MASK) && matches!(schema, Schema::Secret(_)))
                || (change.sets_here() && matches!(change.value.node, Node::Unset))
        };
        let last = self.changes.iter().rfind(|it| is_unset(it))?;
        let origin = last.value.origin.clone();
        self.changes.retain(|change| !is_unset(change));
        let is_set = |origin: &Origin| !origin.is_default();
        let is_answered = self.base.as_ref().is_some_and(|base| is_set(&base.origin))
            || self
                .changes
                .iter()
                .any(|change| is_set(&change.value.origin));
        (!is_answered).then_some(origin)
    }
}

impl Merger<'_> {
    /// Starts afresh from the last map that replaces what was there.
    pub(super) fn apply_deletes(
        &mut self,
        schema: &'static Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) {
        let is_free_form = match schema {
            Schema::Enum(enumeration) => enumeration.layout == Layout::Untagged,
            _ => matches!(schema, Schema::Map { .. } | Schema::Any | Schema::Opaque),
        };
        let (mut last, is_bare) = (
            None,
            history.base.is_none() && matches!(schema, Schema::Any),
        );
        for (position, change) in history.changes.iter_mut().enumerate() {
            let is_whole = is_free_form && change.layer.is_whole();
            if change.sets_here()
                && (is_whole || self.take_delete(change, is_bare && position == 0, at))
            {
                change.layer.adds = true;
                last = Some(position);
            }
        }
        let Some(last) = last else { return };
        let overruled = History {
            base: history.base.take(),
            changes: history.changes.drain(..last).collect(),
        };
        if !overruled.changes.is_empty() {
            self.discard(|merger| merger.merge(schema, overruled, at));
        }
    }

    /// `is_first` says that the value is untyped, and that there is nothing for it to replace.
    fn take_delete(&mut self, change: &mut Change, is_first: bool, at: &Trail<'_>) -> bool {
        let Some((key, _)) = change.value.as_map().and_then(|map| map.entry(DELETE)) else {
            return false;
        };
        let is_directive = match change.layer.kind {
            // mmengine leaves it as data where it replaced nothing, and so do we.
            LayerKind::PythonFile => !is_first || key.origin.span().is_none(),
            _ => change.layer.has_directives(),
        };
        if !is_directive {
            return false;
        }
        let entries = change.value.as_map_mut();
        let flag = entries.and_then(|entries| entries.remove(DELETE));
        flag.is_some_and(|flag| {
            flag.as_bool().unwrap_or_else(|| {
                self.invalid(
                    "must be `true` or `false`",
                    &flag.origin,
                    None,
                    &at.key(DELETE),
                );
                false
            })
        })
    }
}
