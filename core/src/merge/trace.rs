//! Every value that each key was given, for `explain`.

use std::collections::HashMap;

use super::{Action, History, Merger};
use crate::origin::MASK;
use crate::{KeyPath, Origin, Schema, Segment, Trail, Value};

/// What one layer did to a key.
pub struct Event {
    pub rank: usize,
    pub what: String,
    pub origin: Origin,
}

/// The events of each key, by its dotted path.
pub type Trace = HashMap<String, Vec<Event>>;

impl Merger<'_> {
    pub(super) fn trace(&mut self, schema: &'static Schema, history: &History, at: &Trail<'_>) {
        if self.trace.is_none() {
            return;
        }
        let is_secret = self.in_secret || self.masks_trace || schema.holds_secret();
        let shown = |value: &Value| match is_secret {
            true => MASK.to_owned(),
            false => value.brief(),
        };
        if let Some(base) = &history.base {
            self.note_event(0, &shown(base), &base.origin, at);
        }
        for change in &history.changes {
            let what = match change.action {
                _ if !change.is_here() => {
                    let inside = change
                        .path
                        .iter()
                        .rev()
                        .map(|key| Segment::Key(key.as_str().to_owned()));
                    format!("[{}] changed", KeyPath(inside.collect()))
                }
                Action::Remove => "removed".to_owned(),
                Action::Append => format!("+= {}", shown(&change.value)),
                _ if change.is_unparsed && !is_secret => {
                    change.value.spelling().unwrap_or_default().to_owned()
                }
                Action::Set | Action::Put => shown(&change.value),
            };
            self.note_event(change.layer.rank, &what, &change.value.origin, at);
        }
    }

    /// Adds an event, unless it is known. A value inside an option or a box is visited more than once.
    pub(super) fn note_event(&mut self, rank: usize, what: &str, origin: &Origin, at: &Trail<'_>) {
        let Some(trace) = &mut self.trace else { return };
        let events = trace.entry(at.path().to_string()).or_default();
        if !events
            .iter()
            .any(|event| event.rank == rank && event.origin.is_same_place(origin))
        {
            let position = events.partition_point(|event| event.rank <= rank);
            let (what, origin) = (what.to_owned(), origin.clone());
            events.insert(position, Event { rank, what, origin });
        }
    }
}
