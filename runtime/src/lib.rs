//! Typed experiment configuration.
//!
//! One derive gives a struct its defaults, files, strict overrides, and rules that
//! the compiler checks. Start at the [`Config`](trait@Config) trait for the calls,
//! and at the [derive](macro@Config) for the attributes. The [manual] has a page for each topic.
//!
//! ```
//! use hyperconf::{Config, Format};
//!
//! #[derive(Config, Clone, Debug)]
//! #[config(restrict(warmup_steps <= steps))]
//! struct Train {
//!     #[config(default = 3e-4, range = 0.0..=1.0)]
//!     lr: f64,
//!     #[config(default = 1000)]
//!     steps: u32,
//!     #[config(default = 100)]
//!     warmup_steps: u32,
//! }
//!
//! let mut train = Train::from_text("lr: 1e-3", Format::Yaml)?;
//! train.override_with("steps=5_000")?;
//! assert_eq!((train.lr, train.steps), (1e-3, 5000));
//!
//! assert!(train.override_with("stepz=10").is_err()); // no such key
//! assert!(train.override_with("steps=10").is_err()); // breaks the rule
//! # Ok::<(), hyperconf::Error>(())
//! ```

mod arguments;
mod atomic_write;
pub mod build;
#[cfg(feature = "clap")]
mod clap_type;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod cli_builder;
mod config;
#[cfg(feature = "data")]
pub mod data;
mod digest;
mod export;
mod files;
mod hydra;
mod load;
mod locked;
#[cfg(feature = "derive")]
mod macros;
// The workspace's tests run the manual's code.
#[cfg(all(doc, not(doctest)))]
pub mod manual;
#[cfg(feature = "remote")]
pub mod remote;
#[cfg(feature = "run")]
pub mod run;
#[cfg(feature = "sweep")]
pub mod sweep;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use hyperconf_core::error::{Error, Problem, ProblemKind, Result, Severity};
pub use hyperconf_core::format::Format;
pub use hyperconf_core::interop::Foreign;
pub use hyperconf_core::limits::Limits;
pub use hyperconf_core::origin::Origin;
pub use hyperconf_core::setting::{Deferred, ExpandedPath, Input, ResolvedPath, Secret, Setting};
pub use hyperconf_core::value::Value;
#[cfg(feature = "derive")]
pub use hyperconf_macros::Config;
/// The ordered map, for a field whose keys keep the order of the file.
pub use indexmap::IndexMap;

#[cfg(feature = "cli")]
pub use crate::cli::Outcome;
#[cfg(feature = "cli")]
pub use crate::cli_builder::{Cli, IntoConfig};
pub use crate::config::Config;
pub use crate::export::{Diff, Difference, Flat, FlatOptions, save_plain};
#[cfg(feature = "cli")]
pub use crate::export::{json_schema, template};
pub use crate::files::Files;
pub use crate::load::{Loaded, Loader, Source};
pub use crate::locked::Locked;
