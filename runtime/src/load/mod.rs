//! From files, variables and arguments to a checked config.

mod arguments;
mod compose;
mod environment;
mod explain;
mod folder;
mod hydra;
mod loaded;
mod loader;
mod plan;
#[cfg(feature = "sweep")]
mod repeated;
mod source;

#[cfg(feature = "cli")]
pub(crate) use compose::files::groups;
pub(crate) use compose::is_directive;
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
#[cfg(feature = "sweep")]
pub(crate) use {arguments::FROM_SWEEP_FILE, repeated::assignment};
