//! Reading text into a [`Value`], and writing one as text.

pub mod encoding;
pub mod escape;
pub mod inline;
#[cfg(feature = "json")]
mod json;
#[cfg(any(feature = "yaml", feature = "json", feature = "toml"))]
mod pasted;
mod reader;
#[cfg(feature = "toml")]
mod toml;
pub mod write;
#[cfg(feature = "yaml")]
mod yaml;

use std::fmt;
use std::path::Path;

pub use reader::Reader;

use crate::{Origin, OriginExt, Problem, ProblemExt, Value, suggest};

/// A file format. Reading one needs the Cargo feature of its name, which is on by default but for `python`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// YAML, as files written for PyYAML use it.
    Yaml,
    /// JSON, with comments, trailing commas and Python's `NaN` and `Infinity`.
    Json,
    /// TOML.
    Toml,
    /// A Python file of variables, as mmengine and ColossalAI have them. No interpreter runs it. It cannot be written.
    Python,
}

/// The keys under which a file names its bases.
pub const BASE_KEYS: [&str; 2] = ["_base_", "_BASE_"];

/// The quotes that word processors put in place of straight ones.
pub const CURLY_QUOTES: [char; 6] = ['“', '”', '‘', '’', '„', '‚'];

const EXTENSIONS: [(&str, Format); 6] = [
    ("yaml", Format::Yaml),
    ("yml", Format::Yaml),
    ("json", Format::Json),
    ("jsonc", Format::Json),
    ("toml", Format::Toml),
    ("py", Format::Python),
];

/// What hyperconf's own crates do with a [`Format`]. Users cannot name this trait.
#[doc(hidden)]
pub trait FormatExt: Sized {
    fn extensions() -> Vec<&'static str>;
    /// The format that a file's extension stands for, in any letter case.
    fn of(path: &Path) -> Result<Self, Problem>;
    /// Reads the text of `source`. An empty document is a blank value.
    fn read(self, source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem>;
}

impl FormatExt for Format {
    fn extensions() -> Vec<&'static str> {
        EXTENSIONS.iter().map(|&(extension, _)| extension).collect()
    }

    fn of(path: &Path) -> Result<Self, Problem> {
        let extension = path.extension().unwrap_or_default();
        let mut known = EXTENSIONS.iter();
        let found = known.find(|(name, _)| extension.eq_ignore_ascii_case(name));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let names = suggest::choices(&Self::extensions());
            let message = format!("cannot tell the format of `{}`", path.display());
            Problem::unsupported(message).with_help(format!("its extension must be {names}"))
        })
    }

    fn read(self, source: &Origin, reader: &mut Reader<'_>) -> Result<Value, Problem> {
        if source.text().trim_start().starts_with("```") {
            let start = source.text().find('`').unwrap_or(0);
            let problem = Problem::syntax(
                "the text is inside a Markdown code fence",
                &source.slice(start..start + 3),
            );
            return Err(problem.with_help("remove this line, and the one that closes it"));
        }
        match self {
            #[cfg(feature = "yaml")]
            Self::Yaml => yaml::read(source, reader),
            #[cfg(feature = "json")]
            Self::Json => json::read(source, reader),
            #[cfg(feature = "toml")]
            Self::Toml => toml::read(source, reader),
            // The loader reads Python itself, through another crate.
            _ => {
                let _ = (source, reader);
                let feature = self.to_string().to_lowercase();
                let message = format!("this program cannot read {self}");
                Err(Problem::unsupported(message)
                    .with_help(format!("build it with hyperconf's `{feature}` feature")))
            }
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Yaml => "YAML",
            Self::Json => "JSON",
            Self::Toml => "TOML",
            Self::Python => "Python",
        })
    }
}
