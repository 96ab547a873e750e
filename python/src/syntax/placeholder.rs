//! What mmengine's `{{...}}` placeholders mean.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use hyperconf_core::merge::Environment;
use hyperconf_core::{Origin, Problem, ProblemExt, ProblemKind};

use crate::budget::{Outcome, raise};

/// An environment variable, if it is set.
pub(crate) fn read_variable(environment: &Environment, name: &str) -> Outcome<Option<String>> {
    let text = environment.get(name).map(OsString::into_string).transpose();
    text.map_err(|_| {
        raise(format!(
            "the environment variable `{name}` is not valid Unicode"
        ))
    })
}

/// A file to parse, and what its placeholders can read.
pub(crate) struct SourceFile<'a> {
    pub source: &'a Origin,
    /// It is `None` if reading it is switched off.
    pub environment: Option<Environment>,
}

pub(super) enum Placeholder<'a> {
    /// `{{_base_.a.b}}`
    Inherited(&'a str),
    /// The text that replaces `{{$NAME:default}}` or `{{fileDirname}}`.
    Text(String),
}

impl SourceFile<'_> {
    /// The meaning of the text between `{{` and `}}`, if it is a placeholder.
    pub(super) fn placeholder<'a>(&self, inside: &'a str) -> Outcome<Option<Placeholder<'a>>> {
        let is_word =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some(path) = inside.trim().strip_prefix("_base_.") {
            let is_path = path.split('.').all(is_word);
            return Ok(is_path.then_some(Placeholder::Inherited(path)));
        }
        let unquoted = inside.strip_prefix(['\'', '"']).unwrap_or(inside);
        let unquoted = unquoted.strip_suffix(['\'', '"']).unwrap_or(unquoted);
        let text = if let Some(variable) = unquoted.trim().strip_prefix('$')
            && let Some((name, default)) = variable.split_once(':')
            && is_word(name.trim_end())
            && !default.trim().contains(char::is_whitespace)
        {
            self.variable(name.trim_end(), default.trim())?
        } else {
            self.part_of_file(inside.trim())?
        };
        Ok(text.map(Placeholder::Text))
    }

    fn variable(&self, name: &str, default: &str) -> Outcome<Option<String>> {
        let Some(environment) = &self.environment else {
            return Ok(None);
        };
        let text = read_variable(environment, name)?.unwrap_or_else(|| default.to_owned());
        if text.is_empty() {
            let message = format!("the environment variable `{name}` has no value");
            let problem = Problem::new(ProblemKind::Reference, message);
            return Err(problem
                .with_help("set it, or put a default after the `:`")
                .for_launch());
        }
        Ok(Some(text))
    }

    fn part_of_file(&self, name: &str) -> Outcome<Option<String>> {
        let part: fn(&Path) -> Option<&OsStr> = match name {
            "fileDirname" => |file| Some(file.parent().unwrap_or(file).as_os_str()),
            "fileBasename" => Path::file_name,
            "fileBasenameNoExtension" => Path::file_stem,
            "fileExtname" => Path::extension,
            _ => return Ok(None),
        };
        let Some(Ok(file)) = self.source.file().map(std::path::absolute) else {
            let message = format!("`{name}` has no value, as this text is not from a file");
            return Err(raise(message));
        };
        let file = normalized(&file);
        Ok(Some(
            match (name, part(&file).map(OsStr::to_string_lossy)) {
                (_, None) => String::new(),
                ("fileDirname", Some(folder)) => folder.replace('\\', "/"),
                ("fileExtname", Some(extension)) => format!(".{extension}"),
                (_, Some(part)) => part.into_owned(),
            },
        ))
    }
}

/// `path` without `..`, worked out from its text alone, as Python's `abspath` does.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}
