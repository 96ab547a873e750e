//! Defaults lists: which files they name, and where in the config each goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::merge::{Change, Context, History, Layer, LayerKind, References, Resolver};
use hyperconf_core::origin::url;
use hyperconf_core::pipeline::Pipeline;
use hyperconf_core::value::python;
use hyperconf_core::{
    ErrorExt, Key, Origin, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt, suggest,
};

use super::choices::Choices;
use super::entry::{self, Entry, Include, place_package};
use super::settings::{self, Settings};
use super::tree::Tree;
use super::{DEFAULTS, HYDRA, SEARCH_PATH};
use crate::files::Storage;

/// Where a file stands in a tree of configs.
#[derive(Clone)]
pub(crate) struct Place {
    /// The folder of the tree's primary file.
    pub root: PathBuf,
    /// The folder below it that holds the file, as `server/db`.
    pub group: String,
    /// The keys that the file's settings go under.
    pub package: Vec<String>,
}

impl Place {
    /// The place of the file that the user named. As in Hydra, one in a subfolder of its `tree` has that for its package.
    pub fn of_primary(source: &Origin, tree: &Tree) -> Result<Self, Problem> {
        let file = source.file().unwrap_or("".as_ref());
        let group = tree.group_of(file);
        let header = entry::header(source)?.unwrap_or_else(|| group.clone());
        Ok(Self {
            root: tree.root_of(file).to_owned(),
            package: place_package(&[], &header, &group, ""),
            group,
        })
    }
}

/// The files that one entry of a defaults list stands for.
pub(crate) struct Chosen {
    pub files: Vec<PathBuf>,
    /// Where they were chosen.
    pub origin: Origin,
    /// Whether it is a group with one option, and not a list of them.
    is_single: bool,
}

/// The state of the defaults lists of one load.
pub(crate) struct DefaultsLists {
    pub tree: Tree,
    /// The program's own. `None` if references are only text.
    pub resolvers: Option<Vec<(String, Resolver)>>,
    /// The value of an argument `hydra.searchpath`, which replaces that of a file.
    pub search_path: Option<Value>,
    /// The keys of the groups that were left without an option.
    pub open_keys: Vec<String>,
    /// If this is `Some`, a group that needs an option is only noted here, and the load goes on without it.
    pub open_groups: Option<Vec<Problem>>,
    pub choices: Choices,
    /// Each group that has been given its options, with the name of the one, or a list, or null.
    pub chosen: Vec<(String, Value)>,
    /// The folders of the primary files that have a list.
    roots: Vec<PathBuf>,
    /// For each group and package below the current primary file: its option, and where it is listed.
    listed: Vec<(Place, PathBuf, Origin)>,
}

impl DefaultsLists {
    pub fn new(storage: Arc<Storage>, choices: Choices) -> Self {
        Self {
            tree: Tree::new(storage),
            resolvers: None,
            search_path: None,
            open_keys: Vec::new(),
            open_groups: None,
            choices,
            chosen: Vec::new(),
            roots: Vec::new(),
            listed: Vec::new(),
        }
    }

    pub fn start_primary(&mut self) {
        self.listed.clear();
    }

    /// Takes `hydra.searchpath` out of a primary file, and looks for options there too.
    pub fn take_search_path(
        &mut self,
        primary: &mut Value,
        context: &Context,
    ) -> Result<(), Problem> {
        let node = primary.as_map_mut().and_then(|it| it.get_mut(HYDRA));
        let own = node.and_then(|it| it.take_key(SEARCH_PATH));
        let Some(list) = self.search_path.take().or(own).filter(|it| !it.is_null()) else {
            return Ok(());
        };
        let refusal =
            || Problem::invalid("`hydra.searchpath` must be a list of paths").at(&list.origin);
        for entry in list.as_list().ok_or_else(refusal)? {
            let text =
                self.resolved(entry.as_str().ok_or_else(refusal)?, &entry.origin, context)?;
            self.tree
                .add(&text, &entry.origin)
                .into_iter()
                .for_each(|it| context.warn(it));
        }
        Ok(())
    }

