//! The characters that come with text pasted from a web page or a word processor.

use super::CURLY_QUOTES;
use crate::{Origin, OriginExt, Problem, ProblemExt};

/// Refuses `“0.1”`, which is neither the number nor a quoted text.
#[cfg(feature = "yaml")]
pub(super) fn refuse_curly_number(text: &str, origin: &Origin) -> Result<(), Problem> {
    let inside = text.strip_prefix(CURLY_QUOTES);
    match inside.and_then(|rest| rest.strip_suffix(CURLY_QUOTES)) {
        Some(digits) if crate::value::number::float::<f64>(digits).is_ok() => {
            let problem = Problem::syntax("this number is in curly quotes", origin);
            Err(problem.with_help("remove them, or use straight quotes for text"))
        }
        _ => Ok(()),
    }
}

/// Names the pasted character that is the likely cause of a syntax error at `offset`.
#[cfg(any(feature = "json", feature = "toml"))]
pub(super) fn pasted_character(source: &Origin, offset: usize) -> Option<Problem> {
    let rest = source.text().get(offset..)?;
    let culprit = rest.trim_start_matches(' ').chars().next()?;
    let start = offset + rest.find(culprit)?;
    let origin = source.slice(start..start + culprit.len_utf8());
    if CURLY_QUOTES.contains(&culprit) {
        let problem = Problem::syntax("curly quotes are not quotes here", &origin);
        Some(problem.with_help("use straight quotes for text, and none for a number"))
    } else {
        is_odd_space(culprit).then(|| odd_space(&origin))
    }
}

/// Whether `c` looks like a space, but is none to a parser.
pub(super) fn is_odd_space(c: char) -> bool {
    (c.is_whitespace() && !c.is_ascii()) || c == '\u{200b}'
}

pub(super) fn odd_space(origin: &Origin) -> Problem {
    let name = match origin.text() {
        "\u{a0}" | "\u{202f}" | "\u{2007}" => "a non-breaking space",
        _ => "a Unicode space",
    };
    Problem::syntax(
        format!("{name} stands where an ordinary space belongs"),
        origin,
    )
    .with_help("replace it with an ordinary space")
}
