//! Config groups: a group is a folder, and its options are the files in it.

use std::path::{Path, PathBuf};

use hyperconf_core::{Format, FormatExt, Problem, Schema, sort};

use super::{DEFAULTS, HYDRA};
use crate::files::{Entry, Storage};

/// How many folders deep groups are listed.
const DEEPEST: usize = 4;

/// The file in `folder` for the option `name`, which may have its extension or not.
///
/// It may be a file that a scheme fails to find, since reading that one reports the failure.
pub(crate) fn option(storage: &Storage, folder: &Path, name: &str) -> Option<PathBuf> {
    let may_exist = |path: &PathBuf| storage.is_file(path) != Some(false);
    let as_named = Some(folder.join(name)).filter(|it| Format::of(it).is_ok() && may_exist(it));
    as_named.or_else(|| {
        Format::extensions().iter().find_map(|extension| {
            Some(folder.join(format!("{name}.{extension}"))).filter(may_exist)
        })
    })
}

/// The names of the options in `folder`, sorted.
pub(super) fn options(storage: &Storage, folder: &Path) -> Result<Vec<String>, Problem> {
    let mut names = Vec::new();
    for Entry { path, is_folder } in storage.contents(folder)? {
        if !is_folder
            && is_option(&path)
            && let Some(name) = path.file_stem().and_then(|it| it.to_str())
        {
            names.push(name.to_owned());
        }
    }
    sort::by(&mut names, &Ord::cmp);
    names.dedup();
    Ok(names)
}

/// Python files in a tree of groups are more often code than configs, so they are not offered.
fn is_option(path: &Path) -> bool {
    Format::of(path).is_ok_and(|it| it != Format::Python)
}

/// Whether `file` has a defaults list.
pub(crate) fn is_primary(storage: &Storage, schema: &'static Schema, file: &Path) -> bool {
    let is_field = schema
        .section()
        .is_some_and(|section| section.field(DEFAULTS).is_some());
    !is_field && super::is_directive(DEFAULTS, &storage.peek(file)[DEFAULTS])
}

/// Each folder below `folder` that has options, with those. `above` is its own path in the tree.
pub(super) fn add_groups(
    storage: &Storage,
    folder: &Path,
    above: &str,
    groups: &mut Vec<(String, Vec<String>)>,
) {
    for Entry { path, is_folder } in storage.list(folder).unwrap_or_default() {
        let name = path.file_name().and_then(|it| it.to_str()).unwrap_or(".");
        if name.starts_with('.') || name == HYDRA || !is_folder {
            continue;
        }
        let (group, options) = (format!("{above}{name}"), options(storage, &path));
        if group.split('/').count() < DEEPEST {
            add_groups(storage, &path, &format!("{group}/"), groups);
        }
        // A folder that cannot be listed is still a group, and choosing from it gives the reason.
        if !options.as_ref().is_ok_and(Vec::is_empty) {
            groups.push((group, options.unwrap_or_default()));
        }
    }
}

/// The folders of `group`, and the argument that adds the file `option` to it, if an argument can. The file is in the `subfolder` of that group.
pub(crate) fn choice_of<'a>(
    group: &'a Path,
    subfolder: &str,
    option: &Path,
) -> Option<(Vec<&'a str>, String)> {
    let is_name = |part: &&str| {
        part.chars()
            .all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    let mut folders = Vec::new();
    for part in group {
        folders.push(part.to_str().filter(is_name)?);
    }
    let name = [subfolder, option.file_name()?.to_str()?]
        .concat()
        .replace('\'', "''");
    let argument = format!("+{}='{name}'", folders.join("/"));
    (*folders.first()? != HYDRA && is_option(option)).then_some((folders, argument))
}
