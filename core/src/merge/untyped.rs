//! Values with no schema to go by: `Value`, and the inside of serde types and untagged enums.

use super::list::ItemSchemas;
use super::map::EntryHistories;
use super::{Action, Change, History, LayerKind, Merger, unknown_key, unset};
use crate::{Map, Node, Origin, OriginExt, ProblemExt, Schema, Trail, Value, ValueExt, suggest};

/// What an untyped value is, between one change and the next.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Absent,
    Null,
    Scalar,
    List,
    Map,
}

impl Kind {
    fn of(value: &Value) -> Self {
        match value.node {
            Node::List(_) => Self::List,
            Node::Map(_) => Self::Map,
            _ if value.is_null() => Self::Null,
            _ => Self::Scalar,
        }
    }
}

impl Merger<'_> {
    pub(super) fn untyped(
        &mut self,
        schema: &'static Schema,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        let is_open = matches!(schema, Schema::Opaque);
        let mut kind = history.base.as_ref().map_or(Kind::Absent, Kind::of);
        let mut last_tag = history.base.as_ref().and_then(|base| base.tag.clone());
        // Only the changes since the value last changed its kind count.
        let mut run = History {
            base: history.base,
            changes: Vec::with_capacity(history.changes.len()),
        };
        for mut change in history.changes {
            change.layer.adds |= is_open;
            let Some(next) = self.kind_after(kind, &mut change, at) else {
                continue;
            };
            // A tag names a kind of its own, as `!Sgd {...}` over `!Adam {...}`.
            let tag = change.value.tag.clone().filter(|_| change.sets_here());
            let is_retagged = tag.is_some() && std::mem::replace(&mut last_tag, tag.clone()) != tag;
            change.layer.adds |= is_retagged;
            if next != kind || is_retagged || (change.sets_here() && next != Kind::Map) {
                run.base = None;
                run.changes.clear();
            }
            kind = next;
            run.changes.push(change);
        }
        match kind {
            Kind::Absent if is_open => unset(Origin::DEFAULT),
            Kind::Map if !run.changes.is_empty() => self.untyped_map(schema, run, at),
            Kind::List => {
                let tag = take_tag(&mut run);
                let list = self.list(ItemSchemas::Alike(schema), run, at);
                Value { tag, ..list }
            }
            _ => run
                .changes
                .pop()
                .map(|it| it.value)
                .or(run.base)
                .unwrap_or_default(),
        }
    }

    /// What `change` makes of a value of this `kind`, unless it is refused.
    fn kind_after(&mut self, kind: Kind, change: &mut Change, at: &Trail<'_>) -> Option<Kind> {
        let may_add = change.layer.adds || self.context.lenient;
        let next = match (change.is_here(), change.action, kind) {
            (false, _, Kind::List) => Some(Kind::List),
            (false, _, Kind::Map | Kind::Absent | Kind::Null) => Some(Kind::Map),
            (false, _, Kind::Scalar) => None,
            (true, Action::Append, Kind::List | Kind::Absent | Kind::Null) => Some(Kind::List),
            (true, Action::Append | Action::Remove, _) => None,
            (true, ..) => Some(Kind::of(&change.value)),
        };
        match (next, kind) {
            (None, _) if !change.is_here() => {
                let help = Some("set it to a map first");
                self.invalid(
                    "is a single value, with no keys inside",
                    &change.key,
                    help,
                    at,
                );
            }
            (None, _) => self.refuse(change, "a list", at),
            // As in Hydra, an argument may put a whole map in a scalar's place.
            (Some(Kind::Map), Kind::Scalar) if change.layer.kind == LayerKind::Argument => {
                change.layer.adds = true
            }
            (Some(Kind::Map), Kind::Scalar | Kind::List) if !may_add => {
                self.invalid("is not a map", &change.value.origin, None, at);
                return None;
            }
            // Null is often a placeholder, so even a strict layer may put a whole map there.
            (Some(Kind::Map), Kind::Null) if change.is_here() => change.layer.adds = true,
            _ => {}
        }
        next
    }

    fn untyped_map(&mut self, schema: &'static Schema, mut run: History, at: &Trail<'_>) -> Value {
        let tag = take_tag(&mut run);
        let origin = match run.changes.last() {
            Some(change) if change.is_here() => change.value.origin.clone(),
            _ => run.origin(),
        };
        let is_position = |change: &Change| change.path.last().is_some_and(|key| key.is_position);
        let is_new_list = run.base.is_none() && run.changes.iter().all(is_position);
        let mut entries = EntryHistories::of(run.base.map(Value::into_entries).unwrap_or_default());
        for change in run.changes {
            for (key, change) in change.into_entries() {
                let (key, change) = entries.respell_variable(key, change);
                let is_new = !change.layer.adds && !entries.contains(&key);
                if is_new && change.layer.kind == LayerKind::Environment {
                    key.origin.conceal();
                    let problem = self.not_there(&|| entries.keys(), &key, &change, at);
                    match suggest::slip_of(key.as_str(), &entries.keys()) {
                        Some(_) => self.unknown(problem),
                        None => self.context.warn(problem),
                    }
                    continue;
                } else if is_new && self.context.lenient && change.action != Action::Remove {
                    self.context
                        .warn(unknown_key(&key, at).with_help("it was added"));
                }
                let may_add = change.layer.adds || self.context.lenient;
                self.edit_entry(&mut entries, key, change, may_add, at);
            }
        }
        let entries = self.finish_entries(schema, entries, at);
        if is_new_list {
            return self.new_list(&entries, origin, at);
        }
        Value {
            tag,
            ..Value::map(entries, origin)
        }
    }

    /// Makes a list from `v[0]=a v[1]=b`, where there was none.
    fn new_list(&mut self, entries: &Map, origin: Origin, at: &Trail<'_>) -> Value {
        let item = |index: usize| entries.get(&index.to_string()).cloned();
        let items: Vec<_> = (0..entries.len()).map_while(item).collect();
        if items.len() < entries.len() {
            let predicate = "is not set, though a later item is";
            self.invalid(predicate, &origin, None, &at.index(items.len()));
        }
        Value::list(items, origin)
    }
}

/// The last tag that was written on a value.
fn take_tag(run: &mut History) -> Option<crate::value::Tag> {
    let mut tag = run.base.as_mut().and_then(|base| base.tag.take());
    for change in run.changes.iter_mut().filter(|it| it.is_here()) {
        tag = change.value.tag.take().or(tag);
    }
    tag
}
