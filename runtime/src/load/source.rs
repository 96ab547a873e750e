//! The things that a layer can be read from.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::arguments;
use crate::error::{Error, Problem, ProblemKind, Result};
use crate::format::{Format, Reader, encoding};
use crate::interop;
use crate::merge::{Change, Context, Layer, Voice};
use crate::origin::{Medium, Origin};
use crate::value::Value;

/// What [`override_with`](crate::Config::override_with) takes. It is made from:
///
/// - a string, which is `a=1,b.c=[1,2]` or a YAML or JSON map, and never a file's name;
/// - a `Path` or `PathBuf`, which is a file;
/// - a [`Value`];
/// - anything `Serialize`, through [`Source::serialized`].
#[derive(Clone)]
pub struct Source(pub(super) Kind);

#[derive(Clone)]
pub(super) enum Kind {
    File(PathBuf, Option<Format>),
    Text(String, Format),
    Overrides(String),
    Value(Value),
    Failed(Error),
}

impl Source {
    /// Takes the fields of anything `Serialize`, such as a `clap` struct.
    ///
    /// The result can be passed to `override_with` as it is, which then gives the error.
    ///
    /// # Errors
    ///
    /// If `data` fails to serialize, or has a map whose keys are not text or numbers.
    pub fn serialized<T: Serialize + ?Sized>(data: &T) -> Result<Self> {
        interop::to_value(data).map(Self::from).map_err(|error| {
            Problem::new(
                ProblemKind::InvalidValue,
                format!("the data cannot be serialized: {error}"),
            )
            .into()
        })
    }

    /// Reads it as the layer of this `rank`. Only a strict one is held to the keys that exist.
    pub(super) fn read(
        self,
        rank: usize,
        strict: bool,
        context: &Context,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Change>> {
        let mut found = Vec::new();
        let mut reader = Reader {
            limits: &context.limits,
            lenient: context.lenient,
            problems: &mut found,
        };
        let adopt = |text, name| encoding::adopt(text, Medium::text(name), &context.limits);
        let (value, voice) = match self.0 {
            Kind::Failed(error) => return Err(error),
            Kind::Value(value) => (value, Voice::Data),
            Kind::File(path, format) => (read_file(&path, format, &mut reader)?, Voice::Document),
            Kind::Text(text, format) => (
                format.read(&adopt(text, "text")?, &mut reader)?,
                Voice::Document,
            ),
            Kind::Overrides(text) if arguments::is_joined(&text) => {
                let source = Origin::whole(Medium::text("override"), text);
                return Ok(arguments::read_joined(&source, rank)?);
            }
            Kind::Overrides(text) => (
                read_map(&adopt(text, "override")?, &mut reader)?,
                Voice::Document,
            ),
        };
        for problem in found {
            if problem.is_warning() {
                context.warn(problem);
            } else {
                problems.push(problem);
            }
        }
        let layer = Layer::new(rank, voice);
        let change = Change::set(value, if strict { layer.strict() } else { layer });
        Ok(Vec::from_iter(
            Some(change).filter(|change| !change.is_blank()),
        ))
    }
}

fn read_file(
    path: &Path,
    format: Option<Format>,
    reader: &mut Reader<'_>,
) -> Result<Value, Problem> {
    let medium = Medium::File(path.to_owned());
    if path.to_string_lossy().contains("://") {
        let problem = Problem::new(
            ProblemKind::Unsupported,
            format!("`{medium}` is a URL, not a file"),
        );
        return Err(problem.help("download it, and pass its text to `from_text`"));
    }
    if path.is_dir() {
        return Err(Problem::new(
            ProblemKind::Io,
            format!("`{medium}` is a folder, not a file"),
        ));
    }
    let file = File::open(path).map_err(|error| encoding::unreadable(&medium, &error))?;
    let format = format.map_or_else(|| Format::of(path), Ok)?;
    format.read(&encoding::read(file, medium, reader.limits)?, reader)
}

/// Reads an override that is not `key=value`.
fn read_map(source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
    let text = source.text().trim();
    let is_braced = text.starts_with('{');
    let value = if text.is_empty() {
        Value::plain("", source.clone())
    } else if is_braced && let Ok(json) = Format::Json.read(source, reader) {
        // YAML reads nearly all JSON, but would take `NaN` for text.
        json
    } else if is_braced || text.contains(':') || text.starts_with('#') {
        reader.problems.clear();
        Format::Yaml.read(source, reader)?
    } else {
        Value::text("", source.clone())
    };
    if value.as_map().is_some() || value.is_blank() {
        return Ok(value);
    }
    let help = Format::of(Path::new(text))
        .ok()
        .map(|_| "to read a file, pass a `Path`".to_owned());
    Err(Problem::syntax("expected `key=value`, or a YAML or JSON map", source).maybe_help(help))
}

macro_rules! sources {
    ($($from:ty => |$it:ident| $kind:expr;)*) => {$(
        impl From<$from> for Source {
            fn from($it: $from) -> Self {
                Self($kind)
            }
        }
    )*};
}
sources! {
    &str => |text| Kind::Overrides(text.to_owned());
    &String => |text| Kind::Overrides(text.clone());
    String => |text| Kind::Overrides(text);
    &Path => |path| Kind::File(path.to_owned(), None);
    &PathBuf => |path| Kind::File(path.clone(), None);
    PathBuf => |path| Kind::File(path, None);
    &Value => |value| Kind::Value(value.clone());
    Value => |value| Kind::Value(value);
    Result<Source> => |result| result.map_or_else(Kind::Failed, |source| source.0);
}

/// Shows nothing of the contents, which may hold secrets.
impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").finish_non_exhaustive()
    }
}
