//! What the readers of all formats share.

use super::escape::{is_windows_path, misread_path};
use crate::{Key, Limits, Map, Origin, OriginExt, Problem, ProblemExt, Trail, Value, error};

pub struct Reader<'a> {
    pub limits: &'a Limits,
    /// Whether a duplicate key is only a warning.
    pub lenient: bool,
    /// Problems that do not stop the reading.
    pub problems: Vec<Problem>,
    /// How many keys and values it has read.
    pub values: usize,
}

impl<'a> Reader<'a> {
    pub fn new(limits: &'a Limits, lenient: bool) -> Self {
        Self {
            limits,
            lenient,
            problems: Vec::new(),
            values: 0,
        }
    }

    /// Counts one value, and checks the limit on them.
    #[inline]
    pub fn count(&mut self, value: &Value) -> Result<(), Problem> {
        self.values += 1;
        if self.values > self.limits.values {
            return Err(self.too_many(&value.origin));
        }
        Ok(())
    }

    #[cold]
    pub(super) fn too_many(&self, origin: &Origin) -> Problem {
        let limit = self.limits.values;
        Problem::limit(format!(
            "the config is larger than the limit of {limit} keys and values"
        ))
        .at(origin)
    }

    /// Refuses text such as `"C:\new"`, which is well formed but is not the path that was meant. `origin` has the quotes.
    pub(super) fn check_escapes(&mut self, origin: &Origin) {
        let written = origin.text();
        // A stored config was written by a program, which meant its escapes.
        if written.starts_with('"')
            && is_windows_path(written.trim_matches('"'))
            && !origin.is_stored()
        {
            error::keep(&mut self.problems, misread_path(origin));
        }
    }

    pub(super) fn warn(&mut self, problem: Problem) {
        error::keep(&mut self.problems, problem.into_warning());
    }

    /// Checks that a list or a map may open at `at`.
    pub fn enter(&self, at: &Trail<'_>, origin: &Origin) -> Result<(), Problem> {
        if at.depth() < self.limits.nesting {
            Ok(())
        } else {
            Err(Problem::too_deep(self.limits.nesting, origin))
        }
    }

    /// Adds an entry. A duplicate takes the first one's place, as in Python.
    #[inline(always)]
    pub fn insert(&mut self, entries: &mut Map, key: Key, value: Value, at: &Trail<'_>) {
        self.values += 1;
        if entries.contains(key.as_str()) {
            self.replace(entries, key, value, at);
        } else {
            entries.push(key, value);
        }
    }

    #[cold]
    fn replace(&mut self, entries: &mut Map, key: Key, value: Value, at: &Trail<'_>) {
        let Some((first, _)) = entries.entry(key.as_str()) else {
            return;
        };
        let problem =
            Problem::duplicate_key(at.key(key.as_str()).path(), &first.origin, &key.origin);
        match self.lenient {
            true => self.warn(problem.with_help("this one wins")),
            false => error::keep(&mut self.problems, problem),
        }
        entries.insert(key, value);
    }
}
