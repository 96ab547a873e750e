//! Reading and writing the comments of a stored config.

use std::path::PathBuf;

use hyperconf_core::origin::stored::{self, END};
use hyperconf_core::{
    Format, FormatExt, Limits, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Reader, Schema,
    Value,
};

use super::older;
use super::reference::Reference;
use crate::files::Storage;

const VERSION: &str = "2";
const FOLDER: &str = "# folder: ";
const REFERENCE: &str = "# reference: ";

pub(in crate::load) struct StoredConfig {
    /// As the file has it.
    pub(super) value: Value,
    /// Where its run was, if a reference has read that.
    pub(super) folder: Option<PathBuf>,
    pub(super) references: Vec<Reference>,
}

/// The file for a config that is ready to be `saved`. `folder` is that of its run.
#[cfg(feature = "run")]
pub(crate) fn stored_text(
    saved: &Value,
    references: &[Reference],
    folder: Option<&std::path::Path>,
) -> hyperconf_core::Result<String> {
    use hyperconf_core::ValueExt;
    use hyperconf_core::format::write;
    use hyperconf_core::value::spell;

    let mut text = format!("{}{VERSION}\n", stored::HEADING);
    let mut comment = |start: &str, value: Value| {
        text += start;
        // Writing to a string cannot fail.
        let _ = spell::flow(&mut text, &value, true);
        text.push('\n');
    };
    if let Some(folder) = folder.filter(|_| references.iter().any(Reference::reads_folder)) {
        comment(FOLDER, vec![Value::from_path(folder)].into());
    }
    for entry in references
        .iter()
        .filter_map(|reference| reference.to_value(saved))
    {
        comment(REFERENCE, entry);
    }
    Ok(text + &write::document(Format::Yaml, saved)? + END + "\n")
}

/// Refuses a stored config that is not whole. Any other text passes.
pub(in crate::load) fn check(
    source: &Origin,
    schema: &'static Schema,
    storage: &Storage,
) -> Result<(), Problem> {
    let text = source.text();
    let name = || source.medium().map(ToString::to_string).unwrap_or_default();
    match stored::version(text) {
        Some(VERSION) if text.lines().any(|line| line.trim_end() == END) => Ok(()),
        Some(VERSION | "") => {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("`{}` is cut short{}", name(), loss(text, schema)),
            );
            let help = format!(
                "restore it from a copy; if you took its end off yourself, add the line `{END}`"
            );
            Err(problem.with_help(help))
        }
        Some(other) => {
            let message = format!(
                "`{}` has the format version {other}, and this program knows {VERSION}",
                name()
            );
            Err(Problem::unsupported(message).with_help("build it with a later hyperconf"))
        }
        None if older::has_changed(source, storage) => {
            let message = format!(
                "`{}` has changed since it was stored{}",
                name(),
                loss(text, schema)
            );
            let help = "restore it; to change it on purpose, edit a copy outside its folder";
            Err(Problem::new(ProblemKind::Io, message).with_help(help))
        }
        None => Ok(()),
    }
}

/// Says what a cut has taken from a stored `text`: the first field that it lacks, or else where it ends.
fn loss(text: &str, schema: &'static Schema) -> String {
    let is_entry = |line: &&str| !line.starts_with([' ', '#', '-']);
    let keys = Vec::from_iter(
        text.lines()
            .filter(is_entry)
            .filter_map(|line| Some(line.split_once(':')?.0)),
    );
    let fields = schema
        .section()
        .map(|section| section.keyed_fields())
        .unwrap_or_default();
    let lost = fields
        .iter()
        .find(|field| !keys.contains(&field.key) && field.added.is_none());
    match (lost, keys.last()) {
        (Some(field), _) => format!(": it lacks `{}`", field.key),
        (None, Some(last)) => format!(": its last key is `{last}`"),
        (None, None) => String::new(),
    }
}

/// The references in the `text` of a stored config.
#[cfg(feature = "run")]
pub(crate) fn references_in_text(text: &str) -> Vec<Reference> {
    text.lines()
        .filter_map(|line| Reference::from_value(&parse(line.strip_prefix(REFERENCE)?)))
        .collect()
}

impl StoredConfig {
    /// `value` is all that the file holds.
    pub fn read(value: Value, storage: &Storage) -> Result<Self, Problem> {
        let text = value
            .origin
            .document()
            .map_or("", |document| &document.text);
        if stored::version(text).is_none() {
            let (folder, references) = older::references(&value, storage);
            return Ok(Self {
                value,
                folder,
                references,
            });
        }
        let (mut folder, mut references) = (None, Vec::new());
        for (index, line) in text.lines().enumerate() {
            let damaged = || {
                let name = value
                    .origin
                    .medium()
                    .map(ToString::to_string)
                    .unwrap_or_default();
                let problem = Problem::new(
                    ProblemKind::Io,
                    format!("line {} of `{name}` is damaged", index + 1),
                );
                problem.with_help("restore it, or delete it to keep the value that it describes")
            };
            if let Some(entry) = line.strip_prefix(FOLDER) {
                folder = Some(parse(entry)[0].as_str().ok_or_else(damaged)?.into());
            } else if let Some(entry) = line.strip_prefix(REFERENCE) {
                references.push(Reference::from_value(&parse(entry)).ok_or_else(damaged)?);
            }
        }
        Ok(Self {
            value,
            folder,
            references,
        })
    }

    pub fn has_references(&self) -> bool {
        !self.references.is_empty()
    }

    /// Whether the value at `origin` was read from this file.
    pub(super) fn holds(&self, origin: &Origin) -> bool {
        let both = self.value.origin.document().zip(origin.document());
        both.is_some_and(|(own, other)| std::ptr::eq(own, other))
    }
}

/// A comment that cannot be read is an empty map.
fn parse(entry: &str) -> Value {
    let source = Origin::whole(hyperconf_core::Medium::text("comment"), entry.to_owned());
    let value = Format::Yaml.read(&source, &mut Reader::new(&Limits::default(), false));
    value.unwrap_or_default()
}
