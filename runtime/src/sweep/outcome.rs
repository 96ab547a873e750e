//! What has come of one point.

use std::path::PathBuf;

use hyperconf_core::{Value, key};
use indexmap::IndexMap;

use super::folder::SweepFolder;
use super::settings::Objective;
use crate::run::RunSummary;
use crate::run::store::state::{Exit, State, Status};
use crate::run::store::stored::SNAPSHOTS;
use crate::run::summary::Reader;

/// Whether resuming passes over a point. In a search, a point's own failure is a result too.
pub(super) fn has_ended(folder: &SweepFolder, status: Status) -> bool {
    status.0.is_done()
        || (folder.is_search
            && status.0 == State::Failed
            && !matches!(status.1, Some(Exit::Signal(_))))
}

pub(super) struct Results {
    pub run: RunSummary,
    /// The settings in which it has left the sweep's config, with their values in order.
    pub departures: IndexMap<String, Vec<Value>>,
    /// Whether they stand for the point: one config has produced them, with the point's values on the axes.
    pub are_its_own: bool,
}

impl Results {
    /// `dir` is a point of the sweep, or a run that `--skip-done` has taken for one.
    pub fn read(folder: &SweepFolder, dir: PathBuf, reader: &mut Reader) -> Self {
        let (is_point, has_started) = (
            dir.parent() == Some(&folder.dir),
            dir.join(SNAPSHOTS).exists(),
        );
        let mut run = if has_started {
            reader.read(dir)
        } else {
            RunSummary::empty(dir)
        };
        let measure = folder.objective.as_ref().map(Objective::measure);
        // A history that cannot be read gives no value, and the point is then never the best.
        let _ = run.measure(measure.as_slice(), None);
        let departures = if is_point && has_started {
            run.departures()
        } else {
            Ok(run.changed())
        };
        let is_on_axis =
            |changed: &String| folder.keys.iter().any(|axis| key::overlap(axis, changed));
        let keeps_axes = departures
            .as_ref()
            .is_ok_and(|departures| !departures.keys().any(is_on_axis));
        Self {
            are_its_own: keeps_axes
                && run.has_one_config()
                && (run.state().is_done() || !has_started),
            departures: departures.unwrap_or_default(),
            run,
        }
    }
}

/// A point, or a run that was done before the sweep.
pub(super) struct Entry {
    pub name: String,
    pub is_point: bool,
    pub axes: IndexMap<String, String>,
    /// `None` if it is damaged.
    pub status: Option<Status>,
    pub results: Results,
}

impl Entry {
    pub fn is(&self, state: State) -> bool {
        self.status.is_some_and(|status| status.0 == state)
    }

    /// Its value of a metric, if it has finished with the sweep's own config and that value is finite.
    pub fn result(&self, metric: &str) -> Option<f64> {
        let counts = self.is(State::Finished)
            && self.results.are_its_own
            && self.results.departures.is_empty();
        self.results
            .run
            .metric(metric)
            .filter(|value| counts && value.is_finite())
    }
}
