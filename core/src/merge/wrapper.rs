//! Options, secrets and boxes: types that hold one other value.

use super::{Action, Change, History, LayerKind, Merger, unset};
use crate::value::UNSET;
use crate::{
    Field, Node, Origin, OriginExt, Problem, Record, Schema, Trail, Value, ValueExt, Variant,
};

impl Merger<'_> {
    pub(super) fn boxed(
        &mut self,
        inner: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        if !history.is_empty() {
            return self.merge(inner, history, at);
        }
        if self.defaulting.contains(&std::ptr::from_ref(inner)) {
            return unset(Origin::DEFAULT);
        }
        self.defaulting.push(inner);
        let value = self.merge(inner, history, at);
        self.defaulting.pop();
        value
    }

    pub(super) fn deferred(
        &mut self,
        record: &'static Record,
        mut history: History,
        at: &Trail<'_>,
    ) -> Value {
        // `Serialize` writes what is lacking as `???`, in data that otherwise has no directives.
        history
            .changes
            .iter_mut()
            .filter(|it| !it.layer.has_directives())
            .for_each(|it| read_as_unset(&mut it.value));
        let outer = std::mem::replace(&mut self.is_partial, true);
        let value = self.record(record, history, at);
        self.is_partial = outer;
        value
    }

    pub(super) fn optional(
        &mut self,
        inner: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        let mut emptied = history.origin();
        let mut since =
            History::starting_as(history.base.filter(|base| !matches!(base.node, Node::Null)));
        for change in history.changes {
            if self.ignores_empty_variable(&change, at) {
                continue;
            } else if !self.empties(inner, &change, at) {
                since.changes.push(change);
                continue;
            }
            emptied = change.value.origin;
            let overruled = std::mem::take(&mut since);
            if !overruled.changes.is_empty() {
                self.discard(|merger| merger.merge(inner, overruled, at));
            }
        }
        if since.is_empty() {
            return Value::new(Node::Null, emptied);
        }
        self.merge(inner, since, at)
    }

    /// Merges a field. In a serde type, whose schema shows no secrets, they are found by their keys.
    pub(super) fn merge_hiding_secrets(
        &mut self,
        field: &'static Field,
        mut history: History,
        at: &Trail<'_>,
    ) -> Value {
        if self.includer.is_some() && !field.serde_shape().keys.is_empty() {
            self.include(field.schema, true, &mut history, at);
        }
        let can_show_values = self.trace.is_some() || self.references.is_some();
        let keys = if can_show_values {
            field.serde_secret_keys()
        } else {
            Vec::new()
        };
        let was_masked = self.masks_trace;
        self.masks_trace |= !keys.is_empty();
        let may_hide_secrets = self.trace.is_some() && field.serde_shape().may_hide_secrets;
        let was_brief = self.masks_sections;
        self.masks_sections |= may_hide_secrets;
        let outer = std::mem::replace(
            &mut self.serde_field,
            field.serde.map(|_| (field, at.depth())),
        );
        let mut value = self.merge(field.schema, history, at);
        self.serde_field = outer;
        (self.masks_trace, self.masks_sections) = (was_masked, was_brief);
        hide(&mut value, field.key, &keys);
        value
    }

    /// Whether `change` makes an option `None`.
    fn empties(&mut self, inner: &'static Schema, change: &Change, at: &Trail<'_>) -> bool {
        if !change.sets_here() || change.value.tag.is_some() {
            return change.is_here() && change.action == Action::Remove;
        }
        let Node::Plain(word) = &change.value.node else {
            return matches!(change.value.node, Node::Null);
        };
        if word != "None" && !change.value.is_null() {
            return false;
        }
        if inner.as_enum().is_some_and(|it| it.find(word).is_some()) {
            return false;
        }
        if word == "None" && takes_text(inner) {
            let help = match change.layer.kind {
                LayerKind::Argument => {
                    r#"write `null` for no value, or in a shell `'"None"'` for the text"#
                }
                _ => r#"write `null` for no value, or `"None"` for the text"#,
            };
            let predicate = "could be the text `None` or no value";
            self.invalid(predicate, &change.value.origin, Some(help), at);
        }
        true
    }

    pub(super) fn secret(
        &mut self,
        inner: &'static Schema,
        mut history: History,
        at: &Trail<'_>,
    ) -> Value {
        history.base = history.base.map(|base| base.revealed().clone());
        for change in &mut history.changes {
            let value = &change.value;
            value.walk(&Trail::ROOT, &mut |part, _| {
                if !part.is_blank() {
                    part.origin.conceal();
                }
            });
            change.value = value.revealed().clone();
        }
        let (problems, warnings) = (self.problems.len(), self.context.warnings.borrow().len());
        let outer = std::mem::replace(&mut self.in_secret, true);
        let value = self.merge(inner, history, at);
        self.in_secret = outer;
        let forget_values = |it: &mut Problem| *it = it.clone().without_values();
        self.problems[problems..].iter_mut().for_each(forget_values);
        self.context.warnings.borrow_mut()[warnings..]
            .iter_mut()
            .for_each(forget_values);
        if value.is_unset() {
            return value;
        }
        value.into_secret()
    }
}

/// Makes a secret of each part of `value`, which is under `key`, that is under one of `secret_keys`.
pub(crate) fn hide(value: &mut Value, key: &str, secret_keys: &[&str]) {
    if secret_keys.is_empty() || value.is_unset() || value.is_null() {
        return;
    }
    if secret_keys.contains(&key) {
        *value = value.clone().into_secret();
    } else if let Some(entries) = value.as_map_mut() {
        entries
            .iter_mut()
            .for_each(|(key, it)| hide(it, key.as_str(), secret_keys));
    } else {
        value.each_child(&mut |item| hide(item, "", secret_keys));
    }
}

fn read_as_unset(value: &mut Value) {
    if value.spelling() == Some(UNSET) {
        value.node = Node::Unset;
    }
    value.each_child(&mut read_as_unset);
}

fn takes_text(schema: &'static Schema) -> bool {
    let is_text = |schema: &'static Schema| matches!(schema.core(), Schema::Text(_));
    let wraps_text = |variant: &'static Variant| is_text(&variant.contents);
    match schema.as_enum() {
        Some(it) => !it.names_its_variant() && it.variants.iter().any(wraps_text),
        None => is_text(schema),
    }
}
