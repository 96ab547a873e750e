//! The trait under all reading, and the disk.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A place that holds config files. [`Loader::scheme`](crate::Loader::scheme) serves one as `name://`.
///
/// [`embedded!`](crate::embedded) gives one, and a `PathBuf` is one for its folder on the disk. Bases and
/// config groups work alike on each.
///
/// The loader passes the part of the URL after `://`, with `/` between its parts and with no `.` or `..`.
///
/// ```
/// use std::ffi::OsString;
/// use std::io::{self, Read};
/// use std::path::Path;
///
/// use hyperconf::{Config, Files, Value};
///
/// struct Presets;
///
/// impl Files for Presets {
///     fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
///         match path.to_str() {
///             Some("small.yaml") => Ok(Box::new("depth: 18".as_bytes())),
///             _ => Err(io::ErrorKind::NotFound.into()),
///         }
///     }
///
///     fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
///         match folder.to_str() {
///             Some("") => Ok(vec!["small.yaml".into()]),
///             _ => Err(io::ErrorKind::NotFound.into()),
///         }
///     }
/// }
///
/// let config = Value::loader().scheme("preset", Presets).file("preset://small.yaml").load()?;
/// assert_eq!(config["depth"], 18);
/// # Ok::<(), hyperconf::Error>(())
/// ```
pub trait Files: Send + Sync {
    /// Opens a file.
    ///
    /// # Errors
    ///
    /// The kind must be `NotFound` if there is no such file, and only then. Users see the message.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The names in a folder, in any order. Those of subfolders end with `/`. The root is the empty path.
    ///
    /// # Errors
    ///
    /// As [`open`](Self::open). Without a listing, a group's options can still be chosen by name.
    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>>;
}

/// The files in and below this folder.
impl Files for PathBuf {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(self.join(path))?))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        let mut names = Vec::new();
        // The parent of a bare file name is the empty path, which cannot be opened.
        for entry in Path::new(".").join(self).join(folder).read_dir()? {
            let entry = entry?;
            let mut name = entry.file_name();
            if entry.path().is_dir() {
                name.push("/");
            }
            names.push(name);
        }
        Ok(names)
    }
}
