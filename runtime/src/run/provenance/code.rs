//! The code of one start: the binary, its sources if they are known, and the state of the repository.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use hyperconf_core::merge::Environment;
use hyperconf_core::{Problem, ProblemExt, Result, Value, ValueExt};

use super::binary::{self, LOCK};
use super::git::Repository;
use super::patch::{LARGEST_FILE, Patch, SECRET};
use super::{hash_file, private};
use crate::atomic_write::write_atomically;
use crate::run::mask::Mask;

/// The key in a record, and the folder of the files that a run's starts or a sweep's points share.
pub(crate) const KEY: &str = "code";
const MOST_NAMES: usize = 1000;

/// What tells one start's code from another's.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Identity {
    binary: String,
    /// Only if the binary is known to be built from them.
    sources: Option<String>,
    /// The commit, with a `+` for changes, if the sources are known to be from that.
    pub commit: Option<String>,
}

impl Identity {
    pub fn of(code: &Value) -> Option<Self> {
        let commit = code["commit"]
            .as_str()
            .filter(|_| code["is_built_from_tree"] == true);
        let mark = if code["is_dirty"] == true { "+" } else { "" };
        Some(Self {
            binary: code["binary"].as_str()?.to_owned(),
            sources: code["sources"].as_str().map(str::to_owned),
            commit: commit.and_then(|commit| Some(commit.get(..7)?.to_owned() + mark)),
        })
    }

    pub fn is(&self, other: &Self) -> bool {
        self.binary == other.binary || (self.sources.is_some() && self.sources == other.sources)
    }

    pub fn short_hash(&self) -> String {
        self.sources
            .as_ref()
            .unwrap_or(&self.binary)
            .chars()
            .take(7)
            .collect()
    }
}

pub(crate) struct Code {
    pub record: Value,
    /// The patch and `Cargo.lock`, each under the name that the record has for it.
    files: Vec<(String, Vec<u8>)>,
    /// The commit of the working directory, and whether tracked files differ from it.
    pub checked_out: Option<(String, bool)>,
    pub warning: Option<Problem>,
    pub(super) repository: Option<Repository>,
    /// Whether Cargo lists one of the binary's sources in that repository.
    pub(super) is_listed: bool,
}

impl Code {
    /// The `mask` knows the secrets of the config. Without it there is no patch.
    pub fn here(mask: Option<&Mask>) -> Self {
        Environment::Process.learn_credentials();
        std::thread::scope(|scope| {
            // If there is no thread to spare, the record's own call does the work.
            let _ = std::thread::Builder::new().spawn_scoped(scope, binary::hash);
            Self::read(mask)
        })
    }

    /// That of a sweep's `record`, if this is the binary that started the sweep. The tree may have moved on since.
    pub fn of_sweep(record: &Value) -> Option<Self> {
        Environment::Process.learn_credentials();
        let code = &record[KEY];
        binary::hash().filter(|&hash| code["binary"] == hash)?;
        let commit = code["commit"]
            .as_str()
            .filter(|_| !code["working_dir"].is_null());
        Some(Self {
            record: code.clone(),
            files: Vec::new(),
            checked_out: commit.map(|commit| (commit.to_owned(), code["is_dirty"] == true)),
            warning: None,
            repository: None,
            is_listed: false,
        })
    }

