//! What is left to do once a request has been checked.

use std::path::PathBuf;

use hyperconf_core::{Problem, Result};

use super::console::Console;
use super::program::Program;
use crate::config::Config;
use crate::load::Loaded;
use crate::run::Run;
use crate::run::author::Author;
use crate::run::life::Pruner;
use crate::run::start::{Additions, Start};

pub(crate) enum Prepared<'a, T> {
    /// Do the program's work, as this point.
    Point(ThisPoint<T>),
    /// Print this, and stop.
    Text(String),
    Launch(Launch<'a>),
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
        start.author = self.author.unwrap_or(start.author);
        let (config, run) = start.open_point(self.dir, self.additions)?;
        run.life().pruner = self.pruner;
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

/// Work that writes files and starts processes. It gives the exit code.
type Launch<'a> = Box<dyn FnOnce(&Program, &dyn Console) -> Result<i32> + 'a>;
