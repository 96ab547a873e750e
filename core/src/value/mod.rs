//! The tree that every config passes through, which is also the untyped config.

mod access;
mod convert;
pub mod credentials;
pub mod duration;
mod edit;
pub mod floor;
mod key;
mod map;
pub mod number;
pub mod python;
pub mod spell;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use access::count;
pub use map::Map;
use smol_str::SmolStr;
pub use view::View;

pub use self::key::Key;
use crate::origin::MASK;
use crate::{Origin, Problem, ProblemKind, Trail};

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

#[doc(hidden)]
impl Value {
    pub const fn new(node: Node, origin: Origin) -> Self {
        Self {
            node,
            origin,
            tag: None,
        }
    }

    pub const fn from_code(node: Node) -> Self {
        Self::new(node, Origin::CODE)
    }

    pub fn list(items: Vec<Self>, origin: Origin) -> Self {
        Self::new(Node::List(Arc::new(items)), origin)
    }

    pub fn map(entries: Map, origin: Origin) -> Self {
        Self::new(Node::Map(Arc::new(entries)), origin)
    }

    pub fn plain(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self::new(Node::Plain(text.into()), origin)
    }

    pub fn text(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self::new(Node::Text(text.into()), origin)
    }

    pub fn from_path(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => text.into(),
            None => Self::from_code(Node::RawPath(path.to_owned())),
        }
    }

    pub(crate) fn unwritable(reason: impl Into<String>) -> Self {
        Self::from_code(Node::Unwritable(reason.into()))
    }

    pub(crate) fn clash() -> Self {
        Self::unwritable("two values have this key")
    }

    pub fn into_secret(self) -> Self {
        let origin = self.origin.clone();
        Self::new(Node::Secret(Box::new(self)), origin)
    }

    pub fn view(&self) -> View<'_> {
        match &self.node {
            Node::Null => View::Null,
            Node::Bool(flag) => View::Bool(*flag),
            Node::Integer(number) => View::Integer((*number).into()),
            Node::Float(number) => View::Float(*number),
            Node::Text(text) | Node::Name(text) => View::Text(text),
            Node::Plain(text) => View::of_plain(text),
            Node::List(items) => View::List(items),
            Node::Map(entries) => View::Map(entries),
            Node::Secret(_) => View::Text(MASK),
            Node::Waiting(_) => View::Text("${...}"),
            Node::Unset | Node::RawPath(_) | Node::Unwritable(_) => View::Text(UNSET),
        }
    }

    /// The scalar as it was written, without its quotes.
    pub fn spelling(&self) -> Option<&str> {
        match &self.node {
            Node::Text(text) | Node::Plain(text) | Node::Name(text) => Some(text),
            _ => None,
        }
    }

    /// Whether it is the empty value of a bare `key:`.
    pub fn is_blank(&self) -> bool {
        matches!(&self.node, Node::Plain(text) if text.is_empty()) && self.tag.is_none()
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.node {
            Node::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.node {
            Node::Map(entries) => Some(Arc::make_mut(entries)),
            _ => None,
        }
    }

    /// Its entries; none if it is not a map.
    #[doc(hidden)]
    pub fn pairs(&self) -> &[(Key, Self)] {
        self.as_map().map_or(&[], Map::as_slice)
    }

    /// Its items; none if it is not a list.
    #[doc(hidden)]
    pub fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    /// Takes a key out, if this is a map that has it.
    #[doc(hidden)]
    pub fn take_key(&mut self, key: &str) -> Option<Self> {
        self.as_map()?.get(key)?;
        self.as_map_mut()?.remove(key)
    }

    #[doc(hidden)]
    pub fn is_map(&self) -> bool {
        matches!(self.node, Node::Map(_))
    }

    /// Whether it is a required value that no layer has given.
    #[doc(hidden)]
    pub fn is_unset(&self) -> bool {
        matches!(self.node, Node::Unset)
    }

    /// Its entries; none if it is not a map.
    pub fn into_entries(self) -> Map {
        match self.node {
            Node::Map(entries) => Arc::unwrap_or_clone(entries),
            _ => Map::default(),
        }
    }

    /// Its items; none if it is not a list.
    pub fn into_items(self) -> Vec<Self> {
        match self.node {
            Node::List(items) => Arc::unwrap_or_clone(items),
            _ => Vec::new(),
        }
    }

    /// The value behind the mask, if it is a secret.
    pub fn revealed(&self) -> &Self {
        match &self.node {
            Node::Secret(inner) => inner,
            _ => self,
        }
    }

    /// Takes the mask off each secret in it.
    pub fn reveal(&mut self) {
        while self.is_secret() {
            *self = self.revealed().clone();
        }
        self.each_child(&mut Self::reveal);
    }

    /// Replaces each secret and each credential with the text of the mask, so that it cannot be revealed.
    pub fn masked(mut self) -> Self {
        self.mask();
        self.without_credentials().unwrap_or(self)
    }

    fn mask(&mut self) {
        match self.node {
            Node::Secret(_) => self.node = Node::Text(MASK.into()),
            _ => self.each_child(&mut Self::mask),
        }
    }

    /// Whether a field would read both alike, as `1` and `1.0`, or `1.10` with quotes and without.
    pub fn means_the_same(&self, other: &Self) -> bool {
        self == other
            || self
                .view()
                .compare_numbers(other.view())
                .is_some_and(|order| order.is_eq())
            || (self.spelling().is_some() && self.spelling() == other.spelling())
    }

    pub fn is_secret(&self) -> bool {
        matches!(self.node, Node::Secret(_))
    }

    /// Gives it, and all that it holds, one origin.
    pub fn with_origin(mut self, origin: &Origin) -> Self {
        self.set_origin(origin);
        self
    }

    fn set_origin(&mut self, origin: &Origin) {
        self.origin = origin.clone();
        self.each_child(&mut |child| child.set_origin(origin));
    }

    /// Calls `visit` on a list's items, a map's values, or what a secret hides.
    #[doc(hidden)]
    pub fn each_child(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        match &mut self.node {
            Node::List(items) => Arc::make_mut(items).iter_mut().for_each(visit),
            Node::Map(entries) => Arc::make_mut(entries).values_mut().for_each(visit),
            Node::Secret(inner) => visit(inner),
            _ => {}
        }
    }

    /// Whether `test` holds for it or for anything in it. Secrets are not opened.
    #[doc(hidden)]
    pub fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || self.items().iter().any(|item| item.any(test))
            || self.pairs().iter().any(|(_, value)| value.any(test))
    }

    /// Visits it and all that it holds, parents first. Secrets stay closed.
    pub fn walk(&self, at: &Trail<'_>, visit: &mut dyn FnMut(&Self, &Trail<'_>)) {
        visit(self, at);
        for (index, item) in self.items().iter().enumerate() {
            item.walk(&at.index(index), visit);
        }
        for (key, value) in self.pairs() {
            value.walk(&at.key(key.as_str()), visit);
        }
    }

    /// One problem for each part that no format can write.
    pub fn unwritable_parts(&self) -> Vec<Problem> {
        let mut problems = Vec::new();
        self.walk(&Trail::ROOT, &mut |value, at| {
            let reason = match &value.node {
                Node::RawPath(_) => "the path is not valid Unicode",
                Node::Unwritable(reason) => reason,
                _ => return,
            };
            let problem = Problem::about(ProblemKind::Unwritable, at.path(), "cannot be written");
            problems.push(problem.note(reason));
        });
        problems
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
