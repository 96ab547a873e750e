//! Reading the lines of `metrics.jsonl`, one at a time, since it may be larger than the memory.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::{ControlFlow, Range};
use std::path::Path;

use hyperconf_core::{Problem, ProblemExt, Value, ValueExt};

use crate::run::store::records;

pub(crate) const METRICS: &str = "metrics.jsonl";
/// Ends a line that a kill has cut short, so that the next start can append to the file.
pub(crate) const CUT_SHORT: &str = " (cut short)\n";

pub(crate) struct Line {
    pub step: u64,
    /// In seconds since 1970.
    pub time: f64,
    /// The number of its start. A line of version 1 has none, and counts as start 0.
    pub start: u64,
    /// Whether an evaluation has added it at a step before its metrics' last values, which it so does not replace.
    pub is_earlier: bool,
    metrics: Value,
}

impl Line {
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        let line = records::parse_line(text)?;
        let metrics = line["metrics"].clone();
        let are_numbers = metrics
            .entries()?
            .all(|(_, value)| records::decode_number(value).is_some());
        are_numbers.then_some(Self {
            step: line["step"].as_u64()?,
            time: line["time"].as_f64().unwrap_or_default(),
            start: line["start"].as_u64().unwrap_or(0),
            is_earlier: line["earlier"] == true,
            metrics,
        })
    }

    pub fn values(&self) -> impl Iterator<Item = (&str, f64)> {
        let pairs = self.metrics.pairs().iter();
        pairs.filter_map(|(name, value)| Some((name.as_str(), records::decode_number(value)?)))
    }
}

/// Calls `visit` with the text of each line in these `bytes` of the file, until it breaks.
pub(crate) fn each_text(
    dir: &Path,
    bytes: Range<u64>,
    visit: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<(), Problem> {
    let path = dir.join(METRICS);
    let failed = |error| Problem::io("read", &path, error);
    let mut file = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        file => file.map_err(failed)?,
    };
    file.seek(SeekFrom::Start(bytes.start)).map_err(failed)?;
    let mut reader = BufReader::new(file.take(bytes.end - bytes.start));
    let mut text = Vec::new();
    while reader.read_until(b'\n', &mut text).map_err(failed)? > 0 && visit(&text).is_continue() {
        text.clear();
    }
    Ok(())
}

/// Calls `visit` with each line in the first `bytes` of the file that may have the metric `name`.
pub(crate) fn each_line(
    dir: &Path,
    bytes: u64,
    name: Option<&str>,
    visit: &mut dyn FnMut(Line) -> ControlFlow<()>,
) -> Result<(), Problem> {
    // A search is much faster than parsing. Only a name that needs no escape has one spelling.
    let is_plain = |name: &&str| {
        name.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./ ".contains(c))
    };
    let quoted = name
        .filter(is_plain)
        .map_or(String::new(), |name| format!("\"{name}\""));
    each_text(dir, 0..bytes, &mut |text| {
        let may_have_it = str::from_utf8(text).is_ok_and(|text| text.contains(&quoted));
        match may_have_it.then(|| Line::parse(text)).flatten() {
            Some(line) => visit(line),
            None => ControlFlow::Continue(()),
        }
    })
}
