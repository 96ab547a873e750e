//! The run that a command line asks for, and its config.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperconf_core::{
    Error, ErrorExt, Problem, ProblemExt, ProblemKind, Result, Setting, Value, clock,
};

pub(crate) use super::earlier::Relation;
use super::earlier::{Accepted, Earlier};
use super::handle::Run;
use super::layout::Layout;
use super::open::{ConfigBasis, ConfigSource, Goal, Opening};
use super::provenance::inputs::Inputs;
use super::provenance::restoring;
use super::restore::{self, ResumeOverrides};
use super::store::author::Author;
use super::store::folder;
use super::store::stored::{self, NewConfig, SNAPSHOTS, Stored};
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::load::{Layers, Loaded, Loader};

/// What the flags of a run ask for.
#[derive(Default)]
pub(crate) struct WantedRun {
    pub name: Option<String>,
    pub resume: Option<PathBuf>,
    /// The run that a new one starts from.
    pub earlier: Option<(Relation, PathBuf)>,
    pub accepted: Accepted,
}

/// A command line under `start`.
pub(crate) struct Start<'a, T> {
    pub cli: &'a Cli<T>,
    /// The folder of the runs.
    pub parent: &'a Path,
    /// The program and its arguments.
    pub command: Vec<OsString>,
    pub given: &'a Layers,
    pub wanted: &'a WantedRun,
    pub author: Author,
    pub is_point: bool,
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

/// A command line as the source of one run's config.
struct CommandSource<'a, T> {
    start: &'a Start<'a, T>,
    /// The program's own layers: its preset, its file and its variables.
    own: Loader<T>,
    additions: Additions,
    earlier: Option<&'a Earlier>,
    loaded: Option<Loaded<T>>,
}

impl<T: Config> Start<'_, T> {
    pub fn open(&self) -> Result<(Loaded<T>, Run)> {
        let resumed = self
            .wanted
            .resume
            .as_ref()
            .map(|wanted| self.find_to_resume(wanted))
            .transpose()?;
        self.open_for(
            resumed.map_or(Goal::New, Goal::Resume),
            Additions::default(),
        )
    }

    #[cfg(feature = "sweep")]
    pub fn open_point(&self, dir: PathBuf, additions: Additions) -> Result<(Loaded<T>, Run)> {
        self.open_for(Goal::Point(dir), additions)
    }

    fn open_for(&self, goal: Goal, additions: Additions) -> Result<(Loaded<T>, Run)> {
        let earlier = self.earlier()?;
        let (layout, mut source) = (
            &Layout::new(self.parent, "run")?,
            self.source(additions, earlier.as_ref())?,
        );
        let run = Opening {
            layout,
            goal,
            command: &self.command,
            own_name: None,
            accepted: self.wanted.accepted,
            earlier: earlier.as_ref(),
        }
        .open(&mut source)?;
        Ok((source.loaded.ok_or_else(|| stored::no_run(run.dir()))?, run))
    }

    fn source<'a>(
        &'a self,
        additions: Additions,
        earlier: Option<&'a Earlier>,
    ) -> Result<CommandSource<'a, T>> {
        let source = CommandSource {
            start: self,
            own: self.cli.own_layers(self.given)?.repeatable(),
            additions,
            earlier,
            loaded: None,
        };
        earlier
            .map(|earlier| source.check_author(&earlier.snapshot, &earlier.dir))
            .transpose()?;
        Ok(source)
    }

    fn earlier(&self) -> Result<Option<Earlier>> {
        let read = |(relation, wanted): &(Relation, PathBuf)| {
            let help = wanted.join("sweep.json").exists().then(|| {
                format!(
                    "name one of the sweep's points, such as `{}`",
                    wanted.join("0").display()
                )
            });
            let no_run = |_| {
                Problem::new(
                    ProblemKind::Io,
                    format!("there is no run in `{}`", wanted.display()),
                )
                .maybe_help(help)
            };
            let (dir, number) = self.find(wanted).map_err(no_run)?;
            Earlier::read(*relation, dir, number)
        };
        self.wanted.earlier.as_ref().map(read).transpose()
    }

    /// The loader of the config that the run would have. It writes nothing.
    pub fn preview(&self) -> Result<Loader<T>> {
        let (earlier, resumed) = (self.earlier()?, self.wanted.resume.as_ref());
        let (source, dir) = (
            self.source(Additions::default(), earlier.as_ref())?,
            resumed
                .map(|wanted| self.find_to_resume(wanted))
                .transpose()?,
        );
        let mut basis = ConfigBasis {
            now: clock::now(),
            stored: None,
            has_changes: true,
        };
        if let Some(dir) = &dir {
            basis.stored = Stored::last(dir)?;
            basis
                .stored
                .iter()
                .try_for_each(|last| source.check_author(last, dir))?;
        }
        Ok(source.loader(dir.as_deref(), &basis)?.0)
    }

    fn find_to_resume(&self, wanted: &Path) -> Result<PathBuf> {
        let (dir, number) = self.find(wanted)?;
        if number.is_some_and(|number| Some(number) != last_snapshot(&dir)) {
            let problem = Problem::invalid(format!(
                "`{}` is not the last snapshot of its run",
                wanted.display()
            ));
            Err(problem.with_help("give the run's folder, or start a new run from it with `-c`"))?;
        }
        Ok(dir)
    }

    /// The run that a flag means: by its path, by its name, or by a snapshot, whose number it then gives too.
    fn find(&self, wanted: &Path) -> Result<(PathBuf, Option<u64>)> {
        let snapshot = stored::snapshot_at(wanted);
        let named = snapshot.map_or(wanted, |(run, _)| run);
        let dir = [named.to_owned(), self.parent.join(named)]
            .into_iter()
            .find(|dir| last_snapshot(dir).is_some() || stored::is_point(dir));
        let help = named
            .join("sweep.json")
            .exists()
            .then_some("for a sweep, use `--resume-sweep`");
        let dir = dir.ok_or_else(|| stored::no_run(named).maybe_help(help))?;
        Ok((dir, snapshot.map(|(_, number)| number)))
    }
}

