//! Enums that keep each variant under its name: `{type: sgd, sgd: {momentum: 0.9}}`.

use super::enumeration::{Choice, Hearing};
use super::record::respell;
use super::{Change, History, Merger};
use crate::error::{Problem, ProblemKind, suggest};
use crate::key::Trail;
use crate::origin::Origin;
use crate::schema::{Enum, Variant};
use crate::value::{Key, Map};

impl Merger<'_> {
    pub(super) fn one_of(
        &mut self,
        enumeration: &'static Enum,
        hearing: Hearing,
        at: &Trail<'_>,
    ) -> Option<(Choice, Map)> {
        let (choice, histories) = self.sort_by_variant(enumeration, hearing, at)?;
        let mut siblings = Map::default();
        for (variant, history) in histories {
            let value = self.merge(&variant.contents, history, &at.key(variant.key));
            if !variant.is_unit() {
                siblings.insert(Key::text(variant.key, Origin::CODE), value);
            }
        }
        Some((choice, siblings))
    }

    /// The choice, and the history of each variant that is chosen or has changes.
    fn sort_by_variant(
        &mut self,
        enumeration: &'static Enum,
        Hearing {
            mut choice,
            mut base,
            statements,
        }: Hearing,
        at: &Trail<'_>,
    ) -> Option<(Choice, Vec<(&'static Variant, History)>)> {
        let history = |variant: &Variant| History {
            base: base.remove(variant.key),
            changes: Vec::new(),
        };
        let mut histories: Vec<_> = enumeration.variants.iter().map(history).collect();
        let mut is_void = false;
        for statement in statements {
            is_void |= statement.is_void;
            choice = statement.choice.or(choice);
            for (key, change) in statement.entries {
                let (key, change) = respell(key, change, |key| enumeration.find(key).is_some());
                match enumeration.find(key.as_str()) {
                    Some(index) => histories[index].changes.push(change),
                    None => self.unknown(not_a_sibling(enumeration, &key, at)),
                }
            }
        }
        let choice = choice?;
        let mut kept = Vec::new();
        for (index, (variant, history)) in enumeration.variants.iter().zip(histories).enumerate() {
            if index != choice.index && !is_void {
                self.warn_if_forgotten(enumeration, variant, &choice, &history, at);
            }
            if index == choice.index || !history.changes.is_empty() {
                kept.push((variant, history));
            }
        }
        Some((choice, kept))
    }

    /// A file may keep settings for variants that it does not choose. But when nobody
    /// has chosen, or an argument sets them, the user expects them to count.
    fn warn_if_forgotten(
        &self,
        enumeration: &Enum,
        variant: &Variant,
        choice: &Choice,
        history: &History,
        at: &Trail<'_>,
    ) {
        let expected =
            |change: &&Change| change.layer.is_argument() || choice.origin.span().is_none();
        if let Some(change) = history.changes.iter().find(expected) {
            let tag = at.key(enumeration.tag).path();
            let chosen = enumeration.variants[choice.index].key;
            let problem = Problem::about(
                ProblemKind::Ignored,
                at.key(variant.key).path(),
                "has no effect",
            );
            let problem = problem
                .at(&change.key)
                .note_at(format!("`{tag}` is `{chosen}`"), &choice.origin);
            self.context
                .warn(problem.with_help(format!("set `{tag}` to `{}` to use it", variant.key)));
        }
    }
}

fn not_a_sibling(enumeration: &Enum, key: &Key, at: &Trail<'_>) -> Problem {
    let has_key = |variant: &&'static Variant| {
        variant
            .record()
            .section()
            .is_some_and(|it| it.field(key.as_str()).is_some())
    };
    let owners: Vec<_> = enumeration
        .variants
        .iter()
        .filter(has_key)
        .map(|it| it.key)
        .collect();
    let help = if owners.is_empty() {
        let keys: Vec<_> = std::iter::once(enumeration.tag)
            .chain(enumeration.keys())
            .collect();
        suggest::for_key(key.as_str(), &keys)
    } else {
        Some(format!(
            "`{}` belongs under {}",
            key.as_str(),
            suggest::choices(owners)
        ))
    };
    Problem::unknown_key(at.key(key.as_str()).path())
        .at(&key.origin)
        .maybe_help(help)
}
