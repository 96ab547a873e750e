//! Enums that keep each variant under its name: `{type: sgd, sgd: {momentum: 0.9}}`.

use super::enumeration::{Choice, EnumHistory};
use super::record::respell;
use super::{Change, History, Merger, unknown_key};
use crate::{Enum, Key, Map, OriginExt, Problem, ProblemExt, ProblemKind, Trail, Variant, suggest};

impl Merger<'_> {
    pub(super) fn one_of(
        &mut self,
        enumeration: &'static Enum,
        history: EnumHistory,
        at: &Trail<'_>,
    ) -> Option<(Choice, Map)> {
        let (choice, histories) = self.split_by_variant(enumeration, history, at)?;
        let mut entries = Map::default();
        for (variant, mut history) in enumeration.variants.iter().zip(histories) {
            if choice.is(variant) {
                choice.mark_contents(&mut history.changes);
            }
            if choice.is(variant) || !history.changes.is_empty() {
                let value = self.merge(&variant.contents, history, &at.key(variant.key));
                if !variant.is_unit() {
                    entries.insert(Key::of_field(variant.key), value);
                }
            }
        }
        Some((choice, entries))
    }

    /// The last choice, and the history of each variant.
    fn split_by_variant(
        &mut self,
        enumeration: &'static Enum,
        mut history: EnumHistory,
        at: &Trail<'_>,
    ) -> Option<(Choice, Vec<History>)> {
        let mut histories = Vec::new();
        for variant in enumeration.variants {
            histories.push(History::starting_as(history.base.remove(variant.key)));
        }
        let is_known = history.layers.iter().all(|layer| !layer.is_unknown);
        for layer in history.layers {
            history.choice = layer.choice.or(history.choice);
            for (key, change) in layer.entries {
                let (key, change) = respell(key, change, &|key| enumeration.find(key).is_some());
                match enumeration.find(key.as_str()) {
                    Some(index) => histories[index].changes.push(change),
                    None => self.unknown(not_a_variant(enumeration, &key, at)),
                }
            }
        }
        let choice = history.choice?;
        // A file may keep settings for variants that it does not choose.
        for (variant, history) in enumeration.variants.iter().zip(&histories) {
            if !is_known || choice.is(variant) {
                continue;
            }
            let problem = |kind, change: &Change| {
                not_chosen(kind, enumeration, variant, &choice, at).at(&change.key)
            };
            if let Some(change) = history
                .changes
                .iter()
                .find(|change| change.layer.is_from_shell())
            {
                self.report(problem(ProblemKind::UnknownKey, change));
            } else if let Some(change) = history
                .changes
                .first()
                .filter(|_| !choice.origin.is_written())
            {
                self.context.warn(problem(ProblemKind::Ignored, change));
            }
        }
        Some((choice, histories))
    }
}

fn not_chosen(
    kind: ProblemKind,
    enumeration: &Enum,
    variant: &Variant,
    choice: &Choice,
    at: &Trail<'_>,
) -> Problem {
    let (tag, path) = (at.key(enumeration.tag).path(), at.key(variant.key).path());
    Problem::about(kind, path, "has no effect")
        .note_at(
            format!("`{tag}` is `{}`", choice.variant.key),
            &choice.origin,
        )
        .with_help(format!("set `{tag}` to `{}` to use it", variant.key))
}

fn not_a_variant(enumeration: &'static Enum, key: &Key, at: &Trail<'_>) -> Problem {
    let name = key.as_str();
    let help = match &enumeration.keys_where(&|it| it.has_field(name))[..] {
        [] => suggest::for_key(name, &[vec![enumeration.tag], enumeration.keys()].concat()),
        owners => Some(format!(
            "`{name}` belongs under {}",
            suggest::choices(owners)
        )),
    };
    unknown_key(key, at).maybe_help(help)
}
