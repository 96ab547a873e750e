//! `start`: a command line that also opens a run.

use std::ffi::OsStr;
use std::path::Path;

use hyperconf_core::{Problem, Result, printable};

use super::request::Request;
use super::{Outcome, terminal};
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::load::Loaded;
use crate::run::Run;
use crate::run::by_command::Start;
use crate::run::store::author::Author;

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
        self.program.runs = Some(parent.as_ref().to_owned());
        let (config, run) = self.respond_or_exit(|outcome| match outcome {
            Outcome::Start(config, run) => Some((config, run)),
            _ => None,
        });
        run.shared().may_exit = true;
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
        self.program.runs = Some(parent.as_ref().to_owned());
        self.arguments(arguments).respond_quietly()
    }

    /// `None` for a program that opens no run.
    pub(super) fn starter<'a>(&'a self, request: &'a Request) -> Option<Start<'a, T>> {
        let (mut command, own) = (Vec::from_iter(std::env::args_os()), self.own_arguments());
        if !command.ends_with(&own) {
            command.splice(command.len().min(1).., own);
        }
        let author = Author::new(Some(&self.program.name), T::__PACKAGE_NAME);
        Some(Start {
            cli: self,
            parent: self.program.runs.as_ref()?,
            command,
            given: &request.layers,
            wanted: &request.run,
            author,
            is_point: false,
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
