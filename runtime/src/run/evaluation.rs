//! Adding results to a run from another program.

use std::fs::File;
use std::path::Path;
use std::sync::OnceLock;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, Setting, Value, clock};
use indexmap::IndexMap;

use super::provenance::code::{self, Code};
use super::provenance::machine;
use super::store::author::Author;
use super::store::metrics::{self, Log, Summary};
use super::store::snapshot::TIME;
use super::store::stored::{self, SNAPSHOTS};
use super::store::{claim, folder, records};
use super::summary::{Reader, RunSummary};
use crate::config::Config;
use crate::load::Loader;

const EVALUATIONS: &str = "evaluations";
const RECORD: &str = "evaluation.json";

/// A run that has been opened to read its config and add metrics. Made by [`open`](open()).
#[derive(Debug)]
pub struct Evaluation {
    run: RunSummary,
    /// Set once this program has been recorded in the run.
    record: OnceLock<Result<u64>>,
}

/// Opens a run for an evaluation. That is no new start, and the run's state stays as it is.
///
/// ```
/// use hyperconf::{Config, run};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
/// }
///
/// # let runs = tempfile::tempdir()?;
/// # run::Layout::new(&runs, "a")?.create(&Train { lr: 0.1 })?.finish()?;
/// let run = run::open(runs.path().join("a"))?;
/// let config: Train = run.config()?;
/// run.log(800, [("test/accuracy", 0.91)])?;
/// # assert_eq!((config.lr, run::list([&runs])?[0].metric("test/accuracy")), (0.1, Some(0.91)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If no run has started in `dir`.
pub fn open(dir: impl AsRef<Path>) -> Result<Evaluation> {
    let dir = dir.as_ref();
    if folder::by_number(&dir.join(SNAPSHOTS), "")?.is_empty() {
        Err(Problem::new(
            ProblemKind::Io,
            format!("no run has started in `{}`", dir.display()),
        ))?;
    }
    Ok(Evaluation {
        run: Reader::default().read(folder::absolute(dir)?),
        record: OnceLock::new(),
    })
}

impl Evaluation {
    /// The run's folder.
    pub fn dir(&self) -> &Path {
        self.run.dir()
    }

    /// The config behind the run's results, brought up to date if the struct has changed.
    ///
    /// # Errors
    ///
    /// If it is damaged or does not load as `T`. For a type with a required secret, use [`loader`](Self::loader).
    pub fn config<T: Config>(&self) -> Result<T> {
        Ok(self.run.config::<T>()?.into_inner())
    }

    /// A loader of that config, to which more layers can be added.
    ///
    /// # Errors
    ///
    /// If the config is damaged.
    pub fn loader<T: Setting>(&self) -> Result<Loader<T>> {
        self.run.loader()
    }

    /// Appends metrics at any step. A value replaces only one at that same step, and an earlier step does not change a metric's last value.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or if a process on another machine is writing to it.
    pub fn log<N: AsRef<str>>(
        &self,
        step: u64,
        pairs: impl IntoIterator<Item = (N, f64)>,
    ) -> Result<()> {
        let dir = self.dir();
        if claim::is_in_use_elsewhere(dir) {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("`{}` is running on another machine", dir.display()),
            );
            Err(problem.with_help(
                "two machines cannot safely append to one file; wait, or evaluate on that machine",
            ))?;
        }
        self.record.get_or_init(|| self.record()).clone()?;
        // It keeps other evaluations out, where the file system has locks.
        let _lock =
            File::create(dir.join(EVALUATIONS).join(".lock")).inspect(|lock| drop(lock.lock()));
        let summary = Summary::read_whole(dir)?;
        let last = summary
            .starts()
            .pop_last()
            .or(folder::by_number(&dir.join(SNAPSHOTS), "")?
                .pop()
                .map(|(number, _)| number));
        let mut lines = IndexMap::<_, Vec<_>>::new();
        for (name, value) in pairs {
            // A value from a later start than the metric's last would supersede its history.
            let start = summary.last_start(name.as_ref());
            let is_earlier = start.is_some()
                && metrics::last(dir, name.as_ref())?.is_some_and(|(last, _)| step < last);
            lines
                .entry((start.or(last).unwrap_or(1), is_earlier))
                .or_default()
                .push((name, value));
        }
        for ((start, is_earlier), pairs) in lines {
            let mut log = Log::open(dir, start)?;
            log.is_earlier = is_earlier;
            log.append(
                step,
                &Vec::from_iter(pairs.iter().map(|(name, value)| (name.as_ref(), *value))),
            )?;
        }
        Ok(())
    }

    /// Stores which code has evaluated the run.
    fn record(&self) -> Result<u64> {
        let (code, now) = (Code::here(None), clock::now());
        code.store(&stored::sweep_of(self.dir()).unwrap_or(self.dir().to_owned()))?;
        let entries = [
            (
                "time",
                Value::from(clock::format(now, TIME).unwrap_or_default()),
            ),
            ("timestamp", now.as_secs_f64().into()),
            Author::new(None, None).entry(),
            (code::KEY, code.record),
        ];
        let text = records::text(RECORD, entries.into_iter().chain(machine::entries()))?;
        folder::append(&self.dir().join(EVALUATIONS), 0, &[(RECORD.into(), &text)])
    }
}
