//! Opening files, and finding those of a config group.

use std::fs::File;
use std::path::{Path, PathBuf};

use hyperconf_core::error::{Problem, ProblemKind};
use hyperconf_core::format::{BASE_KEYS, Format, Reader, encoding};
use hyperconf_core::limits::Limits;
use hyperconf_core::origin::{Medium, Origin};
use hyperconf_core::value::Value;

use super::Parsed;

/// A file's text, and its format if that can be told.
pub(crate) fn open(
    path: &Path,
    format: Option<Format>,
    limits: &Limits,
) -> Result<(Origin, Option<Format>), Problem> {
    let medium = Medium::File(path.to_owned());
    if path
        .as_os_str()
        .as_encoded_bytes()
        .windows(3)
        .any(|it| it == b"://")
    {
        let problem = Problem::unsupported(format!("`{medium}` is a URL, not a file"));
        return Err(problem.with_help("download it, and pass its text to `from_text`"));
    }
    let read = || {
        let file = File::open(path).map_err(|error| encoding::unreadable(&medium, error))?;
        let format = match format.map_or_else(|| Format::of(path), Ok) {
            Err(problem) if path.is_file() => return Err(problem),
            // A pipe, such as the shell's `<(...)`, has no name to go by.
            format => format.ok(),
        };
        Ok((encoding::read(file, medium, limits)?, format))
    };
    read().map_err(|problem| match path.is_dir() {
        true => Problem::new(
            ProblemKind::Io,
            format!("`{}` is a folder, not a file", path.display()),
        ),
        false => problem,
    })
}

/// With no `format`, the text is JSON if it reads as that, and otherwise YAML.
pub(crate) fn parse(
    source: Origin,
    format: Option<Format>,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let known = reader.problems.len();
    // YAML reads nearly all JSON, but would take `NaN` for text.
    let value = match format.unwrap_or(Format::Json).read(&source, reader) {
        Err(_) if format.is_none() => {
            reader.problems.truncate(known);
            Format::Yaml.read(&source, reader)
        }
        value => value,
    }?;
    Ok(Parsed {
        value,
        source,
        helpers: None,
    })
}

/// The file in `folder` for the option `name`, which may have its extension or not.
pub(super) fn option(folder: &Path, name: &str) -> Option<PathBuf> {
    let as_named = Some(folder.join(name)).filter(|path| Format::of(path).is_ok());
    let extended = Format::extensions().map(|extension| folder.join(format!("{name}.{extension}")));
    as_named
        .into_iter()
        .chain(extended)
        .find(|path| path.is_file())
}

/// The names of the configs in `folder`, sorted. Python files in such a tree are more often code, and are not listed.
pub(crate) fn options(folder: &Path) -> Vec<String> {
    let configs = entries(folder)
        .filter(|path| path.is_file() && Format::of(path).is_ok_and(|it| it != Format::Python));
    let mut names: Vec<_> = configs
        .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
        .collect();
    names.sort();
    names.dedup();
    names
}

/// If `file` has a defaults list: the groups up to three folders below it, sorted, with their options.
pub(crate) fn groups(
    schema: &'static hyperconf_core::schema::Schema,
    file: &Path,
) -> Vec<(String, Vec<String>)> {
    let has_list = |it: Value| super::is_directive(schema, super::DEFAULTS, &it[super::DEFAULTS]);
    let Some(root) = file.parent().filter(|_| glance(file).is_some_and(has_list)) else {
        return Vec::new();
    };
    let mut groups = Vec::new();
    let mut level = vec![String::new()];
    for _ in 0..3 {
        let below = |above: String| {
            let folders = entries(&root.join(&above)).filter(|path| path.is_dir());
            let names = folders.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
            names
                .filter(|name| !name.starts_with('.') && name != super::HYDRA)
                .map(move |name| format!("{above}{name}/"))
        };
        level = level.into_iter().flat_map(below).collect();
        groups.extend(level.iter().map(|group| {
            (
                group.trim_end_matches('/').to_owned(),
                options(&root.join(group)),
            )
        }));
    }
    groups.retain(|(_, options)| !options.is_empty());
    groups.sort();
    groups
}

pub(crate) fn has_bases(file: &Path) -> bool {
    glance(file).is_some_and(|it| BASE_KEYS.iter().any(|key| it.child(key).is_some()))
}

/// What one file holds, if it can be read at all.
fn glance(file: &Path) -> Option<Value> {
    let mut reader = Reader {
        limits: &Limits::default(),
        lenient: true,
        problems: &mut Vec::new(),
    };
    let (source, format) = file
        .is_file()
        .then(|| open(file, None, reader.limits))?
        .ok()?;
    parse(source, format, &mut reader).ok().map(|it| it.value)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = std::fs::read_dir(Path::new(".").join(folder));
    listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
