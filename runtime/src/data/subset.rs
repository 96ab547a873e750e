//! Some of a dataset's rows.

use std::fmt;
use std::sync::OnceLock;

use hyperconf_core::{Problem, ProblemExt, Result};

use super::dataset::{Dataset, forward_properties, no_such_row};
use super::ids::SampleIds;

/// Chosen rows of a dataset, in a chosen order: a split, or a [`shard`](super::shard).
///
/// To take several from one dataset, give each a reference or an `Arc`.
///
/// ```
/// # struct Numbers(usize);
/// # impl hyperconf::data::Dataset for Numbers {
/// #     type Item = usize;
/// #     fn len(&self) -> usize { self.0 }
/// #     fn get(&self, index: usize) -> hyperconf::Result<usize> { Ok(index) }
/// # }
/// use hyperconf::data::{Dataset, Subset};
///
/// let validation = Subset::new(Numbers(10), 8..10)?;
/// assert_eq!((validation.len(), validation.get(0)?), (2, 8));
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Subset<D> {
    pub(super) dataset: D,
    rows: Vec<usize>,
    /// The ids of all the dataset's rows.
    all_ids: Option<SampleIds>,
    /// The ids of `rows`, made on first use.
    ids: OnceLock<Option<SampleIds>>,
}

impl<D: Dataset> Subset<D> {
    /// Takes these rows. If one is repeated, the subset has no ids.
    ///
    /// # Errors
    ///
    /// If a row does not exist, or the dataset has more or fewer ids than rows.
    pub fn new(dataset: D, rows: impl IntoIterator<Item = usize>) -> Result<Self> {
        let ids = dataset.ids().cloned();
        Self::with_ids(dataset, ids, rows.into_iter().collect())
    }

    pub(super) fn with_ids(
        dataset: D,
        all_ids: Option<SampleIds>,
        rows: Vec<usize>,
    ) -> Result<Self> {
        let length = dataset.len();
        if let Some(ids) = all_ids.as_ref().filter(|ids| ids.len() != length) {
            let count = ids.len();
            let message = format!("there are {count} sample ids for a dataset of {length} rows");
            return Err(Problem::invalid(message).into());
        }
        match rows.iter().find(|&&row| row >= length) {
            Some(&row) => Err(no_such_row(row, length)),
            None => Ok(Self {
                dataset,
                rows,
                all_ids,
                ids: OnceLock::new(),
            }),
        }
    }

    /// The dataset's row at each position.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    pub(super) fn set_rows(&mut self, rows: Vec<usize>) {
        (self.rows, self.ids) = (rows, OnceLock::new());
    }
}

impl<D: Dataset> Dataset for Subset<D> {
    type Item = D::Item;

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn get(&self, index: usize) -> Result<D::Item> {
        match self.rows.get(index) {
            Some(&row) => self.dataset.get(row),
            None => Err(no_such_row(index, self.len())),
        }
    }

    fn ids(&self) -> Option<&SampleIds> {
        let select = || self.all_ids.as_ref()?.select(&self.rows);
        self.ids.get_or_init(select).as_ref()
    }

    forward_properties!(self => self.dataset);
}

impl<D> fmt::Debug for Subset<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subset")
            .field("len", &self.rows.len())
            .finish_non_exhaustive()
    }
}
