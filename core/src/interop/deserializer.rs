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
pub enum SerdeError {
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

    pub(super) fn located(self, input: &Input<'_>) -> Error {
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

/// What a serde type has read.
#[derive(Default)]
pub(super) struct Reads {
    /// Whether a file's unknown keys are passed over, as under `ignore_unknown`.
    pub passes_over: bool,
    /// The unquoted scalars that it took as text.
    texts: RefCell<Vec<KeyPath>>,
    /// The maps that it took as structs, with the names of their fields.
    pub structs: RefCell<Vec<(KeyPath, &'static [&'static str])>>,
    /// The values that it took as enums, outermost first, each with the name of its variant.
    pub enums: RefCell<Vec<(KeyPath, String)>>,
    /// Why it failed, if serde said so.
    verdict: RefCell<Option<Verdict>>,
}

impl Reads {
    pub fn new(passes_over: bool) -> Self {
        Self {
            passes_over,
            ..Self::default()
        }
    }

    /// Makes text of what was read as text, so that `1.10` is not saved as a number. `tree` is `depth` keys deep.
    pub fn settle_texts(&self, tree: &mut Value, depth: usize) {
        for path in self.texts.take() {
            if let Some(scalar) = tree.at_mut(&path.0[depth..]) {
                scalar.node = Node::Text(scalar.spelling().unwrap_or_default().into());
            }
        }
    }

    /// Writes each variant as serde does: by its exact name, and as `{Variant: contents}` in the place of a YAML tag.
    pub fn settle_variants(&self, tree: &mut Value, depth: usize) {
        for (path, name) in self.enums.take().into_iter().rev() {
            let Some(value) = tree.at_mut(&path.0[depth..]) else {
                continue;
            };
            let contents = match (value.tag.take(), value.pairs()) {
                (Some(_), _) => Some(value.clone()),
                (None, [(_, contents)]) => Some(contents.clone()),
                (None, []) => None,
                _ => continue,
            };
            value.node = contents.map_or(Node::Text(name.as_str().into()), |contents| {
                Node::Map(Map::of(&name, contents).into())
            });
        }
    }
}

/// `T::deserialize`, or the function of `deserialize_with`.
pub type Deserialize<T> = fn(ValueDeserializer<'_, '_>) -> Result<T, SerdeError>;

pub(super) fn by_trait<T: DeserializeOwned>(
    from: ValueDeserializer<'_, '_>,
) -> Result<T, SerdeError> {
    T::deserialize(from)
}

/// Calls `deserialize` on `input`.
pub(super) fn read<T>(
    deserialize: Deserialize<T>,
    input: Input<'_>,
    reads: &Reads,
) -> Result<T, Error> {
    let from = ValueDeserializer {
        input,
        reads: Some(reads),
        lasting: Some(input.value),
    };
    from.read(deserialize)
        .map_err(|error| error.located(&input))
}

/// What a type says of `tree`, and what it has read. Unknown keys are passed over.
pub(super) fn try_reading<T>(
    deserialize: Deserialize<T>,
    tree: &Value,
    identify: &dyn Fn(&T) -> Option<Value>,
) -> (Verdict, Reads) {
    let (context, reads) = (Context::default(), Reads::new(true));
    let mut tree = tree.clone().with_origin(&Origin::CODE);
    tree.reveal();
    let verdict = match read(
        deserialize,
        Input::new(&tree, Trail::ROOT, &context),
        &reads,
    ) {
        Ok(value) => Verdict::Accepted(identify(&value)),
        Err(_) => reads.verdict.take().unwrap_or_default(),
    };
    (verdict, reads)
}

#[derive(Clone, Copy)]
pub struct ValueDeserializer<'a, 'de> {
    input: Input<'a>,
    reads: Option<&'a Reads>,
    /// The input's value, if it outlives the call. A function may then read a `&str`.
    lasting: Option<&'de Value>,
}

impl<'de> ValueDeserializer<'_, 'de> {
    fn read<T>(
        self,
        deserialize: impl FnOnce(Self) -> Result<T, SerdeError>,
    ) -> Result<T, SerdeError> {
        if matches!(
            self.input.value.node,
            Node::Unset | Node::Secret(_) | Node::Unwritable(_)
        ) {
            return Err(self.input.invalid("a value").into());
        }
        deserialize(self).map_err(|error| {
            if let Some((reads, verdict)) = self.reads.zip(error.verdict()) {
                reads.verdict.replace(Some(verdict));
            }
            error.located(&self.input).into()
        })
    }

    fn feed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, SerdeError> {
        self.read(|from| seed.deserialize(from))
    }

