//! Which layers set each value, and which of them won.

use std::fmt::Write;

use hyperconf_core::error::Result;
use hyperconf_core::key::{self, Trail};
use hyperconf_core::merge::Trace;
use hyperconf_core::origin::printable;
use hyperconf_core::value::{UNSET, Value};
use unicode_width::UnicodeWidthStr;

/// The story of each value at or below `key` in an encoded `config`.
pub(super) fn explain(config: &Value, sources: &Value, trace: &Trace, key: &str) -> Result<String> {
    let keys = key::parse(key).unwrap_or_default();
    if !key.is_empty() {
        config.get(key)?;
    }
    let mut text = String::new();
    config.walk(&Trail::ROOT, &mut |value, at| {
        let path = at.path();
        let own: Vec<_> = path.0.iter().cloned().map(key::Segment::into_key).collect();
        let is_section = value.as_map().is_some_and(|entries| !entries.is_empty());
        // A list is told of as a whole, unless the question is about its inside.
        let is_in_list = path
            .0
            .iter()
            .skip(keys.len())
            .any(|it| matches!(it, key::Segment::Index(_)));
        if is_section || is_in_list || !own.starts_with(&keys) {
            return;
        }
        let _ = writeln!(text, "{}", printable(&format!("{path} = {value}")));
        let origin = &sources.nearest(&path.0).0.origin;
        let events = trace
            .get(&path.to_string())
            .filter(|_| !origin.is_computed());
        let mut rows: Vec<_> = events
            .into_iter()
            .flatten()
            .map(|it| (printable(&it.what), &it.origin))
            .collect();
        if rows.is_empty() {
            rows.push((printable(&value.brief()), origin));
        }
        let winner = rows
            .iter()
            .rposition(|(what, _)| what.trim_matches('"') != UNSET);
        let width = rows.iter().map(|(what, _)| what.width()).max().unwrap_or(0);
        for (position, (what, origin)) in rows.iter().enumerate() {
            let mark = if Some(position) == winner {
                "  <- wins"
            } else {
                ""
            };
            let _ = writeln!(
                text,
                "  {what}{:gap$}  {origin}{mark}",
                "",
                gap = width - what.width()
            );
        }
    });
    Ok(text)
}
