//! `--version`. It is a flag only if the config has no key named `version` for it to set.

use std::path::PathBuf;

use hyperconf_core::{Error, Origin, ProblemKind, Schema};

use super::words::{self, Flag};
use crate::cli_builder::Program;
use crate::files::Storage;
use crate::hydra;

pub(super) const KEY: &str = "version";
pub(super) const FLAG: Flag = Flag("--version", "Print the version, and exit.");

/// The text to print, if there is a version, and no field or config group has the flag's name.
pub(super) fn text(
    program: &Program,
    storage: &Storage,
    files: &[PathBuf],
    schema: &'static Schema,
) -> Option<String> {
    let version = program.version.as_ref()?;
    let has_group = |file: &PathBuf| {
        hydra::groups(storage, schema, file)
            .iter()
            .any(|it| it.0 == KEY)
    };
    let is_taken = words::is_declared(KEY, schema) || files.iter().any(has_group);
    (!is_taken).then(|| format!("{} {version}\n", program.name))
}

/// Whether the config can have keys that its type does not declare. Then only a load can
/// tell if `version` is one of them.
pub(super) fn may_be_key(schema: &'static Schema) -> bool {
    let record = schema.core().section();
    record.is_none_or(|it| it.extra_values().is_some())
}

/// Whether a load failed because there is no key `version`, or because its files cannot be read.
pub(super) fn is_no_key(error: &Error) -> bool {
    error.problems().iter().any(|it| match it.kind() {
        ProblemKind::UnknownKey => it.key() == Some(KEY),
        ProblemKind::Syntax => it.origin().and_then(Origin::argument).is_none(),
        kind => kind == ProblemKind::Io,
    })
}
