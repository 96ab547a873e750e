//! What the clones of a [`Run`](super::Run) share: its lock, its signals and its state.

use std::path::{Path, PathBuf};

use hyperconf_core::Result;

use super::folder;
use super::lock::Lock;
use super::state::{self, State};
use super::stop::StopSignals;

pub(super) struct Life {
    /// Absolute, since the program may change its working directory.
    dir: PathBuf,
    /// Only rank 0 writes.
    writes: bool,
    /// `None` for a layout's run, until it finishes.
    state: Option<State>,
    signals: Option<StopSignals>,
    lock: Option<Lock>,
}

impl Life {
    pub fn new(dir: &Path, rank: u32) -> Result<Self> {
        Ok(Self {
            dir: folder::absolute(dir)?,
            writes: rank == 0,
            state: None,
            signals: None,
            lock: None,
        })
    }

    /// Marks the run as running.
    pub fn begin(&mut self, lock: Option<Lock>, signals: StopSignals) -> Result<()> {
        (self.lock, self.signals) = (lock, Some(signals));
        if self.writes {
            state::clear(&self.dir)?;
        }
        self.enter(State::Running)
    }

    fn enter(&mut self, state: State) -> Result<()> {
        self.state = Some(state);
        if self.writes {
            state.write(&self.dir)
        } else {
            Ok(())
        }
    }

    pub fn should_stop(&mut self) -> bool {
        if self.state == Some(State::Running)
            && self.signals.as_ref().is_some_and(StopSignals::has_come)
        {
            // It is written now, since the program may exit with no destructor run. If that fails,
            // the run counts as lost, and is resumed all the same.
            let _ = self.enter(State::Stopped);
        }
        self.state == Some(State::Stopped)
    }

    pub fn finish(&mut self) -> Result<()> {
        if matches!(self.state, None | Some(State::Running)) {
            self.enter(State::Finished)?;
        }
        (self.lock, self.signals) = (None, None);
        Ok(())
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if self.state == Some(State::Running) {
            // If this fails, the run counts as lost.
            let _ = self.enter(State::Failed);
        }
    }
}
