//! Datasets: a trait, an order of rows that matches NumPy's, and datasets chosen by config.
//!
//! ```
//! use hyperconf::data::{Dataset, Shuffled};
//!
//! struct Squares(usize);
//!
//! impl Dataset for Squares {
//!     type Item = usize;
//!
//!     fn len(&self) -> usize {
//!         self.0
//!     }
//!
//!     fn get(&self, index: usize) -> hyperconf::Result<usize> {
//!         Ok(index * index)
//!     }
//! }
//!
//! let shuffled = Shuffled::new(Squares(12))?;
//! assert_eq!(shuffled.get(0)?, 49);
//! assert_eq!(shuffled.sample_ids().get(0).unwrap().to_string(), "local_7");
//! # Ok::<(), hyperconf::Error>(())
//! ```

mod arrangement;
mod dataset;
mod ids;
mod image_folder;
pub(crate) mod registry;
mod shuffled;
mod split;
mod subset;
#[cfg(feature = "table")]
mod table;

pub use arrangement::Arrangement;
pub use dataset::{Dataset, Kind, Mode};
pub use ids::{SampleId, SampleIds};
pub use image_folder::{Image, ImageFolder, ImageFolderSettings, ImageIds};
pub use registry::{DatasetConfig, Load};
pub use shuffled::Shuffled;
pub use split::{Remainder, batches, shard};
pub use subset::Subset;
#[cfg(feature = "table")]
pub use table::{DecimalMark, Fill, Row, Table, TableSettings};
