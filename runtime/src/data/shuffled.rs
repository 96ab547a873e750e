//! A dataset in an order that other parties can share.

use hyperconf_core::{Problem, ProblemExt, Result};

use super::dataset::{Dataset, forward_properties};
use super::ids::SampleIds;
use super::subset::Subset;

const DEFAULT_SEED: u32 = 100;

/// A dataset in the [order of its ids](SampleIds::order), as FATE's `ShuffleWrapDataset` has it.
///
/// `get(i)` always belongs to the `i`-th of its ids. Mode, kind and classes are the dataset's.
/// The [module's page](crate::data) has an example.
#[derive(Clone, Debug)]
pub struct Shuffled<D> {
    subset: Subset<D>,
    /// The ids in the order of the dataset's own rows.
    ids: SampleIds,
}

impl<D: Dataset> Shuffled<D> {
    /// Shuffles with FATE's default seed, 100.
    ///
    /// # Errors
    ///
    /// As [`with_seed`](Self::with_seed).
    pub fn new(dataset: D) -> Result<Self> {
        Self::with_seed(dataset, Some(DEFAULT_SEED))
    }

    /// Sorts by id, and shuffles if there is a seed. A dataset with no ids gets `{kind}_{row}`.
    ///
    /// # Errors
    ///
    /// If the dataset has more or fewer ids than rows.
    pub fn with_seed(dataset: D, seed: Option<u32>) -> Result<Self> {
        let ids = match dataset.ids() {
            Some(ids) => ids.clone(),
            None => SampleIds::generated(dataset.kind(), dataset.len())?,
        };
        Self::with_ids(dataset, ids, seed)
    }

    /// As [`with_seed`](Self::with_seed), with these ids in place of the dataset's.
    ///
    /// # Errors
    ///
    /// If there are more or fewer ids than rows.
    pub fn with_ids(dataset: D, ids: SampleIds, seed: Option<u32>) -> Result<Self> {
        Ok(Self {
            subset: Subset::with_ids(dataset, Some(ids.clone()), ids.order(seed))?,
            ids,
        })
    }

    /// The dataset's row at each position.
    pub fn order(&self) -> &[usize] {
        self.subset.rows()
    }

    /// The id at each position. This is the order to send to another party.
    pub fn sample_ids(&self) -> &SampleIds {
        // A permutation repeats no row, so it has ids.
        self.subset.ids().unwrap_or(&self.ids)
    }

    /// Takes another party's order. An integer id matches the text of its digits.
    ///
    /// # Errors
    ///
    /// Names ids that only one side has. The order is then unchanged.
    pub fn adopt(&mut self, order: &SampleIds) -> Result<()> {
        self.subset.set_rows(self.ids.rows_in_order_of(order)?);
        Ok(())
    }

    /// Takes FATE's `idx_map`. The rows are sorted by id, and then each is replaced by its value in the map.
    ///
    /// The map holds row numbers, so this party's rows must be in the same order as the sender's.
    ///
    /// # Errors
    ///
    /// Unless the keys, and the values too, are each row once. The order is then unchanged.
    pub fn adopt_index_map(&mut self, map: impl IntoIterator<Item = (usize, usize)>) -> Result<()> {
        let refuse = |reason: String| {
            Err(Problem::invalid(format!("the index map is not a permutation: {reason}")).into())
        };
        let length = self.len();
        let (mut served, mut is_value) = (vec![None; length], vec![false; length]);
        for (key, value) in map {
            if key.max(value) >= length {
                let row = key.max(value);
                return refuse(format!("there is no row {row} in a dataset of {length}"));
            } else if served[key].replace(value).is_some() {
                return refuse(format!("it has the key {key} twice"));
            } else if std::mem::replace(&mut is_value[value], true) {
                return refuse(format!("it has the value {value} twice"));
            }
        }
        if let Some(row) = served.iter().position(Option::is_none) {
            return refuse(format!("it lacks the key {row}"));
        }
        let sorted = self.ids.order(None);
        let rows = sorted.into_iter().filter_map(|row| served[row]).collect();
        self.subset.set_rows(rows);
        Ok(())
    }

    /// The dataset, with its rows as they were.
    pub fn into_inner(self) -> D {
        self.subset.dataset
    }
}

impl<D: Dataset> Dataset for Shuffled<D> {
    type Item = D::Item;

    fn len(&self) -> usize {
        self.subset.len()
    }

    fn get(&self, index: usize) -> Result<D::Item> {
        self.subset.get(index)
    }

    fn ids(&self) -> Option<&SampleIds> {
        self.subset.ids()
    }

    forward_properties!(self => self.subset);
}
