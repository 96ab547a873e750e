//! The runs of a program that has loaded its config itself, and what it must not resume.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperconf_core::{
    Error, ErrorExt, OriginExt, Problem, ProblemExt, ProblemKind, Result, ValueExt, key,
};

use super::earlier::Accepted;
use super::handle::Run;
use super::layout::Layout;
use super::listing;
use super::open::{ConfigBasis, ConfigSource, Goal, Opening};
use super::provenance::inputs::Inputs;
use super::store::author::Author;
use super::store::folder;
use super::store::stored::{self, NewConfig, Stored};
use crate::arguments;
use crate::config::Config;
use crate::export::Diff;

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
        self.open(Goal::New, to_store(config)?)
    }

    /// Opens the run in exactly this folder, finds its newest checkpoint, and adds a
    /// snapshot of `config` to the earlier ones. The [module](super) has an example.
    ///
    /// # Errors
    ///
    /// If there is no such run, if it is in use or damaged, or if its weights have no state to resume from.
    /// Unless [`accept_changes`](Self::accept_changes) is set, also if another run was meant or a setting would be lost.
    pub fn resume<T: Config>(&self, config: &T) -> Result<Run> {
        self.check_folder()?;
        let mut run = self.open(Goal::Resume(self.dir.clone()), to_store(config)?)?;
        run.checkpoint = self.newest_checkpoint()?;
        let lacking = [
            (run.checkpoint.is_none(), "saved state to resume from"),
            (
                run.rank() == 0 && run.changes.is_none(),
                "snapshot to compare the config with",
            ),
        ];
        for (_, what) in lacking.into_iter().filter(|(is_lacking, _)| *is_lacking) {
            run.warnings.push(
                Problem::new(
                    ProblemKind::Ignored,
                    format!("`{}` has no {what}", self.dir.display()),
                )
                .logged(),
            );
        }
        Ok(run)
    }

    fn open(&self, goal: Goal, config: NewConfig) -> Result<Run> {
        let command = &Vec::from_iter(std::env::args_os());
        Opening {
            layout: self,
            goal,
            command,
            own_name: Some(self.name()),
            accepted: Accepted {
                inputs: self.accepts_changes,
                ..Accepted::default()
            },
            earlier: None,
        }
        .open(&mut GivenConfig {
            layout: self,
            config,
            command,
        })
    }

    fn check_folder(&self) -> Result<()> {
        let dir = self.dir.display();
        let is_weights = |entry: fs::DirEntry| {
            entry
                .path()
                .extension()
                .is_some_and(|extension| extension == "pth")
        };
        if !self.dir.is_dir() {
            Err(stored::no_run(&self.dir))?;
        } else if self.newest_checkpoint()?.is_some() {
            return Ok(());
        } else if fs::read_dir(self.models()).is_ok_and(|entries| entries.flatten().any(is_weights))
        {
            let problem = Problem::invalid(format!(
                "`{dir}` has weights, but no saved state, so training would start again and overwrite them"
            ));
            Err(problem.with_help("start a new run from those weights, or move them away"))?;
        } else if let Some(inner) = listing::find(std::slice::from_ref(&self.dir))?
            .first()
            .filter(|first| **first != self.dir)
        {
            Err(stored::no_run(&self.dir).with_help(format!(
                "it holds other runs, such as `{}`",
                inner.display()
            )))?;
        }
        Ok(())
    }
}

/// A layout is given a finished config, so it knows of no references.
fn to_store<T: Config>(config: &T) -> Result<NewConfig> {
    Ok(NewConfig {
        schema: T::SCHEMA,
        value: config.to_value()?,
        references: Vec::new(),
        inputs: Inputs::default(),
        author: Author::new(None, T::__PACKAGE_NAME),
    })
}

struct GivenConfig<'a> {
    layout: &'a Layout,
    config: NewConfig,
    command: &'a [OsString],
}

