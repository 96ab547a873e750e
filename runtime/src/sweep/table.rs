//! The table of a sweep's points.

use hyperconf_core::printable;
use unicode_width::UnicodeWidthStr;

/// A point's number, and for each of the `keys` its value among the `key=value` overrides.
pub(super) fn row(index: usize, keys: &[String], overrides: &[String]) -> Vec<String> {
    let value = |key: &String| {
        overrides
            .iter()
            .find_map(|it| it.strip_prefix(key)?.strip_prefix('='))
    };
    let values = keys
        .iter()
        .map(|key| printable(value(key).unwrap_or_default()));
    [index.to_string()].into_iter().chain(values).collect()
}

/// A metric, to five digits.
pub(super) fn number(value: f64) -> String {
    format!("{:?}", format!("{value:.4e}").parse().unwrap_or(value))
}

/// Lines up the `rows` in columns. The first is headed "point", and the others by `headings`.
pub(super) fn text(headings: &[String], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, vec!["point".to_owned()]);
    rows[0].extend(headings.iter().map(|it| printable(it)));
    let mut widths = vec![0; rows[0].len()];
    for row in &rows {
        for (cell, width) in row.iter().zip(&mut widths) {
            *width = cell.width().max(*width);
        }
    }
    let mut text = String::new();
    for row in &rows {
        for (cell, width) in row.iter().zip(&widths) {
            text = text + cell + &" ".repeat(width + 2 - cell.width());
        }
        text.truncate(text.trim_end().len());
        text.push('\n');
    }
    text
}

pub(super) fn counted(points: usize) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
