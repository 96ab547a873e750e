//! Writes values on one line. YAML's way is here too, since messages show values that way.

use std::fmt::{self, Write};

use super::ext::cut;
use super::number::split_sign;
use super::{Key, Node, Value, View};
use crate::ValueExt;

/// How a format writes a value on one line. Each format writes its own special cases, and leaves
/// the rest to [`Style::write`].
pub struct Style {
    /// What opens a map, separates a key from its value, separates entries or items, and closes a map.
    pub punctuation: [&'static str; 4],
    /// The words for NaN and infinity.
    pub non_finite: [&'static str; 2],
    pub key: fn(&mut dyn Write, &Key) -> fmt::Result,
    /// Writes a list's item or a map's value.
    pub value: fn(&mut dyn Write, &Value) -> fmt::Result,
}

impl Style {
    /// JSON, with Python's words for the floats that are not finite.
    pub const JSON: Self = Self {
        punctuation: ["{", ": ", ", ", "}"],
        non_finite: ["NaN", "Infinity"],
        key: |out, key| quoted(out, key.as_str()),
        value: json,
    };

    pub fn write(&self, out: &mut dyn Write, view: View<'_>) -> fmt::Result {
        let [open, colon, comma, close] = self.punctuation;
        match view {
            View::Null => out.write_str("null"),
            View::Bool(flag) => write!(out, "{flag}"),
            View::Integer(whole) => write!(out, "{whole}"),
            View::Float(number) => float(out, number, self.non_finite),
            View::Text(text) => quoted(out, text),
            View::List([]) => out.write_str("[]"),
            View::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    out.write_str(if position == 0 { "[" } else { comma })?;
                    (self.value)(out, item)?;
                }
                out.write_char(']')
            }
            View::Map(entries) if entries.is_empty() => out.write_str("{}"),
            View::Map(entries) => {
                for (position, (key, value)) in entries.iter().enumerate() {
                    out.write_str(if position == 0 { open } else { comma })?;
                    (self.key)(out, key)?;
                    out.write_str(colon)?;
                    (self.value)(out, value)?;
                }
                out.write_str(close)
            }
        }
    }
}

pub(crate) fn json(out: &mut dyn Write, value: &Value) -> fmt::Result {
    Style::JSON.write(out, value.view())
}

const YAML: Style = Style {
    non_finite: [".nan", ".inf"],
    key: |out, name| key(out, name, true),
    value: |out, value| flow(out, value, true),
    ..Style::JSON
};

/// Prints it as YAML on one line, with secrets and credentials masked.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        flow(
            f,
            self.without_credentials().as_ref().unwrap_or(self),
            false,
        )
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Value {
    /// As [`Self::brief`], for the middle of a sentence, where text needs its quotes.
    pub(crate) fn cited(&self) -> String {
        match self.without_credentials().as_ref().unwrap_or(self).view() {
            View::Text(text) if !matches!(self.node, Node::Secret(_)) => cut(format!("{text:?}")),
            _ => self.brief(),
        }
    }

    /// Puts back the `%` escapes that a parser took out of `!name` or `!<uri>`,
    /// so that the tag can be written.
    pub(crate) fn spell_tag(tag: &str) -> super::Tag {
        let uri = tag.strip_prefix("!<").and_then(|it| it.strip_suffix('>'));
        let (open, name, close) = uri.map_or(("!", &tag[1..], ""), |uri| ("!<", uri, ">"));
        let mut spelled = open.to_owned();
        for byte in name.bytes() {
            if byte.is_ascii_alphanumeric() || b"-;/?:@&=+$_.~*'()".contains(&byte) {
                spelled.push(byte.into());
            } else {
                let _ = write!(spelled, "%{byte:02X}");
            }
        }
        (spelled + close).into()
    }
}

/// Writes `value` as YAML on one line. Inside brackets, more characters need quotes.
pub fn flow(out: &mut dyn Write, value: &Value, in_brackets: bool) -> fmt::Result {
    if let Some(tag) = &value.tag {
        write!(out, "{tag} ")?;
    }
    match value.view() {
        // Saving writes `~` where `null` would name an enum's variant.
        View::Null if value.spelling() == Some("~") => out.write_char('~'),
        View::Text(words) => text(out, words, in_brackets),
        view => YAML.write(out, view),
    }
}

