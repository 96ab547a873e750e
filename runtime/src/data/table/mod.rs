//! Tables of numbers, from CSV files as spreadsheets save them.

mod columns;
mod csv_file;
mod decimal;
mod header;
mod ids;
mod labels;
mod number;
mod read;
mod settings;
mod text_file;

use std::fmt;
use std::path::Path;

use hyperconf_core::Result;

use self::csv_file::CsvFile;
use self::number::Cell;
use self::read::Contents;
pub use self::settings::{DecimalMark, Fill, TableSettings};
use self::text_file::TextFile;
use super::arrangement::Arrangement;
use super::dataset::{Dataset, Kind, no_such_row};
use super::ids::SampleIds;
use super::registry::Load;
use crate::config::Config;

/// The `table` dataset: an id, a label and `f32` features in each row of a CSV file.
/// It needs the feature `table`.
///
/// Ids are integers if all are written like `7` or `7.0`, and otherwise text, so `007` keeps its spelling.
/// The classes are the sorted labels. A table may lack ids, labels or features.
///
/// # Errors
///
/// [`Load::load`] fails if the file cannot be read, or at the first cell that is bad or has two
/// meanings. The message gives its row and column, and the setting that would resolve it.
///
/// ```
/// use hyperconf::data::{Dataset, Load, Table, TableSettings};
///
/// let path = std::env::temp_dir().join(format!("pets-{}.csv", std::process::id()));
/// std::fs::write(&path, "id;label;weight\n1;dog;9,5\n2;cat;4\n").unwrap();
/// let table = Table::load(&path, &TableSettings::default())?;
/// assert_eq!(table.features(), [9.5, 4.0]);
/// assert_eq!(table.classes().unwrap(), ["cat", "dog"]);
/// # std::fs::remove_file(path).unwrap();
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Table {
    contents: Contents,
    kind: Kind,
}

/// One item of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The features, in the order of their columns.
    pub features: Vec<f32>,
    /// The position of its label among the classes, if the table has classes.
    pub class: Option<usize>,
    /// Its label, if all labels are numbers.
    pub target: Option<f32>,
}

impl Row {
    /// Makes an unlabelled item, so that a dataset of your own can replace a [`Table`].
    pub fn new(features: Vec<f32>) -> Self {
        Self {
            features,
            class: None,
            target: None,
        }
    }
}

impl Table {
    /// The names of the feature columns.
    pub fn feature_names(&self) -> &[String] {
        &self.contents.feature_names
    }

    /// All the features, row after row.
    pub fn features(&self) -> &[f32] {
        &self.contents.features
    }
}

crate::register_dataset!(Table);

impl Load for Table {
    const NAME: &str = "table";
    type Settings = TableSettings;

    fn load(path: &Path, settings: &TableSettings) -> Result<Self> {
        settings.validate()?;
        let file = CsvFile::new(TextFile::new(path, settings.encoding.as_deref())?, settings)?;
        Ok(Self {
            contents: read::read(&file, settings.decimal)?,
            kind: settings.kind.clone(),
        })
    }

    fn arrange(&mut self, like: &Arrangement) {
        let contents = &mut self.contents;
        if let Some(columns) = like.columns().filter(|columns| !columns.is_empty()) {
            let mut old = vec![0.0; columns.len()];
            for row in contents.features.chunks_exact_mut(columns.len()) {
                old.copy_from_slice(row);
                old.iter()
                    .enumerate()
                    .for_each(|(column, &value)| row[like.new_column(column)] = value);
            }
            contents.feature_names = columns.to_vec();
        }
        if let Some((classes, names)) = contents.classes.as_mut().zip(like.classes()) {
            classes
                .rows
                .iter_mut()
                .for_each(|class| *class = like.new_class(*class as usize) as u32);
            // Labels are numbers only if all of the other's are.
            let is_numeric = names
                .iter()
                .all(|name| matches!(number::read(name, None), Cell::Number(..)));
            let old = std::mem::replace(
                &mut classes.values,
                vec![f32::NAN; if is_numeric { names.len() } else { 0 }],
            );
            for (class, value) in old.into_iter().enumerate().filter(|_| is_numeric) {
                classes.values[like.new_class(class)] = value;
            }
            classes.names = names.to_vec();
        }
    }
}

impl Dataset for Table {
    type Item = Row;

    fn len(&self) -> usize {
        self.contents.rows
    }

    fn get(&self, index: usize) -> Result<Row> {
        if index >= self.len() {
            return Err(no_such_row(index, self.len()));
        }
        let width = self.feature_names().len();
        let mut row = Row::new(self.features()[index * width..][..width].to_vec());
        row.target = self.contents.targets.get(index).copied();
        if let Some(classes) = &self.contents.classes {
            let class = classes.rows[index] as usize;
            row.class = Some(class);
            row.target = classes.values.get(class).copied();
        }
        Ok(row)
    }

    fn ids(&self) -> Option<&SampleIds> {
        self.contents.ids.as_ref()
    }

    fn classes(&self) -> Option<&[String]> {
        Some(&self.contents.classes.as_ref()?.names)
    }

    fn columns(&self) -> Option<&[String]> {
        Some(self.feature_names())
    }

    fn kind(&self) -> Kind {
        self.kind.clone()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("rows", &self.contents.rows)
            .field("features", &self.contents.feature_names)
            .finish_non_exhaustive()
    }
}
