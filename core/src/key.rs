//! Paths to values, such as `model.dims[0]` or `lr."enc.0"`.

use std::fmt::{self, Write};

/// One step of a [`KeyPath`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

impl Segment {
    pub fn into_key(self) -> String {
        match self {
            Self::Key(key) => key,
            Self::Index(index) => index.to_string(),
        }
    }
}

/// The path from the root of a config to one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeyPath(pub Vec<Segment>);

impl KeyPath {
    /// Appends `keys`. A key that is a number becomes a list index.
    pub fn join(mut self, keys: &[impl AsRef<str>]) -> Self {
        for key in keys {
            self.0.push(match key.as_ref().parse() {
                Ok(index) => Segment::Index(index),
                Err(_) => Segment::Key(key.as_ref().to_owned()),
            });
        }
        self
    }

    /// Its steps as text, with each index in digits.
    pub fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for segment in &self.0 {
            keys.push(segment.clone().into_key());
        }
        keys
    }

    /// Whether one of the two paths starts with the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }

    /// The subject of a sentence about the value.
    pub fn subject(&self) -> String {
        if self.0.is_empty() {
            return "the config".to_owned();
        }
        format!("`{self}`")
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            if position > 0 && matches!(segment, Segment::Key(_)) {
                f.write_char('.')?;
            }
            match segment {
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if !key.is_empty() && key.chars().all(is_bare) => {
                    f.write_str(key)?;
                }
                Segment::Key(key) => {
                    write!(f, "\"{}\"", key.replace('\\', r"\\").replace('"', "\\\""))?;
                }
            }
        }
        Ok(())
    }
}

/// Whether `c` can stand in a key without quotes.
fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || !(c.is_whitespace() || r#".[]{}()=,:+~"'\"#.contains(c))
}

/// Reads the key path at the start of `text`, and gives its length in bytes.
///
/// `dims[0]` gives a position, but `dims.0` gives a key: without the value, it is not known
/// whether `dims` is a list or a map.
pub fn scan(text: &str) -> Option<(Vec<Segment>, usize)> {
    scan_with(text, is_bare)
}

/// As [`scan`], where `bare` says what can stand in a key without quotes.
pub(crate) fn scan_with(text: &str, bare: fn(char) -> bool) -> Option<(Vec<Segment>, usize)> {
    let (mut segments, mut rest) = (Vec::new(), text);
    loop {
        if let Some(inside) = rest.strip_prefix('[') {
            let (key, after) = scan_key(inside, bare).filter(|_| !inside.starts_with('-'))?;
            segments.push(match key.parse() {
                Ok(index) if !inside.starts_with(['"', '\'']) => Segment::Index(index),
                _ => Segment::Key(key),
            });
            rest = after.strip_prefix(']')?;
        } else if segments.is_empty() || rest.starts_with('.') {
            let dot = usize::from(!segments.is_empty());
            let (key, after) = scan_key(&rest[dot..], bare)?;
            segments.push(Segment::Key(key));
            rest = after;
        } else {
            return Some((segments, text.len() - rest.len()));
        }
    }
}

/// The keys of `text`, with each index in digits. `None` unless all of it is a key path.
pub fn parse(text: &str) -> Option<Vec<String>> {
    let (segments, length) = scan(text)?;
    (length == text.len()).then(|| KeyPath(segments).keys())
}

fn scan_key(text: &str, bare: fn(char) -> bool) -> Option<(String, &str)> {
    let quote = text.chars().next()?;
    if quote != '"' && quote != '\'' {
        let (key, rest) = text.split_at(text.find(|c| !bare(c)).unwrap_or(text.len()));
        return (!key.is_empty()).then(|| (key.to_owned(), rest));
    }
    let mut key = String::new();
    let mut chars = text[1..].chars();
    loop {
        match chars.next()? {
            c if c == quote => return Some((key, chars.as_str())),
            '\\' if quote == '"' => key.push(chars.next()?),
            c => key.push(c),
        }
    }
}

/// The path to the value being visited, kept on the stack so that it costs
/// nothing until a problem needs it.
#[derive(Clone, Copy)]
pub struct Trail<'a> {
    parent: Option<(&'a Trail<'a>, Step<'a>)>,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Deferred(&'a dyn Fn() -> String),
    Along(&'a KeyPath),
}

impl Trail<'static> {
    pub const ROOT: Self = Trail {
        parent: None,
        depth: 0,
    };
}

impl<'a> Trail<'a> {
    #[inline]
    pub fn key(&'a self, key: &'a str) -> Self {
        self.step(Step::Key(key))
    }

    #[inline]
    pub fn index(&'a self, index: usize) -> Self {
        self.step(Step::Index(index))
    }

    /// Steps to a key that is turned into text only if a problem needs it.
    #[inline]
    pub(crate) fn deferred(&'a self, key: &'a dyn Fn() -> String) -> Self {
        self.step(Step::Deferred(key))
    }

    pub fn along(&'a self, path: &'a KeyPath) -> Self {
        let mut trail = self.step(Step::Along(path));
        trail.depth = self.depth + path.0.len();
        trail
    }

    #[inline]
    fn step(&'a self, step: Step<'a>) -> Self {
        Trail {
            parent: Some((self, step)),
            depth: self.depth + 1,
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn path(&self) -> KeyPath {
        let mut segments = Vec::with_capacity(self.depth);
        let mut trail = self;
        while let Some((parent, step)) = trail.parent {
            match step {
                Step::Key(key) => segments.push(Segment::Key(key.to_owned())),
                Step::Index(index) => segments.push(Segment::Index(index)),
                Step::Deferred(key) => segments.push(Segment::Key(key())),
                Step::Along(path) => path.0.iter().rev().for_each(|it| segments.push(it.clone())),
            }
            trail = parent;
        }
        segments.reverse();
        KeyPath(segments)
    }
}

/// `a == b`, which a `const fn` cannot use on strings.
pub(crate) const fn same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, rest_a @ ..], [y, rest_b @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (rest_a, rest_b);
    }
    a.is_empty() && b.is_empty()
}

/// Whether one of two dotted keys is the other, or is inside it.
pub fn overlap(a: &str, b: &str) -> bool {
    let keys = |key: &str| parse(&key.replace('-', "_"));
    keys(a)
        .zip(keys(b))
        .is_some_and(|(a, b)| a.iter().zip(&b).all(|(a, b)| a == b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_path_parses_back_to_its_keys() {
        for key in ["plain", "enc.0", "", "a b", "q\"uote", r"back\slash", "é/ü"] {
            let path = Trail::ROOT.key("root").key(key).path();
            assert_eq!(parse(&path.to_string()).unwrap(), ["root", key]);
        }
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in ["", "a.", ".a", "a..b", "a[0", "a[]", "a\"b\"", "\"open"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
