//! Documents that are read once for many loads, which also keeps an edit from reaching only some of them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use hyperconf_core::error::Problem;

use super::{Composer, Parsed};

#[derive(Clone, Default)]
pub(crate) struct Cache(Arc<Mutex<HashMap<Name, Read>>>);

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Name {
    /// The loader's source at this position.
    Source(usize),
    Included(PathBuf),
}

/// A document, and the problems that did not stop its reading.
type Read = (Result<Parsed, Problem>, Vec<Problem>);

impl Composer<'_> {
    pub fn cached(
        &mut self,
        name: impl FnOnce() -> Name,
        read: impl FnOnce(&mut Self) -> Result<Parsed, Problem>,
    ) -> Result<Parsed, Problem> {
        let Some(Cache(cache)) = self.cache.clone() else {
            return read(self);
        };
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        let (document, problems) = cache.entry(name()).or_insert_with(|| {
            let known = self.problems.len();
            (read(self), self.problems.split_off(known))
        });
        self.problems.extend_from_slice(problems);
        document.clone()
    }
}
