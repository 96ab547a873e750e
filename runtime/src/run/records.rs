//! Reading and writing the JSON records of runs and sweeps.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use hyperconf_core::format::encoding;
use hyperconf_core::{
    Format, Limits, Medium, Origin, Problem, ProblemKind, Reader, Result, Setting, Value, clock,
};

use crate::atomic_write::write_atomically;

/// The version of each kind of record. A record that lacks the key has it too.
pub(crate) const VERSION: u64 = 1;

pub(crate) struct Record<'a> {
    path: &'a Path,
    /// What the user can do if it is damaged.
    way_out: &'a str,
    pub value: Value,
}

impl<'a> Record<'a> {
    /// Returns `None` if there is no such file.
    pub fn read(path: &'a Path, way_out: &'a str) -> Result<Option<Self>> {
        let Some(bytes) = read_bytes(path)? else {
            return Ok(None);
        };
        let medium = Medium::File(path.to_owned());
        let source = encoding::read(&mut &*bytes, medium, &Limits::default());
        let value = match source.and_then(|it| parse(&it, Format::Json)) {
            Ok(value) if value.is_map() && !value.pairs().is_empty() => value,
            Ok(_) => return Err(damaged(path, "it is empty", way_out).into()),
            Err(problem) => return Err(damaged(path, problem.message(), way_out).into()),
        };
        let record = Self {
            path,
            way_out,
            value,
        };
        match record.get::<Option<u64>>("version")? {
            Some(version) if version > VERSION => {
                let path = path.display();
                let message = format!(
                    "`{path}` has the format version {version}, and this program knows {VERSION}"
                );
                let problem = Problem::unsupported(message).at(record.value["version"].origin());
                Err(problem.with_help("build it with a later hyperconf").into())
            }
            _ => Ok(Some(record)),
        }
    }

    /// A key that is missing counts as null.
    pub fn get<T: Setting>(&self, key: &str) -> Result<T> {
        self.value[key]
            .extract()
            .map_err(|_| self.lacks(key).into())
    }

    pub fn lacks(&self, key: &str) -> Problem {
        damaged(self.path, &format!("it has no valid `{key}`"), self.way_out)
    }
}

pub(crate) fn damaged(path: &Path, reason: &str, way_out: &str) -> Problem {
    let message = format!("`{}` is damaged: {reason}", path.display());
    Problem::new(ProblemKind::Io, message).with_help(way_out)
}

pub(crate) fn parse(source: &Origin, format: Format) -> Result<Value, Problem> {
    format.read(source, &mut Reader::new(&Limits::default(), true))
}

/// Returns `None` if there is no such file.
pub(crate) fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Problem> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes
            .map(Some)
            .map_err(|error| Problem::io("read", path, error)),
    }
}

/// The text of a record that has its version and these entries.
pub(crate) fn text<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Result<String> {
    let version = [("version", Value::from(VERSION))];
    Format::Json.write(&version.into_iter().chain(entries).collect())
}

pub(crate) fn write<'a>(
    path: &Path,
    entries: impl IntoIterator<Item = (&'a str, Value)>,
) -> Result<()> {
    write_atomically(path, &text(entries)?)
}

/// Removes a record, if it exists.
pub(crate) fn remove(path: &Path) -> Result<(), Problem> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(Problem::io("remove", path, error))
        }
        _ => Ok(()),
    }
}

/// The time in UTC, in a valid `strftime` pattern.
pub(crate) fn now(pattern: &str) -> String {
    clock::format(clock::now(), pattern).unwrap_or_default()
}
