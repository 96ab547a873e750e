//! A [`Value`] into any serde format.

use serde::ser::{Error, Serialize, Serializer};

use super::serializer::{SECRET, keeps_secrets};
use crate::setting::{ExpandedPath, ResolvedPath, Secret};
use crate::value::number::Whole;
use crate::{Key, Node, Setting, Value, ValueExt, View};

/// Secrets and credentials are masked. Custom YAML tags have no place in serde's data model, and are left out.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let masked = self.without_credentials().filter(|_| !keeps_secrets::<S>());
        Unmasked(masked.as_ref().unwrap_or(self)).serialize(serializer)
    }
}

/// A value that is not searched for credentials again.
struct Unmasked<'a>(&'a Value);

impl Serialize for Unmasked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (&self.0.node, self.0.view()) {
            (Node::Secret(secret), _) if keeps_secrets::<S>() => {
                serializer.serialize_newtype_struct(SECRET, &(Unmasked(secret),))
            }
            (Node::RawPath(path), _) => path.serialize(serializer),
            (Node::Unwritable(reason), _) => Err(S::Error::custom(reason)),
            (_, View::Null) => serializer.serialize_none(),
            (_, View::Bool(flag)) => serializer.serialize_bool(flag),
            (_, View::Integer(whole)) => whole.serialize(serializer),
            (_, View::Float(number)) => serializer.serialize_f64(number),
            (_, View::Text(text)) => serializer.serialize_str(text),
            (_, View::List(items)) => serializer.collect_seq(items.iter().map(Unmasked)),
            (_, View::Map(entries)) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, Unmasked(value))))
            }
        }
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.view() {
            View::Integer(whole) if whole.to_string() == self.as_str() => {
                whole.serialize(serializer)
            }
            _ => serializer.serialize_str(self.as_str()),
        }
    }
}

/// As the narrowest type that holds it, since many formats have no 128-bit integers.
impl Serialize for Whole {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.to(), self.to(), self.to(), self.to()) {
            (Some(number), ..) => serializer.serialize_u64(number),
            (_, Some(number), ..) => serializer.serialize_i64(number),
            (_, _, Some(number), _) => serializer.serialize_u128(number),
            (.., Some(number)) => serializer.serialize_i128(number),
            _ => Err(S::Error::custom(format!("{self} does not fit in 128 bits"))),
        }
    }
}

/// Writes the mask.
impl<T: Setting> Serialize for Secret<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Unmasked(&Setting::encode(self)).serialize(serializer)
    }
}

impl Serialize for ExpandedPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl Serialize for ResolvedPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}
