//! Parsing one config file.

use std::collections::HashSet;
use std::sync::Arc;

use hyperconf_core::merge::Derivation;
use hyperconf_core::{Format, FormatExt, Key, Origin, Problem, Reader, Value};

/// A file or a text, parsed.
#[derive(Clone)]
pub(crate) struct Parsed {
    pub value: Value,
    pub source: Origin,
    /// Only for a Python file, whose bases are already in its value.
    pub script: Option<Arc<Script>>,
}

/// What a Python file has besides its values.
#[cfg_attr(not(feature = "python"), expect(dead_code))]
pub(crate) struct Script {
    /// The variables that were used to compute others.
    pub helpers: HashSet<String>,
    pub derivations: Vec<Derivation>,
    /// The variables that hold a function or an import.
    pub left_out: Vec<Key>,
}

/// With no `format`, it tries JSON and then YAML.
pub(crate) fn parse(
    source: Origin,
    format: Option<Format>,
    reader: &mut Reader<'_>,
) -> Result<Parsed, Problem> {
    let (known, values) = (reader.problems.len(), reader.values);
    // YAML reads nearly all JSON, but would take `NaN` for text.
    let value = match format.unwrap_or(Format::Json).read(&source, reader) {
        Err(_) if format.is_none() => {
            reader.problems.truncate(known);
            reader.values = values;
            Format::Yaml.read(&source, reader)
        }
        value => value,
    }?;
    Ok(Parsed {
        value,
        source,
        script: None,
    })
}
