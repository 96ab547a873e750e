//! Where a running sweep writes.

use std::path::{Path, PathBuf};

use hyperconf_core::{Problem, Result, printable};

/// The output of a running sweep. The command line implements it.
pub(crate) trait Console {
    /// Writes a line to standard error.
    fn report(&self, line: &str);
    /// Shows the warnings of the checks, before the first point starts.
    fn warn(&self, warnings: &[Problem]);
    /// Writes to standard output.
    fn print(&self, text: &str) -> Result<()>;
    /// Shows a progress bar until the returned function is dropped. Call that function
    /// as each point ends, with `true` if the point succeeded.
    fn progress(&self, points: usize) -> Box<dyn FnMut(bool)>;
}

/// `path`, relative if it is below the working directory.
pub(super) fn relative(path: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(&here).ok().filter(|_| path != here) {
        // It must not look like a flag.
        Some(below) if below.to_string_lossy().starts_with('-') => Path::new(".").join(below),
        below => below.unwrap_or(path).to_owned(),
    }
}

/// `path` for a message.
pub(super) fn shown(path: &Path) -> String {
    printable(&relative(path).to_string_lossy())
}

pub(super) fn counted(points: usize) -> String {
    format!("{points} point{}", if points == 1 { "" } else { "s" })
}
