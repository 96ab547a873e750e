//! The state of a run, from its `state.json` and from whether a process has it.

use std::fmt;
use std::path::Path;

use hyperconf_core::{Result, Value};

use super::records::{self, JsonRecord};
use super::stored::SNAPSHOTS;
use super::{claim, older};

pub(crate) const STATE: &str = "state.json";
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
    /// It called [`finish`](crate::run::Run::finish), or is a point of a `from_cli` program that exited with 0.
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
    pub(crate) fn named(name: &Value) -> Option<Self> {
        let mut known = [
            Self::Running,
            Self::Finished,
            Self::Stopped,
            Self::Pruned,
            Self::Failed,
            Self::Lost,
        ]
        .into_iter();
        name.as_str()
            .and_then(|name| known.find(|state| name == state.to_string()))
    }

    /// Whether the run needs no further attempt.
    #[cfg(feature = "sweep")]
    pub(crate) fn is_done(self) -> bool {
        matches!(self, Self::Finished | Self::Pruned)
    }
}

/// How a point's process ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
}

/// A run's state, and for a failed point how its process ended.
#[derive(Clone, Copy)]
pub(crate) struct Status(pub State, pub Option<Exit>);

impl Status {
    pub fn read(dir: &Path) -> Result<Self> {
        claim::while_idle(dir, || Self::at_rest(dir)).unwrap_or(Ok(Self(State::Running, None)))
    }

    /// For a run that no process is working on.
    pub fn at_rest(dir: &Path) -> Result<Self> {
        let has_started = || {
            [OUTPUT, SNAPSHOTS]
                .iter()
                .any(|name| dir.join(name).exists())
        };
        Ok(match Self::recorded(dir)? {
            Some(status @ Self(State::Failed, _)) => status,
            None if !has_started() => Self(State::Queued, None),
            None | Some(Self(State::Running, _)) => Self(State::Lost, None),
            Some(Self(state, _)) => Self(state, None),
        })
    }

    pub fn recorded(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(STATE);
        let record = JsonRecord::read(&path, "delete it, and the run counts as lost")?;
        let state = record
            .as_ref()
            .map(|record| State::named(&record.value["state"]).ok_or_else(|| record.lacks("state")))
            .transpose()?;
        let (older_path, mut exit) = (dir.join(older::EXIT), None);
        for record in record.into_iter().chain(JsonRecord::read(
            &older_path,
            "delete it, and resuming runs the point again",
        )?) {
            exit = record
                .get::<Option<i32>>("signal")?
                .map(Exit::Signal)
                .or(record.get::<Option<i32>>("exit_code")?.map(Exit::Code));
        }
        Ok(exit.map_or(state.map(|state| Self(state, None)), |exit| {
            Some(Self::after_exit(state, exit))
        }))
    }

    /// For a point whose process has ended. `own` is what its run has recorded, if it has opened one.
    pub fn after_exit(own: Option<State>, exit: Exit) -> Self {
        let state = match own {
            None if exit == Exit::Code(0) => State::Finished,
            None | Some(State::Running) => State::Failed,
            Some(state) => state,
        };
        Self(state, Some(exit))
    }

    #[cfg(feature = "sweep")]
    pub fn forget(dir: &Path) -> Result<()> {
        Ok([older::EXIT, STATE]
            .iter()
            .try_for_each(|name| records::remove(&dir.join(name)))?)
    }

    pub fn write(self, dir: &Path) -> Result<()> {
        let exit = self.1.map(|exit| match exit {
            Exit::Code(code) => ("exit_code", code.into()),
            Exit::Signal(signal) => ("signal", signal.into()),
        });
        records::remove(&dir.join(older::EXIT))?;
        records::write(
            &dir.join(STATE),
            [("state", Value::from(self.0.to_string()))]
                .into_iter()
                .chain(exit),
        )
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
