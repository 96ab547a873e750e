//! A search's trials, in the journal format of Optuna, so that `optuna-dashboard` can show them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use hyperconf_core::value::spell::Style;
use hyperconf_core::{Problem, ProblemExt, Result, Value, ValueExt};
use indexmap::IndexMap;

use super::trial::Trial;
use crate::atomic_write::write_atomically;
use crate::run::store::state::State;
use crate::run::store::{metrics, records};
use crate::sweep::folder::SweepFolder;
use crate::sweep::sample::tpe::Draws;
use crate::sweep::settings::Objective;
use crate::sweep::space::Space;
use crate::sweep::space::axis::AxisValues;

const JOURNAL: &str = "optuna.log";
// The names under which our own lines are written.
const STUDY: &str = "study";
const POINT: &str = "point ";
/// The most values of one trial's curve that the journal gets.
const CURVE_POINTS: usize = 50;

// Optuna's codes for its operations, and for the states of a trial.
const CREATE_STUDY: u8 = 0;
const CREATE_TRIAL: u8 = 4;
const END_TRIAL: u8 = 6;
const ADD_STEP: u8 = 7;
const COMPLETE: u8 = 1;
const PRUNED: u8 = 2;
const FAILED: u8 = 3;

pub(super) struct Journal<'a> {
    folder: &'a SweepFolder,
    /// As they were saved, with their secrets masked.
    axes: &'a Space,
    objective: &'a Objective,
    /// How long it must be, at least. The dashboard appends its users' notes.
    length: u64,
    /// Whether it must be written anew, since Optuna lets no trial end twice.
    pub is_stale: bool,
    lines: String,
}

impl<'a> Journal<'a> {
    pub fn new(
        folder: &'a SweepFolder,
        axes: &'a Space,
        objective: &'a Objective,
        length: u64,
    ) -> Self {
        Self {
            folder,
            axes,
            objective,
            length,
            is_stale: false,
            lines: String::new(),
        }
    }

    /// Notes that a trial is new, or is no longer as it was `before`.
    pub fn note(&mut self, before: Option<&Trial>, trial: &Trial) {
        match before {
            None => self.lines += &(self.creation(trial) + &self.ending(trial)),
            Some(before) if before.end.is_none() && before.draws == trial.draws => {
                self.lines += &self.ending(trial)
            }
            Some(_) => self.is_stale = true,
        }
    }

    /// `remember` stores the new length. Wherever a kill comes, the journal is then found to be stale or short.
    pub fn save(
        &mut self,
        trials: &BTreeMap<usize, Trial>,
        remember: &mut dyn FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let (path, lines) = (
            self.folder.dir.join(JOURNAL),
            std::mem::take(&mut self.lines),
        );
        let found = path.metadata().map_or(0, |metadata| metadata.len());
        if !std::mem::take(&mut self.is_stale) && found >= self.length.max(1) {
            self.length = found + lines.len() as u64;
            return remember(self.length).and_then(|()| append(&path, &lines));
        }
        let name = format!(
            "{} {}",
            self.objective.metric,
            self.folder.dir.file_name().unwrap_or_default().display()
        );
        let directions = vec![1 + u8::from(self.objective.maximizes)];
        let mut text = line(
            CREATE_STUDY,
            STUDY,
            [
                ("study_name", name.into()),
                ("directions", directions.into()),
            ],
        );
        let mut trials = Vec::from_iter(trials.values());
        trials.sort_by_key(|trial| trial.id);
        for trial in trials {
            text += &(self.creation(trial) + &self.ending(trial));
        }
        for (line, entry) in entries(&path)? {
            if entry["worker_id"] != STUDY && point_of(&entry).is_none() {
                text += &(line + "\n");
            }
        }
        self.length = text.len() as u64;
        write_atomically(&path, &text).and_then(|()| remember(self.length))
    }

    fn creation(&self, trial: &Trial) -> String {
        let (mut distributions, mut params) = (Vec::new(), Vec::new());
        for ((axis, text), draw) in self
            .axes
            .axes
            .iter()
            .zip(self.axes.values(&trial.draws))
            .zip(&trial.draws)
        {
            let values = &axis.values;
            let param = match values {
                AxisValues::Listed(_) => *draw,
                _ => text.and_then(|text| text.parse().ok()),
            };
            if let Some(param) = param {
                distributions.push((axis.key.as_str(), json(&distribution(values))));
                params.push((axis.key.as_str(), param));
            }
        }
        let entries = [
            ("study_id", 0.into()),
            ("datetime_start", trial.started.as_str().into()),
            ("distributions", Value::from_iter(distributions)),
            ("params", Value::from_iter(params)),
            ("user_attrs", Value::from_iter([("point", trial.point)])),
        ];
        line(CREATE_TRIAL, &format!("{POINT}{}", trial.point), entries)
    }

