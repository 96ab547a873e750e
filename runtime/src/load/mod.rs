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
mod stored;

#[cfg(feature = "sweep")]
mod sweeping;

pub(crate) use compose::is_directive;
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
pub(crate) use stored::written_text;
#[cfg(feature = "run")]
pub(crate) use stored::{Reference, stored_text};
