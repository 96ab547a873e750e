//! Lists, arrays, sets and tuples.

use super::{Action, Change, History, Merger, unset};
use crate::error::{Problem, ProblemKind};
use crate::format::inline;
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Field, Schema};
use crate::value::{Node, Value, count};

/// The types of a list's items.
#[derive(Clone, Copy)]
pub(super) enum Items {
    Alike(&'static Schema),
    Tuple(&'static [&'static Schema]),
    Fields(&'static [Field]),
}

impl Items {
    fn schema(self, index: usize) -> &'static Schema {
        // An item too many is left for decoding to report, along with too few.
        match self {
            Self::Alike(schema) => schema,
            Self::Tuple(schemas) => schemas.get(index).unwrap_or(&&Schema::Opaque),
            Self::Fields(fields) => fields.get(index).map_or(&Schema::Opaque, |it| it.schema),
        }
    }
}

/// A list being edited: the history of each item, and where the list was set.
struct Draft {
    items: Vec<History>,
    origin: Origin,
}

impl Draft {
    fn of(base: Value) -> Self {
        let history = |item| History {
            base: Some(item),
            changes: Vec::new(),
        };
        Self {
            origin: base.origin.clone(),
            items: base.into_items().into_iter().map(history).collect(),
        }
    }

    fn append(&mut self, mut change: Change) {
        change.layer.adds = true;
        self.origin = change.value.origin.clone();
        let items = change.value.into_items().into_iter();
        self.items
            .extend(items.map(|item| History::of(Change::set(item, change.layer))));
    }
}

impl Merger<'_> {
    pub(super) fn list(&mut self, types: Items, history: History, at: &Trail<'_>) -> Value {
        if history.changes.is_empty() {
            return history.base.unwrap_or_else(|| unset(Origin::DEFAULT));
        }
        let mut draft = history
            .base
            .filter(|base| base.as_list().is_some())
            .map(Draft::of);
        let mut setter: Option<Change> = None;
        for mut change in history.changes {
            if !change.is_here() {
                self.edit_item(draft.as_mut(), change, at);
                continue;
            }
            self.read_tuple(&mut change.value, at);
            if change.action == Action::Remove || change.value.as_list().is_none() {
                self.refuse(&change, "a list", at);
                continue;
            }
            self.refuse_tag(&change.value, at);
            if change.action == Action::Set {
                if let Some(earlier) = setter.replace(change.clone()) {
                    self.refuse_repeat(&earlier, &change, at);
                }
                if let Some(overruled) = draft.take() {
                    self.discard(|merger| merger.finish(types, overruled, at));
                }
            }
            let empty = || Draft {
                items: Vec::new(),
                origin: Origin::DEFAULT,
            };
            draft.get_or_insert_with(empty).append(change);
        }
        match draft {
            Some(draft) => self.finish(types, draft, at),
            None => unset(Origin::DEFAULT),
        }
    }

    /// Reads Python's `(60000, 80000)`, which YAML takes for text.
    fn read_tuple(&mut self, value: &mut Value, at: &Trail<'_>) {
        if let Node::Plain(text) | Node::Text(text) = &value.node
            && text.starts_with('(')
            && text.ends_with(')')
            && let Ok(list) = self.parse(inline::list, text, &value.origin, at)
        {
            *value = list;
        }
    }

    fn edit_item(&mut self, draft: Option<&mut Draft>, change: Change, at: &Trail<'_>) {
        let Some(index) = change.path.last().and_then(|key| key.as_str().parse().ok()) else {
            return self.refuse(&change, "a list", at);
        };
        let length = draft.as_ref().map_or(0, |draft| draft.items.len());
        let Some((key, change)) = change.into_entries().next() else {
            return;
        };
        match draft.filter(|_| index < length) {
            Some(draft) if change.is_here() && change.action == Action::Remove => {
                draft.items.remove(index);
            }
            Some(draft) => draft.items[index].changes.push(change),
            None => {
                let help = format!("it has {}; `{}+=...` appends", count(length), at.path());
                let path = at.index(index).path();
                let problem = Problem::about(
                    ProblemKind::InvalidValue,
                    path,
                    "is past the end of the list",
                );
                self.problems.push(problem.at(&key.origin).with_help(help));
            }
        }
    }

    fn finish(&mut self, types: Items, draft: Draft, at: &Trail<'_>) -> Value {
        let mut items = Vec::with_capacity(draft.items.len());
        for (index, item) in draft.items.into_iter().enumerate() {
            items.push(self.merge(types.schema(index), item, &at.index(index)));
        }
        Value::list(items, draft.origin)
    }
}
