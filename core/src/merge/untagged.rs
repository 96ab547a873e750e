//! Enums that do not name their variant. They are merged as they are written, and decoding finds the variant.

use super::switch::{add_values_set, by_layer, losing};
use super::{Change, History, Merger, defaults, unset};
use crate::{Enum, Origin, OriginExt, ProblemExt, Schema, Trail, Value, ValueExt, Variant};

impl Merger<'_> {
    pub(super) fn untagged(
        &mut self,
        enumeration: &'static Enum,
        history: History,
        at: &Trail<'_>,
    ) -> Value {
        // The variant is not known yet, so if any has a secret, the whole value counts as one.
        let holds_secret = enumeration.holds_secret();
        let was_masked = self.masks_trace;
        self.masks_trace |= holds_secret;
        // Decoding still refuses a failed reference that is outside the variant's `Deferred`.
        let was_partial = self.is_partial;
        self.is_partial |= enumeration.holds_deferred();

        let mut current = history.base.or_else(|| {
            let variant = &enumeration.variants[enumeration.default?];
            Some(if variant.is_unit() {
                Value::text(variant.key, Origin::DEFAULT)
            } else {
                self.merge(&variant.contents, History::default(), at)
            })
        });
        // An argument that gives a whole value starts afresh, like a layer of its own.
        let layers =
            by_layer(&history.changes).flat_map(|layer| layer.chunk_by(|_, next| !next.is_here()));
        for layer in layers {
            let keys = keys_of(layer);
            let left = current.take_if(|value| starts_another_variant(enumeration, value, &keys));
            let (base, changes) = (
                current.map(|value| value.revealed().clone()),
                layer.to_vec(),
            );
            let merged = self.untyped(&Schema::Opaque, History { base, changes }, at);
            if let Some(left) = left {
                self.report_dropped(enumeration, left.revealed(), &keys, layer, at);
            }
            current = Some(merged);
        }
        (self.masks_trace, self.is_partial) = (was_masked, was_partial);
        match current {
            Some(value) if holds_secret && !value.is_unset() => {
                value.revealed().clone().into_secret()
            }
            value => value.unwrap_or_else(|| unset(Origin::DEFAULT)),
        }
    }

    /// Reports the values that were set in the variant that `layer` has `left`, and that are not among its `keys`.
    fn report_dropped(
        &mut self,
        enumeration: &'static Enum,
        left: &Value,
        keys: &[&str],
        layer: &[Change],
        at: &Trail<'_>,
    ) {
        let (mut entries, mut lost) = (left.clone().into_entries(), Vec::new());
        let defaults =
            variant_with(enumeration, &entries.keys()).map(|variant| defaults(&variant.contents));
        entries.retain(&mut |key, _| !keys.contains(&key.as_str()));
        add_values_set(
            &entries,
            defaults.as_ref().and_then(Value::as_map),
            at,
            &mut lost,
        );
        for (_, value) in lost.iter_mut().filter(|_| enumeration.holds_secret()) {
            value.walk(&Trail::ROOT, &mut |part, _| part.origin.conceal());
            *value = value.clone().into_secret();
        }
        let Some(variant) = variant_with(enumeration, keys).filter(|_| !lost.is_empty()) else {
            return;
        };
        let predicate = format!(
            "changes to `{}`, which drops values that were set",
            variant.key
        );
        let problem = losing(&predicate, &layer[0].value.origin, &lost, at);
        let fields = variant
            .section()
            .map(|section| section.keyed_fields())
            .unwrap_or_default();
        let has_all = fields
            .iter()
            .all(|field| keys.iter().any(|key| field.is_called(key)));
        match (layer[0].sets_here(), layer[0].layer.is_from_shell()) {
            // The whole section is given, so nothing of the old one is wanted.
            (true, is_typed_in) if is_typed_in || has_all => self.context.warn(problem),
            (_, true) => {
                let help = format!(
                    "give the whole section, as `{{{}: ...}}`",
                    keys.join(": ..., ")
                );
                self.report(problem.with_help(help));
            }
            (_, false) => self.report(problem.with_help(
                "give a section with every field of that variant, or with `_delete_: true`",
            )),
        }
    }
}

/// The keys that one layer's changes set.
fn keys_of(layer: &[Change]) -> Vec<&str> {
    let mut keys = Vec::new();
    for change in layer {
        match change.path.last() {
            Some(key) => keys.push(key.as_str()),
            None => keys.extend(change.value.pairs().iter().map(|(key, _)| key.as_str())),
        }
    }
    keys
}

fn variant_with(enumeration: &'static Enum, keys: &[&str]) -> Option<&'static Variant> {
    enumeration.variants.iter().find(|variant| {
        variant.section().is_some() && keys.iter().all(|key| variant.has_field(key))
    })
}

/// Whether the `new` keys fit some variant, but none that `current` fits too.
fn starts_another_variant(enumeration: &'static Enum, current: &Value, new: &[&str]) -> bool {
    let fits_both =
        |old: &crate::Map| variant_with(enumeration, &[&old.keys(), new].concat()).is_some();
    !new.is_empty()
        && variant_with(enumeration, new).is_some()
        && !current.revealed().as_map().is_some_and(fits_both)
}
