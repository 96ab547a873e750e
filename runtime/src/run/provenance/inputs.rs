//! The digests of the files and folders that `#[config(input)]` names.
//!
//! A cache keeps each file's hash under its stamp: its size, its inode, and the times of its last write and its last
//! change. No program can set the last of those, so a file with the same stamp has the same contents.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use hyperconf_core::{
    Error, ErrorExt, KeyPath, Problem, ProblemExt, ProblemKind, Result, Schema, Value, ValueExt,
    clock, key,
};
use indexmap::IndexMap;

use super::{hash_file, last_change};
use crate::atomic_write::write_atomically;
use crate::export;

pub(crate) const KEY: &str = "inputs";
/// The folder of the cache, beside the runs.
const CACHE: &str = ".inputs";
/// These differ between copies of the same data.
const UNCOUNTED: [&str; 2] = [".git", ".DS_Store"];

/// The digest of each input, by its key.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inputs(pub IndexMap<String, String>);

impl Inputs {
    pub fn of_record(record: &Value) -> Self {
        Self(record[KEY].extract().unwrap_or_default())
    }

    /// `config` with each input's digest in the place of its path, so that the same data at another path is the same.
    pub fn in_place_of_paths(&self, mut config: Value) -> Value {
        for (key, digest) in &self.0 {
            if let Some(path) = key::scan(key).and_then(|(path, _)| config.at_mut(&path)) {
                *path = digest.get(..23).unwrap_or(digest).into();
            }
        }
        config
    }

    /// Those of them that a `config` has, in which other inputs have taken the place of their paths.
    pub fn known_to(&self, config: &Value) -> Self {
        let is_known = |key: &str| {
            config
                .get(key)
                .is_ok_and(|value| value.as_str().is_some_and(is_digest))
        };
        Self(
            self.0
                .iter()
                .filter(|(key, _)| is_known(key))
                .map(|(key, digest)| (key.clone(), digest.clone()))
                .collect(),
        )
    }
}

pub(crate) fn is_digest(text: &str) -> bool {
    text.starts_with("blake3:")
}

/// Digests inputs, each once.
#[derive(Clone, Default)]
pub(crate) struct Digests {
    /// The folder of the runs, which has the cache and is no part of any input.
    pub runs: Option<PathBuf>,
    /// Where relative paths start, if not in the working directory.
    pub base: PathBuf,
    /// By their paths, as a config has them.
    pub known: IndexMap<String, String>,
    /// Whether an input that is not there is passed over, since it may be on another machine.
    pub may_be_missing: bool,
}

impl Digests {
    /// For an encoded `config`.
    pub fn of(&mut self, schema: &'static Schema, config: &Value) -> Result<Inputs> {
        let (mut inputs, mut problems) = (Inputs::default(), Vec::new());
        for (key, path) in export::inputs(schema, config) {
            match self.digest(&path) {
                Ok(digest) => drop(inputs.0.insert(key.to_string(), digest)),
                Err(_) if self.may_be_missing && !self.base.join(&path).exists() => {}
                Err((file, error)) => problems.push(unreadable(key, &file, &error)),
            }
        }
        Error::check(problems).map(|()| inputs)
    }

    /// The first known path whose contents are now other ones, or are gone.
    #[cfg(feature = "sweep")]
    pub fn first_changed(mut self) -> Option<String> {
        let known = std::mem::take(&mut self.known);
        let is_changed = |(path, before): &(String, String)| match self.digest(path.as_ref()) {
            Ok(now) => now != *before,
            Err(_) => !self.may_be_missing,
        };
        Some(known.into_iter().find(is_changed)?.0)
    }

    fn digest(&mut self, written: &Path) -> Result<String, Failure> {
        if let Some(known) = written.to_str().and_then(|path| self.known.get(path)) {
            return Ok(known.clone());
        }
        let path = self
            .base
            .join(written)
            .canonicalize()
            .map_err(|error| (written.to_owned(), error))?;
        let name = blake3::hash(path.as_os_str().as_encoded_bytes()).to_hex();
        let cache = self
            .runs
            .as_ref()
            .map(|runs| runs.join(CACHE).join(&name[..32]));
        // The processes that start together wait for the first, and do not all read the data.
        let _lock = cache.as_deref().and_then(lock);
        let before = cache
            .as_ref()
            .and_then(|cache| fs::read(cache).ok())
            .unwrap_or_default();
        let mut walk = Walk {
            cached: before
                .as_chunks::<64>()
                .0
                .iter()
                .filter_map(|entry| Some((*entry.first_chunk()?, *entry.last_chunk()?)))
                .collect(),
            entries: Vec::new(),
            runs: self.runs.as_ref().and_then(|runs| runs.canonicalize().ok()),
            above: Vec::new(),
        };
        let digest = format!("blake3:{}", walk.hash(&path)?);
        // Without the cache it is only slower.
        let _ = cache
            .filter(|_| walk.entries != before)
            .map(|cache| write_atomically(&cache, &walk.entries));
        self.known.extend(
            written
                .to_str()
                .map(|path| (path.to_owned(), digest.clone())),
        );
        Ok(digest)
    }
}

