//! Cells and tables as text.

use hyperconf_core::{Value, printable};
use indexmap::IndexMap;
use unicode_width::UnicodeWidthStr;

use super::columns::{Cell, Columns};
use super::rows::{Mean, Row};
use crate::run::words::some_of;

/// A metric, to five digits.
pub fn number(value: f64) -> String {
    format!("{:?}", format!("{value:.4e}").parse().unwrap_or(value))
}

/// The lines of a table.
pub fn table<'r>(rows: &'r [Row<'_>], columns: &'r Columns<'_>) -> impl Iterator<Item = String> {
    let text = |cell: Cell<'_>| match cell {
        Cell::Text(text) => text,
        Cell::Setting(value) => value.to_string(),
        Cell::Changed(values) => changes_text(values),
        Cell::Number(value) | Cell::Mean(Mean { value, .. }, _) => number(value),
        Cell::Count(count) => count.to_string(),
        Cell::Empty => String::new(),
    };
    let lines = rows
        .iter()
        .map(move |row| columns.cells(row, &row.params, None).map(text).collect());
    aligned(std::iter::once(columns.headings().map(text).collect()).chain(lines))
}

/// A line for each metric that is not finite in some row, which names the first few of those after the `noun`.
pub fn odd_values(rows: &[Row<'_>], noun: &str) -> Vec<String> {
    let mut odd = IndexMap::<&str, Vec<String>>::new();
    for member in rows.iter().flat_map(|row| &row.members) {
        for (metric, _) in member.run.metrics().filter(|(_, value)| !value.is_finite()) {
            odd.entry(metric).or_default().push(member.name.clone());
        }
    }
    odd.iter()
        .map(|(metric, names)| {
            printable(&format!(
                "`{metric}` is NaN or infinite in {noun}{}",
                some_of(names)
            ))
        })
        .collect()
}

/// The values of a changed setting, as `0.1 -> 0.7`.
pub fn changes_text(values: &[Value]) -> String {
    Vec::from_iter(values.iter().map(Value::to_string)).join(" -> ")
}

/// Each line with its cells in columns. `lines` is gone through twice, so that no table need fit in memory.
pub(crate) fn aligned(
    lines: impl Iterator<Item = Vec<String>> + Clone,
) -> impl Iterator<Item = String> {
    let mut widths = Vec::new();
    for line in lines.clone() {
        widths.resize(widths.len().max(line.len()), 0);
        for (cell, width) in line.iter().zip(&mut widths) {
            *width = printable(cell).width().max(*width);
        }
    }
    lines.map(move |line| {
        let mut text = String::new();
        for (cell, width) in line.iter().map(|cell| printable(cell)).zip(&widths) {
            text += &cell;
            text.extend(std::iter::repeat_n(' ', width + 2 - cell.width()));
        }
        text.truncate(text.trim_end().len());
        text + "\n"
    })
}
