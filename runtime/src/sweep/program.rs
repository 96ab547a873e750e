//! Starting this program again, for one point.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;

use hyperconf_core::{Problem, Result};

use super::folder::SweepFolder;
use crate::run::process;

/// The flag that makes the program supervise a point.
pub(crate) const RUN_POINT: &str = "--run-point";
/// The flag with which the supervisor starts the program, to do the point's work.
pub(crate) const AS_POINT: &str = "--as-point";

pub(crate) struct Program {
    /// As the user typed it.
    pub name: OsString,
    /// The arguments before those that hyperconf reads, such as a subcommand.
    pub prefix: Vec<OsString>,
}

impl Program {
    /// `None` unless the process's own arguments end with the `given` ones.
    pub fn given(given: &[OsString]) -> Option<Self> {
        let all = Vec::from_iter(std::env::args_os());
        let (name, prefix) = all.strip_suffix(given)?.split_first()?;
        Some(Self {
            name: name.clone(),
            prefix: prefix.to_vec(),
        })
    }

    pub(super) fn path() -> Result<PathBuf, Problem> {
        process::program().map_err(|error| Problem::io("find", "this program".as_ref(), error))
    }

    /// A command with `flag`, and the sweep's folder and the point's number.
    pub(super) fn command(
        &self,
        flag: &str,
        folder: &SweepFolder,
        index: usize,
    ) -> Result<Command> {
        let mut command = Command::new(Self::path()?);
        command
            .args(&self.prefix)
            .arg(flag)
            .arg(&folder.dir)
            .arg(index.to_string());
        Ok(command)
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
