//! What the layers say of computed fields.

use super::fields::{FieldHistories, Slot};
use super::{Change, Merger};
use crate::{Field, KeyPath, Record, Role, Trail, Value};

/// A file's value for a computed field. It is compared with the result, once there is one.
pub struct GivenForComputed {
    pub key: KeyPath,
    pub value: Value,
    /// Whether it may have been right when it was written, as in a saved config with an override.
    pub may_be_outdated: bool,
}

impl Merger<'_> {
    pub(super) fn note_computed(
        &mut self,
        record: &Record,
        fields: &FieldHistories,
        at: &Trail<'_>,
    ) {
        for Slot { field, history } in &fields.slots {
            if field.role != Role::Computed {
                continue;
            }
            let at = at.key(field.key);
            for change in &history.changes {
                if change.layer.is_from_shell() || !change.sets_here() {
                    let help = Some("set the values that it is computed from");
                    self.invalid("is computed, so it cannot be set", &change.key, help, &at);
                    continue;
                }
                self.given_for_computed.push(GivenForComputed {
                    key: at.path(),
                    value: change.value.clone(),
                    may_be_outdated: change.layer.is_saved
                        || self.has_later_operand(record, field, change, fields),
                });
            }
        }
    }

    /// Whether a layer after that of `given` changes something that `field` is computed from.
    fn has_later_operand(
        &self,
        record: &Record,
        field: &Field,
        given: &Change,
        fields: &FieldHistories,
    ) -> bool {
        let operands = field.formula.map_or(&[][..], |formula| formula.operands);
        let is_operand = |slot: &Slot| {
            operands
                .iter()
                .any(|names| names.contains(&slot.field.name))
        };
        // Through `finalize` or another computed field, any value may reach it.
        let reads_all = record.has_finalize
            || operands.is_empty()
            || fields
                .slots
                .iter()
                .any(|slot| slot.field.role == Role::Computed && is_operand(slot));
        fields.slots.iter().any(|slot| {
            let is_later = |change: &Change| {
                change.layer.rank > given.layer.rank
                    || (change.layer.rank == given.layer.rank
                        && given.layer.included > 0
                        && !change.layer.is(given.layer))
            };
            let has_variable = slot
                .field
                .env
                .and_then(|name| self.context.environment.get(name));
            (reads_all || is_operand(slot))
                && (has_variable.is_some() || slot.history.changes.iter().any(is_later))
        })
    }
}
