//! What went wrong, where, and how to mend it.

mod problem;
mod render;
pub mod suggest;

use std::fmt;

pub use problem::{Problem, ProblemKind, Severity};

use crate::origin::Medium;

/// The result of a call that makes, changes or writes a config.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that was wrong with a config.
///
/// It prints like a compiler's message. The alternate form, `{:#}`, adds terminal colours.
/// `Debug` prints the same without the first `error: `, since a `main` that fails adds its own.
/// If a file could not be read or written, [`source`](std::error::Error::source) is the I/O error.
///
/// ```
/// use hyperconf::{Config, ProblemKind};
///
/// #[derive(Config, Debug)]
/// struct Train {
///     #[config(default = 0.1)]
///     lr: f64,
/// }
///
/// let error = Train::from_args(["lr=fast"]).unwrap_err();
/// assert_eq!(error.problems()[0].kind(), ProblemKind::InvalidValue);
/// assert_eq!(error.to_string(), "error: `lr` must be a number\n --> argument 1: lr=fast");
/// ```
#[derive(Clone)]
pub struct Error {
    problems: Vec<Problem>,
}

impl Error {
    /// Every problem, in the order of the input. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// An error with a message of the program's own, such as that a dataset cannot read an item.
    pub fn custom(message: impl fmt::Display) -> Self {
        Problem::new(ProblemKind::Custom, message.to_string()).into()
    }

    #[doc(hidden)]
    pub fn new(problems: Vec<Problem>) -> Self {
        Self { problems }
    }

    /// Succeeds if there are no `problems`.
    #[doc(hidden)]
    pub fn check(problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self::new(problems))
        }
    }

    #[doc(hidden)]
    pub fn into_problems(self) -> Vec<Problem> {
        self.problems
    }
}

/// Puts problems in reading order: by source, then by position.
pub(crate) fn sort(problems: &mut [Problem]) {
    let mut documents = Vec::new();
    problems.sort_by_cached_key(|problem| {
        let Some((document, span)) = problem.origin().and_then(|origin| origin.span()) else {
            return (3, 0, 0);
        };
        match document.medium {
            Medium::Argument(number) => (2, number, span.start),
            Medium::Variable(_) | Medium::Preset(_) => (1, 0, 0),
            Medium::File(_) | Medium::Text(_) => {
                let address = std::ptr::from_ref(document);
                let known = documents.iter().position(|&other| other == address);
                let rank = known.unwrap_or_else(|| {
                    documents.push(address);
                    documents.len() - 1
                });
                (0, rank, span.start)
            }
        }
    });
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::new(vec![problem])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        render::problems(f, &self.problems, f.alternate())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.to_string();
        f.write_str(text.strip_prefix("error: ").unwrap_or(&text))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let cause = self.problems.iter().find_map(|it| it.0.cause.as_deref())?;
        Some(&cause.0)
    }
}
