//! The configs that a search can pick: from draws to a checked config.

use std::path::Path;

use hyperconf_core::{Error, Problem, ProblemKind, Result, Schema, Value, key};

use super::axes::Axes;
use super::tpe::{Dimension, Draws, Random};
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::sweep::points::{is_only_broken, masked};

/// How many configs are tried before a search starts, besides one for each option.
const PROBES: usize = 300;

/// Whether `problem` says that the config lacks the key of an axis, or a section above it.
fn lacks(problem: &Problem, axis: &[String]) -> bool {
    let (unknown, plain) = (problem.path().keys(), |key: &String| key.replace('-', "_"));
    problem.kind() == ProblemKind::UnknownKey
        && (1..=axis.len()).contains(&unknown.len())
        && unknown.iter().zip(axis).all(|(a, b)| plain(a) == plain(b))
}

/// Whether the key of an axis is under a variant that is not chosen. A `oneof` accepts such a key.
fn is_unselected(schema: &'static Schema, config: &Value, axis: &[String]) -> bool {
    let path = hyperconf_core::KeyPath::default().join(axis).0;
    (0..axis.len()).any(|depth| match schema.at(&path[..depth]).map(Schema::core) {
        Some(Schema::Enum(it)) => {
            it.keys().contains(&axis[depth].as_str()) && !config.nearest(&path[..=depth]).1
        }
        _ => false,
    })
}

pub(super) struct Space<T> {
    pub axes: Axes,
    /// Every layer but the overrides.
    pub loader: Loader<T>,
    /// The fields that the type has gained since the search started, each with its `added` value.
    pub added: Vec<(String, Value)>,
}

impl<T: Config> Space<T> {
    /// Loads the point in `dir`. It first clears the draws of the axes that the chosen variants and options lack.
    pub fn load(&self, draws: &mut Draws, dir: Option<&Path>) -> Result<Loaded<T>> {
        loop {
            let outcome = self.load_as_drawn(draws, dir);
            let problems = outcome
                .as_ref()
                .map_or_else(Error::problems, |it| it.warnings());
            let config = outcome.as_ref().ok().map(|it| it.encode());
            let has_no_effect = |axis: &[String]| {
                problems.iter().any(|it| lacks(it, axis))
                    || config
                        .as_ref()
                        .is_some_and(|it| is_unselected(T::SCHEMA, it, axis))
            };
            if !self.axes.clear(draws, &has_no_effect) {
                return outcome;
            }
        }
    }

    fn load_as_drawn(&self, draws: &Draws, dir: Option<&Path>) -> Result<Loaded<T>> {
        let loader = self
            .loader
            .clone()
            .numbered_args(self.axes.arguments(draws));
        let loader = dir.into_iter().fold(loader, Loader::run_dir);
        let Some(merged) = (!self.added.is_empty())
            .then(|| loader.clone().merged())
            .flatten()
        else {
            return loader.load();
        };
        // A field of a variant is there only if that variant is chosen.
        let is_open = |(key, _): &&(String, Value)| {
            merged
                .get(key)
                .is_ok_and(|value| !value.any(&|part| part.origin.is_written() && !part.is_unset()))
        };
        loader
            .values(self.added.iter().filter(is_open).cloned().collect())
            .load()
    }

    /// Tries each option, the ends of each interval and many points between. It gives the warnings.
    /// `seen` is called with each config that loads.
    pub fn check(&self, seen: &mut dyn FnMut(&Draws, &T)) -> Result<Vec<Problem>> {
        let dimensions = &self.axes.dimensions;
        let options = dimensions.iter().map(|it| {
            if let Dimension::Choice(count) = it {
                *count
            } else {
                0
            }
        });
        let (fixed, mut random) = (2 * options.max().unwrap_or(0).max(1), Random(0));
        let (mut errors, mut warnings) = (Vec::<Problem>::new(), Vec::new());
        let mut is_used = vec![false; dimensions.len()];
        for probe in 0..fixed + PROBES {
            let at_end = |dimension: &Dimension| match dimension {
                Dimension::Choice(count) => Some((probe / 2 % count) as f64),
                Dimension::Share => Some([0.0, 1.0_f64.next_down()][probe % 2]),
            };
            let mut draws = if probe < fixed {
                dimensions.iter().map(at_end).collect()
            } else {
                random.uniform(dimensions)
            };
            let outcome = self.load(&mut draws, None);
            let (tally, problems) = match &outcome {
                Ok(config) => (&mut warnings, config.warnings()),
                Err(error) if is_only_broken(error) => (&mut warnings, &[][..]),
                Err(error) => (&mut errors, error.problems()),
            };
            for problem in problems {
                if tally.iter().all(|it| it.message() != problem.message()) {
                    tally.push(problem.clone().note(format!(
                        "at {}",
                        masked(&self.axes.overrides(&draws), &outcome).join(" ")
                    )));
                }
            }
            is_used
                .iter_mut()
                .zip(&draws)
                .for_each(|(is_used, draw)| *is_used |= draw.is_some());
            outcome.iter().for_each(|config| seen(&draws, config));
        }

        for (axis, _) in self.axes.saved.axes.iter().zip(is_used).filter(|it| !it.1) {
            // The loader's own problem has a suggestion.
            let keys = key::parse(axis.key.trim_start_matches('+')).unwrap_or_default();
            let problems = self
                .load_as_drawn(&random.uniform(dimensions), None)
                .err()
                .map(Error::into_problems);
            let own = problems.into_iter().flatten().find(|it| lacks(it, &keys));
            errors.push(own.unwrap_or_else(|| {
                Problem::invalid(format!("`{}` has no effect on any point", axis.key))
            }));
        }
        Error::check(errors).map(|()| warnings)
    }
}
