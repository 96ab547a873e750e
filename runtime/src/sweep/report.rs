//! How the points of a sweep stand, and which is the best. Its table is that of `hyperconf runs`.

use std::path::PathBuf;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Result, Value, printable, suggest};
use indexmap::IndexMap;

use super::console::{counted, shown};
use super::done::DonePoint;
use super::folder::SweepFolder;
use super::invocation::Invocation;
use super::older;
use super::outcome::{Results, has_ended};
use super::points::{Point, Points};
use super::queue::Queue;
use super::settings::Objective;
use crate::config::Config;
use crate::run::report::{self, Columns, Row};
use crate::run::store::state::{OUTPUT, State, Status};
use crate::run::summary::{Reader, RunSummary};

/// More would make the table too wide. `hyperconf runs` shows them all.
const MOST_METRICS: usize = 6;

/// A point, or a run that was done before the sweep.
struct Entry {
    name: String,
    is_point: bool,
    axes: IndexMap<String, String>,
    /// `None` if it is damaged.
    status: Option<Status>,
    results: Results,
}

impl Entry {
    fn is(&self, state: State) -> bool {
        self.status.is_some_and(|status| status.0 == state)
    }

    fn row(&self) -> Row<'_> {
        let mut state = self
            .status
            .map_or("damaged".to_owned(), |status| status.to_string());
        state += if self.is_point { "" } else { " earlier" };
        state += if self.results.departures.is_empty() {
            ""
        } else {
            ", changed"
        };
        Row::of_point(
            &self.results.run,
            self.name.clone(),
            state,
            texts(&self.axes),
            self.results.departures.clone(),
        )
    }
}

fn texts(axes: &IndexMap<String, String>) -> IndexMap<String, Value> {
    axes.iter()
        .map(|(key, value)| (key.clone(), value.as_str().into()))
        .collect()
}

/// The table of the points that a new sweep would have.
pub(super) fn planned<T: Config>(points: Points<T>) -> Result<String> {
    let (keys, run) = (points.keys(), RunSummary::empty(PathBuf::new()));
    let row = |point: Point<T>| {
        Row::of_point(
            &run,
            point.index().to_string(),
            String::new(),
            texts(&point.axes),
            IndexMap::new(),
        )
    };
    let rows = points
        .map(|point| point.map(row))
        .collect::<Result<Vec<_>>>()?;
    Ok(report::table(&rows, &Columns::of_points(&rows, &keys, &[])).collect())
}

/// The table of a saved sweep, and whether it has succeeded.
pub(super) fn results(
    folder: &SweepFolder,
    queue: &Queue,
    invocation: &Invocation,
) -> (String, bool) {
    let (reader, mut entries) = (&mut Reader::default(), Vec::new());
    for index in 0..folder.count {
        let (axes, status) = (
            older::axes(&folder.record(index), &folder.keys),
            queue
                .status(folder, index)
                .ok()
                .filter(|_| folder.is_search || folder.point(index).exists()),
        );
        entries.push(Entry {
            name: index.to_string(),
            is_point: true,
            axes,
            status,
            results: Results::read(folder, folder.point(index), reader),
        });
    }
    for DonePoint { dir, axes } in folder.done.clone() {
        let status = Status::read(&dir).ok().filter(|_| dir.exists());
        entries.push(Entry {
            name: shown(&dir),
            is_point: false,
            axes,
            status,
            results: Results::read(folder, dir, reader),
        });
    }
    let rows = Vec::from_iter(entries.iter().map(Entry::row));
    let mut metrics = Vec::from_iter(report::metric_names(&rows));
    let loss = metrics.contains(&"loss").then(|| Objective {
        metric: "loss".into(),
        maximizes: false,
    });
    let objective = folder.objective.clone().or(loss);
    metrics.sort_by_key(|name| {
        objective
            .as_ref()
            .is_none_or(|objective| objective.metric != *name)
    });
    let columns = Columns::of_points(
        &rows,
        &folder.keys,
        &metrics[..metrics.len().min(MOST_METRICS)],
    );
    let mut text = String::from_iter(
        report::table(&rows, &columns).chain(
            report::odd_values(&rows, "point ")
                .into_iter()
                .map(|line| line + ".\n"),
        ),
    );

    let points = &entries[..folder.count];
    let count = |state| points.iter().filter(|point| point.is(state)).count();
    let have_ended = points
        .iter()
        .all(|point| point.status.is_some_and(|status| has_ended(folder, status)));
    if folder.count > 0 {
        let pruned = Some(count(State::Pruned))
            .filter(|&pruned| pruned > 0)
            .map_or(String::new(), |pruned| format!(", and {pruned} pruned"));
        let (finished, all, dir) = (
            count(State::Finished),
            counted(folder.count),
            shown(&folder.dir),
        );
        text += &format!(
            "{finished} of {all} succeeded{pruned}. Their output is in {dir}/<point>/{OUTPUT}\n"
        );
    }
    match objective {
        Some(objective) if entries.iter().any(|entry| entry.is(State::Finished)) => {
            text += &best(&entries, &objective, &metrics, invocation)
        }
        None if !metrics.is_empty() => {
            text += "To see the best point, add --minimize METRIC or --maximize METRIC\n"
        }
        _ => {}
    }
    if !have_ended {
        text += &format!(
            "Run the rest with {}\n",
            invocation.line("--resume-sweep", &folder.dir)
        );
    }
    // A search expects some points to fail.
    (
        text,
        have_ended && count(State::Finished) > 0 && 2 * count(State::Failed) < folder.count,
    )
}

/// Names the best of the finished points, and the command that repeats it.
fn best(
    entries: &[Entry],
    objective: &Objective,
    metrics: &[&str],
    invocation: &Invocation,
) -> String {
    let (metric, most) = (
        printable(&objective.metric),
        if objective.maximizes {
            "highest"
        } else {
            "lowest"
        },
    );
    let own = entries.iter().filter(|entry| {
        entry.is(State::Finished)
            && entry.results.are_its_own
            && entry.results.departures.is_empty()
    });
    let values = own.filter_map(|entry| {
        Some((
            entry,
            entry
                .results
                .run
                .metric(&objective.metric)
                .filter(|value| value.is_finite())?,
        ))
    });
    let Some((entry, value)) =
        values.min_by(|a, b| objective.cost(a.1).total_cmp(&objective.cost(b.1)))
    else {
        let near =
            suggest::nearest(&objective.metric, metrics).filter(|near| *near != objective.metric);
        let hint = near
            .map(|near| format!(" Did you mean `{}`?", printable(near)))
            .unwrap_or_default();
        let kind = if entries
            .iter()
            .all(|entry| entry.results.departures.is_empty())
        {
            "finished"
        } else {
            "finished, unchanged"
        };
        return format!("No {kind} point has a finite `{metric}`.{hint}\n");
    };
    let run = &entry.results.run;
    let snapshot = run.all_settings().last().filter(|_| !entry.is_point);
    let command = invocation.line(
        "-c",
        &snapshot.map_or(run.dir().join(CONFIG), |settings| settings.file.clone()),
    );
    let subject = if entry.is_point {
        "Point"
    } else {
        "The earlier run"
    };
    format!(
        "{subject} {} has the {most} `{metric}`, {}. To repeat it: {command}\n",
        entry.name,
        report::number(value)
    )
}
