//! Values from, and against, plain Rust data.

use super::{Key, Map, Node, Value};
use crate::Origin;

macro_rules! from_integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Value {
            #[inline]
            fn from(number: $integer) -> Self {
                match i64::try_from(number) {
                    Ok(small) => Self::from_code(Node::Integer(small)),
                    Err(_) => Self::plain(number.to_string(), Origin::CODE),
                }
            }
        }
    )*};
}
from_integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::from_code(Node::Float(number))
    }
}

/// Keeps the shortest spelling, so `0.1f32` is `0.1` and not `0.10000000149`.
impl From<f32> for Value {
    fn from(number: f32) -> Self {
        if number.is_finite() {
            Self::plain(format!("{number:?}"), Origin::CODE)
        } else {
            f64::from(number).into()
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::from_code(Node::Bool(flag))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::text(text, Origin::CODE)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::text(text, Origin::CODE)
    }
}

impl From<&Self> for Value {
    fn from(value: &Self) -> Self {
        value.clone()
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
