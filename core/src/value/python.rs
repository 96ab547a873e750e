//! Values as Python spells them, so that names and logged parameters match those of Python programs.

use std::fmt::{Result, Write};

use super::View;
use super::spell::Style;
use crate::ValueExt;

const STYLE: Style = Style {
    key: |out, key| repr(out, key.view()),
    value: |out, value| repr(out, value.view()),
    ..Style::JSON
};

/// Python's `str()`.
pub fn str(view: View<'_>) -> String {
    let mut text = String::new();
    match view {
        View::Text(itself) => text.push_str(itself),
        // Writing to a string cannot fail.
        view => repr(&mut text, view).unwrap_or_default(),
    }
    text
}

/// Python's `repr()`.
pub fn repr(out: &mut dyn Write, view: View<'_>) -> Result {
    match view {
        View::Null => out.write_str("None"),
        View::Bool(flag) => out.write_str(if flag { "True" } else { "False" }),
        View::Float(number) => {
            // Rust switches to an exponent where Python does, but spells it otherwise.
            let shortest = format!("{number:?}").to_lowercase();
            let (digits, power) = shortest.split_once('e').unwrap_or_default();
            match power.parse::<i32>() {
                Ok(power) => write!(out, "{digits}e{power:+03}"),
                Err(_) => out.write_str(&shortest),
            }
        }
        View::Text(text) => quoted(out, text),
        _ => STYLE.write(out, view),
    }
}

fn quoted(out: &mut dyn Write, text: &str) -> Result {
    let has_only_single = text.contains('\'') && !text.contains('"');
    let quote = if has_only_single { '"' } else { '\'' };
    out.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' | '\\' => write!(out, "{}", c.escape_default())?,
            _ if c == quote => write!(out, "\\{c}")?,
            _ if is_printable(c) => out.write_char(c)?,
            _ => escape(out, c)?,
        }
    }
    out.write_char(quote)
}

pub fn escape(out: &mut dyn Write, c: char) -> Result {
    match u32::from(c) {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x1_0000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    }
}

/// Rust escapes the same Unicode categories as Python. It also escapes a combining mark at the
/// start of a string, so the test puts a letter in front.
fn is_printable(c: char) -> bool {
    matches!(c, ' '..='~') || format!("a{c}").escape_debug().count() == 2
}
