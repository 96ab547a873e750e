//! Noting where credentials have landed in plain values.

use super::Value;
use crate::origin::credential;
use crate::{KeyPath, OriginExt, Segment, Trail, ValueExt};

/// The last key of `path`. The items of a list are under the list's key.
pub fn last_key(path: &KeyPath) -> &str {
    let mut keys = path.0.iter().filter_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        Segment::Index(_) => None,
    });
    keys.next_back().unwrap_or_default()
}

/// Notes each plain value of `config` that holds a credential which nobody typed there.
/// `merged` has the origins.
pub(crate) fn note_landings(config: &Value, merged: &Value, start: &Trail<'_>) {
    config.walk(start, &mut |part, at| {
        let Some(text) = part.scalar_text().filter(|text| credential::is_in(text)) else {
            return;
        };
        let path = at.path();
        let origin = &merged.nearest(&path.0[start.depth()..]).0.origin;
        credential::note_landing(last_key(&path), &text, &|variable, credential| {
            origin.variable() == Some(variable)
                || origin.is_computed()
                || (origin.is_written() && !origin.text().contains(credential))
        });
    });
}
