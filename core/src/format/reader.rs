//! What the readers of all formats share.

use crate::{Key, Limits, Map, Origin, Problem, Trail, Value};

pub struct Reader<'a> {
    pub limits: &'a Limits,
    /// Whether a duplicate key is only a warning.
    pub lenient: bool,
    /// Problems that do not stop the reading.
    pub problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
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
        self.problems.push(if self.lenient {
            problem.into_warning().with_help("this one wins")
        } else {
            problem
        });
        entries.insert(key, value);
    }
}
