//! Which option each group gets: from arguments, and from `override` entries.

use std::path::{Path, PathBuf};

use hyperconf_core::format::inline;
use hyperconf_core::merge::Action;
use hyperconf_core::origin::credential;
use hyperconf_core::{
    Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Schema, Trail, Value,
    ValueExt, View,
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
    /// Whether its key or its value shows that it is a value. A server is never asked for a file of that name.
    is_private: bool,
    /// Whether it has become an entry of the list, which an `override` can then change.
    is_entry: bool,
    is_used: bool,
}

/// The choices so far. Of those for one group, the first counts.
#[derive(Default)]
pub(crate) struct Choices(Vec<Choice>);

impl Choices {
    /// Takes each argument that has the form of a choice.
    pub fn new(arguments: &[Assignment], schema: &'static Schema, limits: &Limits) -> Self {
        let mut choices = Vec::new();
        for index in (0..arguments.len())
            .rev()
            .filter(|&index| !arguments[index].is_parsed)
        {
            choices.extend(Choice::of_argument(
                &arguments[index],
                index,
                schema,
                limits,
            ));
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
            is_private: false,
            is_entry: false,
            is_used: false,
        });
    }

    /// The options chosen for the group with this `key`, if any were.
    pub(super) fn take(&mut self, key: &str) -> Option<Options> {
        let mut first = None;
        for choice in self
            .0
            .iter_mut()
            .filter(|choice| choice.key == key && !choice.is_entry)
        {
            choice.is_used = true;
            first = first.or(Some(&choice.options));
        }
        first.cloned()
    }

    /// As [`take`](Self::take), without counting the choice as used.
    pub(super) fn peek(&self, key: &str) -> Option<&Options> {
        Some(
            &self
                .0
                .iter()
                .find(|choice| choice.key == key && !choice.is_entry)?
                .options,
        )
    }

    pub(super) fn may_append(&self) -> bool {
        self.0.iter().any(|choice| choice.appends)
    }

    /// Offers `add` the entry that each `+group=option` stands for in a primary file in `root`. It says whether it took it.
    pub(super) fn append(
        &mut self,
        tree: &Tree,
        root: &Path,
        has_list: bool,
        add: &mut dyn FnMut(Include) -> bool,
    ) -> Result<(), Problem> {
        for choice in self
            .0
            .iter_mut()
            .rev()
            .filter(|choice| choice.appends && !choice.is_used)
        {
            if !choice.adds_group(tree, root, has_list)? {
                continue;
            }
            let (group, package) = split_package(&choice.key);
            choice.is_entry = add(Include {
                group: group.to_owned(),
                package: package.map(str::to_owned),
                options: choice.options.clone(),
                is_group: true,
                is_optional: false,
                is_override: false,
                origin: choice.origin.clone(),
            });
            choice.is_used = choice.is_entry;
        }
        Ok(())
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
            let exists = |root: &PathBuf| choice.is_listed(tree, root).unwrap_or(false);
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
    fn of_argument(
        argument: &Assignment,
        index: usize,
        schema: &'static Schema,
        limits: &Limits,
    ) -> Option<Self> {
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
            is_private: argument.adds && is_value(argument, schema),
            is_entry: false,
            is_used: false,
        })
    }

    /// Whether the listing of its group has an option that it names.
    fn is_listed(&self, tree: &Tree, root: &Path) -> Result<bool, Problem> {
        for name in self.options.names() {
            if tree.lists(root, split_package(&self.key).0, name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether this `+key=value` adds a group. Beside a file with no defaults list, a folder is one only if it has the option.
    fn adds_group(&self, tree: &Tree, root: &Path, has_list: bool) -> Result<bool, Problem> {
        let unlisted = match self.is_listed(tree, root) {
            Ok(is_listed) => {
                return Ok(is_listed || (has_list && !tree.options(root, &self.key)?.is_empty()));
            }
            Err(_) if self.is_private => return Ok(false),
            Err(unlisted) => unlisted,
        };
        let key = &self.key;
        let file = |name: &String| tree.option(root, split_package(key).0, name);
        match self
            .options
            .names()
            .iter()
            .find_map(file)
            .map(|file| tree.storage.is_file(&file))
        {
            Some(None) => Err(Problem::new(
                ProblemKind::Io,
                format!("`{key}` may be a group or a value, and the server does not tell"),
            )
            .at(&self.origin)
            .note(unlisted.message())
            .with_help(format!("for a value, write `++{key}=...`"))),
            found => Ok(found.is_some()),
        }
    }
}

/// Whether `+key=value` can be seen to set a value, with no look at the files.
fn is_value(argument: &Assignment, schema: &'static Schema) -> bool {
    let (key, text) = (
        argument.key.text(),
        argument.value.spelling().unwrap_or_default(),
    );
    let is_scalar = |schema: &'static Schema| {
        schema.is_secret()
            || (schema.children().is_empty()
                && !schema.core().is_untyped()
                && !matches!(schema.core(), Schema::Map { .. }))
    };
    argument.text().starts_with("++")
        || !matches!(View::of_argument(text), View::Text(_))
        || !text
            .chars()
            .all(|c| c.is_alphanumeric() || "_-./[],".contains(c))
        || schema.at(&argument.path).is_some_and(is_scalar)
        || credential::is_credential(&key.replace('-', "_"), text)
        || credential::is_in(text)
}
