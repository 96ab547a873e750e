//! Asynchronous successive halving (Li 2020), with a factor of three.
//!
//! The rungs are at the steps 1, 3, 9 and so on, or at those multiples of `--prune-after`. A point is judged
//! at the first step that it logs from each rung on. It goes on only if its value is in the best third of
//! those that other points have had at that same step.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use hyperconf_core::{Value, ValueExt};

use crate::run::open_run::Pruner;
use crate::run::store::metrics;
use crate::run::store::records::{self, JsonRecord};
use crate::sweep::settings::Objective;

const RUNGS: &str = "rungs.json";
const FACTOR: u64 = 3;
/// By default, no point is pruned in this fraction of a finished point's steps.
const WARMUP: u64 = 27;
/// How far a rival's number can be from a point's own, so that a long search costs no more for each point.
const REACH: usize = 100;
/// How many rivals are looked up in their histories, because they were judged at other steps.
const MOST_HISTORIES: usize = 20;

struct Asha {
    objective: Objective,
    /// Gives the last step of a point that has finished.
    finished_step: Box<dyn Fn() -> Option<u64> + Send>,
    own: PathBuf,
    /// The nearest is first.
    rivals: Vec<PathBuf>,
    after: Option<u64>,
    /// The steps at which this point has been judged, with its values.
    judged: Vec<(u64, f64)>,
}

pub(crate) fn pruner(
    search: &Path,
    index: usize,
    objective: Objective,
    after: Option<u64>,
    finished_step: Box<dyn Fn() -> Option<u64> + Send>,
) -> Pruner {
    let near = (1..=REACH)
        .flat_map(|distance| [index.checked_sub(distance), Some(index + distance)])
        .flatten();
    let point = |index: usize| search.join(index.to_string());
    let own = point(index);
    let mut asha = Asha {
        // It compares the values at a step, whichever of them the search goes by in the end.
        objective: Objective {
            metric: objective.measure().metric,
            ..objective
        },
        finished_step,
        rivals: near.map(point).collect(),
        after,
        judged: judged(&own).unwrap_or_default(),
        own,
    };
    Box::new(move |step, pairs| {
        let logged = pairs
            .iter()
            .rfind(|(name, _)| *name == asha.objective.metric);
        logged.is_some_and(|&(_, value)| asha.is_poor(step, value))
    })
}

/// `None` for a record of version 1, which has no steps. One that cannot be read only means one rival fewer.
fn judged(point: &Path) -> Option<Vec<(u64, f64)>> {
    let Ok(Some(JsonRecord { value: record, .. })) = JsonRecord::read(&point.join(RUNGS), "")
    else {
        return Some(Vec::new());
    };
    let pairs = record["steps"]
        .as_list()?
        .iter()
        .zip(record["values"].items());
    pairs
        .map(|(step, value)| step.as_u64().zip(records::decode_number(value)))
        .collect()
}

impl Asha {
    /// The highest rung that is not above `step`, counted from 0.
    fn rung(&self, step: u64) -> Option<u32> {
        (step / self.after.unwrap_or(1).max(1)).checked_ilog(FACTOR)
    }

    fn is_poor(&mut self, step: u64, value: f64) -> bool {
        let passed = self.judged.last().and_then(|&(step, _)| self.rung(step));
        let Some(rung) = self.rung(step).filter(|&rung| Some(rung) > passed) else {
            return false;
        };
        self.judged.push((step, value));
        let (steps, values): (Vec<_>, Vec<_>) = self
            .judged
            .iter()
            .map(|&(step, value)| (step, records::encode_number(value)))
            .unzip();
        let _ = records::write(
            &self.own.join(RUNGS),
            [("steps", Value::from(steps)), ("values", values.into())],
        );

        // Past the middle, stopping a point would save little, unless the user has asked for that very rung.
        let is_worth_it = match (self.after, (self.finished_step)()) {
            (after, None) => after.is_some(),
            (Some(_), Some(last)) => step <= last / 2 || (rung == 0 && step < last),
            (None, Some(last)) => FACTOR.pow(rung) >= last / WARMUP && step <= last / 2,
        };
        is_worth_it && {
            let (rivals, cost) = (self.rivals_at(step), |value| self.objective.cost(value));
            let better = rivals
                .iter()
                .filter(|&&rival| cost(rival) < cost(value))
                .count();
            better >= ((rivals.len() + 1) / FACTOR as usize).max(1)
        }
    }

    /// The values that the other points have had at exactly this step.
    fn rivals_at(&self, step: u64) -> Vec<f64> {
        let (mut values, mut histories) = (Vec::new(), 0);
        for rival in &self.rivals {
            let at_rung = judged(rival).map(|judged| {
                judged
                    .into_iter()
                    .find(|&(other, _)| self.rung(other) == self.rung(step))
            });
            match at_rung {
                Some(Some((other, value))) if other == step => values.push(value),
                // It has not got this far, or has logged nothing between the rung and a later step.
                Some(found) if found.is_none_or(|(other, _)| other > step) => {}
                _ if histories < MOST_HISTORIES => {
                    histories += 1;
                    let _ =
                        metrics::each_value(rival, &self.objective.metric, &mut |other, value| {
                            values.extend((other == step).then_some(value));
                            if other < step {
                                ControlFlow::Continue(())
                            } else {
                                ControlFlow::Break(())
                            }
                        });
                }
                _ => {}
            }
        }
        values
    }
}
