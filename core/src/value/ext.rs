//! Building, inspecting and walking values, for the other crates.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Key, Map, Node, UNSET, Value, View};
use crate::origin::credential::{self, Within};
use crate::origin::{MASK, without_credentials};
use crate::{KeyPath, Origin, OriginExt, Problem, ProblemExt, ProblemKind, Segment, Trail};

/// The longest spelling of a value that a message shows.
const BRIEF: usize = 80;

/// What hyperconf's own crates do with a [`Value`]. Users cannot name this trait.
#[doc(hidden)]
pub trait ValueExt: Sized {
    fn new(node: Node, origin: Origin) -> Self;
    fn from_code(node: Node) -> Self;
    fn list(items: Vec<Self>, origin: Origin) -> Self;
    fn map(entries: Map, origin: Origin) -> Self;
    fn plain(text: impl Into<SmolStr>, origin: Origin) -> Self;
    fn text(text: impl Into<SmolStr>, origin: Origin) -> Self;
    fn from_path(path: &Path) -> Self;
    fn into_secret(self) -> Self;
    fn view(&self) -> View<'_>;
    /// The scalar as it was written, without its quotes.
    fn spelling(&self) -> Option<&str>;
    /// The text of a scalar that could hold a credential. A PIN may have become a number.
    fn scalar_text(&self) -> Option<String>;
    /// Whether it is the empty value of a bare `key:`.
    fn is_blank(&self) -> bool;
    fn as_map(&self) -> Option<&Map>;
    fn as_map_mut(&mut self) -> Option<&mut Map>;
    /// Its entries; none if it is not a map.
    fn pairs(&self) -> &[(Key, Self)];
    /// Its items; none if it is not a list.
    fn items(&self) -> &[Self];
    /// Takes a key out, if this is a map that has it.
    fn take_key(&mut self, key: &str) -> Option<Self>;
    fn is_map(&self) -> bool;
    /// Whether it is a required value that no layer has given.
    fn is_unset(&self) -> bool;
    /// Its entries; none if it is not a map.
    fn into_entries(self) -> Map;
    /// The value behind the mask, if it is a secret.
    fn revealed(&self) -> &Self;
    /// Takes the mask off each secret in it.
    fn reveal(&mut self);
    /// Replaces each secret and each credential with the text of the mask, so that it cannot be revealed.
    fn masked(self) -> Self;
    /// Whether a field would read both alike, as `1` and `1.0`, or `1.10` with quotes and without.
    fn means_the_same(&self, other: &Self) -> bool;
    fn is_secret(&self) -> bool;
    /// Gives it, and all that it holds, one origin.
    fn with_origin(self, origin: &Origin) -> Self;
    /// Calls `visit` on a list's items, a map's values, or what a secret hides.
    fn each_child(&mut self, visit: &mut dyn FnMut(&mut Self));
    /// Whether `test` holds for it or for anything in it. Secrets are not opened.
    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool;
    /// Visits it and all that it holds, parents first. Secrets stay closed.
    fn walk(&self, at: &Trail<'_>, visit: &mut dyn FnMut(&Self, &Trail<'_>));
    /// One problem for each part that no format can write.
    fn unwritable_parts(&self) -> Vec<Problem>;
    /// The value that `keys` lead to.
    fn follow(&self, keys: &[String]) -> Result<&Self, Problem>;
    /// A map's value under `key`, or a list's item at that position.
    fn child(&self, key: &str) -> Option<&Self>;
    /// Follows `path` as far as it goes. Gives the value there, and whether the path was found.
    /// A path into a secret counts as found.
    fn nearest(&self, path: &[Segment]) -> (&Self, bool);
    /// The value at `path`, to be changed. Secrets are opened on the way.
    fn at_mut(&mut self, path: &[Segment]) -> Option<&mut Self>;
    /// A copy with the mask in the place of each credential. `None` if the process has read none.
    fn without_credentials(&self) -> Option<Self>;
    /// Its spelling, cut to fit on a line.
    fn brief(&self) -> String;
}

impl ValueExt for Value {
    fn new(node: Node, origin: Origin) -> Self {
        Self {
            node,
            origin,
            tag: None,
        }
    }

    fn from_code(node: Node) -> Self {
        Self::new(node, Origin::CODE)
    }

    fn list(items: Vec<Self>, origin: Origin) -> Self {
        Self::new(Node::List(Arc::new(items)), origin)
    }

    fn map(entries: Map, origin: Origin) -> Self {
        Self::new(Node::Map(Arc::new(entries)), origin)
    }

    fn plain(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self::new(Node::Plain(text.into()), origin)
    }

    fn text(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self::new(Node::Text(text.into()), origin)
    }

