//! Where a running sweep writes.

use std::path::Path;

use hyperconf_core::{Result, printable};

/// The output of a running sweep. The command line implements it.
pub(crate) trait Console {
    /// Writes a line to standard error.
    fn report(&self, line: &str);
    /// Writes to standard output.
    fn print(&self, text: &str) -> Result<()>;
    /// Shows a progress bar until the returned function is dropped. Call that function
    /// as each point ends, with `true` if the point succeeded.
    fn progress(&self, points: usize) -> Box<dyn FnMut(bool)>;
}

/// `path` for a message: relative if it is below the working directory, and with control
/// characters escaped.
pub(crate) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(&here).ok().filter(|_| path != here);
    printable(&relative.unwrap_or(path).to_string_lossy())
}
