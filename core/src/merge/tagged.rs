//! Enums that hold only their chosen variant: `relu`, or `{type: sgd, momentum: 0.9}`.

use super::enumeration::{Choice, EnumHistory};
use super::switch::{add_values_set, losing, resetting};
use super::{Change, History, LayerKind, Merger, point_missing_at, unknown_key};
use crate::{Enum, Key, KeyPath, Map, ProblemExt, Trail, Value, ValueExt, Variant, suggest};

/// The history of one variant's keys.
#[derive(Default)]
struct Contents {
    base: Map,
    changes: Vec<(Key, Change)>,
}

/// A variant that was left, the choice that left it, and the values that it had.
type Switch = (&'static Variant, Choice, Vec<(KeyPath, Value)>);

impl Merger<'_> {
    pub(super) fn tagged(
        &mut self,
        enumeration: &'static Enum,
        history: EnumHistory,
        at: &Trail<'_>,
    ) -> Option<(Choice, Map)> {
        let (mut choice, mut contents) = (history.choice, Contents::default());
        contents.base = history.base;
        let mut dropped = Vec::new();
        for mut layer in history.layers {
            if layer.is_unknown {
                continue;
            }
            if let (Some(old), Some(new)) = (&choice, &layer.choice)
                && !old.is(new.variant)
            {
                let lost = self.values_set(enumeration, old, std::mem::take(&mut contents), at);
                dropped.push((old.variant, new.clone(), lost));
            }
            choice = layer.choice.or(choice);
            contents.changes.append(&mut layer.entries);
        }
        let choice = choice?;
        let entries = self.contents(enumeration, &choice, contents, at);
        self.report_switches(enumeration, &choice, &entries, dropped, at);
        Some((choice, entries))
    }

    fn report_switches(
        &mut self,
        enumeration: &'static Enum,
        choice: &Choice,
        entries: &Map,
        dropped: Vec<Switch>,
        at: &Trail<'_>,
    ) {
        let mut is_by_name = true;
        for (old, new, lost) in dropped.into_iter().rev() {
            is_by_name &= new.is_by_name;
            let name = Value::text(choice.variant.key, new.origin.clone());
            let (mut reset, mut gone) = (Vec::new(), Vec::new());
            for (key, value) in lost {
                let first = key.0[at.depth()].clone().into_key();
                match entries
                    .get(if enumeration.is_named_by_key() {
                        choice.variant.key
                    } else {
                        &first
                    })
                    .map(|own| own.nearest(&key.0[at.depth() + 1..]))
                {
                    Some((own, true))
                        if !own.origin.is_default()
                            || own.is_unset()
                            || own.means_the_same(&value) => {}
                    Some((_, true)) if is_by_name => reset.push((key, value)),
                    _ => gone.push((key, value)),
                }
            }
            if let Some(problem) = resetting(enumeration.written_tag(), &name, &reset, at) {
                self.report(problem);
            } else if !gone.is_empty() {
                let (old, name) = (old.key, new.variant.key);
                let predicate =
                    format!("changes from `{old}` to `{name}`, which drops values that were set");
                self.context
                    .warn(losing(&predicate, &new.origin, &gone, at));
            }
        }
    }

    /// The values that a user has set for a variant that is now left, each under its key.
    fn values_set(
        &mut self,
        enumeration: &'static Enum,
        old: &Choice,
        dropped: Contents,
        at: &Trail<'_>,
    ) -> Vec<(KeyPath, Value)> {
        let mut set = Vec::new();
        if dropped.base.is_empty() && dropped.changes.is_empty() {
            return set;
        }
        let count = self.given_for_computed.len();
        let dropped = self.contents(enumeration, old, dropped, at);
        let defaults = self.contents(enumeration, old, Contents::default(), at);
        self.given_for_computed.truncate(count);
        add_values_set(&dropped, Some(&defaults), at, &mut set);
        set
    }

    /// The entries that the chosen variant has beside its tag.
    fn contents(
        &mut self,
        enumeration: &'static Enum,
        choice: &Choice,
        contents: Contents,
        at: &Trail<'_>,
    ) -> Map {
        let (variant, mut base) = (choice.variant, contents.base);
        let mut changes = self.own_changes(enumeration, choice, contents.changes, at);
        choice.mark_contents(&mut changes);
        if let Some(key) = enumeration.contents_key(variant) {
            let base = base.remove(key);
            let history = History { base, changes };
            return Map::of(key, self.merge(&variant.contents, history, &at.key(key)));
        }
        let base = (!base.is_empty()).then(|| Value::map(base, choice.origin.clone()));
        let merged = self.merge(&variant.contents, History { base, changes }, at);
        point_missing_at(merged.into_flattened(), &choice.origin)
    }

    /// The changes to the chosen variant's contents. Those that belong elsewhere are reported.
    fn own_changes(
        &mut self,
        enumeration: &'static Enum,
        choice: &Choice,
        entries: Vec<(Key, Change)>,
        at: &Trail<'_>,
    ) -> Vec<Change> {
        let variant = choice.variant;
        if enumeration.contents_key(variant).is_none() && variant.has_field(enumeration.tag) {
            self.refuse_shared_key(enumeration.name, enumeration.tag, at);
        }
        let mut changes = Vec::with_capacity(entries.len());
        for (key, change) in entries {
            let may_be_unknown = !change.layer.is_from_shell()
                && variant.section().is_some_and(|it| it.ignores_unknown);
            if may_be_unknown
                && enumeration
                    .contents_key(variant)
                    .is_some_and(|own| !key.is(own))
            {
                continue;
            }
            if !may_be_unknown
                && let Some(help) = misplaced(enumeration, variant, key.as_str(), &change.value)
            {
                let note = format!("{} is `{}`", at.path().subject(), variant.key);
                let mut problem = unknown_key(&key, at).with_help(help);
                // A Python file is merged with its bases before the type sees it.
                if change.layer.kind == LayerKind::PythonFile
                    && key.origin.file() != choice.origin.file()
                    && !choice.origin.is_default()
                {
                    problem = problem
                        .note("if it comes from a base, `_delete_=True` drops the base's keys");
                }
                self.unknown(problem.note_at(note, &choice.origin));
            } else if enumeration.contents_key(variant).is_some() {
                changes.push(change);
            } else {
                changes.push(change.under(key));
            }
        }
        changes
    }
}

