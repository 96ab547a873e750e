//! This program's binary, and the sources that Cargo built it from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use super::hash_file;
use crate::run::process;

pub(super) const LOCK: &str = "Cargo.lock";
const MANIFEST: &str = "Cargo.toml";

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

/// Whether a file has been written since the binary was, or is gone.
pub(super) fn is_newer(file: &Path) -> bool {
    static BUILT: OnceLock<Option<SystemTime>> = OnceLock::new();
    let written = |path: &Path| {
        path.metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
    };
    let built = BUILT.get_or_init(|| written(&running()?));
    written(file)
        .zip(*built)
        .is_none_or(|(file, built)| file > built)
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
    let mut hashes = Vec::new();
    for file in files {
        // With its name, so that two modules cannot change places unseen.
        let name = file.file_name()?.as_encoded_bytes();
        hashes.push([hash_file(file).ok()?.as_bytes(), name, b"\0"].concat());
    }
    hashes.sort();
    Some(blake3::hash(&hashes.concat()).to_string())
}
