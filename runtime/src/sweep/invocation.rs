//! Starting this program again, for one point.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use hyperconf_core::{Problem, ProblemExt, Result};

use super::console::relative;
use crate::run::process;
use crate::run::words::shell_word;

/// The flag that makes the program supervise a point.
pub(crate) const RUN_POINT: &str = "--run-point";
/// The flag with which the supervisor starts the program, to do the point's work.
pub(crate) const AS_POINT: &str = "--as-point";

pub(crate) struct Invocation {
    /// As the user typed it.
    name: OsString,
    /// The arguments before those that hyperconf reads, such as a subcommand. `None` if those are not the process's last.
    prefix: Option<Vec<OsString>>,
}

impl Invocation {
    pub fn new(given: &[OsString]) -> Self {
        let mut all = std::env::args_os();
        Self {
            name: all.next().unwrap_or_default(),
            prefix: Vec::from_iter(all).strip_suffix(given).map(<[_]>::to_vec),
        }
    }

    pub(super) fn prefix(&self) -> Result<&[OsString], Problem> {
        let help = "it must give hyperconf the last of its own arguments, unchanged";
        self.prefix
            .as_deref()
            .ok_or_else(|| Problem::unsupported("this program cannot run a sweep").with_help(help))
    }

    pub(super) fn path() -> Result<PathBuf, Problem> {
        process::program().map_err(|error| Problem::io("find", "this program".as_ref(), error))
    }

    /// A command with `flag`, and the sweep's folder and the point's number.
    pub(super) fn command(&self, flag: &str, sweep: &Path, index: usize) -> Result<Command> {
        let mut command = Command::new(Self::path()?);
        command
            .args(self.prefix()?)
            .arg(flag)
            .arg(sweep)
            .arg(index.to_string());
        Ok(command)
    }

    /// This program with `flag` and `path`, for the user to paste into a shell.
    pub(super) fn line(&self, flag: &str, path: &Path) -> String {
        let words = [&self.name]
            .into_iter()
            .chain(self.prefix.iter().flatten())
            .cloned()
            .chain([flag.into(), relative(path).into()]);
        Vec::from_iter(words.map(|word| shell_word(&word))).join(" ")
    }

    /// Copies the program into `dir`, for the jobs that start after it has been rebuilt.
    pub(super) fn keep_copy(dir: &Path) -> Result<PathBuf, Problem> {
        let program = Self::path()?;
        let built = program
            .metadata()
            .and_then(|it| it.modified())
            .unwrap_or(UNIX_EPOCH);
        let copy = dir.join(format!(
            "program-{}",
            built
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_micros()
        ));
        let write = || {
            let draft = tempfile::NamedTempFile::new_in(dir)?.into_temp_path();
            std::fs::copy(&program, &draft)?;
            Ok(draft.persist(&copy)?)
        };
        if !copy.exists() {
            write().map_err(|error| Problem::io("write", &copy, error))?;
        }
        Ok(copy)
    }
}
