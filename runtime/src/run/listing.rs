//! Finding runs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use hyperconf_core::origin::stored::CONFIG;
use hyperconf_core::{Problem, ProblemExt, Result};

use super::store::state;
use super::store::stored::{self, SNAPSHOTS};
use super::summary::{Reader, RunSummary};

/// Finds the runs and the sweeps' points in these folders, at any depth, in the order of their paths.
///
/// A damaged run is listed too, with [warnings](RunSummary::warnings).
///
/// ```
/// use hyperconf::Config;
/// use hyperconf::run::{self, State};
///
/// #[derive(Config)]
/// struct Train {
///     lr: f64,
/// }
///
/// # let runs = tempfile::tempdir()?;
/// # for lr in [0.1, 0.2] {
/// #     let run = run::Layout::new(&runs, "a")?.create(&Train { lr })?;
/// #     run.log(0, [("loss", 1.0 - lr)])?;
/// #     run.finish()?;
/// # }
/// let mut good = run::list([&runs])?;
/// good.retain(|it| it.state() == State::Finished && it.metric("loss").is_some_and(|loss| loss < 0.85));
/// assert_eq!(good[0].config::<Train>()?.lr, 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If one of `dirs` cannot be read.
pub fn list(dirs: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<RunSummary>> {
    let found = find(&Vec::from_iter(
        dirs.into_iter().map(|it| it.as_ref().to_owned()),
    ))?;
    let mut reader = Reader::default();
    Ok(found.into_iter().map(|dir| reader.read(dir)).collect())
}

/// The folders of the runs. Each comes once, even if `dirs` overlap.
pub(crate) fn find(dirs: &[PathBuf]) -> Result<Vec<PathBuf>, Problem> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for dir in dirs {
        let real = dir
            .canonicalize()
            .map_err(|error| Problem::io("read", dir, error))?;
        search(dir, real, false, &mut seen, &mut found)?;
    }
    Ok(found)
}

fn search(
    dir: &Path,
    real: PathBuf,
    mut is_in_run: bool,
    seen: &mut HashSet<PathBuf>,
    found: &mut Vec<PathBuf>,
) -> Result<(), Problem> {
    if !seen.insert(real.clone()) {
        return Ok(());
    }
    let is_point = || {
        stored::is_point(dir)
            || (dir.join(CONFIG).exists() && dir.with_file_name("sweep.json").exists())
    };
    if dir.join(SNAPSHOTS).join("1").is_dir() || dir.join(state::STATE).exists() || is_point() {
        found.push(dir.to_owned());
        is_in_run = true;
    }
    let entries = match fs::read_dir(dir) {
        Err(_) if is_in_run => return Ok(()),
        entries => entries.map_err(|error| Problem::io("read", dir, error))?,
    };
    // A run may hold many files of its own, and a link in it may lead to a whole dataset.
    let may_hold_runs = |entry: &fs::DirEntry| {
        let is_own =
            || entry.file_name() == SNAPSHOTS || !entry.file_type().is_ok_and(|kind| kind.is_dir());
        !(entry.file_name().as_encoded_bytes().starts_with(b".") || (is_in_run && is_own()))
    };
    let mut entries = Vec::from_iter(entries.flatten().filter(may_hold_runs));
    // Points are in the order of their numbers.
    entries.sort_by_cached_key(|it| {
        (
            it.file_name()
                .to_str()
                .and_then(|it| it.parse::<u64>().ok()),
            it.file_name(),
        )
    });
    for entry in entries {
        let real = match entry.file_type() {
            Ok(kind) if kind.is_dir() => Some(real.join(entry.file_name())),
            Ok(kind) if kind.is_symlink() => {
                entry.path().canonicalize().ok().filter(|it| it.is_dir())
            }
            _ => None,
        };
        // A folder that cannot be read is listed, so that its warning says so.
        if real.is_some_and(|real| search(&entry.path(), real, is_in_run, seen, found).is_err()) {
            found.push(entry.path());
        }
    }
    Ok(())
}
