//! Loading every config in a folder, for a program's own tests and for its build script.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::format::BASE_KEYS;
use hyperconf_core::merge::Environment;
use hyperconf_core::pipeline::conclude;
use hyperconf_core::value::UNSET;
use hyperconf_core::{
    Error, ErrorExt, Format, FormatExt, OriginExt, Problem, ProblemExt, ProblemKind, Result,
    Segment, Setting, Severity, Trail, ValueExt,
};

use super::groups::Survey;
use super::{Loader, launch_values};
use crate::files::{Entry, Storage, Use, real};
use crate::hydra;

impl<T: Setting> Loader<T> {
    /// Loads each config file in and below `folder`, and gives how many it checked.
    ///
    /// Files and folders whose names start with `.` or `_`, as `_base_` does, are passed over.
    ///
    /// A file in a subfolder beside a file with Hydra's `defaults` list is a group's option. It is
    /// loaded as `+group=option`. Only its keys and types are checked, since it may need other choices
    /// too, and it is passed over if the config has no section for its group. If it has a `_base_`,
    /// it also passes if it loads by itself. A file that another one has as a section's `_base_` is
    /// checked there.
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
        let (checked, mut problems) = self.for_checking().check_all(folder.as_ref())?;
        problems.retain(is_error);
        Error::check(problems).map(|()| checked)
    }

    /// The errors and warnings of a file or a folder in a build script, and the paths that they depend on.
    pub(crate) fn check_in_build(&self, path: &Path) -> (Vec<Problem>, Vec<PathBuf>) {
        let mut loader = self.for_checking();
        loader.plan.is_build = true;
        if let Environment::Process = loader.plan.environment {
            loader.plan.environment = Environment::Given(Arc::default());
        }
        let storage = loader.storage();
        let problems = match storage.is_folder(path) {
            true => loader
                .check_all(path)
                .map_or_else(|it| vec![it], |(_, problems)| problems),
            false if storage.is_missing(path) => vec![Problem::new(
                ProblemKind::Io,
                format!("there is no file or folder `{}`", path.display()),
            )],
            false => loader.file(path).problems(),
        };
        (
            problems,
            storage.uses().into_iter().map(|(path, _)| path).collect(),
        )
    }

    fn for_checking(&self) -> Self {
        let mut loader = self.clone();
        loader.plan.storage = Some(Arc::new(self.plan.new_storage().keeping_uses()));
        loader
    }

    /// How many files it checked, and their errors and warnings.
    fn check_all(&self, folder: &Path) -> Result<(usize, Vec<Problem>), Problem> {
        let (storage, mut found) = (self.storage(), Vec::new());
        list(&storage, folder, &mut Vec::new(), &mut found)?;
        if found.is_empty() {
            let message = format!("there is no config in `{}`", folder.display());
            return Err(Problem::new(ProblemKind::Io, message));
        }
        let files = self.check_each(&found);
        let mut included = storage.uses();
        included.retain(|(_, how)| *how != Use::Seen);
        included.iter_mut().for_each(|(path, _)| *path = real(path));
        let (checked, mut all) = (files.len(), Vec::<Problem>::new());
        for (path, mut problems) in files {
            if included.contains(&(real(path), Use::Section)) {
                continue;
            } else if self.plan.is_build && included.contains(&(real(path), Use::Base)) {
                // The files that build on it may give what it lacks.
                problems.retain(|it| !is_incomplete(it));
            }
            for problem in problems {
                let is_here = problem.origin().and_then(|it| it.file()) == Some(path);
                // A mistake in a base is found again through each file that builds on it.
                if !self.plan.is_build || !all.iter().any(|it| is_same_mistake(it, &problem)) {
                    all.push(if is_here {
                        problem
                    } else {
                        problem.note(format!("in loading {}", path.display()))
                    });
                }
            }
        }
        Ok((checked, all))
    }

    /// The problems of each file that can be tried. Each folder's own files must come before those below it.
    fn check_each<'a>(&self, found: &'a [PathBuf]) -> Vec<(&'a Path, Vec<Problem>)> {
        let storage = self.storage();
        let mut primaries: Vec<(&Path, Vec<Problem>, Survey)> = Vec::new();
        let mut files = Vec::new();
        for path in found {
            // Each is the problems of one way to load the file.
            let (mut trials, mut is_option) = (Vec::new(), false);
            for (primary, known, survey) in &primaries {
                let group = path
                    .parent()
                    .zip(primary.parent())
                    .and_then(|(it, root)| it.strip_prefix(root).ok());
                if let Some(group) = group.filter(|it| !it.as_os_str().is_empty()) {
                    is_option = true;
                    trials.extend(self.check_option(primary, known, survey, group, path));
                }
            }
            if !is_option
                || BASE_KEYS
                    .iter()
                    .any(|key| storage.peek(path).child(key).is_some())
            {
                trials.insert(0, self.clone().file(path).problems());
            }
            if !is_option && hydra::is_primary(&storage, T::SCHEMA, path) {
                let survey = self.clone().file(path).survey();
                primaries.extend(
                    (!survey.groups.is_empty())
                        .then(|| (path.as_path(), trials[0].clone(), survey)),
                );
            }
            let fewest = trials
                .into_iter()
                .min_by_key(|it| it.iter().filter(|it| is_error(it)).count());
            files.extend(fewest.map(|problems| (path.as_path(), problems)));
        }
        files
    }

    /// The errors and warnings of a load.
    fn problems(self) -> Vec<Problem> {
        let (context, is_build) = (self.plan.context(), self.plan.is_build);
        let outcome = self
            .plan
            .read(T::SCHEMA, &context)
            .and_then(|(pipeline, derived)| {
                derived.check(T::SCHEMA, &pipeline.run::<T>(&Trail::ROOT)?.1)
            });
        let warnings = conclude(T::SCHEMA, &context, Ok(()))
            .map(|it| it.1)
            .unwrap_or_default();
        let errors = conclude(T::SCHEMA, &context, outcome)
            .err()
            .map(Error::into_problems);
        let problems = [errors.unwrap_or_default(), warnings].concat();
        if is_build {
            launch_values::excused(T::SCHEMA, problems)
        } else {
            problems
        }
    }

    /// The problems that `option` adds to the `known` ones of `primary`. `None` if it cannot be tried there.
    fn check_option(
        &self,
        primary: &Path,
        known: &[Problem],
        survey: &Survey,
        folder: &Path,
        option: &Path,
    ) -> Option<Vec<Problem>> {
        let (group, subfolder) = match survey
            .subfolders
            .iter()
            .find(|(subfolder, _)| folder == Path::new(subfolder))
        {
            Some((subfolder, group)) => (
                Path::new(group),
                format!("{}/", &subfolder[group.len() + 1..]),
            ),
            None => (folder, String::new()),
        };
        let (group, choice) = hydra::choice_of(group, &subfolder, option)?;
        let mut problems = self.clone().file(primary).args([choice]).problems();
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
        if problems
            .iter()
            .filter(|it| is_error(it))
            .any(blocks_the_trial)
        {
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

fn is_incomplete(problem: &Problem) -> bool {
    matches!(
        problem.kind(),
        ProblemKind::Missing | ProblemKind::Reference
    ) && problem.key().is_some()
}

fn may_need_other_choices(problem: &Problem) -> bool {
    is_incomplete(problem) || problem.kind() == ProblemKind::BrokenRule
}

fn is_error(problem: &Problem) -> bool {
    problem.severity() == Severity::Error
}

fn is_same_mistake(a: &Problem, b: &Problem) -> bool {
    let place = |problem: &Problem| {
        let origin = problem
            .origin()
            .filter(|_| problem.kind() != ProblemKind::BrokenRule)?;
        Some((real(origin.file()?), origin.line(), origin.column()))
    };
    a.message() == b.message() && place(a).is_some() && place(a) == place(b)
}

fn list(
    storage: &Storage,
    folder: &Path,
    visited: &mut Vec<PathBuf>,
    configs: &mut Vec<PathBuf>,
) -> Result<(), Problem> {
    // A link may lead back.
    let real = real(folder);
    if visited.contains(&real) {
        return Ok(());
    }
    visited.push(real);
    let mut entries = storage.list(folder)?;
    entries.retain(|it| {
        !it.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .starts_with(['.', '_'])
    });
    for Entry { path, .. } in entries
        .iter()
        .filter(|it| !it.is_folder && Format::of(&it.path).is_ok())
    {
        configs.push(path.clone());
    }
    entries.retain(|it| it.is_folder);
    entries
        .iter()
        .try_for_each(|inner| list(storage, &inner.path, visited, configs))
}
