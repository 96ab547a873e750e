//! A table's labels, and the classes that they make.

use std::cmp::Ordering;
use std::collections::HashMap;

use hyperconf_core::{Problem, ProblemExt, ProblemKind};
use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::csv_file::CsvFile;
use super::decimal::NumberReader;
use super::number::{
    Cell, could_mean_missing, is_among, is_digits, is_spreadsheet_error, surely_means_missing,
};
use super::text_file::CellPosition;

#[derive(Clone, Default)]
pub(super) struct Classes {
    pub names: Vec<String>,
    /// The value of each class. It is empty unless all are numbers.
    pub values: Vec<f32>,
    /// The class of each row.
    pub rows: Vec<u32>,
}

#[derive(Default)]
pub(super) struct LabelReader {
    /// Each spelling, and where it first is.
    spellings: IndexMap<String, CellPosition>,
    /// The position and the value of each spelling that is a number.
    numbers: Vec<(usize, f64)>,
    /// Each row's index in `spellings`.
    rows: Vec<u32>,
    /// Where each text label first is, by its text without case, Unicode form or a final stop.
    folded: HashMap<String, CellPosition>,
}

impl LabelReader {
    pub fn push(
        &mut self,
        file: &CsvFile<'_>,
        numbers: &mut NumberReader,
        cell: &[u8],
        at: CellPosition,
    ) -> Result<(), Problem> {
        let text = file.word(cell, at)?;
        if let Some(known) = self.spellings.get_index_of(text) {
            self.rows.push(known as u32);
            return Ok(());
        }
        self.rows.push(self.spellings.len() as u32);
        self.spellings.insert(text.to_owned(), at);
        match numbers.cell(text, at) {
            // Adding zero turns -0 into 0.
            Cell::Number(number, _) => self.numbers.push((self.spellings.len() - 1, number + 0.0)),
            _ if file.settings.exact_labels => {}
            _ if is_spreadsheet_error(text) => {
                let help = "mend its formula; if this is the name of a class, set `exact_labels`";
                return Err(file
                    .refuse(at, "is a spreadsheet's error, and no label")
                    .with_help(help));
            }
            _ if surely_means_missing(text) => return Err(no_label(file, at)),
            _ => {
                let letters = text.trim_end_matches(['.', ',', ';']).nfkc();
                let folded = letters.flat_map(char::to_lowercase).collect();
                if let Some(first) = self.folded.insert(folded, at) {
                    return Err(too_alike(file, first, at));
                }
            }
        }
        Ok(())
    }

    /// Sorts the classes: by value if all are numbers, and otherwise as text.
    pub fn finish(mut self, file: &CsvFile<'_>) -> Result<Classes, Problem> {
        self.check_missing(file)?;
        let is_numeric = self.numbers.len() == self.spellings.len();
        if !is_numeric && !file.settings.exact_labels {
            self.refuse_equal_numbers(file)?;
        }
        let mut sorted = Vec::new();
        for (index, (text, &at)) in self.spellings.iter().enumerate() {
            let value = if is_numeric {
                self.numbers[index].1
            } else {
                0.0
            };
            sorted.push(Label {
                index,
                text,
                value,
                at,
            });
        }
        let is_exact = file.settings.exact_labels;
        sorted.sort_by(|a, b| {
            let by_number = || a.integer().cmp(&b.integer());
            match a.value.total_cmp(&b.value) {
                Ordering::Equal if !is_numeric => a.text.cmp(b.text),
                Ordering::Equal if is_exact => by_number().then(a.text.cmp(b.text)),
                order => order.then_with(by_number),
            }
        });
        let mut classes = Classes::default();
        let mut class_of = vec![0; sorted.len()];
        for (rank, label) in sorted.iter().enumerate() {
            let is_new = match sorted[..rank].last() {
                Some(last) if is_numeric && !is_exact && last.value == label.value => {
                    match (last.integer(), label.integer()) {
                        (Some(a), Some(b)) => a != b,
                        _ => {
                            return Err(too_alike(
                                file,
                                last.at.min(label.at),
                                last.at.max(label.at),
                            ));
                        }
                    }
                }
                _ => true,
            };
            if is_new {
                classes.names.push(label.text.to_owned());
                classes
                    .values
                    .extend(is_numeric.then_some(label.value as f32));
            }
            class_of[label.index] = classes.names.len() as u32 - 1;
        }
        for label in &mut self.rows {
            *label = class_of[*label as usize];
        }
        self.rows.shrink_to_fit();
        classes.rows = self.rows;
        Ok(classes)
    }

    /// Beside words, `1` and `1.0` would be two classes. `01` is another code than `1`.
    fn refuse_equal_numbers(&self, file: &CsvFile<'_>) -> Result<(), Problem> {
        let mut seen = HashMap::new();
        for &(index, value) in &self.numbers {
            let Some((text, &at)) = self
                .spellings
                .get_index(index)
                .filter(|(text, _)| !is_among(text, &["true", "false"]))
            else {
                continue;
            };
            let digits = Label {
                index,
                text,
                value,
                at,
            }
            .integer()
            .map(|(_, digits)| digits.to_owned());
            if let Some(first) = seen.insert((value.to_bits(), digits), at) {
                return Err(too_alike(file, first, at));
            }
        }
        Ok(())
    }

    /// A word such as `None` is a missing label if the others are numbers. Among words, it gets a warning.
    fn check_missing(&self, file: &CsvFile<'_>) -> Result<(), Problem> {
        let suspects = self.spellings.iter().filter(|it| could_mean_missing(it.0));
        let words = self.spellings.len() - self.numbers.len();
        let is_among_numbers = !self.numbers.is_empty() && suspects.clone().count() == words;
        for (text, &at) in suspects {
            if file.settings.exact_labels {
                if !surely_means_missing(text) {
                    continue;
                }
            } else if is_among_numbers {
                return Err(no_label(file, at));
            }
            let message =
                format!("the label `{text}` is read as a class, but may mean that there is none");
            Problem::new(ProblemKind::Ignored, message)
                .at(&file.origin(at))
                .logged();
        }
        Ok(())
    }
}

/// One spelling of a label.
struct Label<'a> {
    index: usize,
    text: &'a str,
    value: f64,
    at: CellPosition,
}

impl Label<'_> {
    /// If it is written as a whole number, its exact value and its digits.
    ///
    /// `1`, `+1`, `1.0` and `TRUE` have the same, and are one class. `01` has other digits.
    fn integer(&self) -> Option<(Option<i128>, &str)> {
        let text = self.text.strip_prefix('+').unwrap_or(self.text);
        let whole = match text.split_once(['.', ',']).unwrap_or((text, "")) {
            _ if is_among(text, &["true"]) => "1",
            _ if is_among(text, &["false"]) => "0",
            (_, fraction) if fraction.contains(|c| c != '0') => return None,
            ("-0", _) => "0",
            (whole, _) => whole,
        };
        // The last test tells `1,000`, the thousand, from `1,000`, the one.
        let is_whole = is_digits(whole.trim_start_matches('-')) && whole.parse() == Ok(self.value);
        is_whole.then(|| (whole.parse().ok(), whole))
    }
}

fn no_label(file: &CsvFile<'_>, at: CellPosition) -> Problem {
    let problem = file.refuse(at, "has no label");
    problem.with_help("if this is the name of a class, set `exact_labels`")
}

fn too_alike(file: &CsvFile<'_>, first: CellPosition, second: CellPosition) -> Problem {
    file.refuse(second, "is nearly the same as another label")
        .note_at("the other is here", &file.origin(first))
        .with_help("spell them alike, or set `exact_labels`")
}
