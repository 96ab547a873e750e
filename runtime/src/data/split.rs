//! Batches and shards.

use hyperconf_core::error::Result;

use super::dataset::invalid;
use super::{Dataset, Subset};
use crate::Config;

/// What to do when the rows do not divide evenly.
#[derive(Config, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[config(crate = crate)]
#[non_exhaustive]
pub enum Remainder {
    /// Every row is served once. The last batch is short; the last shards have one row less.
    Keep,
    /// The last rows are left out, so that all parts are the same size.
    Drop,
    /// The first rows are served again, so that all parts are the same size.
    Pad,
}

impl Remainder {
    /// How many rows are served, where a multiple of `unit` divides evenly.
    fn served(self, rows: usize, unit: usize) -> usize {
        match self {
            Self::Keep => rows,
            Self::Drop => rows - rows % unit,
            Self::Pad => rows.div_ceil(unit).saturating_mul(unit),
        }
    }
}

/// The items in order, `size` at a time.
///
/// # Errors
///
/// If `size` is 0. A batch fails if one of its items does.
pub fn batches<D: Dataset>(
    dataset: D,
    size: usize,
    remainder: Remainder,
) -> Result<impl ExactSizeIterator<Item = Result<Vec<D::Item>>>> {
    if size == 0 {
        return Err(invalid("a batch must have at least one row").into());
    }
    let rows = dataset.len();
    let served = remainder.served(rows, size);
    let batch = move |start: usize| {
        (start..served)
            .take(size)
            .map(|index| dataset.get(index % rows))
            .collect()
    };
    Ok((0..served).step_by(size).map(batch))
}

/// One rank's rows: `rank`, `rank + world_size` and so on, as PyTorch's `DistributedSampler` deals them.
///
/// # Errors
///
/// Unless `rank` is less than `world_size`, and as [`Subset::new`].
pub fn shard<D: Dataset>(
    dataset: D,
    rank: usize,
    world_size: usize,
    remainder: Remainder,
) -> Result<Subset<D>> {
    if rank >= world_size {
        return Err(invalid(format!(
            "there is no rank {rank} in a world of {world_size}"
        ))
        .into());
    }
    let rows = dataset.len();
    let served = (rank..remainder.served(rows, world_size)).step_by(world_size);
    Subset::new(dataset, served.map(|index| index % rows))
}
