//! `start`: a command line that also opens a run.

use std::ffi::OsStr;
use std::path::Path;

use hyperconf_core::{Problem, Result, printable};

use super::flags::Flags;
use super::{Call, Outcome, terminal};
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::load::Loaded;
use crate::run::Run;
use crate::run::author::Author;
use crate::run::start::Start;

impl<T: Config> Cli<T> {
    /// As [`parse`](Self::parse), and opens a run in the folder `parent`. It needs the feature `run`.
    ///
    /// The run is new, or the one that `--resume` names, or a sweep's point, or that of a job which
    /// was requeued. It is locked until it ends. The manual has [a page on runs](crate::manual::runs).
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// # #[derive(Config)]
    /// # struct Train { lr: f64 }
    /// let (train, run) = Train::cli().start("runs");
    /// std::fs::write(run.dir().join("weights.txt"), train.lr.to_string())?;
    /// run.finish()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start(mut self, parent: impl AsRef<Path>) -> (Loaded<T>, Run) {
        self.program.starts_run = true;
        let (config, run) = self.respond_or_exit(Some(parent.as_ref()), |outcome| match outcome {
            Outcome::Start(config, run) => Some((config, run)),
            _ => None,
        });
        if run.rank() == 0 {
            let verb = if run.is_resumed() {
                "Resuming"
            } else {
                "Starting"
            };
            terminal::report(&format!(
                "{verb} {}",
                printable(&run.dir().to_string_lossy())
            ));
            let changes = run.changes().map(|it| it.without_volatile().to_string());
            changes
                .unwrap_or_default()
                .lines()
                .for_each(|it| terminal::report(&it));
        }
        (config, run)
    }

    /// As [`start`](Self::start), for these arguments. Like [`try_parse`](Self::try_parse), it never prints or exits.
    ///
    /// ```
    /// # use hyperconf::{Config, Outcome};
    /// # #[derive(Config)]
    /// # struct Train { lr: f64 }
    /// # let runs = tempfile::tempdir()?;
    /// Train::cli().try_start(&runs, ["lr=0.1", "--run-name", "a"])?;
    /// let Outcome::Start(train, run) = Train::cli().try_start(&runs, ["--resume", "a"])? else {
    ///     unreachable!("nothing asked for help");
    /// };
    /// assert!(run.is_resumed() && train.lr == 0.1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As `try_parse`, and if the run is in use, is damaged or cannot be written.
    pub fn try_start(
        mut self,
        parent: impl AsRef<Path>,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Outcome<T>> {
        self.program.starts_run = true;
        self.arguments(arguments)
            .respond_quietly(Some(parent.as_ref()))
    }

    pub(super) fn author(&self) -> Author {
        Author::new(Some(&self.program.name), T::__PACKAGE_NAME)
    }

    pub(super) fn with_start<R>(
        &self,
        parent: &Path,
        flags: &Flags,
        call: &Call<'_>,
        act: impl FnOnce(Start<'_, T>) -> Result<R>,
    ) -> Result<R> {
        let mut command = Vec::from_iter(std::env::args_os());
        if !command.ends_with(&call.arguments) {
            command.truncate(1);
            command.extend_from_slice(&call.arguments);
        }
        act(Start {
            parent,
            command,
            layers: self.layers(flags)?,
            given: &|loader| flags.add_given(loader),
            author: self.author(),
            accepts_program: flags.accepts_program,
            name: &|config| {
                flags
                    .run
                    .name
                    .clone()
                    .or_else(|| Some(self.run_name.as_ref()?(config)))
            },
            resume: flags.run.resume.as_deref(),
        })
    }
}

pub(super) fn started<T>(
    (config, run): (Loaded<T>, Run),
    warnings: &mut Vec<Problem>,
) -> Outcome<T> {
    *warnings = [config.warnings(), run.warnings()].concat();
    Outcome::Start(config, run)
}
