//! The check of a sweep's points, which reports each problem once.

use hyperconf_core::{Error, ErrorExt, OriginExt, Problem, ProblemExt, ProblemKind, Result};
use indexmap::IndexMap;

use crate::load::Loaded;

/// How many different problems are kept, so that memory does not grow with the points.
const MOST: usize = 100;

#[derive(Default)]
pub(crate) struct Check {
    /// Whether the points are only a sample of those that can be drawn. Their count then means nothing.
    is_sample: bool,
    pub valid: u64,
    total: u64,
    errors: Vec<Counted>,
    broken: Vec<Counted>,
    warnings: Vec<Counted>,
}

struct Counted {
    first: Problem,
    /// The axes of the first point that has it.
    example: String,
    points: u64,
    last_point: u64,
}

pub(crate) fn is_only_broken(error: &Error) -> bool {
    error
        .problems()
        .iter()
        .all(|problem| problem.kind() == ProblemKind::BrokenRule)
}

impl Check {
    pub fn of_sample() -> Self {
        Self {
            is_sample: true,
            ..Self::default()
        }
    }

    /// Counts a point. `axes` gives its values.
    pub fn add<T>(
        &mut self,
        outcome: &Result<Loaded<T>>,
        axes: &dyn Fn() -> IndexMap<String, String>,
    ) {
        let (tally, problems) = match outcome {
            Ok(config) => (&mut self.warnings, config.warnings()),
            Err(error) if is_only_broken(error) => (&mut self.broken, error.problems()),
            Err(error) => (&mut self.errors, error.problems()),
        };
        (self.total, self.valid) = (self.total + 1, self.valid + u64::from(outcome.is_ok()));
        // Each invalid value that the user has written is a mistake of its own.
        let identity = |problem: &Problem| {
            let origin = problem
                .origin()
                .filter(|_| problem.kind() == ProblemKind::InvalidValue && !self.is_sample);
            (
                problem.message().to_owned(),
                origin.map(|origin| origin.text().to_owned()),
            )
        };
        for problem in problems {
            if let Some(known) = tally.iter_mut().find(|known| {
                known.first.message() == problem.message()
                    && identity(&known.first) == identity(problem)
            }) {
                known.points +=
                    u64::from(std::mem::replace(&mut known.last_point, self.total) != self.total);
            } else if tally.len() < MOST {
                let example =
                    Vec::from_iter(axes().iter().map(|(key, value)| format!("{key}={value}")))
                        .join(" ");
                tally.push(Counted {
                    first: problem.clone(),
                    example,
                    points: 1,
                    last_point: self.total,
                });
            }
        }
    }

    /// Gives the warnings, unless a point has an error. `more` are other errors.
    pub fn finish(self, skips_broken: bool, more: Vec<Problem>) -> Result<Vec<Problem>> {
        let total = self.total;
        let noted = |Counted {
                         first,
                         example,
                         points,
                         ..
                     }| match points {
            _ if self.is_sample => first.note(format!("at {example}")),
            _ if points == total => first,
            1 => first.note(format!("in 1 of {total} points: {example}")),
            _ => first.note(format!("in {points} of {total} points, such as {example}")),
        };
        let [mut errors, mut broken, warnings] = [self.errors, self.broken, self.warnings]
            .map(|tally| Vec::from_iter(tally.into_iter().map(noted)));
        broken.retain(|rule| errors.iter().all(|error| error.message() != rule.message()));
        if self.valid == 0 && !self.is_sample {
            errors.extend(broken);
        } else if !skips_broken {
            errors.extend(
                broken
                    .into_iter()
                    .map(|rule| rule.note("`--skip-broken` leaves such points out")),
            );
        }
        Error::check([errors, more].concat())?;
        Ok(warnings.into_iter().map(Problem::logged).collect())
    }
}
