//! `--version`, which is a flag only if it cannot be an override of a key named `version`.

use hyperconf_core::{Error, ProblemKind, Schema};

use super::flags::Flags;
use super::words;
use crate::cli_builder::Program;

pub(super) const KEY: &str = "version";

/// The text to print, if there is a version, and no field or config group has the flag's name.
pub(super) fn text(program: &Program, flags: &Flags, schema: &'static Schema) -> Option<String> {
    let version = program.version.as_ref()?;
    let mut is_taken = words::is_declared(KEY, schema);
    for file in flags.files(program) {
        is_taken |= crate::hydra::groups(schema, file)
            .iter()
            .any(|it| it.0 == KEY);
    }
    (!is_taken).then(|| format!("{} {version}\n", program.name))
}

/// Whether the config has only the keys that its type declares. If not, only a load can tell.
pub(super) fn is_closed(schema: &'static Schema) -> bool {
    matches!(schema.core().section(), Some(record) if record.extra_values().is_none())
}

/// Whether a load failed because it has no such key, or because its files cannot be read.
pub(super) fn is_no_key(error: &Error) -> bool {
    error.problems().iter().any(|it| match it.kind() {
        ProblemKind::UnknownKey => it.key() == Some(KEY),
        ProblemKind::Syntax => it.origin().and_then(|it| it.argument()).is_none(),
        kind => kind == ProblemKind::Io,
    })
}
