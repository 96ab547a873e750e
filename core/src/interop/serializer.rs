//! Anything `Serialize` into a [`Value`].

use std::any::type_name;
use std::fmt;

use serde::ser::{self, Error as _, Serialize};

use crate::{Key, Map, Node, Origin, OriginExt, Value, ValueExt};

pub fn to_value<T: Serialize + ?Sized>(data: &T) -> Result<Value, Error> {
    data.serialize(ValueSerializer)
}

/// Encodes through `Serialize`.
pub fn encode_serialized<T: Serialize>(data: &T) -> Value {
    encode_with(&|to| data.serialize(to))
}

/// Encodes through the function of `serialize_with`.
pub fn encode_with(serialize: &dyn Fn(ValueSerializer) -> Result<Value, Error>) -> Value {
    serialize(ValueSerializer).unwrap_or_else(|error| Value::unwritable(error.0))
}

pub struct ValueSerializer;

/// The name of a newtype that holds a secret, in a tuple of one. Serde's `tag` and `flatten` would
/// drop the name, and they refuse a tuple.
pub(super) const SECRET: &str = "$hyperconf::Secret";

/// Why data cannot become a [`Value`].
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// Whether `S` writes to a [`Value`], which keeps secrets. Serde's adapters have its error type too.
pub(super) fn keeps_secrets<S: ser::Serializer>() -> bool {
    type_name::<S::Error>() == type_name::<Error>()
}

/// An enum's variant in serde's usual form: `{Variant: contents}`.
fn under(variant: Option<&'static str>, contents: Value) -> Value {
    match variant {
        Some(name) => Value::map(Map::of(name, contents), Origin::CODE),
        None => contents,
    }
}

macro_rules! scalars {
    ($($method:ident($scalar:ty))*) => {$(
        fn $method(self, scalar: $scalar) -> Result<Value, Error> {
            Ok(scalar.into())
        }
    )*};
}

impl ser::Serializer for ValueSerializer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Entries;
    type SerializeStruct = Entries;
    type SerializeStructVariant = Entries;

    scalars! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_f32(f32) serialize_f64(f64) serialize_bool(bool) serialize_str(&str)
    }

    fn serialize_char(self, c: char) -> Result<Value, Error> {
        Ok(c.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Value, Error> {
        Ok(bytes.to_vec().into())
    }

    fn serialize_none(self) -> Result<Value, Error> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Value, Error> {
        to_value(inner)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::from_code(Node::Null))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Value, Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<Value, Error> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        let value = to_value(inner)?;
        Ok(match value.items() {
            [secret] if name == SECRET => secret.clone().into_secret(),
            _ => value,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result<Value, Error> {
        Ok(under(Some(variant), to_value(inner)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Items, Error> {
        Ok(Items::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Items, Error> {
        Ok(Items {
            variant: Some(variant),
            ..Items::default()
        })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Entries, Error> {
        Ok(Entries::default())
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Entries, Error> {
        Ok(Entries {
            variant: Some(variant),
            ..Entries::default()
        })
    }
}

#[derive(Default)]
pub struct Items {
    variant: Option<&'static str>,
    items: Vec<Value>,
}

macro_rules! items {
    ($($kind:ident::$method:ident)*) => {$(
        impl ser::$kind for Items {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                self.items.push(to_value(item)?);
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                Ok(under(self.variant, self.items.into()))
            }
        }
    )*};
}
items! {
    SerializeSeq::serialize_element SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field SerializeTupleVariant::serialize_field
}

#[derive(Default)]
pub struct Entries {
    variant: Option<&'static str>,
    entries: Map,
    key: Option<Key>,
}

impl ser::SerializeMap for Entries {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.key = Key::from_value(to_value(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = self.key.take();
        let key = key.ok_or_else(|| Error::custom("a map's keys must be text or numbers"))?;
        if self.entries.contains(key.as_str()) {
            return Err(Error::custom(format!("`{}` is set twice", key.as_str())));
        }
        self.entries.insert(key, to_value(value)?);
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        // `serde_json` passes a number this way under its `arbitrary_precision` feature.
        match self
            .entries
            .get(super::visitor::JSON_NUMBER)
            .and_then(Value::spelling)
        {
            Some(digits) => Ok(Value::plain(digits, Origin::CODE)),
            None => Ok(under(self.variant, Value::map(self.entries, Origin::CODE))),
        }
    }
}

macro_rules! fields {
    ($($kind:ident)*) => {$(
        impl ser::$kind for Entries {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Error> {
                ser::SerializeMap::serialize_entry(self, key, value)
            }

            fn end(self) -> Result<Value, Error> {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}
fields!(SerializeStruct SerializeStructVariant);
