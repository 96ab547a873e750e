//! How the points of a saved sweep stand, and which is the best.

use std::ffi::OsString;
use std::path::PathBuf;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{printable, suggest};
use indexmap::IndexSet;

use super::console::shown;
use super::folder::SweepFolder;
use super::outcome::{Results, has_ended};
use super::program::Program;
use super::queue::Queue;
use super::settings::Objective;
use super::slurm::quoted;
use super::table::{self, counted};
use crate::run::report::{changes_text, number};
use crate::run::state::{OUTPUT, State, Status};
use crate::run::summary::Reader;

/// More would make the table too wide. `hyperconf runs` shows them all.
const MOST_METRICS: usize = 6;

struct Row {
    /// `None` for a run that was done before the sweep.
    index: Option<usize>,
    dir: PathBuf,
    overrides: Vec<String>,
    /// `None` if it is damaged.
    status: Option<Status>,
    results: Option<Results>,
}

impl Row {
    fn name(&self) -> String {
        self.index
            .map_or_else(|| shown(&self.dir), |index| index.to_string())
    }

    fn is(&self, state: State) -> bool {
        self.status.is_some_and(|status| status.0 == state)
    }

    fn metric(&self, name: &str) -> Option<f64> {
        self.results.as_ref()?.run.metric(name)
    }
}

fn rows(folder: &SweepFolder, queue: &Queue) -> Vec<Row> {
    let (mut reader, mut rows) = (Reader::default(), Vec::new());
    for index in 0..folder.count {
        rows.push(Row {
            index: Some(index),
            dir: folder.point(index),
            overrides: folder.recorded(index, "overrides").unwrap_or_default(),
            status: queue.status(folder, index).ok(),
            results: Results::read(folder, index, &mut reader),
        });
    }
    for done in &folder.done {
        let run = done.dir.exists().then(|| reader.read(done.dir.clone()));
        rows.push(Row {
            index: None,
            dir: done.dir.clone(),
            overrides: done.overrides.clone(),
            status: run.as_ref().map(|run| Status(run.state(), None)),
            results: run.map(Results::of_done),
        });
    }
    rows
}

/// The table of a saved sweep, and whether it has succeeded.
pub(super) fn results(
    folder: &SweepFolder,
    queue: &Queue,
    program: Option<&Program>,
) -> (String, bool) {
    let rows = rows(folder, queue);
    let runs = rows
        .iter()
        .filter_map(|row| Some(&row.results.as_ref()?.run));
    let mut names =
        IndexSet::<&str>::from_iter(runs.flat_map(|run| run.metrics().map(|(name, _)| name)));
    let loss = names.contains("loss").then(|| Objective {
        metric: "loss".into(),
        maximizes: false,
    });
    let objective = folder.objective.clone().or(loss);
    if let Some(position) = objective
        .as_ref()
        .and_then(|it| names.get_index_of(it.metric.as_str()))
    {
        names.move_index(position, 0);
    }
    let names = Vec::from_iter(names);

    let mut text = table(folder, &rows, &names[..names.len().min(MOST_METRICS)]);
    for name in &names {
        let is_odd = |row: &&Row| row.metric(name).is_some_and(|value| !value.is_finite());
        let odd = Vec::from_iter(rows.iter().filter(is_odd).map(Row::name));
        if !odd.is_empty() {
            text += &format!(
                "`{}` is not finite at point {}.\n",
                printable(name),
                odd.join(", ")
            );
        }
    }
    let points = &rows[..folder.count];
    let count = |state| points.iter().filter(|row| row.is(state)).count();
    let ended = points
        .iter()
        .filter(|row| row.status.is_some_and(|status| has_ended(folder, status)))
        .count();
    let (finished, dir) = (count(State::Finished), shown(&folder.dir));
    if folder.count > 0 {
        text += &format!("{finished} of {} succeeded", counted(folder.count));
        if let pruned @ 1.. = count(State::Pruned) {
            text += &format!(", and {pruned} pruned");
        }
        text += &format!(". Their output is in {dir}/<point>/{OUTPUT}\n");
    }
    match objective {
        Some(objective) if rows.iter().any(|row| row.is(State::Finished)) => {
            text += &best(&rows, &objective, &names, program)
        }
        None if !names.is_empty() => {
            text += "To see the best point, add --minimize METRIC or --maximize METRIC\n"
        }
        _ => {}
    }
    if ended < folder.count {
        text += &format!("Run the rest with --resume-sweep {dir}\n");
    }
    // A search expects some points to fail.
    (
        text,
        ended == folder.count && finished > 0 && 2 * count(State::Failed) < folder.count,
    )
}

