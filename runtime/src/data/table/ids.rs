//! A table's column of ids.

use hyperconf_core::{Problem, ProblemExt, ProblemKind};

use super::csv_file::CsvFile;
use super::number::{could_mean_missing, is_among, is_digits};
use super::text_file::CellPosition;
use crate::data::ids::{IdColumn, SampleId, SampleIds};

#[derive(Default)]
pub(super) struct IdReader {
    ids: IdColumn,
    /// The first integer that does not fit `i64`. It is an error unless other ids are text.
    too_large: Option<CellPosition>,
    /// The first id such as `NA`. It is an error if the others are integers.
    missing: Option<CellPosition>,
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
        } else if could_mean_missing(text) {
            self.missing.get_or_insert(at);
        } else if is_rounded(text) {
            let problem = file.refuse(at, "is an id that a spreadsheet has rounded");
            let help = "export the column as text; if the id is right, set `text_ids`";
            return Err(problem.with_help(help));
        } else if is_among(text, &["total", "totals", "grand total"]) {
            let problem = file.refuse(at, "looks like a row of totals");
            return Err(problem.with_help("remove it; if it is a sample, set `text_ids`"));
        } else if whole_float(text).is_none() {
            self.has_text = true;
        }
        self.ids.push(SampleId::Text(text))
    }

    pub fn finish(mut self, file: &CsvFile<'_>, column: usize) -> Result<SampleIds, Problem> {
        if let (Some(at), false) = (self.too_large, self.has_text) {
            let problem = file.refuse(at, "is too large for an integer id");
            return Err(problem.with_help("set `text_ids`, and have every party sort them as text"));
        }
        if let (Some(at), false) = (self.missing, self.has_text) {
            let problem = file.refuse(at, "has no id");
            return Err(problem.with_help("if this is the id, set `text_ids`"));
        }
        if !self.has_text && !file.settings.text_ids && matches!(self.ids, IdColumn::Texts(..)) {
            // Ids such as `7.0` kept their spelling in case others turned out to be text.
            let texts = std::mem::take(&mut self.ids);
            for row in 0..texts.len() {
                let text = texts.at(row).to_string();
                let id = whole_float(&text).map_or(SampleId::parse(&text), SampleId::Integer);
                self.ids.push(id)?;
            }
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

/// The integer that pandas writes as `7.0`, or NumPy as `7.000000000000000000e+00`.
fn whole_float(text: &str) -> Option<i64> {
    let (whole, fraction) = text.split_once(['.', ','])?;
    let number: f64 = text.replace(',', ".").parse().ok()?;
    let is_exact = number.fract() == 0.0 && number.abs() < 2_f64.powi(53);
    let is_usual = !fraction.is_empty() && matches!(SampleId::parse(whole), SampleId::Integer(_));
    // `7,000` could be seven thousand.
    let could_group = fraction.len() == 3;
    (is_exact && is_usual && !could_group).then_some(number as i64)
}

/// Whether it is spelled like `1.23457E+11`.
fn is_rounded(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.split_once("E+").is_some_and(|(digits, power)| {
            is_digits(power) && is_digits(&digits.replacen(['.', ','], "", 1))
        })
}
