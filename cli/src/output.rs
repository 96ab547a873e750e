//! Results to standard output, and problems to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::process::ExitCode;

use hyperconf::{Format, Problem, Result, Value};

/// How many warnings are printed before the rest are only counted, as with errors.
const SHOWN: usize = 20;

pub fn print(text: &str, status: ExitCode) -> ExitCode {
    status_of(
        stdout().write_all(text.as_bytes()).and(stdout().flush()),
        status,
    )
}

/// `status`, unless the output could not be `written`.
pub fn status_of(written: std::io::Result<()>, status: ExitCode) -> ExitCode {
    match written {
        // A reader such as `head` may stop early, which is not a failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(&format_args!("error: cannot write the output: {error}"))
        }
        _ => status,
    }
}

/// Prints the warnings of rendering, too.
pub fn render(value: &Value, format: Format) -> Result<String> {
    let (text, warnings) = format.render(value)?;
    warn(&warnings);
    Ok(text)
}

pub fn warn(warnings: &[Problem]) {
    for warning in warnings.iter().take(SHOWN) {
        report(warning, "\n\n");
    }
    if let more @ 1.. = warnings.len().saturating_sub(SHOWN) {
        report(&format_args!("... and {more} more warnings"), "\n");
    }
}

pub fn fail(error: &dyn Display) -> ExitCode {
    report(error, "\n");
    ExitCode::from(2)
}

pub fn report(problem: &dyn Display, end: &str) {
    let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    // With standard error closed, there is nobody left to tell.
    let _ = if wants_colour && stderr().is_terminal() {
        write!(stderr(), "{problem:#}{end}")
    } else {
        write!(stderr(), "{problem}{end}")
    };
}
