//! Any serde format into a [`Value`].
//!
//! Where the schema has text, the format is asked for a string. Otherwise `serde_yaml` would
//! turn `1.10` into a float, and its spelling would be lost.

use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess,
};

use crate::{Key, Limits, Map, Node, Origin, OriginExt, ProblemExt, Schema, Value, ValueExt};

pub(super) const JSON_NUMBER: &str = "$serde_json::private::Number";
const TOML_DATE: &str = "$__toml_private_datetime";

pub fn read<'de, D: Deserializer<'de>>(
    schema: &'static Schema,
    deserializer: D,
) -> Result<Value, D::Error> {
    super::probe::answer::<D::Error>(schema)?;
    Seed { schema, depth: 0 }.deserialize(deserializer)
}

#[derive(Clone, Copy)]
struct Seed {
    schema: &'static Schema,
    depth: usize,
}

impl Seed {
    fn child<E: de::Error>(self, schema: Option<&'static Schema>) -> Result<Self, E> {
        let limit = Limits::default().nesting;
        if self.depth == limit {
            return Err(E::custom(
                crate::error::Problem::too_deep(limit, &Origin::CODE).message(),
            ));
        }
        Ok(Self {
            schema: schema.unwrap_or(&Schema::Any),
            depth: self.depth + 1,
        })
    }

    /// The schema under `key`. For an enum, the variants that are still possible must agree on it.
    fn entry(self, key: &str, earlier: &Map) -> Option<&'static Schema> {
        let is_text = |schema: &&'static Schema| matches!(schema.bare(), Schema::Text(_));
        match self.schema.core() {
            Schema::Map { value, .. } => Some(value()),
            Schema::Record(record) => record.schema_under(key),
            Schema::Enum(enumeration) => match &enumeration.schemas_under(key, earlier)[..] {
                [only] => Some(only),
                several => several
                    .first()
                    .copied()
                    .filter(|_| several.iter().all(is_text)),
            },
            _ => None,
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.schema.bare() {
            // If we ask for a type and the value has another, the format's error would quote the secret.
            Schema::Secret(inner) if !matches!(inner.bare(), Schema::Text(_)) => {
                deserializer.deserialize_any(self)
            }
            Schema::Text(_) | Schema::Secret(_) => deserializer.deserialize_string(self),
            Schema::Optional(_) => deserializer.deserialize_option(self),
            // Only when asked for a map does `serde_yaml` tell a bare `key:` from null.
            Schema::Map { .. } => deserializer.deserialize_map(self),
            schema if schema.section().is_some() => deserializer.deserialize_map(self),
            Schema::Integer(integer) if integer.bits == 128 && integer.signed => {
                deserializer.deserialize_i128(self)
            }
            Schema::Integer(integer) if integer.bits == 128 => deserializer.deserialize_u128(self),
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! scalars {
    ($($method:ident($scalar:ty))*) => {$(
        fn $method<E>(self, scalar: $scalar) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> de::Visitor<'de> for Seed {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.schema.core() {
            Schema::Text(_) => "text",
            Schema::Integer(_) => "an integer",
            Schema::Record(_) | Schema::Map { .. } => "a map",
            _ => "a setting",
        })
    }

    scalars! {
        visit_bool(bool) visit_i64(i64) visit_i128(i128) visit_u64(u64) visit_u128(u128)
        visit_f32(f32) visit_f64(f64) visit_str(&str) visit_string(String)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::from_code(Node::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        let Schema::Optional(schema) = self.schema.bare() else {
            return deserializer.deserialize_any(self);
        };
        let value = Self { schema, ..self }.deserialize(deserializer)?;
        // serde does not say whether `None` had quotes, so it means no value only where text is not allowed.
        let takes_no_text = matches!(
            schema.core(),
            Schema::Bool
                | Schema::Integer(_)
                | Schema::Float(_)
                | Schema::Notation(_)
                | Schema::List(_)
                | Schema::Tuple(_)
        );
        if takes_no_text && value.spelling() == Some("None") {
            return self.visit_unit();
        }
        Ok(value)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(
        self,
        deserializer: D,
    ) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) =
            access.next_element_seed(self.child(self.schema.item(items.len()))?)?
        {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = Map::default();
        let text_keys = match self.schema.core() {
            Schema::Map { key, .. } => {
                Some(*key).filter(|key| matches!(key.bare(), Schema::Text(_)))
            }
            _ => None,
        };
        while let Some(key) = access.next_key_seed(self.child(text_keys)?)? {
            let key = Key::from_value(key)
                .ok_or_else(|| de::Error::custom("a key must be text or a number"))?;
            let value = access.next_value_seed(self.child(self.entry(key.as_str(), &entries))?)?;
            match (key.as_str(), value.spelling()) {
                (JSON_NUMBER, Some(digits)) => {
                    return Ok(Value::plain(digits, Origin::CODE));
                }
                (TOML_DATE, Some(_)) => return Ok(value),
                (name, _) if entries.contains(name) => {
                    return Err(de::Error::custom(format!("`{name}` is set twice")));
                }
                _ => entries.insert(key, value),
            };
        }
        Ok(Value::map(entries, Origin::CODE))
    }

    /// `serde_yaml` passes a value with a custom tag as an enum.
    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Value, A::Error> {
        let (name, contents): (String, _) = access.variant()?;
        let schema = match self.schema.core() {
            Schema::Enum(enumeration) => enumeration
                .find(&name)
                .map(|index| &enumeration.variants[index].contents),
            _ => None,
        };
        let mut value = contents.newtype_variant_seed(self.child(schema)?)?;
        value.tag = Some(Value::spell_tag(&format!(
            "!{}",
            name.trim_start_matches('!')
        )));
        Ok(value)
    }
}
