//! How the points of a sweep stand, and which is the best. Its table is that of `hyperconf runs`.

use std::path::PathBuf;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Result, Value, printable, suggest};
use indexmap::IndexMap;

use super::console::{counted, shown};
use super::done::DonePoint;
use super::folder::SweepFolder;
use super::invocation::Invocation;
use super::outcome::{Entry, Results, has_ended};
use super::points::{Point, Points};
use super::queue::Queue;
use super::settings::Objective;
use super::{means, older};
use crate::config::Config;
use crate::run::report::{self, Columns, Row};
use crate::run::store::state::{OUTPUT, State, Status};
use crate::run::summary::{Reader, RunSummary};

/// More would make the table too wide. `hyperconf runs` shows them all.
const MOST_METRICS: usize = 6;

impl Entry {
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
    let mut rows = Vec::from_iter(entries.iter().map(Entry::row));
    report::notes::add(&mut rows);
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
    let groups = means::groups(folder, &entries);
    if !folder.repeats.keys().is_empty() && !metrics.is_empty() {
        text += &means::table(folder, &groups, &metrics[..metrics.len().min(MOST_METRICS)]);
    }
    match objective {
        Some(objective) if entries.iter().any(|entry| entry.is(State::Finished)) => {
            text += &best(folder, &groups, &objective, &metrics, invocation)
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
    folder: &SweepFolder,
    groups: &[Vec<&Entry>],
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
    let (over, measure) = (folder.repeats.keys().join("`, `"), objective.measure());
    let values = groups
        .iter()
        .filter_map(|group| Some((group, means::whole_mean(folder, group, &objective.metric)?)));
    let Some((group, mean)) = values.min_by(|a, b| {
        objective
            .cost(a.1.value)
            .total_cmp(&objective.cost(b.1.value))
    }) else {
        let near =
            suggest::nearest(&measure.metric, metrics).filter(|near| *near != measure.metric);
        let hint = near
            .map(|near| format!(" Did you mean `{}`?", printable(near)))
            .unwrap_or_default();
        let kind = if groups
            .iter()
            .flatten()
            .all(|entry| entry.results.departures.is_empty())
        {
            "finished"
        } else {
            "finished, unchanged"
        };
        let each = if over.is_empty() {
            String::new()
        } else {
            format!(" for every `{over}`")
        };
        return format!("No {kind} point has a finite `{metric}`{each}.{hint}\n");
    };
    let (entry, run) = (group[0], &group[0].results.run);
    let snapshot = run.all_settings().last().filter(|_| !entry.is_point);
    let command = match run
        .all_settings()
        .last()
        .is_some_and(|last| !last.inputs.0.is_empty())
    {
        // Its config alone would not notice other data.
        true => invocation.line("--reproduce", run.dir()),
        false => invocation.line(
            "-c",
            &snapshot.map_or(run.dir().join(CONFIG), |settings| settings.file.clone()),
        ),
    };
    let subject = if entry.is_point {
        "Point"
    } else {
        "The earlier run"
    };
    let other = printable(&format!(
        "{}({})",
        if objective.maximizes { "max" } else { "min" },
        measure.metric
    ));
    let last = measure.is_bare().then(|| {
        format!("Each `{metric}` is the last that was logged. For the best one, name '{other}'.\n")
    });
    let (value, names) = (
        means::text(mean),
        Vec::from_iter(group.iter().map(|entry| entry.name.clone())),
    );
    last.unwrap_or_default()
        + &match over.is_empty() {
            true => format!(
                "{subject} {} has the {most} `{metric}`, {value}. To repeat it: {command}\n",
                entry.name
            ),
            false => format!(
                "The points {} have the {most} mean `{metric}`, {value}. To repeat the first: {command}\n",
                report::some_of(&names)
            ),
        }
}
