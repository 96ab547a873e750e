//! Going through the config groups of a Hydra tree.

use std::path::Path;

use hyperconf_core::origin::url;
use hyperconf_core::value::UNSET;
use hyperconf_core::{Problem, ProblemExt, ProblemKind, Setting};

use super::loader::Loader;
use super::source::{Kind, Source};
use crate::hydra::{self, DefaultsLists};

/// Arguments, and the keys of the groups that the defaults lists then have.
type Choice = (Vec<String>, Vec<String>);

/// All that a tree offers.
#[derive(Default)]
pub(crate) struct Survey {
    choices: Vec<Choice>,
    /// Each folder that has options, with those. A subfolder that no list names is among the options of the group above it.
    pub groups: Vec<(String, Vec<String>)>,
    /// Each such subfolder, and its group.
    pub subfolders: Vec<(String, String)>,
}

/// A group, and how to choose one of its options.
struct Way {
    key: String,
    /// The arguments that bring it into a list.
    arguments: Vec<String>,
    sign: &'static str,
}

impl Way {
    fn group(&self) -> &str {
        let group = self.key.split('@').next().unwrap_or_default();
        group.rsplit("../").next().unwrap_or_default()
    }
}

impl<T: Setting> Loader<T> {
    /// Looks for configs and groups in this folder too, as Hydra's `--config-dir` does.
    pub fn config_dir(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        if !self.storage().may_be_folder(&folder) {
            let message = format!("there is no folder `{}`", url::shown(&folder).display());
            self.plan.sources.push(Source(Kind::Failed(
                Problem::new(ProblemKind::Io, message).into(),
            )));
        } else if !self.plan.config_dirs.contains(&folder) {
            self.plan.config_dirs.push(folder);
        }
        self
    }

    /// Adds the config `name` of the Hydra tree in `folder`, as Hydra's `--config-path` and `--config-name` do.
    ///
    /// The name needs no extension, and may be in a subfolder. It is also looked for in each earlier [`config_dir`](Self::config_dir).
    ///
    /// ```no_run
    /// use hyperconf::{Config, Value};
    ///
    /// let config = Value::loader().config_name("configs", "train").load()?;
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn config_name(mut self, folder: impl AsRef<Path>, name: &str) -> Self {
        let (root, storage) = (folder.as_ref(), self.storage());
        let folders = [&[root.to_owned()], &self.plan.config_dirs[..]].concat();
        let Some(file) = folders
            .iter()
            .find_map(|folder| hydra::option(&storage, folder, name))
        else {
            let message = format!(
                "there is no config `{name}` in `{}`",
                url::shown(root).display()
            );
            self.plan.sources.push(Source(Kind::Failed(
                Problem::new(ProblemKind::Io, message).into(),
            )));
            return self;
        };
        self.plan.tree_root = Some((file.clone(), root.to_owned()));
        self.file(file)
    }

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
        self.survey()
            .choices
            .into_iter()
            .map(|(arguments, _)| arguments)
            .collect()
    }

    pub(crate) fn survey(&self) -> Survey {
        let (lists, storage) = (self.plan.clone().lists(T::SCHEMA), self.storage());
        let primaries = self
            .plan
            .sources
            .iter()
            .filter_map(Source::path)
            .filter(|file| hydra::is_primary(&storage, T::SCHEMA, file));
        let mut folders = Vec::from_iter(
            primaries.flat_map(|file| lists.tree.folders_with_options(lists.tree.root_of(file))),
        )
        .into_iter();
        let mut survey = Survey {
            choices: vec![self.completed(Vec::new())],
            ..Survey::default()
        };
        let (mut ways, mut next) = (Vec::<Way>::new(), 0);
        let follow = |way: &Way, options: &[String]| {
            // No argument can name a group that is listed through `..`.
            let options = options.iter().filter(|_| !way.key.contains("../"));
            Vec::from_iter(options.map(|option| {
                self.completed(
                    [&way.arguments[..], &[choosing(way.sign, &way.key, option)]].concat(),
                )
            }))
        };
        loop {
            while let Some((arguments, keys)) = survey.choices.get(next).cloned() {
                next += 1;
                for key in keys {
                    if ways.iter().all(|way| way.key != key) {
                        // With no listing, the load that leaves the group open says why.
                        let options = self
                            .options_in(&lists, &key)
                            .unwrap_or_else(|_| vec![UNSET.to_owned()]);
                        let way = Way {
                            key,
                            arguments: arguments.clone(),
                            sign: "",
                        };
                        survey.choices.append(&mut follow(&way, &options));
                        ways.push(way);
                    }
                }
            }
            // The folders that no list names come last, once all the lists have been seen.
            let Some((folder, options)) = folders.next() else {
                return survey;
            };
            let above = ways
                .iter()
                .map(Way::group)
                .filter(|group| Path::new(&folder).starts_with(group));
            match above.max_by_key(|group| group.len()).map(str::to_owned) {
                Some(group) if group == folder => survey.groups.push((folder, options)),
                Some(group) => {
                    let options = Vec::from_iter(
                        options
                            .iter()
                            .map(|option| format!("{}/{option}", &folder[group.len() + 1..])),
                    );
                    survey.choices.extend(
                        ways.iter()
                            .filter(|way| way.group() == group)
                            .flat_map(|way| follow(way, &options)),
                    );
                    match survey.groups.iter_mut().find(|(known, _)| *known == group) {
                        Some((_, known)) => known.extend(options),
                        None => survey.groups.push((group.clone(), options)),
                    }
                    survey.subfolders.push((folder, group));
                }
                None => {
                    let way = Way {
                        key: folder.clone(),
                        arguments: survey.choices[0].0.clone(),
                        sign: "+",
                    };
                    let unknown = [UNSET.to_owned()];
                    survey.choices.append(&mut follow(
                        &way,
                        if options.is_empty() {
                            &unknown
                        } else {
                            &options
                        },
                    ));
                    ways.push(way);
                    survey.groups.push((folder, options));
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
            .map(|primary| lists.tree.options(lists.tree.root_of(primary), key))
            .find(|options| !options.as_ref().is_ok_and(Vec::is_empty))
            .unwrap_or(Ok(Vec::new()))
    }
}

fn choosing(sign: &str, key: &str, option: &str) -> String {
    match option != "null"
        && option
            .chars()
            .all(|c| c.is_alphanumeric() || "_-./".contains(c))
    {
        true => format!("{sign}{key}={option}"),
        false => format!("{sign}{key}='{}'", option.replace('\'', "''")),
    }
}
