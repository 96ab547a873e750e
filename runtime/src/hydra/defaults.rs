//! Defaults lists: which files they name, and where in the config each goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::origin::url;
use hyperconf_core::{Origin, Problem, ProblemKind, Value, suggest};

use super::choices::Choices;
use super::entry::{self, Entry, Include, Options, place_package};
use super::groups;
use super::settings::{self, Settings};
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
    /// The place of the file that the user named, which is in the folder `root`.
    pub fn of_primary(source: &Origin, root: &Path) -> Result<Self, Problem> {
        let header = entry::header(source)?.unwrap_or_default();
        Ok(Self {
            root: root.to_owned(),
            group: String::new(),
            package: place_package(&[], &header, "", ""),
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
    storage: Arc<Storage>,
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
            storage,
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
            for added in self
                .choices
                .appended(&self.storage, &place.root, list.is_some())
            {
                let is_same = |it: &Include| {
                    it.is_group && !it.is_override && it.key_in(place) == added.key_in(place)
                };
                if !entries
                    .iter()
                    .any(|entry| matches!(entry, Entry::Include(it) if is_same(it)))
                {
                    entries.push(Entry::Include(added));
                }
            }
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
    pub fn choose(&mut self, entry: &Include, place: &Place) -> Result<Chosen, Problem> {
        let (key, group) = (entry.key_in(place), entry.group_in(place));
        let chosen = entry.is_group.then(|| self.choices.take(&key)).flatten();
        let (options, folder) = (
            chosen.as_ref().unwrap_or(&entry.options),
            place.root.join(&group),
        );
        if options.names.is_none() {
            let problem = Problem::new(
                ProblemKind::Missing,
                format!("the group `{key}` needs an option"),
            );
            let problem = with_options(
                problem.at(&options.origin),
                &folder,
                &groups::options(&self.storage, &folder),
            );
            let problem = problem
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
            match groups::option(&self.storage, &folder, name) {
                Some(file) => files.push(file),
                // `optional` allows for a missing file, but not for a typo in an argument.
                None if entry.is_optional && options.origin.argument().is_none() => {}
                None => {
                    return Err(no_such_option(
                        &self.storage,
                        &group,
                        name,
                        options,
                        &folder,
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
        let mut problems = self.choices.refuse_unused(&self.storage, &self.roots);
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

fn no_such_option(
    storage: &Storage,
    group: &str,
    name: &str,
    options: &Options,
    folder: &Path,
) -> Problem {
    let message = match group {
        "" => format!("there is no config `{name}` beside the primary file"),
        _ => format!("the group `{group}` has no option `{name}`"),
    };
    let known = groups::options(storage, folder);
    let help = match suggest::did_you_mean(name, &suggest::borrowed(&known)) {
        _ if name.contains(',') => {
            Some("write `[a,b]` to use several, or `--multirun` to try each".to_owned())
        }
        None if options.origin.file().is_some() => {
            Some("only files are looked for; a `ConfigStore` is not supported".to_owned())
        }
        near => near,
    };
    let problem = Problem::new(ProblemKind::Missing, message);
    with_options(problem.at(&options.origin), folder, &known).maybe_help(help)
}

fn with_options(problem: Problem, folder: &Path, known: &[String]) -> Problem {
    match known {
        // A web server lists no folders.
        [] if url::split(folder).is_some_and(|it| it.0 == "https") => problem,
        [] => problem.note(format!("`{}` holds no configs", folder.display())),
        known => problem.note(format!(
            "it can be {}",
            suggest::choices(&suggest::borrowed(known))
        )),
    }
}
