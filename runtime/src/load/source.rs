//! The things that a layer can be read from.

use std::path::{Path, PathBuf};

use hyperconf_core::{
    Error, Format, FormatExt, Medium, Origin, OriginExt, Problem, ProblemExt, Reader, Result,
    Value, ValueExt, interop,
};
use serde::Serialize;

use crate::files::{self, Parsed};

/// What [`override_with`](crate::Config::override_with) takes. It is made from:
///
/// - a string, which is `a=1,b.c=[1,2]` or a YAML or JSON map, and never a file's name;
/// - a `Path` or `PathBuf`, which is a file;
/// - a [`Value`];
/// - anything `Serialize`, through [`Source::serialized`].
///
/// ```
/// use std::collections::BTreeMap;
///
/// use hyperconf::{Config, Format, Source, Value};
///
/// let mut config = Value::from_text("{lr: 0.1, steps: 10, seed: 0}", Format::Yaml)?;
/// config.override_with("lr=0.5")?;
/// config.override_with("{steps: 20}")?;
/// config.override_with(Source::serialized(&BTreeMap::from([("seed", 7)])))?;
/// assert_eq!(config.to_string(), "{lr: 0.5, steps: 20, seed: 7}");
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Source(pub(super) Kind);

#[derive(Clone)]
pub(super) enum Kind {
    File(PathBuf, Option<Format>),
    /// A file that need not exist.
    Optional(PathBuf),
    /// A file that a program stored.
    Saved(PathBuf),
    /// With its name in messages.
    Text(Medium, String, Format),
    StandardInput(Option<Format>),
    Overrides(String),
    Value(Value),
    /// Whole values, each under its dotted key.
    #[cfg(feature = "run")]
    Values(Vec<(String, Value)>),
    #[cfg(feature = "cli")]
    Preset(super::preset::Preset),
    Failed(Error),
}

impl Source {
    pub(super) fn path(&self) -> Option<&Path> {
        match &self.0 {
            Kind::File(path, _) | Kind::Optional(path) | Kind::Saved(path) => Some(path),
            _ => None,
        }
    }

    /// Takes the fields of anything `Serialize`, such as a `clap` struct.
    ///
    /// The result can be passed to `override_with` as it is, which then gives the error.
    ///
    /// # Errors
    ///
    /// If `data` fails to serialize, or has a map whose keys are not text or numbers.
    pub fn serialized<T: Serialize + ?Sized>(data: &T) -> Result<Self> {
        let failed = |error| Problem::invalid(format!("the data cannot be serialized: {error}"));
        Ok(interop::to_value(data).map_err(failed)?.into())
    }
}

/// Reads an override that is not `key=value`.
pub(super) fn read_map(source: Origin, reader: &mut Reader<'_>) -> Result<Parsed, Problem> {
    let text = source.text().trim();
    if text.is_empty() || text.contains(':') || text.starts_with(['{', '#']) {
        let document = files::parse(source.clone(), None, reader)?;
        if document.value.is_map() || document.value.is_blank() {
            return Ok(document);
        }
    }
    let help = Format::of(Path::new(text))
        .is_ok()
        .then_some("to read a file, pass a `Path`");
    Err(Problem::syntax("expected `key=value`, or a YAML or JSON map", &source).maybe_help(help))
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
