//! A key and its alias with equal values, which serde would refuse.

use crate::{Error, Input, InputExt, KeyPath, ProblemExt, ProblemKind, Result, Value, ValueExt};

/// Calls `read` on `input`, and again without each key that only repeats another name of its field.
pub(super) fn read_once<T>(input: Input<'_>, read: &dyn Fn(Input<'_>) -> Result<T>) -> Result<T> {
    let (mut tree, mut outcome) = (input.value.clone(), read(input));
    while let Some(field) = outcome.as_ref().err().and_then(repeated) {
        let parent = &field.0[input.trail.depth()..field.0.len() - 1];
        let (name, section) = (
            field.keys().pop().unwrap_or_default(),
            tree.nearest(parent).0,
        );
        let (entries, own) = (section.pairs(), section.child(&name));
        let is_repeat = |&position: &usize| {
            let (key, value) = &entries[position];
            !key.is(&name) && own.is_some_and(|own| own.means_the_same(value))
        };
        let without = |position: usize| {
            let mut fewer: Value = tree.clone();
            fewer.at_mut(parent)?.take_key(entries[position].0.as_str());
            let again = read(input.with(&fewer));
            (again.as_ref().err().and_then(repeated).as_ref() != Some(&field))
                .then_some((fewer, again))
        };
        match (0..entries.len()).filter(is_repeat).find_map(without) {
            Some(found) => (tree, outcome) = found,
            None => break,
        }
    }
    outcome
}

/// The field that serde has found twice.
fn repeated(error: &Error) -> Option<KeyPath> {
    let problem = error.problems().first()?;
    (problem.kind() == ProblemKind::DuplicateKey).then(|| problem.path().clone())
}
