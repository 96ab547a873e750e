//! The constant description of a type, which guides merging and the compile-time checks.
//!
//! The derive writes these structures out, so they are public, but only through
//! the hidden `__private` module. They are no part of the API.

mod about;
mod enumeration;
pub mod literal;
mod lookup;
mod record;

pub use enumeration::{Enum, Layout, Variant};
pub use record::{Fallback, Field, FieldChange, Form, Record, Role, Rule};

/// A child's schema behind a call, so that a recursive type makes no constant cycle.
pub type Lazy = fn() -> &'static Schema;

/// What a type's values look like.
pub enum Schema {
    Bool,
    Integer(IntegerType),
    /// A float, by its number of bits.
    Float(u32),
    Text(TextType),
    /// A scalar with a notation of its own, such as a duration or an address.
    Notation(&'static str),
    Optional(&'static Schema),
    Secret(&'static Schema),
    Boxed(Lazy),
    List(Lazy),
    Tuple(&'static [&'static Schema]),
    Map {
        key: &'static Schema,
        value: Lazy,
        /// Whether the order of its keys is its own, and not that of a sort or a hash.
        ordered: bool,
    },
    Record(Record),
    Enum(Enum),
    /// An untyped `Value`.
    Any,
    /// A serde type or a user's own setting, which only its decoder understands.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IntegerType {
    pub signed: bool,
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextType {
    String,
    /// A path, taken as it is.
    Path,
    /// A path whose `~` is expanded.
    Expanded,
    /// A path that is also made absolute.
    Resolved,
}

impl Schema {
    /// The schema behind any boxes and newtypes, which change nothing in a file.
    pub fn bare(&'static self) -> &'static Self {
        match self {
            Self::Boxed(inner) => inner().bare(),
            Self::Record(record) => record.wrapped().map_or(self, |field| field.schema.bare()),
            _ => self,
        }
    }

    /// Whether it only holds one other value.
    pub(crate) fn is_wrapper(&self) -> bool {
        match self {
            Self::Record(record) => record.form == Form::Newtype,
            _ => matches!(self, Self::Boxed(_) | Self::Optional(_) | Self::Secret(_)),
        }
    }

    /// The schema behind options and secrets too.
    pub fn core(&'static self) -> &'static Self {
        let mut schema = self.bare();
        // Bounded, because `struct List(Option<Box<List>>)` has no core.
        for _ in 0..8 {
            match schema {
                Self::Optional(inner) | Self::Secret(inner) => schema = inner.bare(),
                _ => break,
            }
        }
        schema
    }

    /// The struct with named fields that this is, if it is one.
    pub fn section(&'static self) -> Option<&'static Record> {
        match self.bare() {
            Self::Record(record) if record.form == Form::Named => Some(record),
            _ => None,
        }
    }

    /// Whether `test` holds for this schema or for any that it leads to.
    pub fn reaches(&'static self, test: &mut dyn FnMut(&'static Self) -> bool) -> bool {
        let mut seen: Vec<*const Self> = Vec::new();
        let mut waiting = vec![self];
        while let Some(schema) = waiting.pop() {
            if seen.contains(&std::ptr::from_ref(schema)) {
                continue;
            }
            if test(schema) {
                return true;
            }
            seen.push(schema);
            match schema {
                Self::Optional(inner) | Self::Secret(inner) => waiting.push(inner),
                Self::Boxed(inner) | Self::List(inner) | Self::Map { value: inner, .. } => {
                    waiting.push(inner());
                }
                Self::Tuple(items) => waiting.extend(*items),
                _ => waiting.extend(schema.own_fields().map(|field| field.schema)),
            }
        }
        false
    }

    /// The fields that a struct declares, or all of an enum's variants.
    pub fn own_fields(&'static self) -> impl Iterator<Item = &'static Field> {
        let (record, variants) = match self {
            Self::Record(record) => (Some(record), &[][..]),
            Self::Enum(enumeration) => (None, enumeration.variants),
            _ => (None, &[][..]),
        };
        let records = record
            .into_iter()
            .chain(variants.iter().map(Variant::record));
        records.flat_map(|record| record.fields)
    }

    /// Whether all of it is secret.
    pub fn is_secret(&'static self) -> bool {
        match self.bare() {
            Self::Optional(inner) => matches!(inner.bare(), Self::Secret(_)),
            bare => matches!(bare, Self::Secret(_)),
        }
    }

    pub fn holds_secret(&'static self) -> bool {
        self.reaches(&mut |schema| matches!(schema, Self::Secret(_)))
    }

    /// The keys of all the secret fields that this schema leads to.
    pub fn secret_keys(&'static self) -> Vec<&'static str> {
        let mut keys = Vec::new();
        self.reaches(&mut |schema| {
            let secret = |field: &&Field| {
                let is_section = matches!(field.schema.core(), Self::Record(_) | Self::Enum(_));
                field.schema.is_secret() || (!is_section && field.schema.holds_secret())
            };
            keys.extend(
                schema
                    .own_fields()
                    .filter(secret)
                    .flat_map(Field::spellings),
            );
            false
        });
        keys
    }
}
