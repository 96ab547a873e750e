//! How a field is read and written, where its type alone does not say. The derive composes one for each such field.

use crate::origin::MASK;
use crate::rules::Walk;
use crate::schema::{SerdeShape, Verdict};
use crate::setting::{Fields, gather};
use crate::value::UNSET;
use crate::{
    Error, ErrorExt, Input, InputExt, KeyPath, Node, OriginExt, Problem, Result, Setting, Value,
    ValueExt,
};

pub trait Codec<T> {
    /// The input may be missing.
    fn decode(&self, input: Input<'_>) -> Result<T>;

    fn encode(&self, value: &T) -> Value;

    /// The value of a field that no layer sets, if it has one.
    fn when_missing(&self, _input: Input<'_>) -> Option<T> {
        None
    }

    /// What tells `value` from the other values of its type.
    fn identify(&self, value: &T) -> Option<Value> {
        Some(self.encode(value))
    }

    fn stand_in(&self) -> Option<T> {
        None
    }

    fn settle(&self, _value: &mut T, _walk: Walk<'_>) {}

    fn check(&self, _value: &T, _walk: Walk<'_>) {}

    fn shape(&self) -> SerdeShape {
        SerdeShape::default()
    }

    fn try_reading(&self, _tree: &Value) -> Verdict {
        Verdict::Accepted(None)
    }

    fn enums_in(&self, _tree: &Value) -> Vec<KeyPath> {
        Vec::new()
    }

    fn next_field(&self, fields: &mut Fields<'_>) -> Option<T> {
        let decode = |input: Input<'_>| {
            let value = is_absent(input.value)
                .then(|| self.when_missing(input))
                .flatten();
            value.map_or_else(|| self.decode(input), Ok)
        };
        fields.next_by(&decode, &|| self.stand_in())
    }
}

/// Whether no layer has mentioned it, not even as `???` or as the mask of a secret.
fn is_absent(value: &Value) -> bool {
    value.is_unset() && ![UNSET, MASK].contains(&value.origin.text().trim_matches(['"', '\'']))
}

/// The methods that a wrapper passes on to the codec in its first field.
macro_rules! forward {
    (serde) => {
        fn shape(&self) -> SerdeShape {
            self.0.shape()
        }

        fn try_reading(&self, tree: &Value) -> Verdict {
            self.0.try_reading(tree)
        }

        fn enums_in(&self, tree: &Value) -> Vec<KeyPath> {
            self.0.enums_in(tree)
        }
    };
    (all) => {
        forward!(serde);

        fn identify(&self, value: &T) -> Option<Value> {
            self.0.identify(value)
        }

        fn stand_in(&self) -> Option<T> {
            self.0.stand_in()
        }

        fn settle(&self, value: &mut T, walk: Walk<'_>) {
            self.0.settle(value, walk);
        }

        fn check(&self, value: &T, walk: Walk<'_>) {
            self.0.check(value, walk);
        }
    };
}

/// A type's own `Setting`.
pub struct Own;

impl<T: Setting> Codec<T> for Own {
    fn decode(&self, input: Input<'_>) -> Result<T> {
        input.decode()
    }

    fn encode(&self, value: &T) -> Value {
        value.encode()
    }

    fn stand_in(&self) -> Option<T> {
        T::stand_in()
    }

    fn settle(&self, value: &mut T, walk: Walk<'_>) {
        value.settle(walk);
    }

    fn check(&self, value: &T, walk: Walk<'_>) {
        value.check(walk);
    }
}

/// An `Option`. Inside another, its `None` is written as an empty list, since null is taken.
pub struct Optional<C, const IS_INNER: bool>(pub C);

impl<T, C: Codec<T>, const IS_INNER: bool> Codec<Option<T>> for Optional<C, IS_INNER> {
    forward!(serde);

    fn decode(&self, input: Input<'_>) -> Result<Option<T>> {
        match *input.value == self.encode(&None) {
            true => Ok(None),
            false => self.0.decode(input).map(Some),
        }
    }

    fn encode(&self, value: &Option<T>) -> Value {
        match value {
            Some(inner) => self.0.encode(inner),
            None if IS_INNER => Vec::<Value>::new().into(),
            None => Value::from_code(Node::Null),
        }
    }

    fn identify(&self, value: &Option<T>) -> Option<Value> {
        value
            .as_ref()
            .map_or_else(|| Some(self.encode(value)), |inner| self.0.identify(inner))
    }

    fn stand_in(&self) -> Option<Option<T>> {
        Some(None)
    }

    fn settle(&self, value: &mut Option<T>, walk: Walk<'_>) {
        value
            .iter_mut()
            .for_each(|inner| self.0.settle(inner, walk));
    }

    fn check(&self, value: &Option<T>, walk: Walk<'_>) {
        value.iter().for_each(|inner| self.0.check(inner, walk));
    }
}

/// A `Vec`.
pub struct Listed<C>(pub C);

impl<T, C: Codec<T>> Codec<Vec<T>> for Listed<C> {
    fn decode(&self, input: Input<'_>) -> Result<Vec<T>> {
        let (mut decoded, mut problems) = (Vec::new(), Vec::new());
        for (index, item) in input.items(None)?.iter().enumerate() {
            decoded.extend(gather(
                self.0.decode(input.item(index, item)),
                &mut problems,
            ));
        }
        Error::check(problems).map(|()| decoded)
    }

    fn encode(&self, items: &Vec<T>) -> Value {
        Vec::from_iter(items.iter().map(|item| self.0.encode(item))).into()
    }
}

/// A field with serde's `default`, and its `skip_serializing_if`. A default that cannot be written is left out.
pub struct Defaulted<C, T>(pub C, pub fn() -> T, pub fn(&T) -> bool);

impl<T, C: Codec<T>> Codec<T> for Defaulted<C, T> {
    forward!(all);

    fn decode(&self, input: Input<'_>) -> Result<T> {
        // Decoding would lose what the default has in its skipped fields.
        let default = input.value.origin.is_default().then(self.1);
        let default = default.filter(|default| self.encode(default) == *input.value);
        default.map_or_else(|| self.0.decode(input), Ok)
    }

    fn when_missing(&self, _: Input<'_>) -> Option<T> {
        Some((self.1)())
    }

    fn encode(&self, value: &T) -> Value {
        let Self(codec, default, is_omitted) = self;
        if is_omitted(value) && is_omitted(&default()) {
            return Value::from_code(Node::Unset);
        }
        let encoded = codec.encode(value);
        let is_default = || {
            codec
                .identify(value)
                .is_some_and(|identity| Some(identity) == codec.identify(&default()))
        };
        match encoded.node {
            Node::Unwritable(_) if is_default() => Value::from_code(Node::Unset),
            _ => encoded,
        }
    }
}

/// A field that holds a secret, though its type is no `Secret`.
pub struct Masked<C>(pub C);

impl<T, C: Codec<T>> Codec<T> for Masked<C> {
    forward!(all);

    fn decode(&self, input: Input<'_>) -> Result<T> {
        let decoded = self.0.decode(input.with(input.value.revealed()));
        decoded.map_err(|error| error.map(&Problem::without_values))
    }

    fn when_missing(&self, input: Input<'_>) -> Option<T> {
        self.0.when_missing(input)
    }

    fn encode(&self, value: &T) -> Value {
        let encoded = self.0.encode(value);
        let has_text = encoded.spelling().is_some_and(|text| !text.is_empty());
        match has_text
            || encoded.is_map()
            || !encoded.items().is_empty()
            || encoded.as_f64().is_some()
        {
            true => encoded.into_secret(),
            false => encoded,
        }
    }
}

/// A field that serde reads, and that clap's parser can give values which serde cannot.
pub struct Either<A, B>(pub A, pub B);

impl<T, A: Codec<T>, B: Codec<T>> Codec<T> for Either<A, B> {
    forward!(all);

    fn decode(&self, input: Input<'_>) -> Result<T> {
        self.0
            .decode(input)
            .or_else(|error| self.1.decode(input).map_err(|_| error))
    }

    fn when_missing(&self, input: Input<'_>) -> Option<T> {
        self.0.when_missing(input)
    }

    fn encode(&self, value: &T) -> Value {
        let first = self.0.encode(value);
        if first.unwritable_parts().is_empty() {
            return first;
        }
        // Serde must not read the second spelling as another value.
        let second = self.1.encode(value);
        match self.0.try_reading(&second) {
            Verdict::Accepted(identity)
                if identity.is_none() || identity != self.0.identify(value) =>
            {
                first
            }
            _ => second,
        }
    }
}
