//! A table's column of ids.

use hyperconf_core::{Problem, ProblemKind};

use super::csv_file::CsvFile;
use super::number::is_among;
use super::text_file::CellPosition;
use crate::data::ids::{IdColumn, SampleId, SampleIds};

#[derive(Default)]
pub(super) struct IdReader {
    ids: IdColumn,
    /// The first integer that does not fit `i64`. It is an error unless other ids are text.
    too_large: Option<CellPosition>,
    has_text: bool,
}

impl IdReader {
    pub fn push(
        &mut self,
        file: &CsvFile<'_>,
        cell: &[u8],
        at: CellPosition,
    ) -> Result<(), Problem> {
        let text = file.word(cell, at)?;
        if file.settings.text_ids {
            return self.ids.push(SampleId::Text(text));
        } else if let (false, id @ SampleId::Integer(_)) = (self.has_text, SampleId::parse(text)) {
            return self.ids.push(id);
        }
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        if is_digits(unsigned) && !unsigned.starts_with('0') {
            self.too_large.get_or_insert(at);
        } else if is_rounded(text) {
            let problem = file.refuse(at, "is an id that a spreadsheet has rounded");
            let help = "export the column as text; if the id is right, set `text_ids`";
            return Err(problem.with_help(help));
        } else if is_among(text, &["total", "totals", "grand total"]) {
            let problem = file.refuse(at, "looks like a row of totals");
            return Err(problem.with_help("remove it; if it is a sample, set `text_ids`"));
        } else {
            self.has_text = true;
        }
        self.ids.push(SampleId::Text(text))
    }

    pub fn finish(self, file: &CsvFile<'_>, column: usize) -> Result<SampleIds, Problem> {
        if let (Some(at), false) = (self.too_large, self.has_text) {
            let problem = file.refuse(at, "is too large for an integer id");
            return Err(problem.with_help("set `text_ids`, and have every party sort them as text"));
        }
        let (id, rows) = match SampleIds::new(self.ids) {
            Ok(ids) => return Ok(ids),
            Err(repeated) => repeated,
        };
        // Positions are not kept for each row, so the two are found by reading again.
        let mut records = file.rows()?;
        let mut problem = Problem::new(
            ProblemKind::DuplicateKey,
            format!("two rows have the id `{id}`"),
        );
        for row in 0..=rows[1] {
            let byte = records.advance()?.unwrap_or(0);
            let origin = || file.origin(CellPosition { byte, column });
            if row == rows[0] {
                problem = problem.note_at("the first is here", &origin());
            } else if row == rows[1] {
                problem = problem.at(&origin());
            }
        }
        Err(problem)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether it is spelled like `1.23457E+11`.
fn is_rounded(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.split_once("E+").is_some_and(|(digits, power)| {
            is_digits(power) && is_digits(&digits.replacen(['.', ','], "", 1))
        })
}
