//! Feeds a [`Value`] to a serde type, with our scalars, strictness and located errors.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use crate::merge::Context;
use crate::schema::Verdict;
use crate::{
    Error, ErrorExt, Input, InputExt, Key, KeyPath, Map, Node, Origin, OriginExt, Problem,
    ProblemExt, ProblemKind, Setting, Trail, Value, ValueExt, View, suggest,
};

/// serde makes errors without a location. Each gets that of the value being read when it is returned.
#[derive(Debug)]
pub(super) enum SerdeError {
    Located(Error),
    Refused(String),
    Expected(String),
    Missing(&'static str),
    Repeated(&'static str),
    UnknownVariant(&'static [&'static str]),
}

impl SerdeError {
    fn verdict(&self) -> Option<Verdict> {
        Some(match self {
            Self::Located(_) => return None,
            Self::Refused(_) => Verdict::Refused,
            Self::Expected(expected) => Verdict::Expected(expected.clone()),
            Self::Missing(key) => Verdict::Missing((*key).to_owned()),
            Self::Repeated(_) => Verdict::Repeated,
            Self::UnknownVariant(_) => Verdict::UnknownVariant,
        })
    }

    pub fn located(self, input: &Input<'_>) -> Error {
        match self {
            Self::Located(error) => error,
            Self::Refused(reason) => input.refuse("is not valid").with_help(reason).into(),
            Self::Expected(expected) => input.invalid(expected),
            Self::UnknownVariant(variants) => input.invalid(suggest::choices(variants)),
            Self::Repeated(key) => {
                let (path, predicate) = (
                    input.trail.key(key).path(),
                    "has different values under two of its names",
                );
                Problem::about(ProblemKind::DuplicateKey, path, predicate)
                    .at(&input.value.origin)
                    .into()
            }
            Self::Missing(key) => {
                let unset = Value::new(Node::Unset, input.value.origin.clone());
                input.entry(key, &unset).invalid("given")
            }
        }
    }
}

impl From<Error> for SerdeError {
    fn from(error: Error) -> Self {
        Self::Located(error)
    }
}

impl fmt::Display for SerdeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Located(error) => {
                f.write_str(error.problems().first().map_or("", Problem::message))
            }
            Self::Refused(reason) => f.write_str(reason),
            Self::Expected(expected) => write!(f, "expected {expected}"),
            Self::Missing(key) => write!(f, "`{key}` is missing"),
            Self::Repeated(key) => write!(f, "`{key}` is set twice"),
            Self::UnknownVariant(variants) => write!(f, "expected {}", suggest::choices(variants)),
        }
    }
}

impl std::error::Error for SerdeError {}

impl de::Error for SerdeError {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::Refused(reason.to_string())
    }

    fn invalid_type(_: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::Expected(expected.to_string())
    }

    fn unknown_variant(_: &str, variants: &'static [&'static str]) -> Self {
        Self::UnknownVariant(variants)
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::Repeated(key)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Missing(key)
    }
}

/// What a [`Foreign`](super::Foreign) type has read.
#[derive(Default)]
pub(super) struct Reads {
    /// The unquoted scalars that it took as text.
    pub texts: RefCell<Vec<KeyPath>>,
    /// The maps that it took as structs, with the names of their fields.
    pub structs: RefCell<Vec<(KeyPath, &'static [&'static str])>>,
    /// Why it failed, if serde said so.
    verdict: RefCell<Option<Verdict>>,
}

/// What `T` says of `tree`. Unknown keys are passed over.
pub(super) fn try_reading<T: DeserializeOwned>(
    tree: &Value,
    encode: fn(&T) -> Option<Value>,
) -> Verdict {
    let (context, reads) = (Context::default(), Reads::default());
    let mut tree = tree.clone().with_origin(&Origin::CODE);
    tree.reveal();
    match ValueDeserializer(Input::new(&tree, Trail::ROOT, &context), Some(&reads))
        .read(PhantomData::<T>)
    {
        Ok(value) => Verdict::Accepted(encode(&value)),
        Err(_) => reads.verdict.take().unwrap_or_default(),
    }
}

/// With `Reads` to fill in, it passes over a file's unknown keys, as `ignore_unknown` does.
#[derive(Clone, Copy)]
pub(super) struct ValueDeserializer<'a>(pub Input<'a>, pub Option<&'a Reads>);