    /// For the entry at `position`, which has this `key` and `value`.
    fn entry<'b>(
        &'b self,
        position: usize,
        (key, value): &'b (Key, Value),
    ) -> ValueDeserializer<'b, 'de> {
        let lasting = self
            .lasting
            .and_then(|map| Some(&map.pairs().get(position)?.1));
        ValueDeserializer {
            input: self.input.entry(key.as_str(), value),
            reads: self.reads,
            lasting,
        }
    }

    /// The variant that `name` means. It may differ from the only such one in letter case, `-` and `_`.
    fn variant<'n>(&self, name: &'n str, variants: &'static [&'static str]) -> &'n str {
        let mut alike = variants
            .iter()
            .filter(|variant| suggest::fold(variant) == suggest::fold(name));
        let name = alike
            .next()
            .filter(|_| alike.next().is_none())
            .map_or(name, |variant| variant);
        if let Some(reads) = self.reads {
            reads
                .enums
                .borrow_mut()
                .push((self.input.trail.path(), name.to_owned()));
        }
        name
    }

    /// Serde ignores unknown keys unless its type asks otherwise. We never do.
    fn refuse_unknown(&self, fields: &[&str]) -> Result<(), Error> {
        let mut problems = Vec::new();
        for (key, value) in self.input.value.pairs() {
            let is_passed_over = self.reads.is_some_and(|reads| reads.passes_over)
                && !value.any(&|part| part.origin.is_from_shell());
            if is_passed_over || fields.contains(&key.as_str()) {
                continue;
            }
            // Only the first problems are printed, and a search for each would be slow.
            let can_suggest = problems.len() + self.input.context.warnings.borrow().len() < 100;
            let known = if can_suggest { fields } else { &[] };
            let problem = Problem::unknown_key(self.input.trail.key(key.as_str()).path());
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
            visitor.$visit(Setting::decode(self.input)?)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for ValueDeserializer<'_, 'de> {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        match self.input.value.view() {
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
                self.input.items(Some(access.position))?;
                Ok(value)
            }
            View::Map(entries) => visitor.visit_map(Entries {
                parent: self,
                entries: entries.iter().enumerate(),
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
        let text = self.input.text("text")?;
        if let (Some(reads), Node::Plain(_)) = (self.reads, &self.input.value.node) {
            reads.texts.borrow_mut().push(self.input.trail.path());
        }
        match self.lasting.and_then(Value::spelling) {
            Some(text) => visitor.visit_borrowed_str(text),
            None => visitor.visit_str(text),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        if self.input.value.is_null() {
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
        // The crate `toml` asks for its dates in this form.
        if let [key @ "$__toml_private_datetime"] = *fields
            && let Some(date) = self.input.value.spelling()
        {
            return visitor.visit_map(de::value::MapDeserializer::new([(key, date)].into_iter()));
        }
        if let Some(reads) = self.reads {
            reads
                .structs
                .borrow_mut()
                .push((self.input.trail.path(), fields));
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
        let (input, untagged) = (
            &self.input,
            Value {
                tag: None,
                ..self.input.value.clone()
            },
        );
        let (name, contents) = match (input.value.tag(), input.value.as_map()) {
            (Some(tag), _) => {
                let name = self.variant(&tag[1..], variants);
                (
                    name,
                    ValueDeserializer {
                        input: input.with(&untagged),
                        ..self
                    },
                )
            }
            (None, None) => {
                let name = self.variant(input.text("a variant")?, variants);
                (
                    name,
                    ValueDeserializer {
                        input: input.with(&NOTHING),
                        reads: None,
                        lasting: None,
                    },
                )
            }
            (None, Some(entries)) => {
                let position = last_variant(input, entries)?;
                let entry = &entries.as_slice()[position];
                (
                    self.variant(entry.0.as_str(), variants),
                    self.entry(position, entry),
                )
            }
        };
        visitor.visit_enum(Variant { name, contents })
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SerdeError> {
        self.deserialize_string(visitor)
    }

    serde::forward_to_deserialize_any! {
        bytes byte_buf unit unit_struct seq tuple tuple_struct map ignored_any
    }
}

/// The position of the entry of `{Variant: contents}`. If one came through a reference, several are left, and the last layer's wins.
fn last_variant(input: &Input<'_>, entries: &Map) -> Result<usize, Error> {
    let source = |value: &Value| value.origin.document().map(std::ptr::from_ref);
    let is_latest = |&position: &usize| {
        entries.len() == 1 || source(&entries.as_slice()[position].1) == source(input.value)
    };
    let mut latest = (0..entries.len()).filter(is_latest);
    match (latest.next(), latest.next()) {
        (Some(position), None) => Ok(position),
        _ => Err(input.refuse("must name one variant").into()),
    }
}

struct Items<'a, 'de> {
    parent: ValueDeserializer<'a, 'de>,
    items: &'a [Value],
    position: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = SerdeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, SerdeError> {
        let Some(item) = self.items.get(self.position) else {
            return Ok(None);
        };
        let (parent, position) = (&self.parent, self.position);
        self.position += 1;
        let lasting = parent.lasting.and_then(|list| list.items().get(position));
        let from = ValueDeserializer {
            input: parent.input.item(position, item),
            reads: parent.reads,
            lasting,
        };
        from.feed(seed).map(Some)
    }
}

struct Entries<'a, 'de> {
    parent: ValueDeserializer<'a, 'de>,
    entries: std::iter::Enumerate<std::slice::Iter<'a, (Key, Value)>>,
    current: Option<(usize, &'a (Key, Value))>,
}

impl<'de> de::MapAccess<'de> for Entries<'_, 'de> {
    type Error = SerdeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, SerdeError> {
        self.current = self.entries.next();
        let read = |(_, (key, _)): (usize, &(Key, _))| {
            let mut spelled = key.to_value();
            spelled.keep_word_as_text();
            let input = self.parent.input.entry(key.as_str(), &spelled);
            ValueDeserializer {
                input,
                reads: None,
                lasting: None,
            }
            .feed(seed)
        };
        self.current.map(read).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, SerdeError> {
        let (position, entry) = self.current.ok_or(SerdeError::Expected("a key".into()))?;
        self.parent.entry(position, entry).feed(seed)
    }
}

struct Variant<'a, 'de> {
    name: &'a str,
    contents: ValueDeserializer<'a, 'de>,
}

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a, 'de> {
    type Error = SerdeError;
    type Variant = ValueDeserializer<'a, 'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), SerdeError> {
        let variant = seed.deserialize(de::value::StrDeserializer::<SerdeError>::new(self.name))?;
        Ok((variant, self.contents))
    }
}

impl<'de> de::VariantAccess<'de> for ValueDeserializer<'_, 'de> {
    type Error = SerdeError;

    fn unit_variant(self) -> Result<(), SerdeError> {
        self.feed(PhantomData)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, SerdeError> {
        self.feed(seed)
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
