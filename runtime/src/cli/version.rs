//! `--version`, which is a flag only if it cannot be an override of a key named `version`.

use std::path::Path;

use hyperconf_core::error::{Error, ProblemKind};
use hyperconf_core::schema::Schema;

use super::flags::{Flags, Request};
use super::words;
use crate::cli_builder::Program;
use crate::load;

pub(super) const KEY: &str = "version";

/// The name that the program was given, or else that of its executable.
pub(super) fn program_name(program: &Program) -> String {
    let executable = std::env::args_os().next().unwrap_or_default();
    match (&program.name, Path::new(&executable).file_stem()) {
        (Some(name), _) => name.clone(),
        (None, Some(stem)) => stem.to_string_lossy().into_owned(),
        (None, None) => "program".to_owned(),
    }
}

/// The text to print, if there is a version, and no field or config group has the flag's name.
pub(super) fn text(program: &Program, flags: &Flags, schema: &'static Schema) -> Option<String> {
    let version = program.version.as_ref()?;
    let mut is_taken = words::is_declared(KEY, schema);
    for file in flags.files(program) {
        is_taken |= load::groups(schema, file).iter().any(|it| it.0 == KEY);
    }
    (!is_taken).then(|| format!("{} {version}\n", program_name(program)))
}

/// The [`text`], if the command line asks for it. Help comes first.
pub(super) fn asked_for(
    program: &Program,
    flags: &Flags,
    schema: &'static Schema,
) -> Option<String> {
    if !flags.has_bare_version || matches!(flags.request, Some(Request::Help)) {
        return None;
    }
    text(program, flags, schema)
}

/// Whether the config has only the keys that its type declares. If not, only a load can tell.
pub(super) fn is_closed(schema: &'static Schema) -> bool {
    matches!(schema.core().section(), Some(record) if record.extra_values().is_none())
}

/// Whether a load failed because it has no such key, or because its layers cannot be read.
pub(super) fn is_no_key(error: &Error) -> bool {
    error.problems().iter().any(|it| match it.kind() {
        ProblemKind::UnknownKey => it.key() == Some(KEY),
        kind => matches!(kind, ProblemKind::Io | ProblemKind::Syntax),
    })
}
