//! Python config files, read by an evaluator of our own.
//!
//! Each part imports only from those before it: `budget`, `syntax`, `heap`, `text`,
//! `builtins`, `evaluate`, `inherit` and `convert`, and `module`. It reaches the
//! machine only through a [`Host`].

mod budget;
mod builtins;
mod convert;
mod evaluate;
mod heap;
mod inherit;
mod module;
mod syntax;
mod text;

use std::collections::HashSet;
use std::ffi::OsString;

pub(crate) use self::module::read;
use super::{BASE_KEYS, Reader};
use crate::error::Problem;
use crate::origin::Origin;
use crate::value::Value;

/// What a Python file can ask of the loader.
pub(crate) trait Host {
    fn follows_bases(&self) -> bool;

    /// Opens the base that a document names. `chain` is the documents being read.
    fn open(
        &self,
        written: &str,
        named_by: &Origin,
        chain: &[Origin],
        reader: &mut Reader<'_>,
    ) -> Result<Opened, Problem>;

    fn reads_variables(&self) -> bool;

    fn variable(&self, name: &str) -> Option<OsString>;
}

pub(crate) struct Opened {
    pub source: Origin,
    /// Its value, unless it is Python.
    pub data: Option<Value>,
    /// The `package` of `package::path`.
    pub package: Option<String>,
}

/// A Python file's config, with its bases merged in.
pub(crate) struct Script {
    pub value: Value,
    /// The variables that served to compute others.
    pub helpers: HashSet<String>,
}
