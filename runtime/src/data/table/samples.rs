//! The pass over a table that reads its ids and labels.

use std::collections::HashMap;

use hyperconf_core::error::{Problem, ProblemKind};
use unicode_normalization::UnicodeNormalization;

use super::columns::Role;
use super::labels::{Labels, Spellings};
use super::marks::Marks;
use super::number::{self, Cell};
use super::sheet::Sheet;
use super::source::Place;
use crate::data::ids::Column;
use crate::data::{SampleId, SampleIds};

const TOTALS: [&str; 3] = ["total", "totals", "grand total"];

#[derive(Default)]
pub(super) struct Samples {
    pub rows: usize,
    pub ids: Option<SampleIds>,
    pub labels: Labels,
    pub marks: Marks,
}

impl Samples {
    pub fn read(sheet: &Sheet<'_>) -> Result<Self, Problem> {
        let column_of = |role| sheet.roles.iter().position(|&it| it == role);
        let (id, label) = (column_of(Role::Id), column_of(Role::Label));
        let mut pass = Pass {
            sheet,
            ids: Column::Integers(Vec::new()),
            huge_id: None,
            has_text_ids: sheet.settings.text_ids,
            spellings: Spellings::default(),
            lookalikes: HashMap::new(),
            targets: Vec::new(),
            marks: Marks::default(),
        };
        let (mut rows, wanted) = (0, id.max(label).map_or(0, |last| last + 1));
        sheet.each_row(|record| {
            rows += 1;
            record
                .cells()
                .take(wanted)
                .enumerate()
                .try_for_each(|(column, cell)| match sheet.roles[column] {
                    Role::Id => pass.id(
                        cell,
                        Place {
                            byte: record.byte,
                            column,
                        },
                    ),
                    Role::Label => pass.label(
                        cell,
                        Place {
                            byte: record.byte,
                            column,
                        },
                    ),
                    _ => Ok(()),
                })
        })?;
        if let Some(place) = pass.huge_id.filter(|_| !pass.has_text_ids) {
            return Err(sheet
                .refuse(place, "is too large for an integer id")
                .with_help("set `text_ids`, and have every party sort them as text"));
        }
        let labels = match label {
            None => Labels::None,
            Some(_) if sheet.settings.regression => Labels::Numbers(pass.targets),
            Some(_) => pass
                .spellings
                .into_labels(|text| match number::read(text, sheet.mark) {
                    Cell::Number(number, _) => Some(number),
                    _ => None,
                }),
        };
        let ids = id.map(|column| {
            SampleIds::new(pass.ids).map_err(|(id, rows)| repeated(sheet, &id, rows, column))
        });
        Ok(Self {
            rows,
            ids: ids.transpose()?,
            labels,
            marks: pass.marks,
        })
    }
}

fn repeated(sheet: &Sheet<'_>, id: &str, rows: [usize; 2], column: usize) -> Problem {
    let mut bytes = Vec::new();
    let listed = sheet.each_row(|record| {
        bytes.push(record.byte);
        Ok(())
    });
    let [first, second] = rows.map(|row| {
        sheet.at(Place {
            byte: bytes.get(row).copied().unwrap_or(0),
            column,
        })
    });
    let problem = Problem::new(
        ProblemKind::DuplicateKey,
        format!("two rows have the id `{id}`"),
    );
    listed
        .err()
        .unwrap_or(problem.at(&second).note_at("the first is here", &first))
}

struct Pass<'a> {
    sheet: &'a Sheet<'a>,
    ids: Column,
    /// The first id that is an integer, but too large for us.
    huge_id: Option<Place>,
    has_text_ids: bool,
    spellings: Spellings,
    /// Where each label was first met, by what it has in common with its misspellings.
    lookalikes: HashMap<String, Place>,
    targets: Vec<f32>,
    marks: Marks,
}

impl Pass<'_> {
    fn word<'t>(&self, cell: &'t [u8], place: Place) -> Result<&'t str, Problem> {
        match self.sheet.text(cell, place)? {
            "" => Err(self.sheet.refuse(place, "is empty")),
            text if text.bytes().any(|byte| matches!(byte, b'\n' | b'\r')) => Err(self
                .sheet
                .refuse(place, "has a line break")
                .with_help("is a quote not closed?")),
            text => Ok(text),
        }
    }

    fn id(&mut self, cell: &[u8], place: Place) -> Result<(), Problem> {
        let text = self.word(cell, place)?;
        let id = if self.has_text_ids {
            SampleId::Text(text)
        } else {
            SampleId::of_spelling(text)
        };
        if matches!(id, SampleId::Text(_)) && !self.sheet.settings.text_ids {
            let is_digits =
                |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            let is_rounded = |(digits, power): (&str, &str)| {
                is_digits(power) && is_digits(&digits.replacen(['.', ','], "", 1))
            };
            let unsigned = text.strip_prefix('-').unwrap_or(text);
            if is_digits(unsigned) && !unsigned.starts_with('0') {
                self.huge_id.get_or_insert(place);
            } else if text.starts_with(|c: char| c.is_ascii_digit())
                && text.split_once("E+").is_some_and(is_rounded)
            {
                let help = "export the column as text; if the id is right, set `text_ids`";
                return Err(self
                    .sheet
                    .refuse(place, "is an id that a spreadsheet has rounded")
                    .with_help(help));
            } else if TOTALS.iter().any(|word| text.eq_ignore_ascii_case(word)) {
                return Err(self
                    .sheet
                    .refuse(place, "looks like a row of totals")
                    .with_help("remove it; if it is a sample, set `text_ids`"));
            } else {
                self.has_text_ids = true;
            }
        }
        self.ids.push(id)
    }

    fn label(&mut self, cell: &[u8], place: Place) -> Result<(), Problem> {
        let missing = || self.sheet.refuse(place, "has no label");
        if self.sheet.settings.regression {
            self.targets.push(
                self.sheet
                    .number(cell, place, &mut self.marks)?
                    .ok_or_else(missing)?,
            );
            return Ok(());
        }
        let text = self.word(cell, place)?;
        if self.spellings.push(text) {
            match number::read(text, self.sheet.mark) {
                // `none` and `-` name a class as often as they lack one.
                Cell::Missing if text != "-" && !text.eq_ignore_ascii_case("none") => {
                    return Err(missing());
                }
                Cell::Number(_, clue) => self.marks.note(clue, place),
                _ if self.sheet.settings.exact_labels => {}
                _ => {
                    let folded = text
                        .trim_end_matches(['.', ',', ';'])
                        .nfkc()
                        .flat_map(char::to_lowercase);
                    if let Some(first) = self.lookalikes.insert(folded.collect(), place) {
                        let problem = self
                            .sheet
                            .refuse(place, "is nearly the same as another label")
                            .note_at("the other is here", &self.sheet.at(first));
                        return Err(problem.with_help("spell them alike, or set `exact_labels`"));
                    }
                }
            }
        }
        Ok(())
    }
}
