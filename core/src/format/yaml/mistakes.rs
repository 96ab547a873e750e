//! Common mistakes in YAML, each with a message of its own.
//!
//! Some make the parser fail with a confusing message. Others parse, but give the wrong value.

use std::ops::Range;

use crate::format::pasted::{is_odd_space, odd_space, refuse_curly_number};
use crate::{Key, Node, Origin, OriginExt, Problem, ProblemExt, Value, ValueExt, View};

/// The mistake that caused a syntax error at `offset`. The parser may be off by a line.
pub(super) fn near(source: &Origin, offset: usize) -> Option<Problem> {
    let text = source.text();
    let here = text.get(..offset)?.rfind('\n').map_or(0, |at| at + 1);
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let mut onwards = text[here..].split('\n');
    let suspects = [
        onwards.next(),
        text[..here].rsplit('\n').find(is_content),
        onwards
            .find(is_content)
            .filter(|line| line.trim_start_matches(' ').starts_with('\t')),
    ];
    suspects.iter().find_map(|&line| {
        let line = line?;
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        in_line(&source.slice(start..start + line.len()))
    })
}

fn in_line(line: &Origin) -> Option<Problem> {
    let text = line.text();
    let content = text.trim_start_matches(' ');
    let indent = text.len() - content.len();
    if content.starts_with('\t') {
        let tab = line.slice(indent..indent + 1);
        let problem = Problem::syntax("YAML cannot be indented with tabs", &tab);
        return Some(problem.with_help("use spaces"));
    }
    let content = line.slice(indent..text.len());
    stray_space(&content).or_else(|| missing_space(&content))
}

/// A look-alike space that indents, or that follows a key's colon or a list's dash.
fn stray_space(content: &Origin) -> Option<Problem> {
    let text = content.text();
    let after_key = text.find(':').map(|colon| colon + 1);
    let after_key = after_key.filter(|&end| is_name(&text[..end - 1]));
    let after_dash = text.starts_with('-').then_some(1);
    [Some(0), after_dash, after_key].iter().find_map(|&at| {
        let at = at?;
        let space = text[at..].chars().next().filter(|&c| is_odd_space(c))?;
        Some(odd_space(&content.slice(at..at + space.len_utf8())))
    })
}

/// `key:value`, which YAML reads as one text.
fn missing_space(content: &Origin) -> Option<Problem> {
    let (key, value) = content.text().split_once(':')?;
    let is_url_or_drive = value.starts_with("//") || value.starts_with(['\\', ':']);
    let is_mistake = is_name(key) && value.starts_with(|c: char| !c.is_whitespace());
    (is_mistake && !is_url_or_drive).then(|| {
        let colon = content.slice(key.len()..key.len() + 1);
        Problem::syntax(
            format!("the colon after `{key}` needs a space after it"),
            &colon,
        )
        .with_help("add the space, or quote the whole if it is text")
    })
}

fn is_name(text: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(is_part)
}

fn starts_its_line(source: &Origin, start: usize) -> bool {
    let before = source.text().as_bytes().get(..start).unwrap_or_default();
    matches!(
        before.iter().rfind(|&&byte| byte != b' '),
        None | Some(b'\n')
    )
}

fn refuse(mistake: Option<Problem>) -> Result<(), Problem> {
    mistake.map_or(Ok(()), Err)
}

pub(super) fn check_plain(source: &Origin, range: Range<usize>, text: &str) -> Result<(), Problem> {
    if text.is_ascii() {
        return Ok(());
    }
    let origin = source.slice(range.clone());
    refuse_curly_number(text, &origin)?;
    if let Some((at, found)) = origin
        .text()
        .match_indices(['\u{85}', '\u{2028}', '\u{2029}'])
        .next()
    {
        let problem = Problem::syntax(
            "this character breaks the line for some YAML readers only",
            &origin.slice(at..at + found.len()),
        );
        return Err(problem.with_help("remove it, or put the text in quotes"));
    }
    if starts_its_line(source, range.start) || text.starts_with(is_odd_space) {
        refuse(stray_space(&origin))?;
    }
    // `0.1` before a look-alike space would be text.
    let trimmed = text.trim_end_matches(is_odd_space);
    if trimmed.len() < text.len() && !matches!(View::of_plain(trimmed), View::Text(_)) {
        return Err(odd_space(&origin.slice(trimmed.len()..text.len())));
    }
    Ok(())
}

pub(super) fn check_entry(source: &Origin, key: &Key, value: &Value) -> Result<(), Problem> {
    if key.plain && value.is_blank() {
        // `{depth:50}` is a key with no value.
        let end = key.origin.span().map_or(0, |(_, range)| range.end);
        let rest = source.text().get(end..).unwrap_or_default();
        let has_colon = rest.trim_start_matches(' ').starts_with(':');
        return refuse(missing_space(&key.origin).filter(|_| !has_colon));
    }
    match (&value.node, value.origin.span()) {
        (Node::Plain(_), Some((_, range))) if starts_its_line(source, range.start) => {
            refuse(missing_space(&value.origin))
        }
        _ => Ok(()),
    }
}

/// A document that is one unquoted text is prose, or settings in some other syntax.
pub(super) fn check_root(root: &Value) -> Result<(), Problem> {
    if !matches!((&root.node, root.view()), (Node::Plain(_), View::Text(_))) {
        return Ok(());
    }
    Err(missing_space(&root.origin).unwrap_or_else(|| {
        Problem::syntax("invalid YAML: expected keys and values", &root.origin)
            .with_help("write each as `key: value`")
    }))
}
