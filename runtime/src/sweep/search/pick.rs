//! Picking the next point from the trials so far.

use std::collections::HashSet;
use std::path::Path;

use hyperconf_core::{Error, ErrorExt, ProblemExt, Result};

use super::configs::Configs;
use super::trial::{End, Trial};
use crate::config::Config;
use crate::run::State;
use crate::run::report::Mean;
use crate::sweep::points::Point;
use crate::sweep::repeats::Repeats;
use crate::sweep::sample::tpe::{Draws, Random, Tpe};
use crate::sweep::settings::Objective;
use crate::sweep::space::check::is_only_broken;

/// How many rounds of candidates the model gives, before uniform draws take over.
const MODEL_ROUNDS: usize = 4;
/// How many rounds look for a point that has not been tried.
const NEW_ROUNDS: usize = 500;
const MOST_ROUNDS: usize = 20_000;

/// The trials with a finite result, the best first, and the others. A pruned one ranks after
/// those that got further.
fn ranked<'a>(trials: &[&'a Trial], objective: &Objective) -> [Vec<&'a Draws>; 2] {
    let (mut ranked, mut others) = (Vec::new(), Vec::new());
    for trial in trials {
        match trial
            .end
            .as_ref()
            .and_then(|end| Some((end, end.value.filter(|it| it.is_finite())?)))
        {
            Some((end, value)) => ranked.push((
                if end.state == State::Finished {
                    u64::MAX
                } else {
                    end.step
                },
                objective.cost(value),
                &trial.draws,
            )),
            None => others.push(&trial.draws),
        }
    }
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.total_cmp(&b.1)));
    [ranked.into_iter().map(|it| it.2).collect(), others]
}

/// One trial for all the runs of a point. It has their mean only if each has finished with a value.
fn pooled(runs: &[&Trial], repeats: &Repeats) -> Trial {
    let value = |run: &&Trial| {
        run.end
            .as_ref()
            .filter(|end| end.state == State::Finished)?
            .value
    };
    let values = runs
        .iter()
        .map(value)
        .collect::<Option<Vec<_>>>()
        .filter(|values| values.len() == repeats.count());
    let end = runs[0].end.clone().map(|end| End {
        value: values.map(|values| Mean::of(&values).value),
        ..end
    });
    Trial {
        draws: repeats.hidden(&runs[0].draws),
        end,
        ..runs[0].clone()
    }
}

/// The point `index`, which will be in `dir`. It depends only on the seed, that number and the trials, which are in order.
pub(super) fn pick<T: Config>(
    configs: &Configs<T>,
    seed: u64,
    trials: &[&Trial],
    objective: &Objective,
    index: usize,
    dir: Option<&Path>,
) -> Result<(Point<T>, Draws)> {
    let (repeats, sample) = (&configs.repeats, |index: usize| {
        index / configs.repeats.count()
    });
    if repeats.keys().is_empty() {
        return draw(configs, seed, trials, objective, index, dir);
    }
    let draws = match trials
        .iter()
        .find(|trial| sample(trial.point) == sample(index))
    {
        Some(sibling) => sibling.draws.clone(),
        None => {
            let points = Vec::from_iter(
                trials
                    .chunk_by(|a, b| sample(a.point) == sample(b.point))
                    .map(|runs| pooled(runs, repeats)),
            );
            draw(
                configs,
                seed,
                &Vec::from_iter(&points),
                objective,
                sample(index),
                dir,
            )?
            .1
        }
    };
    configs.point(index, repeats.of_point(&draws, index), dir)
}

fn draw<T: Config>(
    configs: &Configs<T>,
    seed: u64,
    trials: &[&Trial],
    objective: &Objective,
    index: usize,
    dir: Option<&Path>,
) -> Result<(Point<T>, Draws)> {
    let hash = hmac_sha256::Hash::hash(format!("{seed} {index}").as_bytes());
    let mut random = Random(hash.first_chunk().copied().map_or(0, u64::from_be_bytes));
    let ([ranked, others], mut dimensions) =
        (ranked(trials, objective), configs.space.dimensions());
    configs.repeats.hide_in(&mut dimensions);
    let model = Tpe::new(&dimensions, &ranked, &others);
    let is_conditional = trials.iter().any(|trial| trial.draws.contains(&None));
    let tried = HashSet::<_>::from_iter(
        trials
            .iter()
            .map(|trial| configs.space.values(&trial.draws)),
    );
    let mut broken = Error::new(Vec::new());
    for round in 0..MOST_ROUNDS {
        let candidates = match model.as_ref().filter(|_| round < MODEL_ROUNDS) {
            // A draw that has no effect must not count in the score.
            Some(model) => model.candidates(&mut random, &|draws| {
                drop(is_conditional.then(|| configs.load(draws, dir)))
            }),
            None => vec![random.uniform(&dimensions)],
        };
        for draws in candidates {
            match configs.point(index, draws, dir) {
                Ok((_, draws))
                    if round < NEW_ROUNDS && tried.contains(&configs.space.values(&draws)) => {}
                Err(error) if is_only_broken(&error) => broken = error,
                outcome => return outcome,
            }
        }
    }
    Err(broken.map(&|problem| {
        problem.note(format!(
            "{MOST_ROUNDS} draws have found no point that keeps the rules"
        ))
    }))
}
