//! One error or warning.

use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use crate::{KeyPath, Origin, OriginExt};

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
    /// The input is past one of the [`Limits`](crate::limits::Limits).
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
    /// The program's own, from [`Error::custom`](super::Error::custom).
    Custom,
}

/// Whether a [`Problem`] stops a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The call fails.
    Error,
    /// The call goes on, but the user should be told.
    Warning,
}

/// One error or warning, with the key and the place that it is about.
///
/// It prints the same way as it does inside an [`Error`](super::Error).
///
/// ```
/// use hyperconf::{Config, ProblemKind, Severity};
///
/// #[derive(Config, Debug)]
/// struct Train {
///     #[config(default = 1000, range = 1..)]
///     steps: u32,
/// }
///
/// let error = Train::from_args(["stesp=5", "steps=0"]).unwrap_err();
/// let [typo, broken] = error.problems() else { panic!() };
/// assert_eq!((typo.kind(), typo.severity()), (ProblemKind::UnknownKey, Severity::Error));
/// assert_eq!(typo.help(), Some("did you mean `steps`?"));
///
/// let (note, origin) = broken.notes().next().unwrap();
/// assert_eq!((note, origin.unwrap().argument()), ("`steps` is 0", Some(2)));
/// ```
#[derive(Clone)]
pub struct Problem(pub(super) Box<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub kind: ProblemKind,
    pub severity: Severity,
    pub path: KeyPath,
    pub key: String,
    pub origin: Option<Origin>,
    /// Never holds a setting's value, so it is safe to show for a secret.
    pub message: String,
    pub help: Option<String>,
    pub notes: Vec<(String, Option<Origin>)>,
    /// Whether a variable or an argument may mend it, so that it is no mistake in a file.
    pub is_for_launch: bool,
    /// `AssertUnwindSafe` keeps `Problem` unwind safe. That holds because the error is only read.
    pub cause: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl Problem {
    /// What sort of mistake it is.
    pub fn kind(&self) -> ProblemKind {
        self.0.kind
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The dotted key that it is about, if it is about one.
    pub fn key(&self) -> Option<&str> {
        Some(self.0.key.as_str()).filter(|key| !key.is_empty())
    }

    /// Where the mistake was written, if it was written anywhere.
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }

    /// The headline, without the source line, help or notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it, such as "did you mean `hidden`?".
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// Further facts, each with the place that it is about, if it has one.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = (&str, Option<&Origin>)> {
        let notes = self.0.notes.iter();
        notes.map(|(note, origin)| (note.as_str(), origin.as_ref()))
    }
}

impl Problem {
    /// Keeps `error` as the [source](std::error::Error::source) of the error.
    pub(crate) fn caused_by(mut self, error: io::Error) -> Self {
        self.0.cause = Some(Arc::new(AssertUnwindSafe(error)));
        self
    }

    pub(crate) fn prefixed(mut self, words: &str) -> Self {
        self.0.message.insert_str(0, words);
        self
    }

    pub(crate) fn without_notes(mut self) -> Self {
        self.0.notes.clear();
        self
    }

    /// Drops the help and notes that could quote a value.
    pub(crate) fn without_values(mut self) -> Self {
        if self.0.kind != ProblemKind::UnknownKey {
            self.0.help = None;
        }
        self.0.notes.clear();
        self
    }

    /// Whether it says the same as `other`, as when a base is included twice.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        let places = self.origin().zip(other.origin());
        self.0.message == other.0.message
            && places.is_some_and(|(a, b)| a.is_written() && a.is_same_place(b))
    }

    /// The message and its help on one line, to be quoted by another problem.
    pub(crate) fn summary(&self) -> String {
        match &self.0.help {
            Some(help) => format!("{} ({help})", self.0.message),
            None => self.0.message.clone(),
        }
    }
}

