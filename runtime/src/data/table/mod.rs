//! Tables of numbers, from CSV files as spreadsheets save them.

mod columns;
mod features;
mod header;
mod labels;
mod marks;
mod number;
mod read;
mod records;
mod samples;
mod settings;
mod sheet;
mod simple;
mod source;

use std::fmt;
use std::path::Path;

use hyperconf_core::error::Result;

use self::labels::Labels;
pub use self::settings::{DecimalMark, Fill, TableSettings};
use self::sheet::Sheet;
use self::source::Source;
use super::dataset::no_such_row;
use super::{Dataset, Kind, Load, SampleIds};
use crate::config::Config;

/// The `table` dataset: an id, a label and `f32` features in each row of a CSV file.
/// It needs the feature `table`.
///
/// Ids are integers if all are written as such, and otherwise text, so `007` keeps its spelling.
/// The classes are the sorted labels. A table may lack ids, labels or features.
#[derive(Clone)]
pub struct Table {
    rows: usize,
    features: Vec<f32>,
    feature_names: Vec<String>,
    ids: Option<SampleIds>,
    labels: Labels,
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
    /// Makes an item with no label yet, for a dataset of your own that can stand in for a [`Table`].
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
        &self.feature_names
    }

    /// All the features, row after row.
    pub fn features(&self) -> &[f32] {
        &self.features
    }
}

crate::register_dataset!(Table);

impl Load for Table {
    const NAME: &str = "table";
    type Settings = TableSettings;

    fn load(path: &Path, settings: &TableSettings) -> Result<Self> {
        settings.validate()?;
        let source = Source::new(path, settings.encoding.as_deref())?;
        Ok(read::read(Sheet::new(source, settings)?)?)
    }
}

impl Dataset for Table {
    type Item = Row;

    fn len(&self) -> usize {
        self.rows
    }

    fn get(&self, index: usize) -> Result<Row> {
        if index >= self.rows {
            return Err(no_such_row(index, self.rows));
        }
        let (width, (class, target)) = (self.feature_names.len(), self.labels.of(index));
        Ok(Row {
            features: self.features[index * width..][..width].to_vec(),
            class,
            target,
        })
    }

    fn ids(&self) -> Option<&SampleIds> {
        self.ids.as_ref()
    }

    fn classes(&self) -> Option<&[String]> {
        match &self.labels {
            Labels::Classes { names, .. } => Some(names),
            _ => None,
        }
    }

    fn kind(&self) -> Kind {
        self.kind.clone()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("rows", &self.rows)
            .field("features", &self.feature_names)
            .finish_non_exhaustive()
    }
}
