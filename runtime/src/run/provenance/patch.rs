//! The uncommitted changes to tracked files, as a patch that `git apply` takes.
//!
//! A file is in it whole or not at all, since a masked or a cut line would restore other code.

use std::fs;

use indexmap::IndexMap;

use super::git::Repository;
use super::private::holds_secret;
use crate::run::mask::Mask;

const MOST_BYTES: usize = 4 << 20;
/// No larger file is compared or hashed, since that would delay the start.
pub(super) const LARGEST_FILE: u64 = 64 << 20;
const MOST_FILES: usize = 1000;
const HEADER: &[u8] = b"diff --git ";

pub(super) const SECRET: &str = "it may hold a secret";
const TOO_LARGE: &str = "the patch is cut at its limit of 4 MiB and 1000 files";

#[derive(Default)]
pub(super) struct Patch {
    pub bytes: Vec<u8>,
    /// Each with the reason.
    pub left_out: IndexMap<String, &'static str>,
}

impl Patch {
    /// The `mask` knows the secrets of the config. Without it, any file may hold one.
    pub fn of(repository: &Repository, changed: &[String], mask: Option<&Mask>) -> Self {
        let mut patch = Self::default();
        let Some(mask) = mask else {
            patch
                .left_out
                .extend(changed.iter().map(|file| (file.clone(), SECRET)));
            return patch;
        };
        let size = |file: &String| {
            repository
                .root
                .join(file)
                .symlink_metadata()
                .map_or(0, |metadata| metadata.len())
        };
        // The small files are the likelier to be code.
        let mut files = Vec::from_iter(changed);
        files.sort_by_cached_key(|file| size(file));
        let count = files
            .partition_point(|file| size(file) <= LARGEST_FILE)
            .min(MOST_FILES);
        patch
            .left_out
            .extend(files.drain(count..).map(|file| (file.clone(), TOO_LARGE)));
        // One call serves most patches. Otherwise each file gets its own.
        let whole = (!files.is_empty())
            .then(|| repository.diff(&files, MOST_BYTES + 1))
            .flatten();
        let parts = whole
            .as_deref()
            .filter(|whole| whole.len() <= MOST_BYTES)
            .map(parts)
            .unwrap_or_default();
        for file in files {
            let (room, header) = (
                MOST_BYTES - patch.bytes.len(),
                [HEADER, format!("a/{file} b/{file}\n").as_bytes()].concat(),
            );
            let own = Vec::from_iter(
                parts
                    .iter()
                    .filter(|part| part.starts_with(&header))
                    .copied(),
            )
            .concat();
            let reason = match Some(own)
                .filter(|own| !own.is_empty())
                .or_else(|| repository.diff(&[file], room + 1))
            {
                None => "git cannot compare it",
                Some(part) if part.len() > room => TOO_LARGE,
                Some(part) if is_private(repository, file, &part, mask) => SECRET,
                Some(mut part) => {
                    patch.bytes.append(&mut part);
                    continue;
                }
            };
            patch.left_out.insert(file.clone(), reason);
        }
        // Git passes over the text before the first header.
        let notes = patch
            .left_out
            .iter()
            .take(20)
            .map(|(file, reason)| format!("# Left out {file:?}: {reason}.\n"));
        if !patch.bytes.is_empty() {
            patch
                .bytes
                .splice(..0, String::from_iter(notes).into_bytes());
        }
        patch
    }
}

fn parts(whole: &[u8]) -> Vec<&[u8]> {
    let (mut starts, mut position) = (Vec::new(), 0);
    for line in whole.split_inclusive(|&byte| byte == b'\n') {
        starts.extend(line.starts_with(HEADER).then_some(position));
        position += line.len();
    }
    starts.push(position);
    starts
        .windows(2)
        .map(|pair| &whole[pair[0]..pair[1]])
        .collect()
}

fn is_private(repository: &Repository, file: &str, part: &[u8], mask: &Mask) -> bool {
    let mut text = String::from_utf8_lossy(part);
    // Git encodes a binary file, which may be text in UTF-16.
    if text.contains("\nGIT binary patch\n") {
        let bytes = fs::read(repository.root.join(file)).unwrap_or_default();
        text = String::from_utf8_lossy(&bytes).replace('\0', "").into();
    }
    holds_secret(file, &text, mask)
}
