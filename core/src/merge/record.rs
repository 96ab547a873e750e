//! Structs: fields, their defaults, and the keys that name none.

use super::fields::{FieldHistories, Slot};
use super::list::ItemSchemas;
use super::map::EntryHistories;
use super::{Action, Change, History, Layer, LayerKind, Merger, point_missing_at, unset};
use crate::schema::{Convention, Fallback, FieldChange, Form, VERSION};
use crate::{
    Field, Key, Map, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Record, Role, Schema,
    Trail, Value, ValueExt, key, suggest,
};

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
                self.list(ItemSchemas::Fields(record.fields), history, at)
            }
        }
    }

    fn tuple_defaults(&mut self, record: &'static Record, at: &Trail<'_>) -> Option<Value> {
        let mut items = Vec::new();
        for (index, field) in record.fields.iter().enumerate() {
            let item = self.field(field, History::default(), &at.index(index));
            items.push(Some(item).filter(|it| !it.is_unset())?);
        }
        Some(Value::list(items, Origin::DEFAULT))
    }

    fn section(&mut self, record: &'static Record, history: History, at: &Trail<'_>) -> Value {
        let origin = history.origin();
        let fields = self.split_by_field(record, history, at);
        if !self.has_room_for_defaults(&fields, &origin) {
            return unset(origin);
        }
        let mut entries = Map::with_capacity(fields.slots.len());
        for Slot { field, history } in fields.slots {
            entries.push(
                Key::of_field(field.key),
                self.field(field, history, &at.key(field.key)),
            );
        }
        if let Some(extra) = fields.extra
            && let Some(values) = record.extra_values()
        {
            entries.extend(self.finish_entries(values, extra, at));
        }
        if let Some(rest) = fields.rest {
            entries.extend(self.field(rest.field, rest.history, at).into_flattened());
        }
        // Pointing at the whole file would tell the user nothing.
        if at.depth() > 0 {
            entries = point_missing_at(entries, &origin);
        }
        Value::map(entries, origin)
    }

    fn has_room_for_defaults(&mut self, fields: &FieldHistories, origin: &Origin) -> bool {
        let limit = self.context.limits.values;
        self.values += fields
            .slots
            .iter()
            .filter(|it| it.history.is_empty())
            .count();
        if self.values > limit && !std::mem::replace(&mut self.is_overgrown, true) {
            let message = format!(
                "with its defaults, the config is larger than the limit of {limit} keys and values"
            );
            self.problems.push(Problem::limit(message).at(origin));
        }
        !self.is_overgrown
    }

    /// Gives each field its part of the struct's history.
    fn split_by_field(
        &mut self,
        record: &'static Record,
        mut history: History,
        at: &Trail<'_>,
    ) -> FieldHistories {
        let mut fields = FieldHistories::of(record);
        let has_flattened = record.fields.iter().any(|it| it.role == Role::Flatten);
        let writers = self.writers(&history.changes);
        if record.evolution.is_some() || (has_flattened && !record.evolved_parts().is_empty()) {
            history.changes = self.upgrade(record, history.changes, at);
        }
        if has_flattened {
            for (own, slot) in fields.slots.iter().enumerate() {
                for key in slot.field.spellings() {
                    if fields.position(key) != Some(own) {
                        self.refuse_shared_key(record.name, key, at);
                    }
                }
            }
        }
        match history.base {
            Some(mut base) => {
                if fields.extra.is_some() && record.version().is_some() {
                    base.take_key(VERSION);
                }
                fields.spread(base);
            }
            None => self.default_flattened(record, &mut fields, at),
        }
        for mut change in history.changes {
            if record.convention == Convention::Serde && change.sets_here() {
                name_items(record, &mut change.value);
            }
            if change.has_entries() {
                self.edit_section(record, &mut fields, change, at);
            } else if !change.is_blank() {
                self.refuse(&change, "a section of keys", at);
            }
        }
        self.refuse_overlooked(&fields, at);
        self.fill_added(&mut fields, writers, at);
        self.note_computed(record, &fields, at);
        fields
    }

    /// Reports a clash that the compiler could not see, behind a `Box` or a type parameter.
    pub(super) fn refuse_shared_key(&mut self, owner: &str, key: &str, at: &Trail<'_>) {
        let predicate = format!("has two meanings in the type `{owner}`");
        let problem = Problem::about(ProblemKind::DuplicateKey, at.key(key).path(), predicate);
        self.report(problem.with_help("the program must rename one of them"));
    }

    /// Applies the defaults of `flatten` fields, which have no entry of their own to do so.
    fn default_flattened(
        &mut self,
        record: &'static Record,
        fields: &mut FieldHistories,
        at: &Trail<'_>,
    ) {
        for field in record.fields {
            let Some(section) = field.flattened() else {
                continue;
            };
            if let Some(make) = field.own_default() {
                fields.spread(make().with_origin(&Origin::DEFAULT));
                continue;
            }
            self.default_flattened(section, fields, at);
            if let Fallback::Changes(make) = field.default {
                for change in default_changes(field, make()) {
                    self.edit_section(section, fields, change, at);
                }
            }
        }
    }

    fn edit_section(
        &mut self,
        record: &'static Record,
        fields: &mut FieldHistories,
        mut change: Change,
        at: &Trail<'_>,
    ) {
        let names_this_struct = |tag: &str| suggest::fold(&tag[1..]) == suggest::fold(record.name);
        if !change.value.tag().is_some_and(names_this_struct) {
            self.refuse_tag_here(&change, at);
        }
        if let Some(key) = change.follow() {
            return self.edit_field(fields, key, change, at);
        }
        let layer = change.layer;
        if layer.is_whole() {
            fields.extra = fields.extra.take().map(|_| EntryHistories::default());
        }
        let mut last = None;
        for (key, value) in change.value.into_entries() {
            last = fields.position_after(last, &key);
            match last {
                Some(position) => {
                    let changes = &mut fields.slots[position].history.changes;
                    if changes.capacity() == 0 {
                        *changes = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(2));
                    }
                    changes.push(Change::of_entry(key.origin, value, layer));
                }
                None => {
                    let change = Change::of_entry(key.origin.clone(), value, layer);
                    self.edit_field(fields, key, change, at);
                }
            }
        }
    }

    fn edit_field(
        &mut self,
        fields: &mut FieldHistories,
        key: Key,
        change: Change,
        at: &Trail<'_>,
    ) {
        let (key, change) = respell(key, change, &|key| fields.position(key).is_some());
        match fields.position(key.as_str()) {
            Some(position) => fields.slots[position].history.changes.push(change),
            None => self.undeclared(fields, key, change, at),
        }
    }

    fn field(&mut self, field: &'static Field, mut history: History, at: &Trail<'_>) -> Value {
        // Checking for the shortcut here spares making the field's default.
        let needs_no_default = field.is_plain() && !matches!(field.schema, Schema::Any);
        if needs_no_default && let Some(value) = self.take_unchanged(field.schema, &mut history, at)
        {
            self.spare.push(history.changes);
            return value;
        }
        self.read_variable(field, &mut history);
        if field.verbatim {
            history
                .changes
                .iter_mut()
                .for_each(|change| change.take_verbatim(field.schema));
        }
        if let Some(advice) = field.deprecated {
            // A config that was saved with the field unset has not set it.
            let default = field.default_or_null();
            let is_unset = |it: &Change| {
                let is_saved = it.layer.kind == LayerKind::WholeConfig
                    || (default.is_null() && !it.layer.is_from_shell());
                is_saved && it.sets_here() && it.value == default
            };
            for change in history
                .changes
                .iter()
                .filter(|it| it.action != Action::Put && !is_unset(it))
            {
                let problem = Problem::about(ProblemKind::Deprecated, at.path(), "is deprecated");
                self.context.warn(problem.at(&change.key).with_help(advice));
            }
        }
        if field.role == Role::Computed {
            return unset(Origin::COMPUTED);
        }
        // Its default cannot be written, so `~key` is the way back to it.
        let removes = |change: &Change| {
            field.may_be_left_out && change.is_here() && change.action == Action::Remove
        };
        if let Some(last) = history.changes.iter().rposition(removes) {
            history = History {
                base: None,
                changes: history.changes.split_off(last + 1),
            };
        }
        let replaces_default =
            field.follows_serde && history.changes.first().is_some_and(Change::is_file_section);
        if history.base.is_none() && !replaces_default {
            let default = field
                .own_default()
                .map(|make| make().with_origin(&Origin::DEFAULT));
            history.base = default.filter(|default| !default.is_unset());
            if let Fallback::Changes(make) = field.default {
                let mut later =
                    std::mem::replace(&mut history.changes, default_changes(field, make()));
                history.changes.append(&mut later);
            }
        }
        self.merge_hiding_secrets(field, history, at)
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
}

