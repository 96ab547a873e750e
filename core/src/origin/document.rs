//! A text that values were read from, kept so that messages can quote it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::credential::{self, Within};

/// How a text reached the program.
#[derive(Clone)]
pub enum Medium {
    File(PathBuf),
    /// Text from memory, with a name such as `<override>`.
    Text(String),
    Argument(usize),
    Variable(String),
    /// A preset, by its name. It has no text.
    Preset(String),
}

const OVERRIDE: &str = "<override>";

impl Medium {
    /// The text that `override_with` was given.
    pub fn overrides() -> Self {
        Self::Text(OVERRIDE.to_owned())
    }

    /// Whether it is an argument, a variable or an override, and not a file or its like.
    pub(super) fn is_shell(&self) -> bool {
        match self {
            Self::Text(name) => name == OVERRIDE,
            medium => matches!(medium, Self::Argument(_) | Self::Variable(_)),
        }
    }

    pub fn text(name: &str) -> Self {
        Self::Text(format!("<{name}>"))
    }
}

impl fmt::Display for Medium {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Text(name) => f.write_str(name),
            Self::Argument(number) => write!(f, "argument {number}"),
            Self::Variable(name) => write!(f, "environment variable {name}"),
            Self::Preset(name) => write!(f, "preset {name}"),
        }
    }
}

const STRIDE: usize = 512;

/// A line and a column, counted from 1, and the byte at which that line starts.
#[derive(Clone, Copy)]
struct Place {
    line: usize,
    column: usize,
    line_start: usize,
}

impl Place {
    /// Moves over the bytes `range` of `text`, which start at this place.
    fn advance(&mut self, text: &str, range: Range<usize>) {
        for at in range {
            if text.as_bytes()[at] == b'\n' {
                (self.line, self.column, self.line_start) = (self.line + 1, 1, at + 1);
            } else {
                self.column += usize::from(text.is_char_boundary(at));
            }
        }
    }
}

pub struct Document {
    pub medium: Medium,
    pub text: String,
    /// The place of every `STRIDE`th byte, so that finding any other place is quick.
    places: OnceLock<Vec<Place>>,
    // The secret parts are found during the merge, when origins already share the document.
    /// Sorted, with no repeats.
    secret_spans: Mutex<Vec<Range<usize>>>,
    secret_keys: Mutex<Vec<&'static str>>,
}

impl Document {
    pub fn new(medium: Medium, text: String) -> Self {
        Self {
            medium,
            text,
            places: OnceLock::new(),
            secret_spans: Mutex::default(),
            secret_keys: Mutex::default(),
        }
    }

    /// Whether places in it are best given by line and column.
    pub fn has_lines(&self) -> bool {
        matches!(self.medium, Medium::File(_) | Medium::Text(_))
    }

    /// The number of the line that holds `offset`, and its bytes.
    pub fn line(&self, offset: usize) -> (usize, Range<usize>) {
        let Place {
            line, line_start, ..
        } = self.place(offset);
        let rest = &self.text[line_start..];
        (
            line,
            line_start..line_start + rest.find('\n').unwrap_or(rest.len()),
        )
    }

    /// The line and column of `offset`, counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let place = self.place(offset);
        (place.line, place.column)
    }

    fn place(&self, offset: usize) -> Place {
        // The end of the text belongs to its last line.
        let text = self.text.strip_suffix('\n').unwrap_or(&self.text);
        let places = self.places.get_or_init(|| {
            let mut place = Place {
                line: 1,
                column: 1,
                line_start: 0,
            };
            let mut places = vec![place];
            for end in 1..=text.len() / STRIDE {
                place.advance(text, (end - 1) * STRIDE..end * STRIDE);
                places.push(place);
            }
            places
        });
        let offset = offset.min(text.len());
        let mut place = places[offset / STRIDE];
        place.advance(text, offset - offset % STRIDE..offset);
        place
    }

    pub fn conceal(&self, range: Range<usize>) {
        let mut spans = lock(&self.secret_spans);
        if let Err(at) =
            spans.binary_search_by_key(&(range.start, range.end), |it| (it.start, it.end))
        {
            spans.insert(at, range);
        }
    }

    /// Whether a secret has been found anywhere in it.
    pub fn has_secret(&self) -> bool {
        !lock(&self.secret_spans).is_empty()
    }

    /// Conceals what follows any of `keys`, for secrets that never reached
    /// their field: after a syntax error, or under the wrong section.
    pub fn conceal_after(&self, keys: &[&'static str]) {
        // One text can be read as several types, each with secrets of its own.
        let mut known = lock(&self.secret_keys);
        for key in keys {
            if !known.contains(key) {
                known.push(key);
            }
        }
    }

    /// The parts of `line` that must not be shown.
    pub fn secrets(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let (spans, keys) = (lock(&self.secret_spans), lock(&self.secret_keys));
        let mut secrets: Vec<_> = spans
            .iter()
            .filter(|span| span.start < line.end && line.start < span.end)
            .cloned()
            .collect();
        let text = &self.text[line.clone()];
        if secrets.is_empty() && self.is_under(&keys, line.clone()) {
            let content = text.trim_start_matches([' ', '-']);
            let after_key = content
                .find([':', '='])
                .filter(|&at| is_key(&content[..at]));
            let value = after_key.map_or(content, |at| content[at + 1..].trim_start());
            secrets.push(line.end - value.len()..line.end);
        }
        for key in keys.iter() {
            for (at, _) in text.match_indices(key) {
                if !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
                    && let Some(value) = after_separator(&text[at + key.len()..])
                    && !secrets
                        .iter()
                        .any(|span| span.contains(&(line.end - value.len())))
                {
                    secrets.push(line.end - value.len()..line.end);
                }
            }
        }
        for (place, _) in credential::find(text, Within::Message) {
            secrets.push(line.start + place.start..line.start + place.end);
        }
        secrets
    }

    /// Whether one of `keys` opens a section around `line`, going by the indentation,
    /// or by the last header of a TOML table.
    fn is_under(&self, keys: &[&str], line: Range<usize>) -> bool {
        if keys.is_empty() {
            return false;
        }
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t', '-']).len();
        let mut depth = indent(&self.text[line.clone()]);
        for above in self.text[..line.start]
            .lines()
            .rev()
            .filter(|it| !it.trim().is_empty())
        {
            let is_header = above.starts_with('[');
            if indent(above) < depth || is_header {
                let mut words = above.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
                let is_secret = words.any(|word| keys.contains(&word));
                if is_secret || is_header {
                    return is_secret;
                }
                depth = indent(above);
            }
        }
        false
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_key(text: &str) -> bool {
    let name = text.trim_end().trim_matches(['"', '\'']);
    name.chars()
        .all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// The value in what follows a key, as in `": 1` or ` = 1`.
fn after_separator(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['"', '\'']).trim_start();
    Some(text.strip_prefix([':', '='])?.trim_start())
}
