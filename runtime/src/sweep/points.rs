//! Checking a sweep's points, and going through them.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;

use hyperconf_core::error::{Error, Problem, ProblemKind, Result};

use super::problems::Grouped;
use super::space::Space;
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::arguments;

/// The points of a sweep, which have all been checked. Made by [`Sweep::points`](super::Sweep::points).
///
/// Each is loaded again as it is reached, from the files as they were. That can fail
/// only if a rule or a resolver depends on something that has changed.
pub struct Points<T> {
    space: Space,
    loader: Loader<T>,
    skips_broken: bool,
    next: u64,
    given: usize,
    kept: usize,
    warnings: Vec<Problem>,
    /// The folder below which each point will have its own.
    pub(super) folder: Option<PathBuf>,
}

/// One config of a sweep. It derefs to the config.
#[derive(Clone, Debug)]
pub struct Point<T> {
    config: Loaded<T>,
    index: usize,
    overrides: Vec<String>,
}

fn is_only_broken(error: &Error) -> bool {
    error
        .problems()
        .iter()
        .all(|problem| problem.kind() == ProblemKind::BrokenRule)
}

impl<T: Config> Points<T> {
    pub(super) fn checked(space: Space, loader: Loader<T>, skips_broken: bool) -> Result<Self> {
        let mut points = Self {
            space,
            loader,
            skips_broken,
            next: 0,
            given: 0,
            kept: 0,
            warnings: Vec::new(),
            folder: None,
        };
        let [mut errors, mut broken, mut warnings] = [(); 3].map(|()| Grouped::default());
        let total = points.space.count;
        for number in 0..total {
            let values = points.space.values(number);
            let outcome = points.load(&values);
            let (group, problems) = match &outcome {
                Ok(config) => (&mut warnings, config.warnings()),
                Err(error) if is_only_broken(error) => (&mut broken, error.problems()),
                Err(error) => (&mut errors, error.problems()),
            };
            problems.iter().for_each(|problem| {
                group.add(problem, number, || points.overrides(&values).join(" "))
            });
            points.kept += usize::from(outcome.is_ok());
        }
        let [mut errors, broken, warnings] =
            [errors, broken, warnings].map(|it| it.into_problems(total));
        if points.kept == 0 || !skips_broken {
            let help =
                (points.kept > 0).then(|| "`--skip-broken` leaves such points out".to_owned());
            let is_new =
                |problem: &Problem| !errors.iter().any(|it| it.message() == problem.message());
            let broken = Vec::from_iter(broken.into_iter().filter(is_new));
            errors.extend(
                broken
                    .into_iter()
                    .map(|problem| help.iter().fold(problem, Problem::note)),
            );
        }
        Error::check(errors)?;
        points.warnings = warnings.into_iter().map(Problem::logged).collect();
        Ok(points)
    }

    fn load(&self, values: &[String]) -> Result<Loaded<T>> {
        let loader = self
            .loader
            .clone()
            .numbered_args(self.space.arguments(values));
        match &self.folder {
            Some(folder) => loader.run_dir(&folder.join(self.given.to_string())).load(),
            None => loader.load(),
        }
    }

    fn overrides(&self, values: &[String]) -> Vec<String> {
        let assignments = self
            .space
            .axes
            .iter()
            .zip(values)
            .map(|(axis, value)| format!("{}={value}", axis.key));
        arguments::masked(assignments, T::SCHEMA, &crate::Value::default())
    }

    /// How many points were left out for breaking a rule.
    pub fn skipped(&self) -> usize {
        self.space.count as usize - self.kept
    }

    /// The warnings of all the points, each once. These also went to `log`.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    pub(crate) fn keys(&self) -> Vec<String> {
        self.space
            .axes
            .iter()
            .map(|axis| axis.key.clone())
            .collect()
    }
}

impl<T: Config> Iterator for Points<T> {
    type Item = Result<Point<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.next < self.space.count && self.given < self.kept {
            let values = self.space.values(self.next);
            self.next += 1;
            let outcome = self.load(&values);
            if !(self.skips_broken && outcome.as_ref().is_err_and(is_only_broken)) {
                self.given += 1;
                return Some(outcome.map(|config| Point {
                    config,
                    index: self.given - 1,
                    overrides: self.overrides(&values),
                }));
            }
        }
        None
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.kept - self.given, Some(self.kept - self.given))
    }
}

impl<T: Config> ExactSizeIterator for Points<T> {}

impl<T> fmt::Debug for Points<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Points")
            .field("left", &(self.kept - self.given))
            .finish_non_exhaustive()
    }
}

impl<T> Point<T> {
    /// Its number, counted from 0 among the points that are kept.
    pub fn index(&self) -> usize {
        self.index
    }

    /// `key=value` for each axis, with secrets masked.
    pub fn overrides(&self) -> &[String] {
        &self.overrides
    }

    /// The config alone.
    pub fn into_inner(self) -> T {
        self.config.into_inner()
    }
}

impl<T> Deref for Point<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.config
    }
}
