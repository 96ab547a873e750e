//! Credentials in plain values: noting where they have landed, and masking them there.

use super::{Node, Value, View};
use crate::origin::credential::{self, Within};
use crate::origin::without_credentials;
use crate::{KeyPath, OriginExt, Segment, Trail, ValueExt};

/// The text of a scalar that could hold a credential. A PIN may have become a number.
pub fn text_of(value: &Value) -> Option<String> {
    match (value.spelling(), value.view()) {
        (Some(text), _) => Some(text.to_owned()),
        (None, View::Integer(whole)) => Some(whole.to_string()),
        _ => None,
    }
}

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
        let Some(text) = text_of(part).filter(|text| credential::is_in(text)) else {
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

pub(super) fn mask(value: &mut Value, within: Within<'_>) {
    if let Some(text) = text_of(value) {
        let masked = without_credentials(&text, within);
        if masked != text {
            value.node = Node::Text(masked.into());
        }
    } else if let Some(entries) = value.as_map_mut() {
        for (key, entry) in entries.iter_mut() {
            mask(entry, Within::Key(key.as_str()));
        }
    } else {
        value.each_child(&mut |item| mask(item, within));
    }
}
