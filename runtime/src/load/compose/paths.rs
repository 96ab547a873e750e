//! The paths of included files.

use std::path::{Path, PathBuf};

use hyperconf_core::merge::{Context, expand};
use hyperconf_core::schema::TextType;
use hyperconf_core::{Origin, Problem, ProblemKind};

pub(super) fn base_path(
    written: &str,
    named_by: &Origin,
    context: &Context,
) -> Result<PathBuf, Problem> {
    let (kind, environment) = (TextType::Expanded, &context.environment);
    let expanded = expand(kind, Path::new(written), None, environment).map_err(Problem::invalid)?;
    Ok(folder_of(named_by).join(expanded))
}

/// Checks that the last of `chain`, which is `depth` files deep, may include `next`.
pub(super) fn check_chain(
    chain: &[PathBuf],
    next: &Path,
    depth: usize,
    context: &Context,
) -> Result<(), Problem> {
    // Finding a real path is slow, so the names are compared first.
    let is_next = |path: &PathBuf| path.file_name() == next.file_name() && real(path) == real(next);
    if let Some(start) = chain.iter().position(is_next) {
        let mut message = "files include each other in a cycle: ".to_owned();
        chain[start..]
            .iter()
            .for_each(|it| message += &format!("{} -> ", it.display()));
        return Err(Problem::new(
            ProblemKind::Reference,
            message + &next.to_string_lossy(),
        ));
    }
    let limit = context.limits.bases;
    if depth >= limit {
        return Err(Problem::limit(format!(
            "the chain of bases is longer than the limit of {limit}"
        )));
    }
    Ok(())
}

pub(super) fn folder_of(source: &Origin) -> &Path {
    source
        .file()
        .and_then(Path::parent)
        .unwrap_or(Path::new(""))
}

pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