    /// The lines that say how it ended, if it has.
    fn ending(&self, trial: &Trial) -> String {
        let (Some(end), worker, mut lines) =
            (&trial.end, format!("{POINT}{}", trial.point), String::new())
        else {
            return String::new();
        };
        // A curve that cannot be read is only not drawn.
        let mut curve = metrics::curve(
            &self.folder.point(trial.point),
            &self.objective.measure().metric,
        )
        .unwrap_or_default();
        curve.retain(|(_, value)| value.is_finite());
        for &(step, value) in curve
            .iter()
            .rev()
            .step_by(curve.len().div_ceil(CURVE_POINTS).max(1))
            .rev()
        {
            lines += &line(
                ADD_STEP,
                &worker,
                [
                    ("trial_id", trial.id.into()),
                    ("step", step.into()),
                    ("intermediate_value", value.into()),
                ],
            );
        }
        let value = end.value.filter(|value| value.is_finite());
        let code = match end.state {
            State::Finished if value.is_some() => COMPLETE,
            State::Pruned => PRUNED,
            _ => FAILED,
        };
        let entries = [
            ("trial_id", trial.id.into()),
            ("state", code.into()),
            ("values", value.map(|value| vec![value]).into()),
            ("datetime_complete", end.time.as_str().into()),
        ];
        lines + &line(END_TRIAL, &worker, entries)
    }
}

/// The points that the journal names, in its order. A search of version 1 kept the draws of those that had ended there.
pub(super) fn points(folder: &SweepFolder, axes: &Space) -> Result<IndexMap<usize, Option<Draws>>> {
    let entries = entries(&folder.dir.join(JOURNAL))?.into_iter();
    Ok(entries
        .filter_map(|(_, entry)| Some((point_of(&entry)?, axes.recorded(&entry["hyperconf"]))))
        .collect())
}

/// Each whole line, with what it says.
fn entries(path: &Path) -> Result<Vec<(String, Value)>> {
    let bytes = records::read_bytes(path)?.unwrap_or_default();
    let entry = |line: &str| {
        Some((
            line.to_owned(),
            records::parse_line(line.as_bytes())
                .filter(|entry| entry.child("op_code").is_some())?,
        ))
    };
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .filter_map(entry)
        .collect())
}

fn point_of(entry: &Value) -> Option<usize> {
    entry["worker_id"]
        .as_str()?
        .strip_prefix(POINT)?
        .parse()
        .ok()
}

pub(super) fn append(path: &Path, lines: &str) -> Result<()> {
    let file = File::options().create(true).append(true).open(path);
    Ok(file
        .and_then(|mut file| file.write_all(lines.as_bytes()))
        .map_err(|error| Problem::io("write", path, error))?)
}

pub(super) fn json(value: &Value) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = Style::JSON.write(&mut text, value.view());
    text
}

fn line<'a>(code: u8, worker: &str, entries: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let head = [("op_code", code.into()), ("worker_id", worker.into())];
    json(&head.into_iter().chain(entries).collect()) + "\n"
}

fn distribution(values: &AxisValues) -> Value {
    let numbers = |low: f64, high: f64, is_whole, is_logarithmic: bool| {
        let (name, step) = if is_whole {
            ("IntDistribution", Some(1))
        } else {
            ("FloatDistribution", None)
        };
        (
            name,
            vec![
                ("low", low.into()),
                ("high", high.into()),
                ("log", is_logarithmic.into()),
                ("step", step.into()),
            ],
        )
    };
    let (name, attributes): (_, Vec<(_, Value)>) = match values {
        AxisValues::Listed(options) => (
            "CategoricalDistribution",
            vec![("choices", options.clone().into())],
        ),
        AxisValues::Random(it) if it.is_whole => {
            numbers(it.low, it.high.floor(), true, it.is_logarithmic)
        }
        AxisValues::Random(it) => numbers(it.low, it.high, false, it.is_logarithmic),
        AxisValues::Range(range) => {
            let ends = [0, (range.count - 1) as u64].map(|it| range.at(it));
            let [a, b] = ends.each_ref().map(|it| it.parse().unwrap_or(0.0_f64));
            numbers(a.min(b), a.max(b), ends[0].parse::<i64>().is_ok(), false)
        }
    };
    Value::from_iter([
        ("name", Value::from(name)),
        ("attributes", Value::from_iter(attributes)),
    ])
}
