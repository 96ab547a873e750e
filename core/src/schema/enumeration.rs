//! Enums, and finding their variants by name. `layout` knows how they are written.

use super::{Convention, Record, Rule, Schema};
use crate::{Node, Value, ValueExt, suggest};

pub struct Enum {
    /// The Rust name.
    pub name: &'static str,
    pub doc: &'static str,
    pub layout: EnumLayout,
    /// The key that names the variant.
    pub tag: &'static str,
    pub variants: &'static [Variant],
    pub default: Option<usize>,
    pub rules: &'static [Rule],
    pub has_finalize: bool,
    pub convention: Convention,
    /// The variant that a file's unknown name stands for, by `#[serde(other)]`.
    pub other: Option<usize>,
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

    /// Its key, then its aliases.
    pub fn spellings(&self) -> Vec<&'static str> {
        [&[self.key], self.aliases].concat()
    }

    /// The record of its named fields, which may be those of a struct that it wraps.
    pub fn section(&'static self) -> Option<&'static Record> {
        self.record().section()
    }

    /// Whether one of its fields has this key.
    pub fn has_field(&'static self, key: &str) -> bool {
        self.section().is_some_and(|it| it.field(key).is_some())
    }

    pub fn is_unit(&self) -> bool {
        self.record().fields.is_empty()
    }
}

/// Only the `layout` module looks at this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EnumLayout {
    /// `relu`: no variant has fields.
    Names,
    /// `{type: sgd, momentum: 0.9}`
    Tagged,
    /// `{type: sgd, sgd: {momentum: 0.9}}`
    OneOf,
    /// As `Tagged`, but a map or an enum inside a variant also stands beside the tag, as under `#[serde(tag)]`.
    Internal,
    /// `{type: sgd, content: {momentum: 0.9}}`, with this key for the contents.
    Adjacent(&'static str),
    /// `{sgd: {momentum: 0.9}}`, or `relu` for a variant with no fields.
    External,
    /// `{momentum: 0.9}`
    Untagged,
}

impl Enum {
    /// The variant that `name` spells exactly.
    pub fn find_exactly(&self, name: &str) -> Option<usize> {
        let is_named = |variant: &Variant| variant.key == name || variant.aliases.contains(&name);
        self.variants.iter().position(is_named)
    }

    /// The variant with this name. Failing that, the only one that matches without regard to
    /// letter case, `-` and `_`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| {
            let (name, mut found) = (suggest::fold(name), None);
            for (index, variant) in self.variants.iter().enumerate() {
                let is_alike = |it: &&str| suggest::fold(it) == name;
                if variant.spellings().iter().any(is_alike) && found.replace(index).is_some() {
                    return None;
                }
            }
            found
        })
    }

    /// The variant that a value names. Of a name that Python imported, the last part is enough.
    pub(crate) fn named_by(&self, name: &Value) -> Option<usize> {
        self.find(name.spelling()?).or_else(|| match &name.node {
            Node::Name(path) => self.find(path.rsplit('.').next()?),
            _ => None,
        })
    }

    pub fn keys(&self) -> Vec<&'static str> {
        self.keys_where(&|_| true)
    }

    /// The keys of the variants that pass `test`.
    pub fn keys_where(&self, test: &dyn Fn(&'static Variant) -> bool) -> Vec<&'static str> {
        let mut keys = Vec::new();
        for variant in self.variants {
            if test(variant) {
                keys.push(variant.key);
            }
        }
        keys
    }

    pub fn holds_secret(&self) -> bool {
        self.variants.iter().any(|it| it.contents.holds_secret())
    }

    pub fn holds_deferred(&self) -> bool {
        self.variants
            .iter()
            .any(|it| it.contents.reaches(&mut Schema::is_deferred))
    }
}
