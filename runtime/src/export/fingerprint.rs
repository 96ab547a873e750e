//! A hash of a config's values. `docs/logging.md` defines the canonical form.
//!
//! Users store fingerprints, so nothing here may change what a config hashes to.

use std::fmt::{Result, Write};

use hyperconf_core::value::python;
use hyperconf_core::value::spell::Style;
use hyperconf_core::{Field, Map, Schema, Value, ValueExt, View, sort};

use super::shape::Shape;
use crate::digest::sha256;

const VERSION_LINE: &str = "hyperconf fingerprint 1\n";
const CANONICAL: Style = Style {
    punctuation: ["{", ":", ",", "}"],
    non_finite: ["NaN", "Infinity"],
    key: |out, key| quoted(out, key.as_str()),
    value: canonical,
};

pub(crate) fn fingerprint(schema: &'static Schema, config: &Value) -> String {
    let mut text = VERSION_LINE.to_owned();
    // Writing to a string cannot fail.
    let _ = canonical(&mut text, &Shape::of(schema).without(config, is_left_out));
    sha256(&text)
}

fn is_left_out(shape: Shape, value: &Value) -> bool {
    let hashed = |value| shape.without(value, is_left_out);
    let added = shape.field.and_then(Field::added_value);
    shape.is_volatile
        || shape.is_version
        || shape.schema.is_secret()
        // In a `#[config(serde)]` field, a secret is hashed as its mask.
        || (value.is_secret() && !shape.is_in_serde_field)
        || added
            .as_ref()
            .is_some_and(|added| hashed(added) == hashed(value))
}

fn canonical(out: &mut dyn Write, value: &Value) -> Result {
    if let Some(tag) = value.tag() {
        write!(out, "{tag} ")?;
    }
    match value.view() {
        // Adding zero drops the sign of `-0.0`, which equals `0.0`.
        View::Float(number) if number.is_finite() => python::repr(out, View::Float(number + 0.0)),
        View::Text(text) => quoted(out, text),
        View::Map(entries) => {
            let (mut entries, mut sorted) = (entries.as_slice().to_vec(), Map::default());
            sort::by(&mut entries, &|(a, _), (b, _)| a.as_str().cmp(b.as_str()));
            for (key, value) in entries {
                sorted.push(key, value);
            }
            CANONICAL.write(out, View::Map(&sorted))
        }
        view => CANONICAL.write(out, view),
    }
}

/// Escapes exactly what Python's `json.dumps` does.
fn quoted(out: &mut dyn Write, text: &str) -> Result {
    out.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => write!(out, "{}", c.escape_default())?,
            '\u{8}' => out.write_str(r"\b")?,
            '\u{c}' => out.write_str(r"\f")?,
            ..' ' => write!(out, "\\u{:04x}", u32::from(c))?,
            _ => out.write_char(c)?,
        }
    }
    out.write_char('"')
}
