//! JSON, with Python's spelling of the floats that are not finite.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell;
use crate::{Value, ValueExt};

pub(super) fn document(out: &mut String, value: &Value) -> Result {
    indented(out, value, 0)?;
    out.write_char('\n')
}

fn indented(out: &mut String, value: &Value, indent: usize) -> Result {
    let (open, close) = match (value.items(), value.pairs()) {
        ([], []) => return spell::json(out, value),
        ([], _) => ("{", "}"),
        _ => ("[", "]"),
    };
    if let Some(line) = one_line(value, column(out) + 1, spell::json) {
        return out.write_str(&line);
    }
    let (inner, mut before) = (indent + 2, open);
    for item in value.items() {
        write!(out, "{before}\n{:inner$}", "")?;
        indented(out, item, inner)?;
        before = ",";
    }
    for (key, child) in value.pairs() {
        write!(out, "{before}\n{:inner$}", "")?;
        spell::quoted(out, key.as_str())?;
        out.push_str(": ");
        indented(out, child, inner)?;
        before = ",";
    }
    write!(out, "\n{:indent$}{close}", "")
}
