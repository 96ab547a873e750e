//! A key that no field of its struct has: kept as an extra, or refused with a hint.

use super::draft::Draft;
use super::{Change, LayerKind, Merger};
use crate::error::{Problem, suggest};
use crate::key::Trail;
use crate::schema::Schema;
use crate::value::Key;

/// How many sections deep, and how many keys wide, to look for a key that belongs further down.
const MOST_LEVELS: usize = 4;
const MOST_KEYS: usize = 2000;
const MOST_PLACES: usize = 3;

const GLOBAL: &str =
    "a group's files go under its name; for the top, start this one with `# @package _global_`";

impl Merger<'_> {
    pub(super) fn undeclared(
        &mut self,
        draft: &mut Draft,
        key: Key,
        change: Change,
        at: &Trail<'_>,
    ) {
        let keys = draft.keys();
        // A misspelt secret is still a secret.
        let meant = self
            .can_suggest()
            .then(|| suggest::nearest(key.as_str(), keys.iter().copied()));
        let meant = meant.flatten().and_then(|key| draft.position(key));
        if meant.is_some_and(|position| draft.slots[position].field.schema.holds_secret()) {
            change.value.origin.conceal();
        }
        let Some(extra) = &mut draft.extra else {
            // It tells Hydra how to call `_target_`, which here is the program's business.
            if key.is("_partial_")
                && change.layer.has_directives()
                && change.value.as_bool().is_some()
            {
                return;
            }
            let help = self.can_suggest().then(|| hint(draft, &key, &change, at));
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
}

fn hint(draft: &Draft, key: &Key, change: &Change, at: &Trail<'_>) -> Option<String> {
    let (name, keys) = (key.as_str(), draft.keys());
    let is_in_file = change.layer.kind == LayerKind::File;
    let is_at_top = is_in_file && at.depth() == 0;
    let advice = match name {
        "_target_" => "declare it as a field, or as an enum's `tag`",
        "_args_" | "_convert_" | "_recursive_" => "Hydra's `instantiate` is not supported",
        "defaults" if is_at_top => "a defaults list has a `-` before each entry",
        _ => {
            let directives = ["_base_", "defaults"].into_iter().filter(|_| is_at_top);
            return further_down(draft, name, at)
                .or_else(|| suggest::did_you_mean(name, keys.iter().copied().chain(directives)))
                .or_else(|| (is_in_file && is_package(key, change)).then(|| GLOBAL.to_owned()))
                .or_else(|| suggest::for_key(name, &keys));
        }
    };
    Some(advice.to_owned())
}

/// A package's keys are written nowhere, so they point at all that they hold.
fn is_package(key: &Key, change: &Change) -> bool {
    let is_written = key.is(key.origin.text().trim_matches(['"', '\'']));
    !is_written && key.origin.is_same_place(&change.value.origin) && change.value.as_map().is_some()
}

/// Suggests the nearest sections that do have the key `name`.
fn further_down(draft: &Draft, name: &str, at: &Trail<'_>) -> Option<String> {
    let fields = draft.slots.iter().map(|slot| slot.field);
    let mut level: Vec<(String, &'static Schema)> = fields
        .map(|it| (at.key(it.key).path().to_string(), it.schema))
        .collect();
    for _ in 0..MOST_LEVELS {
        let (mut below, mut places) = (Vec::new(), Vec::new());
        for (path, schema) in level.iter().take(MOST_KEYS) {
            for (key, child) in schema.children() {
                let path = format!("{path}.{key}");
                if key == name && !places.contains(&path) {
                    places.push(path.clone());
                }
                below.push((path, child));
            }
        }
        if !places.is_empty() {
            let first = places.iter().take(MOST_PLACES).map(String::as_str);
            return Some(format!("did you mean {}?", suggest::choices(first)));
        }
        level = below;
    }
    None
}
