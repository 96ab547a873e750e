//! Structs: fields, their defaults, and the keys that name none.

use super::draft::{Draft, Slot};
use super::keyed::Entries;
use super::list::Items;
use super::{Action, Change, History, Layer, LayerKind, Merger, is_unset_by_default, unset};
use crate::error::{Problem, ProblemKind, suggest};
use crate::key::{self, Trail};
use crate::origin::Origin;
use crate::schema::{Fallback, Field, FieldChange, Form, Record, Role, Schema};
use crate::value::{Key, Map, Node, Value};

impl Merger<'_> {
    pub(super) fn record(
        &mut self,
        record: &'static Record,
        mut history: History,
        at: &Trail<'_>,
    ) -> Value {
        match (record.form, record.wrapped()) {
            (_, Some(field)) => self.field(field, history, at),
            (Form::Named, _) => self.section(record, history, at),
            _ => {
                history.base = history.base.or_else(|| self.tuple_defaults(record, at));
                self.list(Items::Fields(record.fields), history, at)
            }
        }
    }

    fn tuple_defaults(&mut self, record: &'static Record, at: &Trail<'_>) -> Option<Value> {
        let default = |(index, field)| {
            let value = self.field(field, History::default(), &at.index(index));
            (!matches!(value.node, Node::Unset)).then_some(value)
        };
        let items: Option<_> = record.fields.iter().enumerate().map(default).collect();
        Some(Value::list(items?, Origin::DEFAULT))
    }

    fn section(&mut self, record: &'static Record, mut history: History, at: &Trail<'_>) -> Value {
        let origin = history.origin();
        let mut section = match history.take_complete(record) {
            Some(complete) => self.complete_section(record, complete, history, at),
            None => self.partial_section(record, history, at),
        };
        // Its section is the nearest place to point at, unless that is the whole file.
        if at.depth() > 0 {
            for value in section.values_mut().filter(|it| is_unset_by_default(it)) {
                value.origin = origin.clone();
            }
        }
        Value::map(section, origin)
    }

    /// Edits the entries of a `layer` where they stand, as they are the fields in order.
    fn complete_section(
        &mut self,
        record: &'static Record,
        (mut entries, layer): (Map, Layer),
        rest: History,
        at: &Trail<'_>,
    ) -> Map {
        let mut draft = (!rest.is_empty()).then(|| self.draft(record, rest, at));
        for (position, (key, value)) in entries.as_mut_slice().iter_mut().enumerate() {
            let field = &record.fields[position];
            let key = std::mem::replace(key, Key::of_field(field.key)).origin;
            let later = draft.as_mut().map(|it| &mut it.slots[position].history);
            let is_last = later.as_ref().is_none_or(|it| it.changes.is_empty());
            if !(is_last && self.is_verbatim(field, value, at)) {
                let written = std::mem::replace(value, unset(Origin::DEFAULT));
                let mut history = later.map(std::mem::take).unwrap_or_default();
                history.changes.reserve_exact(1);
                history
                    .changes
                    .insert(0, Change::of_entry(key, written, layer));
                *value = self.field(field, history, &at.key(field.key));
            }
        }
        entries
    }

    fn partial_section(
        &mut self,
        record: &'static Record,
        history: History,
        at: &Trail<'_>,
    ) -> Map {
        let draft = self.draft(record, history, at);
        let mut entries = Map::with_capacity(draft.slots.len());
        for Slot { field, mut history } in draft.slots {
            let is_only = history.changes.len() == 1;
            let is_all = |it: &mut Change| {
                is_only && it.sets_here() && !it.raw && self.is_verbatim(field, &it.value, at)
            };
            let value = match history.changes.pop_if(is_all) {
                Some(change) => change.value,
                None => self.field(field, history, &at.key(field.key)),
            };
            entries.push(Key::of_field(field.key), value);
        }
        if let Some(extra) = draft.extra
            && let Some(values) = record.extra_values()
        {
            entries.extend(self.finish_entries(values, extra, at));
        }
        entries
    }

    /// Gives each field its part of the struct's history.
    fn draft(&mut self, record: &'static Record, history: History, at: &Trail<'_>) -> Draft {
        let mut draft = Draft::of(record);
        if record
            .fields
            .iter()
            .any(|field| field.role == Role::Flatten)
        {
            let spellings = draft
                .slots
                .iter()
                .enumerate()
                .flat_map(|(own, slot)| slot.field.spellings().map(move |key| (own, key)));
            for (_, key) in spellings.filter(|&(own, key)| draft.position(key) != Some(own)) {
                self.refuse_shared_key(record.name, key, at);
            }
        }
        match history.base {
            Some(base) => draft.spread(base),
            None => self.default_flattened(record, &mut draft, at),
        }
        for change in history.changes {
            if change.has_entries() {
                self.edit_section(record, &mut draft, change, at);
            } else if !change.is_blank() {
                self.refuse(&change, "a section of keys", at);
            }
        }
        draft
    }

    /// Reports a clash that the compiler could not see, behind a `Box` or a type parameter.
    pub(super) fn refuse_shared_key(&mut self, owner: &str, key: &str, at: &Trail<'_>) {
        let predicate = format!("has two meanings in the type `{owner}`");
        let problem = Problem::about(ProblemKind::DuplicateKey, at.key(key).path(), predicate);
        self.problems
            .push(problem.with_help("the program must rename one of them"));
    }

    /// Applies the defaults of `flatten` fields, which have no entry of their own to do so.
    fn default_flattened(&mut self, record: &'static Record, draft: &mut Draft, at: &Trail<'_>) {
        for field in record.fields {
            let Some(section) = field.flattened() else {
                continue;
            };
            if let Some(make) = field.own_default() {
                draft.spread(make().with_origin(&Origin::DEFAULT));
                continue;
            }
            self.default_flattened(section, draft, at);
            if let Fallback::Changes(make) = field.default {
                for change in default_changes(field, make()) {
                    self.edit_section(section, draft, change, at);
                }
            }
        }
    }

    fn edit_section(
        &mut self,
        record: &'static Record,
        draft: &mut Draft,
        mut change: Change,
        at: &Trail<'_>,
    ) {
        let names_this_struct = |tag: &str| suggest::fold(&tag[1..]) == suggest::fold(record.name);
        if !change.value.tag().is_some_and(names_this_struct) {
            self.refuse_tag_here(&change, at);
        }
        if let Some(key) = change.follow() {
            return self.edit_field(draft, key, change, at);
        }
        let layer = change.layer;
        if layer.is_whole() {
            draft.extra = draft.extra.take().map(|_| Entries::default());
        }
        let mut last = None;
        for (key, value) in change.value.into_entries() {
            last = draft.position_after(last, &key);
            if let Some(position) = last {
                draft.slots[position]
                    .history
                    .changes
                    .push(Change::of_entry(key.origin, value, layer));
            } else {
                let change = Change::of_entry(key.origin.clone(), value, layer);
                self.edit_field(draft, key, change, at);
            }
        }
    }

    fn edit_field(&mut self, draft: &mut Draft, key: Key, change: Change, at: &Trail<'_>) {
        let (key, change) = match draft.position(key.as_str()) {
            Some(position) => return draft.slots[position].history.changes.push(change),
            None => respell(key, change, |key| draft.position(key).is_some()),
        };
        match draft.position(key.as_str()) {
            Some(position) => draft.slots[position].history.changes.push(change),
            None => self.undeclared(draft, key, change, at),
        }
    }

    fn field(&mut self, field: &'static Field, mut history: History, at: &Trail<'_>) -> Value {
        self.read_variable(field, &mut history);
        if let Some(advice) = field.deprecated {
            for change in history.changes.iter().filter(|it| it.action != Action::Put) {
                let problem = Problem::about(ProblemKind::Deprecated, at.path(), "is deprecated");
                self.context.warn(problem.at(&change.key).with_help(advice));
            }
        }
        if field.role == Role::Computed {
            return self.computed(history, at);
        }
        if history.base.is_none() {
            history.base = field
                .own_default()
                .map(|make| make().with_origin(&Origin::DEFAULT));
            if let Fallback::Changes(make) = field.default {
                history.changes.splice(..0, default_changes(field, make()));
            }
        }
        self.merge(field.schema, history, at)
    }

    fn read_variable(&self, field: &Field, history: &mut History) {
        if let (Some(name), Some(rank)) = (field.env, self.variables_rank)
            && let Some(text) = self.context.environment.get(name)
        {
            let position = history.changes.partition_point(|it| it.layer.rank <= rank);
            history
                .changes
                .insert(position, Change::from_variable(name, text, &[], rank));
        }
    }

    fn computed(&mut self, history: History, at: &Trail<'_>) -> Value {
        for change in history.changes {
            let is_saved = matches!(
                change.layer.kind,
                LayerKind::File | LayerKind::PythonFile | LayerKind::Value | LayerKind::WholeConfig
            );
            if is_saved && change.sets_here() {
                self.given_for_computed.push((at.path(), change.value));
            } else {
                let help = "set the values that it is computed from";
                self.invalid(
                    "is computed, so it cannot be set",
                    &change.key,
                    Some(help),
                    at,
                );
            }
        }
        unset(Origin::COMPUTED)
    }
}

