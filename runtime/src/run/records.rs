//! What the JSON records of runs and sweeps have in common.

use std::path::Path;
use std::time::UNIX_EPOCH;

use hyperconf_core::{Problem, Result, Value, clock};

use crate::load::Loader;

pub(crate) fn read(path: &Path) -> Result<Value> {
    Ok(Loader::<Value>::new().raw().file(path).load()?.into_inner())
}

/// Reads a record, unless its `version` is later than the `known` one.
pub(crate) fn read_versioned(path: &Path, known: u64) -> Result<Value> {
    let record = read(path)?;
    let version = &record["version"];
    if version.as_u64().is_some_and(|it| (1..=known).contains(&it)) {
        return Ok(record);
    }
    let path = path.display();
    let message =
        format!("`{path}` has the format version {version}, and this program knows {known}");
    let problem = Problem::unsupported(message).at(version.origin());
    Err(problem.with_help("build it with a later hyperconf").into())
}

/// The time in UTC, in a valid `strftime` pattern.
pub(crate) fn now(pattern: &str) -> String {
    clock::format(UNIX_EPOCH.elapsed().unwrap_or_default(), pattern).unwrap_or_default()
}
