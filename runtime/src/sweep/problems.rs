//! The problems of many points, each told once.

use hyperconf_core::error::{Problem, ProblemKind};
use indexmap::IndexMap;

/// Past this many different problems, more would tell nothing and take memory.
const MOST: usize = 100;

#[derive(Default)]
pub(super) struct Grouped(IndexMap<(String, String), Group>);

struct Group {
    first: Problem,
    /// The overrides of the first point that has it.
    example: String,
    points: u64,
    last_point: u64,
}

impl Grouped {
    pub fn add(&mut self, problem: &Problem, point: u64, example: impl FnOnce() -> String) {
        // Two bad values are two mistakes. All that break one rule, or have one bad key, are one.
        let culprit = problem
            .origin()
            .filter(|_| problem.kind() == ProblemKind::InvalidValue)
            .map_or("", |it| it.text());
        let key = (problem.message().to_owned(), culprit.to_owned());
        if let Some(group) = self.0.get_mut(&key) {
            group.points += u64::from(std::mem::replace(&mut group.last_point, point) != point);
        } else if self.0.len() < MOST {
            self.0.insert(
                key,
                Group {
                    first: problem.clone(),
                    example: example(),
                    points: 1,
                    last_point: point,
                },
            );
        }
    }

    pub fn into_problems(self, total: u64) -> Vec<Problem> {
        let noted = |Group {
                         first,
                         example,
                         points,
                         ..
                     }| match points {
            _ if points == total => first,
            1 => first.note(format!("in 1 of {total} points: {example}")),
            _ => first.note(format!("in {points} of {total} points, such as {example}")),
        };
        self.0.into_values().map(noted).collect()
    }
}
