//! A config as plain data, for other programs.

use std::path::Path;

use hyperconf_core::format::write;
use hyperconf_core::{Error, ErrorExt, Format, FormatExt, Result, Setting};

use super::overwrite::write_config;

/// Writes a config as plain data for other programs to read, such as a model's `config.json`.
///
/// The file's extension gives the format. Unlike [`Config::save`](crate::Config::save), it writes
/// no directive such as `_delete_` and escapes no `${...}`, so the file may not load back as an
/// equal config. Secrets are masked. The write is atomic.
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
/// If the file cannot be written or holds a real secret, or if the format cannot hold a value, such as null
/// in TOML or a YAML tag in JSON.
pub fn save_plain<T: Setting>(config: &T, path: impl AsRef<Path>) -> Result<()> {
    let (path, config) = (path.as_ref(), config.encode());
    let format = Format::of(path)?;
    Error::check(write::lost_tags(format, &config))?;
    write_config(T::SCHEMA, &config, path, &format.render(&config)?.0)
}
