//! JSON, with Python's spelling of the floats that are not finite.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell::bracketed;
use crate::value::{Value, View, spell};

pub(super) fn document(out: &mut String, value: &Value) -> Result {
    indented(out, value, 0)?;
    out.write_char('\n')
}

fn indented(out: &mut String, value: &Value, indent: usize) -> Result {
    let (brackets, children): (_, Vec<_>) = match value.view() {
        View::Map(entries) => (
            ['{', '}'],
            entries.iter().map(|(key, it)| (Some(key), it)).collect(),
        ),
        View::List(items) => match one_line(value, column(out) + 1, |line| flat(line, value)) {
            Some(line) => return out.write_str(&line),
            None => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        },
        _ => return flat(out, value),
    };
    out.push(brackets[0]);
    for (position, (key, child)) in children.iter().enumerate() {
        let comma = if position > 0 { "," } else { "" };
        write!(out, "{comma}\n{:1$}", "", indent + 2)?;
        if let Some(key) = key {
            spell::quoted(out, key.as_str())?;
            out.push_str(": ");
        }
        indented(out, child, indent + 2)?;
    }
    if !children.is_empty() {
        write!(out, "\n{:indent$}", "")?;
    }
    out.write_char(brackets[1])
}

/// Writes a scalar, or a list with no map in it.
fn flat(out: &mut dyn Write, value: &Value) -> Result {
    match value.view() {
        View::Null => out.write_str("null"),
        View::Bool(flag) => write!(out, "{flag}"),
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) => spell::float(out, number, ["NaN", "Infinity"]),
        View::Text(text) => spell::quoted(out, text),
        View::List(items) => bracketed(out, ["[", "]"], items, flat),
        View::Map(_) => Err(std::fmt::Error),
    }
}
