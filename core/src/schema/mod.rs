//! The constant description of a type, which guides merging and the compile-time checks.
//!
//! The derive writes these structures out, so they are public, but only through
//! the hidden `__private` module. They are no part of the API.

mod about;
mod alias;
mod enumeration;
mod evolution;
mod layout;
pub mod literal;
mod lookup;
mod record;

pub use enumeration::{Enum, EnumLayout, Variant};
pub use evolution::{Redirect, VERSION, migrate};
pub use record::{
    Convention, Evolution, Fallback, Fate, Field, FieldChange, Form, Migrate, OldKey, Record, Role,
    Rule, SerdeShape, Verdict,
};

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
        /// Whether it keeps its keys in the order that they were given.
        ordered: bool,
    },
    Record(Record),
    Enum(Enum),
    /// An untyped `Value`.
    Any,
    /// A serde type or a user's own setting. Nothing is known of its shape.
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

    pub fn convention(&self) -> Convention {
        match self {
            Self::Boxed(inner) => inner().convention(),
            Self::Record(record) => record.convention,
            Self::Enum(enumeration) => enumeration.convention,
            _ => Convention::Hyperconf,
        }
    }

    /// Whether a text could be one of its values. In a type that follows serde, `${x}` is then only text.
    pub fn may_be_text(&'static self) -> bool {
        matches!(self.core(), Self::Text(_)) || self.core().is_untyped()
    }

    /// Whether it is a `Deferred`, or an option of one.
    pub(crate) fn is_deferred(&self) -> bool {
        match self {
            Self::Record(record) => record.is_deferred,
            Self::Optional(inner) => inner.is_deferred(),
            _ => false,
        }
    }

    /// Whether it only holds one other value.
    pub(crate) fn is_wrapper(&self) -> bool {
        match self {
            Self::Record(record) => record.form == Form::Newtype,
            _ => matches!(self, Self::Boxed(_) | Self::Optional(_) | Self::Secret(_)),
        }
    }

    /// As [`Self::bare`], but it also looks through options and secrets.
    pub fn core(&'static self) -> &'static Self {
        let mut schema = self.bare();
        // Bounded, because `struct List(Option<Box<List>>)` wraps itself for ever.
        for _ in 0..8 {
            match schema {
                Self::Optional(inner) | Self::Secret(inner) => schema = inner.bare(),
                _ => break,
            }
        }
        schema
    }

    /// The enum that [`Self::core`] finds, if it finds one.
    pub fn as_enum(&'static self) -> Option<&'static Enum> {
        match self.core() {
            Self::Enum(enumeration) => Some(enumeration),
            _ => None,
        }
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
                Self::Tuple(items) => waiting.extend_from_slice(items),
                _ => {
                    for field in schema.own_fields() {
                        waiting.push(field.schema);
                    }
                }
            }
        }
        false
    }

    /// The fields of a struct, or those of all an enum's variants.
    pub fn own_fields(&'static self) -> Vec<&'static Field> {
        let mut fields = Vec::new();
        match self {
            Self::Record(record) => fields.extend(record.fields),
            Self::Enum(it) => {
                for variant in it.variants {
                    fields.extend(variant.record().fields);
                }
            }
            _ => {}
        }
        fields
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

    pub fn has_serde_field(&'static self) -> bool {
        self.reaches(&mut |schema| {
            schema
                .own_fields()
                .iter()
                .any(|field| field.serde.is_some())
        })
    }

    /// The keys of all the secret fields that this schema leads to.
    pub fn secret_keys(&'static self) -> Vec<&'static str> {
        let mut keys = Vec::new();
        self.reaches(&mut |schema| {
            for field in schema.own_fields() {
                let is_section = matches!(field.schema.core(), Self::Record(_) | Self::Enum(_));
                if field.schema.is_secret() || (!is_section && field.schema.holds_secret()) {
                    keys.append(&mut field.spellings());
                }
                keys.append(&mut field.serde_secret_keys());
            }
            for Redirect { from, to } in schema.redirects() {
                if to.is_ok_and(|(_, target)| target.is_secret()) {
                    keys.extend(from.last());
                }
            }
            false
        });
        keys
    }
}
