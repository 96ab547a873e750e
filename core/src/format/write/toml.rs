//! TOML, with the keys in their own order.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell::{self, Style};
use crate::{Key, Value, ValueExt};

const INLINE: Style = Style {
    punctuation: ["{ ", " = ", ", ", " }"],
    non_finite: ["nan", "inf"],
    key,
    value: inline,
};

/// Writes a table's entries. `path` is the dotted key in its header, and is empty at the root.
pub(super) fn table(out: &mut String, value: &Value, path: &str) -> Result {
    // Every key after a header belongs to that header, so only the last entries can have one.
    // Earlier tables are written with dotted keys, to keep the order.
    let entries = value.pairs();
    let last_plain = entries.iter().rposition(|(_, it)| !can_have_header(it));
    let (plain, headed) = entries.split_at(last_plain.map_or(0, |at| at + 1));
    for (key, value) in plain {
        assignment(out, &joined("", key), value)?;
    }
    for (key, value) in headed {
        let path = joined(path, key);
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
    let items = value.items();
    value.is_map() || (!items.is_empty() && items.iter().all(Value::is_map))
}

fn assignment(out: &mut String, path: &str, value: &Value) -> Result {
    for (key, inner) in value.pairs() {
        assignment(out, &joined(path, key), inner)?;
    }
    if !value.pairs().is_empty() {
        return Ok(());
    }
    write!(out, "{path} = ")?;
    if value.items().is_empty() || one_line(value, column(out), inline).is_some() {
        inline(out, value)?;
        return out.write_char('\n');
    }
    out.push_str("[\n");
    for item in value.items() {
        out.push_str("  ");
        inline(out, item)?;
        out.push_str(",\n");
    }
    out.write_str("]\n")
}

fn inline(out: &mut dyn Write, value: &Value) -> Result {
    INLINE.write(out, value.view())
}

fn key(out: &mut dyn Write, key: &Key) -> Result {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    match key.as_str() {
        text if !text.is_empty() && text.bytes().all(is_bare) => out.write_str(text),
        text => spell::quoted(out, text),
    }
}

fn joined(path: &str, last: &Key) -> String {
    let mut joined = format!("{path}{}", if path.is_empty() { "" } else { "." });
    // Writing to a string cannot fail.
    let _ = key(&mut joined, last);
    joined
}
