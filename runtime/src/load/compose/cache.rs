//! The files of a sweep are read once for all its points. So an edit made meanwhile reaches none of them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use hyperconf_core::Problem;

use super::Composer;
use crate::files::Parsed;

#[derive(Clone, Default)]
pub(crate) struct Cache(Arc<Mutex<Vec<(Name, Read)>>>);

#[derive(PartialEq)]
pub(crate) enum Name {
    /// The loader's source at this position.
    Source(usize),
    Included(PathBuf),
}

/// A file, and the problems that did not stop its reading.
type Read = (Result<Parsed, Problem>, Vec<Problem>);

impl Composer<'_> {
    pub fn cached(
        &mut self,
        name: Name,
        read: &dyn Fn(&mut Self) -> Result<Parsed, Problem>,
    ) -> Result<Parsed, Problem> {
        let Some(Cache(cache)) = self.cache.clone() else {
            return read(self);
        };
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, (file, problems))) = cache.iter().find(|(known, _)| *known == name) {
            self.reader.problems.extend_from_slice(problems);
            return file.clone();
        }
        let known = self.reader.problems.len();
        let file = read(self);
        cache.push((name, (file.clone(), self.reader.problems[known..].to_vec())));
        file
    }
}
