//! The only way in which the library prints or exits.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};

use hyperconf_core::error::{Problem, ProblemKind, Result};

/// The width to wrap help to. Longer lines are hard to read, whatever fits.
pub(super) fn width() -> usize {
    let given = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let measured = || terminal_size::terminal_size_of(stdout()).map(|(width, _)| width.0.into());
    given.or_else(measured).unwrap_or(100).clamp(40, 120)
}

/// Prints an error or a warning, in colour if a person is looking.
pub(super) fn report(problem: &dyn Display) {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
    let is_coloured = stderr().is_terminal() && !is_refused;
    let text = if is_coloured {
        format!("{problem:#}")
    } else {
        problem.to_string()
    };
    // With standard error closed, there is nobody left to tell.
    let _ = writeln!(stderr(), "{text}");
}

pub(super) fn print(text: &str) -> Result<()> {
    match stdout()
        .write_all(text.as_bytes())
        .and_then(|()| stdout().flush())
    {
        // A reader that has seen enough, as `head` does, is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(ProblemKind::Io, format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Exits with the code, or prints the error and exits with 2.
pub(super) fn exit(outcome: Result<i32>) -> ! {
    std::process::exit(outcome.inspect_err(|error| report(error)).unwrap_or(2))
}
