//! Which option each group gets: from arguments, and from `override` entries.

use std::path::{Path, PathBuf};

use hyperconf_core::format::inline;
use hyperconf_core::merge::Action;
use hyperconf_core::{
    Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Trail, Value, ValueExt,
};

use super::entry::{Include, Options, split_package};
use super::tree::Tree;
use crate::arguments::Assignment;

struct Choice {
    /// `server/db`, or `server/db@backup`.
    key: String,
    options: Options,
    origin: Origin,
    /// Its place among the arguments. If no defaults list has the group, the argument sets a value.
    argument: Option<usize>,
    appends: bool,
    is_used: bool,
}

/// The choices so far. Of those for one group, the first counts.
#[derive(Default)]
pub(crate) struct Choices(Vec<Choice>);

impl Choices {
    /// Takes each argument that has the form of a choice.
    pub fn new(arguments: &[Assignment], limits: &Limits) -> Self {
        let mut choices = Vec::new();
        for index in (0..arguments.len()).rev() {
            choices.extend(Choice::of_argument(&arguments[index], index, limits));
        }
        Self(choices)
    }

    pub(super) fn add_override(&mut self, key: String, entry: &Include) {
        self.0.push(Choice {
            key,
            options: entry.options.clone(),
            origin: entry.origin.clone(),
            argument: None,
            appends: false,
            is_used: false,
        });
    }

    /// The options chosen for the group with this `key`, if any were.
    pub(super) fn take(&mut self, key: &str) -> Option<Options> {
        let mut first = None;
        for choice in self.0.iter_mut().filter(|choice| choice.key == key) {
            choice.is_used = true;
            first = first.or(Some(&choice.options));
        }
        first.cloned()
    }

    /// As [`take`](Self::take), without counting the choice as used.
    pub(super) fn peek(&self, key: &str) -> Option<&Options> {
        Some(&self.0.iter().find(|choice| choice.key == key)?.options)
    }

    pub(super) fn may_append(&self) -> bool {
        self.0.iter().any(|choice| choice.appends)
    }

    /// The entries that `+group=option` adds to a primary file in `root`.
    pub(super) fn appended(&self, tree: &Tree, root: &Path, has_list: bool) -> Vec<Include> {
        let mut entries = Vec::new();
        for choice in self.0.iter().rev().filter(|it| it.appends && !it.is_used) {
            // Beside a file with no defaults list, a folder is a group only if it has the option.
            if choice.file(tree, root).is_some()
                || (has_list && !tree.options(root, &choice.key).is_empty())
            {
                let (group, package) = split_package(&choice.key);
                entries.push(Include {
                    group: group.to_owned(),
                    package: package.map(str::to_owned),
                    options: choice.options.clone(),
                    is_group: true,
                    is_optional: false,
                    is_override: false,
                    origin: choice.origin.clone(),
                });
            }
        }
        entries
    }

    /// The places of the arguments that chose a group, and so set no value, from the last to the first.
    pub fn taken(&self) -> Vec<usize> {
        self.0
            .iter()
            .filter_map(|it| it.argument.filter(|_| it.is_used))
            .collect()
    }

    /// The keys of those arguments, in their order.
    #[cfg(feature = "run")]
    pub fn arguments(&self) -> Vec<Origin> {
        let taken = self
            .0
            .iter()
            .rev()
            .filter(|it| it.argument.is_some() && it.is_used);
        taken.map(|it| it.origin.clone()).collect()
    }

    /// Refuses each choice for a group that no defaults list has. `roots` are the
    /// folders of the primary files that have a list.
    pub(super) fn refuse_unused(&mut self, tree: &Tree, roots: &[PathBuf]) -> Vec<Problem> {
        let mut problems = Vec::new();
        for choice in self.0.iter_mut().filter(|choice| !choice.is_used) {
            let key = &choice.key;
            let exists = |root: &PathBuf| {
                choice
                    .file(tree, root)
                    .is_some_and(|it| tree.storage.is_file(&it).is_some())
            };
            let help = match choice.argument {
                None => "an `override` changes a group that is already there; leave the word out to add one".to_owned(),
                Some(_) if roots.iter().any(exists) => {
                    format!("to add it, write `+{key}=...`")
                }
                Some(_) => continue,
            };
            let message = format!("the group `{key}` is not in the defaults list");
            let mut problem = Problem::new(ProblemKind::UnknownKey, message);
            if choice.argument.is_none()
                && roots
                    .iter()
                    .any(|it| choice.origin.file().and_then(Path::parent) == Some(it))
            {
                problem = problem.note(
                    "if this file is a group's option, load the primary file and give GROUP=OPTION",
                );
            }
            problems.push(problem.at(&choice.origin).with_help(help));
            choice.is_used = true;
        }
        problems
    }
}

impl Choice {
    fn of_argument(argument: &Assignment, index: usize, limits: &Limits) -> Option<Self> {
        let (key, origin) = (argument.key.text(), &argument.value.origin);
        let text = argument.value.spelling()?;
        if argument.action == Action::Append || split_package(key).0.contains(['.', '[', '"', '\''])
        {
            return None;
        }
        // With a reference it would have to be resolved to see whether it names an option.
        if argument.adds && text.contains("${") {
            return None;
        }
        let mut reader = Reader::new(limits, false);
        let value = match argument.action {
            Action::Remove => Value::plain("", origin.clone()),
            _ if text.is_empty() => Value::text("", origin.clone()),
            _ if text.starts_with(['[', '{', '"', '\'']) => {
                inline::value(text, origin, &mut reader, &Trail::ROOT).ok()?
            }
            _ => argument.value.clone(),
        };
        Some(Self {
            key: key.trim_start_matches('/').to_owned(),
            options: Options::read(&value).ok()?,
            origin: argument.key.clone(),
            argument: Some(index),
            appends: argument.adds,
            is_used: false,
        })
    }

    /// The file of an option that it names.
    fn file(&self, tree: &Tree, root: &Path) -> Option<PathBuf> {
        let file = |name: &String| tree.option(root, split_package(&self.key).0, name);
        self.options.names().iter().find_map(file)
    }
}
