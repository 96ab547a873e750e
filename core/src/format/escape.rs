//! The backslash escapes of text in double quotes.

use std::ops::Range;

/// Replaces each escape. `letters` are those of `bfnrt` that count. An error is the bytes of a bad one.
pub(super) fn unescape(inside: &str, letters: &str) -> Result<String, Range<usize>> {
    let mut text = String::with_capacity(inside.len());
    let mut rest = inside;
    while let Some((before, escape)) = rest.split_once('\\') {
        text.push_str(before);
        let start = inside.len() - escape.len() - 1;
        let letter = escape.chars().next().ok_or(start..start + 1)?;
        let length = 1 + letter.len_utf8();
        let (character, after) =
            meaning(letter, &escape[length - 1..], letters).ok_or(start..start + length)?;
        text.push(character);
        rest = after;
    }
    Ok(text + rest)
}

/// What a backslash and `letter` stand for, and what is left of the `rest`.
fn meaning<'a>(letter: char, rest: &'a str, letters: &str) -> Option<(char, &'a str)> {
    let character = match letter {
        'u' => return code_point(rest),
        '"' | '\\' | '/' => letter,
        _ if !letters.contains(letter) => return None,
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        _ => '\t',
    };
    Some((character, rest))
}

/// Reads one unit of UTF-16, or a surrogate pair.
fn code_point(text: &str) -> Option<(char, &str)> {
    let (first, rest) = unit(text)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((character, rest));
    }
    let (second, rest) = unit(rest.strip_prefix(r"\u")?)?;
    Some((char::decode_utf16([first, second]).next()?.ok()?, rest))
}

fn unit(text: &str) -> Option<(u16, &str)> {
    let (digits, rest) = text
        .split_at_checked(4)
        .filter(|_| !text.starts_with('+'))?;
    Some((u16::from_str_radix(digits, 16).ok()?, rest))
}
