//! Loading every config in a folder, for a program's own tests.

use std::path::{Path, PathBuf};

use hyperconf_core::error::{Error, Problem, ProblemKind, Result};
use hyperconf_core::format::Format;
use hyperconf_core::key::Segment;
use hyperconf_core::setting::Setting;
use hyperconf_core::value::UNSET;

use super::Loader;
use super::compose::files;
use super::hydra::HYDRA;

impl<T: Setting> Loader<T> {
    /// Loads each config file in and below `folder`, and gives how many it checked.
    ///
    /// The error has the problems of them all, and a folder with no config is one. Names that start
    /// with `.` or `_`, as `_base_` does, are passed over.
    ///
    /// Below a file with Hydra's `defaults` list, a file is a group's option. It is loaded as
    /// `+group=option`, and checked for keys and types alone, as it may need other choices too. If the
    /// config has no section for its group, it is passed over. One with a `_base_` may load by itself instead.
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
        let mut primaries: Vec<(&Path, Vec<Problem>)> = Vec::new();
        let (mut checked, mut problems) = (0, Vec::new());
        for path in &found {
            let as_options = Vec::from_iter(primaries.iter().filter_map(|(primary, known)| {
                let group = path.parent()?.strip_prefix(primary.parent()?).ok()?;
                (!group.as_os_str().is_empty())
                    .then(|| self.check_option(primary, known, group, path))
            }));
            let alone = (as_options.is_empty() || files::has_bases(path))
                .then(|| problems_of(self.clone().file(path)));
            if as_options.is_empty() && !files::groups(T::SCHEMA, path).is_empty() {
                primaries.push((path, alone.clone().unwrap_or_default()));
            }
            let outcome = alone
                .into_iter()
                .chain(as_options.into_iter().flatten())
                .min_by_key(Vec::len);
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

    /// The problems that `option` adds to the `known` ones of `primary`, unless it cannot be tried there.
    fn check_option(
        &self,
        primary: &Path,
        known: &[Problem],
        group: &Path,
        option: &Path,
    ) -> Option<Vec<Problem>> {
        let is_name = |part: &&str| {
            part.chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        let group = group
            .iter()
            .map(|it| it.to_str().filter(is_name))
            .collect::<Option<Vec<_>>>()?;
        let name = option.file_name()?.to_str()?.replace('\'', "''");
        if group[0] == HYDRA || Format::of(option).is_ok_and(|it| it == Format::Python) {
            return None;
        }
        let choice = format!("+{}='{name}'", group.join("/"));
        let mut problems = problems_of(self.clone().file(primary).args([choice]));
        let is_known =
            |problem: &Problem| known.iter().any(|it| it.to_string() == problem.to_string());
        let blocks_the_trial = |problem: &Problem| match &problem.path().0[..] {
            // The files were never merged: the primary is broken, or another group needs a choice.
            [] => {
                let is_unset = problem.origin().is_some_and(|it| it.text().contains(UNSET));
                problem.kind() != ProblemKind::BrokenRule
                    && (is_known(problem) || (problem.kind() == ProblemKind::Missing && is_unset))
            }
            keys => problem.kind() == ProblemKind::UnknownKey && leads_to(keys, &group),
        };
        if problems.iter().any(blocks_the_trial) {
            return None;
        }
        problems.retain(|problem| !is_known(problem) && !may_need_other_choices(problem));
        Some(problems)
    }
}

fn leads_to(keys: &[Segment], group: &[&str]) -> bool {
    let is_part = |(key, part): (&Segment, &&str)| matches!(key, Segment::Key(it) if it == part);
    keys.len() <= group.len() && keys.iter().zip(group).all(is_part)
}

fn may_need_other_choices(problem: &Problem) -> bool {
    match problem.kind() {
        ProblemKind::Missing | ProblemKind::Reference => problem.key().is_some(),
        kind => kind == ProblemKind::BrokenRule,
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
    let unreadable = |error| Problem::io("read the folder", folder, error);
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
