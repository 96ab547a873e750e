//! Backslash escapes. JSON, arguments and Python each allow a different set of them.

use std::ops::Range;

use crate::{Origin, Problem, ProblemExt};

/// The escapes of one notation.
#[derive(Clone, Copy)]
pub struct Escapes {
    /// The characters that stand for themselves after a backslash.
    literal: &'static str,
    /// The letters that stand for a control character, or start its number.
    letters: &'static str,
    /// Whether two `\u` escapes can form a UTF-16 surrogate pair.
    has_surrogates: bool,
}

pub const JSON: Escapes = Escapes::new("\"\\/", "bfnrtu", true);
/// In double quotes, inside an argument's list or map.
pub const ARGUMENT: Escapes = Escapes::new("\"\\/", "nrtu", true);
pub const PYTHON: Escapes = Escapes::new("\"\\'", "abfnrtvxuU01234567", false);
/// In an argument with no quotes, as in `a\,b`.
const PUNCTUATION: Escapes = Escapes::new(r"\()[]{}:=, ", "", false);

impl Escapes {
    const fn new(literal: &'static str, letters: &'static str, has_surrogates: bool) -> Self {
        Self {
            literal,
            letters,
            has_surrogates,
        }
    }

    /// Whether `text`, which follows a backslash, starts as one of these escapes does.
    pub fn start(self, text: &str) -> bool {
        text.starts_with(|c| self.literal.contains(c) || self.letters.contains(c))
    }

    /// Reads the escape at the start of `text`, which follows a backslash. Gives its character and the rest.
    pub fn read(self, text: &str) -> Option<(char, &str)> {
        let letter = text.chars().next().filter(|_| self.start(text))?;
        let rest = &text[1..];
        let (code, rest) = match letter {
            'x' => digits(rest, 2, 16)?,
            'u' => digits(rest, 4, 16)?,
            'U' => digits(rest, 8, 16)?,
            '0'..='7' => [3, 2, 1]
                .iter()
                .find_map(|&length| digits(text, length, 8))?,
            // The control characters from 7 on, in order.
            _ => (
                "abtnvfr"
                    .find(letter)
                    .map_or(letter.into(), |at| at as u32 + 7),
                rest,
            ),
        };
        if self.has_surrogates && (0xd800..0xdc00).contains(&code) {
            let (low, rest) = digits(rest.strip_prefix(r"\u")?, 4, 16)?;
            let pair = [code as u16, low as u16];
            return Some((char::decode_utf16(pair).next()?.ok()?, rest));
        }
        Some((char::from_u32(code)?, rest))
    }

    /// Replaces each escape. Fails with the bytes of the first bad one.
    pub fn replace(self, inside: &str) -> Result<String, Range<usize>> {
        let (mut text, mut rest) = (String::with_capacity(inside.len()), inside);
        while let Some((before, after)) = rest.split_once('\\') {
            let start = inside.len() - after.len();
            let end = start + after.chars().next().map_or(0, char::len_utf8);
            let (character, after) = self.read(after).ok_or(start - 1..end)?;
            text.push_str(before);
            text.push(character);
            rest = after;
        }
        Ok(text + rest)
    }
}

#[cfg(any(feature = "yaml", feature = "toml"))]
pub(super) const BACKSLASH_HELP: &str = "for a backslash in double quotes, write two";

/// The error for text in double quotes whose escapes are valid, though it is plainly a path such as `"C:\new"`.
pub fn misread_path(origin: &Origin) -> Problem {
    Problem::syntax(
        r"a backslash in this path is read as the start of an escape, such as `\n`",
        origin,
    )
    .with_help(r"for a backslash, write two; for a line break or a tab, write `\u000a` or `\u0009`")
}

/// Whether the text `written` between quotes is a path as Windows writes it, with a backslash that is not doubled.
pub fn is_windows_path(written: &str) -> bool {
    let Some((start, rest)) = written.split_once('\\') else {
        return false;
    };
    // `A:` and `Q:` start the lines of a prompt more often than a path.
    let is_drive = matches!(
        start.as_bytes(),
        [b'C'..=b'P' | b'R'..=b'Z' | b'c'..=b'z', b':']
    );
    let is_unicode = rest.starts_with('u') && digits(&rest[1..], 4, 16).is_some();
    let is_name = |text: &str| text.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if is_drive && is_name(rest) && rest.get(1..).is_none_or(is_name) {
        return !is_unicode;
    }
    let is_rooted = is_drive || matches!(start, "." | "..");
    let has_extension = |name: &str| {
        name.rsplit_once('.').is_some_and(|(stem, extension)| {
            !stem.is_empty()
                && (2..=11).contains(&extension.len())
                && extension.bytes().all(|byte| byte.is_ascii_lowercase())
        })
    };
    // In `a.txt\nb.txt`, the first name has an extension too.
    let after_escape = written.rsplit('\\').next().and_then(|last| last.get(1..));
    let is_file = !has_extension(start)
        && after_escape.is_some_and(|name| is_name(name) && has_extension(name));
    (is_rooted || is_file || written.starts_with(r"\\\\")) && has_letter_escape(written)
}

/// Whether `written` has only the characters of a path, and an escape such as `\n` before a name.
pub(crate) fn has_letter_escape(written: &str) -> bool {
    let is_escape =
        |after: &str| after.starts_with(|c| "abefnrtv0LNP_".contains(c)) && after.len() > 1;
    written
        .chars()
        .all(|c| c.is_alphanumeric() || r"\/:._-~".contains(c))
        && written
            .split(r"\\")
            .any(|part| part.split('\\').skip(1).any(is_escape))
}

/// Drops the backslashes that Hydra would drop in an unquoted argument, as in `epoch\=9.pt`.
/// A Windows path or a pattern such as `\d+\(x\)` keeps those that it needs.
pub(crate) fn in_argument(text: &str) -> String {
    let is_plain = |part: &str| {
        part.split('\\')
            .skip(1)
            .all(|after| PUNCTUATION.start(after))
    };
    if !text.starts_with(r"\\")
        && !text.contains(r":\")
        && !text.contains("${")
        && text.split(r"\\").all(is_plain)
    {
        return punctuation(text);
    }
    let mut kept = String::new();
    for (position, c) in text.char_indices() {
        let is_in_reference = || kept.rfind("${") > kept.rfind('}');
        let is_escape =
            c == '\\' && !kept.ends_with('\\') && text[position + 1..].starts_with(['=', ',', ' ']);
        if !is_escape || is_in_reference() {
            kept.push(c);
        }
    }
    kept
}

/// Drops the backslash of each escaped punctuation mark, and keeps any other.
pub fn punctuation(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        let (character, after) = PUNCTUATION.read(after).unwrap_or(('\\', after));
        text.push_str(before);
        text.push(character);
        rest = after;
    }
    text + rest
}

fn digits(text: &str, length: usize, radix: u32) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    let number = u32::from_str_radix(digits, radix).ok()?;
    (!digits.starts_with('+')).then_some((number, rest))
}
