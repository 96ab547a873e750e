//! The problems of many points, each reported once.

use hyperconf_core::{Problem, ProblemKind};

/// How many different problems are kept, so that memory does not grow with the points.
const MOST: usize = 100;

#[derive(Default)]
pub(super) struct ProblemTally(Vec<Counted>);

struct Counted {
    first: Problem,
    /// The overrides of the first point that has it.
    example: String,
    points: u64,
    last_point: u64,
}

/// Problems with the same identity are reported once. That is their message, and for an
/// invalid value also its text, since each bad value is a mistake of its own.
fn identity(problem: &Problem) -> (&str, &str) {
    match (problem.kind(), problem.origin()) {
        (ProblemKind::InvalidValue, Some(origin)) => (problem.message(), origin.text()),
        _ => (problem.message(), ""),
    }
}

impl ProblemTally {
    pub fn add(&mut self, problem: &Problem, point: u64, example: &dyn Fn() -> String) {
        let wanted = identity(problem);
        if let Some(known) = self.0.iter_mut().find(|it| identity(&it.first) == wanted) {
            known.points += u64::from(known.last_point != point);
            known.last_point = point;
        } else if self.0.len() < MOST {
            self.0.push(Counted {
                first: problem.clone(),
                example: example(),
                points: 1,
                last_point: point,
            });
        }
    }

    /// Each problem, with a note on how many of the `total` points have it.
    pub fn into_problems(self, total: u64) -> Vec<Problem> {
        let noted = |it: Counted| {
            let (first, example) = (it.first, it.example);
            match it.points {
                points if points == total => first,
                1 => first.note(format!("in 1 of {total} points: {example}")),
                points => first.note(format!("in {points} of {total} points, such as {example}")),
            }
        };
        self.0.into_iter().map(noted).collect()
    }
}
