//! Paths that depend on the home folder or on the file that set them.

use std::path::{Component, Path, PathBuf};

use super::{Environment, Merger};
use crate::origin::url;
use crate::schema::TextType;
use crate::{Node, Problem, ProblemExt, ProblemKind, Trail, Value, ValueExt};

impl Merger<'_> {
    pub(super) fn path(&mut self, kind: TextType, value: Value, at: &Trail<'_>) -> Value {
        let written = match &value.node {
            Node::RawPath(path) => path.as_path(),
            _ => match value.spelling() {
                Some(text) if !value.is_null() => Path::new(text),
                _ => return value,
            },
        };
        let file = value.origin.file();
        match expand(kind, written, file, &self.context.environment) {
            Ok(path) => Value::from_path(&path).with_origin(&value.origin),
            Err(reason) => {
                let problem = Problem::about(
                    ProblemKind::InvalidValue,
                    at.path(),
                    "cannot be made a full path",
                );
                let problem = problem.at(&value.origin).with_help(reason.message());
                self.report(if reason.is_for_launch() {
                    problem.for_launch()
                } else {
                    problem
                });
                value
            }
        }
    }
}

/// Expands `~`, and for a resolved path goes on from the folder of `file`.
pub fn expand(
    kind: TextType,
    written: &Path,
    file: Option<&Path>,
    environment: &Environment,
) -> Result<PathBuf, Problem> {
    let mut components = written.components();
    let path = match components.next() {
        Some(Component::Normal(first)) if first == "~" => {
            let mut home = environment.home().ok_or_else(|| {
                Problem::invalid("the home folder is not known; set `HOME`").for_launch()
            })?;
            home.extend(components);
            home
        }
        Some(Component::Normal(first)) if first.as_encoded_bytes().starts_with(b"~") => {
            return Err(Problem::invalid(
                "`~user` is not expanded; write the folder out, or start with `./`",
            ));
        }
        _ => written.to_owned(),
    };
    if kind != TextType::Resolved {
        return Ok(path);
    }
    if path.as_os_str().is_empty() {
        return Err(Problem::invalid("it is empty; `.` is the folder itself"));
    }
    if url::split(&path).is_some() {
        return Err(Problem::invalid("it is a URL"));
    }
    if path.is_relative() && file.and_then(url::split).is_some() {
        return Err(Problem::invalid(
            "it is relative to a file that is not on the disk; give a full path",
        ));
    }
    let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
    std::path::absolute(folder.join(path)).map_err(|error| Problem::invalid(error.to_string()))
}
