//! Creating a folder atomically, under a name that is not taken.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use hyperconf_core::Problem;

use crate::atomic_write::write_and_sync;

/// Creates the first free one of `name(1)`, `name(2)` and so on, with these `folders` and
/// `files` in it, of which there must be at least one.
///
/// It is filled under a hidden name, and then renamed. A rename cannot replace a folder that
/// has something in it, so of several processes that try one name, exactly one gets it.
pub(super) fn create(
    name: &dyn Fn(u64) -> PathBuf,
    folders: &[PathBuf],
    files: &[(PathBuf, &str)],
) -> Result<PathBuf, Problem> {
    let wanted = name(1);
    let failed = |error| Problem::io("create", &wanted, error);
    let parent = wanted.parent().unwrap_or(&wanted);
    fs::create_dir_all(parent).map_err(failed)?;
    // `tempdir_in` would put the hidden name into its errors.
    let mut builder = tempfile::Builder::new();
    builder.prefix(".hyperconf-").suffix(".tmp");
    let hidden = builder.make_in(parent, |path| fs::create_dir(path));
    let hidden = hidden.map_err(failed)?.into_temp_path();
    let fill = || {
        for folder in folders {
            fs::create_dir_all(hidden.join(folder))
                .map_err(|error| Problem::io("create", &wanted.join(folder), error))?;
        }
        for (file, text) in files {
            File::create_new(hidden.join(file))
                .and_then(|file| write_and_sync(file, text, None))
                .map_err(|error| Problem::io("write", &wanted.join(file), error))?;
        }
        let is_taken = |path: &Path| path.symlink_metadata().is_ok();
        claim(name, &|path| {
            if is_taken(path) {
                return Ok(false);
            }
            match fs::rename(&hidden, path) {
                Err(_) if is_taken(path) => Ok(false),
                moved => moved.map(|()| true),
            }
        })
    };
    // A failure to clean up must not hide the first error.
    fill().inspect_err(|_| drop(fs::remove_dir_all(&hidden)))
}

/// Returns the first of `name(1)`, `name(2)` and so on for which `take` returns `true`.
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
