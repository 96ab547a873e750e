//! Reading and writing the JSON records of runs and sweeps.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use hyperconf_core::format::encoding;
use hyperconf_core::format::write;
use hyperconf_core::{
    Format, FormatExt, Limits, Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader,
    Result, Setting, Value, ValueExt,
};

use crate::atomic_write::write_atomically;

/// The version that is written of the record in the file `name`. Every earlier one is read.
fn version_of(name: &Path) -> u64 {
    match name.file_name().and_then(|name| name.to_str()) {
        Some(
            "record.json" | "summary.json" | "sweep.json" | "point.json" | "search.json"
            | "rungs.json",
        ) => 2,
        _ => 1,
    }
}

/// The version of a record that has been read. One that lacks the key has version 1.
pub(crate) fn version(record: &Value) -> u64 {
    record["version"].as_u64().unwrap_or(1)
}

pub(crate) struct JsonRecord<'a> {
    path: &'a Path,
    /// What the user can do if it is damaged.
    way_out: &'a str,
    pub value: Value,
}

impl<'a> JsonRecord<'a> {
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
        let known = version_of(path);
        match record.get::<Option<u64>>("version")? {
            Some(version) if version > known => Err(too_new(path, version, known)
                .at(record.value["version"].origin())
                .into()),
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

pub(crate) fn too_new(path: &Path, version: u64, known: u64) -> Problem {
    let message = format!(
        "`{}` has the format version {version}, and this program knows {known}",
        path.display()
    );
    Problem::unsupported(message).with_help("build it with a later hyperconf")
}

pub(crate) fn damaged(path: &Path, reason: &str, way_out: &str) -> Problem {
    let message = format!("`{}` is damaged: {reason}", path.display());
    Problem::new(ProblemKind::Io, message).with_help(way_out)
}

pub(crate) fn parse(source: &Origin, format: Format) -> Result<Value, Problem> {
    format.read(source, &mut Reader::new(&Limits::default(), true))
}

/// Reads one line of JSON.
pub(crate) fn parse_line(line: &[u8]) -> Option<Value> {
    let source = Origin::whole(Medium::text("line"), str::from_utf8(line).ok()?.to_owned());
    parse(&source, Format::Json).ok()
}

/// JSON has no numbers that are not finite, so they are text.
pub(crate) fn encode_number(number: f64) -> Value {
    match number {
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => number.into(),
    }
}

pub(crate) fn decode_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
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

/// The text of the record `name`, with its version and these entries.
pub(crate) fn text<'a>(
    name: impl AsRef<Path>,
    entries: impl IntoIterator<Item = (&'a str, Value)>,
) -> Result<String> {
    let version = [("version", Value::from(version_of(name.as_ref())))];
    write::document(Format::Json, &version.into_iter().chain(entries).collect())
}

pub(crate) fn write<'a>(
    path: &Path,
    entries: impl IntoIterator<Item = (&'a str, Value)>,
) -> Result<()> {
    write_atomically(path, &text(path, entries)?)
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