/// Serde also reads a struct from the list of its fields.
fn name_items(record: &Record, value: &mut Value) {
    let items = value.items();
    if (1..=record.fields.len()).contains(&items.len()) && record.fields.iter().all(Field::has_key)
    {
        let mut entries = Map::default();
        for (field, item) in record.fields.iter().zip(items) {
            entries.push(Key::text(field.key, item.origin.clone()), item.clone());
        }
        *value = Value::map(entries, value.origin.clone());
    }
}

/// Opens a dotted key, or reads an argument's `batch-size` as `batch_size`, if `key` is not
/// known as it is and that makes it known.
pub(super) fn respell(
    key: Key,
    mut change: Change,
    is_known: &dyn Fn(&str) -> bool,
) -> (Key, Change) {
    if is_known(key.as_str()) {
        return (key, change);
    }
    let piece = |text: &str| Key::plain(text, key.origin.clone());
    let underscored = key.as_str().replace('-', "_");
    if change.layer.is_argument() && is_known(&underscored) {
        return (piece(&underscored), change);
    }
    match key::parse(key.as_str()).as_deref() {
        Some([first, rest @ ..]) if is_known(first) => {
            rest.iter()
                .rev()
                .for_each(|key| change.path.push(piece(key)));
            (piece(first), change)
        }
        _ => (key, change),
    }
}

