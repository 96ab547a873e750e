//! Appending to `metrics.jsonl`.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use hyperconf_core::value::spell::Style;
use hyperconf_core::{Problem, Result, View, clock};

use super::metrics::{self, Line, METRICS, Summary};
use super::records;
use crate::atomic_write::write_atomically;

/// The summary is stored again after this many bytes, which is then the most that a reader parses.
const SUMMARY_LAG: u64 = 16 * 1024;

pub(super) struct Log {
    dir: PathBuf,
    file: File,
    summary: Summary,
    /// How many bytes the stored summary covers.
    summarized: u64,
}

impl Log {
    /// Opens the file, and drops what earlier attempts logged from the step `first` on.
    pub fn open(dir: &Path, first: u64) -> Result<Self> {
        let path = dir.join(METRICS);
        let earlier = records::read_bytes(&path)?.unwrap_or_default();
        let (mut kept, mut summary) = (String::new(), Summary::default());
        for text in metrics::lines(&earlier) {
            if Line::parse(text).map_or(text.ends_with(b"\n"), |it| it.step < first) {
                let line = format!("{}\n", String::from_utf8_lossy(text).trim_end());
                summary.add_text(line.as_bytes());
                kept += &line;
            }
        }
        if kept.as_bytes() != earlier {
            write_atomically(&path, &kept)?;
            summary.store(dir);
        }
        let file = File::options().create(true).append(true).open(&path);
        Ok(Self {
            dir: dir.to_owned(),
            file: file.map_err(|error| Problem::io("write", &path, error))?,
            summary,
            summarized: 0,
        })
    }

    /// Writes one line, in one call to the system, so that a kill loses no earlier one.
    pub fn append(&mut self, step: u64, pairs: &[(&str, f64)]) -> Result<(), Problem> {
        let Summary {
            last_line: line,
            values,
            ..
        } = &mut self.summary;
        let time = clock::now();
        line.clear();
        // Writing to a string cannot fail.
        let _ = write!(
            line,
            r#"{{"step": {step}, "time": {}.{:03}, "metrics": {{"#,
            time.as_secs(),
            time.subsec_millis()
        );
        for (position, &(name, value)) in pairs.iter().enumerate() {
            // Of two values for one name, the later counts.
            if pairs[position + 1..].iter().all(|it| it.0 != name) {
                let _ = Style::JSON.write(line, View::Text(name));
                line.push_str(": ");
                let _ = Style::JSON.write(line, metrics::encode(value).view());
                line.push_str(if position + 1 < pairs.len() { ", " } else { "" });
            }
            match values.get_mut(name) {
                Some(last) => *last = value,
                None => drop(values.insert(name.to_owned(), value)),
            }
        }
        line.push_str("}}\n");
        self.file
            .write_all(line.as_bytes())
            .map_err(|error| Problem::io("write", &self.dir.join(METRICS), error))?;
        self.summary.bytes += line.len() as u64;
        self.summary.step = Some(step);
        if self.summary.bytes - self.summarized > SUMMARY_LAG {
            self.summarize();
        }
        Ok(())
    }

    fn summarize(&mut self) {
        self.summary.store(&self.dir);
        self.summarized = self.summary.bytes;
    }

    pub fn sync(&mut self) -> Result<(), Problem> {
        self.summarize();
        self.file
            .sync_data()
            .map_err(|error| Problem::io("write", &self.dir.join(METRICS), error))
    }
}
