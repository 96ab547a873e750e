//! What is left to do once a request has been checked.

use std::path::PathBuf;

use hyperconf_core::{Problem, Result};

use super::console::Console;
use super::program::Program;
use super::secrets;
use crate::config::Config;
use crate::load::Loaded;
use crate::run::Run;
use crate::run::life::Pruner;
use crate::run::start::Start;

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
}

impl<T: Config> ThisPoint<T> {
    pub fn start(self, start: Start<'_, T>) -> Result<(Loaded<T>, Run)> {
        let (config, run) = start.open_point(self.dir, secrets::of(&self.config.encode()))?;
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
