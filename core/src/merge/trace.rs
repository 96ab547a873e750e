//! Every value that each key was given, for `explain`.

use std::collections::{HashMap, HashSet};

use super::{Action, History, Merger};
use crate::origin::credential::Within;
use crate::origin::{MASK, without_credentials};
use crate::{KeyPath, Origin, OriginExt, Schema, Segment, Trail, Value, ValueExt};

/// What one layer did to a key.
pub struct Event {
    pub rank: usize,
    pub what: String,
    pub origin: Origin,
}

/// The events of each key.
#[derive(Default)]
pub struct Trace {
    /// The keys of the value that is to be explained.
    wanted: Vec<String>,
    /// By dotted path, lowest layer first.
    pub events: HashMap<String, Vec<Event>>,
    /// Identifies each event. A value inside an option or a box is visited more than once.
    seen: HashSet<String>,
}

impl Trace {
    pub fn of(wanted: Vec<String>) -> Self {
        Self {
            wanted,
            ..Self::default()
        }
    }

    /// Whether the value at `at` is explained. A list is explained as a whole, unless the question is about an item.
    pub fn is_wanted(&self, at: &Trail<'_>) -> bool {
        let path = at.path();
        path.keys().starts_with(&self.wanted)
            && !path.0[self.wanted.len()..]
                .iter()
                .any(|it| matches!(it, Segment::Index(_)))
    }

    fn add(&mut self, rank: usize, what: &str, origin: &Origin, at: &Trail<'_>) {
        let path = at.path().to_string();
        let place = origin
            .span()
            .map(|(document, span)| (std::ptr::from_ref(document), span));
        if self.is_wanted(at) && self.seen.insert(format!("{rank} {place:?} {path}")) {
            let events = self.events.entry(path).or_default();
            let position = events.partition_point(|event| event.rank <= rank);
            let (what, origin) = (what.to_owned(), origin.clone());
            events.insert(position, Event { rank, what, origin });
        }
    }

    /// Adds an event for each value that differs between a config `before` and `after` its `finalize`.
    pub(crate) fn add_finalized(&mut self, before: &Value, after: &Value) {
        after.walk(&Trail::ROOT, &mut |value, at| {
            if value.pairs().is_empty() && before.nearest(&at.path().0) != (value, true) {
                self.add(usize::MAX, &value.brief(), &Origin::FINALIZED, at);
            }
        });
    }
}

impl Merger<'_> {
    pub(super) fn trace(&mut self, schema: &'static Schema, history: &History, at: &Trail<'_>) {
        if self.trace.as_ref().is_none_or(|it| !it.is_wanted(at)) {
            return;
        }
        let is_secret = self.in_secret
            || self.masks_trace
            || !schema.secret_keys().is_empty()
            || schema.holds_secret();
        let masks_sections = self.masks_sections;
        let is_hidden = |value: &Value| {
            let is_section = value.is_map()
                || value.as_list().is_some()
                || value
                    .spelling()
                    .is_some_and(|text| text.contains(['{', '[', ',']));
            is_secret || (masks_sections && is_section)
        };
        let shown = |value: &Value| {
            if !is_hidden(value) {
                return value.brief();
            } else if masks_sections {
                value.origin.conceal();
            }
            MASK.to_owned()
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
                _ if change.is_unparsed && !is_hidden(&change.value) => {
                    without_credentials(change.value.spelling().unwrap_or_default(), Within::Value)
                }
                Action::Set | Action::Put => shown(&change.value),
            };
            self.note_event(change.layer.rank, &what, &change.value.origin, at);
        }
    }

    /// Adds an event, if there is a trace.
    pub(super) fn note_event(&mut self, rank: usize, what: &str, origin: &Origin, at: &Trail<'_>) {
        if let Some(trace) = &mut self.trace {
            trace.add(rank, what, origin, at);
        }
    }
}