pub(crate) fn key(out: &mut dyn Write, key: &Key, in_brackets: bool) -> fmt::Result {
    match key.view() {
        View::Bool(_) | View::Integer(_) | View::Float(_) => out.write_str(key.as_str()),
        _ => text(out, key.as_str(), in_brackets),
    }
}

/// Writes the shortest spelling of a float that YAML 1.1, JSON and TOML all read
/// as one: PyYAML needs the point, and a sign on the exponent.
fn float(out: &mut dyn Write, number: f64, [nan, infinity]: [&str; 2]) -> fmt::Result {
    if number.is_nan() {
        return out.write_str(nan);
    }
    if number.is_infinite() {
        return write!(out, "{}{infinity}", if number < 0.0 { "-" } else { "" });
    }
    let shortest = format!("{number:?}");
    let Some((mantissa, exponent)) = shortest.split_once('e') else {
        return out.write_str(&shortest);
    };
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    write!(out, "{mantissa}{point}e{sign}{exponent}")
}

fn text(out: &mut dyn Write, text: &str, in_brackets: bool) -> fmt::Result {
    if could_be_mistaken(text) || !is_plain_syntax(text, in_brackets) {
        quoted(out, text)
    } else {
        out.write_str(text)
    }
}

/// Whether some reader would take unquoted `text` for something other than text.
fn could_be_mistaken(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "", "~", "null", "none", "true", "false", "yes", "no", "on", "off", "y", "n", "<<", "=",
        ".nan",
    ];
    let (_, unsigned) = split_sign(text);
    let leading = unsigned.strip_prefix('.').unwrap_or(unsigned);
    let is_made_of = |alphabet: &str| unsigned.chars().all(|c| alphabet.contains(c));
    // Numbers in any base, times and dates, with room to spare for other YAML readers.
    let numeric = matches!(leading.as_bytes(), [b'0'..=b'9' | b'_', ..])
        && (is_made_of("0123456789_.eE+-:tTZ ")
            || matches!(unsigned.get(..2), Some("0x" | "0X" | "0o" | "0b")));
    let has_digit = unsigned.bytes().any(|byte| byte.is_ascii_digit());
    (numeric && (has_digit || leading.len() < unsigned.len() || unsigned.starts_with('0')))
        || unsigned.eq_ignore_ascii_case(".inf")
        || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn is_plain_syntax(text: &str, in_brackets: bool) -> bool {
    let starts_with_indicator = text.starts_with(|c| " ?:,[]{}#&*!|>'\"%@`“”‘’„‚".contains(c))
        || matches!(text.as_bytes(), [b'-'] | [b'-', b' ', ..])
        || matches!(text.get(..3), Some("---" | "..."));
    let is_special = |c: char| {
        needs_escape(c)
            || (c.is_whitespace() && c != ' ')
            || c == '\u{200b}'
            || (in_brackets && ",[]{}?:".contains(c))
    };
    !(starts_with_indicator
        || matches!(text.as_bytes(), [.., b' ' | b':'])
        || text.contains(": ")
        || text.contains(" #")
        || text.chars().any(is_special))
}

/// Whether `c` would be refused by a reader, change the layout, or be obeyed by a terminal.
pub fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Writes `text` in double quotes, with only the escapes that YAML, JSON and TOML share.
pub fn quoted(out: &mut dyn Write, text: &str) -> fmt::Result {
    // Readers refuse `"C:\new"` and `"data\train.csv"`, so such text gets numbered escapes.
    let is_like_path = text.contains(['\n', '\r', '\t'])
        && (text.get(1..2) == Some(":")
            || text.starts_with('.')
            || (!text.contains(' ') && text.contains(['.', '\\'])));
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' if is_like_path => write!(out, "\\u{:04x}", u32::from(c))?,
            '"' => out.write_str("\\\"")?,
            '\\' => out.write_str(r"\\")?,
            '\n' => out.write_str(r"\n")?,
            '\r' => out.write_str(r"\r")?,
            '\t' => out.write_str(r"\t")?,
            _ if needs_escape(c) => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}
