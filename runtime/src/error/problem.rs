//! One error or warning.

use std::fmt;

use super::render;
use crate::key::KeyPath;
use crate::origin::Origin;

/// What sort of mistake a [`Problem`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// A file cannot be read or written.
    Io,
    /// A file, an argument or a rule is not well formed.
    Syntax,
    /// The input asks for something that hyperconf does not do.
    Unsupported,
    /// The input is past one of the [`Limits`](crate::Limits).
    Limit,
    /// A key that the config does not have.
    UnknownKey,
    /// One key was given twice.
    DuplicateKey,
    /// A required value was not given.
    Missing,
    /// A value does not fit its field's type.
    InvalidValue,
    /// A `restrict`, `range`, `validate` or text rule does not hold.
    BrokenRule,
    /// A `${...}` has no value, or references or files form a cycle.
    Reference,
    /// A deprecated key was set.
    Deprecated,
    /// A value that was set has no effect.
    Ignored,
    /// A value cannot be written without changing its meaning.
    Unwritable,
    /// The program's own, from [`Error::custom`](crate::Error::custom).
    Custom,
}

/// One error or warning, with the key and the place that it is about.
///
/// It prints as its part of an [`Error`](crate::Error) does.
#[derive(Clone)]
pub struct Problem(pub(super) Box<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub kind: ProblemKind,
    pub is_warning: bool,
    pub path: KeyPath,
    pub key: String,
    pub origin: Option<Origin>,
    /// Never holds a setting's value, so it is safe to show for a secret.
    pub message: String,
    pub help: Option<String>,
    pub notes: Vec<(String, Option<Origin>)>,
}

impl Problem {
    /// What sort of mistake it is.
    pub fn kind(&self) -> ProblemKind {
        self.0.kind
    }

    /// The dotted key that it is about, if it is about one.
    pub fn key(&self) -> Option<&str> {
        Some(self.0.key.as_str()).filter(|key| !key.is_empty())
    }

    /// Where the culprit was written, if it was written anywhere.
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    /// The headline, without the source line, help or notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            is_warning: false,
            path: KeyPath::default(),
            key: String::new(),
            origin: None,
            message: message.into(),
            help: None,
            notes: Vec::new(),
        }))
    }

    /// A problem whose message is a sentence about `path`: "`lr` must be a number".
    pub(crate) fn about(kind: ProblemKind, path: KeyPath, predicate: impl fmt::Display) -> Self {
        Self::new(kind, format!("{} {predicate}", path.subject())).for_key(path)
    }

    /// The problem that `action`, such as "create", failed on `path`.
    pub(crate) fn io(action: &str, path: &std::path::Path, error: &std::io::Error) -> Self {
        Self::new(
            ProblemKind::Io,
            format!("cannot {action} `{}`: {error}", path.display()),
        )
    }

    pub(crate) fn syntax(message: impl Into<String>, origin: &Origin) -> Self {
        Self::new(ProblemKind::Syntax, message).at(origin)
    }

    pub(crate) fn unknown_key(path: KeyPath) -> Self {
        Self::new(ProblemKind::UnknownKey, format!("unknown key `{path}`")).for_key(path)
    }

    pub(crate) fn duplicate_key(path: KeyPath, first: &Origin, second: &Origin) -> Self {
        Self::about(ProblemKind::DuplicateKey, path, "is set twice")
            .at(second)
            .note_at("it is first set", first)
    }

    pub(crate) fn too_deep(limit: usize, origin: &Origin) -> Self {
        let message = format!("nesting is deeper than the limit of {limit} levels");
        Self::new(ProblemKind::Limit, message).at(origin)
    }

    pub(crate) fn for_key(mut self, path: KeyPath) -> Self {
        self.0.key = path.to_string();
        self.0.path = path;
        self
    }

    pub(crate) fn at(mut self, origin: &Origin) -> Self {
        self.0.origin = Some(origin.clone());
        self
    }

    pub(crate) fn prefixed(mut self, words: &str) -> Self {
        self.0.message.insert_str(0, words);
        self
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    pub(crate) fn maybe_help(mut self, help: Option<String>) -> Self {
        self.0.help = help.or(self.0.help);
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push((note.into(), None));
        self
    }

    pub(crate) fn note_at(mut self, note: impl Into<String>, origin: &Origin) -> Self {
        self.0.notes.push((note.into(), Some(origin.clone())));
        self
    }

    /// Sends it to the `log` facade, as a warning.
    pub(crate) fn logged(self) -> Self {
        let warning = self.into_warning();
        log::warn!(target: "hyperconf", "{}", warning.to_string().trim_start_matches("warning: "));
        warning
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.0.is_warning = true;
        self
    }

    /// Drops the parts that may quote a value.
    pub(crate) fn forget_values(&mut self) {
        if self.0.kind != ProblemKind::UnknownKey {
            self.0.help = None;
        }
        self.0.notes.clear();
    }

    /// Whether it says the same as `other`, as when a base is included twice.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        let places = self.origin().zip(other.origin());
        self.0.message == other.0.message
            && places.is_some_and(|(a, b)| a.span().is_some() && a.is_same_place(b))
    }

    pub(crate) fn is_warning(&self) -> bool {
        self.0.is_warning
    }

    pub(crate) fn path(&self) -> &KeyPath {
        &self.0.path
    }

    /// The message and its help on one line, to be quoted by another problem.
    pub(crate) fn summary(&self) -> String {
        match &self.0.help {
            Some(help) => format!("{} ({help})", self.0.message),
            None => self.0.message.clone(),
        }
    }

    /// Every place that printing this problem quotes.
    pub(crate) fn origins(&self) -> impl Iterator<Item = &Origin> {
        let of_notes = self
            .0
            .notes
            .iter()
            .filter_map(|(_, origin)| origin.as_ref());
        self.0.origin.iter().chain(of_notes)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        render::problems(f, std::slice::from_ref(self), f.alternate())
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        render::problems(f, std::slice::from_ref(self), false)
    }
}
