//! Reading the rows of a table.

use csv::ByteRecord;
use hyperconf_core::{Problem, ProblemExt};

use super::columns::{self, Role};
use super::csv_file::CsvFile;
use super::decimal::NumberReader;
use super::ids::IdReader;
use super::labels::{Classes, LabelReader};
use super::settings::{DecimalMark, Fill};
use super::text_file::CellPosition;
use crate::data::ids::SampleIds;

#[derive(Clone, Default)]
pub(super) struct Contents {
    pub rows: usize,
    pub feature_names: Vec<String>,
    /// Row after row. A missing feature is NaN until it is filled.
    pub features: Vec<f32>,
    pub ids: Option<SampleIds>,
    pub classes: Option<Classes>,
    /// The label of each row. It is empty unless `regression` is set.
    pub targets: Vec<f32>,
}

pub(super) fn read(file: &CsvFile<'_>, mark: Option<DecimalMark>) -> Result<Contents, Problem> {
    let column_of = |role| file.roles.iter().position(|&it| it == role);
    let (id_column, label_column) = (column_of(Role::Id), column_of(Role::Label));
    let mut table = Contents::default();
    let mut numbers = NumberReader::new(mark, file.roles.len());
    let (mut ids, mut labels) = (IdReader::default(), LabelReader::default());
    let mut records = file.rows()?;
    while let Some(byte) = records.advance()? {
        table.rows += 1;
        // This also checks that the row has its id and its label.
        table.push_features(file, &mut numbers, &records.cells, byte)?;
        if let Some(column) = id_column {
            ids.push(file, &records.cells[column], CellPosition { byte, column })?;
        }
        let Some(column) = label_column else { continue };
        let (cell, at) = (&records.cells[column], CellPosition { byte, column });
        if !file.settings.regression {
            labels.push(file, &mut numbers, cell, at)?;
        } else if let Some(target) = numbers.number(file, cell, at)? {
            table.targets.push(target);
        } else {
            return Err(file.refuse(at, "has no label"));
        }
    }
    if table.rows == 0 {
        let byte = file.header.byte;
        let header = file.origin(CellPosition { byte, column: 0 });
        return Err(Problem::invalid("the table has a header, but no rows").at(&header));
    }
    table.features.shrink_to_fit();
    table.ids = id_column.map(|it| ids.finish(file, it)).transpose()?;
    if let Some(mark) = numbers.finish(file)? {
        drop((table, labels));
        return read(file, Some(mark));
    }
    numbers.refuse_rounded(file)?;
    if label_column.is_some() && !file.settings.regression {
        table.classes = Some(labels.finish(file)?);
    }
    table.feature_names = columns::feature_names(&file.names, &file.roles);
    if let Some(fill) = file.settings.fill {
        table.fill(fill)?;
    }
    Ok(table)
}

impl Contents {
    fn push_features(
        &mut self,
        file: &CsvFile<'_>,
        numbers: &mut NumberReader,
        cells: &ByteRecord,
        byte: u64,
    ) -> Result<(), Problem> {
        let width = file.roles.len();
        // Growing by an eighth, instead of doubling, keeps the peak near the size of the data.
        if self.features.capacity() - self.features.len() < width {
            self.features.reserve_exact(self.features.len() / 8 + width);
        }
        for (column, cell) in cells.iter().enumerate() {
            let at = CellPosition { byte, column };
            let role = file.roles.get(column).copied().unwrap_or(Role::Unnamed);
            if role == Role::Feature {
                let number = numbers.number(file, cell, at)?;
                if number.is_none() && file.settings.fill.is_none() {
                    let problem = file.refuse(at, "has no value");
                    return Err(problem.with_help("set `fill` to a number, or to `mean`"));
                }
                self.features.push(number.unwrap_or(f32::NAN));
            } else if role == Role::Unnamed && !file.text(cell, at)?.is_empty() {
                let problem = file.refuse(at, "has a value, but no name in the header");
                return Err(problem.with_help(match column < width {
                    true => r#"name it, or set `id` to "" or `drop` to [""]"#,
                    false => "does a cell hold the separator, with no quotes around it?",
                }));
            }
        }
        match (cells.len()..width).find(|&it| file.roles[it] != Role::Unnamed) {
            Some(column) => Err(file
                .refuse(CellPosition { byte, column }, "is not there")
                .with_help("the row has fewer cells than the header")),
            None => Ok(()),
        }
    }

    fn fill(&mut self, fill: Fill) -> Result<(), Problem> {
        let width = self.feature_names.len();
        let mut totals = vec![(0.0, 0_usize); width];
        for (value, column) in self.features.iter().zip((0..width).cycle()) {
            if !value.is_nan() {
                totals[column].0 += f64::from(*value);
                totals[column].1 += 1;
            }
        }
        for (value, column) in self.features.iter_mut().zip((0..width).cycle()) {
            *value = match (fill, totals[column]) {
                _ if !value.is_nan() => continue,
                (Fill::Number(number), _) => number,
                (Fill::Mean, (_, 0)) => {
                    let name = &self.feature_names[column];
                    let message = format!("the column `{name}` has no values to take the mean of");
                    return Err(Problem::invalid(message));
                }
                (Fill::Mean, (sum, count)) => (sum / count as f64) as f32,
            };
        }
        Ok(())
    }
}
