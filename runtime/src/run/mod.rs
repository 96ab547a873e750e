//! Runs: a folder for each, never overwritten, with a snapshot to reproduce and resume from.
//! It needs the feature `run`.
//!
//! [`Cli::start`](crate::Cli::start) opens the run that the command line asks for, and most programs
//! need nothing else. [`Layout`] is for a program that opens runs itself, in folders like BasicSR's:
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

pub(crate) mod by_command;
mod by_layout;
mod checkpoint;
pub(crate) mod devices;
mod earlier;
mod evaluation;
mod gpus;
mod handle;
#[cfg(any(unix, feature = "sweep"))]
pub(crate) mod handover;
mod layout;
mod listing;
pub(crate) mod mask;
pub(crate) mod measure;
mod open;
pub(crate) mod open_run;
pub(crate) mod process;
pub(crate) mod provenance;
mod ranks;
#[doc(hidden)]
pub mod report;
mod restore;
mod settings;
pub(crate) mod signals;
pub(crate) mod store;
pub(crate) mod summary;
mod tree;
pub(crate) mod words;

pub use checkpoint::Checkpoint;
pub use evaluation::{Evaluation, open};
pub use gpus::GpuIds;
pub use handle::Run;
pub use layout::Layout;
pub use listing::list;
pub use store::metrics::Step;
pub use store::snapshot::Snapshot;
pub use store::state::State;
pub use summary::RunSummary;
pub use tree::tree;
