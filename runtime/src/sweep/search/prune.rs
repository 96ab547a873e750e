//! Asynchronous successive halving (Li 2020), with a factor of three.
//!
//! The rungs are at the steps 1, 3, 9, 27 and so on. A point records its value as it passes each, and
//! goes on only if that is in the best third of those which have been recorded there.

use std::path::{Path, PathBuf};

use hyperconf_core::Value;

use crate::run::life::Pruner;
use crate::run::metrics::{self, Summary};
use crate::run::records::{self, Record};
use crate::run::state::{State, Status};
use crate::sweep::folder::SweepFolder;
use crate::sweep::settings::Objective;

const RUNGS: &str = "rungs.json";
const FACTOR: u64 = 3;
/// By default, no point is pruned in this fraction of a finished point's steps.
const WARMUP: u64 = 27;

struct Asha {
    objective: Objective,
    own: PathBuf,
    others: Vec<PathBuf>,
    after: Option<u64>,
    /// This point's value at each rung that it has passed.
    values: Vec<f64>,
}

pub(super) fn pruner(
    folder: &SweepFolder,
    index: usize,
    objective: Objective,
    after: Option<u64>,
) -> Pruner {
    let own = folder.point(index);
    let others = (0..folder.count)
        .filter(|&it| it != index)
        .map(|it| folder.point(it))
        .collect();
    let mut asha = Asha {
        objective,
        values: rungs(&own),
        own,
        others,
        after,
    };
    Box::new(move |step, pairs| {
        let logged = pairs.iter().rfind(|it| it.0 == asha.objective.metric);
        logged.is_some_and(|&(_, value)| asha.is_poor(step, value))
    })
}

/// A record that cannot be read only means one rival fewer.
fn rungs(point: &Path) -> Vec<f64> {
    let path = point.join(RUNGS);
    let record = Record::read(&path, "")
        .ok()
        .flatten()
        .map(|it| it.value)
        .unwrap_or_default();
    record["values"]
        .items()
        .iter()
        .map_while(metrics::decode)
        .collect()
}

impl Asha {
    fn is_poor(&mut self, step: u64, value: f64) -> bool {
        let Some(rung) = step
            .checked_ilog(FACTOR)
            .filter(|&it| it as usize >= self.values.len())
        else {
            return false;
        };
        self.values.resize(rung as usize + 1, value);
        let values = Vec::from_iter(self.values.iter().copied().map(metrics::encode));
        let _ = records::write(&self.own.join(RUNGS), [("values", Value::from(values))]);

        let is_finished =
            |point: &&PathBuf| Status::read(point).is_ok_and(|it| it.0 == State::Finished);
        let last = self
            .others
            .iter()
            .find(is_finished)
            .and_then(|it| Summary::read(it).ok()?.step);
        let first = self.after.or(last.map(|it| it / WARMUP));
        // Past the middle, stopping a point would save little.
        if first.is_none_or(|first| FACTOR.pow(rung) < first)
            || last.is_some_and(|last| step > last / 2)
        {
            return false;
        }
        let cost = |value| self.objective.cost(value);
        let rivals = Vec::from_iter(
            self.others
                .iter()
                .filter_map(|it| rungs(it).get(rung as usize).copied()),
        );
        let better = rivals.iter().filter(|&&it| cost(it) < cost(value)).count();
        better >= ((rivals.len() + 1) / FACTOR as usize).max(1)
    }
}
