//! Reading `metrics.jsonl`, and the summary that saves reading all of it. `docs/results.md` defines both.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use hyperconf_core::{Format, Medium, Origin, Problem, Result, Value};
use indexmap::IndexMap;

use super::records::{self, Record};

pub(super) const METRICS: &str = "metrics.jsonl";
const SUMMARY: &str = "summary.json";

pub(super) struct Line {
    pub step: u64,
    pub values: Vec<(String, f64)>,
}

/// JSON has no such numbers, so they are text.
pub(crate) fn encode(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

pub(crate) fn decode(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn decode_all(metrics: &Value) -> Option<Vec<(String, f64)>> {
    metrics
        .entries()?
        .map(|(name, value)| Some((name.to_owned(), decode(value)?)))
        .collect()
}

/// Reads one line of JSON.
pub(crate) fn parse_line(line: &[u8]) -> Option<Value> {
    let source = Origin::whole(Medium::text("line"), str::from_utf8(line).ok()?.to_owned());
    records::parse(&source, Format::Json).ok()
}

impl Line {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let line = parse_line(line)?;
        Some(Self {
            step: line["step"].as_u64()?,
            values: decode_all(&line["metrics"])?,
        })
    }
}

/// The lines of `bytes`, each with its end.
pub(crate) fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&it| it == b'\n')
}

/// What the first `bytes` of a run's metrics come to.
#[derive(Default)]
pub(crate) struct Summary {
    pub bytes: u64,
    /// The line that ends there. It shows that the file has not been replaced.
    pub last_line: String,
    pub step: Option<u64>,
    /// The last value of each metric.
    pub values: IndexMap<String, f64>,
    /// How many lines could not be read.
    pub damaged: u64,
}

impl Summary {
    /// Reads the stored summary, and the lines after it. Without one, it reads all the lines.
    pub fn read(dir: &Path) -> Result<Self, Problem> {
        let path = dir.join(METRICS);
        let mut file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            file => file.map_err(|error| Problem::io("read", &path, error))?,
        };
        let mut read_from = |start| {
            let mut rest = Vec::new();
            let read = file
                .seek(SeekFrom::Start(start))
                .and_then(|_| file.read_to_end(&mut rest));
            read.map(|_| rest)
                .map_err(|error| Problem::io("read", &path, error))
        };
        let mut summary = Self::stored(dir).unwrap_or_default();
        let mut rest = read_from(summary.bytes.saturating_sub(summary.last_line.len() as u64))?;
        if !rest.starts_with(summary.last_line.as_bytes()) {
            (summary, rest) = (Self::default(), read_from(0)?);
        }
        lines(&rest[summary.last_line.len()..]).for_each(|line| summary.add_text(line));
        Ok(summary)
    }

    fn stored(dir: &Path) -> Option<Self> {
        let record = Record::read(&dir.join(SUMMARY), "").ok()??.value;
        Some(Self {
            bytes: record["bytes"].as_u64()?,
            last_line: record["last_line"].as_str()?.to_owned(),
            step: record["step"].as_u64(),
            values: decode_all(&record["metrics"])?.into_iter().collect(),
            damaged: record["damaged"].as_u64()?,
        })
    }

    pub fn add_text(&mut self, text: &[u8]) {
        match Line::parse(text) {
            Some(line) => {
                self.step = Some(line.step);
                self.values.extend(line.values);
            }
            // A kill can cut the last line short.
            None => {
                self.damaged += u64::from(text.ends_with(b"\n") && !text.trim_ascii().is_empty())
            }
        }
        self.bytes += text.len() as u64;
        self.last_line = String::from_utf8_lossy(text).into_owned();
    }

    /// It is not synced, and a failure is not reported: the lines can always be read instead.
    pub fn store(&self, dir: &Path) {
        let metrics = self
            .values
            .iter()
            .map(|(name, value)| (name.as_str(), encode(*value)));
        let text = records::text([
            ("bytes", self.bytes.into()),
            ("last_line", self.last_line.as_str().into()),
            ("step", self.step.into()),
            ("metrics", metrics.collect()),
            ("damaged", self.damaged.into()),
        ]);
        // On ext4, writing over a file would wait for the disk.
        let path = dir.join(SUMMARY);
        let _ = fs::remove_file(&path);
        let _ = text.map(|text| fs::write(path, text));
    }

    pub fn warning(&self, dir: &Path) -> Option<Problem> {
        let reason = || format!("{} of its lines cannot be read", self.damaged);
        (self.damaged > 0)
            .then(|| records::damaged(&dir.join(METRICS), &reason(), "the other lines still count"))
    }
}

/// Each step at which the run has logged `name`, with its last value there.
pub(crate) fn history(dir: &Path, name: &str) -> Result<Vec<(u64, f64)>> {
    let bytes = records::read_bytes(&dir.join(METRICS))?.unwrap_or_default();
    let mut history = std::collections::BTreeMap::new();
    for line in lines(&bytes).filter_map(Line::parse) {
        history.extend(
            line.values
                .iter()
                .filter(|it| it.0 == name)
                .map(|it| (line.step, it.1)),
        );
    }
    Ok(history.into_iter().collect())
}
