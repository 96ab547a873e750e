//! The only place where the library prints or exits.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, error};

/// The width to wrap help to. It has a maximum, since long lines are hard to read.
pub(super) fn width() -> usize {
    let given = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok());
    let measured = || terminal_size::terminal_size_of(stdout()).map(|(width, _)| width.0.into());
    given.or_else(measured).unwrap_or(100).clamp(40, 120)
}

/// Prints a line to standard error. Problems are coloured on a terminal, unless `NO_COLOR` is set.
pub(super) fn report(message: &dyn Display) {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|it| !it.is_empty());
    let text = match stderr().is_terminal() && !is_refused {
        true => format!("{message:#}\n"),
        false => format!("{message}\n"),
    };
    // If standard error is closed, the failure cannot be reported anywhere.
    let _ = stderr().write_all(text.as_bytes());
}

/// Gives `show` the first warnings, and then the count of any others.
pub(super) fn list_warnings(warnings: &[Problem], show: &mut dyn FnMut(&dyn Display)) {
    warnings.iter().take(error::SHOWN).for_each(|it| show(it));
    if let Some(rest) = error::not_shown(warnings.len()) {
        show(&rest);
    }
}

pub(super) fn warn(warnings: &[Problem]) {
    list_warnings(warnings, &mut report);
}

pub(super) fn print(text: &str) -> Result<()> {
    let written = stdout().write_all(text.as_bytes());
    match written.and_then(|()| stdout().flush()) {
        // A reader that stops early, as `head` does, is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(ProblemKind::Io, format!("cannot write the output: {error}")).into())
        }
        _ => Ok(()),
    }
}

/// Lets clap print its error, help or version, in its own colours. If that `is_all`, it exits with clap's code.
#[cfg(feature = "clap")]
pub(super) fn print_for_clap(error: &clap::Error, is_all: bool) {
    if is_all {
        error.exit();
    }
    // A failure shows when the rest is printed.
    let _ = error.print();
}

/// Exits with the code, or prints the error and exits with 2.
pub(super) fn exit(outcome: Result<i32>) -> ! {
    std::process::exit(outcome.inspect_err(|error| report(error)).unwrap_or(2))
}

#[cfg(feature = "sweep")]
pub(super) struct Terminal;

#[cfg(feature = "sweep")]
impl crate::sweep::console::Console for Terminal {
    fn report(&self, line: &str) {
        report(&line);
    }

    fn warn(&self, warnings: &[Problem]) {
        warn(warnings);
    }

    fn print(&self, text: &str) -> Result<()> {
        print(text)
    }

    fn progress(&self, points: usize) -> Box<dyn FnMut(bool)> {
        // The bar is hidden unless standard error is a terminal, and cleared when it is dropped.
        let bar = indicatif::ProgressBar::new(points as u64);
        let template = "{wide_bar} {pos}/{len} points, {elapsed} {msg}";
        if let Ok(style) = indicatif::ProgressStyle::with_template(template) {
            bar.set_style(style);
        }
        bar.enable_steady_tick(std::time::Duration::from_secs(1));
        let mut failed = 0;
        Box::new(move |has_succeeded| {
            if !has_succeeded {
                failed += 1;
                bar.set_message(format!("({failed} failed)"));
            }
            bar.inc(1);
        })
    }
}
