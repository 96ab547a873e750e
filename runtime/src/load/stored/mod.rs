//! The config of a run or of a point. `docs/runs.md` defines the format.
//!
//! It is plain YAML that holds values. Comments above it say that it is stored, and which values
//! came from references. A last comment shows that it is whole.

mod file;
mod follow;
#[cfg(feature = "run")]
mod keep;
mod older;
mod reference;

pub(super) use file::{StoredConfig, check};
#[cfg(feature = "run")]
pub(crate) use file::{references_in_text, stored_text};
pub(super) use follow::{Followed, Surroundings};
#[cfg(feature = "run")]
pub(super) use keep::references;
#[cfg(feature = "run")]
pub(crate) use keep::with_templates;
#[cfg(feature = "run")]
pub(crate) use reference::Reference;
pub(crate) use reference::written_text;