    /// `text` without its references, which read the options that have been chosen.
    fn resolved(&self, text: &str, origin: &Origin, context: &Context) -> Result<String, Problem> {
        if !text.contains("${") {
            return Ok(text.to_owned());
        }
        // Without a resolver, a reference reads only the choices, which is a part of composing.
        let resolvers = self
            .resolvers
            .clone()
            .or_else(|| (!text.contains(':')).then(Vec::new));
        let resolvers = resolvers.ok_or_else(|| {
            Problem::unsupported("this needs a resolver, and references are switched off")
                .at(origin)
        })?;
        let change = Change::set(
            Value::text(text, origin.clone()),
            Layer::new(1, LayerKind::File),
        );
        let changes = vec![change.under(Key::text(DEFAULTS, origin.clone()))];
        let (base, context) = (Some(self.chosen.iter().cloned().collect()), context.trial());
        let mut pipeline = Pipeline::new(&context, History { base, changes });
        pipeline.merger.references = Some(References::new(resolvers));
        match pipeline.run::<Value>(&Trail::ROOT) {
            Ok((value, _)) => Ok(python::str(value[DEFAULTS].view())),
            Err(error) => {
                let problem = error.into_problems().remove(0);
                // The usual help would offer the key that the text is merged under.
                let help = "here a reference reads the option of another group";
                Err(if problem.help().is_some_and(|it| it.contains(DEFAULTS)) {
                    problem.with_help(help)
                } else {
                    problem
                })
            }
        }
    }

    /// Whether the entry must wait for the others of its list, since it refers to their options.
    pub fn waits(&self, entry: &Include, place: &Place) -> bool {
        let chosen = entry
            .is_group
            .then(|| self.choices.peek(&entry.key_in(place)))
            .flatten();
        chosen.unwrap_or(&entry.options).has_reference()
    }

    /// Whether an argument may add a group, even to a file with no list.
    pub fn may_append(&self) -> bool {
        self.choices.may_append()
    }

    /// The entries of `list` that bring settings, with `_self_` last if it is not written.
    ///
    /// An `override` changes what comes before it, so the caller must go through them from the end.
    pub fn entries(
        &mut self,
        list: Option<&Value>,
        place: &Place,
        is_primary: bool,
        settings: &mut Settings,
    ) -> Result<Vec<Entry>, Problem> {
        let mut entries = Vec::new();
        for item in list.map_or(&[][..], Value::items) {
            entries.push(Entry::read(item)?);
        }
        if !entries.iter().any(|entry| matches!(entry, Entry::Own)) {
            entries.push(Entry::Own);
        }
        if is_primary {
            self.roots.extend(list.map(|_| place.root.clone()));
            self.choices
                .append(&self.tree, &place.root, list.is_some(), &mut |added| {
                    let is_same = |other: &Include| {
                        other.is_group
                            && !other.is_override
                            && other.key_in(place) == added.key_in(place)
                    };
                    let is_new = !entries
                        .iter()
                        .any(|entry| matches!(entry, Entry::Include(other) if is_same(other)));
                    entries.extend(is_new.then_some(Entry::Include(added)));
                    is_new
                })?;
        }
        entries.reverse();
        entries.retain(|entry| {
            let Entry::Include(it) = entry else {
                return true;
            };
            let group = it.group_in(place);
            if settings::part(&group).is_some() {
                it.options
                    .names()
                    .iter()
                    .for_each(|name| settings.add_plugin(&group, name, &it.origin));
                return false;
            } else if it.is_override {
                self.choices.add_override(it.key_in(place), it);
            }
            !it.is_override
        });
        entries.reverse();
        Ok(entries)
    }

    /// Finds the files of the options that `entry` has, or that an argument or an `override` gave it.
    pub fn choose(
        &mut self,
        entry: &Include,
        place: &Place,
        context: &Context,
    ) -> Result<Chosen, Problem> {
        let (key, group) = (entry.key_in(place), entry.group_in(place));
        let chosen = entry.is_group.then(|| self.choices.take(&key)).flatten();
        let mut options = chosen.unwrap_or_else(|| entry.options.clone());
        for name in options.names.iter_mut().flatten() {
            *name = self.resolved(name, &options.origin, context)?;
        }
        if options.names.is_none() {
            let problem = Problem::new(
                ProblemKind::Missing,
                format!("the group `{key}` needs an option"),
            );
            self.open_keys.push(key.clone());
            let problem = self
                .tree
                .explain(problem.at(&options.origin), &place.root, &group)
                .with_help(format!("pass `{key}=OPTION`"))
                .for_launch();
            match &mut self.open_groups {
                Some(open) => open.push(problem),
                None => return Err(problem),
            }
        }
        if entry.is_group {
            let names = Vec::from_iter(options.names().iter().cloned().map(Value::from));
            let value = if options.is_list {
                names.into()
            } else {
                names.first().into()
            };
            self.chosen.push((key, value));
        }
        let mut files = Vec::new();
        for name in options.names() {
            match self.tree.option(&place.root, &group, name) {
                Some(file) => files.push(file),
                // `optional` allows for a missing file, but not for a typo in an argument.
                None if entry.is_optional && options.origin.argument().is_none() => {}
                None => {
                    return Err(no_such_option(
                        &self.tree,
                        &place.root,
                        &group,
                        name,
                        &options.origin,
                    ));
                }
            }
        }
        Ok(Chosen {
            files,
            origin: options.origin.clone(),
            is_single: entry.is_group && !options.is_list,
        })
    }

