//! Which part of a schema each part of an encoded config belongs to.

use hyperconf_core::schema::{Field, Layout, Record, Role, Schema};
use hyperconf_core::value::{Map, Node, Value};

/// What the schema says of one value.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub schema: &'static Schema,
    pub is_volatile: bool,
    pub is_computed: bool,
}

impl Shape {
    pub fn of(schema: &'static Schema) -> Self {
        let wrapped = match schema {
            Schema::Record(record) => record.wrapped(),
            _ => None,
        };
        Self {
            schema,
            is_volatile: wrapped.is_some_and(|field| Self::of_field(field).is_volatile),
            is_computed: false,
        }
    }

    fn of_field(field: &'static Field) -> Self {
        let mut shape = Self::of(field.schema);
        shape.is_volatile |= field.volatile;
        shape.is_computed = field.role == Role::Computed;
        shape
    }

    /// The shape of the entry under `key`, where this is the shape of `map`.
    pub fn entry(self, map: &Value, key: &str) -> Self {
        let found = match self.schema.core() {
            Schema::Map { value, .. } => Some(Self::of(value())),
            Schema::Record(record) => Self::in_section(record, key),
            Schema::Enum(it) if it.layout == Layout::Untagged => {
                let has_these_keys = |section: &&Record| {
                    let fields = section.keyed_fields();
                    let mut keys = map.entries().into_iter().flatten();
                    fields.iter().all(|field| map.child(field.key).is_some())
                        && (section.extra().is_some()
                            || keys.all(|(key, _)| section.field(key).is_some()))
                };
                let mut sections = it.variants.iter().filter_map(|it| it.record().section());
                sections
                    .find(has_these_keys)
                    .and_then(|section| Self::in_section(section, key))
            }
            Schema::Enum(it) if key != it.tag => {
                let chosen = map[it.tag].spelling().and_then(|name| it.find(name));
                chosen.map(|index| &it.variants[index]).and_then(|variant| {
                    match it.contents_key(variant) {
                        Some(_) => Some(Self::of(&variant.contents)),
                        None => Self::in_section(variant.record().section()?, key),
                    }
                })
            }
            _ => None,
        };
        found.unwrap_or(Self::of(&Schema::Any))
    }

    fn in_section(record: &'static Record, key: &str) -> Option<Self> {
        let is_extra = record.field(key).is_none();
        record.fields.iter().find_map(|field| {
            let mut shape = match field.flattened() {
                Some(section) if is_extra || section.field(key).is_some() => {
                    Self::in_section(section, key)?
                }
                None if is_extra && field.role == Role::Extra => Self::of(record.extra_values()?),
                None if field.has_key() && field.key == key => Self::of_field(field),
                _ => return None,
            };
            shape.is_volatile |= field.volatile;
            Some(shape)
        })
    }

    /// The shape of the item at `index`, where this is the shape of a list.
    pub fn item(self, index: usize) -> Self {
        let field = match self.schema.core() {
            Schema::Record(record) => record.fields.get(index),
            _ => None,
        };
        field.map_or_else(
            || Self::of(self.schema.item(index).unwrap_or(&Schema::Any)),
            Self::of_field,
        )
    }

    /// `value` without the parts that `drops` picks. In a list, null keeps their place.
    pub fn without(self, value: &Value, drops: fn(Self, &Value) -> bool) -> Value {
        let kept = |shape: Self, part| (!drops(shape, part)).then(|| shape.without(part, drops));
        let node = match &value.node {
            Node::List(items) => {
                let items = items.iter().enumerate();
                Value::from(
                    items
                        .map(|(index, item)| kept(self.item(index), item))
                        .collect::<Vec<_>>(),
                )
                .node
            }
            Node::Map(entries) => {
                let entries = entries.iter().filter_map(|(key, part)| {
                    Some((key.clone(), kept(self.entry(value, key.as_str()), part)?))
                });
                Node::Map(entries.collect::<Map>().into())
            }
            scalar => scalar.clone(),
        };
        Value {
            node,
            ..value.clone()
        }
    }
}
