//! Lists, arrays, sets and tuples.

use std::collections::VecDeque;

use super::{Action, Change, History, Layer, Merger, unset};
use crate::format::inline;
use crate::value::count;
use crate::{Field, Node, Origin, OriginExt, Schema, Trail, Value, ValueExt};

/// The types of a list's items.
#[derive(Clone, Copy)]
pub(super) enum ItemSchemas {
    Alike(&'static Schema),
    Tuple(&'static [&'static Schema]),
    Fields(&'static [Field]),
}

impl ItemSchemas {
    fn schema(self, index: usize) -> &'static Schema {
        // Decoding reports a list of the wrong length.
        match self {
            Self::Alike(schema) => schema,
            Self::Tuple(schemas) => schemas.get(index).unwrap_or(&&Schema::Opaque),
            Self::Fields(fields) => fields.get(index).map_or(&Schema::Opaque, |it| it.schema),
        }
    }
}

/// An item's history in half the memory of a `History`, since a list may have millions.
struct Item {
    value: Value,
    /// The layer that set the value, unless it is from the base.
    layer: Option<Layer>,
    edits: Vec<Change>,
}

impl Item {
    fn into_history(mut self) -> History {
        let mut history = match self.layer {
            Some(layer) => History::of(Change::set(self.value, layer)),
            None => History::starting_as(Some(self.value)),
        };
        history.changes.append(&mut self.edits);
        history
    }
}

/// A list's history, split into one for each item.
struct ItemHistories {
    /// A deque, so that removing the first item many times is not quadratic.
    items: VecDeque<Item>,
    /// Where the list was last set.
    origin: Origin,
}

impl ItemHistories {
    fn of(base: Value) -> Self {
        let mut list = Self {
            items: VecDeque::new(),
            origin: Origin::DEFAULT,
        };
        list.append(base, None);
        list
    }

    fn append(&mut self, list: Value, layer: Option<Layer>) {
        self.origin = list.origin.clone();
        self.items.reserve(list.items().len());
        for value in list.into_items() {
            let edits = Vec::new();
            self.items.push_back(Item {
                value,
                layer,
                edits,
            });
        }
    }
}

impl Merger<'_> {
    pub(super) fn list(&mut self, types: ItemSchemas, history: History, at: &Trail<'_>) -> Value {
        if history.changes.is_empty() {
            return history.base.unwrap_or_else(|| unset(Origin::DEFAULT));
        }
        let mut list = history
            .base
            .filter(|base| base.as_list().is_some())
            .map(ItemHistories::of);
        let mut setter: Option<Change> = None;
        for mut change in history.changes {
            if !change.is_here() {
                self.edit_item(list.as_mut(), change, at);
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
                if let Some(overruled) = list.take() {
                    self.discard(|merger| merger.finish(types, overruled, at));
                }
            }
            let empty = || ItemHistories::of(unset(Origin::DEFAULT));
            change.layer.adds = true;
            list.get_or_insert_with(empty)
                .append(change.value, Some(change.layer));
        }
        match list {
            Some(list) => self.finish(types, list, at),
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

    fn edit_item(&mut self, list: Option<&mut ItemHistories>, mut change: Change, at: &Trail<'_>) {
        let Some(index) = change.path.last().and_then(|key| key.as_str().parse().ok()) else {
            return self.refuse(&change, "a list", at);
        };
        let length = list.as_ref().map_or(0, |list| list.items.len());
        let Some(key) = change.follow() else { return };
        match list.filter(|_| index < length) {
            Some(list) if change.is_here() && change.action == Action::Remove => {
                list.items.remove(index);
            }
            Some(list) => list.items[index].edits.push(change),
            None => {
                let help = format!("it has {}; `{}+=...` appends", count(length), at.path());
                self.invalid(
                    "is past the end of the list",
                    &key.origin,
                    Some(&help),
                    &at.index(index),
                );
            }
        }
    }

    fn finish(&mut self, types: ItemSchemas, list: ItemHistories, at: &Trail<'_>) -> Value {
        let mut items = Vec::with_capacity(list.items.len());
        for (index, item) in list.items.into_iter().enumerate() {
            items.push(self.merge(types.schema(index), item.into_history(), &at.index(index)));
        }
        Value::list(items, list.origin)
    }
}
