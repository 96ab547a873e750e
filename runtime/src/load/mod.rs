//! From files, variables and arguments to a checked config.

mod arguments;
mod compose;
mod data;
mod environment;
mod explain;
mod folder;
mod hydra;
mod loaded;
mod loader;
mod pipeline;
mod plan;
#[cfg(feature = "sweep")]
mod repeated;
mod source;

#[cfg(feature = "cli")]
pub(crate) use compose::files::groups;
pub(crate) use compose::is_directive;
pub(crate) use data::validate;
pub use data::{deserialize, from_assignments, replace, serialize, settled};
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
#[cfg(feature = "sweep")]
pub(crate) use {arguments::FROM_SWEEP_FILE, repeated::assignment};
