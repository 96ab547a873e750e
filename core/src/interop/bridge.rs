//! Reading a value through serde, with no key dropped in silence, and writing it back.

use serde::de::DeserializeOwned;

use super::codec::Codec;
use super::deserializer::{self, Deserialize, Reads, by_trait};
use super::secrets::with_part;
use super::spelling::{Spelling, lost_keys};
use super::{aliases, probe, secrets};
use crate::merge::Context;
use crate::schema::{SerdeShape, Verdict};
use crate::{
    Error, ErrorExt, Input, InputExt, KeyPath, Map, Node, Origin, OriginExt, Problem, ProblemExt,
    Result, Schema, Trail, Value, ValueExt,
};

/// How many keys of one value are probed, as each probe reads all of it again.
pub(super) const MOST_PROBES: usize = 64;

pub struct Reader<T> {
    deserialize: Deserialize<T>,
    shape: fn() -> SerdeShape,
}

impl<T: DeserializeOwned> Reader<T> {
    pub(super) const BY_TRAIT: Self = Self {
        deserialize: by_trait,
        shape: probe::shape::<T>,
    };
}

impl<T> Reader<T> {
    /// For the function of `deserialize_with`.
    pub fn with(deserialize: Deserialize<T>) -> Option<Self> {
        Some(Self {
            deserialize,
            shape: SerdeShape::default,
        })
    }
}

/// The codec of a type that serde reads.
pub struct Bridge<T> {
    /// `None` if the type lacks `Deserialize`.
    pub reader: Option<Reader<T>>,
    pub spelling: Spelling<T>,
    pub ignores_unknown: bool,
    /// The key of `#[serde(tag)]` on a struct, which serde writes and does not read.
    pub tag: Option<&'static str>,
}

impl<T> Codec<T> for Bridge<T> {
    fn decode(&self, input: Input<'_>) -> Result<T> {
        if input.value.is_unset() {
            return Err(input.missing(&Schema::Opaque).into());
        }
        let mut untagged = input.value.clone();
        self.tag.and_then(|tag| untagged.take_key(tag));
        let input = input.with(&untagged);
        let decode = |value| {
            aliases::read_once(input.with(value), &|input| self.decode_over_defaults(input))
                .map_err(|error| {
                    secrets::only_masks(value, &input.trail)
                        .unwrap_or_else(|| secrets::conceal_on_failure(value, &self.shape(), error))
                })
        };
        if !input.value.any(&Value::is_secret) {
            return decode(input.value);
        }
        // Its own secrets are hidden from references. Any other must not come out.
        let mut revealed = input.value.clone();
        revealed.reveal();
        match decode(&revealed)? {
            decoded if self.encode(&decoded).any(&Value::is_secret) => Ok(decoded),
            _ => decode(input.value),
        }
    }

    /// Serde takes a missing key for null if the type is an option, under any name.
    fn when_missing(&self, input: Input<'_>) -> Option<T> {
        self.decode(input.with(&Value::from_code(Node::Null))).ok()
    }

    fn encode(&self, value: &T) -> Value {
        self.spelling.encode(value, &|guess| self.read_back(guess))
    }

    fn identify(&self, value: &T) -> Option<Value> {
        self.spelling.identify(value)
    }

    fn shape(&self) -> SerdeShape {
        self.reader
            .as_ref()
            .map_or_else(SerdeShape::default, |reader| (reader.shape)())
    }

    fn try_reading(&self, tree: &Value) -> Verdict {
        self.on_trial(tree, &|value| self.identify(value)).0
    }

    fn enums_in(&self, tree: &Value) -> Vec<KeyPath> {
        let enums = self.on_trial(tree, &|_| None).1.enums.take();
        enums.into_iter().map(|(path, _)| path).collect()
    }
}

impl<T> Bridge<T> {
    pub fn new(reader: Option<Reader<T>>, spelling: Spelling<T>, ignores_unknown: bool) -> Self {
        Self {
            reader,
            spelling,
            ignores_unknown,
            tag: None,
        }
    }

    /// Encodes a derived type that serde may read as a whole. Unless it `is_closed`, its structure is how serde writes it.
    pub fn encode_whole(&self, value: &T, is_closed: bool, is_untagged: bool) -> Value {
        let structure = self
            .spelling
            .setting
            .filter(|_| !is_closed)
            .map(|write| write(value));
        structure
            .filter(|structure| !is_untagged || structure.unwritable_parts().is_empty())
            .unwrap_or_else(|| self.encode(value))
    }

