//! Enums.

use super::{Record, Rule, Schema};
use crate::error::suggest;
use crate::value::{Node, Value};

pub struct Enum {
    /// The Rust name.
    pub name: &'static str,
    pub doc: &'static str,
    pub layout: Layout,
    /// The key that names the variant.
    pub tag: &'static str,
    pub variants: &'static [Variant],
    pub default: Option<usize>,
    pub rules: &'static [Rule],
    pub has_finalize: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// `relu`: no variant has fields.
    Names,
    /// `{type: sgd, momentum: 0.9}`
    Tagged,
    /// `{type: sgd, sgd: {momentum: 0.9}}`
    OneOf,
    /// `{momentum: 0.9}`
    Untagged,
}

pub struct Variant {
    pub key: &'static str,
    pub aliases: &'static [&'static str],
    /// Always a record.
    pub contents: Schema,
}

impl Variant {
    #[inline]
    pub const fn record(&self) -> &Record {
        match &self.contents {
            Schema::Record(record) => record,
            _ => &Record::EMPTY,
        }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.key).chain(self.aliases.iter().copied())
    }

    pub fn is_unit(&self) -> bool {
        self.record().fields.is_empty()
    }
}

impl Enum {
    /// The key under which a tagged variant keeps contents that have no keys of their own.
    pub const VALUE: &str = "value";

    /// The variant that `name` spells exactly.
    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        let spelled = |variant: &Variant| variant.spellings().any(|it| it == name);
        self.variants.iter().position(spelled)
    }

    /// The variant that `name` spells, or the only one that it spells but for
    /// letter case, `-` and `_`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| {
            let name = suggest::fold(name);
            let mut matches = (0..self.variants.len()).filter(|&index| {
                let mut spellings = self.variants[index].spellings();
                spellings.any(|spelling| suggest::fold(spelling) == name)
            });
            matches.next().filter(|_| matches.next().is_none())
        })
    }

    /// The variant that a value names. A name that Python imported may do so by its last part.
    pub(crate) fn named_by(&self, name: &Value) -> Option<usize> {
        self.find(name.spelling()?).or_else(|| match &name.node {
            Node::Name(path) => self.find(path.rsplit('.').next()?),
            _ => None,
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.variants.iter().map(|variant| variant.key)
    }

    /// The key that a variant's contents stand under, unless they stand beside the tag.
    pub fn contents_key(&self, variant: &'static Variant) -> Option<&'static str> {
        match self.layout {
            Layout::OneOf => Some(variant.key),
            Layout::Tagged if variant.record().section().is_none() => Some(Self::VALUE),
            _ => None,
        }
    }
}
