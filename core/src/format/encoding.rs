//! Bytes to text, within the limit on size.

use std::io::Read;

use crate::{Limits, Medium, Origin, OriginExt, Problem, ProblemExt, ProblemKind, limits};

/// Reads `input` to its end, or to the size limit.
pub fn read(input: &mut dyn Read, medium: Medium, limits: &Limits) -> Result<Origin, Problem> {
    // Enough for most files in one read, without a call to ask for the size.
    let mut bytes = Vec::with_capacity(16 << 10);
    let mut bounded = input.take(limits.file_bytes as u64 + 1);
    if let Err(error) = bounded.read_to_end(&mut bytes) {
        return Err(unreadable(&medium, error));
    }
    check_size(bytes.len(), &medium, limits)?;
    // UTF-8, or UTF-16 if a byte order mark says so.
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    let source = document(text.into_owned(), medium)?;
    if is_damaged && let Some(place) = first(char::REPLACEMENT_CHARACTER, &source) {
        let help = "save it as UTF-8, not in a legacy encoding such as Windows-1252";
        let problem = Problem::syntax(format!("the text is not {}", encoding.name()), &place);
        return Err(problem.with_help(help));
    }
    Ok(source)
}

/// Takes in text that is already in memory.
pub fn adopt(text: &str, medium: Medium, limits: &Limits) -> Result<Origin, Problem> {
    check_size(text.len(), &medium, limits)?;
    document(
        text.strip_prefix('\u{feff}').unwrap_or(text).to_owned(),
        medium,
    )
}

pub fn unreadable(medium: &Medium, error: std::io::Error) -> Problem {
    let message = match error.kind() {
        std::io::ErrorKind::NotFound => format!("the file `{medium}` does not exist"),
        _ => format!("cannot read `{medium}`: {error}"),
    };
    Problem::new(ProblemKind::Io, message).caused_by(error)
}

fn check_size(bytes: usize, medium: &Medium, limits: &Limits) -> Result<(), Problem> {
    if bytes <= limits.file_bytes {
        return Ok(());
    }
    Err(too_large(medium, limits))
}

pub fn too_large(medium: &Medium, limits: &Limits) -> Problem {
    let limit = limits::size(limits.file_bytes);
    Problem::limit(format!("`{medium}` is larger than the limit of {limit}"))
}

/// Ends every line with `\n`, and refuses what is not text.
fn document(mut text: String, medium: Medium) -> Result<Origin, Problem> {
    if holds(&text, b'\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    let source = Origin::whole(medium, text);
    if holds(source.text(), 0)
        && let Some(place) = first('\0', &source)
    {
        // In those encodings, a first letter has a zero byte.
        let help = match source.text().chars().take(2).any(|c| c == '\0') {
            true => "it looks like UTF-16 with no byte order mark, or UTF-32; save it as UTF-8",
            false => "is this a binary file?",
        };
        return Err(Problem::syntax("the text holds a NUL byte", &place).with_help(help));
    }
    Ok(source)
}

fn first(character: char, source: &Origin) -> Option<Origin> {
    let start = source.text().find(character)?;
    Some(source.slice(start..start + character.len_utf8()))
}

/// With no early exit, the search is vectorized, and so is several times as fast as `contains`.
pub(crate) fn holds(text: &str, wanted: u8) -> bool {
    text.bytes()
        .fold(false, |found, byte| found | (byte == wanted))
}
