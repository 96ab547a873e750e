//! A search's trials, in the journal format of Optuna, so that `optuna-dashboard` can show them.
//!
//! The points' folders hold the truth, and a journal that is deleted is written again from them. Picking
//! a point reads the results of the trials that have ended from here, which is much faster.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;

use hyperconf_core::value::spell::Style;
use hyperconf_core::{Problem, Result, Value};

use super::space::Axes;
use super::tpe::Draws;
use crate::run::metrics::{self, Summary};
use crate::run::records;
use crate::run::state::{State, Status};
use crate::sweep::axis::AxisValues;
use crate::sweep::folder::SweepFolder;
use crate::sweep::report::has_ended;
use crate::sweep::settings::Objective;

const JOURNAL: &str = "optuna.log";
pub(super) const DRAWS: &str = "draws";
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

pub(super) struct Trial {
    pub draws: Draws,
    /// `None` until it has ended.
    pub end: Option<End>,
}

pub(super) struct End {
    pub is_finished: bool,
    pub step: u64,
    /// The objective's last value, unless the trial has failed or has not logged it.
    pub value: Option<f64>,
}

/// Brings the journal up to date, and gives the trials in the order of their points. The caller holds the sweep's lock.
pub(super) fn update(
    folder: &SweepFolder,
    axes: &Axes,
    objective: &Objective,
) -> Result<Vec<Trial>> {
    let path = folder.dir.join(JOURNAL);
    let bytes = records::read_bytes(&path)?.unwrap_or_default();
    // A kill may have cut the last line short.
    let whole = bytes
        .iter()
        .rposition(|&it| it == b'\n')
        .map_or(0, |end| end + 1);
    let (mut ids, mut ended) = read(&bytes[..whole]);
    let mut new = String::new();
    if whole == 0 {
        let name = format!(
            "{} {}",
            objective.metric,
            folder.dir.file_name().unwrap_or_default().display()
        );
        let direction = 1 + u8::from(objective.maximizes);
        new += &line(
            CREATE_STUDY,
            "study",
            [
                ("study_name", name.into()),
                ("directions", vec![direction].into()),
            ],
        );
    }
    let mut trials = Vec::new();
    for index in 0..folder.count {
        let trial = match ended.remove(&index) {
            Some(trial) => trial,
            None => {
                let Some(draws) = folder.recorded::<Draws>(index, DRAWS) else {
                    continue;
                };
                let next = ids.len();
                let id = *ids.entry(index).or_insert_with(|| {
                    new += &creation(index, axes, &draws);
                    next
                });
                ending(folder, index, id, draws, &objective.metric, &mut new)?
            }
        };
        trials.extend(Some(trial).filter(|it| it.draws.len() == axes.values.len()));
    }
    if whole < bytes.len() {
        let cut = File::options()
            .write(true)
            .open(&path)
            .and_then(|it| it.set_len(whole as u64));
        cut.map_err(|error| Problem::io("write", &path, error))?;
    }
    append(folder, &new).map(|()| trials)
}

/// Adds a point that has just been picked.
pub(super) fn add(folder: &SweepFolder, index: usize, axes: &Axes, draws: &Draws) -> Result<()> {
    append(folder, &creation(index, axes, draws))
}

fn append(folder: &SweepFolder, lines: &str) -> Result<()> {
    let path = folder.dir.join(JOURNAL);
    let file = File::options().create(true).append(true).open(&path);
    Ok(file
        .and_then(|mut it| it.write_all(lines.as_bytes()))
        .map_err(|error| Problem::io("write", &path, error))?)
}

