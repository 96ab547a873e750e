//! Turning a config into text, flat parameters, a diff or a fingerprint, and a type into help.

#[cfg(feature = "cli")]
mod compatible;
mod diff;
mod fingerprint;
mod flat;
#[cfg(feature = "run")]
mod inputs;
#[cfg(feature = "cli")]
mod json_schema;
#[cfg(feature = "cli")]
mod outline;
mod overwrite;
mod plain;
mod saved;
mod shape;
#[cfg(feature = "cli")]
mod template;

#[cfg(feature = "sweep")]
pub(crate) use diff::overrides::spell_argument;
pub use diff::{Diff, Difference};
pub(crate) use fingerprint::fingerprint;
pub use flat::{Flat, FlatOptions};
use hyperconf_core::format::write;
use hyperconf_core::{Error, ErrorExt, Format, ProblemExt, Result, Schema, Value};
#[cfg(feature = "cli")]
pub use json_schema::json_schema;
#[cfg(feature = "cli")]
pub(crate) use outline::{Entry, Section, describe, outline};
#[cfg(feature = "remote")]
pub(crate) use overwrite::refuse_losing_secrets;
pub(crate) use overwrite::write_config;
pub use plain::save_plain;
use saved::Target;
#[cfg(feature = "cli")]
pub use template::template;
#[cfg(feature = "run")]
pub(crate) use {
    inputs::inputs,
    shape::{without_frozen, without_volatile},
};

/// As [`to_text`], for the config of a run or a point. `folder` is where that is.
#[cfg(feature = "run")]
pub(crate) fn to_stored_text(
    schema: &'static Schema,
    config: Value,
    references: &[crate::load::Reference],
    folder: Option<&std::path::Path>,
) -> Result<String> {
    let saved = saved::prepare(schema, config, Format::Yaml, Target::Stored)?;
    crate::load::stored_text(&saved, references, folder)
}

/// As [`to_stored_text`], with the values alone.
#[cfg(feature = "run")]
pub(crate) fn to_own_text(schema: &'static Schema, config: Value) -> Result<String> {
    write::document(
        Format::Yaml,
        &saved::prepare(schema, config, Format::Yaml, Target::Stored)?,
    )
}

/// Writes an encoded config so that it loads back equal.
pub(crate) fn to_text(schema: &'static Schema, value: Value, format: Format) -> Result<String> {
    let value = saved::prepare(schema, value, format, Target::file_of(schema))?;
    let lost = Error::check(write::lost_tags(format, &value));
    lost.map_err(|error| error.map(&|it| it.with_help("use YAML")))?;
    write::document(format, &value)
}
