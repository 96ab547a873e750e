//! How values are spelled in YAML, which is also how messages show them.

use std::fmt::{self, Write};

use super::number::split_sign;
use super::{Key, Node, Value, View};

/// The longest spelling of a value that a message shows.
const BRIEF: usize = 80;

/// Prints it as YAML on one line.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        flow(f, self, false)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        flow(f, self, false)
    }
}

impl Value {
    /// Its spelling, cut to fit on a line.
    #[doc(hidden)]
    pub fn brief(&self) -> String {
        cut(self.to_string())
    }

    /// As [`Self::brief`], for the middle of a sentence, where text needs its quotes.
    pub(crate) fn cited(&self) -> String {
        match self.view() {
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

fn cut(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(BRIEF) {
        text.replace_range(end.., "...");
    }
    text
}

/// Writes `value` on one line. Inside brackets, more needs quotes than outside.
pub(crate) fn flow(out: &mut dyn Write, value: &Value, in_brackets: bool) -> fmt::Result {
    if let Some(tag) = &value.tag {
        write!(out, "{tag} ")?;
    }
    match value.view() {
        // Saving spells it so where `null` would name an enum's variant.
        View::Null if value.spelling() == Some("~") => out.write_char('~'),
        View::Null => out.write_str("null"),
        View::Bool(flag) => write!(out, "{flag}"),
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) => float(out, number, [".nan", ".inf"]),
        View::Text(words) => text(out, words, in_brackets),
        View::List(items) => bracketed(out, ["[", "]"], items, &|out, item| flow(out, item, true)),
        View::Map(entries) => bracketed(
            out,
            ["{", "}"],
            entries.as_slice(),
            &|out, (name, value)| {
                key(out, name, true)?;
                out.write_str(": ")?;
                flow(out, value, true)
            },
        ),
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
pub(crate) fn float(out: &mut dyn Write, number: f64, [nan, infinity]: [&str; 2]) -> fmt::Result {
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
    let numeric = leading.starts_with(|c: char| c.is_ascii_digit() || c == '_')
        && (is_made_of("0123456789_.eE+-:tTZ ")
            || ["0x", "0X", "0o", "0b"]
                .iter()
                .any(|it| unsigned.starts_with(it)));
    let has_digit = unsigned.contains(|c: char| c.is_ascii_digit());
    (numeric && (has_digit || leading.len() < unsigned.len() || unsigned.starts_with('0')))
        || unsigned.eq_ignore_ascii_case(".inf")
        || WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn is_plain_syntax(text: &str, in_brackets: bool) -> bool {
    let starts_with_indicator = text.starts_with(|c| "?:,[]{}#&*!|>'\"%@`“”‘’„‚".contains(c))
        || ["- ", "---", "..."].iter().any(|it| text.starts_with(it))
        || text == "-";
    let is_special = |c: char| {
        needs_escape(c)
            || (c.is_whitespace() && c != ' ')
            || c == '\u{200b}'
            || (in_brackets && ",[]{}?:".contains(c))
    };
    !(starts_with_indicator
        || text.starts_with(' ')
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(is_special))
}

/// Whether `c` would be refused by a reader, change the layout, or be obeyed by a terminal.
pub(crate) fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// Writes `text` in double quotes, with only the escapes that YAML, JSON and TOML share.
pub fn quoted(out: &mut dyn Write, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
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

/// Writes `items` between brackets, with commas.
pub(crate) fn bracketed<T>(
    out: &mut dyn Write,
    [open, close]: [&str; 2],
    items: &[T],
    write: &dyn Fn(&mut dyn Write, &T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (position, item) in items.iter().enumerate() {
        out.write_str(if position > 0 { ", " } else { "" })?;
        write(out, item)?;
    }
    out.write_str(close)
}
