//! Finding the schema of a part, by its key, its position or its Rust name.

use super::{Field, Schema};
use crate::Segment;

impl Schema {
    /// The keys that it declares, in any variant, with what is under each.
    pub fn children(&'static self) -> Vec<(&'static str, &'static Self)> {
        match (self.core(), self.core().section()) {
            (Self::Enum(enumeration), _) => enumeration.children(),
            (_, Some(section)) => section.children(),
            _ => Vec::new(),
        }
    }

    /// The keys that it declares, in any variant.
    pub fn keys(&'static self) -> Vec<&'static str> {
        let mut keys = Vec::new();
        for &(key, _) in &self.children() {
            keys.push(key);
        }
        keys
    }

    /// The field that has `key`, in a struct or in each of an enum's variants, and any serde field that it wraps.
    pub fn fields_called(&'static self, key: &str) -> Vec<&'static Field> {
        let mut fields = Vec::from_iter(self.core().section().and_then(|it| it.field(key)));
        for variant in self.as_enum().map_or(&[][..], |it| it.variants) {
            fields.extend(variant.section().and_then(|it| it.field(key)));
        }
        let wrapped = Vec::from_iter(fields.iter().filter_map(|it| it.schema.serde_field()));
        [fields, wrapped].concat()
    }

    /// The serde field that it only wraps, as a `Foreign` does.
    pub fn serde_field(&'static self) -> Option<&'static Field> {
        let mut schema = self;
        // Bounded, because `struct List(Option<Box<List>>)` wraps itself for ever.
        for _ in 0..8 {
            schema = match schema {
                Self::Optional(inner) | Self::Secret(inner) => inner,
                Self::Boxed(inner) => inner(),
                Self::Record(record) => match record.wrapped()? {
                    field if field.serde.is_some() => return Some(field),
                    field => field.schema,
                },
                _ => break,
            };
        }
        None
    }

    /// The schema of the item at `index`, if this is a list or a tuple.
    pub fn item(&'static self, index: usize) -> Option<&'static Self> {
        match self.core() {
            Self::List(item) => Some(item()),
            Self::Tuple(items) => items.get(index).copied(),
            Self::Record(record) if record.section().is_none() => {
                Some(record.fields.get(index)?.schema)
            }
            _ => None,
        }
    }

    /// The schema that an argument's path leads to, in the first variant that has it. It may have old keys.
    pub fn at(&'static self, path: &[Segment]) -> Option<&'static Self> {
        let keys = Vec::from_iter(path.iter().cloned().map(Segment::into_key));
        let follow = |keys: &[String]| keys.iter().try_fold(self, |it, key| it.child(key));
        follow(&keys).or_else(|| match self.current_keys(&keys) {
            Ok(current) => follow(&current),
            // The merge refuses it, whatever its value.
            Err(_) => Some(&Self::Opaque),
        })
    }

    pub(super) fn child(&'static self, key: &str) -> Option<&'static Self> {
        let is_key = |(known, _): &&(&str, _)| *known == key || *known == key.replace('-', "_");
        match (self.core(), self.children().iter().find(is_key)) {
            (Self::Map { value, .. }, _) => Some(value()),
            (untyped @ (Self::Any | Self::Opaque), _) => Some(untyped),
            (_, Some((_, child))) => Some(child),
            (_, None) => self.item(key.parse().ok()?),
        }
    }

    /// Appends to `keys` the keys for Rust names such as `model.head.classes`. Gives the last field reached.
    pub(crate) fn locate(
        &'static self,
        names: &[&'static str],
        keys: &mut Vec<&'static str>,
    ) -> Option<&'static Field> {
        match (self, names) {
            (Self::Boxed(inner), _) => inner().locate(names, keys),
            (Self::Record(record), _) => record.locate(names, keys),
            (Self::Tuple(items), [position, rest @ ..]) => {
                let item = items.get(position.parse::<usize>().ok()?)?;
                keys.push(position);
                item.locate(rest, keys)
            }
            (Self::Opaque, _) => {
                keys.extend_from_slice(names);
                None
            }
            _ => None,
        }
    }
}
