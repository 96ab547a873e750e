//! Writes a [`Value`] as a person would: short lists on one line, and few quotes.
//!
//! The formats' own crates cannot do that, and write floats such as `1e-7` that PyYAML reads as text.

mod json;
mod toml;
pub mod yaml;

use std::fmt::{self, Write};

use super::Format;
use crate::{
    Error, ErrorExt, Problem, ProblemExt, ProblemKind, Result, Trail, Value, ValueExt, View,
};

/// The width within which a list stays on its key's line.
const WIDTH: usize = 80;
/// How deep the TOML reader lets values nest.
const TOML_NESTING: usize = 78;

impl Format {
    /// Writes `value` as plain data, for people and for other programs.
    ///
    /// Unlike `Config::to_text` it escapes nothing, so text such as
    /// `${name}` is written as it is. Secrets and credentials are masked. JSON and TOML have no custom tags: each one is
    /// dropped, and comes back as a warning beside the text.
    ///
    /// ```
    /// use hyperconf::{Format, Value};
    ///
    /// let (text, warnings) = Format::Json.render(&Value::from_iter([("out", "${HOME}")]))?;
    /// assert_eq!(text, "{\n  \"out\": \"${HOME}\"\n}\n");
    /// assert!(warnings.is_empty());
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Names each value that the format has no spelling for, such as null in TOML.
    pub fn render(self, value: &Value) -> Result<(String, Vec<Problem>)> {
        let mut warnings = Vec::new();
        for problem in lost_tags(self, value) {
            warnings.push(problem.with_help("it is left out").into_warning());
        }
        let masked = value.without_credentials();
        Ok((document(self, masked.as_ref().unwrap_or(value))?, warnings))
    }
}

/// One problem for each tag that `format` would lose.
pub fn lost_tags(format: Format, value: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    value.walk(&Trail::ROOT, &mut |part, at| {
        if let Some(tag) = part.tag().filter(|_| format != Format::Yaml) {
            let predicate = format!("has the tag `{tag}`, which {format} cannot hold");
            let problem = Problem::about(ProblemKind::Unwritable, at.path(), predicate);
            problems.push(problem.at(&part.origin));
        }
    });
    problems
}

/// Writes `value` as it is, with no mask.
pub fn document(format: Format, value: &Value) -> Result<String> {
    let mut problems = value.unwritable_parts();
    if format == Format::Toml {
        check_for_toml(value, &mut problems);
    }
    Error::check(problems)?;
    let mut text = String::new();
    let written = match format {
        Format::Yaml => yaml::document(&mut text, value),
        Format::Json => json::document(&mut text, value),
        Format::Toml => toml::table(&mut text, value, ""),
        Format::Python => {
            let problem = Problem::unsupported("a config cannot be written as Python");
            return Err(problem.with_help("use YAML, JSON or TOML").into());
        }
    };
    written.map_err(|error| Problem::new(ProblemKind::Unwritable, error.to_string()))?;
    Ok(text)
}

fn check_for_toml(value: &Value, problems: &mut Vec<Problem>) {
    value.walk(&Trail::ROOT, &mut |part, at| {
        let predicate = match part.view() {
            View::Map(_) if at.depth() == 0 => return,
            _ if at.depth() == 0 => "is not a map, as a TOML file must be",
            View::Null => "is null, which TOML cannot say",
            _ if at.depth() == TOML_NESTING => "is nested too deeply for TOML",
            _ => return,
        };
        let problem = Problem::about(ProblemKind::Unwritable, at.path(), predicate);
        problems.push(problem.at(&part.origin).with_help("use YAML or JSON"));
    });
}

type WriteValue = fn(&mut dyn Write, &Value) -> fmt::Result;

/// What `write` gives, if `value` holds no map and it fits after `column` characters.
fn one_line(value: &Value, column: usize, write: WriteValue) -> Option<String> {
    /// Gives up at the margin, so that a long list is not written twice.
    struct Line {
        text: String,
        room: usize,
    }

    impl Write for Line {
        fn write_str(&mut self, more: &str) -> fmt::Result {
            let length = more.chars().count();
            self.room = self.room.checked_sub(length).ok_or(fmt::Error)?;
            self.text.write_str(more)
        }
    }

    let (text, room) = (String::new(), WIDTH.saturating_sub(column));
    let mut line = Line { text, room };
    (write(&mut line, value).is_ok() && !value.any(&Value::is_map)).then_some(line.text)
}

/// How many characters the last line has so far.
fn column(text: &str) -> usize {
    text.rsplit('\n').next().unwrap_or(text).chars().count()
}