/// Optuna's id for each point, and the trials that have ended.
fn read(journal: &[u8]) -> (HashMap<usize, usize>, HashMap<usize, Trial>) {
    let (mut ids, mut ended) = (HashMap::new(), HashMap::new());
    let [creates, ends] = [CREATE_TRIAL, END_TRIAL]
        .map(|code| format!(r#"{{"op_code": {code}, "worker_id": "point "#));
    let point = |line: &str, start: &str| {
        line.strip_prefix(start)?
            .split_once('"')?
            .0
            .parse::<usize>()
            .ok()
    };
    let trial = |line: &str| {
        let own = metrics::parse_line(
            line.split_once(r#""hyperconf": "#)?
                .1
                .strip_suffix('}')?
                .as_bytes(),
        )?;
        let end = End {
            is_finished: own["finished"] == true,
            step: own["step"].as_u64()?,
            value: metrics::decode(&own["value"]),
        };
        Some(Trial {
            draws: own[DRAWS].items().iter().map(Value::as_f64).collect(),
            end: Some(end),
        })
    };
    for line in String::from_utf8_lossy(journal).lines() {
        if let Some(index) = point(line, &creates) {
            ids.insert(index, ids.len());
        }
        ended.extend(point(line, &ends).and_then(|index| Some((index, trial(line)?))));
    }
    (ids, ended)
}

fn json(value: &Value) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = Style::JSON.write(&mut text, value.view());
    text
}

fn line<'a>(code: u8, worker: &str, entries: impl IntoIterator<Item = (&'a str, Value)>) -> String {
    let head = [("op_code", code.into()), ("worker_id", worker.into())];
    json(&head.into_iter().chain(entries).collect()) + "\n"
}

fn now() -> Value {
    records::now("%FT%T.%f+00:00").into()
}

fn creation(index: usize, axes: &Axes, draws: &Draws) -> String {
    let (mut distributions, mut params) = (Vec::new(), Vec::new());
    for (((axis, values), text), draw) in axes
        .saved
        .axes
        .iter()
        .zip(&axes.values)
        .zip(axes.texts(draws))
        .zip(draws)
    {
        let param = match values {
            AxisValues::Listed(_) => *draw,
            _ => text.and_then(|it| it.parse().ok()),
        };
        if let Some(param) = param {
            distributions.push((axis.key.as_str(), json(&distribution(values))));
            params.push((axis.key.as_str(), param));
        }
    }
    let entries = [
        ("study_id", 0.into()),
        ("datetime_start", now()),
        ("distributions", Value::from_iter(distributions)),
        ("params", Value::from_iter(params)),
        ("user_attrs", Value::from_iter([("point", index)])),
    ];
    line(CREATE_TRIAL, &format!("point {index}"), entries)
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
            numbers(it.low, it.high.next_down().floor(), true, it.is_logarithmic)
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

/// Reads a point's folder. If the point has ended, this adds the lines that say so to `new`.
fn ending(
    folder: &SweepFolder,
    index: usize,
    id: usize,
    draws: Draws,
    metric: &str,
    new: &mut String,
) -> Result<Trial> {
    let (dir, worker) = (folder.point(index), format!("point {index}"));
    let Some(Status(state, _)) = Status::read(&dir).ok().filter(|it| has_ended(folder, *it)) else {
        return Ok(Trial { draws, end: None });
    };
    let mut curve = metrics::history(&dir, metric)?;
    let end = End {
        is_finished: state == State::Finished,
        step: curve.last().map_or(0, |it| it.0),
        value: Summary::read(&dir)?
            .values
            .get(metric)
            .copied()
            .filter(|_| state.is_done()),
    };
    curve.retain(|it| it.1.is_finite());
    for &(step, value) in curve
        .iter()
        .rev()
        .step_by(curve.len().div_ceil(CURVE_POINTS).max(1))
        .rev()
    {
        *new += &line(
            ADD_STEP,
            &worker,
            [
                ("trial_id", id.into()),
                ("step", step.into()),
                ("intermediate_value", value.into()),
            ],
        );
    }
    let value = end.value.filter(|it| it.is_finite());
    let code = match state {
        State::Finished if value.is_some() => COMPLETE,
        State::Pruned => PRUNED,
        _ => FAILED,
    };
    let own = [
        ("finished", end.is_finished.into()),
        ("step", end.step.into()),
        ("value", end.value.map(metrics::encode).into()),
        (DRAWS, Value::from(draws.clone())),
    ];
    let entries = [
        ("trial_id", id.into()),
        ("state", code.into()),
        ("values", value.map(|it| vec![it]).into()),
        ("datetime_complete", now()),
        ("hyperconf", Value::from_iter(own)),
    ];
    *new += &line(END_TRIAL, &worker, entries);
    Ok(Trial {
        draws,
        end: Some(end),
    })
}
