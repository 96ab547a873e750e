//! How the points of a saved sweep stand, and which is the best.

use std::ffi::OsString;

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Result, printable, suggest};
use indexmap::{IndexMap, IndexSet};

use super::console::shown;
use super::folder::SweepFolder;
use super::program::Program;
use super::queue::Queue;
use super::settings::Objective;
use super::slurm::quoted;
use super::table::{self, counted};
use crate::run::metrics::Summary;
use crate::run::state::{Exit, OUTPUT, State, Status};

/// More would make the table too wide. `hyperconf runs` shows them all.
const MOST_METRICS: usize = 6;

/// Whether resuming passes over a point. In a search, a point's own failure is a result too.
pub(super) fn has_ended(folder: &SweepFolder, status: Status) -> bool {
    status.0.is_done()
        || (folder.is_search
            && status.0 == State::Failed
            && !matches!(status.1, Some(Exit::Signal(_))))
}

struct Row {
    status: Result<Status>,
    metrics: IndexMap<String, f64>,
}

impl Row {
    fn is(&self, test: impl Fn(Status) -> bool) -> bool {
        self.status.as_ref().is_ok_and(|it| test(*it))
    }
}

/// The table of a saved sweep, and whether it has succeeded.
pub(super) fn results(
    folder: &SweepFolder,
    queue: &Queue,
    program: Option<&Program>,
) -> (String, bool) {
    let row = |index| Row {
        status: queue.status(folder, index),
        metrics: Summary::read(&folder.point(index))
            .unwrap_or_default()
            .values,
    };
    let rows = Vec::from_iter((0..folder.count).map(row));
    let mut names = IndexSet::<&str>::from_iter(
        rows.iter()
            .flat_map(|it| it.metrics.keys().map(String::as_str)),
    );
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
        let is_odd = |index: &usize| {
            rows[*index]
                .metrics
                .get(*name)
                .is_some_and(|it| !it.is_finite())
        };
        let odd = Vec::from_iter((0..rows.len()).filter(is_odd).map(|it| it.to_string()));
        if !odd.is_empty() {
            text += &format!(
                "`{}` is not finite at point {}.\n",
                printable(name),
                odd.join(", ")
            );
        }
    }
    let count = |test: &dyn Fn(Status) -> bool| rows.iter().filter(|it| it.is(test)).count();
    let (finished, ended) = (
        count(&|it| it.0 == State::Finished),
        count(&|it| has_ended(folder, it)),
    );
    let dir = shown(&folder.dir);
    text += &format!("{finished} of {} succeeded", counted(folder.count));
    if let pruned @ 1.. = count(&|it| it.0 == State::Pruned) {
        text += &format!(", and {pruned} pruned");
    }
    text += &format!(". Their output is in {dir}/<point>/{OUTPUT}\n");
    match objective {
        Some(objective) if finished > 0 => {
            text += &best(folder, &rows, &objective, &names, program)
        }
        None if !names.is_empty() => {
            text += "To see the best point, add --minimize METRIC or --maximize METRIC\n"
        }
        _ => {}
    }
    if ended < folder.count {
        text += &format!("Run the rest with --resume-sweep {dir}\n");
    }
    (text, ended == folder.count && finished > 0)
}

fn table(folder: &SweepFolder, rows: &[Row], metrics: &[&str]) -> String {
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let overrides: Vec<String> = folder.recorded(index, "overrides").unwrap_or_default();
        let mut line = table::row(index, &folder.keys, &overrides);
        line.extend(metrics.iter().map(|name| {
            row.metrics
                .get(*name)
                .copied()
                .map(table::number)
                .unwrap_or_default()
        }));
        line.push(match &row.status {
            Ok(status) => status.to_string(),
            Err(_) => "damaged".to_owned(),
        });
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
fn best(
    folder: &SweepFolder,
    rows: &[Row],
    objective: &Objective,
    names: &[&str],
    program: Option<&Program>,
) -> String {
    let metric = printable(&objective.metric);
    let finished = rows
        .iter()
        .enumerate()
        .filter(|(_, row)| row.is(|it| it.0 == State::Finished));
    let values =
        finished.filter_map(|(index, row)| Some((index, *row.metrics.get(&objective.metric)?)));
    let Some((index, value)) = values
        .filter(|it| it.1.is_finite())
        .min_by(|a, b| objective.cost(a.1).total_cmp(&objective.cost(b.1)))
    else {
        let near = suggest::nearest(&objective.metric, names).filter(|it| *it != objective.metric);
        let hint = near
            .map(|it| format!(" Did you mean `{}`?", printable(it)))
            .unwrap_or_default();
        return format!("No finished point has a finite `{metric}`.{hint}\n");
    };
    let mut words = program.map_or(Vec::new(), |it| {
        [std::slice::from_ref(&it.name), &it.prefix].concat()
    });
    words.extend([
        "-c".into(),
        OsString::from(shown(&folder.point(index).join(CONFIG))),
    ]);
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
    format!(
        "Point {index} has the {most} `{metric}`, {}. To repeat it: {command}\n",
        table::number(value)
    )
}
