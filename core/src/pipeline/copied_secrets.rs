//! References to the secrets of a serde type, which show only once it has been read.

use crate::merge::{Link, Read};
use crate::{KeyPath, Problem, ProblemExt, ProblemKind, Value, ValueExt};

/// Refuses each reference that has copied a secret of the encoded `config` to a plain value.
pub(super) fn refuse(config: &Value, links: &[Link], problems: &mut Vec<Problem>) {
    let has_secret = |path: &KeyPath| {
        let (value, is_found) = config.nearest(&path.0);
        is_found && value.any(&Value::is_secret)
    };
    let reads_secret = |read: &Read| match read {
        Read::Key(keys) => has_secret(&KeyPath::default().join(keys)),
        Read::Call(..) => false,
    };
    let mut leaks = Vec::new();
    // A reference is resolved before those that read it.
    for link in links {
        let mut reads = link.parts.iter().flat_map(|part| &part.reads);
        let reads_leak = |read: &Read| {
            let overlaps = |keys| {
                leaks
                    .iter()
                    .any(|leak: &KeyPath| leak.overlaps(&KeyPath::default().join(keys)))
            };
            matches!(read, Read::Key(keys) if overlaps(keys))
        };
        if !has_secret(&link.key) && reads.any(|read| reads_secret(read) || reads_leak(read)) {
            // Any other problem with the copy could quote it.
            problems.retain(|problem| !problem.path().overlaps(&link.key));
            let predicate = "refers to a secret, and would show it";
            let problem = Problem::about(ProblemKind::Reference, link.key.clone(), predicate);
            problems.push(problem.at(&link.origin).with_help("make it a `Secret` too"));
            leaks.push(link.key.clone());
        }
    }
}
