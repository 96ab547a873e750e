//! Options, secrets and boxes: types that hold one other value.

use super::{Action, Change, History, LayerKind, Merger, unset};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Layout, Schema};
use crate::value::{Node, Value};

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

    pub(super) fn optional(
        &mut self,
        inner: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        let mut emptied = history.origin();
        let mut since = History {
            base: history.base.filter(|base| !matches!(base.node, Node::Null)),
            changes: Vec::new(),
        };
        for change in history.changes {
            if !self.empties(inner, &change, at) {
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
        if matches!(inner.core(), Schema::Enum(it) if it.find(word).is_some()) {
            return false;
        }
        if word == "None" && takes_text(inner) {
            let help = match change.layer.kind {
                LayerKind::Argument => {
                    r#"write `null` for no value, or in a shell `'"None"'` for the text"#
                }
                _ => r#"write `null` for no value, or `"None"` for the text"#,
            };
            self.invalid(
                "could be the text `None` or no value",
                &change.value.origin,
                Some(help),
                at,
            );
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
        let mut all_warnings = self.context.warnings.borrow_mut();
        for problem in self.problems[problems..]
            .iter_mut()
            .chain(&mut all_warnings[warnings..])
        {
            problem.forget_values();
        }
        if matches!(value.node, Node::Unset) {
            return value;
        }
        value.into_secret()
    }
}

fn takes_text(schema: &'static Schema) -> bool {
    let is_text = |schema: &'static Schema| matches!(schema.core(), Schema::Text(_));
    match schema.core() {
        Schema::Enum(enumeration) if enumeration.layout == Layout::Untagged => {
            let mut wrapped = enumeration
                .variants
                .iter()
                .filter_map(|it| it.record().wrapped());
            wrapped.any(|field| is_text(field.schema))
        }
        _ => is_text(schema),
    }
}
