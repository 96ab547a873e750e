//! What a sweep needs to know of the command line that asks for it.

use std::ffi::OsString;

use hyperconf_core::{Result, Setting, Value};

use crate::load::Loader;
use crate::run::arguments::Mask;
use crate::run::author::Author;

pub(crate) struct Caller<'a, T> {
    /// Every layer but the overrides.
    pub loader: Loader<T>,
    /// The flags that chose those layers, such as `-c FILE`.
    pub flags: Vec<OsString>,
    /// Makes the layers for such flags.
    pub remake: &'a dyn Fn(Vec<OsString>) -> Result<Loader<T>>,
    /// Each with its number on the command line.
    pub overrides: &'a [(usize, OsString)],
    pub author: Author,
    /// Whether it may resume a sweep that has another program's name.
    pub accepts_program: bool,
}

impl<T: Setting> Caller<'_, T> {
    pub(super) fn masked_flags(&self) -> Vec<String> {
        let flags = Vec::from_iter(self.flags.iter().map(|flag| flag.display().to_string()));
        Mask::of(T::SCHEMA, &Value::default()).arguments(&flags)
    }
}
