//! A key that no field of its struct has: kept as an extra, passed over, or refused with a hint.

use super::fields::{FieldHistories, Slot};
use super::map::EntryHistories;
use super::{Action, Change, LayerKind, Merger, UnknownKey, unknown_key};
use crate::format::BASE_KEYS;
use crate::{
    Field, Key, OriginExt, Problem, ProblemExt, ProblemKind, Role, Schema, Trail, Value, ValueExt,
    suggest,
};

/// How many sections deep, and how many keys wide, to look for a key that belongs further down.
const MOST_LEVELS: usize = 4;
const MOST_KEYS: usize = 2000;
const MOST_PLACES: usize = 3;

impl Merger<'_> {
    pub(super) fn undeclared(
        &mut self,
        fields: &mut FieldHistories,
        key: Key,
        change: Change,
        at: &Trail<'_>,
    ) {
        // A misspelt secret is still a secret.
        if self.can_suggest()
            && let Some(meant) = fields.nearest(key.as_str())
            && fields.slots[meant].field.schema.holds_secret()
        {
            change.value.origin.conceal();
        }
        if let Some(rest) = &mut fields.rest {
            let known = rest.field.schema.keys();
            if !known.is_empty()
                && !known.contains(&key.as_str())
                && rest.field.schema.tag().is_some()
            {
                fields.undeclared.push((key.clone(), change.clone()));
            }
            return rest.history.changes.push(change.under(key));
        }
        // An argument or a variable was written for this program, so its key is a mistake.
        let is_passed_over = fields.ignores_unknown || fields.unread.contains(&key.as_str());
        if is_passed_over && !change.layer.is_from_shell() && fields.extra.is_none() {
            return fields.undeclared.push((key, change));
        }
        let may_add = change.layer.adds || !change.layer.is_argument() || self.context.lenient;
        match &mut fields.extra {
            None => self.refuse_undeclared(fields, &key, &change, at),
            Some(extra) if may_add || extra.contains(&key) => {
                if change.action == Action::Set && !extra.contains(&key) {
                    fields.undeclared.push((key.clone(), change.clone()));
                }
                self.edit_entry(extra, key, change, true, at)
            }
            Some(_) => {
                let extra = || {
                    fields
                        .extra
                        .as_ref()
                        .map(EntryHistories::keys)
                        .unwrap_or_default()
                };
                let known = || [fields.keys(), extra()].concat();
                self.unknown(self.not_there(&known, &key, &change, at));
            }
        }
    }

    /// Refuses each undeclared key that was meant for a field which neither its layer nor a later one sets.
    pub(super) fn refuse_overlooked(&mut self, fields: &FieldHistories, at: &Trail<'_>) {
        for (key, change) in &fields.undeclared {
            let sets = |other: &Change| {
                other.layer.is(change.layer) || other.layer.rank > change.layer.rank
            };
            for Slot { field, history } in &fields.slots {
                if field.role == Role::Computed || history.changes.iter().any(sets) {
                    continue;
                }
                let spellings = field.spellings();
                let mut below = spellings
                    .iter()
                    .filter_map(|name| change.value.as_map()?.entry(name));
                let differs = |(_, value): &&(Key, Value)| {
                    let default = history
                        .base
                        .clone()
                        .unwrap_or_else(|| field.default_or_null());
                    history.changes.is_empty()
                        && !value.is_null()
                        && !value.means_the_same(&default)
                };
                if suggest::slip_of(key.as_str(), &spellings).is_some() && could_hold(field, change)
                {
                    if field.schema.holds_secret() {
                        change.value.origin.conceal();
                    }
                    self.unknown(slip(key, field.key, at));
                } else if let Some((inner, _)) =
                    below.find(differs).filter(|_| fields.extra.is_none())
                {
                    self.unknown(one_level_down(key, inner, at));
                }
            }
        }
    }

    fn refuse_undeclared(
        &mut self,
        fields: &FieldHistories,
        key: &Key,
        change: &Change,
        at: &Trail<'_>,
    ) {
        let (value, layer, depth) = (&change.value, change.layer, at.depth());
        let unknown = UnknownKey {
            key,
            value,
            layer,
            depth,
        };
        let conventions = self.context.conventions;
        if conventions.is_some_and(|it| it.ignores(&unknown)) {
            return;
        }
        let mut help = None;
        if self.can_suggest() {
            let (name, mut candidates) = (key.as_str(), fields.keys());
            if layer.kind == LayerKind::File && depth == 0 {
                candidates.push(BASE_KEYS[0]);
            }
            help = further_down(fields, name, at)
                .or_else(|| suggest::did_you_mean(name, &candidates))
                .or_else(|| {
                    let field = fields.slots[fields.nearest(name)?].field;
                    Some(format!("did you mean `{}`?", field.key))
                });
            if let Some(conventions) = conventions {
                help = conventions.help(&unknown, help);
            }
            help = help.or_else(|| suggest::for_key(name, &fields.keys()));
        }
        self.unknown(unknown_key(key, at).maybe_help(help));
    }
}

/// Whether a `change` has the shape of the field. A section of numbers under `dataset` is no slip for a map of sections, `datasets`.
fn could_hold(field: &Field, change: &Change) -> bool {
    let is_scalar =
        |(_, part): &(Key, Value)| !part.is_map() && !part.is_null() && part.as_str().is_none();
    match field.schema.core() {
        Schema::Map { value, .. }
            if value().core().section().is_some() && !field.schema.holds_secret() =>
        {
            !change.value.pairs().iter().any(is_scalar)
        }
        _ => true,
    }
}

/// The problem with a `key` that would be passed over, though it is a slip of the unset field `meant`.
pub(crate) fn slip(key: &Key, meant: &str, at: &Trail<'_>) -> Problem {
    unknown_key(key, at)
        .note(format!(
            "if it is another setting, set `{}` too",
            at.key(meant).path()
        ))
        .with_help(format!("did you mean `{meant}`?"))
}

/// The problem with a field whose key `inner` is only in the ignored `section`.
pub(crate) fn one_level_down(section: &Key, inner: &Key, at: &Trail<'_>) -> Problem {
    let (own, section) = (at.key(inner.as_str()).path(), at.key(section.as_str()));
    let predicate = format!("is not read, so `{own}` would take its default");
    Problem::about(
        ProblemKind::Ignored,
        section.key(inner.as_str()).path(),
        predicate,
    )
    .at(&inner.origin)
    .with_help(format!("set `{own}` itself, with this value or another"))
}

/// Suggests the nearest sections that do have the key `name`.
fn further_down(fields: &FieldHistories, name: &str, at: &Trail<'_>) -> Option<String> {
    let mut level = Vec::new();
    for Slot { field, .. } in &fields.slots {
        level.push((at.key(field.key).path().to_string(), field.schema));
    }
    for _ in 0..MOST_LEVELS {
        let (mut below, mut places) = (Vec::new(), Vec::new());
        for (path, schema) in level.iter().take(MOST_KEYS) {
            for (key, child) in schema.children() {
                let path = format!("{path}.{}", schema.main_key(key));
                if key == name && !places.contains(&path) {
                    places.push(path.clone());
                }
                below.push((path, child));
            }
        }
        if !places.is_empty() {
            places.truncate(MOST_PLACES);
            let places = suggest::choices(&suggest::borrowed(&places));
            return Some(format!("did you mean {places}?"));
        }
        level = below;
    }
    None
}
