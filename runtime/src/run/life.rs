//! What the clones of a [`Run`](super::Run) share: its lock, its signals, its metrics and its state.

use std::path::{Path, PathBuf};

use hyperconf_core::Result;

use super::folder;
use super::lock::Lock;
use super::metrics::Log;
use super::state::{self, State};
use super::stop::StopSignals;

/// Is given each step that is logged, and says whether the run is too poor to go on.
pub(crate) type Pruner = Box<dyn FnMut(u64, &[(&str, f64)]) -> bool + Send>;

pub(crate) struct Life {
    /// Absolute, since the program may change its working directory.
    dir: PathBuf,
    /// The number of this start, if this process writes. Only rank 0 does.
    start: Option<u64>,
    /// `None` for a layout's run, until it finishes.
    state: Option<State>,
    signals: Option<StopSignals>,
    log: Option<Log>,
    pub pruner: Option<Pruner>,
    /// Is called once the run has finished and is no longer locked.
    pub on_finish: Option<Box<dyn FnOnce() + Send>>,
    is_poor: bool,
    lock: Option<Lock>,
}

impl Life {
    pub fn new(dir: &Path, start: Option<u64>) -> Result<Self> {
        Ok(Self {
            dir: folder::absolute(dir)?,
            start,
            state: None,
            signals: None,
            log: None,
            pruner: None,
            on_finish: None,
            is_poor: false,
            lock: None,
        })
    }

    /// Marks the run as running.
    pub(super) fn begin(&mut self, lock: Option<Lock>, signals: StopSignals) -> Result<()> {
        (self.lock, self.signals) = (lock, Some(signals));
        if self.start.is_some() {
            state::clear(&self.dir)?;
        }
        self.enter(State::Running)
    }

    fn enter(&mut self, state: State) -> Result<()> {
        self.state = Some(state);
        self.log.as_mut().map_or(Ok(()), Log::sync)?;
        if self.start.is_some() {
            state.write(&self.dir)
        } else {
            Ok(())
        }
    }

    pub fn log(&mut self, step: u64, pairs: &[(&str, f64)]) -> Result<()> {
        let mut log = match (self.log.take(), self.start) {
            (Some(log), _) => log,
            (None, Some(start)) => Log::open(&self.dir, start)?,
            (None, None) => return Ok(()),
        };
        // After a failure the log is opened again, since a part of the line may have been written.
        log.append(step, pairs)?;
        self.log = Some(log);
        self.is_poor |= self
            .pruner
            .as_mut()
            .is_some_and(|is_poor| is_poor(step, pairs));
        Ok(())
    }

    pub fn should_stop(&mut self) -> bool {
        let has_signal = self.signals.as_ref().is_some_and(StopSignals::has_come);
        if self.state == Some(State::Running) && (self.is_poor || has_signal) {
            // It is written now, since the program may exit with no destructor run. If that fails,
            // the run counts as lost, and is resumed.
            let _ = self.enter(if self.is_poor {
                State::Pruned
            } else {
                State::Stopped
            });
        }
        matches!(self.state, Some(State::Stopped | State::Pruned))
    }

    pub fn finish(&mut self) -> Result<()> {
        if matches!(self.state, None | Some(State::Running)) {
            self.enter(State::Finished)?;
        }
        (self.lock, self.signals) = (None, None);
        self.on_finish
            .take()
            .into_iter()
            .for_each(|notify| notify());
        Ok(())
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        // There is nobody to tell of a failure. The run then counts as lost.
        match (self.state, &mut self.log) {
            (Some(State::Running), _) => drop(self.enter(State::Failed)),
            (_, log) => drop(log.as_mut().map(Log::sync)),
        }
    }
}
