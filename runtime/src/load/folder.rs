//! Loading every config in a folder, for a program's own tests.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Loader;
use super::compose::files;
use super::hydra::HYDRA;
use crate::error::{Error, Problem, ProblemKind, Result};
use crate::format::Format;
use crate::key::Segment;
use crate::setting::Setting;

impl<T: Setting> Loader<T> {
    /// Loads each config file in and below `folder`, and gives how many it checked.
    ///
    /// The error has the problems of them all, and a folder with no config is one. Names that start
    /// with `.` or `_`, as `_base_` does, are passed over.
    ///
    /// Below a file with Hydra's `defaults` list, a file with no `_base_` is a group's option. It is
    /// loaded as `+group=option`, and checked for keys and types alone, as it may need other choices
    /// too. If the config has no section for its group, it is passed over.
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// # #[derive(Config)] struct Train {}
    /// Train::loader().check_folder("configs").unwrap();
    /// ```
    pub fn check_folder(&self, folder: impl AsRef<Path>) -> Result<usize> {
        let folder = folder.as_ref();
        let mut found = Vec::new();
        list(folder, &mut Vec::new(), &mut found)?;
        if found.is_empty() {
            let message = format!("there is no config in `{}`", folder.display());
            return Err(Problem::new(ProblemKind::Io, message).into());
        }
        // Each folder's own files come before those below it.
        let mut primaries: Vec<&Path> = Vec::new();
        let (mut checked, mut problems) = (0, Vec::new());
        for path in &found {
            let outcomes = primaries.iter().filter_map(|primary| {
                let option = path.strip_prefix(primary.parent()?).ok()?;
                let group = option.parent().filter(|it| !it.as_os_str().is_empty())?;
                (!files::has_bases(path)).then(|| self.check_option(primary, group, path))
            });
            let outcomes = Vec::from_iter(outcomes);
            let outcome = if outcomes.is_empty() {
                primaries.extend((!files::groups(T::SCHEMA, path).is_empty()).then_some(&**path));
                Some(problems_of(self.clone().file(path)))
            } else {
                outcomes.into_iter().flatten().min_by_key(Vec::len)
            };
            checked += usize::from(outcome.is_some());
            problems.extend(outcome.into_iter().flatten().map(|problem| {
                match problem.origin().and_then(|it| it.file()) {
                    Some(file) if file == path => problem,
                    _ => problem.note(format!("in loading {}", path.display())),
                }
            }));
        }
        Error::check(problems).map(|()| checked)
    }

    /// The problems that `option` adds to `primary`, unless its group has no place there.
    fn check_option(&self, primary: &Path, group: &Path, option: &Path) -> Option<Vec<Problem>> {
        let group = group
            .iter()
            .map(OsStr::to_str)
            .collect::<Option<Vec<_>>>()?;
        let name = option
            .file_name()?
            .to_str()
            .filter(|_| Format::of(option).is_ok_and(|it| it != Format::Python))?;
        if group[0] == HYDRA {
            return None;
        }
        let choice = format!("+{}={name:?}", group.join("/"));
        let mut problems = problems_of(self.clone().file(primary).args([choice]));
        let is_homeless = |problem: &Problem| {
            let keys = &problem.path().0;
            problem.kind() == ProblemKind::UnknownKey
                && keys.len() <= group.len()
                && keys
                    .iter()
                    .zip(&group)
                    .all(|(key, part)| matches!(key, Segment::Key(it) if it == part))
        };
        if problems.iter().any(is_homeless) {
            return None;
        }
        problems.retain(|problem| {
            let may_need_more = matches!(
                problem.kind(),
                ProblemKind::Missing | ProblemKind::Reference | ProblemKind::BrokenRule
            );
            !may_need_more && problem.origin().and_then(|it| it.file()) == Some(option)
        });
        Some(problems)
    }
}

fn problems_of<T: Setting>(loader: Loader<T>) -> Vec<Problem> {
    loader
        .load()
        .err()
        .map(Error::into_problems)
        .unwrap_or_default()
}

fn list(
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
    configs.extend(own);
    folders
        .iter()
        .try_for_each(|inner| list(inner, visited, configs))
}