/// What hyperconf's own crates do with a [`Problem`]. Users cannot name this trait.
#[doc(hidden)]
pub trait ProblemExt: Sized {
    fn new(kind: ProblemKind, message: impl Into<String>) -> Self;
    /// A problem whose message is a sentence about `path`: "`lr` must be a number".
    fn about(kind: ProblemKind, path: KeyPath, predicate: impl fmt::Display) -> Self;
    /// The problem that `action`, such as "create", failed on `path`.
    fn io(action: &str, path: &Path, error: io::Error) -> Self;
    fn invalid(message: impl Into<String>) -> Self;
    fn unsupported(message: impl Into<String>) -> Self;
    fn limit(message: impl Into<String>) -> Self;
    fn syntax(message: impl Into<String>, origin: &Origin) -> Self;
    fn unknown_key(path: KeyPath) -> Self;
    fn duplicate_key(path: KeyPath, first: &Origin, second: &Origin) -> Self;
    fn too_deep(limit: usize, origin: &Origin) -> Self;
    fn for_key(self, path: KeyPath) -> Self;
    fn at(self, origin: &Origin) -> Self;
    fn with_help(self, help: impl Into<String>) -> Self;
    fn maybe_help(self, help: Option<impl Into<String>>) -> Self;
    fn note(self, note: impl Into<String>) -> Self;
    fn note_at(self, note: impl Into<String>, origin: &Origin) -> Self;
    /// Sends it to the `log` facade, as a warning.
    fn logged(self) -> Self;
    /// Marks it as the lack of a value that is given at launch.
    fn for_launch(self) -> Self;
    fn is_for_launch(&self) -> bool;
    fn io_kind(&self) -> Option<io::ErrorKind>;
    fn into_warning(self) -> Self;
    /// Hides what follows any of `keys` in each text that it quotes.
    fn conceal_after(&self, keys: &[&'static str]);
    fn path(&self) -> &KeyPath;
}

impl ProblemExt for Problem {
    fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            severity: Severity::Error,
            path: KeyPath::default(),
            key: String::new(),
            origin: None,
            message: message.into(),
            help: None,
            notes: Vec::new(),
            is_for_launch: false,
            cause: None,
        }))
    }

    fn about(kind: ProblemKind, path: KeyPath, predicate: impl fmt::Display) -> Self {
        Self::new(kind, format!("{} {predicate}", path.subject())).for_key(path)
    }

    fn io(action: &str, path: &Path, error: io::Error) -> Self {
        let message = format!("cannot {action} `{}`: {error}", path.display());
        Self::new(ProblemKind::Io, message).caused_by(error)
    }

    fn invalid(message: impl Into<String>) -> Self {
        Self::new(ProblemKind::InvalidValue, message)
    }

    fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ProblemKind::Unsupported, message)
    }

    fn limit(message: impl Into<String>) -> Self {
        Self::new(ProblemKind::Limit, message)
    }

    fn syntax(message: impl Into<String>, origin: &Origin) -> Self {
        Self::new(ProblemKind::Syntax, message).at(origin)
    }

    fn unknown_key(path: KeyPath) -> Self {
        Self::new(ProblemKind::UnknownKey, format!("unknown key `{path}`")).for_key(path)
    }

    fn duplicate_key(path: KeyPath, first: &Origin, second: &Origin) -> Self {
        Self::about(ProblemKind::DuplicateKey, path, "is set twice")
            .at(second)
            .note_at("it is first set", first)
    }

    fn too_deep(limit: usize, origin: &Origin) -> Self {
        let message = format!("nesting is deeper than the limit of {limit} levels");
        Self::limit(message).at(origin)
    }

    fn for_key(mut self, path: KeyPath) -> Self {
        self.0.key = path.to_string();
        self.0.path = path;
        self
    }

    fn at(mut self, origin: &Origin) -> Self {
        self.0.origin = Some(origin.clone());
        self
    }

    fn with_help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    fn maybe_help(mut self, help: Option<impl Into<String>>) -> Self {
        self.0.help = help.map(Into::into).or(self.0.help);
        self
    }

    fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push((note.into(), None));
        self
    }

    fn note_at(mut self, note: impl Into<String>, origin: &Origin) -> Self {
        self.0.notes.push((note.into(), Some(origin.clone())));
        self
    }

    fn logged(self) -> Self {
        let warning = self.into_warning();
        log::warn!(target: "hyperconf", "{}", warning.to_string().trim_start_matches("warning: "));
        warning
    }

    fn for_launch(mut self) -> Self {
        self.0.is_for_launch = true;
        self
    }

    fn is_for_launch(&self) -> bool {
        self.0.is_for_launch
    }

    fn io_kind(&self) -> Option<io::ErrorKind> {
        Some(self.0.cause.as_ref()?.kind())
    }

    fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    fn conceal_after(&self, keys: &[&'static str]) {
        self.0.origin.iter().for_each(|it| it.conceal_after(keys));
        for (_, origin) in &self.0.notes {
            origin.iter().for_each(|it| it.conceal_after(keys));
        }
    }

    fn path(&self) -> &KeyPath {
        &self.0.path
    }
}
