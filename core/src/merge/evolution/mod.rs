//! Reading layers that were written before a struct changed.
//!
//! When the merge reaches such a struct, it brings each layer's changes up to date: first
//! `migrate`, then `moved` and `removed`. A saved config's missing fields then get their `added` values.

mod added;
mod old_keys;
mod paths;
mod snapshot;
mod version;

pub use added::UnmarkedFile;
pub(super) use added::mark_as_saved;
pub use snapshot::upgrade_saved;

use super::{Action, Change, Merger};
use crate::{Record, Trail};

impl Merger<'_> {
    /// The same changes, as they would be written for today's `record`.
    pub(super) fn upgrade(
        &mut self,
        record: &'static Record,
        changes: Vec<Change>,
        at: &Trail<'_>,
    ) -> Vec<Change> {
        let (redirects, mut upgraded) = (record.redirects(), Vec::new());
        let mut changes = changes.into_iter().peekable();
        while let Some(first) = changes.next() {
            // Code that the compiler has checked is up to date.
            if first.action == Action::Put {
                upgraded.push(first);
                continue;
            }
            let source = first.layer;
            let mut layer = vec![first];
            while let Some(next) = changes.next_if(|it| it.layer.is(source)) {
                layer.push(next);
            }
            for (part, evolution) in record.evolved_parts() {
                self.migrate(part.name, evolution, &mut layer, at);
            }
            upgraded.append(&mut self.redirect(record, &redirects, layer, at));
        }
        upgraded
    }
}
