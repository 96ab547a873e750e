//! The reader of Python config files for [hyperconf](https://docs.rs/hyperconf). Use it through
//! that crate's `python` feature.
//!
//! It evaluates a subset of Python itself, and reaches files and variables only through a [`Host`].

mod budget;
mod builtins;
mod convert;
mod derivation;
mod evaluate;
mod heap;
mod inherit;
mod module;
mod syntax;
mod text;

use std::collections::HashSet;

use hyperconf_core::merge::{Derivation, Environment};
use hyperconf_core::{Key, Origin, Problem, Reader, Value};

pub use self::module::{evaluate, read};

/// What a Python file can ask of the loader.
pub trait Host {
    /// Whether `_base_` names files to read, or is an ordinary key.
    fn follows_bases(&self) -> bool;

    /// Opens the base that a document names. `chain` is the documents being read.
    fn open(
        &self,
        base: Base<'_>,
        named_by: &Origin,
        chain: &[Origin],
        reader: &mut Reader<'_>,
    ) -> Result<Opened, Problem>;

    /// Whether an import becomes its full dotted path, and not the name that the file wrote.
    fn writes_full_paths(&self) -> bool;

    /// The environment variables, unless reading them is switched off.
    fn environment(&self) -> Option<Environment>;
}

/// How a file names a base.
pub enum Base<'a> {
    /// In `_base_`.
    Path(&'a str),
    /// Under `read_base`, such as `..models.small` or `mmdet.configs.small`.
    Module(&'a str),
}

/// A base, read from its file.
pub struct Opened {
    /// Its text.
    pub source: Origin,
    /// Its value, unless it is Python.
    pub data: Option<Value>,
    /// The `package` of `package::path`.
    pub package: Option<String>,
}

/// A Python file's config, with its bases merged in.
pub struct Script {
    /// The variables and their values.
    pub value: Value,
    /// The variables that others were computed from.
    pub helpers: HashSet<String>,
    /// Which values were computed from which, sorted by their keys.
    pub derivations: Vec<Derivation>,
    /// The variables that hold a function or an import, and so are not in `value`.
    pub left_out: Vec<Key>,
}
