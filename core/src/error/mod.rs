//! What went wrong, where, and how to fix it.

mod problem;
mod render;
pub mod suggest;

use std::fmt;

pub use problem::{Problem, ProblemExt, ProblemKind, Severity};

use crate::{Medium, Origin, OriginExt};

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
    /// Every problem, in the order of the input. There is at least one. Past 100,000, the rest are left out.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// An error with a message of the program's own, such as that a dataset cannot read an item.
    pub fn custom(message: impl fmt::Display) -> Self {
        Problem::new(ProblemKind::Custom, message.to_string()).into()
    }
}

/// What hyperconf's own crates do with an [`Error`]. Users cannot name this trait.
#[doc(hidden)]
pub trait ErrorExt: Sized {
    fn new(problems: Vec<Problem>) -> Self;
    /// Succeeds if there are no `problems`.
    fn check(problems: Vec<Problem>) -> Result<()>;
    fn map(self, change: &dyn Fn(Problem) -> Problem) -> Self;
    fn into_problems(self) -> Vec<Problem>;
}

impl ErrorExt for Error {
    fn new(problems: Vec<Problem>) -> Self {
        Self { problems }
    }

    fn check(problems: Vec<Problem>) -> Result<()> {
        if problems.is_empty() {
            return Ok(());
        }
        Err(Self::new(problems))
    }

    fn map(self, change: &dyn Fn(Problem) -> Problem) -> Self {
        let mut changed = Vec::new();
        for problem in self.problems {
            changed.push(change(problem));
        }
        Self::new(changed)
    }

    fn into_problems(self) -> Vec<Problem> {
        self.problems
    }
}

/// The most errors, or warnings, that one load keeps. Each takes a few hundred bytes.
pub(crate) const MOST_KEPT: usize = 100_000;
/// How many errors, or warnings, are printed before the rest are only counted.
pub const SHOWN: usize = 20;

/// Adds a problem, unless there are too many already.
pub(crate) fn keep(problems: &mut Vec<Problem>, problem: Problem) {
    if problems.len() < MOST_KEPT {
        problems.push(problem);
    }
}

/// The line that counts the problems that were not printed, if there are `all` of them.
pub fn not_shown(all: usize) -> Option<String> {
    let more = all.checked_sub(SHOWN).filter(|&more| more > 0)?;
    Some(match all < MOST_KEPT {
        true => format!("... and {more} more, {all} in all"),
        false => format!("... and at least {more} more"),
    })
}

/// Sends warnings to the `log` facade.
pub fn log(warnings: &[Problem]) {
    warnings
        .iter()
        .take(SHOWN)
        .for_each(|it| drop(it.clone().logged()));
    if let Some(rest) = not_shown(warnings.len()) {
        log::warn!(target: "hyperconf", "{rest}");
    }
}

/// Puts problems in reading order: by source, then by position.
pub(crate) fn sort(problems: &mut [Problem]) {
    // Files keep the order in which they first have a problem.
    let mut files = Vec::new();
    for problem in problems.iter() {
        let file = problem.origin().and_then(Origin::document);
        if let Some(file) = file.filter(|it| it.has_lines()).map(std::ptr::from_ref)
            && !files.contains(&file)
        {
            files.push(file);
        }
    }
    let rank = |problem: &Problem| match problem.origin().and_then(Origin::span) {
        None => (3, 0, 0),
        Some((document, span)) => match document.medium {
            Medium::Argument(number) => (2, number, span.start),
            Medium::Variable(_) | Medium::Preset(_) => (1, 0, 0),
            Medium::File(_) | Medium::Text(_) => {
                let file = files.iter().position(|&it| std::ptr::eq(it, document));
                (0, file.unwrap_or(0), span.start)
            }
        },
    };
    crate::sort::by(problems, &|a, b| rank(a).cmp(&rank(b)));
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
