//! From files, variables and arguments to a checked config.

mod check_folder;
mod compose;
mod environment;
mod explain;
mod groups;
mod launch_values;
#[cfg(feature = "cli")]
mod layers;
mod loaded;
mod loader;
mod plan;
#[cfg(feature = "cli")]
mod preset;
#[cfg(feature = "run")]
mod running;
mod scripts;
mod source;
mod stack;
mod stored;

#[cfg(feature = "sweep")]
mod sweeping;

pub(crate) use compose::is_directive;
#[cfg(feature = "cli")]
pub(crate) use layers::Layers;
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
pub(crate) use stored::written_text;
#[cfg(feature = "run")]
pub(crate) use stored::{Reference, references_in_text, stored_text, with_templates};
