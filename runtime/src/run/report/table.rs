//! Cells and tables as text.

use hyperconf_core::{Value, printable};
use unicode_width::UnicodeWidthStr;

/// A metric, to five digits.
pub fn number(value: f64) -> String {
    format!("{:?}", format!("{value:.4e}").parse().unwrap_or(value))
}

/// The values of a changed setting, as `0.1 -> 0.7`.
pub fn changes_text(values: &[Value]) -> String {
    Vec::from_iter(values.iter().map(Value::to_string)).join(" -> ")
}

/// Each line with its cells in columns. `lines` is gone through twice, so that no table need fit in memory.
pub fn aligned(lines: impl Iterator<Item = Vec<String>> + Clone) -> impl Iterator<Item = String> {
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
