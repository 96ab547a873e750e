//! TOML, with the keys in their own order.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell;
use crate::value::spell::bracketed;
use crate::{Key, Value, View};

pub(super) fn document(out: &mut String, value: &Value) -> Result {
    table(out, value, "")
}

/// Writes a table's entries. `path` is its header's, and empty at the root.
fn table(out: &mut String, value: &Value, path: &str) -> Result {
    // A header ends its table's own keys, so only the last entries can have one.
    // To keep the order, earlier tables are written with dotted keys.
    let last_plain = value
        .pairs()
        .iter()
        .rposition(|(_, it)| !can_have_header(it));
    let (plain, headed) = value.pairs().split_at(last_plain.map_or(0, |at| at + 1));
    for (key, value) in plain {
        assignment(out, &joined("", key)?, value)?;
    }
    for (key, value) in headed {
        let path = joined(path, key)?;
        let (tables, open, close) = match value.as_list() {
            Some(items) => (items, "[[", "]]"),
            None => (std::slice::from_ref(value), "[", "]"),
        };
        for inner in tables {
            let gap = if out.is_empty() { "" } else { "\n" };
            writeln!(out, "{gap}{open}{path}{close}")?;
            table(out, inner, &path)?;
        }
    }
    Ok(())
}

fn can_have_header(value: &Value) -> bool {
    match value.view() {
        View::List(items) => !items.is_empty() && items.iter().all(|it| it.is_map()),
        view => matches!(view, View::Map(_)),
    }
}

fn assignment(out: &mut String, path: &str, value: &Value) -> Result {
    if let Some(entries) = value.as_map().filter(|entries| !entries.is_empty()) {
        return entries
            .iter()
            .try_for_each(|(key, value)| assignment(out, &joined(path, key)?, value));
    }
    write!(out, "{path} = ")?;
    let fits = || one_line(value, column(out), &inline).is_some();
    match value.as_list().filter(|items| !items.is_empty() && !fits()) {
        None => inline(out, value)?,
        Some(items) => {
            out.push_str("[\n");
            for item in items {
                out.push_str("  ");
                inline(out, item)?;
                out.push_str(",\n");
            }
            out.push(']');
        }
    }
    out.write_char('\n')
}

fn inline(out: &mut dyn Write, value: &Value) -> Result {
    match value.view() {
        View::Null => Err(std::fmt::Error),
        View::Bool(flag) => write!(out, "{flag}"),
        View::Integer(whole) => write!(out, "{whole}"),
        View::Float(number) => spell::float(out, number, ["nan", "inf"]),
        View::Text(text) => spell::quoted(out, text),
        View::List(items) => bracketed(out, ["[", "]"], items, &inline),
        View::Map(entries) if entries.is_empty() => out.write_str("{}"),
        View::Map(entries) => bracketed(
            out,
            ["{ ", " }"],
            entries.as_slice(),
            &|out, (key, value)| {
                write!(out, "{} = ", joined("", key)?)?;
                inline(out, value)
            },
        ),
    }
}

fn joined(path: &str, key: &Key) -> std::result::Result<String, std::fmt::Error> {
    let mut joined = if path.is_empty() {
        String::new()
    } else {
        format!("{path}.")
    };
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if !key.as_str().is_empty() && key.as_str().bytes().all(is_bare) {
        joined.push_str(key.as_str());
    } else {
        spell::quoted(&mut joined, key.as_str())?;
    }
    Ok(joined)
}
