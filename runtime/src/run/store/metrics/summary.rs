//! What a run's metrics come to: the last values, and which of the logged ones are superseded.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use hyperconf_core::{Problem, Value, ValueExt};
use indexmap::IndexMap;

use super::line::{self, CUT_SHORT, Line, METRICS};
use crate::run::store::records::{self, JsonRecord};

const SUMMARY: &str = "summary.json";
/// How much of the last line is kept. That has its step, its time and its start.
const HEAD: usize = 80;

/// The values that one start has in a metric's history.
#[derive(Clone, PartialEq)]
struct Span {
    start: u64,
    lowest: u64,
    /// The step from which a later start has superseded them.
    until: Option<u64>,
}

pub(crate) struct Metric {
    pub last: f64,
    /// In the order of the starts. One whose values are all superseded has none.
    spans: Vec<Span>,
}

impl Metric {
    fn add(&mut self, start: u64, step: u64, value: Option<f64>) {
        if let Some(span) = self.spans.iter_mut().rfind(|span| span.start == start) {
            span.lowest = span.lowest.min(step);
        } else {
            for earlier in self.spans.iter_mut().filter(|span| span.start < start) {
                earlier.until = Some(earlier.until.map_or(step, |until| until.min(step)));
            }
            // Two processes may write at once, so a later start may have logged it already.
            let position = self.spans.partition_point(|span| span.start < start);
            let until = self.spans[position..]
                .iter()
                .map(|later| later.lowest)
                .min();
            self.spans.insert(
                position,
                Span {
                    start,
                    lowest: step,
                    until,
                },
            );
            self.spans
                .retain(|span| span.until.is_none_or(|until| span.lowest < until));
        }
        if let Some(value) = value.filter(|_| self.counts(start, step)) {
            self.last = value;
        }
    }

    /// Whether a value that `start` logged at `step` is in the history.
    pub(crate) fn counts(&self, start: u64, step: u64) -> bool {
        let span = self.spans.iter().rfind(|span| span.start == start);
        span.is_some_and(|span| span.until.is_none_or(|until| step < until))
    }
}

/// What the first `bytes` of the file come to.
#[derive(Default)]
pub(crate) struct Summary {
    pub bytes: u64,
    /// Where the last line begins, and with what. It shows that the file has not been replaced.
    last_line: (u64, String),
    /// That of the last line.
    pub step: Option<u64>,
    /// In the order in which they were first logged.
    pub metrics: IndexMap<String, Metric>,
    /// How many lines could not be read.
    damaged: u64,
}

impl Summary {
    /// Reads the stored summary, and the lines after it. Without one, it reads all the lines.
    pub fn read(dir: &Path) -> Result<Self, Problem> {
        Self::stored(dir, 1).unwrap_or_default().catch_up(dir)
    }

    /// As [`read`](Self::read), for logging. A summary of version 1 does not know the lowest steps.
    pub(crate) fn read_whole(dir: &Path) -> Result<Self, Problem> {
        Self::stored(dir, 2).unwrap_or_default().catch_up(dir)
    }

    fn catch_up(mut self, dir: &Path) -> Result<Self, Problem> {
        let ((position, head), mut is_same) = (&self.last_line, self.bytes == 0);
        line::each_text(dir, *position..self.bytes.max(*position), &mut |text| {
            is_same = text.starts_with(head.as_bytes())
                && text.ends_with(b"\n")
                && position + text.len() as u64 == self.bytes;
            ControlFlow::Break(())
        })?;
        if !is_same {
            self = Self::default();
        }
        line::each_text(dir, self.bytes..u64::MAX, &mut |text| {
            match Line::parse(text) {
                Some(line) => {
                    for (name, value) in line.values() {
                        self.add(name, line.start, line.step, value, line.is_earlier);
                    }
                }
                // The last line is still being written, or a kill has cut it short.
                None if !text.ends_with(b"\n") => return ControlFlow::Break(()),
                None => {
                    self.damaged += u64::from(
                        !text.ends_with(CUT_SHORT.as_bytes()) && !text.trim_ascii().is_empty(),
                    )
                }
            }
            self.pass(text);
            ControlFlow::Continue(())
        })?;
        Ok(self)
    }

    /// Adds a value, and gives the position of its metric.
    pub(crate) fn add(
        &mut self,
        name: &str,
        start: u64,
        step: u64,
        value: f64,
        is_earlier: bool,
    ) -> usize {
        let index = self.metrics.get_index_of(name).unwrap_or_else(|| {
            let metric = Metric {
                last: value,
                spans: Vec::new(),
            };
            self.metrics.insert_full(name.to_owned(), metric).0
        });
        self.metrics[index].add(start, step, (!is_earlier).then_some(value));
        self.step = Some(step);
        index
    }

