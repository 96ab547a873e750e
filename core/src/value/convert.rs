//! Values from, and against, plain Rust data.

use super::{Key, Map, Node, Value};
use crate::{Origin, OriginExt, ValueExt};

macro_rules! from {
    (|$it:ident: $source:ty| $convert:expr) => {
        impl From<$source> for Value {
            #[inline]
            fn from($it: $source) -> Self {
                $convert
            }
        }
    };
    (integers $($integer:ty)*) => {$(
        from!(|number: $integer| match i64::try_from(number) {
            Ok(small) => Self::from_code(Node::Integer(small)),
            Err(_) => Self::plain(number.to_string(), Origin::CODE),
        });
    )*};
}
from!(integers i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
from!(|number: f64| Self::from_code(Node::Float(number)));
from!(|flag: bool| Self::from_code(Node::Bool(flag)));
from!(|text: String| Self::text(text, Origin::CODE));
from!(|text: &str| Self::text(text, Origin::CODE));
from!(|value: &Self| value.clone());

/// Keeps the shortest spelling, so `0.1f32` is `0.1` and not `0.10000000149`.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        match number.is_finite() {
            true => Self::plain(format!("{number:?}"), Origin::CODE),
            false => f64::from(number).into(),
        }
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::from_code(Node::Null), Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::list(items.into_iter().map(Into::into).collect(), Origin::CODE)
    }
}

/// Collects keys and values into a map.
impl<K: Into<String>, V: Into<Self>> FromIterator<(K, V)> for Value {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Map::default();
        for (key, value) in entries {
            map.insert(Key::text(key.into(), Origin::CODE), value.into());
        }
        Self::map(map, Origin::CODE)
    }
}

macro_rules! equal_to {
    ($($scalar:ty)*) => {$(
        impl PartialEq<$scalar> for Value {
            #[inline]
            fn eq(&self, other: &$scalar) -> bool {
                self.view() == Self::from(*other).view()
            }
        }
    )*};
}
equal_to!(bool i32 i64 u32 u64 usize f64 &str);
