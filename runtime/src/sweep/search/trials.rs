//! A search's memory: `trials.jsonl`, in which the last line of each point says how its trial stands.
//!
//! The points' folders hold the truth, but reading them all for each new point would be slow. The file also
//! keeps the draws of a point whose folder is deleted.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use hyperconf_core::origin::stored::POINT_RECORD;
use hyperconf_core::{Problem, ProblemExt, Result, Value};

use super::optuna::{self, Journal, append, json};
use super::trial::{End, Trial, time_of};
use crate::run::store::claim::Claim;
use crate::run::store::state::{STATE, State, Status};
use crate::run::store::{metrics, records};
use crate::run::summary::Reader;
use crate::sweep::folder::SweepFolder;
use crate::sweep::outcome::{Results, has_ended};
use crate::sweep::sample::tpe::Draws;
use crate::sweep::settings::Objective;
use crate::sweep::space::Space;

const TRIALS: &str = "trials.jsonl";
const VERSION: u64 = 1;

/// What this process has read of the file.
#[derive(Default)]
pub(super) struct Memory {
    /// By their points.
    pub trials: BTreeMap<usize, Trial>,
    bytes: u64,
    ends_in_line: bool,
    /// How long the journal was after the last change.
    journal_length: u64,
}

impl Memory {
    /// Reads the lines that have been added since the last time.
    fn catch_up(&mut self, path: &Path) -> Result<(), Problem> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::Start(self.bytes))
                .and_then(|_| file.read_to_end(&mut bytes))
        });
        if let Some(error) = read
            .err()
            .filter(|error| error.kind() != ErrorKind::NotFound)
        {
            return Err(Problem::io("read", path, error));
        }
        self.bytes += bytes.len() as u64;
        self.ends_in_line = bytes.last().is_some_and(|&last| last != b'\n');
        // Of the lines that start alike, only the last is parsed. A kill may have cut one short.
        let mut seen = HashSet::new();
        for text in bytes.rsplit(|&byte| byte == b'\n') {
            let start = text.split(|&byte| byte == b',').next().unwrap_or_default();
            let Some(line) = (!seen.contains(start))
                .then(|| records::parse_line(text))
                .flatten()
            else {
                continue;
            };
            if let Some(version) = line["version"]
                .as_u64()
                .filter(|&version| version > VERSION)
            {
                return Err(records::too_new(path, version, VERSION));
            }
            seen.insert(start);
            self.journal_length = line["journal"].as_u64().unwrap_or(self.journal_length);
            self.trials
                .extend(Trial::decode(&line).map(|trial| (trial.point, trial)));
        }
        Ok(())
    }
}

/// The last step of the first trial that has finished.
pub(super) fn finished_step(search: &Path) -> Option<u64> {
    let lines = BufReader::new(File::open(search.join(TRIALS)).ok()?)
        .split(b'\n')
        .map_while(Result::ok);
    let mut ends = lines.filter_map(|text| Trial::decode(&records::parse_line(&text)?)?.end);
    Some(
        ends.find(|end| end.state == State::Finished && end.value.is_some())?
            .step,
    )
}

/// A change to the memory and the journal, under the search's lock.
pub(super) struct Update<'a> {
    pub memory: &'a mut Memory,
    folder: &'a SweepFolder,
    axes: &'a Space,
    objective: &'a Objective,
    journal: Journal<'a>,
    lines: String,
    _claim: Option<Claim>,
}

impl<'a> Update<'a> {
    pub fn begin(
        memory: &'a mut Memory,
        folder: &'a SweepFolder,
        axes: &'a Space,
        objective: &'a Objective,
    ) -> Result<Self> {
        let _claim = Claim::wait(&folder.dir, &|| false)?;
        memory.catch_up(&folder.dir.join(TRIALS))?;
        let journal = Journal::new(folder, axes, objective, memory.journal_length);
        let mut update = Self {
            memory,
            folder,
            axes,
            objective,
            journal,
            lines: String::new(),
            _claim,
        };
        if update.memory.trials.is_empty() {
            update.recover()?;
        }
        Ok(update)
    }

    /// For a search that is new or of version 1, or whose memory has been deleted.
    fn recover(&mut self) -> Result<()> {
        for (point, draws) in optuna::points(self.folder, self.axes)? {
            if self.folder.is_unpicked(point) {
                self.start(point, draws.unwrap_or_default());
            }
            self.look_at(point)?;
        }
        (0..self.folder.count).try_for_each(|point| self.look_at(point))?;
        self.journal.is_stale = true;
        Ok(())
    }

    /// Records that a point starts, or starts afresh.
    pub fn start(&mut self, point: usize, draws: Draws) {
        let trials = &self.memory.trials;
        let id = trials.get(&point).map_or(trials.len(), |known| known.id);
        let started = time_of(&self.folder.point(point).join(POINT_RECORD));
        self.set(Trial {
            point,
            id,
            draws,
            started,
            end: None,
        });
    }

    /// Reads a point's folder, if it has one, and records what is new there.
    pub fn look_at(&mut self, point: usize) -> Result<()> {
        let dir = self.folder.point(point);
        let known = self.memory.trials.get(&point);
        if known.is_none_or(|known| known.draws.is_empty())
            && let Some(draws) = self.axes.recorded(&self.folder.record(point))
        {
            self.start(point, draws);
        }
        let Some(known) = self
            .memory
            .trials
            .get(&point)
            .filter(|_| !self.folder.is_unpicked(point))
        else {
            return Ok(());
        };
        let status = Status::read(&dir)
            .ok()
            .filter(|status| has_ended(self.folder, *status));
        let outcome = status.map(|Status(state, _)| {
            let results = Results::read(self.folder, dir.clone(), &mut Reader::default());
            (
                state,
                results
                    .run
                    .metric(&self.objective.metric)
                    .filter(|_| state.is_done() && results.are_its_own),
            )
        });
        let comparable = |(state, value): (State, Option<f64>)| (state, value.map(f64::to_bits));
        if outcome.map(comparable)
            == known
                .end
                .as_ref()
                .map(|end| comparable((end.state, end.value)))
        {
            return Ok(());
        }
        let mut step = 0;
        metrics::each_value(&dir, &self.objective.measure().metric, &mut |logged, _| {
            step = step.max(logged);
            ControlFlow::Continue(())
        })?;
        let end = outcome.map(|(state, value)| End {
            state,
            step,
            value,
            time: time_of(&dir.join(STATE)),
        });
        self.set(Trial {
            end,
            ..known.clone()
        });
        Ok(())
    }

    fn set(&mut self, trial: Trial) {
        self.journal
            .note(self.memory.trials.get(&trial.point), &trial);
        self.lines += &(json(&trial.encode()) + "\n");
        self.memory.trials.insert(trial.point, trial);
    }

    pub fn save(&mut self) -> Result<()> {
        let (path, memory) = (self.folder.dir.join(TRIALS), &mut *self.memory);
        let lines = std::mem::take(&mut self.lines);
        let (bytes, ends_in_line, known) = (
            &mut memory.bytes,
            &mut memory.ends_in_line,
            &mut memory.journal_length,
        );
        self.journal.save(&memory.trials, &mut |length| {
            if lines.is_empty() && length == *known {
                return Ok(());
            }
            let state = json(&Value::from_iter([
                ("version", VERSION),
                ("journal", length),
            ]));
            let text = format!(
                "{}{state}\n{lines}",
                if std::mem::take(ends_in_line) {
                    "\n"
                } else {
                    ""
                }
            );
            (*bytes, *known) = (*bytes + text.len() as u64, length);
            append(&path, &text)
        })
    }
}
