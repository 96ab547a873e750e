//! Opening the run that a command line asks for: a new one, an earlier one, or that of rank 0.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperconf_core::{Error, Problem, Result, Setting, Value, clock};

use super::attempts::Attempts;
use super::author::Author;
use super::board::{self, Board, Fit, Notice};
use super::handle::Run;
use super::layout::{Layout, PATIENCE};
use super::lock::{Attempt, Lock};
use super::ranks::{self, Rank};
use super::restore::{self, Outside};
use super::snapshot::NewSnapshot;
use super::stop::StopSignals;
use super::stored::{self, NewConfig, Stored};
use super::{folder, state};
use crate::config::Config;
use crate::load::{Loaded, Loader, Reference};

/// A command line under `start`.
pub(crate) struct Start<'a, T> {
    /// The folder of the runs.
    pub parent: &'a Path,
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// The program's own layers: its preset, its files and its variables.
    pub layers: Loader<T>,
    /// Adds the files and overrides of this command line to a loader.
    pub given: &'a dyn Fn(Loader<T>) -> Loader<T>,
    pub author: Author,
    /// Whether it may resume a run that has another program's name.
    pub accepts_program: bool,
    pub name: &'a dyn Fn(&T) -> Option<String>,
    /// The value of `--resume`.
    pub resume: Option<&'a Path>,
}

/// How a run's config is made. Rank 0 decides it, and tells the others.
#[derive(Default)]
struct Recipe {
    now: Duration,
    /// The snapshot to start from, for a run that resumes.
    stored: Option<Stored>,
    /// Whether the command line changes that snapshot.
    has_changes: bool,
    /// What a sweep adds to the config of its point.
    additions: Additions,
}

/// What a stored config needs in order to load again.
#[derive(Clone, Default)]
pub(crate) struct Additions {
    pub secrets: Vec<(String, Value)>,
    /// The `removed` keys that the user has let go.
    pub dropped: Vec<String>,
}

impl Additions {
    pub fn apply<T: Setting>(&self, loader: Loader<T>) -> Loader<T> {
        let removals = self.dropped.iter().map(|key| format!("~{key}"));
        loader.values(self.secrets.clone()).args(removals)
    }
}

type Started<T> = Result<(Loaded<T>, Run)>;