    fn read(mask: Option<&Mask>) -> Self {
        let (here, sources) = (Repository::at(".".as_ref()), binary::sources());
        let (warning, here) = (
            here.as_ref().err().cloned().map(Problem::logged),
            here.ok().flatten(),
        );
        let is_of_working_dir = here.is_some();
        let program = std::env::current_exe().unwrap_or_default();
        let has_source = |repository: &Repository| {
            sources
                .iter()
                .any(|source| source.starts_with(&repository.root))
        };
        let is_elsewhere = !sources.is_empty() && !here.as_ref().is_some_and(has_source);
        let mut of_sources = program
            .parent()
            .filter(|_| is_elsewhere)
            .and_then(|folder| Repository::at(folder).ok()?.filter(has_source));
        let repository = here.or_else(|| of_sources.take());
        let is_listed = repository.as_ref().is_some_and(has_source);
        let lock = lock(&program, &sources, repository.as_ref());
        let mut code = Self {
            record: Value::default(),
            files: Vec::new(),
            checked_out: None,
            warning,
            repository: None,
            is_listed,
        };

        let mut built = sources.clone();
        built.extend(
            binary::manifests(&sources, lock.as_deref())
                .into_iter()
                .chain(lock.clone())
                .filter(|_| !sources.is_empty()),
        );
        let mut newer = Vec::from_iter(built.iter().filter(|file| binary::is_newer(file)).cloned());
        newer.extend(binary::saved_while_building(&sources));
        let hash = (newer.is_empty() && !built.is_empty())
            .then(|| binary::hash_all(&built))
            .flatten();
        let mut entries = vec![
            (
                "is_built_from_tree",
                Value::from(hash.is_some() && is_listed),
            ),
            ("sources", hash.into()),
        ];
        let place = |other: Repository| {
            Value::from_iter([
                ("root", Value::from_path(&other.root)),
                ("commit", other.commit.into()),
            ])
        };
        entries.extend(of_sources.map(|other| ("sources_in", place(other))));
        if let Some(repository) = &repository {
            if sources.is_empty() {
                let tracked = repository
                    .sources(true)
                    .into_iter()
                    .filter(|file| file.ends_with(".rs"));
                newer.extend(
                    tracked
                        .map(|file| repository.root.join(file))
                        .filter(|file| file.exists() && binary::is_newer(file)),
                );
            }
            let changed = repository
                .changed_since(&repository.commit)
                .unwrap_or_default();
            code.checked_out =
                is_of_working_dir.then(|| (repository.commit.clone(), !changed.is_empty()));
            entries.push((
                "working_dir",
                Path::new(".")
                    .canonicalize()
                    .ok()
                    .filter(|_| is_of_working_dir)
                    .and_then(|here| inside(repository, &here))
                    .into(),
            ));
            entries.extend(code.tree(repository, changed, &sources, lock, mask));
        }
        let name = |file: &PathBuf| {
            repository
                .as_ref()
                .and_then(|repository| inside(repository, file))
                .or(file.file_name().map(|name| name.display().to_string()))
        };
        entries.push((
            "newer_than_binary",
            Vec::from_iter(newer.iter().filter_map(name).take(MOST_NAMES)).into(),
        ));
        code.record = [("binary", binary::hash().into())]
            .into_iter()
            .chain(entries)
            .collect();
        Self { repository, ..code }
    }

    /// The entries about a repository in which these tracked files have `changed`.
    fn tree(
        &mut self,
        repository: &Repository,
        changed: Vec<String>,
        sources: &BTreeSet<PathBuf>,
        lock: Option<PathBuf>,
        mask: Option<&Mask>,
    ) -> Vec<(&'static str, Value)> {
        let (patch, root) = (Patch::of(repository, &changed, mask), &repository.root);
        let mut untracked = repository.sources(false);
        untracked.retain(|file| {
            !root
                .join(file)
                .ancestors()
                .take_while(|folder| folder != root)
                .any(is_output)
        });
        untracked.truncate(MOST_NAMES);
        let is_built_in = |file: &&String| {
            if sources.is_empty() {
                file.ends_with(".rs")
            } else {
                sources.contains(&root.join(file))
            }
        };
        let built_in = Vec::from_iter(untracked.iter().filter(is_built_in));
        let lock = lock
            .and_then(|lock| Some((inside(repository, &lock)?, fs::read_to_string(lock).ok()?)));
        // A short file could be guessed from its hash.
        let hashed = |file: &String| {
            (
                file.clone(),
                Value::from(
                    (patch.left_out.get(file) != Some(&SECRET))
                        .then(|| state_of(&root.join(file)))
                        .flatten(),
                ),
            )
        };
        let files = changed
            .iter()
            .take(MOST_NAMES)
            .chain(built_in.iter().copied())
            .chain(lock.iter().map(|(path, _)| path))
            .map(hashed)
            .collect();
        let left_out = patch
            .left_out
            .iter()
            .take(MOST_NAMES)
            .map(|(file, reason)| (file.as_str(), *reason))
            .collect();
        let (lock_path, lock_text) = lock
            .map(|(path, text)| (path, private::without_logins(&text)))
            .unzip();
        vec![
            ("root", Value::from_path(root)),
            ("commit", repository.commit.as_str().into()),
            ("remote", repository.remote().into()),
            (
                "is_dirty",
                (!changed.is_empty() || !built_in.is_empty()).into(),
            ),
            ("patch", self.keep("changes.patch", patch.bytes)),
            ("left_out", left_out),
            ("untracked", untracked.clone().into()),
            (
                "lock",
                self.keep(LOCK, lock_text.unwrap_or_default().into_bytes()),
            ),
            ("lock_path", lock_path.into()),
            ("files", files),
        ]
    }

