//! The values that merging would only copy. Most of a file is such, so they skip it.

use super::directive::DELETE;
use super::reference::is_template;
use super::{Change, History, Layer, Merger};
use crate::key::Trail;
use crate::schema::{Field, Record, Role, Schema, TextType};
use crate::value::{Key, Map, Node, UNSET, Value};

impl Merger<'_> {
    /// Whether `value`, if nothing else sets this `field` of the section at `at`, is the result as it stands.
    #[inline]
    pub(super) fn is_verbatim(&self, field: &Field, value: &Value, at: &Trail<'_>) -> bool {
        let is_watched = self.trace.is_some() || self.references.is_some();
        let is_ordinary =
            field.role == Role::Ordinary && field.env.is_none() && field.deprecated.is_none();
        !is_watched
            && is_ordinary
            && self
                .levels_below(at)
                .checked_sub(1)
                .is_some_and(|levels| fits(field.schema, value, levels))
    }

    /// An untyped value, if it is the only one that there is. Copying it would triple a file's memory.
    pub(super) fn take_verbatim(&self, history: &mut History, at: &Trail<'_>) -> Option<Value> {
        let is_alone = self.trace.is_none() && history.base.is_none() && history.changes.len() == 1;
        let is_all = |it: &mut Change| {
            is_alone && it.sets_here() && it.layer.adds && is_data(&it.value, self.levels_below(at))
        };
        history.changes.pop_if(is_all).map(|change| change.value)
    }

    fn levels_below(&self, at: &Trail<'_>) -> usize {
        self.context.limits.nesting.saturating_sub(at.depth())
    }
}

impl History {
    /// Takes the first change's entries, if they are all the fields of `record` in order, as a saved config's are.
    pub(super) fn take_complete(&mut self, record: &Record) -> Option<(Map, Layer)> {
        let first = self
            .changes
            .first()
            .filter(|it| it.sets_here() && it.value.tag.is_none())?;
        let entries = first
            .value
            .as_map()
            .filter(|it| it.len() == record.fields.len())?;
        let is_in_place =
            |(field, (key, _)): (&Field, &(Key, _))| field.has_key() && key.is(field.key);
        if !record.fields.iter().zip(entries).all(is_in_place) {
            return None;
        }
        let first = self.changes.remove(0);
        Some((first.value.into_entries(), first.layer))
    }
}

/// Whether `value` is a scalar or a list that `schema` takes as it is, at most `levels` deep.
fn fits(schema: &Schema, value: &Value, levels: usize) -> bool {
    let is_scalar = matches!(
        schema,
        Schema::Bool
            | Schema::Integer(_)
            | Schema::Float(_)
            | Schema::Text(TextType::String | TextType::Path)
    );
    value.tag.is_none()
        && match (&value.node, schema) {
            (Node::Null, Schema::Optional(_)) => true,
            (Node::Plain(word), Schema::Optional(_)) if word == "None" || value.is_null() => false,
            (_, Schema::Optional(inner)) => fits(inner, value, levels),
            (Node::Text(text) | Node::Plain(text), _) => is_scalar && text != UNSET,
            (Node::Bool(_) | Node::Integer(_) | Node::Float(_), _) => is_scalar,
            (Node::List(items), Schema::List(item)) => {
                levels > 0 && items.iter().all(|it| fits(item(), it, levels - 1))
            }
            _ => false,
        }
}

/// Whether `value` has no directive in it, and nests at most `levels` deep.
fn is_data(value: &Value, levels: usize) -> bool {
    let child = |child| levels > 0 && is_data(child, levels - 1);
    match &value.node {
        Node::List(items) => items.iter().all(child),
        Node::Map(entries) => !entries.contains(DELETE) && entries.values().all(child),
        _ => value
            .spelling()
            .is_none_or(|text| text != UNSET && !is_template(text)),
    }
}
