//! Creating a folder atomically, under a name that is not taken.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, ProblemExt, Result};

use crate::atomic_write::{sync_folder, write_and_sync};

/// Creates `wanted`, with these `folders` and `files` in it, of which there must be at least one.
/// Returns `false` if the name is taken.
///
/// It is filled under a hidden name, and then renamed. A rename cannot replace a folder that
/// has something in it, so of several processes that try one name, exactly one gets it.
pub(crate) fn create(
    wanted: &Path,
    folders: &[PathBuf],
    files: &[(PathBuf, &str)],
) -> Result<bool> {
    if is_taken(wanted) {
        return Ok(false);
    }
    let failed = |error| Problem::io("create", wanted, error);
    let parent = wanted.parent().unwrap_or(wanted);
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
                .and_then(|file| write_and_sync(file, text.as_bytes(), None))
                .map_err(|error| Problem::io("write", &wanted.join(file), error))?;
        }
        let written = files.iter().flat_map(|(file, _)| file.ancestors().skip(1));
        BTreeSet::from_iter(written)
            .iter()
            .for_each(|it| sync_folder(&hidden.join(it)));
        match fs::rename(&hidden, wanted) {
            Err(_) if is_taken(wanted) => Ok(false),
            moved => moved.map(|()| true).map_err(failed),
        }
    };
    let outcome = fill();
    match outcome {
        Ok(true) => sync_folder(parent),
        // A failure to clean up must not hide the first error.
        _ => drop(fs::remove_dir_all(&hidden)),
    }
    Ok(outcome?)
}

pub(crate) fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Adds a folder to the numbered ones in `parent`, and gives its number, which is above `floor` too.
pub(crate) fn append(parent: &Path, floor: u64, files: &[(PathBuf, &str)]) -> Result<u64> {
    let last = by_number(parent, "")?.pop().map_or(0, |(number, _)| number);
    let mut number = last.max(floor);
    loop {
        number = number
            .checked_add(1)
            .ok_or_else(|| Problem::limit(format!("`{}` has no number left", parent.display())))?;
        if create(&parent.join(number.to_string()), &[], files)? {
            return Ok(number);
        }
    }
}

/// Takes `dir` by creating the folder `first` in it, if `dir` does not exist or is empty.
#[cfg(feature = "sweep")]
pub(crate) fn take_if_empty(dir: &Path, first: &str) -> Result<bool> {
    match fs::create_dir_all(dir).and_then(|()| {
        fs::read_dir(dir)?.next().map_or_else(
            || fs::create_dir(dir.join(first)).map(|()| true),
            |_| Ok(false),
        )
    }) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && dir.exists() => Ok(false),
        taken => Ok(taken.map_err(|error| Problem::io("create", dir, error))?),
    }
}

/// The first of `wanted`, `wanted_2` and so on for which `take` returns `true`.
pub(crate) fn first_free(
    wanted: &Path,
    take: &mut dyn FnMut(&Path) -> Result<bool>,
) -> Result<PathBuf> {
    let mut number = 1;
    while !take(&numbered(wanted, number))? {
        number += 1;
    }
    Ok(numbered(wanted, number))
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
pub(crate) fn by_number(folder: &Path, suffix: &str) -> Result<Vec<(u64, PathBuf)>, Problem> {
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

pub(crate) fn absolute(path: &Path) -> Result<PathBuf, Problem> {
    let absolute = std::path::absolute(path).map_err(|error| Problem::io("find", path, error))?;
    Ok(absolute.components().collect())
}
