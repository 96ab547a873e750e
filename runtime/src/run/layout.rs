//! Where a run's files go.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use hyperconf_core::origin::url;
use hyperconf_core::{Problem, ProblemExt, Result};

use super::ranks::environment::Rank;
use super::store::folder;
use super::store::snapshot::Snapshot;
use super::store::stored::SNAPSHOTS;

const MODELS: &str = "models";
const TRAINING_STATE: &str = "training_state";
const VAL_IMAGES: &str = "val_images";
const DEBUG: &str = "debug";
/// How long a rank waits for rank 0.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// The folders of a run. Nothing is written until [`create`](Self::create) is called.
///
/// ```
/// use std::path::Path;
///
/// let layout = hyperconf::run::Layout::training("/data", "esrgan/x4")?;
/// assert_eq!(layout.models(), Path::new("/data/experiments/esrgan/x4/models"));
/// assert!(hyperconf::run::Layout::training("/data", "../x4").is_err());
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Layout {
    pub(super) parent: PathBuf,
    pub(super) dir: PathBuf,
    pub(super) subfolders: Vec<PathBuf>,
    models: PathBuf,
    states: PathBuf,
    is_debug: bool,
    pub(super) accepts_changes: bool,
    /// If it is `None`, the rank is read from the environment.
    pub(super) rank: Option<Rank>,
    pub(super) patience: Duration,
}

impl Layout {
    /// `<root>/experiments/<name>`, with `models`, `training_state` and `val_images`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn training(root: impl AsRef<Path>, name: &str) -> Result<Self> {
        Self::new(root.as_ref().join("experiments"), name)?
            .checkpoints_in(MODELS, TRAINING_STATE)?
            .subfolder(VAL_IMAGES)
    }

    /// `<root>/results/<name>`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn testing(root: impl AsRef<Path>, name: &str) -> Result<Self> {
        Self::new(root.as_ref().join("results"), name)
    }

    /// `<parent>/<name>`, with no subfolders yet. The name may have `/` in it, to group runs.
    ///
    /// # Errors
    ///
    /// If the name is empty or would lead out of `parent`, or if that is a URL.
    pub fn new(parent: impl AsRef<Path>, name: &str) -> Result<Self> {
        if url::split(parent.as_ref()).is_some() {
            let shown = url::shown(parent.as_ref());
            let message = format!(
                "a run's folder must be on a disk, and `{}` is a URL",
                shown.display()
            );
            return Err(Problem::unsupported(message).into());
        }
        Ok(Self {
            parent: parent.as_ref().to_owned(),
            dir: parent.as_ref().join(inside(name, "a run")?),
            subfolders: Vec::new(),
            models: MODELS.into(),
            states: TRAINING_STATE.into(),
            is_debug: false,
            accepts_changes: false,
            rank: None,
            patience: PATIENCE,
        })
    }

    /// Adds a folder for [`create`](Self::create) to make.
    ///
    /// # Errors
    ///
    /// If the name is empty, or would lead out of the run's folder.
    pub fn subfolder(mut self, name: &str) -> Result<Self> {
        self.subfolders.push(inside(name, "a run's folder")?);
        Ok(self)
    }

    /// Chooses the subfolders for networks' weights and for training states, which may be the same.
    ///
    /// # Errors
    ///
    /// As [`subfolder`](Self::subfolder).
    pub fn checkpoints_in(mut self, models: &str, states: &str) -> Result<Self> {
        self.subfolders
            .retain(|it| *it != self.models && *it != self.states);
        (self.models, self.states) = (models.into(), states.into());
        self.subfolder(models)?.subfolder(states)
    }

    /// If `is_on`, makes it a debug run, which never counts as done. Its name gets `debug_` before it, unless it has `debug` in it.
    pub fn debug(mut self, is_on: bool) -> Self {
        self.is_debug |= is_on;
        if is_on && !self.name().contains(DEBUG) {
            let name = self.dir.file_name().unwrap_or_default().to_string_lossy();
            self.dir = self.dir.with_file_name(format!("{DEBUG}_{name}"));
        }
        self
    }

    /// Lets [`resume`](Self::resume) go on although another program wrote the run, a later run may be the one that
    /// was meant, an input has changed, or an earlier override or a `removed` key would be lost. Call it when the user has asked for that.
    pub fn accept_changes(mut self) -> Self {
        self.accepts_changes = true;
        self
    }

    /// Makes this process one rank of a distributed job, whatever the environment says.
    /// The ranks share `run_id`, which no other launch may have.
    pub fn rank(mut self, rank: u32, run_id: impl Into<String>) -> Self {
        self.rank = Some(Rank {
            number: rank,
            size: None,
            job: Some(run_id.into()),
            is_unique: true,
        });
        self
    }

    /// How long other ranks wait for rank 0 to create the run: ten minutes by default.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Whether [`debug`](Self::debug) has asked for a short trial with frequent output.
    pub fn is_debug(&self) -> bool {
        self.is_debug
    }

    /// The run's own folder, which is also for its logs.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder for networks' weights.
    pub fn models(&self) -> PathBuf {
        self.dir.join(&self.models)
    }

    /// The folder for the states that training resumes from.
    pub fn training_state(&self) -> PathBuf {
        self.dir.join(&self.states)
    }

    /// The folder for images made during validation.
    pub fn val_images(&self) -> PathBuf {
        self.dir.join(VAL_IMAGES)
    }

    pub(super) fn name(&self) -> String {
        self.dir
            .strip_prefix(&self.parent)
            .unwrap_or(&self.dir)
            .display()
            .to_string()
    }

    /// The same layout, in another folder.
    pub(super) fn at(&self, dir: PathBuf) -> Self {
        Self {
            dir,
            ..self.clone()
        }
    }
}

impl Layout {
    /// The snapshot of each start of the run in this folder, oldest first.
    ///
    /// # Errors
    ///
    /// If one cannot be read, or is from a later version of the format.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        let found = folder::by_number(&self.dir.join(SNAPSHOTS), "")?;
        found.into_iter().map(|it| Snapshot::read(it.1)).collect()
    }
}

/// `name` as a path that stays inside whatever it is joined to, on any system.
fn inside(name: &str, what: &str) -> Result<PathBuf, Problem> {
    let parts = Path::new(name).components();
    let path: PathBuf = parts.filter(|part| *part != Component::CurDir).collect();
    let is_name = |part| matches!(part, Component::Normal(_));
    let reason = if !path.components().all(is_name) {
        "it must be relative, with no `..`"
    } else if name.contains(|c: char| c == '\\' || c.is_control()) {
        "it must have no backslash or control character"
    } else if name.trim().is_empty() || path.as_os_str().is_empty() {
        "it must not be empty"
    } else {
        return Ok(path);
    };
    Err(Problem::invalid(format!("`{name}` cannot name {what}")).with_help(reason))
}
