//! The pass over a table that reads its features, and checks the width of each row.

use hyperconf_core::error::Problem;

use super::columns::Role;
use super::marks::Marks;
use super::records::Record;
use super::sheet::Sheet;
use super::source::Place;
use super::{Fill, simple};
use crate::data::dataset::invalid;

#[derive(Default)]
pub(super) struct Features {
    pub rows: usize,
    /// NaN where one is missing, until they are filled.
    pub values: Vec<f32>,
    pub marks: Marks,
}

impl Features {
    pub fn read(sheet: &Sheet<'_>) -> Result<Self, Problem> {
        let mut features = Self::default();
        sheet.each_row(|record| features.row(sheet, record))?;
        features.values.shrink_to_fit();
        Ok(features)
    }

    fn row(&mut self, sheet: &Sheet<'_>, record: Record<'_>) -> Result<(), Problem> {
        let roles = &sheet.roles[..];
        // Growing by an eighth, and not by doubling, keeps the peak near the size of the data.
        if self.values.capacity() - self.values.len() < roles.len() {
            self.values
                .reserve_exact(self.values.len() / 8 + roles.len() * 64);
        }
        let mark = sheet
            .mark
            .or(self.marks.known())
            .map(|mark| mark.symbol() as u8)
            .filter(|&mark| mark != record.separator);
        let (mut rest, mut place) = (
            Some(record.cells),
            Place {
                byte: record.byte,
                column: 0,
            },
        );
        while let Some(cells) = rest {
            let role = roles.get(place.column).copied().unwrap_or(Role::Blank);
            let simple = (role == Role::Feature)
                .then(|| simple::number(cells, mark, record.separator))
                .flatten();
            let length = if let Some((feature, length)) = simple {
                self.values.push(feature);
                length
            } else {
                let length = cells
                    .iter()
                    .position(|&byte| byte == record.separator)
                    .unwrap_or(cells.len());
                self.cell(sheet, role, &cells[..length], place)?;
                length
            };
            rest = cells.get(length + 1..);
            place.column += 1;
        }
        self.rows += 1;
        match (place.column..roles.len()).find(|&column| roles[column] != Role::Blank) {
            Some(column) => Err(sheet
                .refuse(Place { column, ..place }, "is not there")
                .with_help("the row has fewer cells than the header")),
            None => Ok(()),
        }
    }

    fn cell(
        &mut self,
        sheet: &Sheet<'_>,
        role: Role,
        cell: &[u8],
        place: Place,
    ) -> Result<(), Problem> {
        if role == Role::Feature {
            let number = sheet
                .number(cell, place, &mut self.marks)?
                .or(sheet.settings.fill.map(|_| f32::NAN));
            let missing = || {
                sheet
                    .refuse(place, "has no value")
                    .with_help("set `fill` to a number, or to `mean`")
            };
            self.values.push(number.ok_or_else(missing)?);
        } else if role == Role::Blank && !sheet.text(cell, place)?.is_empty() {
            return Err(sheet
                .refuse(place, "has a value, but no name in the header")
                .with_help(match place.column < sheet.roles.len() {
                    true => r#"name it, or set `id` to "" or `drop` to [""]"#,
                    false => "does a cell hold the separator, with no quotes around it?",
                }));
        }
        Ok(())
    }

    pub fn fill(&mut self, names: &[String], fill: Fill) -> Result<(), Problem> {
        let columns = || (0..names.len()).cycle();
        let mut sums = vec![(0.0, 0_usize); names.len()];
        for (value, column) in self
            .values
            .iter()
            .zip(columns())
            .filter(|(it, _)| !it.is_nan())
        {
            sums[column] = (sums[column].0 + f64::from(*value), sums[column].1 + 1);
        }
        for (value, column) in self
            .values
            .iter_mut()
            .zip(columns())
            .filter(|(it, _)| it.is_nan())
        {
            *value = match (fill, sums[column]) {
                (Fill::Number(number), _) => number,
                (Fill::Mean, (_, 0)) => {
                    return Err(invalid(format!(
                        "the column `{}` has no values to take the mean of",
                        names[column]
                    )));
                }
                (Fill::Mean, (sum, count)) => (sum / count as f64) as f32,
            };
        }
        Ok(())
    }
}
