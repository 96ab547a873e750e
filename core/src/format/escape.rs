//! Backslash escapes. JSON, arguments and Python each allow a different set of them.

use std::ops::Range;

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

pub(super) const BACKSLASH_HELP: &str = "for a backslash in double quotes, write two";

/// Whether `written` starts as `C:\runs` or `..\runs` does, with a backslash that is not doubled.
/// `A:` and `Q:` are left out: they start the lines of a prompt more often than a path.
pub(super) fn is_windows_path(written: &str) -> bool {
    let Some((start, rest)) = written.split_once('\\') else {
        return false;
    };
    let is_drive = matches!(
        start.as_bytes(),
        [b'C'..=b'P' | b'R'..=b'Z' | b'c'..=b'z', b':']
    );
    (is_drive || matches!(start, "." | ".."))
        && rest.starts_with(char::is_alphanumeric)
        && !rest.starts_with("u00")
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
