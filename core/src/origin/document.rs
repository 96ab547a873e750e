//! A text that values were read from, kept so that messages can quote it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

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

impl Medium {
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

pub struct Document {
    pub medium: Medium,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    // The secret parts are found during the merge, when origins already share the document.
    /// Sorted, with no repeats.
    secret_spans: Mutex<Vec<Range<usize>>>,
    secret_keys: OnceLock<Vec<&'static str>>,
}

impl Document {
    pub fn new(medium: Medium, text: String) -> Self {
        Self {
            medium,
            text,
            line_starts: OnceLock::new(),
            secret_spans: Mutex::default(),
            secret_keys: OnceLock::new(),
        }
    }

    /// Whether places in it are best given by line and column.
    pub fn has_lines(&self) -> bool {
        matches!(self.medium, Medium::File(_) | Medium::Text(_))
    }

    /// The number of the line that holds `offset`, and its bytes.
    pub fn line(&self, offset: usize) -> (usize, Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for line in self.text.split_inclusive('\n') {
                starts.push(starts[starts.len() - 1] + line.len());
            }
            // The end of the text starts no line.
            starts.truncate(starts.len().max(2) - 1);
            starts
        });
        let number = starts.partition_point(|&start| start <= offset);
        let start = starts[number - 1];
        let end = starts.get(number).copied().unwrap_or(self.text.len());
        let length = self.text[start..end].trim_end_matches('\n').len();
        (number, start..start + length)
    }

    /// The line and column of `offset`, counted from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let (number, line) = self.line(offset);
        let before = self.text[line.clone()]
            .char_indices()
            .take_while(|(at, _)| line.start + at < offset);
        (number, before.count() + 1)
    }

    pub fn conceal(&self, range: Range<usize>) {
        let spans = self.secret_spans.lock();
        let mut spans = spans.unwrap_or_else(PoisonError::into_inner);
        if let Err(at) =
            spans.binary_search_by_key(&(range.start, range.end), |it| (it.start, it.end))
        {
            spans.insert(at, range);
        }
    }

    /// Conceals what follows any of `keys`, for secrets that never reached
    /// their field: after a syntax error, or under the wrong section.
    pub fn conceal_after(&self, keys: &[&'static str]) {
        self.secret_keys.get_or_init(|| keys.to_vec());
    }

    /// The parts of `line` that must not be shown.
    pub fn secrets(&self, line: Range<usize>) -> Vec<Range<usize>> {
        let spans = self.secret_spans.lock();
        let spans = spans.unwrap_or_else(PoisonError::into_inner);
        let mut secrets: Vec<_> = spans
            .iter()
            .filter(|span| span.start < line.end && line.start < span.end)
            .cloned()
            .collect();
        let text = &self.text[line.clone()];
        if secrets.is_empty() && self.is_under_secret_key(line.clone()) {
            let content = text.trim_start_matches([' ', '-']);
            let after_key = content
                .find([':', '='])
                .filter(|&at| is_key(&content[..at]));
            let value = after_key.map_or(content, |at| content[at + 1..].trim_start());
            secrets.push(line.end - value.len()..line.end);
        }
        for key in self.secret_keys.get().map_or(&[][..], Vec::as_slice) {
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
        secrets
    }

    /// Whether a secret's key opens a section around `line`, going by the indentation,
    /// or by the last header of a TOML table.
    fn is_under_secret_key(&self, line: Range<usize>) -> bool {
        let Some(keys) = self.secret_keys.get().filter(|keys| !keys.is_empty()) else {
            return false;
        };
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