/// Opens a dotted key, and reads an argument's `batch-size` as `batch_size`, if
/// that gives a key that `is_known`.
pub(super) fn respell(
    key: Key,
    mut change: Change,
    is_known: impl Fn(&str) -> bool,
) -> (Key, Change) {
    let piece = |text: String| Key::plain(text, key.origin.clone());
    if change.layer.is_argument() {
        let underscored = key.as_str().replace('-', "_");
        if is_known(&underscored) {
            return (piece(underscored), change);
        }
    }
    let mut keys = key::parse(key.as_str()).unwrap_or_default().into_iter();
    match keys.next() {
        Some(first) if is_known(&first) => {
            change.path.extend(keys.rev().map(piece));
            (piece(first), change)
        }
        _ => (key, change),
    }
}

/// The changes that `default(batch: 256)` stands for.
fn default_changes(field: &Field, changes: Vec<FieldChange>) -> impl Iterator<Item = Change> {
    let (schema, layer) = (field.schema, Layer::new(0, LayerKind::Value));
    let put = move |(names, value): FieldChange| {
        Change::put(schema, names, value.with_origin(&Origin::DEFAULT), layer)
    };
    changes.into_iter().flat_map(put)
}

impl Change {
    /// Gives the field with these Rust names a value that was encoded from its own type.
    pub(crate) fn put(
        schema: &'static Schema,
        names: &[&'static str],
        value: Value,
        layer: Layer,
    ) -> Vec<Self> {
        let mut keys = Vec::new();
        let field = schema.locate(names, &mut keys);
        let path = keys
            .into_iter()
            .map(|key| Key::plain(key, value.origin.clone()));
        let path: Vec<_> = path.collect();
        if field.is_none_or(Field::has_key) {
            return vec![Self::new(path, Action::Put, value, layer)];
        }
        let put_entry = |(key, value)| {
            let path = path.iter().cloned().chain([key]).collect();
            Self::new(path, Action::Put, value, layer)
        };
        value.into_entries().into_iter().map(put_entry).collect()
    }
}
