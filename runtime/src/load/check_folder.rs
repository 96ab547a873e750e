//! Loading every config in a folder, for a program's own tests.

use std::path::{Path, PathBuf};

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::value::UNSET;
use hyperconf_core::{Error, Format, Problem, ProblemKind, Result, Segment, Setting};

use super::Loader;
use crate::{files, hydra};

impl<T: Setting> Loader<T> {
    /// Loads each config file in and below `folder`, and gives how many it checked.
    ///
    /// Files and folders whose names start with `.` or `_`, as `_base_` does, are passed over.
    ///
    /// A file in a subfolder beside a file with Hydra's `defaults` list is a group's option. It is
    /// loaded as `+group=option`. Only its keys and types are checked, since it may need other choices
    /// too, and it is passed over if the config has no section for its group. If it has a `_base_`,
    /// it also passes if it loads by itself.
    ///
    /// ```no_run
    /// # use hyperconf::Config;
    /// # #[derive(Config)] struct Train {}
    /// Train::loader().check_folder("configs").unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Lists the problems of all the files. A folder with no config is an error too.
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
            // Each is the problems of one way to load the file.
            let (mut trials, mut is_option) = (Vec::new(), false);
            for (primary, known) in &primaries {
                let group = path
                    .parent()
                    .zip(primary.parent())
                    .and_then(|(it, root)| it.strip_prefix(root).ok());
                if let Some(group) = group.filter(|it| !it.as_os_str().is_empty()) {
                    is_option = true;
                    trials.extend(self.check_option(primary, known, group, path));
                }
            }
            if !is_option
                || BASE_KEYS
                    .iter()
                    .any(|key| files::peek(path).child(key).is_some())
            {
                trials.insert(0, problems_of(self.clone().file(path)));
            }
            if !is_option && !hydra::groups(T::SCHEMA, path).is_empty() {
                primaries.push((path, trials[0].clone()));
            }
            let Some(fewest) = trials.into_iter().min_by_key(Vec::len) else {
                continue;
            };
            checked += 1;
            for problem in fewest {
                problems.push(match problem.origin().and_then(|it| it.file()) {
                    Some(file) if file == path => problem,
                    _ => problem.note(format!("in loading {}", path.display())),
                });
            }
        }
        Error::check(problems).map(|()| checked)
    }

    /// The problems that `option` adds to the `known` ones of `primary`. `None` if it cannot be tried there.
    fn check_option(
        &self,
        primary: &Path,
        known: &[Problem],
        group: &Path,
        option: &Path,
    ) -> Option<Vec<Problem>> {
        let (group, choice) = hydra::choice_of(group, option)?;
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
    let mut paths = files::list(folder).map_err(unreadable)?;
    paths.retain(|it| {
        !it.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(['.', '_'])
    });
    for file in paths
        .iter()
        .filter(|it| !it.is_dir() && Format::of(it).is_ok())
    {
        configs.push(file.clone());
    }
    paths.retain(|it| it.is_dir());
    paths
        .iter()
        .try_for_each(|inner| list(inner, visited, configs))
}
