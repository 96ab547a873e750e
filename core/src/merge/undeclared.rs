//! A key that no field of its struct has: kept as an extra, passed over, or refused with a hint.

use super::fields::{FieldHistories, Slot};
use super::map::EntryHistories;
use super::{Change, LayerKind, Merger, UnknownKey, unknown_key};
use crate::format::BASE_KEYS;
use crate::{Key, OriginExt, Problem, ProblemExt, ProblemKind, Trail, suggest};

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
        // An argument or a variable was written for this program, so its key is a mistake.
        if let Some(ignored) = fields
            .ignored
            .as_mut()
            .filter(|_| !change.layer.is_from_shell() && fields.extra.is_none())
        {
            return ignored.push((key, change.layer));
        }
        let may_add = change.layer.adds || !change.layer.is_argument() || self.context.lenient;
        match &mut fields.extra {
            None => self.refuse_undeclared(fields, &key, &change, at),
            Some(extra) if may_add || extra.contains(&key) => {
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

    /// Warns of each ignored key that is like a field which neither its layer nor a later one sets.
    pub(super) fn warn_of_near_misses(&self, fields: &FieldHistories, at: &Trail<'_>) {
        for (key, layer) in fields.ignored.iter().flatten() {
            if !self.can_suggest() {
                return;
            }
            let sets = |it: &Change| it.layer.is(*layer) || it.layer.rank > layer.rank;
            let mut unset = Vec::new();
            for Slot { field, history } in &fields.slots {
                if !history.changes.iter().any(sets) {
                    unset.append(&mut field.spellings());
                }
            }
            if let Some(warning) = near_miss(key, &unset, at) {
                self.context.warn(warning);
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

/// The warning for a key that is passed over, if it is like one of the `unset` ones.
pub(crate) fn near_miss(key: &Key, unset: &[&str], at: &Trail<'_>) -> Option<Problem> {
    let help = suggest::did_you_mean(key.as_str(), unset)?;
    let problem = Problem::about(
        ProblemKind::Ignored,
        at.key(key.as_str()).path(),
        "is not a setting, so it is ignored",
    );
    Some(problem.at(&key.origin).with_help(help))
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
