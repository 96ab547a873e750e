//! From files, variables and arguments to a checked config.

mod arguments;
mod data;
mod environment;
mod loaded;
mod loader;
mod pipeline;
mod source;

pub(crate) use data::validate;
pub use data::{deserialize, from_assignments, replace, serialize, settled};
pub use loaded::Loaded;
pub use loader::Loader;
pub use source::Source;
