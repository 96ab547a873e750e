//! From files, variables and arguments to a checked config.

mod check_folder;
mod compose;
mod environment;
mod explain;
mod groups;
mod launch_values;
mod loaded;
mod loader;
mod plan;
#[cfg(feature = "run")]
mod running;
mod source;

#[cfg(feature = "sweep")]
mod sweeping;

pub(crate) use compose::is_directive;
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
