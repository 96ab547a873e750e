//! Which layers set each value, and which of them won.

use hyperconf_core::merge::{Event, Trace};
use hyperconf_core::origin::MASK;
use hyperconf_core::schema::VERSION;
use hyperconf_core::value::UNSET;
use hyperconf_core::{OriginExt, Result, Trail, Value, ValueExt, printable};
use unicode_width::UnicodeWidthStr;

/// The report for each value at or below `key` in an encoded `config`. `merged` has the origins.
pub(super) fn explain(config: &Value, merged: &Value, trace: &Trace, key: &str) -> Result<String> {
    if !key.is_empty() {
        config.get(key)?;
    }
    let mut text = String::new();
    config.walk(&Trail::ROOT, &mut |value, at| {
        if !value.pairs().is_empty() || !trace.is_wanted(at) {
            return;
        }
        let path = at.path();
        // No layer sets a struct's version.
        if path.keys().last().is_some_and(|it| it == VERSION) && !merged.nearest(&path.0).1 {
            return;
        }
        text += &(printable(&format!("{path} = {value}")) + "\n");
        let origin = &merged.nearest(&path.0).0.origin;
        match trace.events.get(&path.to_string()) {
            // The merge cannot see all the secrets of a serde type.
            Some(events) if value.any(&Value::is_secret) && !origin.is_computed() => {
                add_rows(&mut text, &Vec::from_iter(events.iter().map(masked)))
            }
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

fn masked(event: &Event) -> Event {
    let shows_no_value = [UNSET, "removed", "null", MASK].contains(&event.what.trim_matches('"'));
    if !shows_no_value {
        event.origin.conceal();
    }
    Event {
        rank: event.rank,
        what: if shows_no_value { &event.what } else { MASK }.to_owned(),
        origin: event.origin.clone(),
    }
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
