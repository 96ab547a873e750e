//! Finding the schema of a part, by its key, its position or its Rust name.

use super::{Field, Layout, Schema, TextType};
use crate::key::Segment;

impl Schema {
    /// The keys that it declares, in any variant, with what is under each.
    pub fn children(&'static self) -> Vec<(&'static str, &'static Self)> {
        let of_section = |schema: &'static Self| {
            let fields = schema
                .section()
                .map(|it| it.keyed_fields())
                .unwrap_or_default();
            fields
                .into_iter()
                .flat_map(|field| field.spellings().map(|key| (key, field.schema)))
        };
        let Self::Enum(enumeration) = self.core() else {
            return of_section(self.core()).collect();
        };
        let mut children = Vec::new();
        if matches!(enumeration.layout, Layout::Tagged | Layout::OneOf) {
            children.push((enumeration.tag, &Self::Text(TextType::String)));
        }
        for variant in enumeration.variants {
            match enumeration.contents_key(variant) {
                Some(key) => children.push((key, &variant.contents)),
                None => children.extend(of_section(&variant.contents)),
            }
        }
        children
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

    /// The schema that an argument's path leads to, in the first variant that has it.
    pub fn at(&'static self, path: &[Segment]) -> Option<&'static Self> {
        path.iter()
            .cloned()
            .map(Segment::into_key)
            .try_fold(self, |schema, key| match schema.core() {
                Self::Map { value, .. } => Some(value()),
                free @ (Self::Any | Self::Opaque) => Some(free),
                _ => {
                    let mut children = schema.children().into_iter();
                    let child = children
                        .find(|(known, _)| *known == key || *known == key.replace('-', "_"));
                    child
                        .map(|(_, child)| child)
                        .or_else(|| schema.item(key.parse().ok()?))
                }
            })
    }

    /// Turns the Rust names in `model.head.classes` into keys, for as long as they
    /// name fields, and gives the last field so named.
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
                keys.extend(names);
                None
            }
            _ => None,
        }
    }
}
