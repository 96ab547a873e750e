//! A config as plain data, for other programs.

use std::path::Path;

use hyperconf_core::{Format, FormatExt, Result, Setting, error};

use crate::atomic_write::write_atomically;

/// Writes a config as plain data for other programs to read, such as a model's `config.json`.
///
/// The file's extension gives the format. Unlike [`Config::save`](crate::Config::save), it writes
/// no directive such as `_delete_` and escapes no `${...}`, so the file may not load back as an
/// equal config. Secrets are masked. A YAML tag that the format cannot hold is left out, with a
/// warning to `log`. The write is atomic.
///
/// ```
/// use std::collections::BTreeMap;
///
/// use hyperconf::Config;
///
/// #[derive(Config)]
/// struct Model {
///     #[config(default = [("cat", 0)])]
///     labels: BTreeMap<String, u32>,
/// }
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("config.json");
/// hyperconf::save_plain(&Model::from_args(["~labels.cat"])?, &path)?;
/// assert_eq!(std::fs::read_to_string(path)?, "{\n  \"labels\": {}\n}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the file cannot be written, or the format cannot hold a value, such as null in TOML.
pub fn save_plain(config: &impl Setting, path: impl AsRef<Path>) -> Result<()> {
    let (text, warnings) = Format::of(path.as_ref())?.render(&config.encode())?;
    error::log(&warnings);
    write_atomically(path.as_ref(), &text)
}
