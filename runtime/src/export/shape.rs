//! Which part of a schema each part of an encoded config belongs to.

use hyperconf_core::{Enum, Field, Record, Role, Schema, Value, ValueExt};

/// What the schema says of one value.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub schema: &'static Schema,
    pub is_volatile: bool,
    pub is_input: bool,
    pub is_frozen: bool,
    pub is_computed: bool,
    /// Whether it is a struct's `_version_`.
    pub is_version: bool,
    pub is_in_serde_field: bool,
    pub field: Option<&'static Field>,
}

impl Shape {
    pub fn of(schema: &'static Schema) -> Self {
        let wrapped = match schema {
            Schema::Record(record) => record.wrapped(),
            _ => None,
        };
        let is_foreign = &mut |inner: &Schema| matches!(inner, Schema::Record(record) if record.name == "Foreign");
        let mut shape = Self {
            schema,
            is_volatile: false,
            is_input: false,
            is_frozen: false,
            is_computed: false,
            is_version: false,
            is_in_serde_field: matches!(schema.core(), Schema::Opaque)
                && !schema.reaches(is_foreign),
            field: None,
        };
        if let Some(inner) = wrapped.map(Self::of_field) {
            (shape.is_volatile, shape.is_input, shape.is_frozen) =
                (inner.is_volatile, inner.is_input, inner.is_frozen);
        }
        shape
    }

    fn of_field(field: &'static Field) -> Self {
        Self {
            field: Some(field),
            is_computed: field.role == Role::Computed,
            ..Self::of(field.schema).marked_as(field)
        }
    }

    fn marked_as(mut self, field: &Field) -> Self {
        self.is_volatile |= field.volatile;
        self.is_input |= field.input;
        self.is_frozen |= field.frozen;
        self
    }

    /// The shape of the entry under `key`, where this is the shape of `map`.
    pub fn entry(self, map: &Value, key: &str) -> Self {
        let found = match self.schema.core() {
            Schema::Map { value, .. } => Some(Self::of(value())),
            Schema::Record(record) => Self::in_section(record, key),
            Schema::Enum(it) if Some(key) != it.written_tag() => Self::in_enum(it, map, key),
            _ => None,
        };
        found.unwrap_or(self.untyped_part())
    }

    fn untyped_part(self) -> Self {
        Self {
            is_in_serde_field: self.is_in_serde_field,
            ..Self::of(&Schema::Any)
        }
    }

    fn in_enum(enumeration: &Enum, map: &Value, key: &str) -> Option<Self> {
        let variant = enumeration.variant_of(map)?;
        match enumeration.contents_key(variant) {
            Some(_) => Some(Self::of(&variant.contents)),
            None => Self::in_section(variant.section()?, key),
        }
    }

    fn in_section(record: &'static Record, key: &str) -> Option<Self> {
        if record.is_version_key(key) {
            return Some(Self {
                is_version: true,
                ..Self::of(&Schema::Any)
            });
        }
        let is_extra = record.field(key).is_none();
        record.fields.iter().find_map(|field| {
            let shape = match field.flattened() {
                Some(section) if is_extra || section.field(key).is_some() => {
                    Self::in_section(section, key)?
                }
                None if is_extra && field.role == Role::Extra => Self::of(record.extra_values()?),
                None if field.has_key() && field.key == key => Self::of_field(field),
                _ => return None,
            };
            Some(shape.marked_as(field))
        })
    }

    /// The shape of the item at `index`, where this is the shape of a list.
    pub fn item(self, index: usize) -> Self {
        match self.schema.core() {
            Schema::Record(it) if index < it.fields.len() => Self::of_field(&it.fields[index]),
            _ => self
                .schema
                .item(index)
                .map_or(self.untyped_part(), Self::of),
        }
    }

    /// `value` without the parts that `drops` picks. In a list, null keeps their place.
    pub fn without(self, value: &Value, drops: fn(Self, &Value) -> bool) -> Value {
        let kept =
            |shape: Self, part: &Value| (!drops(shape, part)).then(|| shape.without(part, drops));
        let mut result = value.clone();
        if let Some(items) = result.as_list_mut() {
            for (index, item) in items.iter_mut().enumerate() {
                *item = kept(self.item(index), item).into();
            }
        } else if let Some(entries) = result.as_map_mut() {
            for (key, part) in std::mem::take(entries) {
                if let Some(part) = kept(self.entry(value, key.as_str()), &part) {
                    entries.push(key, part);
                }
            }
        }
        result
    }
}

/// An encoded config with only its settings: a struct's version is none.
pub(super) fn without_versions(schema: &'static Schema, config: Value) -> Value {
    match schema.evolves() {
        true => Shape::of(schema).without(&config, |shape, _| shape.is_version),
        false => config,
    }
}

/// An encoded config without its `volatile` fields.
#[cfg(feature = "run")]
pub(crate) fn without_volatile(schema: &'static Schema, config: &Value) -> Value {
    Shape::of(schema).without(config, |shape, _| shape.is_volatile)
}

/// An encoded config without its `frozen` fields.
#[cfg(feature = "run")]
pub(crate) fn without_frozen(schema: &'static Schema, config: &Value) -> Value {
    Shape::of(schema).without(config, |shape, _| shape.is_frozen)
}