    /// Gives the file's path from the folder of the run or the sweep. Equal files have one path.
    fn keep(&mut self, name: &str, bytes: Vec<u8>) -> Value {
        let path = (!bytes.is_empty())
            .then(|| format!("{KEY}/{}/{name}", &blake3::hash(&bytes).to_hex()[..12]));
        self.files.extend(path.clone().map(|path| (path, bytes)));
        path.into()
    }

    /// Writes the files that the folder of a run or a sweep does not have yet.
    pub fn store(&self, dir: &Path) -> Result<()> {
        for (path, bytes) in &self.files {
            let path = dir.join(path);
            if !path.exists() {
                fs::create_dir_all(path.parent().unwrap_or(dir))
                    .map_err(|error| Problem::io("create", &path, error))?;
                write_atomically(&path, bytes)?;
            }
        }
        Ok(())
    }
}

/// A file's hash, or `deleted`. `None` if it is too large to tell.
pub(super) fn state_of(file: &Path) -> Option<String> {
    match file.symlink_metadata() {
        Err(_) => Some("deleted".to_owned()),
        Ok(metadata) if metadata.is_symlink() => {
            Some(format!("a link to {}", file.read_link().ok()?.display()))
        }
        Ok(metadata) => Some(
            hash_file(Some(file).filter(|_| metadata.is_file() && metadata.len() <= LARGEST_FILE)?)
                .ok()?
                .to_string(),
        ),
    }
}

/// The file's name as git has it.
fn inside(repository: &Repository, file: &Path) -> Option<String> {
    let parts = file.strip_prefix(&repository.root).ok()?.iter();
    Some(Vec::from_iter(parts.map(|part| part.to_string_lossy())).join("/"))
}

/// Whether a build, a run or a sweep has written the folder.
fn is_output(folder: &Path) -> bool {
    binary::is_build_folder(folder)
        || folder.join("snapshots/1").exists()
        || folder.join("sweep.json").exists()
}

/// The nearest above the `program`, the working directory or one of its `sources`. If there is a repository, it is in that.
fn lock(
    program: &Path,
    sources: &BTreeSet<PathBuf>,
    repository: Option<&Repository>,
) -> Option<PathBuf> {
    let here = Path::new(".")
        .canonicalize()
        .ok()
        .filter(|_| repository.is_some());
    let is_inside =
        |path: &Path| repository.is_none_or(|repository| path.starts_with(&repository.root));
    let starts = [program]
        .into_iter()
        .chain(here.as_deref())
        .chain(sources.iter().map(PathBuf::as_path));
    let folders = starts
        .flat_map(Path::ancestors)
        .filter(|folder| is_inside(folder));
    folders
        .filter_map(|folder| folder.join(LOCK).canonicalize().ok())
        .find(|lock| is_inside(lock))
}
