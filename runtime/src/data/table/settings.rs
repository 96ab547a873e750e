//! A table's settings.

use std::num::NonZero;

use crate::Config;
use crate::data::dataset::Kind;

/// Rows of numbers in a CSV file.
#[derive(Config, Clone, Debug, PartialEq)]
#[config(crate = crate)]
#[config(restrict(separator.is_none_or(|it| " \t".contains(it) || (it.is_ascii_punctuation() && !"\"-.".contains(it))), "it must be a blank or ASCII punctuation, and no part of a number"))]
#[non_exhaustive]
pub struct TableSettings {
    /// The column of labels, if not the only one of `y`, `label` and `target`.
    pub label: Option<String>,
    /// The column of ids, if not the only one of `id` and `sid`.
    pub id: Option<String>,
    /// Columns to leave out.
    #[config(default)]
    pub drop: Vec<String>,
    /// Columns of integers that may be rounded to fit `f32`.
    #[config(default, added = [])]
    pub rounded: Vec<String>,
    /// Whether labels are numbers to predict, rather than classes.
    #[config(default)]
    pub regression: bool,
    /// Whether each spelling of a label is a class: `dog` and `DOG`, `1` and `1.0`, and even `NA`.
    #[config(default)]
    pub exact_labels: bool,
    /// Whether ids sort as text even if all are integers.
    #[config(default)]
    pub text_ids: bool,
    /// What a missing feature becomes: a number, or `mean`. Without it, one is an error.
    pub fill: Option<Fill>,
    /// What stands between cells, if the file leaves it in doubt.
    pub separator: Option<char>,
    /// The line that names the columns, counted from 1, if the file leaves it in doubt.
    pub header_line: Option<NonZero<usize>>,
    /// The decimal mark, if the file leaves it in doubt. The other mark then groups thousands.
    pub decimal: Option<DecimalMark>,
    /// The encoding, such as `windows-1252`, if the file is not UTF-8 and has no byte order mark.
    pub encoding: Option<String>,
    /// What the dataset is for.
    #[config(default)]
    pub kind: Kind,
}

/// What a missing feature becomes.
#[derive(Config, Clone, Copy, Debug, PartialEq)]
#[config(crate = crate, untagged)]
#[non_exhaustive]
pub enum Fill {
    /// The mean of the rest of its column.
    Mean,
    /// This number.
    Number(f32),
}

/// What stands before the fraction of a number.
#[derive(Config, Clone, Copy, Debug, PartialEq, Eq)]
#[config(crate = crate)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}
