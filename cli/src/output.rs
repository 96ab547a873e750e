//! Results to standard output, and problems to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::process::ExitCode;

use hyperconf::Problem;

/// How many warnings are printed before the rest are only counted, as with errors.
const SHOWN: usize = 20;

pub fn print(text: &str, status: ExitCode) -> ExitCode {
    let written = stdout()
        .write_all(text.as_bytes())
        .and_then(|()| stdout().flush());
    // A reader that has seen enough, as `head` does, is no failure.
    match written
        .err()
        .filter(|error| error.kind() != ErrorKind::BrokenPipe)
    {
        None => status,
        Some(error) => fail(&format_args!("error: cannot write the output: {error}")),
    }
}

pub fn warn(warnings: &[Problem]) {
    warnings
        .iter()
        .take(SHOWN)
        .for_each(|warning| report(warning, "\n\n"));
    if let more @ 1.. = warnings.len().saturating_sub(SHOWN) {
        report(&format_args!("... and {more} more warnings"), "\n");
    }
}

pub fn fail(error: &dyn Display) -> ExitCode {
    report(error, "\n");
    ExitCode::from(2)
}

fn report(problem: &dyn Display, end: &str) {
    let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    // With standard error closed, there is nobody left to tell.
    let _ = if wants_colour && stderr().is_terminal() {
        write!(stderr(), "{problem:#}{end}")
    } else {
        write!(stderr(), "{problem}{end}")
    };
}
