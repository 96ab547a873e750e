//! Batches and shards.

use hyperconf_core::{Problem, ProblemExt, Result};

use super::dataset::Dataset;
use super::subset::Subset;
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
    /// How many rows are served, if parts are even when that is a multiple of `unit`.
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
///
/// ```
/// # struct Numbers(usize);
/// # impl hyperconf::data::Dataset for Numbers {
/// #     type Item = usize;
/// #     fn len(&self) -> usize { self.0 }
/// #     fn get(&self, index: usize) -> hyperconf::Result<usize> { Ok(index) }
/// # }
/// use hyperconf::data::{Remainder, batches};
///
/// let last = batches(Numbers(5), 2, Remainder::Pad)?.last().unwrap();
/// assert_eq!(last?, [4, 0]);
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub fn batches<D: Dataset>(
    dataset: D,
    size: usize,
    remainder: Remainder,
) -> Result<impl ExactSizeIterator<Item = Result<Vec<D::Item>>>> {
    if size == 0 {
        return Err(Problem::invalid("a batch must have at least one row").into());
    }
    let rows = dataset.len();
    let served = remainder.served(rows, size);
    let batch = move |start: usize| {
        let indices = (start..served).take(size);
        indices.map(|index| dataset.get(index % rows)).collect()
    };
    Ok((0..served).step_by(size).map(batch))
}

/// One rank's rows: `rank`, `rank + world_size` and so on, as PyTorch's `DistributedSampler` deals them.
///
/// # Errors
///
/// Unless `rank` is less than `world_size`, and as [`Subset::new`].
///
/// ```
/// # struct Numbers(usize);
/// # impl hyperconf::data::Dataset for Numbers {
/// #     type Item = usize;
/// #     fn len(&self) -> usize { self.0 }
/// #     fn get(&self, index: usize) -> hyperconf::Result<usize> { Ok(index) }
/// # }
/// use hyperconf::data::{Remainder, shard};
///
/// assert_eq!(shard(Numbers(5), 1, 2, Remainder::Keep)?.rows(), [1, 3]);
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub fn shard<D: Dataset>(
    dataset: D,
    rank: usize,
    world_size: usize,
    remainder: Remainder,
) -> Result<Subset<D>> {
    if rank >= world_size {
        let message = format!("there is no rank {rank} in a world of {world_size}");
        return Err(Problem::invalid(message).into());
    }
    let rows = dataset.len();
    let served = (rank..remainder.served(rows, world_size)).step_by(world_size);
    Subset::new(dataset, served.map(|index| index % rows))
}
