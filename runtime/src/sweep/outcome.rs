//! What has come of one point.

use hyperconf_core::{Value, key};
use indexmap::IndexMap;

use super::folder::SweepFolder;
use crate::run::RunSummary;
use crate::run::state::{Exit, State, Status};
use crate::run::stored::SNAPSHOTS;
use crate::run::summary::Reader;

/// Whether resuming passes over a point. In a search, a point's own failure is a result too.
pub(super) fn has_ended(folder: &SweepFolder, status: Status) -> bool {
    status.0.is_done()
        || (folder.is_search
            && status.0 == State::Failed
            && !matches!(status.1, Some(Exit::Signal(_))))
}

/// The results of a point that has opened a run.
pub(super) struct Results {
    pub run: RunSummary,
    /// The settings in which it has left the sweep's config, with their values in order.
    pub departures: IndexMap<String, Vec<Value>>,
    /// Whether they stand for the point: one config has produced them, with the point's values on the axes.
    pub are_its_own: bool,
}

impl Results {
    pub fn read(folder: &SweepFolder, index: usize, reader: &mut Reader) -> Option<Self> {
        let dir = folder.point(index);
        let run = dir.join(SNAPSHOTS).exists().then(|| reader.read(dir))?;
        let departures = run.departures();
        let keys = |dotted: &str| key::parse(&dotted.replace('-', "_")).unwrap_or_default();
        let is_on_axis = |changed: &String| {
            folder
                .keys
                .iter()
                .any(|axis| keys(axis).iter().zip(keys(changed)).all(|(a, b)| *a == b))
        };
        let keeps_axes = departures
            .as_ref()
            .is_ok_and(|departures| !departures.keys().any(is_on_axis));
        Some(Self {
            are_its_own: keeps_axes && run.has_known_settings() && run.changed().is_empty(),
            departures: departures.unwrap_or_default(),
            run,
        })
    }

    /// For a run that `--skip-done` has taken in the place of a point. It may have been resumed since.
    pub fn of_done(run: RunSummary) -> Self {
        let departures = run.changed();
        Self {
            are_its_own: run.has_known_settings() && departures.is_empty(),
            departures,
            run,
        }
    }
}
