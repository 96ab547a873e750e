//! The paths of included files.

use std::path::{Path, PathBuf};

use hyperconf_core::merge::{Context, expand};
use hyperconf_core::origin::url;
use hyperconf_core::schema::TextType;
use hyperconf_core::{Origin, Problem, ProblemExt, ProblemKind};

use crate::files::real;

pub(super) fn base_path(
    written: &str,
    named_by: &Origin,
    context: &Context,
) -> Result<PathBuf, Problem> {
    let (kind, environment) = (TextType::Expanded, &context.environment);
    let expanded = expand(kind, Path::new(written), None, environment)?;
    Ok(url::join(folder_of(named_by), &expanded))
}

/// Checks that the last of `chain`, which is `depth` files deep, may include `next`.
pub(super) fn check_chain(
    chain: &[PathBuf],
    next: &Path,
    depth: usize,
    context: &Context,
) -> Result<(), Problem> {
    if let Some(last) = chain
        .last()
        .filter(|it| url::split(it).is_some() && url::split(next).is_none())
    {
        let message = format!(
            "`{}` cannot include a file on the disk",
            url::shown(last).display()
        );
        return Err(Problem::unsupported(message).with_help("give a relative path, or a URL"));
    }
    // Finding a real path is slow, so the names are compared first.
    let is_next = |path: &PathBuf| path.file_name() == next.file_name() && real(path) == real(next);
    if let Some(start) = chain.iter().position(is_next) {
        let mut message = "files include each other in a cycle: ".to_owned();
        chain[start..]
            .iter()
            .for_each(|it| message += &format!("{} -> ", url::shown(it).display()));
        return Err(Problem::new(
            ProblemKind::Reference,
            message + &url::shown(next).to_string_lossy(),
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
    source.file().map_or(Path::new(""), url::parent)
}
