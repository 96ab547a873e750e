//! Where options are looked for: beside the primary file, and then along `hydra.searchpath`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hyperconf_core::origin::url;
use hyperconf_core::{Origin, Problem, ProblemExt, ProblemKind, sort, suggest};

use super::groups;
use crate::files::{Entry, Storage};

pub(crate) struct Tree {
    pub(super) storage: Arc<Storage>,
    /// The folders that `Loader::package` gave, with their names.
    pub packages: Vec<(String, PathBuf)>,
    pub search_path: Vec<PathBuf>,
    /// A primary file that is not in the top folder of its tree, and that folder.
    pub root: Option<(PathBuf, PathBuf)>,
    /// Why some entries of the search path lead nowhere.
    gaps: Vec<String>,
}

impl Tree {
    pub fn new(storage: Arc<Storage>) -> Self {
        Self {
            storage,
            packages: Vec::new(),
            search_path: Vec::new(),
            root: None,
            gaps: Vec::new(),
        }
    }

    /// The top folder of the tree that has this `primary` file.
    pub fn root_of<'a>(&'a self, primary: &'a Path) -> &'a Path {
        let named = self.root.as_ref().filter(|(file, _)| file == primary);
        named.map_or_else(|| url::parent(primary), |(_, root)| root)
    }

    /// The folder of a `primary` file below the top of its tree, as `server/db`.
    pub fn group_of(&self, primary: &Path) -> String {
        let mut below = self
            .folders(self.root_of(primary), "")
            .filter_map(|top| url::parent(primary).strip_prefix(top).ok());
        Vec::from_iter(
            below
                .next()
                .into_iter()
                .flatten()
                .map(|part| part.to_string_lossy()),
        )
        .join("/")
    }

    /// Each folder that has options, with those, sorted.
    pub fn folders_with_options(&self, root: &Path) -> Vec<(String, Vec<String>)> {
        let mut found = Vec::new();
        for top in self.folders(root, "") {
            groups::add_groups(&self.storage, &top, "", &mut found);
        }
        sort::by(&mut found, &Ord::cmp);
        found.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1.extend(Vec::from_iter(
                later
                    .1
                    .iter()
                    .filter(|name| is_same && !earlier.1.contains(name))
                    .cloned(),
            ));
            is_same
        });
        found
    }

    /// Adds an entry of `hydra.searchpath`. As in Hydra, one that leads nowhere is only a warning.
    pub(super) fn add(&mut self, entry: &str, origin: &Origin) -> Option<Problem> {
        let (folder, help) = match entry.split_once("://") {
            Some(("file", path)) => (
                Some(path.into()),
                "it is no folder; a relative one starts in the working directory".into(),
            ),
            Some(("pkg", name)) => {
                let first = name.split(['.', '/']).next().unwrap_or(name);
                (
                    self.package(name),
                    format!(
                        "give its folder with `Loader::package`, or as `--package {first}=FOLDER`"
                    ),
                )
            }
            _ => (Some(entry.into()), "it is no folder".to_owned()),
        };
        if let Some(folder) = folder.filter(|it: &PathBuf| self.storage.may_be_folder(it)) {
            self.search_path.push(folder);
            return None;
        }
        self.gaps.push(format!(
            "`{entry}` of the search path is not available: {help}"
        ));
        let problem = Problem::new(
            ProblemKind::Ignored,
            format!("`{entry}` of the search path is not available"),
        );
        Some(problem.at(origin).with_help(help))
    }

    /// The folder of `a.b.c`, from the longest part of that name which has been given one.
    fn package(&self, name: &str) -> Option<PathBuf> {
        let name = name.replace('/', ".") + ".";
        let below = self.packages.iter().filter_map(|(known, folder)| {
            Some((name.strip_prefix(known)?.strip_prefix('.')?, folder))
        });
        let (rest, folder) = below.rev().min_by_key(|(rest, _)| rest.len())?;
        Some(folder.join(rest.replace('.', "/")))
    }

    fn folders<'a>(&'a self, root: &'a Path, group: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
        [root]
            .into_iter()
            .chain(self.search_path.iter().map(PathBuf::as_path))
            .map(move |it| it.join(group))
    }

    /// The file of one option. `root` is the folder of the primary file.
    pub(super) fn option(&self, root: &Path, group: &str, name: &str) -> Option<PathBuf> {
        self.folders(root, group)
            .find_map(|folder| groups::option(&self.storage, &folder, name))
    }

    /// Whether the option `name` is in the listing of `group`. A server does not hear of a name that is not.
    pub(super) fn lists(&self, root: &Path, group: &str, name: &str) -> Result<bool, Problem> {
        let first = name.split('/').next().unwrap_or(name);
        for folder in self.folders(root, group) {
            let is_named = |entry: &Entry| {
                [entry.path.file_name(), entry.path.file_stem()].contains(&Some(first.as_ref()))
            };
            let may_have = url::split(&folder).is_none()
                || self.storage.contents(&folder)?.iter().any(is_named);
            if may_have && groups::option(&self.storage, &folder, name).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The names of a group's options, sorted. `key` may end in `@package`.
    pub fn options(&self, root: &Path, key: &str) -> Result<Vec<String>, Problem> {
        let group = super::entry::split_package(key).0.trim_start_matches('/');
        let mut names = Vec::new();
        for folder in self.folders(root, group) {
            names.append(&mut groups::options(&self.storage, &folder)?);
        }
        sort::by(&mut names, &Ord::cmp);
        names.dedup();
        Ok(names)
    }

    /// Adds to `problem` which options the group has, and where they were looked for.
    pub(super) fn explain(&self, mut problem: Problem, root: &Path, group: &str) -> Problem {
        let folder = root.join(group);
        problem = match self.options(root, group).as_deref() {
            Err(unlisted) => problem.note(unlisted.message()),
            Ok([]) => problem.note(format!(
                "`{}` holds no configs",
                url::shown(&folder).display()
            )),
            Ok(known) => problem.note(format!(
                "it can be {}",
                suggest::choices(&suggest::borrowed(known))
            )),
        };
        for folder in &self.search_path {
            problem = problem.note(format!(
                "`{}` of the search path was searched too",
                url::shown(folder).display()
            ));
        }
        self.gaps.iter().fold(problem, Problem::note)
    }
}
