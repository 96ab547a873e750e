//! Finding runs, and reading how they stand.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Error, Problem, Result, Setting, Value};

use super::metrics::{self, Summary};
use super::process;
use super::state::{self, State, Status};
use super::stored::{self, SNAPSHOTS, Stored};
use crate::config::Config;
use crate::load::{Loaded, Loader};

/// A run or a sweep's point, as [`list`] has found it.
#[derive(Clone, Debug)]
pub struct RunSummary {
    dir: PathBuf,
    state: State,
    config: Result<(PathBuf, Value)>,
    metrics: Vec<(String, f64)>,
    warnings: Vec<Problem>,
}

/// Finds the runs and the sweeps' points in these folders, at any depth, in the order of their paths.
///
/// A damaged run is listed too, with [warnings](RunSummary::warnings).
///
/// ```
/// use hyperconf::Config;
/// use hyperconf::run::{self, State};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
/// }
///
/// # let runs = tempfile::tempdir()?;
/// # for lr in [0.1, 0.2] {
/// #     let run = run::Layout::new(&runs, "a")?.create(&Train { lr })?;
/// #     run.log(0, [("loss", 1.0 - lr)])?;
/// #     run.finish()?;
/// # }
/// let mut good = run::list([&runs])?;
/// good.retain(|it| it.state() == State::Finished && it.metric("loss").is_some_and(|loss| loss < 0.85));
/// assert_eq!(good[0].config::<Train>()?.lr, 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If one of `dirs` cannot be read.
pub fn list(dirs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<RunSummary>> {
    let found = find(&Vec::from_iter(
        dirs.into_iter().map(|it| it.as_ref().to_owned()),
    ))?;
    Ok(found.into_iter().map(RunSummary::read).collect())
}

/// The folders of the runs. Each comes once, even if `dirs` overlap.
pub(crate) fn find(dirs: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for dir in dirs {
        let real = dir
            .canonicalize()
            .map_err(|error| Problem::io("read", dir, error))?;
        search(dir, real, &mut seen, &mut found)?;
    }
    Ok(found)
}

fn search(
    dir: &Path,
    real: PathBuf,
    seen: &mut HashSet<PathBuf>,
    found: &mut Vec<PathBuf>,
) -> Result<(), Problem> {
    if !seen.insert(real.clone()) {
        return Ok(());
    }
    let is_point = || {
        stored::is_point(dir)
            || (dir.join(CONFIG).exists() && dir.with_file_name("sweep.json").exists())
    };
    if dir.join(SNAPSHOTS).join("1").is_dir() || dir.join(state::STATE).exists() || is_point() {
        found.push(dir.to_owned());
        return Ok(());
    }
    let entries = fs::read_dir(dir).map_err(|error| Problem::io("read", dir, error))?;
    let mut entries = Vec::from_iter(
        entries
            .flatten()
            .filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")),
    );
    // Points are in the order of their numbers.
    entries.sort_by_cached_key(|it| {
        (
            it.file_name()
                .to_str()
                .and_then(|it| it.parse::<u64>().ok()),
            it.file_name(),
        )
    });
    for entry in entries {
        let real = match entry.file_type() {
            Ok(kind) if kind.is_dir() => Some(real.join(entry.file_name())),
            Ok(kind) if kind.is_symlink() => {
                entry.path().canonicalize().ok().filter(|it| it.is_dir())
            }
            _ => None,
        };
        // A folder that cannot be read is listed, so that its warning says so.
        if real.is_some_and(|real| search(&entry.path(), real, seen, found).is_err()) {
            found.push(entry.path());
        }
    }
    Ok(())
}

impl RunSummary {
    fn read(dir: PathBuf) -> Self {
        let mut problems = Vec::new();
        let stored = Stored::last(&dir).and_then(|it| it.map_or_else(|| Stored::read(&dir, 0), Ok));
        let is_running = || {
            stored
                .as_ref()
                .is_ok_and(|it| process::running(&it.record).is_some())
        };
        let state = match Status::read(&dir) {
            Ok(Status(State::Lost, _)) if is_running() => State::Running,
            Ok(status) => status.0,
            Err(error) => {
                problems = error.into_problems();
                State::Lost
            }
        };
        let config = stored.and_then(|it| Ok((it.file.clone(), it.plain()?)));
        problems.extend(
            config
                .as_ref()
                .err()
                .map_or(&[][..], Error::problems)
                .iter()
                .cloned(),
        );
        let summary = Summary::read(&dir)
            .map_err(|it| problems.push(it))
            .unwrap_or_default();
        problems.extend(summary.warning(&dir));
        Self {
            dir,
            state,
            config,
            metrics: summary.values.into_iter().collect(),
            warnings: problems.into_iter().map(Problem::into_warning).collect(),
        }
    }

    /// Its folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// How it stands. If that record is damaged, it is lost.
    pub fn state(&self) -> State {
        self.state
    }

    /// Its last config as it was saved, unless that is damaged.
    pub fn settings(&self) -> Option<&Value> {
        self.config.as_ref().ok().map(|(_, settings)| settings)
    }

    /// Its last config, brought up to date if the struct has changed. No variable is read.
    ///
    /// # Errors
    ///
    /// If it is damaged or does not load as `T`. For a type with a required secret, use [`loader`](Self::loader).
    pub fn config<T: Config>(&self) -> Result<Loaded<T>> {
        self.loader()?.load()
    }

    /// A loader of that config, to which more layers can be added.
    ///
    /// # Errors
    ///
    /// If the config is damaged.
    pub fn loader<T: Setting>(&self) -> Result<Loader<T>> {
        let (file, _) = self.config.as_ref().map_err(Error::clone)?;
        Ok(Loader::new().without_layers().saved(file))
    }

    /// The last value of a metric.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.metrics().find(|it| it.0 == name).map(|it| it.1)
    }

    /// The last value of each metric, in the order in which they were first logged.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, f64)> {
        self.metrics
            .iter()
            .map(|(name, value)| (name.as_str(), *value))
    }

    /// Each step at which a metric was logged, with its value. This reads the whole file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read.
    pub fn history(&self, name: &str) -> Result<Vec<(u64, f64)>> {
        metrics::history(&self.dir, name)
    }

    /// What is damaged in it.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}
