//! Appending to `metrics.jsonl`.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write as _};
use std::path::{Path, PathBuf};

use hyperconf_core::value::spell::Style;
use hyperconf_core::{Problem, ProblemExt, ValueExt, View, clock};

use super::line::{CUT_SHORT, Line, METRICS};
use super::summary::Summary;
use crate::run::store::records;

/// The summary is stored again after this many bytes, or after this many times its own size if
/// that is more. A reader parses no more than that.
const SUMMARY_LAG: (u64, u64) = (16 * 1024, 4);

pub(crate) struct Log {
    dir: PathBuf,
    file: File,
    start: u64,
    /// Whether its lines leave the metrics' last values as they are.
    pub is_earlier: bool,
    summary: Summary,
    /// The size of the file at which the summary is stored next.
    summary_due: u64,
    line: String,
    /// For each metric, where the current call has it last.
    last_positions: Vec<usize>,
}

impl Log {
    /// Opens the file for the start of this number.
    pub fn open(dir: &Path, start: u64) -> Result<Self, Problem> {
        let path = dir.join(METRICS);
        let failed = |error| Problem::io("write", &path, error);
        let file = File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(&path);
        let mut file = file.map_err(failed)?;
        end_last_line(&mut file).map_err(failed)?;
        Ok(Self {
            dir: dir.to_owned(),
            file,
            start,
            is_earlier: false,
            summary: Summary::read_whole(dir)?,
            summary_due: 0,
            line: String::new(),
            last_positions: Vec::new(),
        })
    }

    /// Writes one line, in one call to the system, so that a kill loses no earlier one.
    pub fn append(&mut self, step: u64, pairs: &[(&str, f64)]) -> Result<(), Problem> {
        let (line, time, start) = (&mut self.line, clock::now(), self.start);
        let mut indices = Vec::with_capacity(pairs.len());
        for (position, &(name, value)) in pairs.iter().enumerate() {
            let index = self.summary.add(name, start, step, value, self.is_earlier);
            self.last_positions.resize(self.summary.metrics.len(), 0);
            self.last_positions[index] = position;
            indices.push(index);
        }
        line.clear();
        let earlier = if self.is_earlier {
            r#""earlier": true, "#
        } else {
            ""
        };
        // Writing to a string cannot fail.
        let _ = write!(
            line,
            r#"{{"step": {step}, "time": {}.{:03}, "start": {start}, {earlier}"metrics": {{"#,
            time.as_secs(),
            time.subsec_millis()
        );
        for (position, &(name, value)) in pairs.iter().enumerate() {
            // Of two values for one name, the later counts.
            if self.last_positions[indices[position]] == position {
                let _ = Style::JSON.write(line, View::Text(name));
                line.push_str(": ");
                let _ = Style::JSON.write(line, records::encode_number(value).view());
                line.push_str(if position + 1 < pairs.len() { ", " } else { "" });
            }
        }
        line.push_str("}}\n");
        self.file
            .write_all(line.as_bytes())
            .map_err(|error| Problem::io("write", &self.dir.join(METRICS), error))?;
        self.summary.pass(line.as_bytes());
        if self.summary.bytes > self.summary_due {
            self.summarize();
        }
        Ok(())
    }

    fn summarize(&mut self) {
        // An evaluation may have appended lines too.
        if self
            .file
            .metadata()
            .is_ok_and(|metadata| metadata.len() != self.summary.bytes)
            && let Ok(whole) = Summary::read_whole(&self.dir)
        {
            self.summary = whole;
        }
        let size = self.summary.store(&self.dir);
        self.summary_due = self.summary.bytes + SUMMARY_LAG.0.max(SUMMARY_LAG.1 * size);
    }

    pub fn sync(&mut self) -> Result<(), Problem> {
        self.summarize();
        self.file
            .sync_data()
            .map_err(|error| Problem::io("write", &self.dir.join(METRICS), error))
    }
}

/// A kill or a full disk may have left the file in the middle of a line.
fn end_last_line(file: &mut File) -> std::io::Result<()> {
    let length = file.metadata()?.len();
    let mut reach = 1;
    let tail = loop {
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(reach)))?;
        file.read_to_end(&mut tail)?;
        match tail.iter().rposition(|&byte| byte == b'\n') {
            Some(end) => break tail.split_off(end + 1),
            None if reach >= length => break tail,
            None => reach *= 16,
        }
    };
    match Line::parse(&tail) {
        _ if tail.is_empty() => Ok(()),
        Some(_) => file.write_all(b"\n"),
        None => file.write_all(CUT_SHORT.as_bytes()),
    }
}
