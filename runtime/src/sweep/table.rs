//! The table of a sweep's points.

use hyperconf_core::origin::printable;
use unicode_width::UnicodeWidthStr;

pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub fn new(keys: &[String], has_status: bool) -> Self {
        let headings = ["point"]
            .into_iter()
            .chain(keys.iter().map(String::as_str))
            .chain(has_status.then_some("status"));
        Self(vec![headings.map(printable).collect()])
    }

    /// `overrides` is `key=value` for each key.
    pub fn add(&mut self, index: usize, overrides: &[String], status: Option<String>) {
        let values = overrides.iter().map(|it| {
            printable(crate::load::assignment(it.as_ref()).map_or(it, |(_, start)| &it[start..]))
        });
        self.0.push(
            [index.to_string()]
                .into_iter()
                .chain(values)
                .chain(status)
                .collect(),
        );
    }

    pub fn text(&self) -> String {
        let width = |column: usize| {
            self.0
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.width())
                .max()
                .unwrap_or(0)
        };
        let widths = Vec::from_iter((0..self.0[0].len()).map(width));
        let line = |row: &Vec<String>| {
            let cells = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
            String::from_iter(cells).trim_end().to_owned() + "\n"
        };
        self.0.iter().map(line).collect()
    }
}
