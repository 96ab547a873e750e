//! What the readers of all formats share.

use crate::error::Problem;
use crate::key::Trail;
use crate::limits::Limits;
use crate::origin::Origin;
use crate::value::{Key, Map, Value};

pub(crate) struct Reader<'a> {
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
    pub fn insert(&mut self, entries: &mut Map, key: Key, value: Value, at: &Trail<'_>) {
        let second = key.origin.clone();
        let (position, replaced) = entries.insert_full(key, value);
        if let (Some(_), Some((first, _))) = (replaced, entries.get_index(position)) {
            let path = at.key(first.as_str()).path();
            let problem = Problem::duplicate_key(path, &first.origin, &second);
            self.problems.push(if self.lenient {
                problem.into_warning().help("this one wins")
            } else {
                problem
            });
        }
    }
}
