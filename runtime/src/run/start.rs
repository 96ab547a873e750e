//! Creating and resuming a run.

use hyperconf_core::error::{Problem, ProblemKind, Result};
use hyperconf_core::schema::Schema;
use hyperconf_core::value::Value;

use super::folder::{self, Draft};
use super::job::Job;
use super::snapshot::Contents;
use super::{Checkpoint, Layout};
use crate::config::Config;
use crate::export::Diff;

/// A run whose folder exists. Made by [`Layout::create`] and [`Layout::resume`].
#[derive(Clone, Debug)]
pub struct Run {
    layout: Layout,
    rank: u32,
    checkpoint: Option<Checkpoint>,
    changes: Option<Diff>,
    warnings: Vec<Problem>,
}

impl Run {
    fn new(layout: Layout, job: &Job) -> Self {
        Self {
            layout,
            rank: job.rank,
            checkpoint: None,
            changes: None,
            warnings: Vec::new(),
        }
    }

    /// The folders that it got, whose name has a number after it if the one asked for was taken.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// This process's rank in a distributed job, or else 0. Rank 0 is the one to write files.
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// The newest checkpoint, if the run was resumed and has one.
    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    /// How the config differs from the last snapshot, for rank 0 of a resumed run.
    pub fn changes(&self) -> Option<&Diff> {
        self.changes.as_ref()
    }

    /// What a user should know of a resumed run, its changes included. These also went to `log`.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl Layout {
    /// Creates the run, with a snapshot of `config`. The folder appears whole or not at all.
    ///
    /// It never overwrites: if `name` is taken, the run is `name_2`, and so on. In a
    /// distributed job rank 0 creates it, and the other ranks wait and get the same folder.
    ///
    /// # Errors
    ///
    /// If the disk refuses, and then nothing is left behind; if the config cannot be saved;
    /// or if the ranks of a job have no run id, or one that was used before.
    pub fn create<T: Config>(&self, config: &T) -> Result<Run> {
        self.create_erased(T::SCHEMA, config.to_value()?)
    }

    /// Opens the run in exactly this folder, finds its newest checkpoint, and adds a
    /// snapshot of `config` to the earlier ones.
    ///
    /// # Errors
    ///
    /// If there is no such run, or a snapshot cannot be read or written.
    pub fn resume<T: Config>(&self, config: &T) -> Result<Run> {
        self.resume_erased(T::SCHEMA, config.to_value()?)
    }

    fn job(&self) -> Result<Job, Problem> {
        self.job.clone().map_or_else(Job::from_environment, Ok)
    }

    fn create_erased(&self, schema: &'static Schema, config: Value) -> Result<Run> {
        let (job, mut layout) = (self.job()?, self.clone());
        let meeting = job.meet(&self.dir)?;
        if let Some(meeting) = meeting.as_ref().filter(|_| job.rank > 0) {
            layout.dir = meeting.wait(self.patience)?;
            return Ok(Run::new(layout, &job));
        }
        let snapshot = Contents::new(schema, config)?;
        let draft = Draft::beside(&self.dir)?;
        snapshot.write_first(&draft)?;
        self.subfolders
            .iter()
            .try_for_each(|name| draft.add_folder(name))?;
        layout.dir = draft.publish(|number| folder::numbered(&self.dir, number))?;
        meeting.map_or(Ok(()), |meeting| meeting.announce(&layout.dir))?;
        Ok(Run::new(layout, &job))
    }

    fn resume_erased(&self, schema: &'static Schema, config: Value) -> Result<Run> {
        let name = self.dir.display();
        if !self.dir.is_dir() {
            return Err(Problem::new(
                ProblemKind::Io,
                format!("there is no run to resume in `{name}`"),
            )
            .into());
        }
        let mut run = Run::new(self.clone(), &self.job()?);
        run.checkpoint = self.newest_checkpoint()?;
        if run.rank > 0 {
            return Ok(run);
        }
        let snapshot = Contents::new(schema, config)?;
        let last = self.snapshots()?.pop();
        run.changes = last
            .map(|last| snapshot.changes_since(&last, schema))
            .transpose()?;
        snapshot.write_next(&self.dir)?;

        let warning = |message: String| Problem::new(ProblemKind::Ignored, message);
        let mut warnings = Vec::new();
        if run.checkpoint.is_none() {
            warnings.push(warning(format!(
                "`{name}` has no saved state to resume from"
            )));
        }
        match &run.changes {
            None => warnings.push(warning(format!(
                "`{name}` has no snapshot to compare the config with"
            ))),
            Some(changes) if changes.is_empty() => {}
            Some(changes) => {
                let problem = warning(format!(
                    "the config differs from the last snapshot of `{name}`"
                ));
                warnings.push(
                    changes
                        .differences()
                        .iter()
                        .map(ToString::to_string)
                        .fold(problem, Problem::note),
                );
            }
        }
        if let Some(later) = (2..)
            .map(|number| folder::numbered(&self.dir, number))
            .take_while(|it| it.is_dir())
            .last()
        {
            let problem = warning(format!(
                "resuming `{name}`, though `{}` is newer",
                later.display()
            ));
            warnings.push(problem.with_help("to resume that one, give its name"));
        }
        run.warnings = warnings.into_iter().map(Problem::logged).collect();
        Ok(run)
    }
}
