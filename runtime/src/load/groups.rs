//! Going through the config groups of a Hydra tree.

use std::collections::HashSet;

use hyperconf_core::origin::url;
use hyperconf_core::value::UNSET;
use hyperconf_core::{Problem, Setting};

use super::loader::Loader;
use super::source::Source;
use crate::hydra::{self, DefaultsLists};

/// Arguments, and the keys of the groups that the defaults lists then have.
type Choice = (Vec<String>, Vec<String>);

impl<T: Setting> Loader<T> {
    /// Lists of arguments that between them choose every option of every config group.
    ///
    /// The first chooses no more than it must. Each of the others adds one option to an earlier list.
    /// For a file with no groups, there is one empty list.
    ///
    /// ```no_run
    /// use hyperconf::{Config, Value};
    ///
    /// let loader = Value::loader().file("configs/train.yaml");
    /// for arguments in loader.group_choices() {
    ///     loader.clone().args(arguments).load()?;
    /// }
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn group_choices(&self) -> Vec<Vec<String>> {
        let lists = self.plan.clone().lists(T::SCHEMA);
        let (mut choices, mut seen) = (vec![self.completed(Vec::new())], HashSet::new());
        let mut unlisted = Vec::new();
        for file in self.plan.sources.iter().filter_map(Source::path) {
            unlisted.extend(
                hydra::groups(&self.storage(), T::SCHEMA, file)
                    .into_iter()
                    .rev()
                    .map(|it| it.0),
            );
        }
        let mut next = 0;
        loop {
            // A group that no list has is added with `+`, once all the lists have been seen.
            let is_unseen = |group: &String| {
                !seen.iter().any(|it: &String| {
                    it.split('@').next().and_then(|it| it.rsplit("../").next()) == Some(group)
                })
            };
            let (arguments, keys, sign) = match choices.get(next).cloned() {
                Some((arguments, keys)) => (arguments, keys, ""),
                None => match std::iter::from_fn(|| unlisted.pop()).find(is_unseen) {
                    Some(group) => (choices[0].0.clone(), vec![group], "+"),
                    None => return choices.into_iter().map(|it| it.0).collect(),
                },
            };
            next += usize::from(sign.is_empty());
            // No argument can name a group that is listed through `..`.
            for key in keys
                .into_iter()
                .filter(|it| seen.insert(it.clone()) && !it.contains("../"))
            {
                // With no listing, the load that leaves the group open says why.
                for option in self
                    .options_in(&lists, &key)
                    .unwrap_or_else(|_| vec![UNSET.to_owned()])
                {
                    choices.push(
                        self.completed([&arguments[..], &[choosing(sign, &key, &option)]].concat()),
                    );
                }
            }
        }
    }

    /// Adds the first option of each group that needs one.
    fn completed(&self, mut arguments: Vec<String>) -> Choice {
        loop {
            let lists = self.clone().args(&arguments).plan.lists(T::SCHEMA);
            let first = |key: &String| {
                Some(choosing(
                    "",
                    key,
                    self.options_in(&lists, key).ok()?.first()?,
                ))
            };
            match lists
                .open_keys
                .iter()
                .filter_map(first)
                .find(|it| !arguments.contains(it))
            {
                Some(argument) => arguments.push(argument),
                None => {
                    return (
                        arguments,
                        lists.chosen.into_iter().rev().map(|it| it.0).collect(),
                    );
                }
            }
        }
    }

    pub(super) fn options_in(
        &self,
        lists: &DefaultsLists,
        key: &str,
    ) -> Result<Vec<String>, Problem> {
        let primaries = self.plan.sources.iter().filter_map(Source::path);
        primaries
            .map(|primary| lists.tree.options(url::parent(primary), key))
            .find(|options| !options.as_ref().is_ok_and(Vec::is_empty))
            .unwrap_or(Ok(Vec::new()))
    }
}

fn choosing(sign: &str, key: &str, option: &str) -> String {
    match option != "null"
        && option
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    {
        true => format!("{sign}{key}={option}"),
        false => format!("{sign}{key}='{}'", option.replace('\'', "''")),
    }
}
