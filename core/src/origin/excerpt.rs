//! Users' text made fit for a terminal: short, with no secret and no control character.

use std::ops::Range;

use super::credential::{self, Within};
use super::document::Document;

/// What stands in for a secret, wherever one would be shown or saved.
pub const MASK: &str = "********";

/// How many characters of a long line are shown on each side of the marked part.
const CONTEXT: usize = 72;

/// One source line, cut into the marked part and the text on each side.
pub struct Excerpt {
    pub line_number: usize,
    pub before: String,
    pub marked: String,
    pub after: String,
}

impl Excerpt {
    pub(super) fn of_line(document: &Document, span: Range<usize>) -> Self {
        let (line_number, line) = document.line(span.start);
        let secrets = document.secrets(line.clone());
        let start = boundary(&document.text, span.start.min(line.end));
        let end = boundary(&document.text, span.end.clamp(start, line.end));

        let earlier = document.text[line.start..start].char_indices().rev();
        let first = line.start + earlier.take(CONTEXT).last().map_or(0, |(at, _)| at);
        let cut = if first > line.start { "..." } else { "" };
        let mut masking = false;
        let mut show = |range| masked(document, range, &secrets, &mut masking);
        Self {
            line_number,
            before: format!("{cut}{}", show(first..start)),
            marked: show(start..end),
            after: show(end..line.end),
        }
    }
}

/// A whole argument or variable.
pub(super) fn of_all(document: &Document) -> String {
    let all = 0..document.text.len();
    masked(document, all.clone(), &document.secrets(all), &mut false)
}

fn boundary(text: &str, offset: usize) -> usize {
    let mut offsets = (0..=offset).rev();
    offsets.find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// `masking` carries over between the parts of a line, so one secret is one mask.
fn masked(
    document: &Document,
    range: Range<usize>,
    secrets: &[Range<usize>],
    masking: &mut bool,
) -> String {
    let mut shown = String::new();
    let mut count = 0;
    for (at, c) in document.text[range.clone()].char_indices() {
        let secret = secrets
            .iter()
            .any(|span| span.contains(&(range.start + at)));
        if !secret {
            if count == CONTEXT {
                shown.push_str("...");
                break;
            }
            push_printable(&mut shown, c);
            count += 1;
        } else if !*masking {
            shown.push_str(MASK);
        }
        *masking = secret;
    }
    shown
}

/// `text` with the mask in the place of each credential.
pub fn without_credentials(text: &str, within: Within<'_>) -> String {
    let mut text = text.to_owned();
    for (place, _) in credential::find(&text, within).into_iter().rev() {
        text.replace_range(place, MASK);
    }
    text
}

/// Spells out the characters that a terminal would obey or hide.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    text.chars().for_each(|c| push_printable(&mut shown, c));
    shown
}

fn push_printable(shown: &mut String, c: char) {
    let invisible = matches!(
        c,
        '\u{a0}' | '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
            | '\u{2028}'..='\u{202f}' | '\u{2060}'..='\u{2069}' | '\u{feff}'
    );
    if c.is_control() || invisible {
        shown.extend(c.escape_default());
    } else {
        shown.push(c);
    }
}
