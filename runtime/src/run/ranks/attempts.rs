//! Finding the run that this command opened before Slurm or `torchrun` started it again.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hyperconf_core::Result;

use super::environment::RUN_ID;
use super::rendezvous::{Notice, Rendezvous};
use crate::run::process::{self, variable};
use crate::run::store::state::{State, Status};

/// The runs that one command has opened in one job.
#[derive(Default)]
pub(crate) struct Attempts(Option<Rendezvous>);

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
        let of_torch = || {
            variable("TORCHELASTIC_RESTART_COUNT").map(|_| {
                variable(RUN_ID)
                    .or_else(process::torch_id)
                    .unwrap_or_default()
            })
        };
        let job = variable("SLURM_JOB_ID").or_else(of_torch);
        Self(job.map(|job| Rendezvous::new(parent, &format!("{job} {:?}", command.get(1..)))))
    }

    /// The notice of the run to go on with, if this is not the first attempt.
    pub fn earlier(&self) -> Result<Option<Notice>> {
        let (mut notices, [requeues, restarts]) = (
            self.0
                .as_ref()
                .map_or(Ok(Vec::new()), Rendezvous::notices)?,
            process::attempt(),
        );
        notices.retain(|notice| notice.run.is_dir());
        let is_current =
            |notice: &Notice| notice.record["requeues"].as_u64() == Some(requeues.into());
        let is_restart = |last: &Notice| {
            let is_same_agent = agent().map_or(
                last.record["restarts"].as_u64() < Some(restarts.into()),
                |agent| last.record["agent"] == &*agent,
            );
            is_current(last)
                && is_same_agent
                && !Status::read(&last.run).is_ok_and(|status| status.0 == State::Finished)
        };
        if notices.last().is_some_and(is_restart) {
            return Ok(notices.pop());
        }
        // A script may run one command several times. Each then finds its own run.
        let is_open = |run: &PathBuf| {
            requeues > 0
                && !notices
                    .iter()
                    .any(|other| other.run == *run && is_current(other))
        };
        let run = notices
            .iter()
            .map(|notice| notice.run.clone())
            .find(is_open);
        Ok(notices
            .into_iter()
            .rfind(|notice| Some(&notice.run) == run.as_ref()))
    }

    /// `changes` is the number of the snapshot that the command's overrides are applied to, if they are.
    pub fn add(&self, run: &Path, changes: Option<u64>) -> Result<()> {
        let [requeues, restarts] = process::attempt();
        let entries = vec![
            ("requeues", requeues.into()),
            ("restarts", restarts.into()),
            ("agent", agent().into()),
            ("changes", changes.into()),
        ];
        self.0
            .as_ref()
            .map_or(Ok(()), |rendezvous| rendezvous.post(run, entries).map(drop))
    }
}
