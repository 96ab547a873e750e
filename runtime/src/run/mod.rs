//! Run folders: laid out as BasicSR does, never overwritten, with a snapshot to reproduce
//! and resume from. It needs the feature `run`.
//!
//! ```
//! use hyperconf::{Config, run::Layout};
//!
//! #[derive(Config)]
//! struct Train {
//!     #[config(default = 0.1)]
//!     lr: f64,
//! }
//!
//! # let root = tempfile::tempdir()?;
//! let layout = Layout::training(&root, "baseline")?;
//! let run = layout.create(&Train::default())?;
//! std::fs::write(run.layout().checkpoint(500).state(), "...")?;
//!
//! let resumed = layout.resume(&Train::from_args(["lr=0.01"])?)?;
//! assert_eq!(resumed.checkpoint().map(|it| it.iteration()), Some(500));
//! assert_eq!(resumed.changes().unwrap().to_string(), "~ lr: 0.1 -> 0.01\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod arguments;
mod checkpoint;
pub(crate) mod folder;
mod gpus;
mod layout;
mod ranks;
pub(crate) mod records;
mod snapshot;
mod start;
mod tree;

pub use checkpoint::Checkpoint;
pub use gpus::GpuIds;
pub use layout::Layout;
pub use snapshot::Snapshot;
pub use start::Run;
pub use tree::tree;
