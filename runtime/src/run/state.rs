//! The state of a run, from its lock and two records: the run's own, and its supervisor's.

use std::fmt;
use std::path::Path;

use hyperconf_core::{Problem, ProblemKind, Result, Value};

use super::lock::{Attempt, Lock};
use super::ranks;
use super::records::{self, Record};
use super::stored::SNAPSHOTS;

pub(crate) const STATE: &str = "state.json";
/// How a point's process ended.
pub(crate) const EXIT: &str = "status.json";
/// What a point has printed.
pub(crate) const OUTPUT: &str = "output.log";

/// How a run stands. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// A sweep's point that has not started.
    Queued,
    /// A process is working on it.
    Running,
    /// It called [`finish`](super::Run::finish), or is a point of a `from_cli` program that exited with 0.
    Finished,
    /// It was asked to stop by a signal, and can be resumed.
    Stopped,
    /// A search stopped it for its poor results.
    Pruned,
    /// It ended in any other way.
    Failed,
    /// It started, and nothing recorded its end: it was killed, or its machine went down.
    Lost,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl State {
    /// Whether the run needs no further attempt.
    #[cfg(feature = "sweep")]
    pub(crate) fn is_done(self) -> bool {
        matches!(self, Self::Finished | Self::Pruned)
    }

    pub(crate) fn write(self, dir: &Path) -> Result<()> {
        records::write(&dir.join(STATE), [("state", Value::from(self.to_string()))])
    }

    pub(crate) fn recorded(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(STATE);
        let Some(record) = Record::read(&path, "delete it, and the run counts as lost")? else {
            return Ok(None);
        };
        let known = [
            Self::Running,
            Self::Finished,
            Self::Stopped,
            Self::Pruned,
            Self::Failed,
        ];
        let state = known
            .into_iter()
            .find(|it| record.value["state"] == it.to_string().as_str());
        Ok(Some(state.ok_or_else(|| record.lacks("state"))?))
    }
}

/// How a point's process ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
}

impl Exit {
    fn recorded(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(EXIT);
        let Some(record) = Record::read(&path, "delete it, and resuming runs the point again")?
        else {
            return Ok(None);
        };
        Ok(Some(match record.get("signal")? {
            Some(signal) => Self::Signal(signal),
            None => Self::Code(record.get("exit_code")?),
        }))
    }
}

/// A run's state, and for a failed point how its process ended.
#[derive(Clone, Copy)]
pub(crate) struct Status(pub State, pub Option<Exit>);

impl Status {
    pub fn read(dir: &Path) -> Result<Self> {
        match Lock::share(dir) {
            Attempt::Busy => Ok(Self(State::Running, None)),
            Attempt::Unsupported(_)
                if State::recorded(dir)? == Some(State::Running) && !dir.join(EXIT).exists() =>
            {
                Ok(Self(State::Running, None))
            }
            _held => Self::at_rest(dir),
        }
    }

    /// For a run that no process is working on.
    pub fn at_rest(dir: &Path) -> Result<Self> {
        let recorded = State::recorded(dir)?;
        if let Some(state @ (State::Finished | State::Stopped | State::Pruned)) = recorded {
            return Ok(Self(state, None));
        }
        let has_started = || [OUTPUT, SNAPSHOTS].iter().any(|it| dir.join(it).exists());
        Ok(match (recorded, Exit::recorded(dir)?) {
            (None, Some(Exit::Code(0))) => Self(State::Finished, None),
            (Some(State::Failed), exit) | (_, exit @ Some(_)) => Self(State::Failed, exit),
            (None, None) if !has_started() => Self(State::Queued, None),
            _ => Self(State::Lost, None),
        })
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.1 {
            None => self.0.fmt(f),
            Some(Exit::Code(0)) => write!(f, "{}: it ended without `finish`", self.0),
            Some(Exit::Code(code)) => write!(f, "{}: exit code {code}", self.0),
            Some(Exit::Signal(signal)) => write!(f, "{}: signal {signal}", self.0),
        }
    }
}

/// Forgets how the run ended, before it starts again.
pub(crate) fn clear(dir: &Path) -> Result<(), Problem> {
    records::remove(&dir.join(EXIT))?;
    records::remove(&dir.join(STATE))
}

pub(crate) fn in_use(dir: &Path) -> Problem {
    let message = format!(
        "`{}` is locked: another process is running it",
        dir.display()
    );
    Problem::new(ProblemKind::Io, message)
}

/// Where there are no locks, refuses a run that may still be going. `warning` says why there are none.
pub(crate) fn check_unlocked(dir: &Path, warning: Problem) -> Result<Problem> {
    let may_run = Status::read(dir).is_ok_and(|it| it.0 == State::Running);
    // Slurm ends a job's processes before it starts the job again.
    if may_run && ranks::requeues() == 0 {
        let note = format!(
            "it may still be running; if you know that it is not, delete `{}`",
            dir.join(STATE).display()
        );
        return Err(warning.note(note).into());
    }
    Ok(warning.logged())
}
