//! mmengine's `{{...}}`. It replaces them in the text; doing so in the lexer keeps every position true.

use std::path::{Component, Path, PathBuf};

use hyperconf_core::error::{Problem, ProblemKind};

use super::lexer::Lexer;
use crate::budget::{Outcome, raise};

/// No placeholder is longer, and looking further for its end would take quadratic time.
const LONGEST: usize = 4096;

pub(super) enum Placeholder<'a> {
    /// `{{_base_.a.b}}`
    Inherited(&'a str),
    /// What stands in for `{{$NAME:default}}` or `{{fileDirname}}`.
    Text(String),
}

impl<'a> Lexer<'a> {
    /// Reads the placeholder that starts here, if one does.
    pub fn placeholder(&mut self) -> Outcome<Option<Placeholder<'a>>> {
        let Some(rest) = self
            .rest()
            .strip_prefix("{{")
            .filter(|_| self.pinned.is_none())
        else {
            return Ok(None);
        };
        let could_be_one = rest.trim_start().starts_with(['_', '$', 'f', '\'', '"']);
        let end = rest
            .as_bytes()
            .windows(2)
            .take(if could_be_one { LONGEST } else { 0 })
            .position(|pair| pair == b"}}");
        self.budget
            .step(usize::from(could_be_one) * end.unwrap_or(LONGEST))?;
        let Some(inside) = end.map(|end| &rest[..end]) else {
            return Ok(None);
        };
        let range = self.at..self.at + inside.len() + "{{}}".len();
        let found = self
            .meaning(inside)
            .map_err(|problem| problem.at(&self.origin(range.clone())))?;
        if let Some(found) = &found {
            self.budget
                .reserve::<u8>(if let Placeholder::Text(text) = found {
                    text.len()
                } else {
                    0
                })?;
            self.at = range.end;
        }
        Ok(found)
    }

    fn meaning(&self, inside: &'a str) -> Outcome<Option<Placeholder<'a>>> {
        let is_word =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
        if let Some(path) = inside.trim().strip_prefix("_base_.") {
            return Ok(path
                .split('.')
                .all(is_word)
                .then_some(Placeholder::Inherited(path)));
        }
        let unquoted = inside.strip_prefix(['\'', '"']).unwrap_or(inside);
        let unquoted = unquoted
            .strip_suffix(['\'', '"'])
            .unwrap_or(unquoted)
            .trim();
        let variable = unquoted
            .strip_prefix('$')
            .and_then(|it| it.split_once(':'))
            .map(|(name, default)| (name.trim_end(), default.trim()));
        let text = match variable
            .filter(|(name, default)| is_word(name) && !default.contains(char::is_whitespace))
        {
            Some((name, default)) => self.variable(name, default)?,
            None => self.part_of_file(inside.trim())?,
        };
        Ok(text.map(Placeholder::Text))
    }

    fn variable(&self, name: &str, default: &str) -> Outcome<Option<String>> {
        let Some(read) = self.surroundings.variable else {
            return Ok(None);
        };
        match read(name).unwrap_or_else(|| default.into()).into_string() {
            Ok(text) if !text.is_empty() => Ok(Some(text)),
            Ok(_) => {
                let problem = Problem::new(
                    ProblemKind::Reference,
                    format!("the environment variable `{name}` has no value"),
                );
                Err(problem.with_help("set it, or put a default after the `:`"))
            }
            Err(_) => Err(raise(format!(
                "the environment variable `{name}` is not valid Unicode"
            ))),
        }
    }

    fn part_of_file(&self, name: &str) -> Outcome<Option<String>> {
        let part: fn(&Path) -> String = match name {
            "fileDirname" => |file| {
                file.parent()
                    .unwrap_or(file)
                    .to_string_lossy()
                    .replace('\\', "/")
            },
            "fileBasename" => |file| {
                file.file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
            },
            "fileBasenameNoExtension" => |file| {
                file.file_stem()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
            },
            "fileExtname" => |file| {
                file.extension()
                    .map(|it| format!(".{}", it.to_string_lossy()))
                    .unwrap_or_default()
            },
            _ => return Ok(None),
        };
        let file = self
            .surroundings
            .source
            .file()
            .and_then(|file| std::path::absolute(file).ok());
        let file = file.ok_or_else(|| {
            raise(format!(
                "`{name}` has no value, as this text is not from a file"
            ))
        })?;
        Ok(Some(part(&normalized(&file))))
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
