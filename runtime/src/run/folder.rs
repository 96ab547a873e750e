//! Folders that appear whole or not at all, and never in another's place.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use hyperconf_core::error::Problem;

use crate::export::file::create_beside;

/// A hidden folder that is being filled. It is removed unless it is published.
pub(crate) struct Draft {
    hidden: PathBuf,
    /// What messages call it.
    wanted: PathBuf,
}

impl Draft {
    /// Starts a folder that will be `wanted`, or one of its siblings.
    pub fn beside(wanted: &Path) -> Result<Self, Problem> {
        let parent = wanted.parent().map_or(Ok(()), fs::create_dir_all);
        let (hidden, ()) = parent
            .and_then(|()| create_beside(wanted, |path| fs::create_dir(path)))
            .map_err(|error| Problem::io("create", wanted, error))?;
        Ok(Self {
            hidden,
            wanted: wanted.to_owned(),
        })
    }

    pub fn add_folder(&self, name: &Path) -> Result<(), Problem> {
        fs::create_dir_all(self.hidden.join(name))
            .map_err(|error| Problem::io("create", &self.wanted.join(name), error))
    }

    pub fn add_file(&self, name: &Path, text: &str) -> Result<(), Problem> {
        let write = || {
            let mut file = File::create_new(self.hidden.join(name))?;
            file.write_all(text.as_bytes())?;
            file.sync_all()
        };
        write().map_err(|error| Problem::io("write", &self.wanted.join(name), error))
    }

    /// Moves it to `name(1)`, or to the first of the later names that is free. It must not be empty.
    ///
    /// A rename cannot replace a folder with something in it, so of several
    /// processes that try one name, exactly one gets it.
    pub fn publish(mut self, name: impl Fn(u64) -> PathBuf) -> Result<PathBuf, Problem> {
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        let mut number = 1;
        loop {
            let path = name(number);
            let moved = if is_taken(&path) {
                Err(ErrorKind::AlreadyExists.into())
            } else {
                fs::rename(&self.hidden, &path)
            };
            match moved {
                Ok(()) => {
                    // Another thread may be using the hidden name by now.
                    self.hidden.clear();
                    return Ok(path);
                }
                Err(_) if is_taken(&path) => number += 1,
                Err(error) => return Err(Problem::io("create", &path, error)),
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.hidden.as_os_str().is_empty() {
            // The error that stopped the draft is the one to report.
            let _ = fs::remove_dir_all(&self.hidden);
        }
    }
}

/// `path` for 1, then `path_2`, `path_3` and so on.
pub(crate) fn numbered(path: &Path, number: u64) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    if number > 1 {
        name.push(format!("_{number}"));
    }
    name.into()
}

/// The entries of `folder` whose names are a number and `suffix`, by number. None if it does not exist.
pub(crate) fn by_number(folder: &Path, suffix: &str) -> Result<Vec<(u64, PathBuf)>, Problem> {
    let entries = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|error| Problem::io("read", folder, error))?,
    };
    let numbered = |entry: fs::DirEntry| {
        Some((
            entry
                .file_name()
                .to_str()?
                .strip_suffix(suffix)?
                .parse()
                .ok()?,
            entry.path(),
        ))
    };
    let mut found: Vec<_> = entries.into_iter().filter_map(numbered).collect();
    found.sort();
    Ok(found)
}
