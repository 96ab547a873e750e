//! Hydra's defaults list.

use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, ProblemKind, suggest};
use hyperconf_core::value::Value;

use super::entry::{self, Entry, Options, Reference, place_package};
use super::{Composer, Fragment, Place, files};
use crate::load::hydra;

impl Reference {
    /// Its group's folder below the root, in a list at `place`.
    fn group_in(&self, place: &Place) -> String {
        let above = if self.group.starts_with('/') {
            ""
        } else {
            &place.group
        };
        let parts = above.split('/').chain(self.group.split('/'));
        parts
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// Its package, unless a header in the file has another.
    fn package_in(&self, place: &Place, option: &str) -> Vec<String> {
        let written = self.package.as_ref().unwrap_or(&self.group);
        place_package(&place.package, written, &self.group_in(place), option)
    }

    /// How a choice names it: the group, and the package too if that is not the group's own.
    fn key_in(&self, place: &Place) -> String {
        let (group, package) = (self.group_in(place), self.package_in(place, "_name_"));
        match &package[..] {
            _ if group.split('/').eq(&package) => group,
            [] => format!("{group}@_global_"),
            _ => format!("{group}@{}", package.join(".")),
        }
    }
}

impl Composer<'_> {
    /// The fragments that `list` names, with `own` in the place of `_self_`, or else last.
    pub(super) fn defaults(
        &mut self,
        list: Option<&Value>,
        own: Fragment,
        place: &Place,
    ) -> Result<Vec<Fragment>, Problem> {
        let items = list.and_then(Value::as_list).unwrap_or_default();
        let mut entries = items
            .iter()
            .map(Entry::read)
            .collect::<Result<Vec<_>, _>>()?;
        if !entries.iter().any(|entry| matches!(entry, Entry::Own)) {
            entries.push(Entry::Own);
        }
        if self.depth == 0 {
            self.roots.extend(list.map(|_| place.root.clone()));
            for added in self.choices.appended(&place.root, list.is_some()) {
                let is_same = |entry: &Entry| matches!(entry, Entry::Config(it) if it.is_group && !it.is_override && it.key_in(place) == added.key_in(place));
                if !entries.iter().any(is_same) {
                    entries.push(Entry::Config(added));
                }
            }
        }
        // An override changes what comes before it, so the list is read from its end.
        let mut parts = Vec::new();
        for entry in entries.iter().rev() {
            if let Entry::Config(it) = entry
                && it.is_override
                && hydra::part(&it.group_in(place)).is_none()
            {
                self.choices.add_override(it.key_in(place), it);
            }
        }
        for entry in entries.iter().rev() {
            match entry {
                Entry::Own => parts.push(vec![own.clone()]),
                Entry::Config(it) if hydra::part(&it.group_in(place)).is_some() => {
                    let (group, options) = (it.group_in(place), it.options.names.iter().flatten());
                    let refuse = |option: &String| {
                        hydra::plugin_refusal(&group, option, &it.origin, self.context)
                    };
                    self.problems.extend(options.filter_map(refuse));
                }
                Entry::Config(it) if it.is_override => {}
                Entry::Config(it) => {
                    let chosen = it
                        .is_group
                        .then(|| self.choices.take(&it.key_in(place)))
                        .flatten();
                    parts.push(self.options(it, chosen.as_ref().unwrap_or(&it.options), place)?);
                }
            }
        }
        Ok(parts.into_iter().rev().flatten().collect())
    }

    /// Two options of one group in one package would be blended, where one was meant to replace the other.
    fn refuse_second_option(
        &mut self,
        slot: (String, Vec<String>),
        option: PathBuf,
        reference: &Reference,
    ) -> Result<(), Problem> {
        let message = format!("the group `{}` is listed twice", slot.0);
        match self
            .groups
            .insert(slot, (option.clone(), reference.origin.clone()))
        {
            Some((other, later)) if other != option => {
                Err(Problem::new(ProblemKind::DuplicateKey, message)
                    .at(&later)
                    .note_at("it is first listed", &reference.origin)
                    .with_help("to change its option, write `override` before it"))
            }
            _ => Ok(()),
        }
    }

    fn options(
        &mut self,
        reference: &Reference,
        options: &Options,
        place: &Place,
    ) -> Result<Vec<Fragment>, Problem> {
        let group = reference.group_in(place);
        let folder = place.root.join(&group);
        let Some(names) = &options.names else {
            let key = reference.key_in(place);
            let problem = Problem::new(
                ProblemKind::Missing,
                format!("the group `{key}` needs an option"),
            );
            return Err(with_options(problem.at(&options.origin), &folder)
                .with_help(format!("pass `{key}=OPTION`")));
        };
        let mut parts = Vec::new();
        for name in names.iter().rev() {
            let Some(path) = files::option(&folder, name) else {
                // `optional` excuses a file that is absent, not an argument's typo.
                if reference.is_optional && options.origin.argument().is_none() {
                    continue;
                }
                return Err(no_such_option(&group, name, options, &folder));
            };
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let mut package = Vec::new();
            parts.push(self.include(&path, &options.origin, |document| {
                let header =
                    entry::header(&document.source)?.filter(|_| reference.package.is_none());
                package = match header {
                    Some(header) if header != "_group_" => {
                        place_package(&[], &header, &group, &stem)
                    }
                    _ => reference.package_in(place, &stem),
                };
                Ok(Place {
                    root: place.root.clone(),
                    group: group.clone(),
                    package: package.clone(),
                })
            })?);
            if reference.is_group && !options.is_list {
                self.refuse_second_option((group.clone(), package), path, reference)?;
            }
        }
        Ok(parts.into_iter().rev().flatten().collect())
    }
}

fn no_such_option(group: &str, name: &str, options: &Options, folder: &Path) -> Problem {
    let message = match group {
        "" => format!("there is no config `{name}` beside the primary file"),
        _ => format!("the group `{group}` has no option `{name}`"),
    };
    let known = files::options(folder);
    let help = match suggest::did_you_mean(name, known.iter().map(String::as_str)) {
        _ if name.contains(',') => {
            Some("write `[a,b]` to use several, or `--multirun` to try each".to_owned())
        }
        None if options.origin.file().is_some() => {
            Some("only files are looked for; a `ConfigStore` is not supported".to_owned())
        }
        near => near,
    };
    with_options(
        Problem::new(ProblemKind::Missing, message).at(&options.origin),
        folder,
    )
    .maybe_help(help)
}

fn with_options(problem: Problem, folder: &Path) -> Problem {
    match &files::options(folder)[..] {
        [] => problem.note(format!("`{}` holds no configs", folder.display())),
        known => problem.note(format!(
            "it can be {}",
            suggest::choices(known.iter().map(String::as_str))
        )),
    }
}
