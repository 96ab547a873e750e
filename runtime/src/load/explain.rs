//! Which layers set each value, and which of them won.

use hyperconf_core::merge::{Event, Trace};
use hyperconf_core::value::UNSET;
use hyperconf_core::{Result, Segment, Trail, Value, key, printable};
use unicode_width::UnicodeWidthStr;

/// The report for each value at or below `key` in an encoded `config`. `merged` has the origins.
pub(super) fn explain(config: &Value, merged: &Value, trace: &Trace, key: &str) -> Result<String> {
    let keys = key::parse(key).unwrap_or_default();
    if !key.is_empty() {
        config.get(key)?;
    }
    let mut text = String::new();
    config.walk(&Trail::ROOT, &mut |value, at| {
        let path = at.path();
        // A list is reported as a whole, unless the question is about one of its items.
        let is_in_list = || {
            path.0[keys.len()..]
                .iter()
                .any(|it| matches!(it, Segment::Index(_)))
        };
        if !value.pairs().is_empty() || !path.keys().starts_with(&keys) || is_in_list() {
            return;
        }
        text += &(printable(&format!("{path} = {value}")) + "\n");
        let origin = &merged.nearest(&path.0).0.origin;
        match trace.get(&path.to_string()) {
            Some(events) if !origin.is_computed() => add_rows(&mut text, events),
            _ => add_rows(
                &mut text,
                &[Event {
                    rank: 0,
                    what: value.brief(),
                    origin: origin.clone(),
                }],
            ),
        }
    });
    Ok(text)
}

fn add_rows(text: &mut String, events: &[Event]) {
    let winner = events
        .iter()
        .rposition(|it| it.what.trim_matches('"') != UNSET);
    let width = events
        .iter()
        .fold(0, |most, it| printable(&it.what).width().max(most));
    for (position, Event { what, origin, .. }) in events.iter().enumerate() {
        let mark = if Some(position) == winner {
            "  <- wins"
        } else {
            ""
        };
        let what = printable(what);
        *text += &format!(
            "  {what}{}  {origin}{mark}\n",
            " ".repeat(width - what.width())
        );
    }
}
