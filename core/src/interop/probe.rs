//! Finds the keys and the secrets in a serde type, which has no schema to show them.
//!
//! The type is deserialized again and again from a [`Probe`], which has no data. Each run follows
//! one route through the type's fields and variants, and stops at the first value. If that value
//! is a `Secret`, its `Deserialize` says so.

use std::any::type_name;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use crate::Schema;
use crate::schema::{IntegerType, SerdeShape, TextType};

/// Bounds for a type that holds itself.
const MOST_LEVELS: usize = 16;
const MOST_ROUTES: usize = 2000;
const SECRET: &str = "a secret";

/// What can be seen of `T`.
pub(super) fn shape<T: DeserializeOwned>() -> SerdeShape {
    explore(&|probe| T::deserialize(probe).map(drop))
}

fn explore(deserialize: &dyn Fn(Probe<'_>) -> Result<(), Stop>) -> SerdeShape {
    let mut shape = SerdeShape::default();
    // Each has the keys that it follows, as long as it only goes through structs.
    let mut routes = vec![(Vec::new(), Some(Vec::new()))];
    for next in 0..MOST_ROUTES {
        let Some((route, keys)) = routes.get(next).cloned() else {
            break;
        };
        let mut branch = |way, keys| routes.push(([&route[..], &[way]].concat(), keys));
        let schema = match deserialize(Probe {
            route: &route,
            levels: 0,
        }) {
            Err(Stop::Struct(fields)) => {
                for (way, &field) in fields.iter().enumerate() {
                    branch(way, keys.as_deref().map(|keys| [keys, &[field]].concat()));
                }
                continue;
            }
            Err(Stop::Fork(ways)) => {
                (0..ways).for_each(|way| branch(way, None));
                &Schema::Opaque
            }
            Err(Stop::Secret(key)) => {
                shape.secrets.push(key);
                &Schema::Secret(&Schema::Opaque)
            }
            Err(Stop::Value(schema)) => schema,
            Err(Stop::Hidden) => {
                shape.may_hide_secrets = true;
                &Schema::Opaque
            }
            Err(Stop::Other) | Ok(()) => &Schema::Opaque,
        };
        shape
            .keys
            .extend(keys.filter(|it| !it.is_empty()).map(|keys| (keys, schema)));
    }
    shape
}

/// Tells a probe, which is known by its error type `E`, that a type of ours has a secret.
pub(super) fn answer<E: de::Error>(schema: &'static Schema) -> Result<(), E> {
    match type_name::<E>() == type_name::<Stop>() && schema.holds_secret() {
        true => Err(E::custom(SECRET)),
        false => Ok(()),
    }
}

/// Why a run has ended.
pub(super) enum Stop {
    /// At a secret, under this key.
    Secret(&'static str),
    /// At the end of the route, where there are these fields.
    Struct(&'static [&'static str]),
    /// As `Struct`, for an enum's variants, or for fields that have no fixed path, as in a list.
    Fork(usize),
    /// At a value of this type.
    Value(&'static Schema),
    /// At a part that takes any data, and reads it out of our sight.
    Hidden,
    Other,
}

impl Stop {
    fn without_path(self) -> Self {
        match self {
            Self::Struct(fields) => Self::Fork(fields.len()),
            Self::Value(_) => Self::Other,
            stop => stop,
        }
    }
}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(message: T) -> Self {
        match message.to_string() == SECRET {
            true => Self::Secret(""),
            false => Self::Other,
        }
    }
}

impl fmt::Debug for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the end of a probe")
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Stop {}

#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    /// Which field or variant to take at each fork.
    route: &'a [usize],
    levels: usize,
}

/// One entry, item or variant, whose value is the rest of the route.
struct Step<'a> {
    name: Option<&'static str>,
    inner: Probe<'a>,
}

impl<'a> Probe<'a> {
    fn step(mut self, name: &'static str) -> Result<Step<'a>, Stop> {
        self.levels += 1;
        let (name, inner) = (Some(name), self);
        (self.levels <= MOST_LEVELS)
            .then_some(Step { name, inner })
            .ok_or(Stop::Other)
    }

    /// Goes on into the one of `names` that the route takes.
    fn fork<T>(
        mut self,
        names: &'static [&'static str],
        visit: impl FnOnce(Step<'a>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (&way, rest) = self.route.split_first().ok_or(Stop::Struct(names))?;
        let name = *names.get(way).ok_or(Stop::Other)?;
        self.route = rest;
        visit(self.step(name)?).map_err(|stop| match stop {
            Stop::Secret("") => Stop::Secret(name),
            stop => stop,
        })
    }
}

macro_rules! values {
    ($($($method:ident)* => $schema:expr;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
            Err(Stop::Value(&$schema))
        }
    )*)*};
}

impl<'de> de::Deserializer<'de> for Probe<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Stop> {
        Err(Stop::Hidden)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_some(self.step("")?.inner)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self.step("")?.inner)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor
            .visit_seq(self.step("")?)
            .map_err(Stop::without_path)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        visitor
            .visit_map(self.step("")?)
            .map_err(Stop::without_path)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.fork(fields, |step| visitor.visit_map(step))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.fork(variants, |step| visitor.visit_enum(step))
            .map_err(Stop::without_path)
    }

    // Help names no widths, so one of each kind serves.
    values! {
        deserialize_bool => Schema::Bool;
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
            => Schema::Integer(IntegerType { signed: true, bits: 128 });
        deserialize_f32 deserialize_f64 => Schema::Float(64);
        deserialize_char deserialize_str deserialize_string => Schema::Text(TextType::String);
    }

    serde::forward_to_deserialize_any! {
        bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

impl<'de> de::SeqAccess<'de> for Step<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        self.name
            .take()
            .map(|_| seed.deserialize(self.inner))
            .transpose()
    }
}

impl<'de> de::MapAccess<'de> for Step<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Stop> {
        let name = self.name.take().map(StrDeserializer::new);
        name.map(|name| seed.deserialize(name)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self.inner)
    }
}

impl<'de, 'a> de::EnumAccess<'de> for Step<'a> {
    type Error = Stop;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>), Stop> {
        let name = StrDeserializer::<Stop>::new(self.name.unwrap_or_default());
        Ok((seed.deserialize(name)?, self.inner))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        Err(Stop::Other)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, Stop> {
        Err(Stop::Hidden)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        self.fork(fields, |step| visitor.visit_map(step))
    }
}
