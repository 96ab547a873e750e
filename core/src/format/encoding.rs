//! Bytes to text: sizes, encodings and line endings.

use std::io::Read;

use crate::error::{Problem, ProblemKind};
use crate::limits::{self, Limits};
use crate::origin::{Medium, Origin};

/// Reads `input` to its end, or to the size limit.
pub fn read(input: impl Read, medium: Medium, limits: &Limits) -> Result<Origin, Problem> {
    // Enough for most files in one read, without a call to ask for the size.
    let mut bytes = Vec::with_capacity(16 << 10);
    let mut bounded = input.take(limits.file_bytes as u64 + 1);
    if let Err(error) = bounded.read_to_end(&mut bytes) {
        return Err(unreadable(&medium, error));
    }
    check_size(bytes.len(), &medium, limits)?;
    bytes.shrink_to_fit();
    match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            let message = format!("`{medium}` is in UTF-32");
            Err(Problem::new(ProblemKind::Syntax, message).with_help("save it as UTF-8"))
        }
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => {
            utf16(&bytes, u16::from_le_bytes, medium)
        }
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => {
            utf16(&bytes, u16::from_be_bytes, medium)
        }
        _ => utf8(bytes, medium),
    }
}

/// Takes in text that is already in memory.
pub fn adopt(text: String, medium: Medium, limits: &Limits) -> Result<Origin, Problem> {
    check_size(text.len(), &medium, limits)?;
    document(text, medium)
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
    let limit = limits::size(limits.file_bytes);
    let message = format!("`{medium}` is larger than the limit of {limit}");
    Err(Problem::limit(message))
}

fn utf8(bytes: Vec<u8>, medium: Medium) -> Result<Origin, Problem> {
    match String::from_utf8(bytes) {
        Ok(text) => document(text, medium),
        Err(error) => {
            let text = String::from_utf8_lossy(error.as_bytes());
            let (valid, rest) = text.split_at(error.utf8_error().valid_up_to());
            let origin = first_character_of(rest, valid, medium);
            Err(Problem::syntax("the text is not UTF-8", &origin)
                .with_help("save it as UTF-8, not in a legacy encoding such as Windows-1252"))
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16, medium: Medium) -> Result<Origin, Problem> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let mut characters = char::decode_utf16(pairs.iter().map(|pair| unit(*pair)));
    let whole = characters.all(|decoded| decoded.map(|c| text.push(c)).is_ok());
    if whole && odd_byte.is_empty() {
        return document(text, medium);
    }
    let origin = first_character_of("\u{fffd}", &text, medium);
    Err(Problem::syntax("the text is damaged UTF-16", &origin).with_help("save it as UTF-8"))
}

/// Points at the start of `rest`, in a document of just enough to show that.
fn first_character_of(rest: &str, before: &str, medium: Medium) -> Origin {
    let before = normalized(before.to_owned());
    let line = rest.split(['\r', '\n']).next().unwrap_or_default();
    let width = line.chars().next().map_or(0, char::len_utf8);
    let start = before.len();
    Origin::whole(medium, before + line).slice(start..start + width)
}

fn document(text: String, medium: Medium) -> Result<Origin, Problem> {
    let source = Origin::whole(medium, normalized(text));
    let text = source.text();
    match holds(text, 0).then(|| text.find('\0')).flatten() {
        None => Ok(source),
        Some(at) => {
            let problem = Problem::syntax("the text holds a NUL byte", &source.slice(at..at + 1));
            Err(problem.with_help("is this a binary file?"))
        }
    }
}

/// Drops a byte order mark and ends every line with `\n`.
fn normalized(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if holds(&text, b'\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    text
}

/// With no early exit, the search is vectorized, and so is several times as fast as `contains`.
pub(crate) fn holds(text: &str, wanted: u8) -> bool {
    text.bytes()
        .fold(false, |found, byte| found | (byte == wanted))
}
