//! Writing a file so that a crash leaves the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, Result};

pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|error| {
        let lacks_folder = error.kind() == io::ErrorKind::NotFound;
        Problem::io("write", path, error)
            .maybe_help(lacks_folder.then(|| "create its folder first".to_owned()))
            .into()
    })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // A link stays a link: it is the file behind it that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        // A pipe or a device must not be renamed over.
        return fs::write(&target, text);
    }
    let (temporary, mut file) = create_beside(&target, |path| File::create_new(path))?;
    let mut fill = || {
        if let Some(existing) = &existing {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()
    };
    let filled = fill();
    drop(file);
    filled
        .and_then(|()| fs::rename(&temporary, &target))
        .inspect_err(|_| {
            // The first error is the one to report.
            let _ = fs::remove_file(&temporary);
        })
}

/// Something new and hidden in the same folder, since a rename cannot cross file systems.
pub(crate) fn create_beside<T>(
    target: &Path,
    create: fn(&Path) -> io::Result<T>,
) -> io::Result<(PathBuf, T)> {
    let mut attempt = 0_u32;
    loop {
        let path =
            target.with_file_name(format!(".hyperconf-{}-{attempt}.tmp", std::process::id()));
        match create(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && attempt < u32::MAX => {
                attempt += 1
            }
            created => return Ok((path, created?)),
        }
    }
}