    /// Moves past a line of the file.
    pub(crate) fn pass(&mut self, text: &[u8]) {
        let head = text[..text.len().min(HEAD)].utf8_chunks().next();
        self.last_line.0 = self.bytes;
        head.map_or("", |chunk| chunk.valid())
            .clone_into(&mut self.last_line.1);
        self.bytes += text.len() as u64;
    }

    /// The starts that have values in the history.
    pub fn starts(&self) -> BTreeSet<u64> {
        let spans = self.metrics.values().flat_map(|metric| &metric.spans);
        spans.map(|span| span.start).collect()
    }

    /// The last start that has values of the metric `name`.
    pub fn last_start(&self, name: &str) -> Option<u64> {
        Some(self.metrics.get(name)?.spans.last()?.start)
    }

    /// Whether the line has a value in the history.
    pub(crate) fn keeps(&self, line: &Line) -> bool {
        line.values().any(|(name, _)| self.counts(name, line))
    }

    pub(crate) fn counts(&self, name: &str, line: &Line) -> bool {
        self.metrics
            .get(name)
            .is_some_and(|metric| metric.counts(line.start, line.step))
    }

    fn stored(dir: &Path, oldest_version: u64) -> Option<Self> {
        let record = JsonRecord::read(&dir.join(SUMMARY), "").ok()??.value;
        let (bytes, head) = (record["bytes"].as_u64()?, record["last_line"].as_str()?);
        let (position, groups) = match records::version(&record) {
            version if version < oldest_version => return None,
            // It has all of the last line, and every value is from start 0.
            1 => {
                let spans = vec![Span {
                    start: 0,
                    lowest: 0,
                    until: None,
                }];
                (
                    bytes.checked_sub(head.len() as u64)?,
                    vec![(record["metrics"].pairs().len(), spans)],
                )
            }
            _ => (
                record["last_line_at"].as_u64()?,
                read_groups(&record["spans"])?,
            ),
        };
        let mut spans = groups
            .iter()
            .flat_map(|(count, spans)| std::iter::repeat_n(spans, *count));
        let mut metrics = IndexMap::new();
        for (name, last) in record["metrics"].entries()? {
            let (last, spans) = (records::decode_number(last)?, spans.next()?.clone());
            metrics.insert(name.to_owned(), Metric { last, spans });
        }
        Some(Self {
            bytes,
            last_line: (position, head.to_owned()),
            step: record["step"].as_u64(),
            metrics,
            damaged: record["damaged"].as_u64()?,
        })
    }

    /// Gives the size of the file. It is not synced, and a failure is not reported: the lines can always be read instead.
    pub(crate) fn store(&self, dir: &Path) -> u64 {
        let metrics = Vec::from_iter(self.metrics.values());
        let group = |alike: &[&Metric]| {
            let span = |span: &Span| vec![Some(span.start), Some(span.lowest), span.until];
            let starts = Vec::from_iter(alike[0].spans.iter().map(span));
            Value::from_iter([
                ("metrics", Value::from(alike.len())),
                ("starts", starts.into()),
            ])
        };
        let last_values = self
            .metrics
            .iter()
            .map(|(name, metric)| (name.as_str(), records::encode_number(metric.last)));
        let entries = [
            ("bytes", self.bytes.into()),
            ("last_line_at", self.last_line.0.into()),
            ("last_line", self.last_line.1.as_str().into()),
            ("step", self.step.into()),
            ("metrics", last_values.collect()),
            (
                "spans",
                Vec::from_iter(metrics.chunk_by(|a, b| a.spans == b.spans).map(group)).into(),
            ),
            ("damaged", self.damaged.into()),
        ];
        let (path, text) = (
            dir.join(SUMMARY),
            records::text(SUMMARY, entries).unwrap_or_default(),
        );
        // On ext4, writing over a file would wait for the disk.
        let _ = fs::remove_file(&path);
        let _ = fs::write(path, &text);
        text.len() as u64
    }

    pub fn warning(&self, dir: &Path) -> Option<Problem> {
        let reason = || format!("{} of its lines cannot be read", self.damaged);
        (self.damaged > 0)
            .then(|| records::damaged(&dir.join(METRICS), &reason(), "the other lines still count"))
    }
}

/// The spans of the metrics, each with how many metrics in a row have them.
fn read_groups(groups: &Value) -> Option<Vec<(usize, Vec<Span>)>> {
    let span = |span: &Value| {
        Some(Span {
            start: span[0].as_u64()?,
            lowest: span[1].as_u64()?,
            until: span[2].as_u64(),
        })
    };
    let group = |group: &Value| {
        let spans = group["starts"]
            .as_list()?
            .iter()
            .map(span)
            .collect::<Option<_>>()?;
        Some((group["metrics"].as_u64()?.try_into().ok()?, spans))
    };
    groups.as_list()?.iter().map(group).collect()
}