impl ValueDeserializer<'_> {
    pub fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, SerdeError> {
        if matches!(
            self.0.value.node,
            Node::Unset | Node::Secret(_) | Node::Unwritable(_)
        ) {
            return Err(self.0.invalid("a value").into());
        }
        seed.deserialize(self).map_err(|error| {
            if let Some((reads, verdict)) = self.1.zip(error.verdict()) {
                reads.verdict.replace(Some(verdict));
            }
            error.located(&self.0).into()
        })
    }

    /// Serde ignores unknown keys unless its type asks otherwise. We never do.
    fn refuse_unknown(&self, fields: &[&str]) -> Result<(), Error> {
        let mut problems = Vec::new();
        for (key, value) in self.0.value.pairs() {
            let is_passed_over =
                self.1.is_some() && !value.any(&|part| part.origin.is_from_shell());
            if is_passed_over || fields.contains(&key.as_str()) {
                continue;
            }
            // Only the first problems are printed, and a search for each would be slow.
            let can_suggest = problems.len() + self.0.context.warnings.borrow().len() < 100;
            let known = if can_suggest { fields } else { &[] };
            let problem = Problem::unknown_key(self.0.trail.key(key.as_str()).path());
            problems.push(
                problem
                    .at(&key.origin)
                    .maybe_help(suggest::for_key(key.as_str(), known)),
            );
        }
        Error::check(problems)
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
            visitor.$visit(Setting::decode(self.0)?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for ValueDeserializer<'_> {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        match self.0.value.view() {
            View::Null => visitor.visit_unit(),
            View::Bool(flag) => visitor.visit_bool(flag),
            View::Integer(whole) => match (whole.to(), whole.to()) {
                (Some(number), _) => visitor.visit_u64(number),
                (_, Some(number)) => visitor.visit_i64(number),
                _ if whole.negative => self.deserialize_i128(visitor),
                _ => self.deserialize_u128(visitor),
            },
            View::Float(number) => visitor.visit_f64(number),
            View::Text(_) => self.deserialize_string(visitor),
            View::List(items) => {
                let mut access = Items {
                    parent: self,
                    items,
                    position: 0,
                };
                let value = visitor.visit_seq(&mut access)?;
                self.0.items(Some(access.position))?;
                Ok(value)
            }
            View::Map(entries) => visitor.visit_map(Entries {
                parent: self,
                entries: entries.iter(),
                current: None,
            }),
        }
    }

    scalars! {
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32
        deserialize_i64 visit_i64 deserialize_i128 visit_i128
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32
        deserialize_u64 visit_u64 deserialize_u128 visit_u128
        deserialize_f32 visit_f32 deserialize_f64 visit_f64 deserialize_bool visit_bool
        deserialize_char visit_char
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        self.deserialize_string(visitor)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        if let (Some(reads), Node::Plain(_)) = (self.1, &self.0.value.node) {
            reads.texts.borrow_mut().push(self.0.trail.path());
        }
        visitor.visit_string(Setting::decode(self.0)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        if self.0.value.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, SerdeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SerdeError> {
        if let Some(reads) = self.1 {
            reads
                .structs
                .borrow_mut()
                .push((self.0.trail.path(), fields));
        }
        self.refuse_unknown(fields)?;
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SerdeError> {
        static NOTHING: Value = Value {
            node: Node::Null,
            origin: Origin::CODE,
            tag: None,
        };
        let input = &self.0;
        let variant = |name, contents| Variant {
            name,
            variants,
            contents: ValueDeserializer(contents, self.1),
        };
        let access = match (input.value.tag(), input.value.as_map()) {
            (Some(tag), _) => variant(&tag[1..], *input),
            (None, None) => variant(input.text("a variant")?, input.with(&NOTHING)),
            (None, Some(entries)) => {
                let (key, contents) = last_variant(input, entries)?;
                variant(key.as_str(), input.entry(key.as_str(), contents))
            }
        };
        visitor.visit_enum(access)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        self.deserialize_string(visitor)
    }

    serde::forward_to_deserialize_any! {
        bytes byte_buf unit unit_struct seq tuple tuple_struct map ignored_any
    }
}

/// The entry of `{Variant: contents}`. If one came through a reference, several are left, and the last layer's wins.
fn last_variant<'a>(input: &Input<'_>, entries: &'a Map) -> Result<&'a (Key, Value), Error> {
    let source = |value: &Value| value.origin.document().map(std::ptr::from_ref);
    let is_latest =
        |(_, it): &&(Key, Value)| entries.len() == 1 || source(it) == source(input.value);
    let mut latest = entries.iter().filter(is_latest);
    match (latest.next(), latest.next()) {
        (Some(entry), None) => Ok(entry),
        _ => Err(input.refuse("must name one variant").into()),
    }
}

struct Items<'a> {
    parent: ValueDeserializer<'a>,
    items: &'a [Value],
    position: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = SerdeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, SerdeError> {
        let Some(item) = self.items.get(self.position) else {
            return Ok(None);
        };
        self.position += 1;
        ValueDeserializer(self.parent.0.item(self.position - 1, item), self.parent.1)
            .read(seed)
            .map(Some)
    }
}

struct Entries<'a> {
    parent: ValueDeserializer<'a>,
    entries: std::slice::Iter<'a, (Key, Value)>,
    current: Option<&'a (Key, Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = SerdeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, SerdeError> {
        self.current = self.entries.next();
        let read = |(key, _): &(Key, _)| {
            ValueDeserializer(self.parent.0.entry(key.as_str(), &key.to_value()), None).read(seed)
        };
        self.current.map(read).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, SerdeError> {
        let (key, value) = self.current.ok_or(SerdeError::Expected("a key".into()))?;
        ValueDeserializer(self.parent.0.entry(key.as_str(), value), self.parent.1).read(seed)
    }
}

struct Variant<'a> {
    name: &'a str,
    variants: &'static [&'static str],
    contents: ValueDeserializer<'a>,
}

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = SerdeError;
    type Variant = ValueDeserializer<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, ValueDeserializer<'a>), SerdeError> {
        let mut alike = self
            .variants
            .iter()
            .filter(|it| suggest::fold(it) == suggest::fold(self.name));
        let name = alike
            .next()
            .filter(|_| alike.next().is_none())
            .unwrap_or(&self.name);
        let variant = seed.deserialize(de::value::StrDeserializer::<SerdeError>::new(name))?;
        Ok((variant, self.contents))
    }
}

impl<'de> de::VariantAccess<'de> for ValueDeserializer<'_> {
    type Error = SerdeError;

    fn unit_variant(self) -> Result<(), SerdeError> {
        self.read(PhantomData)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, SerdeError> {
        self.read(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, SerdeError> {
        de::Deserializer::deserialize_any(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SerdeError> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