/// The file that could not be read, and why.
type Failure = (PathBuf, io::Error);

fn unreadable(key: KeyPath, file: &Path, error: &io::Error) -> Problem {
    let help = format!(
        "an input is a file or a folder on this machine; if it has moved, give `{key}=...`"
    );
    Problem::about(
        ProblemKind::Io,
        key,
        format!(
            "is an input, and `{}` cannot be read: {error}",
            file.display()
        ),
    )
    .with_help(help)
}

fn lock(cache: &Path) -> Option<File> {
    fs::create_dir_all(cache.parent()?).ok()?;
    File::create(cache.with_extension("lock"))
        .ok()
        .filter(|file| file.lock().is_ok())
}

struct Walk {
    /// From the hash of a stamp to that of the contents.
    cached: HashMap<[u8; 32], [u8; 32]>,
    /// The same pairs, for the files that are there now.
    entries: Vec<u8>,
    runs: Option<PathBuf>,
    above: Vec<PathBuf>,
}

impl Walk {
    /// A folder's hash is that of its entries' names and hashes, in the order of the names.
    fn hash(&mut self, path: &Path) -> Result<blake3::Hash, Failure> {
        let failed = |error| (path.to_owned(), error);
        let metadata = path.metadata().map_err(failed)?;
        if metadata.is_file() {
            return self.hash_file(path, &metadata).map_err(failed);
        } else if !metadata.is_dir() {
            return Err(failed(io::Error::other(
                "it is neither a file nor a folder",
            )));
        }
        let (real, mut hasher) = (path.canonicalize().map_err(failed)?, folder_hasher());
        // A link may lead to a folder that it is in.
        if self.above.contains(&real) || (!self.above.is_empty() && self.is_output(&real)) {
            return Ok(hasher.finalize());
        }
        let entries = fs::read_dir(path).and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.file_name()))
                .collect::<io::Result<Vec<_>>>()
        });
        let mut names = entries.map_err(failed)?;
        names.retain(|name| UNCOUNTED.iter().all(|uncounted| name != uncounted));
        names.sort();
        let empty = hasher.finalize();
        self.above.push(real);
        for name in names {
            // Git and many copies drop an empty folder.
            let hash = self.hash(&path.join(&name))?;
            if hash != empty {
                hasher.update(&[name.as_encoded_bytes(), b"\0", hash.as_bytes()].concat());
            }
        }
        self.above.pop();
        Ok(hasher.finalize())
    }

    fn is_output(&self, folder: &Path) -> bool {
        self.runs.as_deref() == Some(folder)
            || folder.ends_with(CACHE)
            || folder.join("sweep.json").exists()
    }

    fn hash_file(&mut self, path: &Path, metadata: &Metadata) -> io::Result<blake3::Hash> {
        let (inode, changed) = last_change(metadata);
        let written = metadata
            .modified()?
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let numbers = [
            inode.into(),
            metadata.len().into(),
            changed.as_nanos(),
            written.as_nanos(),
        ]
        .map(u128::to_le_bytes);
        let stamp =
            *blake3::hash(&[numbers.as_flattened(), path.as_os_str().as_encoded_bytes()].concat())
                .as_bytes();
        // Within one tick of the file system's clock, a file can change and keep its stamp.
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 {
            2000
        } else {
            20
        });
        let is_settled = changed + tick < clock::now();
        let hash = self
            .cached
            .get(&stamp)
            .map_or_else(|| hash_file(path), |&hash| Ok(hash.into()))?;
        if is_settled {
            self.entries
                .extend([stamp, *hash.as_bytes()].as_flattened());
        }
        Ok(hash)
    }
}

fn folder_hasher() -> blake3::Hasher {
    blake3::Hasher::new_derive_key("hyperconf folder 1")
}
