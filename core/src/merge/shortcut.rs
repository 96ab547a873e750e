//! The merge's one shortcut: a value that only one layer sets is taken as it is, if merging it
//! would change nothing.
//!
//! Most of a file is such values. Skipping them nearly halves the time of a JSON load, and keeps
//! a large untyped file from being copied. A seeded test checks that the results are the same.

use std::sync::Arc;

use super::directive::DELETE;
use super::reference::is_template;
use super::{History, Merger};
use crate::schema::{Form, TextType};
use crate::value::UNSET;
use crate::{Field, Node, Origin, Role, Schema, Trail, Value, ValueExt, View};

impl Merger<'_> {
    /// Takes the only change out of `history`, if its value is already the merged one.
    #[inline]
    pub(super) fn take_unchanged(
        &self,
        schema: &Schema,
        history: &mut History,
        at: &Trail<'_>,
    ) -> Option<Value> {
        let [change] = &mut history.changes[..] else {
            return None;
        };
        if self.trace.is_some() || self.follows_serde || !change.sets_here() || change.is_unparsed {
            return None;
        }
        let levels = self.context.limits.nesting.checked_sub(at.depth())?;
        let is_merged = match schema {
            // An argument may have Python's words inside.
            Schema::Any => {
                let is_new = history.base.is_none() && change.layer.adds;
                is_new && !change.layer.is_from_shell() && is_data(&change.value, levels)
            }
            // References need each scalar converted to its field's type.
            _ => {
                self.references.is_none()
                    && is_merged(schema, &mut change.value, &change.key, levels)
            }
        };
        is_merged.then(|| history.changes.swap_remove(0).value)
    }
}

impl Field {
    /// Whether only the layers' changes decide its value, and setting it gives no warning.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.role == Role::Ordinary
            && self.env.is_none()
            && self.deprecated.is_none()
            && !self.verbatim
    }
}

/// Whether `value` sets all that `schema` has, with no directive, and nests at most `levels` deep.
/// A section that does is given the origin of its `key`, as a merge would do.
fn is_merged(schema: &Schema, value: &mut Value, key: &Origin, levels: usize) -> bool {
    let is_scalar = matches!(
        schema,
        Schema::Bool
            | Schema::Integer(_)
            | Schema::Float(_)
            | Schema::Text(TextType::String | TextType::Path)
    );
    match (&mut value.node, schema) {
        _ if value.tag.is_some() => false,
        (Node::Null, Schema::Optional(_)) => true,
        (Node::Plain(word), Schema::Optional(_))
            if word == "None" || View::of_plain(word) == View::Null =>
        {
            false
        }
        (_, Schema::Optional(inner)) => is_merged(inner, value, key, levels),
        (Node::Text(text) | Node::Plain(text), _) => is_scalar && text != UNSET,
        (Node::Bool(_) | Node::Integer(_) | Node::Float(_), _) => is_scalar,
        (Node::List(items), Schema::List(schema)) if levels > 0 => {
            let mut items = Arc::make_mut(items).iter_mut();
            items.all(|item| is_merged(schema(), item, &item.origin.clone(), levels - 1))
        }
        (Node::Map(entries), Schema::Record(record))
            if levels > 0
                && record.form == Form::Named
                && record.evolution.is_none()
                && entries.len() == record.fields.len() =>
        {
            for (field, (key, inner)) in record.fields.iter().zip(Arc::make_mut(entries).iter_mut())
            {
                let is_in_place = key.is(field.key) && field.is_plain();
                if !is_in_place || !is_merged(field.schema, inner, &key.origin, levels - 1) {
                    return false;
                }
            }
            value.origin = key.clone();
            true
        }
        _ => false,
    }
}

/// Whether an untyped `value` has no directive in it, and nests at most `levels` deep.
fn is_data(value: &Value, levels: usize) -> bool {
    let child = |child| levels > 0 && is_data(child, levels - 1);
    match &value.node {
        Node::List(items) => items.iter().all(child),
        Node::Map(entries) => entries.iter().all(|(key, it)| !key.is(DELETE) && child(it)),
        _ => value
            .spelling()
            .is_none_or(|text| text != UNSET && !is_template(text)),
    }
}
