//! YAML in block style.

use std::fmt::{Result, Write};

use super::{column, one_line};
use crate::value::spell;
use crate::{Key, Value, ValueExt};

/// A longer key must be marked with `?`, since readers look only so far for its colon.
const LONGEST_SIMPLE_KEY: usize = 1000;

pub(super) fn document(out: &mut String, value: &Value) -> Result {
    if let Some(tag) = value
        .tag()
        .filter(|_| is_block(value) || value.as_str().is_some())
    {
        write!(out, "{tag}{}", if is_block(value) { '\n' } else { ' ' })?;
    }
    match value.as_str() {
        // The reader refuses a document that is one unquoted text, since it is most likely prose.
        Some(text) => spell::quoted(out, text)?,
        None if is_block(value) => return block(out, value, 0, false),
        None => spell::flow(out, value, false)?,
    }
    out.write_char('\n')
}

fn is_block(value: &Value) -> bool {
    !value.items().is_empty() || !value.pairs().is_empty()
}

/// Writes a list or a map that is not empty. With `follows_dash`, its first line is already indented.
fn block(out: &mut String, value: &Value, indent: usize, follows_dash: bool) -> Result {
    let mut margin = if follows_dash { 0 } else { indent };
    for item in value.items() {
        write!(out, "{:margin$}-", "")?;
        after_indicator(out, item, indent, true)?;
        margin = indent;
    }
    for (key, value) in value.pairs() {
        write!(out, "{:margin$}", "")?;
        entry(out, key, value, indent)?;
        margin = indent;
    }
    Ok(())
}

/// Writes `key: value` and its line break, on a line that is already indented.
pub fn entry(out: &mut String, key: &Key, value: &Value, indent: usize) -> Result {
    let start = out.len();
    spell::key(out, key, false)?;
    if out.len() - start > LONGEST_SIMPLE_KEY {
        out.insert_str(start, "? ");
        write!(out, "\n{:indent$}", "")?;
    }
    out.push(':');
    after_indicator(out, value, indent, false)
}

/// Writes what follows a key's colon or an item's dash, which stands at `indent`.
fn after_indicator(out: &mut String, value: &Value, indent: usize, is_item: bool) -> Result {
    let text = value.as_str().unwrap_or_default();
    if suits_a_literal(text) && value.tag.is_none() {
        writeln!(out, " |{}", if text.ends_with('\n') { "" } else { "-" })?;
        for line in text.lines() {
            let margin = if line.is_empty() { 0 } else { indent + 2 };
            writeln!(out, "{:margin$}{line}", "")?;
        }
        return Ok(());
    }
    if !is_block(value) {
        out.push(' ');
        spell::flow(out, value, false)?;
        return out.write_char('\n');
    }
    if let Some(line) = one_line(value, column(out) + 1, |out, list| {
        spell::flow(out, list, false)
    }) {
        return writeln!(out, " {line}");
    }
    match value.tag() {
        Some(tag) => writeln!(out, " {tag}")?,
        None if is_item => out.push(' '),
        None => out.push('\n'),
    }
    block(out, value, indent + 2, is_item && value.tag.is_none())
}

/// Whether `text` has several lines that a `|` block keeps exactly, and visibly.
fn suits_a_literal(text: &str) -> bool {
    let body = text.strip_suffix('\n').unwrap_or(text);
    body.contains('\n')
        && !body.starts_with(char::is_whitespace)
        && !body.ends_with('\n')
        && !body.contains(|c| c != '\n' && spell::needs_escape(c))
        && !body.lines().any(|line| line.ends_with(char::is_whitespace))
}
