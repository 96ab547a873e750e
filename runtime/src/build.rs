//! Checking config files in a build script, so that a mistake in one fails `cargo build`.
//!
//! Put the config's types in a file of their own, and add hyperconf to `[build-dependencies]` too.
//!
//! ```no_run
//! // build.rs
//! # mod config { #[derive(hyperconf::Config)] pub struct Train {} }
//! # #[cfg(any())]
//! #[path = "src/config.rs"]
//! mod config;
//!
//! fn main() {
//!     hyperconf::build::check::<config::Train>("configs");
//! }
//! ```

use std::path::{Path, PathBuf};

use hyperconf_core::origin::url;
use hyperconf_core::{Setting, Severity, sort};

use crate::load::Loader;

/// Checks a config file, or a folder as [`Loader::check_folder`] does, and tells Cargo the result.
///
/// Errors fail the build once the script ends, and warnings become Cargo's. The script runs again
/// when the folder, or any file that was read, changes.
///
/// The check sees no environment variables. It passes a value that is left for the launch: a `???`,
/// a secret, a field with `env`, or `${env:X}`. A base need not be complete by itself.
pub fn check<T: Setting>(path: impl AsRef<Path>) {
    check_with(Loader::<T>::new(), path);
}

/// As [`check`], with the resolvers, packages, schemes and layers of the program's own loader.
///
/// ```no_run
/// use hyperconf::{Config, Value};
///
/// let loader = Value::loader().resolver("double", |it| it[0].extract::<i64>().map(|n| 2 * n));
/// hyperconf::build::check_with(loader, "configs");
/// ```
pub fn check_with<T: Setting>(loader: Loader<T>, path: impl AsRef<Path>) {
    let (problems, paths) = loader.check_in_build(path.as_ref());
    for path in watched(path.as_ref(), &paths) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    for problem in problems {
        let level = if problem.severity() == Severity::Warning {
            "warning"
        } else {
            "error"
        };
        // Cargo takes one line at a time, and puts the level before each.
        let text = problem.to_string();
        for line in text.split_once(": ").map_or("", |(_, rest)| rest).lines() {
            println!("cargo::{level}={line}");
        }
    }
}

/// What Cargo must watch to see a change at `checked` or at any of the `used` paths.
fn watched(checked: &Path, used: &[PathBuf]) -> Vec<PathBuf> {
    let output = std::env::var_os("OUT_DIR").and_then(|it| Path::new(&it).canonicalize().ok());
    let mut paths = Vec::new();
    for path in used
        .iter()
        .map(PathBuf::as_path)
        .chain([checked])
        .filter(|it| url::split(it).is_none())
    {
        // Cargo runs the script on every build for a path that is missing, so its folder is watched.
        let can_watch = |it: &&Path| {
            it.exists() && it.to_str().is_some_and(|it| !it.contains(char::is_control))
        };
        let Some(path) = path.ancestors().find(can_watch) else {
            continue;
        };
        // So it does for a folder that the build writes to.
        if path
            .canonicalize()
            .is_ok_and(|it| !output.as_ref().is_some_and(|output| output.starts_with(it)))
        {
            paths.push(path.to_owned());
        }
    }
    sort::by(&mut paths, &Ord::cmp);
    paths.dedup();
    paths
}