    fn from_path(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => text.into(),
            None => Self::from_code(Node::RawPath(path.to_owned())),
        }
    }

    fn into_secret(self) -> Self {
        let origin = self.origin.clone();
        Self::new(Node::Secret(Box::new(self)), origin)
    }

    fn view(&self) -> View<'_> {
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

    fn spelling(&self) -> Option<&str> {
        match &self.node {
            Node::Text(text) | Node::Plain(text) | Node::Name(text) => Some(text),
            _ => None,
        }
    }

    fn scalar_text(&self) -> Option<String> {
        match (self.spelling(), self.view()) {
            (Some(text), _) => Some(text.to_owned()),
            (None, View::Integer(whole)) => Some(whole.to_string()),
            _ => None,
        }
    }

    fn is_blank(&self) -> bool {
        matches!(&self.node, Node::Plain(text) if text.is_empty()) && self.tag.is_none()
    }

    fn as_map(&self) -> Option<&Map> {
        match &self.node {
            Node::Map(entries) => Some(entries),
            _ => None,
        }
    }

    fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.node {
            Node::Map(entries) => Some(Arc::make_mut(entries)),
            _ => None,
        }
    }

    fn pairs(&self) -> &[(Key, Self)] {
        self.as_map().map_or(&[], Map::as_slice)
    }

    fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    fn take_key(&mut self, key: &str) -> Option<Self> {
        self.as_map()?.get(key)?;
        self.as_map_mut()?.remove(key)
    }

    fn is_map(&self) -> bool {
        matches!(self.node, Node::Map(_))
    }

    fn is_unset(&self) -> bool {
        matches!(self.node, Node::Unset)
    }

    fn into_entries(self) -> Map {
        match self.node {
            Node::Map(entries) => Arc::unwrap_or_clone(entries),
            _ => Map::default(),
        }
    }

    fn revealed(&self) -> &Self {
        match &self.node {
            Node::Secret(inner) => inner,
            _ => self,
        }
    }

    fn reveal(&mut self) {
        while self.is_secret() {
            *self = self.revealed().clone();
        }
        self.each_child(&mut Self::reveal);
    }

    fn masked(mut self) -> Self {
        self.mask();
        self.without_credentials().unwrap_or(self)
    }

    fn means_the_same(&self, other: &Self) -> bool {
        self == other
            || self
                .view()
                .compare_numbers(other.view())
                .is_some_and(|order| order.is_eq())
            || (self.spelling().is_some() && self.spelling() == other.spelling())
    }

    fn is_secret(&self) -> bool {
        matches!(self.node, Node::Secret(_))
    }

    fn with_origin(mut self, origin: &Origin) -> Self {
        self.set_origin(origin);
        self
    }

    fn each_child(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        match &mut self.node {
            Node::List(items) => Arc::make_mut(items).iter_mut().for_each(visit),
            Node::Map(entries) => Arc::make_mut(entries).values_mut().for_each(visit),
            Node::Secret(inner) => visit(inner),
            _ => {}
        }
    }

    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || self.items().iter().any(|item| item.any(test))
            || self.pairs().iter().any(|(_, value)| value.any(test))
    }

    fn walk(&self, at: &Trail<'_>, visit: &mut dyn FnMut(&Self, &Trail<'_>)) {
        visit(self, at);
        for (index, item) in self.items().iter().enumerate() {
            item.walk(&at.index(index), visit);
        }
        for (key, value) in self.pairs() {
            value.walk(&at.key(key.as_str()), visit);
        }
    }

    fn unwritable_parts(&self) -> Vec<Problem> {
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

    fn follow(&self, keys: &[String]) -> Result<&Self, Problem> {
        let mut path = KeyPath::default();
        let mut value = self;
        for key in keys {
            let child = value.child(key).ok_or_else(|| value.lacks(key, &path))?;
            path.0.push(value.segment(key));
            value = child;
        }
        Ok(value)
    }

    fn child(&self, key: &str) -> Option<&Self> {
        match &self.node {
            Node::Map(entries) => entries.get(key),
            Node::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    fn nearest(&self, path: &[Segment]) -> (&Self, bool) {
        let mut value = self;
        for segment in path {
            let child = match segment {
                Segment::Key(key) => value.child(key),
                Segment::Index(index) if value.is_map() => value.child(&index.to_string()),
                Segment::Index(index) => value.items().get(*index),
            };
            match child {
                Some(child) => value = child,
                None => return (value, value.is_secret()),
            }
        }
        (value, true)
    }

    fn at_mut(&mut self, path: &[Segment]) -> Option<&mut Self> {
        if let Node::Secret(ref mut inner) = self.node {
            return inner.at_mut(path);
        }
        match path {
            [] => Some(self),
            [step, rest @ ..] => self.child_mut(step)?.at_mut(rest),
        }
    }

    fn without_credentials(&self) -> Option<Self> {
        credential::are_any().then(|| {
            let mut copy = self.clone();
            copy.mask_credentials(Within::Value);
            copy
        })
    }

    fn brief(&self) -> String {
        cut(self.to_string())
    }
}

impl Value {
    fn mask(&mut self) {
        match self.node {
            Node::Secret(_) => self.node = Node::Text(MASK.into()),
            _ => self.each_child(&mut Self::mask),
        }
    }

    fn mask_credentials(&mut self, within: Within<'_>) {
        if let Some(text) = self.scalar_text() {
            let masked = without_credentials(&text, within);
            if masked != text {
                self.node = Node::Text(masked.into());
            }
        } else if let Some(entries) = self.as_map_mut() {
            for (key, entry) in entries.iter_mut() {
                entry.mask_credentials(Within::Key(key.as_str()));
            }
        } else {
            self.each_child(&mut |item| item.mask_credentials(within));
        }
    }

    fn set_origin(&mut self, origin: &Origin) {
        self.origin = origin.clone();
        self.each_child(&mut |child| child.set_origin(origin));
    }
}

pub(super) fn cut(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(BRIEF) {
        text.replace_range(end.., "...");
    }
    text
}
