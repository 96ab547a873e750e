//! The table of a sweep's points.

use crate::run::report;

/// A point's name, and for each of the `keys` its value among the `key=value` overrides.
pub(super) fn row(name: impl ToString, keys: &[String], overrides: &[String]) -> Vec<String> {
    let value = |key: &String| {
        overrides
            .iter()
            .find_map(|text| text.strip_prefix(key)?.strip_prefix('='))
    };
    let values = keys
        .iter()
        .map(|key| value(key).unwrap_or_default().to_owned());
    [name.to_string()].into_iter().chain(values).collect()
}

/// Lines up the `rows` in columns. The first is headed "point", and the others by `headings`.
pub(super) fn text(headings: &[String], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, [&["point".to_owned()], headings].concat());
    report::aligned(rows.iter().cloned()).collect()
}

pub(super) fn counted(points: usize) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
