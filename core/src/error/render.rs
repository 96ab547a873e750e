//! Prints problems in the style of the Rust compiler.
//!
//! Snippet libraries work the column out from the line that they are given.
//! Ours has secrets masked and its ends cut off, so the layout is done here.

use std::fmt::{Debug, Display, Formatter, Result};

use unicode_width::UnicodeWidthStr;

use super::problem::{Details, Problem, Severity};
use super::{SHOWN, not_shown};
use crate::OriginExt;
use crate::origin::credential::Within;
use crate::origin::without_credentials;
use crate::printable;

/// How many characters of a message are printed; keys can be as long as a file.
const LONGEST: usize = 600;

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        problems(f, std::slice::from_ref(self), f.alternate())
    }
}

impl Debug for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        problems(f, std::slice::from_ref(self), false)
    }
}

pub(super) fn problems(f: &mut Formatter<'_>, problems: &[Problem], coloured: bool) -> Result {
    for (position, Problem(details)) in problems.iter().take(SHOWN).enumerate() {
        if position > 0 {
            f.write_str("\n\n")?;
        }
        problem(f, details, coloured)?;
    }
    not_shown(problems.len()).map_or(Ok(()), |rest| write!(f, "\n\n{rest}"))
}

fn problem(f: &mut Formatter<'_>, problem: &Details, coloured: bool) -> Result {
    let (title, colour) = match problem.severity {
        Severity::Warning => ("warning", "\x1b[1;33m"),
        Severity::Error => ("error", "\x1b[1;31m"),
    };
    let code = |code| if coloured { code } else { "" };
    let (severity, margin) = (code(colour), code("\x1b[1;34m"));
    let (bold, reset) = (code("\x1b[1m"), code("\x1b[0m"));
    let message = shown(&problem.message);
    write!(f, "{severity}{title}{reset}{bold}: {message}{reset}")?;

    let origin = problem.origin.as_ref().filter(|it| it.is_written());
    let excerpt = origin.and_then(|origin| origin.excerpt());
    let digits = excerpt.as_ref().map(|it| it.line_number.to_string().len());
    let indent = " ".repeat(digits.unwrap_or(1));
    if let Some(origin) = origin {
        write!(f, "\n{indent}{margin}-->{reset} {origin}")?;
    }

    let mut help = problem.help.as_deref().map(shown);
    if let Some(excerpt) = excerpt {
        let line = format!("{}{}{}", excerpt.before, excerpt.marked, excerpt.after);
        let gap = " ".repeat(excerpt.before.width());
        let carets = "^".repeat(excerpt.marked.width().max(1));
        let label = help.take().map(|it| format!(" {it}")).unwrap_or_default();
        write!(f, "\n{indent} {margin}|{reset}")?;
        write!(f, "\n{margin}{} |{reset} {line}", excerpt.line_number)?;
        write!(f, "\n{indent} {margin}|{reset} {gap}")?;
        write!(f, "{severity}{carets}{label}{reset}")?;
    }
    for (note, origin) in &problem.notes {
        let note = shown(note);
        write!(f, "\n{indent} {margin}={reset} {bold}note{reset}: {note}")?;
        if let Some(origin) = origin {
            write!(f, " ({origin})")?;
        }
    }
    if let Some(help) = help {
        write!(f, "\n{indent} {margin}={reset} {bold}help{reset}: {help}")?;
    }
    Ok(())
}

fn shown(text: &str) -> String {
    let text = &without_credentials(text, Within::Message);
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => printable(&text[..end]) + "...",
        None => printable(text),
    }
}
