//! What the clones of a [`Run`](super::Run) share: its claim, its signals, its metrics and its state.

use std::path::{Path, PathBuf};

use hyperconf_core::Result;

use super::ranks::rendezvous::Followers;
use super::signals::{self, Listener, Signal};
use super::store::claim::Claim;
use super::store::folder;
use super::store::metrics::Log;
use super::store::state::{State, Status};

/// Is given each step that is logged, and says whether the run is too poor to go on.
pub(crate) type Pruner = Box<dyn FnMut(u64, &[(&str, f64)]) -> bool + Send>;

#[derive(Default)]
pub(crate) struct OpenRun {
    /// Absolute, since the program may change its working directory.
    dir: PathBuf,
    /// The number of this start, if this process writes. Only rank 0 does.
    start: Option<u64>,
    claim: Option<Claim>,
    /// `None` until it has begun.
    state: Option<State>,
    signals: Option<Listener>,
    log: Option<Log>,
    pub(super) followers: Option<Followers>,
    pub pruner: Option<Pruner>,
    is_poor: bool,
    /// Is called once the run has finished and is no longer claimed.
    pub on_finish: Option<Box<dyn FnOnce() + Send>>,
    /// Whether the program lets hyperconf end the process.
    pub may_exit: bool,
    /// The code to exit with when it is dropped, if nothing later can set that.
    exit_code: Option<i32>,
}

impl OpenRun {
    pub fn new(dir: &Path, writing: Option<(u64, Claim)>) -> Result<Self> {
        let mut run = Self::default();
        (run.dir, (run.start, run.claim)) = (folder::absolute(dir)?, writing.unzip());
        Ok(run)
    }

    /// Marks the run as running. With `outlasts_drop` it stays so until the process ends, unless it finishes.
    pub(super) fn begin(&mut self, signals: Listener, outlasts_drop: bool) -> Result<()> {
        signals::fail_at_exit(None);
        self.signals = Some(signals);
        self.claim
            .iter_mut()
            .for_each(|claim| claim.outlasts_drop = outlasts_drop);
        self.enter(State::Running)
    }

    fn enter(&mut self, state: State) -> Result<()> {
        self.state = Some(state);
        self.claim.as_ref().map(Claim::check).transpose()?;
        self.log.as_mut().map_or(Ok(()), Log::sync)?;
        self.start
            .map_or(Ok(()), |_| Status(state, None).write(&self.dir))
    }

    pub fn log(&mut self, step: u64, pairs: &[(&str, f64)]) -> Result<()> {
        self.claim.as_ref().map(Claim::check).transpose()?;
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
        // `TERM` is caught only for a program that asks. If it cannot be caught, it ends the program.
        let signal = self.signals.as_mut().and_then(|signals| {
            signals
                .add(Signal::Terminate)
                .map_or(None, |()| signals.take())
        });
        if self.state == Some(State::Running) && (self.is_poor || signal.is_some()) {
            // It is written now, since the program may exit with no destructor run. If that fails,
            // the run counts as lost, and is resumed.
            let _ = self.enter(if self.is_poor {
                State::Pruned
            } else {
                State::Stopped
            });
            // If another rank failed, its launcher would kill rank 0 while that saves.
            if self.start.is_some() && !self.is_poor {
                self.exit_code = signals::fail_at_exit(signal);
            }
        }
        matches!(self.state, Some(State::Stopped | State::Pruned))
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.state == Some(State::Running) {
            self.enter(State::Finished)?;
        }
        self.claim
            .iter_mut()
            .for_each(|claim| claim.outlasts_drop = false);
        self.release();
        self.on_finish
            .take()
            .into_iter()
            .for_each(|notify| notify());
        Ok(())
    }

    fn release(&mut self) {
        self.followers.take().iter().for_each(Followers::wait);
        (self.claim, self.signals) = (None, None);
    }
}

impl Drop for OpenRun {
    fn drop(&mut self) {
        // There is nobody to tell of a failure. The run then counts as lost.
        match (self.state, &mut self.log) {
            (Some(State::Running), _)
                if self
                    .claim
                    .as_ref()
                    .is_some_and(|claim| !claim.outlasts_drop) =>
            {
                drop(self.enter(State::Failed))
            }
            (_, log) => drop(log.as_mut().map(Log::sync)),
        }
        self.release();
        if let Some(code) = self.exit_code.filter(|_| self.may_exit) {
            std::process::exit(code);
        }
    }
}
