//! The run that a program holds.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hyperconf_core::{Problem, Result};

use super::checkpoint::Checkpoint;
use super::layout::Layout;
use super::open_run::OpenRun;
use super::store::claim::Claim;
use crate::export::Diff;

/// A run whose folder exists. Made by [`Cli::start`](crate::Cli::start), [`Layout::create`] and [`Layout::resume`].
///
/// Its clones are the same run. One from `start` has failed if the last of them is dropped
/// before [`finish`](Self::finish) is called.
#[derive(Clone)]
pub struct Run {
    pub(super) layout: Layout,
    pub(super) rank: u32,
    pub(super) is_resumed: bool,
    pub(super) parent: Option<PathBuf>,
    pub(super) checkpoint: Option<Checkpoint>,
    pub(super) changes: Option<Diff>,
    pub(super) warnings: Vec<Problem>,
    pub(super) shared: Arc<Mutex<OpenRun>>,
}

impl Run {
    /// If this process writes, `writing` has the number of its start and its claim.
    pub(super) fn new(layout: Layout, rank: u32, writing: Option<(u64, Claim)>) -> Result<Self> {
        Ok(Self {
            shared: Arc::new(Mutex::new(OpenRun::new(layout.dir(), writing)?)),
            layout,
            rank,
            is_resumed: false,
            parent: None,
            checkpoint: None,
            changes: None,
            warnings: Vec::new(),
        })
    }

    pub(crate) fn shared(&self) -> MutexGuard<'_, OpenRun> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The run's folder. If the name that was asked for was taken, this one ends in a number.
    pub fn dir(&self) -> &Path {
        self.layout.dir()
    }

    /// Whether the run has been started before. It may have ended before it saved anything.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// The folder of the run that this one was forked from with `--from`, which has its checkpoints.
    pub fn parent(&self) -> Option<&Path> {
        self.parent.as_deref()
    }

    /// Appends metrics to the run's `metrics.jsonl`. Only rank 0 writes, and calls at one step merge.
    ///
    /// When a resumed run first logs a metric, what earlier starts logged of that metric from this step
    /// on is superseded. It stays in the file, and is no longer in the run's history.
    ///
    /// ```
    /// # use hyperconf::{Value, run};
    /// # let runs = tempfile::tempdir()?;
    /// # let run = run::Layout::new(&runs, "a")?.create(&Value::default())?;
    /// run.log(0, [("loss", 2.5), ("accuracy", 0.1)])?;
    /// run.log(1, [("loss", 0.5)])?;
    /// assert_eq!(run::list([&runs])?[0].metric("loss"), Some(0.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or if another process has taken the run over.
    pub fn log<N: AsRef<str>>(
        &self,
        step: u64,
        pairs: impl IntoIterator<Item = (N, f64)>,
    ) -> Result<()> {
        let pairs = Vec::from_iter(pairs);
        self.shared().log(
            step,
            &Vec::from_iter(pairs.iter().map(|(name, value)| (name.as_ref(), *value))),
        )
    }

    /// Whether the program should save its work and return: `USR1` or `TERM` has come, or a search has pruned it.
    /// Until it has been called once, `TERM` ends the program at once.
    ///
    /// Once it has returned `true`, the run is stopped or pruned, even if [`finish`](Self::finish) is called.
    /// After a signal, rank 0 exits with 128 plus its number when the program ends.
    pub fn should_stop(&self) -> bool {
        self.shared().should_stop()
    }

    /// Marks the run as finished, and releases its lock. Call it last.
    ///
    /// # Errors
    ///
    /// If the state cannot be written.
    pub fn finish(&self) -> Result<()> {
        self.shared().finish()
    }

    /// The run's folders.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// This process's rank in a distributed job, or else 0. Rank 0 is the one to write files.
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// The newest checkpoint, if [`Layout::resume`] has found one.
    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        self.checkpoint.as_ref()
    }

    /// How the config differs from the last snapshot, for rank 0 of a resumed run.
    pub fn changes(&self) -> Option<&Diff> {
        self.changes.as_ref()
    }

    /// The warnings of opening the run. These also went to `log`, and `start` has printed them.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("dir", &self.dir())
            .field("rank", &self.rank)
            .field("is_resumed", &self.is_resumed)
            .finish_non_exhaustive()
    }
}
