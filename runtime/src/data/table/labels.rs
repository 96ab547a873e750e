//! A table's labels, and the classes that they make.

use std::collections::HashMap;

use hyperconf_core::Problem;
use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

use super::csv_file::CsvFile;
use super::decimal::NumberReader;
use super::number::{Cell, is_among};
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
    spellings: IndexSet<String>,
    /// The values of the spellings that are numbers.
    numbers: Vec<f64>,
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
        self.spellings.insert(text.to_owned());
        match numbers.cell(text, at) {
            // `none` and `-` are often the names of real classes.
            Cell::Missing if !is_among(text, &["none", "-"]) => {
                return Err(file.refuse(at, "has no label"));
            }
            // Adding zero turns -0 into 0.
            Cell::Number(number, _) => self.numbers.push(number + 0.0),
            _ if file.settings.exact_labels => {}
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

    /// Sorts the classes as text, or by value if all are numbers. Then `1` and `1.0` are one class.
    pub fn finish(mut self) -> Classes {
        let is_numeric = self.numbers.len() == self.spellings.len();
        let compare = |&a: &usize, &b: &usize| match is_numeric {
            true => self.numbers[a].total_cmp(&self.numbers[b]),
            false => self.spellings[a].cmp(&self.spellings[b]),
        };
        let mut sorted: Vec<_> = (0..self.spellings.len()).collect();
        sorted.sort_by(compare);
        let mut classes = Classes::default();
        let mut class_of = vec![0; sorted.len()];
        for same in sorted.chunk_by(|a, b| compare(a, b).is_eq()) {
            for &spelling in same {
                class_of[spelling] = classes.names.len() as u32;
            }
            classes.names.push(self.spellings[same[0]].clone());
            if is_numeric {
                classes.values.push(self.numbers[same[0]] as f32);
            }
        }
        for label in &mut self.rows {
            *label = class_of[*label as usize];
        }
        self.rows.shrink_to_fit();
        classes.rows = self.rows;
        classes
    }
}

fn too_alike(file: &CsvFile<'_>, first: CellPosition, second: CellPosition) -> Problem {
    file.refuse(second, "is nearly the same as another label")
        .note_at("the other is here", &file.origin(first))
        .with_help("spell them alike, or set `exact_labels`")
}
