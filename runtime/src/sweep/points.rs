//! Checking a sweep's points, and going through them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, Result, Value};
use indexmap::IndexMap;

use super::done::{Done, DonePoint};
use super::repeats::Repeats;
use super::sample::grid::Grid;
use super::settings::SweepSettings;
use super::space::Space;
use super::space::check::{Check, is_only_broken};
use crate::config::Config;
use crate::load::{Layers, Loaded, Loader};
use crate::run::store::author::Author;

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
    pub(super) repeats: Repeats,
    warnings: Vec<Problem>,
    /// The sweep's folder, once it has one. It gives each point its `${hydra:run.dir}`.
    pub(super) folder: Option<PathBuf>,
}

/// One config of a sweep. It derefs to the config.
#[derive(Clone, Debug)]
pub struct Point<T> {
    pub(super) config: Loaded<T>,
    pub(super) index: usize,
    overrides: Vec<String>,
    /// The value of each axis, with secrets masked.
    pub(super) axes: IndexMap<String, String>,
    /// What its record says of its place in the sweep.
    pub(super) place: (&'static str, Value),
}

pub(super) const CHOICES: &str = "choices";

impl<T: Config> Points<T> {
    /// `loader` has every layer but the `given` overrides. `runs` is the program's folder of runs.
    pub(super) fn checked(
        settings: &SweepSettings,
        given: &Layers,
        loader: Loader<T>,
        author: &Author,
        runs: Option<PathBuf>,
    ) -> Result<Self> {
        let (loader, mut runs) = (
            loader.for_many_loads(),
            Done::read(&settings.skip_done, T::SCHEMA, author, runs)?,
        );
        let grid = Grid::new(
            Space::read(settings, given, &loader)?,
            settings,
            loader.current_limits().points,
        )?;
        let repeats = Repeats::of(&grid.space, settings)?;
        let (mut check, mut done) = (Check::default(), BTreeMap::new());
        for number in 0..grid.count {
            // Where the point will be is not known yet. Any folder that is in no other value will do.
            let dir =
                (!runs.is_empty()).then(|| Path::new("/sweep-to-be").join(number.to_string()));
            let values = grid.values(number);
            let outcome = grid.space.loader(&values, &loader, dir.as_deref()).load();
            let axes = || grid.space.shown(&values, &outcome);
            check.add(&outcome, &axes);
            let run = outcome
                .as_ref()
                .ok()
                .zip(dir)
                .and_then(|(config, dir)| runs.find(config, &dir));
            done.extend(run.map(|run| {
                (
                    number,
                    DonePoint {
                        dir: run.to_owned(),
                        axes: axes(),
                    },
                )
            }));
        }
        let (kept, skips_broken) = (check.valid as usize - done.len(), settings.skip_broken);
        let warnings = check.finish(skips_broken, Vec::new())?;
        Ok(Self {
            grid,
            loader,
            skips_broken,
            next: 0,
            given: 0,
            kept,
            done,
            repeats,
            warnings,
            folder: None,
        })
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
        self.grid.space.keys()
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
            let outcome = self
                .grid
                .space
                .loader(&values, &self.loader, dir.as_deref())
                .load();
            if !(self.skips_broken && outcome.as_ref().is_err_and(is_only_broken)) {
                self.given += 1;
                let choices = self
                    .grid
                    .choices(number)
                    .map(|(axis, choice)| (axis.key.as_str(), choice));
                return Some(Point::new(
                    index,
                    self.grid.space.shown(&values, &outcome),
                    (CHOICES, choices.collect()),
                    outcome,
                ));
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
    pub(super) fn new(
        index: usize,
        axes: IndexMap<String, String>,
        place: (&'static str, Value),
        outcome: Result<Loaded<T>>,
    ) -> Result<Self> {
        let overrides = axes
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        Ok(Self {
            config: outcome?,
            index,
            overrides,
            axes,
            place,
        })
    }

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
