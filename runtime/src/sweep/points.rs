//! Checking a sweep's points, and going through them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use hyperconf_core::{Error, Problem, ProblemKind, Result, Value};

use super::done::{Done, DonePoint};
use super::grid::Grid;
use super::problems::ProblemTally;
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::run::arguments::Mask;

/// The points of a sweep, which have all been checked. Made by [`Sweep::points`](super::Sweep::points).
///
/// Each is loaded again as it is reached, from the files as they were. That can fail
/// only if a rule or a resolver depends on something that has changed.
pub struct Points<T> {
    grid: Grid,
    loader: Loader<T>,
    skips_broken: bool,
    /// The grid's number for the next point. It counts skipped points too.
    next: u64,
    /// How many points the iterator has given.
    given: usize,
    /// How many points passed the check.
    kept: usize,
    /// The points that equal a finished run, by the grid's numbers.
    pub(super) done: BTreeMap<u64, DonePoint>,
    warnings: Vec<Problem>,
    /// The sweep's folder, once it has one. It gives each point its `${hydra:run.dir}`.
    pub(super) folder: Option<PathBuf>,
}

/// One config of a sweep. It derefs to the config.
#[derive(Clone, Debug)]
pub struct Point<T> {
    pub(super) config: Loaded<T>,
    pub(super) index: usize,
    pub(super) overrides: Vec<String>,
    /// What its record says of its place in the sweep.
    pub(super) place: (&'static str, Value),
}

pub(super) const CHOICES: &str = "choices";

/// Masks the `key=value` texts that gave this `outcome`.
pub(super) fn masked<T: Config>(overrides: &[String], outcome: &Result<Loaded<T>>) -> Vec<String> {
    match outcome {
        Ok(config) => Mask::of(T::SCHEMA, &config.encode()).assignments(overrides),
        Err(_) => Mask::closed(T::SCHEMA).assignments(overrides),
    }
}

pub(super) fn is_only_broken(error: &Error) -> bool {
    let is_rule = |problem: &Problem| problem.kind() == ProblemKind::BrokenRule;
    error.problems().iter().all(is_rule)
}

impl<T: Config> Points<T> {
    pub(super) fn checked(
        grid: Grid,
        loader: Loader<T>,
        skips_broken: bool,
        done: &Done,
    ) -> Result<Self> {
        let mut points = Self {
            grid,
            loader,
            skips_broken,
            next: 0,
            given: 0,
            kept: 0,
            done: BTreeMap::new(),
            warnings: Vec::new(),
            folder: None,
        };
        let [mut errors, mut broken, mut warnings] = [(); 3].map(|()| ProblemTally::default());
        let total = points.grid.count;
        for number in 0..total {
            let values = points.grid.values(number);
            // Where the point will be is not known yet. Any folder that is in no other value will do.
            let dir = Path::new(std::path::MAIN_SEPARATOR_STR)
                .join("sweep-to-be")
                .join(number.to_string());
            let outcome = points.load(&values, Some(&*dir).filter(|_| !done.is_empty()));
            let (tally, problems) = match &outcome {
                Ok(config) => (&mut warnings, config.warnings()),
                Err(error) if is_only_broken(error) => (&mut broken, error.problems()),
                Err(error) => (&mut errors, error.problems()),
            };
            for problem in problems {
                tally.add(problem, number, &|| {
                    points.overrides(&values, &outcome).join(" ")
                });
            }
            let config = outcome.as_ref().ok().filter(|_| !done.is_empty());
            match config.and_then(|config| done.find(T::SCHEMA, config.encode(), &dir)) {
                Some(run) => {
                    let overrides = points.overrides(&values, &outcome);
                    points.done.insert(
                        number,
                        DonePoint {
                            dir: run.to_owned(),
                            overrides,
                        },
                    );
                }
                None => points.kept += usize::from(outcome.is_ok()),
            }
        }
        let mut errors = errors.into_problems(total);
        let mut broken = broken.into_problems(total);
        broken.retain(|it| !errors.iter().any(|error| error.message() == it.message()));
        if points.kept == 0 && points.done.is_empty() {
            errors.extend(broken);
        } else if !skips_broken {
            let note = "`--skip-broken` leaves such points out";
            errors.extend(broken.into_iter().map(|it| it.note(note)));
        }
        Error::check(errors)?;
        let warnings = warnings.into_problems(total).into_iter();
        points.warnings = warnings.map(Problem::logged).collect();
        Ok(points)
    }

    fn load(&self, values: &[String], dir: Option<&Path>) -> Result<Loaded<T>> {
        let loader = self
            .loader
            .clone()
            .numbered_args(self.grid.arguments(values));
        dir.into_iter().fold(loader, Loader::run_dir).load()
    }

    fn overrides(&self, values: &[String], outcome: &Result<Loaded<T>>) -> Vec<String> {
        let pairs = self.grid.axes.iter().zip(values);
        masked(
            &Vec::from_iter(pairs.map(|(axis, value)| format!("{}={value}", axis.key))),
            outcome,
        )
    }

    /// How many points were left out for breaking a rule.
    pub fn skipped(&self) -> usize {
        self.grid.count as usize - self.kept - self.done.len()
    }

    /// The warnings of all the points, each once. These also went to `log`.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    pub(super) fn keys(&self) -> Vec<String> {
        self.grid.axes.iter().map(|axis| axis.key.clone()).collect()
    }
}

impl<T: Config> Iterator for Points<T> {
    type Item = Result<Point<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.next < self.grid.count && self.given < self.kept {
            let (number, index) = (self.next, self.given);
            self.next += 1;
            if self.done.contains_key(&number) {
                continue;
            }
            let (values, dir) = (
                self.grid.values(number),
                self.folder
                    .as_ref()
                    .map(|folder| folder.join(index.to_string())),
            );
            let outcome = self.load(&values, dir.as_deref());
            if !(self.skips_broken && outcome.as_ref().is_err_and(is_only_broken)) {
                self.given += 1;
                let (overrides, place) = (
                    self.overrides(&values, &outcome),
                    (CHOICES, self.grid.choices(number)),
                );
                return Some(outcome.map(|config| Point {
                    config,
                    index,
                    overrides,
                    place,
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