fn table(folder: &SweepFolder, rows: &[Row], metrics: &[&str]) -> String {
    let mut lines = Vec::new();
    for row in rows {
        let mut line = table::row(row.name(), &folder.keys, &row.overrides);
        line.extend(
            metrics
                .iter()
                .map(|name| row.metric(name).map(number).unwrap_or_default()),
        );
        let mut status = row
            .status
            .map_or("damaged".to_owned(), |status| status.to_string());
        if row.index.is_none() && row.is(State::Finished) {
            status += " earlier";
        }
        for (position, (key, values)) in row
            .results
            .iter()
            .flat_map(|results| &results.departures)
            .enumerate()
        {
            status += &format!(
                "{} {key} {}",
                if position == 0 { ", changed:" } else { "," },
                changes_text(values)
            );
            if let Some(axis) = folder.keys.iter().position(|axis| axis == key) {
                line[axis + 1] = changes_text(values);
            }
        }
        line.push(status);
        lines.push(line);
    }
    let headings = folder
        .keys
        .iter()
        .map(String::as_str)
        .chain(metrics.iter().copied())
        .chain(["status"]);
    table::text(&Vec::from_iter(headings.map(str::to_owned)), lines)
}

/// Names the best of the finished points, and the command that repeats it.
fn best(rows: &[Row], objective: &Objective, names: &[&str], program: Option<&Program>) -> String {
    let metric = printable(&objective.metric);
    let finished = rows.iter().filter(|row| row.is(State::Finished));
    let own = finished.filter_map(|row| {
        Some((
            row,
            row.results.as_ref().filter(|results| results.are_its_own)?,
        ))
    });
    let values = own.filter_map(|(row, results)| {
        Some((
            row,
            results,
            row.metric(&objective.metric)
                .filter(|value| value.is_finite())?,
        ))
    });
    let Some((row, results, value)) =
        values.min_by(|a, b| objective.cost(a.2).total_cmp(&objective.cost(b.2)))
    else {
        let near = suggest::nearest(&objective.metric, names).filter(|it| *it != objective.metric);
        let hint = near
            .map(|it| format!(" Did you mean `{}`?", printable(it)))
            .unwrap_or_default();
        let has_changed = rows.iter().any(|row| {
            row.results
                .as_ref()
                .is_some_and(|results| !results.are_its_own)
        });
        let kind = if has_changed {
            "finished, unchanged"
        } else {
            "finished"
        };
        return format!("No {kind} point has a finite `{metric}`.{hint}\n");
    };
    let mut words = program.map_or(Vec::new(), |it| {
        [std::slice::from_ref(&it.name), &it.prefix].concat()
    });
    let file = match results.run.all_settings().last() {
        Some(settings) if row.index.is_none() || !results.departures.is_empty() => {
            settings.file.clone()
        }
        _ => row.dir.join(CONFIG),
    };
    words.extend(["-c".into(), OsString::from(shown(&file))]);
    let is_plain = |word: &&str| {
        word.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
    };
    let word = |word: &OsString| {
        word.to_str()
            .filter(is_plain)
            .map_or_else(|| quoted(word).unwrap_or_default(), str::to_owned)
    };
    let command = printable(&Vec::from_iter(words.iter().map(word)).join(" "));
    let most = if objective.maximizes {
        "highest"
    } else {
        "lowest"
    };
    let subject = if row.index.is_some() {
        "Point"
    } else {
        "The earlier run"
    };
    format!(
        "{subject} {} has the {most} `{metric}`, {}. To repeat it: {command}\n",
        row.name(),
        number(value)
    )
}
