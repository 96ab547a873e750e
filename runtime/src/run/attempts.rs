//! Finding the run that this command opened before Slurm or `torchrun` started it again.

use std::ffi::OsString;
use std::path::Path;

use hyperconf_core::Result;

use super::board::{Board, Notice};
use super::ranks::{self, RUN_ID, variable};
use super::state::{State, Status};

/// The runs that one command has opened in one job.
pub(super) struct Attempts(Option<Board>);

/// What tells one call of `torchrun` from the next: the folder that has its `attempt_N` folders.
fn agent() -> Option<String> {
    Some(
        variable("TORCHELASTIC_ERROR_FILE")?
            .rsplit_once("attempt_")?
            .0
            .to_owned(),
    )
}

impl Attempts {
    /// `command` is the program and its arguments.
    pub fn new(parent: &Path, command: &[OsString]) -> Self {
        let torchs = || {
            variable("TORCHELASTIC_RESTART_COUNT").map(|_| {
                variable(RUN_ID)
                    .or_else(ranks::torch_id)
                    .unwrap_or_default()
            })
        };
        let job = variable("SLURM_JOB_ID").or_else(torchs);
        Self(job.map(|job| Board::new(parent, &format!("{job} {:?}", command.get(1..)))))
    }

    /// The notice of the run to go on with, if this is not the first attempt.
    pub fn earlier(&self) -> Result<Option<Notice>> {
        let mut notices = self.0.as_ref().map_or(Ok(Vec::new()), Board::notices)?;
        notices.retain(|it| it.run.is_dir());
        let is_current = |it: &Notice| it.number("requeues") == Some(ranks::requeues().into());
        let is_restart = |last: &Notice| {
            let is_same_agent = match agent() {
                Some(agent) => last.record["agent"] == agent.as_str(),
                None => last.number("restarts") < Some(ranks::restarts().into()),
            };
            is_current(last)
                && is_same_agent
                && !Status::read(&last.run).is_ok_and(|it| it.0 == State::Finished)
        };
        if notices.last().is_some_and(is_restart) {
            return Ok(notices.pop());
        }
        // A script may run one command several times. Each then finds its own run.
        let is_open = |it: &&Notice| {
            !notices
                .iter()
                .any(|other| other.run == it.run && is_current(other))
        };
        let run = notices
            .iter()
            .find(is_open)
            .filter(|_| ranks::requeues() > 0)
            .map(|it| it.run.clone());
        Ok(notices
            .into_iter()
            .rfind(|it| Some(&it.run) == run.as_ref()))
    }

    /// `changes` is the number of the snapshot that the command's overrides are applied to, if they are.
    pub fn add(&self, run: &Path, changes: Option<u64>) -> Result<()> {
        let entries = vec![
            ("requeues", ranks::requeues().into()),
            ("restarts", ranks::restarts().into()),
            ("agent", agent().into()),
            ("changes", changes.into()),
        ];
        self.0
            .as_ref()
            .map_or(Ok(()), |board| board.post(run, entries))
    }
}
