//! This program's binary, and the sources that Cargo built it from.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, UNIX_EPOCH};

use super::{hash_file, last_change};
use crate::run::process;

pub(super) const LOCK: &str = "Cargo.lock";
pub(super) const MANIFEST: &str = "Cargo.toml";
const LONGEST_BUILD: Duration = Duration::from_secs(6 * 3600);

/// `None` if the binary cannot be read.
pub(super) fn hash() -> Option<&'static str> {
    static HASH: OnceLock<Option<String>> = OnceLock::new();
    HASH.get_or_init(|| Some(hash_file(&running()?).ok()?.to_string()))
        .as_deref()
}

/// On Linux this is the file that runs, even if a build replaces it meanwhile.
fn running() -> Option<PathBuf> {
    Some(PathBuf::from("/proc/self/exe"))
        .filter(|link| link.exists())
        .or_else(|| process::program().ok())
}

/// When the binary was linked.
fn built() -> Option<Duration> {
    static BUILT: OnceLock<Option<Duration>> = OnceLock::new();
    *BUILT.get_or_init(|| written(&running()?))
}

fn written(file: &Path) -> Option<Duration> {
    file.metadata()
        .ok()?
        .modified()
        .ok()?
        .duration_since(UNIX_EPOCH)
        .ok()
}

/// An older file that is moved over a source keeps its time of writing, and Cargo does not see it.
fn changed(file: &Path) -> Option<Duration> {
    Some(last_change(&file.metadata().ok()?).1.max(written(file)?))
}

/// Whether a file has changed since the binary was linked, or is gone.
pub(super) fn is_newer(file: &Path) -> bool {
    changed(file)
        .zip(built())
        .is_none_or(|(file, built)| file > built)
}

/// The `sources` that were saved after the compiler had read them, and before the binary was linked.
/// The compiler writes a list of its own for each crate, as soon as it has read that.
pub(super) fn saved_while_building(sources: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let (binary, built) = (
        std::env::current_exe().unwrap_or_default(),
        built().unwrap_or_default(),
    );
    let is_recent = |time: &Duration| *time <= built && *time + LONGEST_BUILD > built;
    let mut recent = Vec::from_iter(
        sources
            .iter()
            .filter_map(|source| Some((source, changed(source).filter(is_recent)?))),
    );
    let folders = ["deps", "../deps", "../examples"].map(|folder| binary.with_file_name(folder));
    let entries = folders
        .iter()
        .filter(|_| !recent.is_empty())
        .filter_map(|folder| fs::read_dir(folder).ok())
        .flatten()
        .flatten();
    let names = entries
        .filter(|entry| entry.file_name().as_encoded_bytes().ends_with(b".d"))
        .map(|entry| entry.path());
    let mut lists =
        Vec::from_iter(names.filter_map(|list| Some((written(&list).filter(is_recent)?, list))));
    lists.sort();
    let mut late = Vec::new();
    while let Some((read, list)) = lists.pop().filter(|_| !recent.is_empty()) {
        // The compiler gives each source a line of its own, from the workspace's root if it is in that.
        let text = fs::read_to_string(list).unwrap_or_default();
        // Most lists are of a registry's crates, which are no sources.
        if text.contains("/registry/src/") {
            continue;
        }
        let text = text.replace("\\ ", " ");
        let listed = HashSet::<&Path>::from_iter(
            text.lines()
                .filter_map(|line| line.strip_suffix(':'))
                .map(Path::new),
        );
        let is_listed = |source: &Path| {
            source
                .ancestors()
                .any(|root| listed.contains(source.strip_prefix(root).unwrap_or(source)))
                || listed.contains(source)
        };
        let names = HashSet::<_>::from_iter(listed.iter().filter_map(|path| path.file_name()));
        let found = recent.extract_if(.., |(source, _)| {
            source.file_name().is_some_and(|name| names.contains(name)) && is_listed(source)
        });
        late.extend(
            found
                .filter(|(_, changed)| *changed > read)
                .map(|(source, _)| source.clone()),
        );
    }
    late
}

/// The sources in the list that Cargo writes beside a binary: those of each package that is not from a registry.
/// It is empty for a binary that has been copied away from its list.
pub(super) fn sources() -> BTreeSet<PathBuf> {
    let binary = std::env::current_exe().unwrap_or_default();
    let text = fs::read_to_string(binary.with_extension("d")).unwrap_or_default();
    let Some((_, list)) = text.lines().next().and_then(|line| line.split_once(": ")) else {
        return BTreeSet::new();
    };
    let target = binary.ancestors().find(|folder| is_build_folder(folder));
    // A build script may also name a folder, a file of git's, or one that it has written.
    let is_source = |path: &PathBuf| {
        let is_written = target.is_some_and(|target| path.starts_with(target))
            || path.iter().any(|part| part == ".git");
        !is_written
            && !path.is_dir()
            && (path.exists() || path.extension().is_some_and(|extension| extension == "rs"))
    };
    let paths = Vec::from_iter(
        list.replace("\\ ", "\0")
            .split(' ')
            .map(|path| PathBuf::from(path.replace('\0', " "))),
    );
    // The list beside a test is rustc's own, and has only one crate.
    match paths.iter().all(|path| path.is_absolute()) {
        true => paths
            .into_iter()
            .filter(is_source)
            .map(|path| path.canonicalize().unwrap_or(path))
            .collect(),
        false => BTreeSet::new(),
    }
}

pub(super) fn is_build_folder(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

/// The manifests of the packages that have these `sources`, and the one beside the `lock`.
pub(super) fn manifests(sources: &BTreeSet<PathBuf>, lock: Option<&Path>) -> BTreeSet<PathBuf> {
    let folders = BTreeSet::from_iter(
        sources
            .iter()
            .map(PathBuf::as_path)
            .chain(lock)
            .filter_map(Path::parent),
    );
    let nearest = |folder: &Path| {
        folder
            .ancestors()
            .map(|folder| folder.join(MANIFEST))
            .find(|path| path.is_file())
    };
    folders.into_iter().filter_map(nearest).collect()
}

/// One hash of the contents of the `files`, wherever they are.
pub(super) fn hash_all(files: &BTreeSet<PathBuf>) -> Option<String> {
    let manifests = files.iter().filter(|file| file.ends_with(MANIFEST));
    let packages = manifests
        .map(|manifest| Some((manifest.parent()?, hash_file(manifest).ok()?)))
        .collect::<Option<Vec<_>>>()?;
    let mut hashes = Vec::new();
    for file in files {
        // With its package and its path in that, so that two modules cannot change places unseen.
        let inside = packages.iter().filter_map(|(folder, hash)| {
            Some((file.strip_prefix(folder).ok()?, hash.as_bytes().as_slice()))
        });
        let (path, package) = inside
            .min_by_key(|(path, _)| path.as_os_str().len())
            .unwrap_or((file.file_name()?.as_ref(), &[]));
        hashes.push(
            [
                hash_file(file).ok()?.as_bytes(),
                package,
                path.to_string_lossy().replace('\\', "/").as_bytes(),
                b"\0",
            ]
            .concat(),
        );
    }
    hashes.sort();
    Some(blake3::hash(&hashes.concat()).to_string())
}
