//! Values as Python's `str()` spells them, so that names built from them match Hydra's.

use std::fmt::{Result, Write};

use super::spell::bracketed;
use super::{Value, View};

pub(crate) fn str(value: &Value) -> String {
    let mut text = String::new();
    match value.view() {
        View::Text(itself) => text.push_str(itself),
        // Writing to a string cannot fail.
        view => repr(&mut text, view).unwrap_or_default(),
    }
    text
}

fn repr(out: &mut dyn Write, view: View<'_>) -> Result {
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
        View::List(items) => bracketed(out, ["[", "]"], items, |out, item| repr(out, item.view())),
        View::Map(entries) => bracketed(out, ["{", "}"], entries, |out, (key, value)| {
            repr(out, key.view())?;
            out.write_str(": ")?;
            repr(out, value.view())
        }),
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
            _ if c.is_control() => write!(out, "\\x{:02x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char(quote)
}
