//! Finding the secrets in a serde type as it is read. Under `tag`, `untagged` and `flatten`, serde
//! reads from a copy of its own, so nothing else shows which values become a `Secret`.

use std::cell::RefCell;

use crate::origin::MASK;
use crate::origin::credential::is_credential;
use crate::schema::SerdeShape;
use crate::value::credentials::last_key;
use crate::{
    Error, ErrorExt, KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Result, Trail,
    Value, ValueExt,
};

thread_local! {
    /// The values that secrets have been read from, while somebody is watching.
    static READ: RefCell<Option<Vec<Value>>> = const { RefCell::new(None) };
}

/// Notes the secrets in a value that `Deserialize` has made.
pub(crate) fn note(encoded: &dyn Fn() -> Value) {
    if READ.with_borrow(Option::is_none) {
        return;
    }
    encoded().walk(&Trail::ROOT, &mut |part, _| {
        if part.is_secret() {
            READ.with_borrow_mut(|read| read.get_or_insert_default().push(part.revealed().clone()));
        }
    });
}

/// Calls `read`, and gives the values of the secrets that it has deserialized.
pub(super) fn watch<R>(read: impl FnOnce() -> R) -> (R, Vec<Value>) {
    let outer = READ.replace(Some(Vec::new()));
    let result = read();
    (result, READ.replace(outer).unwrap_or_default())
}

/// Makes a secret of each part of `tree` that one of `secrets` was read from.
pub(super) fn hide(tree: &mut Value, secrets: &[Value]) {
    if tree.is_secret() || secrets.is_empty() {
        return;
    }
    let is_source = |secret: &Value| {
        !secret.is_null()
            && (secret == tree
                || secret
                    .scalar_text()
                    .is_some_and(|text| Some(text) == tree.scalar_text()))
    };
    if secrets
        .iter()
        .any(|secret| is_source(secret) || has_keys_of(secret, tree))
    {
        conceal(tree, &|_| true);
        *tree = tree.clone().into_secret();
    } else {
        tree.each_child(&mut |child| hide(child, secrets));
    }
}

/// Makes a secret of each scalar of `source` that the value read from it does not show: `is_unseen` says so of a
/// changed `source`, given whether the key is named as a credential.
/// Unless the value `is_redacted`, only those keys are tried. Such a scalar must not be a mask.
pub(super) fn hide_unseen(
    source: &mut Value,
    is_redacted: bool,
    is_unseen: &dyn Fn(&Value, bool) -> bool,
    at: &Trail<'_>,
) -> Result<()> {
    let mut candidates = Vec::new();
    source.walk(&Trail::ROOT, &mut |part, at| {
        let is_named = |text: &str| text == MASK || is_credential(last_key(&at.path()), text);
        let text = part
            .scalar_text()
            .filter(|text| !text.is_empty() && !part.is_null());
        if let Some(text) = text.filter(|text| is_redacted || is_named(text)) {
            candidates.push((at.path(), is_named(&text), text));
        }
    });
    let mut problems = Vec::new();
    for (path, is_named, text) in candidates {
        let other = Value::plain(format!("{text}0"), Origin::CODE);
        if is_unseen(&with_part(source, &path, other), is_named)
            && let Some(part) = source.at_mut(&path.0)
        {
            problems.extend(
                only_masks(part, &at.along(&path))
                    .map(Error::into_problems)
                    .unwrap_or_default(),
            );
            part.origin.conceal();
            *part = part.clone().into_secret();
        }
    }
    Error::check(problems)
}

pub(super) fn with_part(value: &Value, path: &KeyPath, part: Value) -> Value {
    let mut changed = value.clone();
    if let Some(place) = changed.at_mut(&path.0) {
        *place = part;
    }
    changed
}

/// Whether a source is a secret, or names a variable with a credential, which its reader may have put in its place.
pub(super) fn is_private(source: &Value) -> bool {
    let mut words = source
        .spelling()
        .unwrap_or_default()
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    source.is_secret()
        || words.any(|word| std::env::var(word).is_ok_and(|text| is_credential(word, &text)))
}

/// Whether the section `secret` is the map `written`, with defaults filled in.
fn has_keys_of(secret: &Value, written: &Value) -> bool {
    let mut pairs = written.pairs().iter();
    pairs.len() > 0 && pairs.all(|(key, _)| secret.child(key.as_str()).is_some())
}

/// The error for a value that has failed because its secrets were saved as masks, which serde cannot say.
pub fn only_masks(given: &Value, at: &Trail<'_>) -> Option<Error> {
    let mut problems = Vec::new();
    given.walk(at, &mut |part, at| {
        if part.spelling() == Some(MASK) {
            let problem =
                Problem::about(ProblemKind::Missing, at.path(), "is required, but missing");
            problems.push(
                problem
                    .at(&part.origin)
                    .with_help("a saved secret is only a mask; give it again"),
            );
        }
    });
    Error::check(problems).err()
}

/// A type that has failed may not have reached its secrets. So if it can hide some, each text that
/// `error` does not name is kept out of the messages.
pub(super) fn conceal_on_failure(given: &Value, shape: &SerdeShape, error: Error) -> Error {
    let is_named = |text: &str| {
        let quoted = format!("`{text}`");
        error
            .problems()
            .iter()
            .any(|problem| problem.message().contains(&quoted))
    };
    if shape.may_hide_secrets && (given.is_map() || given.as_list().is_some()) {
        conceal(given, &|part| {
            part.as_str().is_some_and(|text| !is_named(text))
        });
    }
    error
}

/// Keeps the scalars in `value` that pass `test` out of messages.
pub(super) fn conceal(value: &Value, test: &dyn Fn(&Value) -> bool) {
    value.walk(&Trail::ROOT, &mut |part, _| {
        if !part.is_map() && part.as_list().is_none() && !part.is_blank() && test(part) {
            part.origin.conceal();
        }
    });
}
