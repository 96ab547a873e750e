//! Values as Python spells them, so that names and logged parameters match those of Python programs.

use std::fmt::{Result, Write};

use super::View;
use super::spell::bracketed;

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
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) => {
            // Rust switches to an exponent where Python does, but spells it otherwise.
            let shortest = format!("{number:?}").to_lowercase();
            match shortest
                .split_once('e')
                .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
            {
                Some((digits, power)) => write!(out, "{digits}e{power:+03}"),
                None => out.write_str(&shortest),
            }
        }
        View::Text(text) => quoted(out, text),
        View::List(items) => bracketed(out, ["[", "]"], items, &|out, item| repr(out, item.view())),
        View::Map(entries) => {
            bracketed(out, ["{", "}"], entries.as_slice(), &|out, (key, value)| {
                repr(out, key.view())?;
                out.write_str(": ")?;
                repr(out, value.view())
            })
        }
    }
}

fn quoted(out: &mut dyn Write, text: &str) -> Result {
    let quote = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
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

/// Rust escapes the same Unicode categories as Python, and also a combining mark that comes first.
fn is_printable(c: char) -> bool {
    match c {
        ' '..='~' => true,
        _ => String::from_iter(['a', c]).escape_debug().count() == 2,
    }
}
