//! The table of a sweep's points.

use hyperconf_core::printable;
use unicode_width::UnicodeWidthStr;

use crate::arguments::assignment;

/// A point's number, and the value of each of its `key=value` overrides.
pub(super) fn row(index: usize, overrides: &[String]) -> Vec<String> {
    let mut row = vec![index.to_string()];
    for text in overrides {
        let start = assignment(text.as_ref()).map_or(0, |(_, start)| start);
        row.push(printable(&text[start..]));
    }
    row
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
