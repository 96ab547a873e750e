//! Creating and resuming a run.

use hyperconf_core::{Problem, ProblemKind, Result, Schema, Value};

use super::checkpoint::Checkpoint;
use super::folder;
use super::layout::Layout;
use super::ranks::Rank;
use super::snapshot::SnapshotFiles;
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
    /// The run's folders. If the name that was asked for was taken, this one ends in a number.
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

    /// Warnings about a resumed run, such as changes to its config. These also went to `log`.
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
    /// ```
    /// # use hyperconf::{Config, Format, Value, run::Layout};
    /// # let root = tempfile::tempdir()?;
    /// # let config = Value::from_text("lr: 0.1", Format::Yaml)?;
    /// let layout = Layout::training(&root, "baseline")?;
    /// assert!(layout.create(&config)?.layout().models().is_dir());
    /// assert!(layout.create(&config)?.layout().dir().ends_with("baseline_2"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the config cannot be saved, or the folder cannot be written; nothing is then left behind.
    /// If the ranks of a job have no run id, or one that was used before.
    pub fn create<T: Config>(&self, config: &T) -> Result<Run> {
        self.create_erased(T::SCHEMA, config.to_value()?)
    }

    /// Opens the run in exactly this folder, finds its newest checkpoint, and adds a
    /// snapshot of `config` to the earlier ones. The [module](super) has an example.
    ///
    /// # Errors
    ///
    /// If there is no such run, or a snapshot cannot be read or written.
    pub fn resume<T: Config>(&self, config: &T) -> Result<Run> {
        self.resume_erased(T::SCHEMA, config.to_value()?)
    }

    /// A run with nothing found or written yet, and this process's rank in it.
    fn begin(&self) -> Result<(Run, Rank)> {
        let rank = self.rank.clone().map_or_else(Rank::from_environment, Ok)?;
        let run = Run {
            layout: self.clone(),
            rank: rank.number,
            checkpoint: None,
            changes: None,
            warnings: Vec::new(),
        };
        Ok((run, rank))
    }

    // This and `resume_erased` are not generic, so that they are compiled only once.
    fn create_erased(&self, schema: &'static Schema, config: Value) -> Result<Run> {
        let (mut run, rank) = self.begin()?;
        let create = || Ok(SnapshotFiles::new(schema, config)?.create_run(self)?);
        run.layout.dir = rank.share(&self.dir, self.patience, create)?;
        Ok(run)
    }

    fn resume_erased(&self, schema: &'static Schema, config: Value) -> Result<Run> {
        if !self.dir.is_dir() {
            let message = format!("there is no run to resume in `{}`", self.dir.display());
            return Err(Problem::new(ProblemKind::Io, message).into());
        }
        let (mut run, _) = self.begin()?;
        run.checkpoint = self.newest_checkpoint()?;
        if run.rank > 0 {
            return Ok(run);
        }
        let snapshot = SnapshotFiles::new(schema, config)?;
        if let Some(last) = self.snapshots()?.last() {
            let (changes, warnings) = snapshot.changes_since(last, schema)?;
            (run.changes, run.warnings) = (Some(changes), warnings);
        }
        snapshot.append_to(&self.dir)?;
        run.warnings.extend(resume_warnings(&run));
        Ok(run)
    }
}

fn resume_warnings(run: &Run) -> Vec<Problem> {
    let dir = &run.layout.dir;
    let name = dir.display();
    let warning = |message: String| Problem::new(ProblemKind::Ignored, message);
    let mut warnings = Vec::new();
    if run.checkpoint.is_none() {
        let message = format!("`{name}` has no saved state to resume from");
        warnings.push(warning(message));
    }
    if run.changes.is_none() {
        let message = format!("`{name}` has no snapshot to compare the config with");
        warnings.push(warning(message));
    }
    if let Some(changes) = run.changes.as_ref().filter(|it| !it.is_empty()) {
        let message = format!("the config differs from the last snapshot of `{name}`");
        let notes = changes.differences().iter().map(ToString::to_string);
        warnings.push(notes.fold(warning(message), Problem::note));
    }
    let siblings = (2..).map(|number| folder::numbered(dir, number));
    if let Some(later) = siblings.take_while(|it| it.is_dir()).last() {
        let message = format!("resuming `{name}`, though `{}` is newer", later.display());
        warnings.push(warning(message).with_help("to resume that one, give its name"));
    }
    warnings.into_iter().map(Problem::logged).collect()
}
