//! Writing a file so that a crash leaves the old one or the new one.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use hyperconf_core::origin::url;
use hyperconf_core::{Problem, ProblemExt, Result};

pub(crate) fn write_atomically(path: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    replace(path, text.as_ref()).map_err(|error| {
        let lacks_folder = error.kind() == ErrorKind::NotFound;
        let help = match url::split(path) {
            Some(_) => Some("to write to a bucket, use `remote::save`"),
            None => lacks_folder.then_some("create its folder first"),
        };
        Problem::io("write", &url::shown(path), error)
            .maybe_help(help)
            .into()
    })
}

fn replace(path: &Path, text: &[u8]) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        // A pipe or a device must not be renamed over.
        Ok(existing) if !existing.is_file() => return fs::write(path, text),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        existing => Some(existing?),
    };
    // A link stays a link, even if the file behind it does not exist yet.
    // This loop ends, since `metadata` has already failed on links that form a cycle.
    let mut target = path.to_owned();
    while let Ok(link) = fs::read_link(&target) {
        target.pop();
        target.push(link);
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
    write_and_sync(file, text, existing)
        .and_then(|()| fs::rename(&temporary, &target))
        // A failure to clean up must not hide the first error.
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
        .inspect(|()| sync_folder(target.parent().unwrap_or(&target)))
}

/// Makes the names in a folder survive a power cut, on the systems that can do that.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(Path::new(".").join(folder)).and_then(|folder| folder.sync_all());
}

/// The file also gets the permissions of the `existing` one.
pub(crate) fn write_and_sync(
    mut file: File,
    text: &[u8],
    existing: Option<Metadata>,
) -> io::Result<()> {
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(text)?;
    file.sync_all()
}
