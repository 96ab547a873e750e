//! JSON, with Python's spelling of the floats that are not finite.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell;
use crate::value::spell::bracketed;
use crate::{Value, View};

pub(super) fn document(out: &mut String, value: &Value) -> Result {
    indented(out, value, 0)?;
    out.write_char('\n')
}

fn indented(out: &mut String, value: &Value, indent: usize) -> Result {
    let (open, close) = match value.view() {
        View::Map(entries) if entries.is_empty() => return out.write_str("{}"),
        View::Map(_) => ('{', '}'),
        View::List(items) if !items.is_empty() => match one_line(value, column(out) + 1, &flat) {
            Some(line) => return out.write_str(&line),
            None => ('[', ']'),
        },
        _ => return flat(out, value),
    };
    let (inner, mut before) = (indent + 2, open);
    for item in value.items() {
        write!(
            out,
            "{}\n{:inner$}",
            std::mem::replace(&mut before, ','),
            ""
        )?;
        indented(out, item, inner)?;
    }
    for (key, child) in value.pairs() {
        write!(
            out,
            "{}\n{:inner$}",
            std::mem::replace(&mut before, ','),
            ""
        )?;
        spell::quoted(out, key.as_str())?;
        out.push_str(": ");
        indented(out, child, inner)?;
    }
    write!(out, "\n{:indent$}{close}", "")
}

/// Writes a scalar, or a list with no map in it.
fn flat(out: &mut dyn Write, value: &Value) -> Result {
    match value.view() {
        View::Null => out.write_str("null"),
        View::Bool(flag) => write!(out, "{flag}"),
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) => spell::float(out, number, ["NaN", "Infinity"]),
        View::Text(text) => spell::quoted(out, text),
        View::List(items) => bracketed(out, ["[", "]"], items, &flat),
        View::Map(_) => Err(std::fmt::Error),
    }
}