/// The help for a key that `variant` lacks, if it is another variant's key or a misspelt tag.
fn misplaced(
    enumeration: &'static Enum,
    variant: &'static Variant,
    key: &str,
    value: &Value,
) -> Option<String> {
    let has_key = |variant: &'static Variant| match enumeration.contents_key(variant) {
        Some(contents_key) => contents_key == key,
        None => variant.has_field(key),
    };
    let is_nested = enumeration.contents_key(variant).is_some();
    if has_key(variant)
        || (!is_nested && variant.section().is_none())
        || variant.section().is_some_and(|section| {
            !is_nested && (section.extra().is_some() || section.remembers(key))
        })
    {
        return None;
    }
    let owners = enumeration.keys_where(&has_key);
    if !owners.is_empty() {
        return Some(format!("`{key}` belongs to {}", suggest::choices(&owners)));
    } else if let Some(contents_key) = enumeration.contents_key(variant) {
        return Some(format!("expected `{contents_key}`"));
    }
    let keys = [variant.contents.keys(), vec![enumeration.tag]].concat();
    let is_tag = match suggest::nearest(key, &keys) {
        Some(nearest) => nearest == enumeration.tag,
        None => value
            .spelling()
            .is_some_and(|it| enumeration.find(it).is_some()),
    };
    is_tag.then(|| format!("did you mean `{}`?", enumeration.tag))
}