/// The changes that `default(batch: 256)` stands for.
fn default_changes(field: &Field, values: Vec<FieldChange>) -> Vec<Change> {
    let (mut changes, layer) = (Vec::new(), Layer::new(0, LayerKind::Value));
    for (names, value) in values {
        let value = value.with_origin(&Origin::DEFAULT);
        changes.append(&mut Change::put(field.schema, names, value, layer));
    }
    changes
}

impl Change {
    /// Gives the field with these Rust names a value that was encoded from its own type.
    pub(crate) fn put(
        schema: &'static Schema,
        names: &[&'static str],
        mut value: Value,
        layer: Layer,
    ) -> Vec<Self> {
        let mut keys = Vec::new();
        let field = schema.locate(names, &mut keys);
        if field.is_some_and(|field| field.has_own_reader) {
            value = Value::unwritable(
                "a function of its own reads it; give it as text, or set it with `replace`",
            );
        }
        let path = Vec::from_iter(
            keys.iter()
                .map(|&key| Key::plain(key, value.origin.clone())),
        );
        if field.is_none_or(Field::has_key) {
            return vec![Self::new(path, Action::Put, value, layer)];
        }
        // A `flatten` or `extra` field has no key, so each of its entries is put by itself.
        let mut changes = Vec::new();
        for (key, value) in value.into_entries() {
            let path = [&path[..], &[key]].concat();
            changes.push(Self::new(path, Action::Put, value, layer));
        }
        changes
    }
}