    /// Notes that `entry` has put `file` at `place`. A second option for that place is refused:
    /// the two would be merged, where one was meant to replace the other.
    pub fn record(
        &mut self,
        entry: &Include,
        chosen: &Chosen,
        file: &Path,
        place: Place,
    ) -> Result<(), Problem> {
        if !chosen.is_single {
            return Ok(());
        }
        let is_here = |it: &Place| it.group == place.group && it.package == place.package;
        if let Some((_, other, later)) = self.listed.iter().rfind(|it| is_here(&it.0))
            && other != file
        {
            let message = format!("the group `{}` is listed twice", place.group);
            return Err(Problem::new(ProblemKind::DuplicateKey, message)
                .at(later)
                .note_at("it is first listed", &entry.origin)
                .with_help("to change its option, write `override` before it"));
        }
        self.listed
            .push((place, file.to_owned(), entry.origin.clone()));
        Ok(())
    }

    /// The problems with choices for groups that no list has, and with groups that have no choice.
    pub fn finish(&mut self) -> Vec<Problem> {
        let mut problems = self.choices.refuse_unused(&self.tree, &self.roots);
        problems.append(&mut self.open_groups.take().unwrap_or_default());
        problems
    }
}

impl Include {
    /// The place of one of its options, whose text is `source`. The entry is in a list at `place`.
    pub fn place_of(&self, file: &Path, source: &Origin, place: &Place) -> Result<Place, Problem> {
        let option = file.file_stem().unwrap_or_default().to_string_lossy();
        let (root, group) = (place.root.clone(), self.group_in(place));
        let package = match entry::header(source)? {
            Some(header) if self.package.is_none() && header != "_group_" => {
                place_package(&[], &header, &group, &option)
            }
            _ => self.package_in(place, &option),
        };
        Ok(Place {
            root,
            group,
            package,
        })
    }

    /// Its group's folder below the root, in a list at `place`.
    fn group_in(&self, place: &Place) -> String {
        let above = if self.group.starts_with('/') {
            ""
        } else {
            &place.group
        };
        let path = format!("{above}/{}", self.group);
        Vec::from_iter(path.split('/').filter(|part| !part.is_empty())).join("/")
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

fn no_such_option(tree: &Tree, root: &Path, group: &str, name: &str, origin: &Origin) -> Problem {
    let message = match group {
        "" => format!("there is no config `{name}` beside the primary file"),
        _ => format!("the group `{group}` has no option `{name}`"),
    };
    let in_subfolder = |(folder, options): (String, Vec<String>)| {
        let subfolder = folder.strip_prefix(group)?.strip_prefix('/')?;
        options
            .iter()
            .any(|option| option == name)
            .then(|| format!("did you mean `{subfolder}/{name}`?"))
    };
    // To list a bucket's whole tree would take many requests.
    let folders = url::split(root)
        .is_none()
        .then(|| tree.folders_with_options(root));
    let below = folders.into_iter().flatten().find_map(in_subfolder);
    let help = match suggest::did_you_mean(name, &suggest::borrowed(&tree.options(root, group).unwrap_or_default())) {
        _ if name.contains(',') => Some("write `[a,b]` to use several, or `--multirun` to try each".to_owned()),
        _ if below.is_some() => below,
        None if origin.file().is_some() => {
            Some("files are looked for beside the primary one and along `hydra.searchpath`; a `ConfigStore` is not supported".to_owned())
        }
        near => near,
    };
    tree.explain(
        Problem::new(ProblemKind::Missing, message).at(origin),
        root,
        group,
    )
    .maybe_help(help)
}
