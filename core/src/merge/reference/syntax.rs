//! The notation of references, which is OmegaConf's, and its escapes.

use crate::format::inline;
use crate::value::UNSET;

/// One part of a text with references.
pub enum Piece<'a> {
    Text(String),
    /// What stands between `${` and `}`.
    Reference(&'a str),
}

/// Whether `text` means something other than itself in a file or an argument.
pub fn is_template(text: &str) -> bool {
    text.contains("${") || (text.starts_with('\\') && text.trim_start_matches('\\') == UNSET)
}

/// What to write in a file for it to mean `text`, if not `text` itself.
pub fn escape(text: &str) -> Option<String> {
    if text.trim_start_matches('\\') == UNSET {
        return Some(format!("\\{text}"));
    }
    escape_references(text)
}

fn escape_references(text: &str) -> Option<String> {
    let (before, last) = text.rsplit_once("${")?;
    // Backslashes count only right before `${`, where two stand for one.
    let mut escaped = String::new();
    for part in before.split("${") {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        escaped += &format!("{part}{backslashes}\\${{");
    }
    Some(escaped + last)
}

/// Splits `text` at its references. `None` if one is not closed.
pub fn pieces(mut text: &str) -> Option<Vec<Piece<'_>>> {
    if !text.contains("${") {
        let unescaped = if is_template(text) { &text[1..] } else { text };
        return Some(vec![Piece::Text(unescaped.to_owned())]);
    }
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("${") {
        let plain = before.trim_end_matches('\\');
        let backslashes = before.len() - plain.len();
        let mut literal = plain.to_owned() + &"\\".repeat(backslashes / 2);
        let reference = if backslashes % 2 == 1 {
            literal.push_str("${");
            text = after;
            None
        } else {
            let (inside, rest) = after.split_at(inline::length_until(after, b"}"));
            text = rest.strip_prefix('}')?;
            Some(Piece::Reference(inside.trim()))
        };
        pieces.extend((!literal.is_empty()).then_some(Piece::Text(literal)));
        pieces.extend(reference);
    }
    pieces.extend((!text.is_empty()).then(|| Piece::Text(text.to_owned())));
    Some(pieces)
}

/// The text that has these pieces.
pub fn join(pieces: &[Piece<'_>]) -> String {
    let (mut joined, mut literal) = (String::new(), String::new());
    for piece in pieces {
        match piece {
            Piece::Text(text) => literal += text,
            Piece::Reference(reference) => {
                joined += escape_references(&literal).as_ref().unwrap_or(&literal);
                joined += &literal[literal.trim_end_matches('\\').len()..];
                joined += &format!("${{{reference}}}");
                literal.clear();
            }
        }
    }
    let escaped = match joined.is_empty() {
        true => escape(&literal),
        false => escape_references(&literal),
    };
    joined + &escaped.unwrap_or(literal)
}

/// Whether `text` is one reference and nothing else.
pub(super) fn is_whole(text: &str) -> bool {
    matches!(pieces(text).as_deref(), Some([Piece::Reference(_)]))
}

/// The resolver's name and its arguments, if `reference` is `name:a,b`.
pub(super) fn call(reference: &str) -> Option<(&str, Vec<&str>)> {
    let (name, mut rest) = reference.split_once(':')?;
    let name = name.trim();
    if !name
        .chars()
        .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    {
        return None;
    }
    let mut arguments = Vec::new();
    while !rest.trim().is_empty() || !arguments.is_empty() {
        let mut length = inline::item_length(rest);
        while length < rest.len() && rest[..length].ends_with('\\') {
            length += 1 + inline::item_length(&rest[length + 1..]);
        }
        let (argument, after) = rest.split_at(length);
        arguments.push(argument.trim());
        let Some(after) = after.strip_prefix(',') else {
            break;
        };
        rest = after;
    }
    Some((name, arguments))
}