impl ConfigSource for GivenConfig<'_> {
    fn new_layout(&mut self, _: Duration) -> Result<Layout> {
        Ok(self.layout.clone())
    }

    fn check_author(&self, last: &Stored, dir: &Path) -> Result<(), Problem> {
        let writer = Author::of_record(&last.record).filter(|_| !self.layout.accepts_changes);
        self.config.author.check(writer.as_ref(), dir).map_err(|problem| problem.with_help("if it is the same program under a new name, call `accept_changes` on the layout"))
    }

    fn config(&mut self, dir: &Path, basis: &ConfigBasis) -> Result<(NewConfig, Vec<Problem>)> {
        let Some(last) = &basis.stored else {
            return Ok((self.config.clone(), Vec::new()));
        };
        let (changes, dropped) = last.changes_to(&self.config)?;
        let changes = changes.without_volatile();
        if !self.layout.accepts_changes {
            self.check_meant_run(dir, last, &changes)?;
            self.check_nothing_is_lost(last, &changes, &dropped)?;
        }
        let differs = Problem::new(
            ProblemKind::Ignored,
            format!(
                "the config differs from the last snapshot of `{}`",
                dir.display()
            ),
        );
        let differs = (!changes.is_empty()).then(|| {
            changes
                .differences()
                .iter()
                .map(ToString::to_string)
                .fold(differs, Problem::note)
                .logged()
        });
        Ok((
            self.config.clone(),
            dropped.into_iter().chain(differs).collect(),
        ))
    }
}

impl GivenConfig<'_> {
    fn check_meant_run(&self, dir: &Path, last: &Stored, changes: &Diff) -> Result<(), Problem> {
        let refusal = |reason: String| {
            Problem::invalid(format!(
                "`{}` is not resumed, since {reason}",
                dir.display()
            ))
            .with_help("to resume that one, give its name")
        };
        for word in self
            .command
            .iter()
            .filter_map(|word| word.to_str()?.rsplit('=').next())
        {
            if let Some((other, _)) = stored::snapshot_at(word.as_ref()).filter(|(run, _)| {
                run.canonicalize()
                    .is_ok_and(|run| Some(run) != dir.canonicalize().ok())
            }) {
                return Err(refusal(format!(
                    "the config is a snapshot of `{}`",
                    other.display()
                )));
            }
        }
        // The same command has made a later run, if that was asked for under this name and its config fits as well.
        let time = |stored: &Stored| {
            (
                stored.record["time"].as_str().map(str::to_owned),
                stored.record["timestamp"].as_f64(),
            )
        };
        let was_made_later = |sibling: &PathBuf| {
            let has_name = |first: Stored| {
                first.record["name"]
                    .as_str()
                    .is_none_or(|name| name == self.layout.name())
                    && time(&first) >= time(last)
            };
            let others = Stored::last(sibling)
                .ok()
                .flatten()
                .and_then(|theirs| theirs.changes_to(&self.config).ok());
            let fits = others.is_some_and(|(others, _)| {
                others.without_volatile().differences().len() <= changes.differences().len()
            });
            fits && Stored::read(sibling, 1).is_ok_and(has_name)
        };
        let siblings = (2..)
            .map(|number| folder::numbered(dir, number))
            .take_while(|sibling| sibling.is_dir());
        siblings
            .filter(was_made_later)
            .last()
            .map_or(Ok(()), |later| {
                Err(refusal(format!(
                    "the same command has made `{}` after it",
                    later.display()
                ))
                .note("to resume the earlier one, move the later one away"))
            })
    }

    /// Under `start` a run keeps its config. Here the program loads it again, and the user may have forgotten an override.
    fn check_nothing_is_lost(
        &self,
        last: &Stored,
        changes: &Diff,
        dropped: &[Problem],
    ) -> Result<()> {
        let keys_in = |words: Vec<OsString>| {
            let assignments = arguments::read(
                &Vec::from_iter((0..).zip(words).skip(1)),
                self.config.schema,
                false,
                &mut Vec::new(),
            );
            Vec::from_iter(
                assignments
                    .iter()
                    .map(|assignment| assignment.key.text().replace('-', "_")),
            )
        };
        let before = keys_in(
            last.record["arguments"]
                .items()
                .iter()
                .filter_map(|word| Some(word.as_str()?.into()))
                .collect(),
        );
        let (now, mut problems) = (keys_in(self.command.to_vec()), Vec::new());
        let has = |keys: &[String], key: &str| keys.iter().any(|given| key::overlap(given, key));
        for difference in changes
            .differences()
            .iter()
            .filter(|difference| has(&before, difference.key()) && !has(&now, difference.key()))
        {
            let problem = Problem::invalid(format!(
                "`{}` was an argument when the run last started, and is none now",
                difference.key()
            ));
            problems.push(
                problem
                    .note(difference.to_string())
                    .with_help("give it again, with its old value or a new one"),
            );
        }
        for key in dropped
            .iter()
            .filter_map(Problem::key)
            .filter(|key| !has(&now, key))
        {
            let problem = Problem::invalid(format!(
                "`{key}` was removed, so the run would go on without its value"
            ));
            problems.push(problem.with_help(format!(
                "to go on without it, give `'~{key}'`, or call `accept_changes` on the layout"
            )));
        }
        Error::check(problems)
    }
}
