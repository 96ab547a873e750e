//! The keys of maps.

use smol_str::SmolStr;

use super::{Node, Value};
use crate::{Origin, OriginExt, Segment};

/// A map's key. Keys are the same if their text is, so JSON's `"1"` is YAML's `1`.
#[derive(Clone)]
pub struct Key {
    pub text: SmolStr,
    /// Whether it had no quotes, and so may be a number.
    pub plain: bool,
    /// Whether it was written `[0]` in a path, and so stands for a list's item.
    pub is_position: bool,
    pub origin: Origin,
}

impl Key {
    #[inline]
    pub fn text(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self {
            text: text.into(),
            plain: false,
            is_position: false,
            origin,
        }
    }

    #[inline]
    pub(crate) fn of_field(text: &'static str) -> Self {
        Self::text(SmolStr::new_static(text), Origin::CODE)
    }

    #[inline]
    pub fn plain(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self {
            plain: true,
            ..Self::text(text, origin)
        }
    }

    pub fn of_segment(segment: Segment, origin: Origin) -> Self {
        Self {
            is_position: matches!(segment, Segment::Index(_)),
            ..Self::plain(segment.into_key(), origin)
        }
    }

    /// Turns a scalar into a key.
    pub fn from_value(value: Value) -> Option<Self> {
        match value.node {
            Node::Text(text) | Node::Name(text) => Some(Self::text(text, value.origin)),
            Node::Plain(text) => Some(Self::plain(text, value.origin)),
            Node::Null | Node::Bool(_) | Node::Integer(_) | Node::Float(_) => {
                Some(Self::plain(value.to_string(), value.origin))
            }
            _ => None,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn is(&self, text: &str) -> bool {
        // Most keys differ in length, and a merged key points at the same text as the schema.
        self.text.len() == text.len()
            && (std::ptr::eq(self.as_str(), text) || self.as_str() == text)
    }
}
