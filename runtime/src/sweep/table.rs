//! The table of a sweep's points.

use hyperconf_core::printable;
use unicode_width::UnicodeWidthStr;

use crate::arguments::assignment;

/// Rows of cells. The first row has the headings.
pub(super) struct PointTable(Vec<Vec<String>>);

impl PointTable {
    /// The columns are the point's number, one for each key, and perhaps a `last` one.
    pub fn new(keys: &[String], last: Option<&str>) -> Self {
        let mut headings = vec!["point".to_owned()];
        headings.extend(keys.iter().map(|key| printable(key)));
        headings.extend(last.map(str::to_owned));
        Self(vec![headings])
    }

    /// `overrides` is `key=value` for each key.
    pub fn add(&mut self, index: usize, overrides: &[String], last: Option<String>) {
        let mut row = vec![index.to_string()];
        for text in overrides {
            let start = assignment(text.as_ref()).map_or(0, |(_, start)| start);
            row.push(printable(&text[start..]));
        }
        row.extend(last);
        self.0.push(row);
    }

    pub fn text(&self) -> String {
        let mut widths = vec![0; self.0[0].len()];
        for row in &self.0 {
            for (cell, width) in row.iter().zip(&mut widths) {
                *width = cell.width().max(*width);
            }
        }
        let mut text = String::new();
        for row in &self.0 {
            for (cell, width) in row.iter().zip(&widths) {
                text = text + cell + &" ".repeat(width + 2 - cell.width());
            }
            text.truncate(text.trim_end().len());
            text.push('\n');
        }
        text
    }
}

pub(super) fn counted(points: usize) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