fn last_snapshot(dir: &Path) -> Option<u64> {
    Some(folder::by_number(&dir.join(SNAPSHOTS), "").ok()?.pop()?.0)
}

impl<T: Config> CommandSource<'_, T> {
    /// The snapshot that the config starts from.
    fn stored<'a>(&'a self, basis: &'a ConfigBasis) -> Option<&'a Stored> {
        basis
            .stored
            .as_ref()
            .or(self.earlier.map(|earlier| &earlier.snapshot))
    }

    /// The loader for the run in `dir`, and the warnings about variables that it leaves unread.
    fn loader(&self, dir: Option<&Path>, basis: &ConfigBasis) -> Result<(Loader<T>, Vec<Problem>)> {
        let (mut own, given) = (self.own.clone().at_time(basis.now), self.start.given);
        if let Some(dir) = dir {
            own = own.run_dir(&folder::absolute(dir)?);
        }
        let Some(stored) = self.stored(basis) else {
            return Ok((own.layers(given), Vec::new()));
        };
        let (own, has_changes, occasion) = match basis.stored {
            Some(_) => (own.for_resume(), basis.has_changes, "on resuming"),
            None => (own, true, "for a run that starts from another"),
        };
        // A job that starts again finds its secrets where its first attempt did.
        let sources = if has_changes {
            own.clone()
        } else {
            own.clone().layers(given)
        };
        let ResumeOverrides {
            mut values,
            mut ignored,
        } = ResumeOverrides::read(&sources.repeatable(), stored, occasion);
        if basis.stored.is_none()
            && self
                .earlier
                .is_some_and(|earlier| earlier.relation == Relation::Reproduction)
        {
            values.extend(restoring::inputs_in_this_clone(
                &stored.record,
                &stored.plain()?,
            ));
        }
        let loader = self.additions.apply(
            own.clone()
                .without_layers()
                .saved(&stored.file)
                .values(values),
        );
        if !has_changes {
            return Ok((loader, Vec::new()));
        }
        // A file on this command line may have groups of its own.
        let loader = loader.layers(given);
        let chosen = loader.group_arguments();
        let unchosen = own
            .layers(given)
            .group_arguments()
            .into_iter()
            .filter(|argument| {
                chosen
                    .iter()
                    .all(|other| other.argument() != argument.argument())
            });
        ignored.extend(unchosen.map(|argument| restore::chooses_no_group(&argument, occasion)));
        Ok((loader, ignored))
    }
}

impl<T: Config> ConfigSource for CommandSource<'_, T> {
    fn new_layout(&mut self, now: Duration) -> Result<Layout> {
        let Start {
            cli,
            wanted,
            parent,
            ..
        } = self.start;
        let basis = ConfigBasis {
            now,
            stored: None,
            has_changes: false,
        };
        let config = self.loader(None, &basis)?.0.load()?;
        let dated = || clock::format(now, "%Y-%m-%d_%H-%M-%S").unwrap_or_default();
        let name = wanted
            .name
            .clone()
            .or_else(|| Some(cli.run_name.as_ref()?(&config)))
            .unwrap_or_else(dated);
        self.loaded = Some(config);
        Layout::new(parent, &name)
    }

    fn check_author(&self, last: &Stored, dir: &Path) -> Result<(), Problem> {
        // The sweep has checked the program of a point.
        let is_accepted = self.start.wanted.accepted.program || self.start.is_point;
        self.start.author.check(
            Author::of_record(&last.record)
                .filter(|_| !is_accepted)
                .as_ref(),
            dir,
        )
    }

    fn config(&mut self, dir: &Path, basis: &ConfigBasis) -> Result<(NewConfig, Vec<Problem>)> {
        let is_new = self.stored(basis).is_none();
        // A config that has been loaded for its name is loaded again only if that could give another.
        let is_final = |config: &Loaded<T>| is_new && config.references.is_empty();
        let (config, ignored) = match self.loaded.take().filter(is_final) {
            Some(config) => (config, Vec::new()),
            None => {
                let (loader, ignored) = self.loader(Some(dir), basis)?;
                let explain = |error: Error| {
                    let problems = error.into_problems().into_iter().map(|problem| {
                        basis.stored.iter().fold(problem, |problem, stored| {
                            restore::suggest_moved(stored, problem)
                        })
                    });
                    Error::new(Vec::from_iter(
                        ignored
                            .iter()
                            .cloned()
                            .map(Problem::into_warning)
                            .chain(problems),
                    ))
                };
                (loader.load().map_err(explain)?, ignored)
            }
        };
        let new = NewConfig {
            schema: T::SCHEMA,
            value: config.to_value()?,
            references: config.references.clone(),
            author: self.start.author.clone(),
            inputs: Inputs::default(),
        };
        self.loaded = Some(config);
        Ok((new, ignored.into_iter().map(Problem::logged).collect()))
    }
}
