//! Writing a file so that a crash leaves the old one or the new one.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use hyperconf_core::error::{Problem, Result};

pub(crate) fn write_atomically(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|error| {
        let lacks_folder = error.kind() == ErrorKind::NotFound;
        let help = lacks_folder.then(|| "create its folder first".to_owned());
        Problem::io("write", path, error).maybe_help(help).into()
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
    // The temporary file is in the same folder, since a rename cannot cross file systems.
    let mut attempt = 0_u64;
    let (temporary, file) = loop {
        let name = format!(".hyperconf-{}-{attempt}.tmp", std::process::id());
        let temporary = target.with_file_name(name);
        match File::create_new(&temporary) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            file => break (temporary, file?),
        }
    };
    let outcome = fill(file, text, existing).and_then(|()| fs::rename(&temporary, &target));
    if outcome.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&temporary);
    }
    outcome
}

fn fill(mut file: File, text: &str, existing: Option<Metadata>) -> io::Result<()> {
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(text.as_bytes())?;
    file.sync_all()
}
