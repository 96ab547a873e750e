//! What a sweep needs to know of the command line that asks for it.

use std::path::PathBuf;

use hyperconf_core::{Problem, ProblemExt, Result};

use super::console::Console;
use super::invocation::Invocation;
use crate::cli_builder::Cli;
use crate::config::Config;
use crate::load::{Layers, Loaded, Loader};
use crate::run::Run;
use crate::run::by_command::{Additions, Start};
use crate::run::open_run::Pruner;
use crate::run::store::author::Author;

pub(crate) struct Caller<'a, T> {
    pub cli: &'a Cli<T>,
    pub layers: &'a Layers,
    /// Every layer but the overrides.
    pub loader: Loader<T>,
    pub author: Author,
    /// Whether it may resume a sweep that has another program's name.
    pub accepts_program: bool,
    /// Whether `--check` was given.
    pub only_checks: bool,
    pub invocation: Invocation,
    pub console: &'a dyn Console,
}

pub(crate) enum Answer<T> {
    /// Do the program's work, as this point.
    Point(Box<ThisPoint<T>>),
    /// Print this, and stop.
    Text(String),
    /// The points have been run or submitted.
    Exit(i32),
}

pub(crate) struct ThisPoint<T> {
    pub(super) config: Loaded<T>,
    pub(super) dir: PathBuf,
    pub(super) pruner: Option<Pruner>,
    pub(super) additions: Additions,
    /// The sweep's program. This process may be a copy of it, under another name.
    pub(super) author: Option<Author>,
}

impl<T: Config> ThisPoint<T> {
    pub fn start(self, mut start: Start<'_, T>) -> Result<(Loaded<T>, Run)> {
        (start.author, start.is_point) = (self.author.unwrap_or(start.author), true);
        let (config, run) = start.open_point(self.dir, self.additions)?;
        run.shared().pruner = self.pruner;
        Ok((config, run))
    }

    /// For a program that does not call `start`.
    pub fn into_config(self) -> Result<Loaded<T>> {
        match self.pruner {
            Some(_) => {
                Err(Problem::unsupported("`--prune` needs a program that calls `start`").into())
            }
            None => Ok(self.config),
        }
    }
}
