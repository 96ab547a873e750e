//! Where a value came from.

pub mod credential;
mod document;
mod excerpt;
pub mod stored;
pub mod url;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use document::{Document, Medium};
pub use excerpt::{Excerpt, MASK, printable, without_credentials};

/// Where a value was set: a place in a file, an argument, an environment
/// variable, the program's own code, a preset or a default.
///
/// ```
/// use hyperconf::{Config, Value};
///
/// let loaded = Value::loader().args(["+lr=0.1"]).load()?;
/// let origin = loaded.origin("lr").unwrap();
/// assert_eq!(origin.argument(), Some(1));
/// assert_eq!(origin.to_string(), "argument 1: +lr=0.1");
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Origin(Place);

// Every key and value has an origin. With only two variants, it takes two machine words.
#[derive(Clone)]
enum Place {
    Unwritten(Unwritten),
    Span(Arc<Document>, u32, u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Unwritten {
    Default,
    Code,
    Computed,
    Finalized,
    Added,
}

impl Origin {
    pub(crate) const ADDED: Self = Self(Place::Unwritten(Unwritten::Added));
    pub(crate) const FINALIZED: Self = Self(Place::Unwritten(Unwritten::Finalized));
    pub(crate) const COMPUTED: Self = Self(Place::Unwritten(Unwritten::Computed));

    /// The source line to show under a message, for files and texts.
    pub(crate) fn excerpt(&self) -> Option<Excerpt> {
        let (document, range) = self.span()?;
        document
            .has_lines()
            .then(|| Excerpt::of_line(document, range))
    }

    fn position(&self) -> Option<(usize, usize)> {
        let (document, range) = self.span()?;
        document.has_lines().then(|| document.position(range.start))
    }

    /// Whether it is an argument, a variable, or an override such as `a=1,b=2`.
    pub(crate) fn is_from_shell(&self) -> bool {
        self.medium().is_some_and(Medium::is_shell)
    }

    /// Whether nothing but a default set the value.
    pub fn is_default(&self) -> bool {
        matches!(self.0, Place::Unwritten(Unwritten::Default))
    }

    /// The file that set the value. It may be a URL.
    pub fn file(&self) -> Option<&Path> {
        match self.medium()? {
            Medium::File(path) => Some(path),
            _ => None,
        }
    }

    /// The line in the file or text, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.position().map(|(line, _)| line)
    }

    /// The column in the file or text, in characters, counted from 1.
    pub fn column(&self) -> Option<usize> {
        self.position().map(|(_, column)| column)
    }

    /// The number of the argument that set the value, counted from 1.
    pub fn argument(&self) -> Option<usize> {
        match self.medium()? {
            Medium::Argument(number) => Some(*number),
            _ => None,
        }
    }

    /// The name of the environment variable that set the value.
    pub fn variable(&self) -> Option<&str> {
        match self.medium()? {
            Medium::Variable(name) => Some(name),
            _ => None,
        }
    }
}

/// What hyperconf's own crates do with an [`Origin`]. Users cannot name this trait.
#[doc(hidden)]
pub trait OriginExt: Sized {
    const DEFAULT: Self;
    const CODE: Self;
    fn preset(name: &str) -> Self;
    /// All of `text`, as a new document.
    fn whole(medium: Medium, text: String) -> Self;
    /// The bytes `range` of this origin's own text.
    fn slice(&self, range: Range<usize>) -> Self;
    /// The text that this origin covers, secrets and all.
    fn text(&self) -> &str;
    fn span(&self) -> Option<(&Document, Range<usize>)>;
    fn document(&self) -> Option<&Document>;
    fn medium(&self) -> Option<&Medium>;
    /// Whether it is in the config of a run's snapshot or of a sweep's point, or in a copy of one.
    fn is_stored(&self) -> bool;
    /// Whether a user wrote it, in a file, an argument or a variable.
    fn is_written(&self) -> bool;
    /// Hides what follows any of `keys` in its text. See [`Document::conceal_after`].
    fn conceal_after(&self, keys: &[&'static str]);
    /// Keeps this origin's text out of every later message.
    fn conceal(&self);
    /// Keeps the credentials of a URL in this origin's text out of every later message.
    fn conceal_credentials(&self);
    fn is_computed(&self) -> bool;
    fn is_added(&self) -> bool;
    fn is_same_place(&self, other: &Self) -> bool;
}

impl OriginExt for Origin {
    const DEFAULT: Self = Self(Place::Unwritten(Unwritten::Default));

    const CODE: Self = Self(Place::Unwritten(Unwritten::Code));

    fn preset(name: &str) -> Self {
        Self::whole(Medium::Preset(name.to_owned()), String::new())
    }

    fn whole(medium: Medium, text: String) -> Self {
        let end = offset(text.len());
        Self(Place::Span(Arc::new(Document::new(medium, text)), 0, end))
    }

    #[inline]
    fn slice(&self, range: Range<usize>) -> Self {
        let Place::Span(document, start, end) = &self.0 else {
            return self.clone();
        };
        let shifted = |by| start.saturating_add(offset(by)).min(*end);
        let (start, end) = (shifted(range.start), shifted(range.end.max(range.start)));
        Self(Place::Span(Arc::clone(document), start, end))
    }

    fn text(&self) -> &str {
        self.span()
            .and_then(|(document, range)| document.text.get(range))
            .unwrap_or_default()
    }

    fn span(&self) -> Option<(&Document, Range<usize>)> {
        match &self.0 {
            Place::Span(document, ..) if matches!(document.medium, Medium::Preset(_)) => None,
            Place::Span(document, start, end) => Some((document, *start as usize..*end as usize)),
            _ => None,
        }
    }

    fn document(&self) -> Option<&Document> {
        self.span().map(|(document, _)| document)
    }

    fn medium(&self) -> Option<&Medium> {
        Some(&self.document()?.medium)
    }

    fn is_stored(&self) -> bool {
        let is_in_place = |file: &Path| {
            file.canonicalize().is_ok_and(|real| {
                stored::is_in_place(&real, &|name| real.with_file_name(name).is_file())
            })
        };
        self.document()
            .is_some_and(|document| stored::version(&document.text).is_some())
            || self.file().is_some_and(is_in_place)
    }

    fn is_written(&self) -> bool {
        self.span().is_some()
    }

    fn conceal_after(&self, keys: &[&'static str]) {
        if let Some(document) = self.document() {
            document.conceal_after(keys);
        }
    }

    fn conceal(&self) {
        if let Some((document, range)) = self.span() {
            document.conceal(range);
        }
    }

    fn conceal_credentials(&self) {
        for range in url::credentials(self.text()) {
            if !range.is_empty() {
                self.slice(range).conceal();
            }
        }
    }

    fn is_computed(&self) -> bool {
        matches!(self.0, Place::Unwritten(Unwritten::Computed))
    }

    fn is_added(&self) -> bool {
        matches!(self.0, Place::Unwritten(Unwritten::Added))
    }

    fn is_same_place(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Place::Unwritten(a), Place::Unwritten(b)) => a == b,
            (Place::Span(a, a_start, a_end), Place::Span(b, b_start, b_end)) => {
                Arc::ptr_eq(a, b) && (a_start, a_end) == (b_start, b_end)
            }
            _ => false,
        }
    }
}

fn offset(bytes: usize) -> u32 {
    u32::try_from(bytes).unwrap_or(u32::MAX)
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (document, start) = match &self.0 {
            Place::Unwritten(Unwritten::Default) => return f.write_str("default"),
            Place::Unwritten(Unwritten::Code) => return f.write_str("set in code"),
            Place::Unwritten(Unwritten::Computed) => return f.write_str("computed"),
            Place::Unwritten(Unwritten::Added) => return f.write_str("added since it was saved"),
            Place::Unwritten(Unwritten::Finalized) => return f.write_str("finalize"),
            Place::Span(document, start, _) => (document, *start as usize),
        };
        let name = printable(&document.medium.to_string());
        match &document.medium {
            Medium::File(_) | Medium::Text(_) => {
                let (line, column) = document.position(start);
                write!(f, "{name}:{line}:{column}")
            }
            Medium::Preset(_) => f.write_str(&name),
            Medium::Argument(_) => write!(f, "{name}: {}", excerpt::of_all(document)),
            Medium::Variable(_) => write!(f, "{name}={}", excerpt::of_all(document)),
        }
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