impl<T: Config> Start<'_, T> {
    pub fn open(mut self) -> Started<T> {
        // They are caught from the start, so that no signal finds the run half open.
        let signals = StopSignals::catch()?;
        let rank = Rank::from_environment()?;
        let board = rank
            .has_others
            .then(|| Board::of_ranks(self.parent, &rank))
            .transpose()?;
        self.layers = self.layers.repeatable();
        if let Some(board) = board.as_ref().filter(|_| rank.number > 0) {
            return self.join(board, rank, signals);
        }
        let mut recipe = Recipe {
            now: clock::now(),
            ..Recipe::default()
        };
        let attempts = Attempts::new(self.parent, &self.command);
        let earlier = attempts.earlier()?;
        let dir = match &earlier {
            Some(notice) => Some(notice.run.clone()),
            None => self.resume.map(|it| self.find(it)).transpose()?,
        };
        let (config, run) = if let Some(dir) = dir {
            let (lock, warning) = lock(&dir)?;
            let stored = self.last_own(&dir)?;
            // If there is a later snapshot, it has the changes already.
            recipe.has_changes =
                earlier.is_none_or(|it| it.number("changes") == Some(stored.number));
            attempts.add(&dir, recipe.has_changes.then_some(stored.number))?;
            recipe.stored = Some(stored);
            let (config, mut run) = self.reopen(dir, &recipe)?;
            run.warnings.extend(warning);
            run.life().begin(lock, signals)?;
            (config, run)
        } else {
            let (config, mut run) = self.create(&recipe)?;
            let (lock, warning) = lock(run.dir())?;
            attempts.add(run.dir(), None)?;
            run.warnings.extend(warning);
            run.life().begin(lock, signals)?;
            (config, run)
        };
        if let Some(board) = board {
            let entries = vec![
                ("now", recipe.now.as_micros().into()),
                ("from", recipe.stored.map(|it| it.number).into()),
                ("has_changes", recipe.has_changes.into()),
                ("snapshot", last(run.dir())?.number.into()),
            ];
            board.post(run.dir(), entries)?;
        }
        Ok((config, run))
    }

    /// Opens a sweep's point. Its supervisor has locked it, for this process too.
    #[cfg(feature = "sweep")]
    pub fn open_point(self, dir: PathBuf, additions: Additions) -> Started<T> {
        let signals = StopSignals::catch()?;
        let stored = Some(last(&dir)?);
        let (config, run) = self.reopen(
            dir,
            &Recipe {
                now: clock::now(),
                stored,
                has_changes: false,
                additions,
            },
        )?;
        run.life().begin(None, signals)?;
        Ok((config, run))
    }

    /// The loader of the config that `--resume` would give. It writes nothing.
    pub fn preview(&self, wanted: &Path) -> Result<Loader<T>> {
        let dir = self.find(wanted)?;
        let recipe = Recipe {
            now: clock::now(),
            stored: Some(self.last_own(&dir)?),
            has_changes: true,
            ..Recipe::default()
        };
        Ok(self.loader(&dir, &recipe)?.0)
    }

    /// The last snapshot of the run in `dir`, unless another program wrote it.
    fn last_own(&self, dir: &Path) -> Result<Stored> {
        let stored = last(dir)?;
        let writer = Author::of_record(&stored.record).filter(|_| !self.accepts_program);
        self.author.check(writer.as_ref(), dir)?;
        Ok(stored)
    }

    /// The folder that `--resume` means: by its path, by its name, or by its last snapshot.
    fn find(&self, wanted: &Path) -> Result<PathBuf> {
        let snapshot = stored::snapshot_at(wanted);
        let named = snapshot.map_or(wanted, |(run, _)| run);
        let is_run = |dir: &PathBuf| dir.join(stored::SNAPSHOTS).is_dir() || stored::is_point(dir);
        let dir = [named.to_owned(), self.parent.join(named)]
            .into_iter()
            .find(is_run)
            .ok_or_else(|| {
                stored::no_run(named).maybe_help(
                    named
                        .join("sweep.json")
                        .exists()
                        .then_some("for a sweep, use `--resume-sweep`"),
                )
            })?;
        match snapshot {
            Some((_, number)) if number != last(&dir)?.number => {
                let message = format!("`{}` is not the last snapshot of its run", wanted.display());
                Err(Problem::invalid(message)
                    .with_help("give the run's folder, or start a new run from it with `-c`")
                    .into())
            }
            _ => Ok(dir),
        }
    }

    /// The loader for the run in `dir`, and the warnings about variables that it leaves unread.
    fn loader(&self, dir: &Path, recipe: &Recipe) -> Result<(Loader<T>, Vec<Problem>)> {
        let dir = folder::absolute(dir)?;
        let layers = self.layers.clone().at_time(recipe.now).run_dir(&dir);
        let Some(stored) = &recipe.stored else {
            return Ok(((self.given)(layers), Vec::new()));
        };
        let layers = layers.for_resume();
        // A job that starts again finds its secrets where its first attempt did.
        let sources = if recipe.has_changes {
            layers.clone()
        } else {
            (self.given)(layers.clone())
        };
        let outside = Outside::read(&sources.repeatable(), stored);
        let loader = layers.clone().without_layers().saved(&stored.file);
        let loader = recipe.additions.apply(loader.values(outside.values));
        if !recipe.has_changes {
            return Ok((loader, Vec::new()));
        }
        let (loader, mut ignored) = ((self.given)(loader), outside.ignored);
        // A file on this command line may have groups of its own.
        let chosen = loader.group_arguments();
        for argument in (self.given)(layers).group_arguments() {
            if chosen.iter().all(|it| it.argument() != argument.argument()) {
                ignored.push(restore::chooses_no_group(&argument));
            }
        }
        Ok((loader, ignored))
    }

    fn create(&self, recipe: &Recipe) -> Started<T> {
        let mut config = (self.given)(self.layers.clone().at_time(recipe.now)).load()?;
        let dated = || clock::format(recipe.now, "%Y-%m-%d_%H-%M-%S").unwrap_or_default();
        let layout = Layout::new(self.parent, &(self.name)(&config).unwrap_or_else(dated))?;
        let mut warnings = Vec::new();
        let dir = folder::claim(
            &|number| folder::numbered(layout.dir(), number),
            &mut |dir| {
                if folder::is_taken(dir) {
                    return Ok(false);
                } else if config.references.iter().any(Reference::reads_folder) {
                    config = self.loader(dir, recipe)?.0.load()?;
                }
                let new = self.to_store(&config)?;
                let snapshot = NewSnapshot::new(&new, &self.command);
                warnings.clone_from(&snapshot.warnings);
                snapshot.create_run(&new, dir, &[])
            },
        )?;
        let mut run = Run::new(layout.at(dir), 0, Some(1))?;
        run.warnings = warnings;
        Ok((config, run))
    }

    fn reopen(&self, dir: PathBuf, recipe: &Recipe) -> Started<T> {
        let (loader, ignored) = self.loader(&dir, recipe)?;
        let config = loader.load().map_err(|error| {
            let error = recipe.stored.iter().fold(error, |error, stored| {
                error.map(&|it| restore::suggest_moved(stored, it))
            });
            Error::new(Vec::from_iter(
                ignored
                    .iter()
                    .cloned()
                    .map(Problem::into_warning)
                    .chain(error.into_problems()),
            ))
        })?;
        let new = self.to_store(&config)?;
        let (mut snapshot, mut changes) = (NewSnapshot::new(&new, &self.command), None);
        if let Some(stored) = &recipe.stored {
            snapshot.compare(stored, &new, &dir)?;
            if stored.number > 0 || recipe.has_changes {
                changes = Some(stored.changes_to(&new)?.0);
            }
        }
        let start = snapshot.append_to(&new, &dir)?;
        let mut run = self.run_in(dir, 0, Some(start))?;
        run.is_resumed = recipe
            .stored
            .as_ref()
            .is_some_and(|stored| stored.number > 0);
        run.changes = changes;
        run.warnings = Vec::from_iter(
            ignored
                .into_iter()
                .map(Problem::logged)
                .chain(snapshot.warnings),
        );
        Ok((config, run))
    }

    /// Waits for rank 0, and makes the config as that did.
    fn join(&self, board: &Board, rank: Rank, signals: StopSignals) -> Started<T> {
        // Rank 0 has the same mistakes, and would never come.
        match self.resume {
            Some(wanted) => drop(self.find(wanted)?),
            None if ranks::requeues() > 0 || ranks::restarts() > 0 => {}
            None => drop((self.given)(self.layers.clone()).load()?),
        }
        let fit = |it: &Notice| {
            if Lock::is_held(&it.run) {
                Fit::Yes
            } else {
                Fit::Maybe
            }
        };
        let notice = board.take(rank.number, PATIENCE, &fit)?;
        let notice = notice.ok_or_else(|| board::no_notice(self.parent, PATIENCE))?;
        let recipe = Recipe {
            now: Duration::from_micros(notice.number("now").unwrap_or(0)),
            stored: notice
                .number("from")
                .map(|it| Stored::read(&notice.run, it))
                .transpose()?,
            has_changes: notice.record["has_changes"] == true,
            additions: Additions::default(),
        };
        let config = self.loader(&notice.run, &recipe)?.0.load()?;
        let theirs = Stored::read(&notice.run, notice.number("snapshot").unwrap_or(1))?;
        theirs
            .mismatch(&self.to_store(&config)?, rank.number)?
            .map_or(Ok(()), Err)?;
        let mut run = self.run_in(notice.run, rank.number, None)?;
        run.is_resumed = recipe.stored.is_some_and(|it| it.number > 0);
        run.warnings.extend(rank.warning.map(Problem::logged));
        run.life().begin(None, signals)?;
        Ok((config, run))
    }

    fn to_store<'c>(&'c self, config: &'c Loaded<T>) -> Result<NewConfig<'c>> {
        Ok(NewConfig {
            schema: T::SCHEMA,
            value: config.to_value()?,
            references: &config.references,
            author: &self.author,
        })
    }

    fn run_in(&self, dir: PathBuf, rank: u32, start: Option<u64>) -> Result<Run> {
        Run::new(Layout::new(self.parent, "run")?.at(dir), rank, start)
    }
}

fn last(dir: &Path) -> Result<Stored> {
    Ok(Stored::last(dir)?.ok_or_else(|| stored::no_run(dir))?)
}

/// Locks the run, or gives a warning if there are no locks.
fn lock(dir: &Path) -> Result<(Option<Lock>, Option<Problem>)> {
    match Lock::take(dir)? {
        Attempt::Got(lock) => Ok((Some(lock), None)),
        Attempt::Busy => Err(state::in_use(dir)
            .with_help("wait for that process, or stop it")
            .into()),
        Attempt::Unsupported(warning) => Ok((None, Some(state::check_unlocked(dir, warning)?))),
    }
}
