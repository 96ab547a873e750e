//! How an enum is written, in each [`EnumLayout`].
//!
//! No other module looks at an enum's layout. They ask the methods here, so a new layout
//! needs a case in the macro and one in each `match` below.

use super::{Convention, Enum, EnumLayout, Field, Record, Schema, TextType, Variant};
use crate::{Key, Map, Node, Origin, OriginExt, Value, ValueExt};

impl Enum {
    /// The key for the contents of a tagged variant that has no named fields.
    pub const VALUE: &str = "value";

    /// Whether its values say which variant they are. If not, each variant is tried in turn.
    pub fn names_its_variant(&self) -> bool {
        self.layout != EnumLayout::Untagged
    }

    /// The key that names the variant, if it is written as a map with such a key.
    pub fn written_tag(&self) -> Option<&'static str> {
        match self.layout {
            EnumLayout::Tagged
            | EnumLayout::OneOf
            | EnumLayout::Internal
            | EnumLayout::Adjacent(_) => Some(self.tag),
            EnumLayout::Names | EnumLayout::External | EnumLayout::Untagged => None,
        }
    }

    /// Whether a value may also hold settings for the variants that are not chosen.
    pub fn keeps_other_variants(&self) -> bool {
        self.layout == EnumLayout::OneOf
    }

    /// Whether a map's key is the name of its variant.
    pub fn is_named_by_key(&self) -> bool {
        self.layout == EnumLayout::External
    }

    /// The key that a variant's contents are nested under. `None` if they are not nested.
    pub fn contents_key(&self, variant: &'static Variant) -> Option<&'static str> {
        match self.layout {
            EnumLayout::OneOf => Some(variant.key),
            EnumLayout::Tagged => variant.section().is_none().then_some(Self::VALUE),
            EnumLayout::Adjacent(key) => (!variant.is_unit()).then_some(key),
            EnumLayout::External => (!variant.is_unit()).then_some(variant.key),
            EnumLayout::Names | EnumLayout::Internal | EnumLayout::Untagged => None,
        }
    }

    /// Whether each of its values is only a name.
    pub fn is_only_names(&self) -> bool {
        self.names_its_variant()
            && self.written_tag().is_none()
            && self.variants.iter().all(Variant::is_unit)
    }

    /// Whether `variant` is chosen by writing its name.
    pub fn is_chosen_by_name(&self, variant: &Variant) -> bool {
        self.names_its_variant() || (variant.is_unit() && self.convention != Convention::Serde)
    }

    /// The part of `value` that names its variant: its tag or its key, or else all of it.
    pub fn name_in(&self, value: &Value) -> Value {
        match value.pairs() {
            [(key, _)] if self.is_named_by_key() => Value::text(key.as_str(), value.origin.clone()),
            _ => value.child(self.tag).unwrap_or(value).clone(),
        }
    }

    /// The variant that an encoded value has. If untagged, the first one with exactly its keys.
    pub fn variant_of(&self, value: &Value) -> Option<&'static Variant> {
        if self.names_its_variant() {
            return self
                .variants
                .get(self.find(self.name_in(value).spelling()?)?);
        }
        let has_these_keys = |section: &Record| {
            let is_known = |(key, _): &(Key, _)| {
                section.field(key.as_str()).is_some() || section.is_version_key(key.as_str())
            };
            let is_there = |field: &&Field| value.child(field.key).is_some();
            section.keyed_fields().iter().all(is_there)
                && (section.extra().is_some() || value.pairs().iter().all(is_known))
        };
        let mut variants = self.variants.iter();
        variants.find(|variant| variant.section().is_some_and(has_these_keys))
    }

    /// The contents of `variant` in `value`, without the tag.
    pub fn contents(&self, variant: &'static Variant, value: &Value) -> Value {
        if let Some(key) = self.contents_key(variant) {
            return value[key].clone();
        }
        let mut contents = value.clone();
        if let Some(tag) = self.written_tag() {
            contents.take_key(tag);
        }
        contents
    }

    /// The value that has `variant` with these `contents`.
    pub fn join(&self, variant: &'static Variant, contents: Value) -> Value {
        let entries = match self.contents_key(variant) {
            _ if !self.is_chosen_by_name(variant) && variant.is_unit() => {
                return Value::from_code(Node::Null);
            }
            _ if variant.is_unit() => Map::default(),
            Some(key) => Map::of(key, contents),
            None if matches!(contents.node, Node::Unwritable(_)) => return contents,
            None if self.names_its_variant() => contents.into_flattened(),
            None => return contents,
        };
        self.with_name(variant.key.into(), entries, Origin::CODE)
    }

    /// The value that has a variant's `name`, and these `entries` beside it.
    pub fn with_name(&self, name: Value, entries: Map, origin: Origin) -> Value {
        let Some(tag) = self.written_tag() else {
            let has_key = self.is_named_by_key() && !entries.is_empty();
            return if has_key {
                Value::map(entries, origin)
            } else {
                name
            };
        };
        let mut map = Map::of(tag, name);
        for (key, value) in entries {
            map.insert_once(key, value);
        }
        Value::map(map, origin)
    }

    /// The keys that its values can have, in any variant, with the schema under each.
    pub(super) fn children(&self) -> Vec<(&'static str, &'static Schema)> {
        let text = &Schema::Text(TextType::String);
        let mut children = Vec::from_iter(self.written_tag().map(|tag| (tag, text)));
        for variant in self.variants {
            match (self.contents_key(variant), variant.section()) {
                (Some(key), _) => children.push((key, &variant.contents)),
                (None, Some(section)) => children.append(&mut section.children()),
                (None, None) if self.names_its_variant() => {
                    children.append(&mut variant.contents.children())
                }
                (None, None) => {}
            }
        }
        children
    }

    /// The schemas that the value under `key` can have, given the `earlier` entries of its map.
    pub(crate) fn schemas_under(&self, key: &str, earlier: &Map) -> Vec<&'static Schema> {
        if self.keeps_other_variants() || self.is_named_by_key() {
            return Vec::from_iter(self.find(key).map(|index| &self.variants[index].contents));
        }
        let name = self.written_tag().and_then(|tag| earlier.get(tag));
        let variants = match name.and_then(|name| self.find(name.spelling()?)) {
            Some(chosen) => &self.variants[chosen..=chosen],
            None => self.variants,
        };
        let under = |variant: &'static Variant| match variant.section() {
            Some(section) if self.contents_key(variant).is_none() => section.schema_under(key),
            _ => (self.contents_key(variant) == Some(key)).then_some(&variant.contents),
        };
        variants.iter().filter_map(under).collect()
    }
}

impl Schema {
    /// The key that names its variant, if it is an enum that is written with one.
    pub fn tag(&'static self) -> Option<&'static str> {
        self.as_enum()?.written_tag()
    }

    /// Whether its values are merged as they are written, with no fields to guide the merge.
    pub fn is_untyped(&self) -> bool {
        match self {
            Self::Enum(enumeration) => !enumeration.names_its_variant(),
            _ => matches!(self, Self::Any | Self::Opaque),
        }
    }
}
