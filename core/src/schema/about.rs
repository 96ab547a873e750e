//! What help, templates and JSON Schemas need to know of a type.

use std::fmt;

use super::literal::Range;
use super::{Enum, Field, Record, Rule, Schema};

impl Schema {
    /// The Rust name of the struct or enum that [`Self::core`] finds.
    pub fn name(&'static self) -> &'static str {
        match self.core() {
            Self::Record(record) => record.name,
            Self::Enum(enumeration) => enumeration.name,
            _ => "",
        }
    }

    /// Its own doc comment, or else that of the type that it wraps.
    pub fn doc(&'static self) -> &'static str {
        match (self, self.core()) {
            (Self::Record(record), _) if !record.doc.is_empty() => record.doc,
            (_, Self::Record(record)) => record.doc,
            (_, Self::Enum(enumeration)) => enumeration.doc,
            _ => "",
        }
    }

    /// Whether it is written as a map of declared keys.
    pub fn has_keys(&'static self) -> bool {
        let names_variant =
            |enumeration: &Enum| enumeration.names_its_variant() && !enumeration.is_only_names();
        self.as_enum().is_some_and(names_variant) || self.core().section().is_some()
    }

    /// The range on a newtype's field.
    pub fn wrapped_range(&self) -> Option<&'static Range> {
        match self {
            Self::Optional(inner) => inner.wrapped_range(),
            Self::Record(record) => record.wrapped()?.range,
            _ => None,
        }
    }
}

impl Record {
    /// Its rules, and those of its flattened sections.
    pub fn all_rules(&self) -> Vec<&'static Rule> {
        let mut rules = Vec::from_iter(self.rules);
        for section in self.fields.iter().filter_map(Field::flattened) {
            rules.append(&mut section.all_rules());
        }
        rules
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)?;
        self.why.iter().try_for_each(|why| write!(f, " ({why})"))
    }
}
