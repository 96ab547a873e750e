//! A run's history: the logged values that no later start has superseded.

use std::ops::{ControlFlow, Range};
use std::path::Path;

use hyperconf_core::Result;
use indexmap::IndexMap;

use super::line::{self, Line, each_line};
use super::summary::Summary;

/// What a run has in its history at one step. Made by [`RunSummary::steps`](crate::run::RunSummary::steps).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its number.
    pub step: u64,
    /// When the last of its values was logged, in seconds since 1970.
    pub time: f64,
    /// The last value of each metric that was logged there.
    pub metrics: Vec<(String, f64)>,
}

/// Calls `visit` with the step and the value each time that `name` was logged, until it breaks.
pub(crate) fn each_value(
    dir: &Path,
    name: &str,
    visit: &mut dyn FnMut(u64, f64) -> ControlFlow<()>,
) -> Result<()> {
    let summary = Summary::read(dir)?;
    each_line(dir, summary.bytes, Some(name), &mut |line| {
        let value = line.values().find(|(other, _)| *other == name);
        match value.filter(|_| summary.counts(name, &line)) {
            Some((_, value)) => visit(line.step, value),
            None => ControlFlow::Continue(()),
        }
    })?;
    Ok(())
}

/// The last value of `name`, with its step.
pub(crate) fn last(dir: &Path, name: &str) -> Result<Option<(u64, f64)>> {
    let (summary, mut last) = (Summary::read(dir)?, None);
    each_line(dir, summary.bytes, Some(name), &mut |line| {
        let value = line
            .values()
            .find(|(other, _)| *other == name && !line.is_earlier && summary.counts(name, &line));
        last = value.map(|(_, value)| (line.step, value)).or(last);
        ControlFlow::Continue(())
    })?;
    Ok(last)
}

/// Each step at which `name` was logged, with its last value there.
pub(crate) fn curve(dir: &Path, name: &str) -> Result<Vec<(u64, f64)>> {
    let mut curve = Vec::new();
    each_value(dir, name, &mut |step, value| {
        curve.push((step, value));
        ControlFlow::Continue(())
    })?;
    curve.sort_by_key(|&(step, _)| step);
    curve.dedup_by(|later, earlier| {
        let is_repeat = later.0 == earlier.0;
        if is_repeat {
            earlier.1 = later.1;
        }
        is_repeat
    });
    Ok(curve)
}

/// The values in the history at one step.
pub(crate) fn at_step(dir: &Path, step: u64) -> Result<IndexMap<String, f64>> {
    let (summary, digits, mut values) = (Summary::read(dir)?, step.to_string(), IndexMap::new());
    line::each_text(dir, 0..summary.bytes, &mut |text| {
        // A search is much faster than parsing.
        let head = text.split(|&byte| byte == b',').next().unwrap_or_default();
        let may_be_it = !head.starts_with(b"{\"step\"") || head.ends_with(digits.as_bytes());
        if let Some(line) = may_be_it
            .then(|| Line::parse(text))
            .flatten()
            .filter(|line| line.step == step)
        {
            let kept = line
                .values()
                .filter(|(name, _)| summary.counts(name, &line));
            values.extend(kept.map(|(name, value)| (name.to_owned(), value)));
        }
        ControlFlow::Continue(())
    })?;
    Ok(values)
}

/// The steps in order. Only the places of their lines are held in memory.
pub(crate) fn steps(dir: &Path) -> Result<impl Iterator<Item = Result<Step>> + use<>> {
    let (summary, dir) = (Summary::read(dir)?, dir.to_owned());
    let (mut places, mut position) = (Vec::new(), 0);
    line::each_text(&dir, 0..summary.bytes, &mut |text| {
        let bytes = position..position + text.len() as u64;
        position = bytes.end;
        let line = Line::parse(text).filter(|line| summary.keeps(line));
        places.extend(line.map(|line| (line.step, bytes)));
        ControlFlow::Continue(())
    })?;
    places.sort_by_key(|(step, _)| *step);
    let mut places = places.into_iter().peekable();
    Ok(std::iter::from_fn(move || {
        let (step, first) = places.next()?;
        let others = std::iter::from_fn(|| Some(places.next_if(|(next, _)| *next == step)?.1));
        Some(read_step(
            &dir,
            &summary,
            step,
            &Vec::from_iter([first].into_iter().chain(others)),
        ))
    }))
}

fn read_step(dir: &Path, summary: &Summary, step: u64, lines: &[Range<u64>]) -> Result<Step> {
    let (mut time, mut metrics) = (0.0, IndexMap::new());
    for bytes in lines {
        line::each_text(dir, bytes.clone(), &mut |text| {
            if let Some(line) = Line::parse(text) {
                let kept = line
                    .values()
                    .filter(|(name, _)| summary.counts(name, &line));
                metrics.extend(kept.map(|(name, value)| (name.to_owned(), value)));
                time = line.time;
            }
            ControlFlow::Break(())
        })?;
    }
    Ok(Step {
        step,
        time,
        metrics: metrics.into_iter().collect(),
    })
}
