//! A hash of a config's values. `docs/logging.md` defines the canonical form.
//!
//! Users store fingerprints, so nothing here may change what a config hashes to.

use std::fmt::{Result, Write};

use hyperconf_core::value::python;
use hyperconf_core::{Schema, Value, View, sort};

use super::shape::Shape;

const VERSION_LINE: &str = "hyperconf fingerprint 1\n";

pub(crate) fn fingerprint(schema: &'static Schema, config: &Value) -> String {
    let is_left_out = |shape: Shape, value: &Value| {
        shape.is_volatile || shape.schema.is_secret() || value.is_secret()
    };
    let mut text = VERSION_LINE.to_owned();
    // Writing to a string cannot fail.
    let _ = canonical(&mut text, &Shape::of(schema).without(config, is_left_out));
    sha256(&text)
}

/// In hexadecimal.
pub(crate) fn sha256(text: &str) -> String {
    hmac_sha256::Hash::hash(text.as_bytes())
        .map(|byte| format!("{byte:02x}"))
        .concat()
}

fn canonical(out: &mut String, value: &Value) -> Result {
    if let Some(tag) = value.tag() {
        write!(out, "{tag} ")?;
    }
    let comma = |position| if position > 0 { "," } else { "" };
    match value.view() {
        View::Null => out.write_str("null"),
        View::Bool(flag) => write!(out, "{flag}"),
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) if number.is_nan() => out.write_str("NaN"),
        View::Float(f64::INFINITY) => out.write_str("Infinity"),
        View::Float(f64::NEG_INFINITY) => out.write_str("-Infinity"),
        // Adding zero drops the sign of `-0.0`, which equals `0.0`.
        View::Float(number) => python::repr(out, View::Float(number + 0.0)),
        View::Text(text) => quoted(out, text),
        View::List(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(comma(position));
                canonical(out, item)?;
            }
            out.write_char(']')
        }
        View::Map(entries) => {
            let mut entries = entries.as_slice().to_vec();
            sort::by(&mut entries, &|(a, _), (b, _)| a.as_str().cmp(b.as_str()));
            out.push('{');
            for (position, (key, value)) in entries.iter().enumerate() {
                out.push_str(comma(position));
                quoted(out, key.as_str())?;
                out.push(':');
                canonical(out, value)?;
            }
            out.write_char('}')
        }
    }
}

fn quoted(out: &mut String, text: &str) -> Result {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            '\u{8}' => out.push_str(r"\b"),
            '\u{c}' => out.push_str(r"\f"),
            ..' ' => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.push(c),
        }
    }
    out.write_char('"')
}
