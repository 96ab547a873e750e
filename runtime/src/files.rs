//! Opening and parsing one config file, and listing a folder.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use hyperconf_core::format::encoding;
use hyperconf_core::{Format, Limits, Medium, Origin, Problem, ProblemKind, Reader, Value, sort};

/// A file or a text, parsed.
#[derive(Clone)]
pub(crate) struct Parsed {
    pub value: Value,
    pub source: Origin,
    /// Only for a Python file, whose bases are already in its value: the variables that were
    /// used to compute others.
    pub helpers: Option<HashSet<String>>,
}

/// A file's text, and its format if that can be told.
pub(crate) fn open(
    path: &Path,
    format: Option<Format>,
    limits: &Limits,
) -> Result<(Origin, Option<Format>), Problem> {
    let medium = Medium::File(path.to_owned());
    if path.to_string_lossy().contains("://") {
        let problem = Problem::unsupported(format!("`{medium}` is a URL, not a file"));
        return Err(problem.with_help("download it, and pass its text to `from_text`"));
    }
    let read = || {
        let mut file = File::open(path).map_err(|error| encoding::unreadable(&medium, error))?;
        let format = match format.map_or_else(|| Format::of(path), Ok) {
            Err(problem) if path.is_file() => return Err(problem),
            // A pipe, such as the shell's `<(...)`, has no extension to go by.
            format => format.ok(),
        };
        Ok((encoding::read(&mut file, medium, limits)?, format))
    };
    match read() {
        Err(_) if path.is_dir() => {
            let message = format!("`{}` is a folder, not a file", path.display());
            Err(Problem::new(ProblemKind::Io, message))
        }
        outcome => outcome,
    }
}

/// With no `format`, it tries JSON and then YAML.
pub(crate) fn parse(
    source: Origin,
    format: Option<Format>,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let (known, values) = (reader.problems.len(), reader.values);
    // YAML reads nearly all JSON, but would take `NaN` for text.
    let value = match format.unwrap_or(Format::Json).read(&source, reader) {
        Err(_) if format.is_none() => {
            reader.problems.truncate(known);
            reader.values = values;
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

/// What one file holds without its bases, or an empty map if it cannot be read.
pub(crate) fn peek(file: &Path) -> Value {
    let limits = Limits::default();
    let mut reader = Reader::new(&limits, true);
    // Reading a pipe would use it up.
    let opened = file.is_file().then(|| open(file, None, reader.limits));
    let parsed = opened.and_then(|it| {
        it.and_then(|(source, format)| parse(source, format, &mut reader))
            .ok()
    });
    parsed.map(|it| it.value).unwrap_or_default()
}

/// The paths in `folder`, sorted.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    // The parent of a bare file name is the empty path, which cannot be opened.
    for entry in Path::new(".").join(folder).read_dir()? {
        paths.push(folder.join(entry?.file_name()));
    }
    sort::by(&mut paths, &Ord::cmp);
    Ok(paths)
}
