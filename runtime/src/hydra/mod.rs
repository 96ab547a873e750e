//! All that hyperconf knows of Hydra's conventions. `docs/hydra.md` describes them for users.
//!
//! This module reads no config itself. The loader asks it which files a defaults list names,
//! and hands it the parts of a config that are Hydra's own.

mod advice;
mod choices;
mod defaults;
mod entry;
#[cfg(feature = "python")]
mod eval;
mod groups;
mod resolver;
mod settings;
mod tree;

pub(crate) use advice::Conventions;
#[cfg(feature = "cli")]
pub(crate) use advice::instead_of_flag;
pub(crate) use choices::Choices;
pub(crate) use defaults::{DefaultsLists, Place};
pub(crate) use entry::{Entry, Include};
#[cfg(feature = "python")]
pub(crate) use eval::eval;
pub(crate) use groups::{choice_of, is_primary, option};
use hyperconf_core::{Value, ValueExt};
pub(crate) use resolver::{Job, overrides};
pub(crate) use settings::{Settings, search_path_among};

/// The key of a file's defaults list.
pub(crate) const DEFAULTS: &str = "defaults";
/// The key of Hydra's own settings.
pub(crate) const HYDRA: &str = "hydra";
const SEARCH_PATH: &str = "searchpath";
// These tell Hydra how to call `_target_`. Here the program does the calling, so they are passed over.
pub(crate) const PARTIAL: &str = "_partial_";
pub(crate) const RECURSIVE: &str = "_recursive_";
pub(crate) const CONVERT: &str = "_convert_";

/// Whether Hydra would take this entry, at the top of a file, as its own.
pub(crate) fn is_directive(key: &str, value: &Value) -> bool {
    match key {
        DEFAULTS => value.as_list().is_some(),
        HYDRA => value.is_map(),
        _ => false,
    }
}
