//! Structs: fields, their defaults, and the keys that name none.

use super::keyed::Entries;
use super::list::Items;
use super::{Action, Change, History, Layer, Merger, Voice, is_unset_by_default, unset};
use crate::error::{Problem, ProblemKind, suggest};
use crate::key::{self, Trail};
use crate::origin::Origin;
use crate::schema::{Fallback, Field, FieldChange, Form, Record, Role, Schema};
use crate::value::{Key, Map, Node, Value};

/// A struct being edited.
struct Draft {
    fields: Vec<(&'static Field, History)>,
    /// The keys that no field has, if an `extra` field keeps them.
    extra: Option<Entries>,
}

impl Draft {
    fn position(&self, key: &str) -> Option<usize> {
        let mut fields = self.fields.iter();
        fields.position(|(field, _)| field.key == key || field.aliases.contains(&key))
    }

    fn keys(&self) -> Vec<&'static str> {
        self.fields.iter().map(|(field, _)| field.key).collect()
    }
}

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

    fn section(&mut self, record: &'static Record, history: History, at: &Trail<'_>) -> Value {
        let origin = history.origin();
        let draft = self.draft(record, history, at);
        let mut entries = Map::with_capacity_and_hasher(draft.fields.len(), Default::default());
        for (field, history) in draft.fields {
            let mut value = self.field(field, history, &at.key(field.key));
            // Its section is the nearest place to point at, unless that is the whole file.
            if is_unset_by_default(&value) && at.depth() > 0 {
                value.origin = origin.clone();
            }
            entries.insert(Key::text(field.key, Origin::CODE), value);
        }
        if let (Some(values), Some(extra)) = (record.extra_values(), draft.extra) {
            entries.extend(self.finish_entries(values, extra, at));
        }
        Value::map(entries, origin)
    }

    /// Gives each field its part of the struct's history.
    fn draft(&mut self, record: &'static Record, history: History, at: &Trail<'_>) -> Draft {
        let fields = record.keyed_fields().into_iter();
        let mut draft = Draft {
            fields: fields.map(|field| (field, History::default())).collect(),
            extra: record.extra().map(|_| Entries::default()),
        };
        if record
            .fields
            .iter()
            .any(|field| field.role == Role::Flatten)
        {
            let spellings = draft
                .fields
                .iter()
                .enumerate()
                .flat_map(|(own, (field, _))| field.spellings().map(move |key| (own, key)));
            for (_, key) in spellings.filter(|&(own, key)| draft.position(key) != Some(own)) {
                self.refuse_shared_key(record.name, key, at);
            }
        }
        match history.base {
            Some(base) => spread(base, &mut draft),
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
            .push(problem.help("the program must rename one of them"));
    }

    /// Applies the defaults of `flatten` fields, which have no entry of their own to do so.
    fn default_flattened(&mut self, record: &'static Record, draft: &mut Draft, at: &Trail<'_>) {
        for field in record.fields {
            let Some(section) = field.flattened() else {
                continue;
            };
            if let Some(make) = field.own_default() {
                spread(make().with_origin(&Origin::DEFAULT), draft);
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
        change: Change,
        at: &Trail<'_>,
    ) {
        let names_this_struct = |tag: &str| suggest::fold(&tag[1..]) == suggest::fold(record.name);
        if !change.value.tag().is_some_and(names_this_struct) {
            self.refuse_tag_here(&change, at);
        }
        if change.is_here() && change.layer.is_whole() {
            draft.extra = draft.extra.take().map(|_| Entries::default());
        }
        for (key, change) in change.into_entries() {
            if let Some(position) = draft.position(key.as_str()) {
                draft.fields[position].1.changes.push(change);
                continue;
            }
            let (key, change) = respell(key, change, |key| draft.position(key).is_some());
            match draft.position(key.as_str()) {
                Some(position) => draft.fields[position].1.changes.push(change),
                None => self.undeclared(draft, key, change, at),
            }
        }
    }

    fn undeclared(&mut self, draft: &mut Draft, key: Key, change: Change, at: &Trail<'_>) {
        let keys = draft.keys();
        // A misspelt secret is still a secret.
        let meant = self
            .can_suggest()
            .then(|| suggest::nearest(key.as_str(), keys.iter().copied()));
        let meant = meant.flatten().and_then(|key| draft.position(key));
        if meant.is_some_and(|position| draft.fields[position].0.schema.holds_secret()) {
            change.value.origin.conceal();
        }
        let Some(extra) = &mut draft.extra else {
            // It tells Hydra how to call `_target_`, which here is the program's business.
            if key.as_str() == "_partial_"
                && change.layer.has_directives()
                && change.value.as_bool().is_some()
            {
                return;
            }
            let help = self.can_suggest().then(|| match key.as_str() {
                "_target_" => Some("declare it as a field, or as an enum's `tag`".to_owned()),
                "_args_" | "_convert_" | "_recursive_" => {
                    Some("Hydra's `instantiate` is not supported".to_owned())
                }
                name => suggest::for_key(name, &keys),
            });
            let problem = Problem::unknown_key(at.key(key.as_str()).path());
            return self.unknown(problem.at(&key.origin).maybe_help(help.flatten()));
        };
        let may_add = change.layer.adds || !change.layer.is_argument() || self.context.lenient;
        if may_add || extra.contains(&key) {
            self.edit_entry(extra, key, change, true, at);
        } else {
            let problem = self.not_there(keys.into_iter().chain(extra.keys()), &key, &change, at);
            self.unknown(problem);
        }
    }

    fn field(&mut self, field: &'static Field, mut history: History, at: &Trail<'_>) -> Value {
        self.read_variable(field, &mut history);
        if let Some(advice) = field.deprecated {
            for change in history.changes.iter().filter(|it| it.action != Action::Put) {
                let problem = Problem::about(ProblemKind::Deprecated, at.path(), "is deprecated");
                self.context.warn(problem.at(&change.key).help(advice));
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
                change.layer.voice,
                Voice::Document | Voice::Script | Voice::Data | Voice::Snapshot
            );
            if is_saved && change.sets_here() {
                self.claims.push((at.path(), change.value));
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

/// Starts each field from its part of the struct's whole value.
fn spread(base: Value, draft: &mut Draft) {
    let mut undeclared = Map::default();
    for (key, value) in base.into_entries() {
        match draft.position(key.as_str()) {
            Some(position) => draft.fields[position].1.base = Some(value),
            None => drop(undeclared.insert(key, value)),
        }
    }
    if !undeclared.is_empty() {
        draft.extra = draft.extra.take().map(|_| Entries::of(undeclared));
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
    let (schema, layer) = (field.schema, Layer::new(0, Voice::Data));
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