    fn on_trial(&self, tree: &Value, identify: &dyn Fn(&T) -> Option<Value>) -> (Verdict, Reads) {
        let trial =
            |reader: &Reader<T>| deserializer::try_reading(reader.deserialize, tree, identify);
        self.reader.as_ref().map(trial).unwrap_or_default()
    }

    /// Gives the value, and the tree that it was read from, with its secrets masked.
    fn read(&self, input: Input<'_>, reads: &Reads) -> Result<(T, Value)> {
        let reader = self
            .reader
            .as_ref()
            .ok_or_else(|| input.refuse("has a type that lacks `Deserialize`"))?;
        let (decoded, found) =
            secrets::watch(|| deserializer::read(reader.deserialize, input, reads));
        let mut source = input.value.clone();
        reads.settle_texts(&mut source, input.trail.depth());
        reads.settle_variants(&mut source, input.trail.depth());
        secrets::hide(&mut source, &found);
        Ok((decoded?, source))
    }

    fn read_back(&self, tree: &Value) -> Option<(T, Value)> {
        let (context, mut revealed) = (Context::default(), tree.clone().with_origin(&Origin::CODE));
        revealed.reveal();
        let input = Input::new(&revealed, Trail::ROOT, &context);
        self.read(input, &Reads::new(self.ignores_unknown)).ok()
    }

    fn decode_over_defaults(&self, input: Input<'_>) -> Result<T> {
        let outcome = self.decode_strictly(input);
        // Keys from the default may belong to another variant, or clash with an alias. So if
        // decoding fails, try again with only the keys that the user wrote.
        let mut written = input.value.clone();
        let has_defaults = input
            .value
            .pairs()
            .iter()
            .any(|(_, it)| it.origin.is_default());
        let Some(entries) = written
            .as_map_mut()
            .filter(|_| outcome.is_err() && has_defaults)
        else {
            return outcome;
        };
        entries.retain(&mut |_, value| !value.origin.is_default());
        self.decode_strictly(input.with(&written)).or(outcome)
    }

    /// Under `tag`, `untagged` and `flatten`, serde drops unknown keys without telling us. So each
    /// key that is missing from the encoded result is tested: if the result stays the same with
    /// nonsense as its value, nothing reads the key, and it is reported as unknown.
    fn decode_strictly(&self, input: Input<'_>) -> Result<T> {
        let reads = Reads::new(self.ignores_unknown);
        let (decoded, source) = self.read(input, &reads)?;
        self.spelling
            .remember(&decoded, source, &input.trail, &|tree| self.read_back(tree))?;
        let Some(identity) = self.identify(&decoded) else {
            return Ok(decoded);
        };
        let is_in_doubt = |(path, origin): &(KeyPath, Origin)| {
            let is_parent = |(parent, _): &(KeyPath, _)| {
                parent.0[input.trail.depth()..] == path.0[..path.0.len() - 1]
            };
            (!self.ignores_unknown || origin.is_from_shell())
                && !reads.structs.borrow().iter().any(is_parent)
        };
        let is_ignored = |path: &KeyPath, part: Value| {
            let (changed, reads) = (
                with_part(input.value, path, part),
                Reads::new(self.ignores_unknown),
            );
            self.read(input.with(&changed), &reads)
                .is_ok_and(|(other, _)| self.identify(&other).as_ref() == Some(&identity))
        };
        // A section whose fields all have defaults takes any map.
        let is_unread = |(path, _): &(KeyPath, Origin)| {
            is_ignored(path, nonsense()) && is_ignored(path, "?".into())
        };
        let unknown = |(path, origin): (KeyPath, Origin)| {
            Problem::unknown_key(input.trail.along(&path).path()).at(&origin)
        };
        let lost = lost_keys(input.value, &identity)
            .into_iter()
            .filter(is_in_doubt);
        Error::check(
            lost.take(MOST_PROBES)
                .filter(is_unread)
                .map(unknown)
                .collect(),
        )
        .map(|()| decoded)
    }
}

/// Something that no typed field would accept.
pub(super) fn nonsense() -> Value {
    Value::map(Map::of("?", vec![Value::from("?")].into()), Origin::CODE)
}
