//! Numbered folders, which never take another's place, and folders that appear whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use hyperconf_core::Problem;
use tempfile::TempDir;

/// A folder that is filled under a hidden name. It is removed unless it is published.
pub(super) struct StagedFolder {
    hidden: TempDir,
    /// Its name in messages.
    wanted: PathBuf,
}

impl StagedFolder {
    /// Starts a folder that will be `wanted`, or one of its siblings.
    pub fn beside(wanted: &Path) -> Result<Self, Problem> {
        let failed = |error| Problem::io("create", wanted, error);
        let parent = wanted.parent().unwrap_or(wanted);
        fs::create_dir_all(parent).map_err(failed)?;
        // It gets the permissions of any new folder, so that a team can read the run.
        let mut builder = tempfile::Builder::new();
        builder.prefix(".hyperconf-").suffix(".tmp");
        Ok(Self {
            hidden: builder.tempdir_in(parent).map_err(failed)?,
            wanted: wanted.to_owned(),
        })
    }

    pub fn add_folder(&self, name: &Path) -> Result<(), Problem> {
        fs::create_dir_all(self.hidden.path().join(name))
            .map_err(|error| Problem::io("create", &self.wanted.join(name), error))
    }

    pub fn add_file(&self, name: &Path, text: &str) -> Result<(), Problem> {
        let failed = |error| Problem::io("write", &self.wanted.join(name), error);
        let mut file = File::create_new(self.hidden.path().join(name)).map_err(failed)?;
        file.write_all(text.as_bytes()).map_err(failed)?;
        file.sync_all().map_err(failed)
    }

    /// Renames it to the first free one of `name(1)`, `name(2)` and so on.
    ///
    /// It must not be empty. A rename cannot replace a folder that has something in it,
    /// so of several processes that try one name, exactly one gets it.
    pub fn publish(self, name: &dyn Fn(u64) -> PathBuf) -> Result<PathBuf, Problem> {
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        claim(name, &|path| {
            if is_taken(path) {
                return Ok(false);
            }
            match fs::rename(&self.hidden, path) {
                Err(_) if is_taken(path) => Ok(false),
                moved => moved.map(|()| true),
            }
        })
    }
}

/// Tries `name(1)`, `name(2)` and so on, until `take` says that it has got one.
pub(crate) fn claim(
    name: &dyn Fn(u64) -> PathBuf,
    take: &dyn Fn(&Path) -> io::Result<bool>,
) -> Result<PathBuf, Problem> {
    let mut number = 1;
    loop {
        let path = name(number);
        if take(&path).map_err(|error| Problem::io("create", &path, error))? {
            return Ok(path);
        }
        number += 1;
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

/// The entries of `folder` whose names are a number and `suffix`, lowest first.
/// A folder that does not exist has none.
pub(super) fn by_number(folder: &Path, suffix: &str) -> Result<Vec<(u64, PathBuf)>, Problem> {
    let failed = |error| Problem::io("read", folder, error);
    let mut found = Vec::new();
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(found),
        entries => entries.map_err(failed)?,
    };
    for entry in entries {
        let name = entry.map_err(failed)?.file_name();
        if let Some(Ok(number)) = name.to_string_lossy().strip_suffix(suffix).map(str::parse) {
            found.push((number, folder.join(&name)));
        }
    }
    found.sort();
    Ok(found)
}
