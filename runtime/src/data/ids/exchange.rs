//! Ids on their way between parties.

use std::fmt;

use hyperconf_core::error::Result;
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Column, SampleId, SampleIds};
use crate::data::dataset::invalid;

/// How many ids a message names.
const NAMED: usize = 3;

impl SampleIds {
    /// The row that has this id. An integer and its digits count as the same.
    fn row_of(&self, id: SampleId<'_>) -> Option<usize> {
        let digits;
        let id = match (&self.0.column, id) {
            (Column::Texts(..), SampleId::Integer(number)) => {
                digits = number.to_string();
                SampleId::Text(&digits)
            }
            (Column::Integers(_), SampleId::Text(text)) => SampleId::of_spelling(text),
            _ => id,
        };
        let position = self
            .0
            .sorted
            .binary_search_by_key(&id, |&row| self.0.column.at(row as usize));
        position
            .ok()
            .map(|position| self.0.sorted[position] as usize)
    }

    /// Our row for each of `theirs`, if the two are the same set.
    pub(in crate::data) fn rows_in_order_of(&self, theirs: &Self) -> Result<Vec<usize>> {
        let rows: Option<Vec<_>> = theirs.iter().map(|id| self.row_of(id)).collect();
        if let Some(rows) = rows.filter(|rows| rows.len() == self.len()) {
            return Ok(rows);
        }
        let mut problem = invalid("the order is of other samples than the dataset has");
        for (these, others, place) in [(theirs, self, "the order"), (self, theirs, "the dataset")] {
            let mut lacking = these.iter().filter(|&id| others.row_of(id).is_none());
            let named: Vec<_> = lacking
                .by_ref()
                .take(NAMED)
                .map(|id| format!("`{id}`"))
                .collect();
            let more = match lacking.count() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            if !named.is_empty() {
                problem = problem.note(format!("only {place} has {}{more}", named.join(", ")));
            }
        }
        Err(problem.into())
    }
}

impl<'a> SampleId<'a> {
    /// An integer, if `text` is just how one is written: not `007` or `+7`.
    pub(in crate::data) fn of_spelling(text: &'a str) -> Self {
        let is_padded = matches!(
            text.as_bytes(),
            [b'+', ..] | [b'0', _, ..] | [b'-', b'0', ..]
        );
        text.parse()
            .ok()
            .filter(|_| !is_padded)
            .map_or(Self::Text(text), Self::Integer)
    }
}

impl Serialize for SampleId<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Integer(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

impl Serialize for SampleIds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// From a list of integers or strings. A mix is all text, as it is to NumPy.
impl<'de> Deserialize<'de> for SampleIds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let column = deserializer.deserialize_seq(List)?;
        Self::checked(column).map_err(|error| de::Error::custom(error.problems()[0].message()))
    }
}

struct List;

impl<'de> Visitor<'de> for List {
    type Value = Column;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of sample ids")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut ids: A) -> Result<Column, A::Error> {
        let mut column = Column::Integers(Vec::new());
        while ids.next_element_seed(Push(&mut column))?.is_some() {}
        Ok(column)
    }
}

struct Push<'a>(&'a mut Column);

impl Push<'_> {
    fn id<E: de::Error>(self, id: SampleId<'_>) -> Result<(), E> {
        self.0
            .push(id)
            .map_err(|problem| E::custom(problem.message()))
    }
}

impl<'de> DeserializeSeed<'de> for Push<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl Visitor<'_> for Push<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, or an integer that fits `i64`")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.id(SampleId::Integer(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        let signed = number
            .try_into()
            .map_err(|_| E::invalid_value(de::Unexpected::Unsigned(number), &self))?;
        self.visit_i64(signed)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.id(SampleId::Text(text))
    }
}
