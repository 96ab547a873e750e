//! The configs that a search can pick: from draws to a checked config.

use std::path::Path;

use hyperconf_core::{
    Error, ErrorExt, OriginExt, Problem, ProblemExt, ProblemKind, Result, Value, ValueExt, key,
};

use super::draws::DRAWS;
use crate::config::Config;
use crate::load::{Loaded, Loader};
use crate::sweep::points::Point;
use crate::sweep::repeats::Repeats;
use crate::sweep::sample::tpe::{Dimension, Draws, Random};
use crate::sweep::space::check::Check;
use crate::sweep::space::{Axis, Space};

/// How many configs are tried before a search starts, besides one for each option.
const PROBES: usize = 300;

/// Whether `problem` says that the config lacks the key of an axis, or a section above it.
fn lacks(problem: &Problem, axis: &[String]) -> bool {
    let (unknown, plain) = (problem.path().keys(), |key: &String| key.replace('-', "_"));
    problem.kind() == ProblemKind::UnknownKey
        && (1..=axis.len()).contains(&unknown.len())
        && unknown.iter().zip(axis).all(|(a, b)| plain(a) == plain(b))
}

pub(super) struct Configs<T> {
    pub space: Space,
    /// Every layer but the overrides.
    pub loader: Loader<T>,
    /// The fields that the type has gained since the search started, each with its `added` value.
    pub added: Vec<(String, Value)>,
    pub repeats: Repeats,
}

impl<T: Config> Configs<T> {
    /// Loads the point in `dir`. It first clears the draws of the axes that the chosen variants and options lack.
    pub fn load(&self, draws: &mut Draws, dir: Option<&Path>) -> Result<Loaded<T>> {
        loop {
            let outcome = self.load_as_drawn(draws, dir);
            let problems = outcome
                .as_ref()
                .map_or_else(Error::problems, Loaded::warnings);
            let before = draws.clone();
            for (axis, draw) in self.space.axes.iter().zip(draws.iter_mut()) {
                let keys = key::parse(&axis.key).unwrap_or_default();
                draw.take_if(|_| problems.iter().any(|problem| lacks(problem, &keys)));
            }
            if *draws == before {
                return outcome;
            }
        }
    }

    fn load_as_drawn(&self, draws: &Draws, dir: Option<&Path>) -> Result<Loaded<T>> {
        let loader = self
            .space
            .loader(&self.space.values(draws), &self.loader, dir);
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

    /// The point that these `draws` give.
    pub fn point(
        &self,
        index: usize,
        mut draws: Draws,
        dir: Option<&Path>,
    ) -> Result<(Point<T>, Draws)> {
        let outcome = self.load(&mut draws, dir);
        let axes = self.space.shown(&self.space.values(&draws), &outcome);
        Ok((
            Point::new(index, axes, (DRAWS, draws.clone().into()), outcome)?,
            draws,
        ))
    }

    /// Tries each option, the ends of each interval and many points between. It gives the warnings.
    /// `seen` is called with each config that loads.
    pub fn check(&self, seen: &mut dyn FnMut(&Draws, &T)) -> Result<Vec<Problem>> {
        let (dimensions, mut random, mut check) =
            (self.space.dimensions(), Random(0), Check::of_sample());
        let options = dimensions.iter().map(|dimension| {
            if let Dimension::Choice(count) = dimension {
                *count
            } else {
                1
            }
        });
        let (fixed, mut unused) = (
            2 * options.max().unwrap_or(1),
            Vec::from_iter(self.space.axes.iter().map(Some)),
        );
        for probe in 0..fixed + PROBES {
            let at_end = |dimension: &Dimension| match dimension {
                Dimension::Choice(count) => Some((probe / 2 % count) as f64),
                Dimension::Share => Some([0.0, 1.0_f64.next_down()][probe % 2]),
            };
            let mut draws = if probe < fixed {
                dimensions.iter().map(at_end).collect()
            } else {
                random.uniform(&dimensions)
            };
            let outcome = self.load(&mut draws, None);
            check.add(&outcome, &|| {
                self.space.shown(&self.space.values(&draws), &outcome)
            });
            unused
                .iter_mut()
                .zip(&draws)
                .for_each(|(axis, draw)| *axis = axis.filter(|_| draw.is_none()));
            outcome.iter().for_each(|config| seen(&draws, config));
        }
        let without_effect = |axis: &Axis| {
            // The loader's own problem has a suggestion.
            let problems = self
                .load_as_drawn(&random.uniform(&dimensions), None)
                .err()
                .map(Error::into_problems);
            let own = problems
                .into_iter()
                .flatten()
                .find(|problem| lacks(problem, &key::parse(&axis.key).unwrap_or_default()));
            own.unwrap_or_else(|| {
                Problem::invalid(format!("`{}` has no effect on any point", axis.key))
            })
        };
        check.finish(
            true,
            unused.into_iter().flatten().map(without_effect).collect(),
        )
    }
}
