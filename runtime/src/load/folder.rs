//! Loading every config in a folder, for a program's own tests.

use std::path::{Path, PathBuf};

use super::Loader;
use super::compose::files;
use crate::error::{Error, Problem, ProblemKind, Result};
use crate::format::Format;
use crate::schema::Schema;
use crate::setting::Setting;

impl<T: Setting> Loader<T> {
    /// Loads each config file in and below `folder` by itself, and gives how many there are.
    ///
    /// The error has the problems of them all, and a folder with no config is one. Names that start
    /// with `.` or `_`, as `_base_` does, are passed over. So are the folders beside a file with
    /// Hydra's `defaults` list: their files are only parts.
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// # #[derive(Config)] struct Train {}
    /// Train::loader().check_folder("configs").unwrap();
    /// ```
    pub fn check_folder(&self, folder: impl AsRef<Path>) -> Result<usize> {
        let folder = folder.as_ref();
        let mut configs = Vec::new();
        find(T::SCHEMA, folder, &mut Vec::new(), &mut configs)?;
        if configs.is_empty() {
            let message = format!("there is no config in `{}`", folder.display());
            return Err(Problem::new(ProblemKind::Io, message).into());
        }
        let mut problems = Vec::new();
        for path in &configs {
            let found = self
                .clone()
                .file(path)
                .load()
                .err()
                .into_iter()
                .flat_map(Error::into_problems);
            problems.extend(
                found.map(|problem| match problem.origin().and_then(|it| it.file()) {
                    Some(file) if file == path => problem,
                    _ => problem.note(format!("in loading {}", path.display())),
                }),
            );
        }
        Error::check(problems).map(|()| configs.len())
    }
}

fn find(
    schema: &'static Schema,
    folder: &Path,
    visited: &mut Vec<PathBuf>,
    configs: &mut Vec<PathBuf>,
) -> Result<(), Problem> {
    let unreadable = |error| {
        Problem::new(
            ProblemKind::Io,
            format!("cannot read the folder `{}`: {error}", folder.display()),
        )
    };
    // A link may lead back.
    let real = folder.canonicalize().map_err(unreadable)?;
    if visited.contains(&real) {
        return Ok(());
    }
    visited.push(real);
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        if !entry.file_name().to_string_lossy().starts_with(['.', '_']) {
            paths.push(entry.path());
        }
    }
    paths.sort();
    let (folders, mut own): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    own.retain(|path| Format::of(path).is_ok());
    let is_tree = !folders.is_empty()
        && own
            .iter()
            .any(|file| !files::groups(schema, file).is_empty());
    configs.extend(own);
    folders
        .iter()
        .filter(|_| !is_tree)
        .try_for_each(|inner| find(schema, inner, visited, configs))
}
