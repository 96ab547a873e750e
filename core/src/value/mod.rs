//! The tree that every config passes through, which is also the untyped config.

mod access;
mod convert;
pub mod credentials;
pub mod duration;
mod edit;
mod ext;
pub mod floor;
mod key;
mod map;
pub mod number;
pub mod python;
pub mod spell;
mod view;

use std::path::PathBuf;
use std::sync::Arc;

pub use access::count;
pub use ext::ValueExt;
pub use map::Map;
use smol_str::SmolStr;
pub use view::View;

pub use self::key::Key;
use crate::{Origin, OriginExt};

/// A config with no struct behind it: null, a boolean, a number, text, a list or a map.
///
/// It implements `Config`, so it loads and overrides as any
/// other config does. Each part remembers its [`Origin`], and a scalar keeps its
/// spelling, so `1.10` can still be [extracted](Self::extract) as text.
///
/// Two values are equal if they hold the same data and tags. Key order, spelling
/// and origins do not count, and NaN equals NaN. Cloning is cheap.
///
/// ```
/// use hyperconf::{Config, Format, Value};
///
/// let config = Value::from_text("model: {dims: [8, 16]}", Format::Yaml)?;
/// assert_eq!(config["model"]["dims"][1], 16);
/// assert!(config["no"]["such"][7].is_null());
/// assert_eq!(config.get("model.dims")?.extract::<Vec<u32>>()?, [8, 16]);
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone)]
pub struct Value {
    #[doc(hidden)]
    pub node: Node,
    #[doc(hidden)]
    pub origin: Origin,
    /// A custom YAML tag, with its `!`.
    #[doc(hidden)]
    pub tag: Option<Tag>,
}

/// A required value that nothing has given, for those who need a reference to one.
pub static NOT_GIVEN: Value = Value {
    node: Node::Unset,
    origin: Origin::DEFAULT,
    tag: None,
};

/// Half the size of `Arc<str>`. Every value has room for a tag, though few have one.
pub(crate) type Tag = Arc<String>;

#[derive(Clone)]
pub enum Node {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// Text that had quotes, or came from a Rust string.
    Text(SmolStr),
    /// An unquoted scalar. The field's type decides how it is read.
    Plain(SmolStr),
    /// A name that a Python file imported, such as `AMP_TYPE.TORCH`. It counts as text, and its
    /// last part can name an enum's variant.
    Name(SmolStr),
    // Shared, so that a YAML alias costs nothing until it is merged.
    List(Arc<Vec<Value>>),
    Map(Arc<Map>),
    /// Only a `Secret` field can read what is inside. All else sees the mask.
    Secret(Box<Value>),
    /// A required value that no layer has given.
    Unset,
    /// Holds the place of a value with references, until they are resolved.
    Waiting(usize),
    /// A path that is not Unicode. It survives overrides, but cannot be written.
    RawPath(PathBuf),
    /// Why a value could not be encoded.
    Unwritable(String),
}

/// As `SmolStr::new`, but inlined, which spares a reader two copies of each short text.
#[inline(always)]
#[cfg(any(feature = "yaml", feature = "json"))]
pub(crate) fn compact(text: &str) -> SmolStr {
    if text.len() <= SmolStr::INLINE_CAP {
        SmolStr::new_inline(text)
    } else {
        SmolStr::new(text)
    }
}

/// How a required value is spelled while it has none.
pub const UNSET: &str = "???";

impl Value {
    pub(crate) fn unwritable(reason: impl Into<String>) -> Self {
        Self::from_code(Node::Unwritable(reason.into()))
    }

    pub(crate) fn clash() -> Self {
        Self::unwritable("two values have this key")
    }

    /// Its items; none if it is not a list.
    /// Makes text of an unquoted `no`, `on` or `None`, as serde's formats read it. A `bool` still takes the first two.
    pub(crate) fn keep_word_as_text(&mut self) {
        if let Node::Plain(word) = &self.node
            && ["yes", "no", "on", "off", "none"]
                .iter()
                .any(|other| word.eq_ignore_ascii_case(other))
        {
            self.node = Node::Text(word.clone());
        }
    }

    /// Its entries, for a map that it shares with other keys. Serde writes a variant with no fields there as `name: null`.
    pub(crate) fn into_flattened(self) -> Map {
        match self.spelling() {
            Some(name) => Map::of(name, Self::new(Node::Null, self.origin.clone())),
            None => self.into_entries(),
        }
    }

    pub(crate) fn into_items(self) -> Vec<Self> {
        match self.node {
            Node::List(items) => Arc::unwrap_or_clone(items),
            _ => Vec::new(),
        }
    }
}

/// The empty map: a config with no settings.
impl Default for Value {
    fn default() -> Self {
        Self::map(Map::default(), Origin::DEFAULT)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (&self.node, &other.node) {
            (Node::Secret(a), Node::Secret(b)) => a == b,
            (Node::RawPath(a), Node::RawPath(b)) => a == b,
            _ => self.tag == other.tag && self.view() == other.view(),
        }
    }
}

impl Eq for Value {}
