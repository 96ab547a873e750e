//! Paths that depend on the home folder or on the file that set them.

use std::path::{Component, Path, PathBuf};

use super::{Environment, Merger};
use crate::schema::TextType;
use crate::{Node, Trail, Value};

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
                let help = Some(reason.as_str());
                self.invalid("cannot be made a full path", &value.origin, help, at);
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
) -> Result<PathBuf, String> {
    let mut components = written.components();
    let path = match components.next() {
        Some(Component::Normal(first)) if first == "~" => {
            let mut home = environment
                .home()
                .ok_or("the home folder is not known; set `HOME`")?;
            home.extend(components);
            home
        }
        Some(Component::Normal(first)) if first.as_encoded_bytes().starts_with(b"~") => {
            return Err("`~user` is not expanded; write the folder out, or start with `./`".into());
        }
        _ => written.to_owned(),
    };
    if kind != TextType::Resolved {
        return Ok(path);
    }
    if path.as_os_str().is_empty() {
        return Err("it is empty; `.` is the folder itself".into());
    }
    if path.to_str().is_some_and(|text| text.contains("://")) {
        return Err("it is a URL".into());
    }
    let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
    std::path::absolute(folder.join(path)).map_err(|error| error.to_string())
}
