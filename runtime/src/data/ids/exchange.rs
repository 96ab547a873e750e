//! Sending ids to another party, and matching that party's ids with ours.

use std::fmt;

use hyperconf_core::{Problem, ProblemExt, Result};
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{IdColumn, Indexed, SampleId, SampleIds};

/// How many ids a message names.
const NAMED: usize = 3;

impl SampleIds {
    /// The row that has this id. An integer and its digits count as the same.
    fn row_of(&self, id: SampleId<'_>) -> Option<usize> {
        let digits;
        let id = match (&self.0.column, id) {
            (IdColumn::Texts(..), SampleId::Integer(number)) => {
                digits = number.to_string();
                SampleId::Text(&digits)
            }
            (IdColumn::Integers(_), SampleId::Text(text)) => SampleId::parse(text),
            _ => id,
        };
        let Indexed { column, sorted } = &*self.0;
        let position = sorted.binary_search_by_key(&id, |&row| column.at(row as usize));
        Some(sorted[position.ok()?] as usize)
    }

    /// Our row for each of `theirs`, if the two are the same set.
    pub(in crate::data) fn rows_in_order_of(&self, theirs: &Self) -> Result<Vec<usize>> {
        let mut rows = Vec::with_capacity(theirs.len());
        for id in theirs.iter() {
            let Some(row) = self.row_of(id) else { break };
            rows.push(row);
        }
        if rows.len() == theirs.len() && rows.len() == self.len() {
            return Ok(rows);
        }
        let mut problem = Problem::invalid("the order is of other samples than the dataset has");
        for (these, others, side) in [(theirs, self, "the order"), (self, theirs, "the dataset")] {
            let (mut note, mut count) = (format!("only {side} has"), 0);
            for id in these.iter() {
                if others.row_of(id).is_none() {
                    count += 1;
                    if count <= NAMED {
                        note += &format!("{} `{id}`", if count > 1 { "," } else { "" });
                    }
                }
            }
            if count > NAMED {
                note += &format!(" and {} more", count - NAMED);
            }
            if count > 0 {
                problem = problem.note(note);
            }
        }
        Err(problem.into())
    }
}

impl<'a> SampleId<'a> {
    /// An integer if `text` is the usual spelling of one. `007` and `+7` stay text.
    pub(in crate::data) fn parse(text: &'a str) -> Self {
        let is_padded = matches!(
            text.as_bytes(),
            [b'+', ..] | [b'0', _, ..] | [b'-', b'0', ..]
        );
        match text.parse() {
            Ok(number) if !is_padded => Self::Integer(number),
            _ => Self::Text(text),
        }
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

/// Reads a list of integers or strings. A mix becomes all text, as in NumPy.
impl<'de> Deserialize<'de> for SampleIds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let column = deserializer.deserialize_seq(ListVisitor)?;
        Self::checked(column).map_err(|error| de::Error::custom(error.problems()[0].message()))
    }
}

struct ListVisitor;

impl<'de> Visitor<'de> for ListVisitor {
    type Value = IdColumn;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of sample ids")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut ids: A) -> Result<IdColumn, A::Error> {
        let mut column = IdColumn::default();
        while ids.next_element_seed(IdVisitor(&mut column))?.is_some() {}
        Ok(column)
    }
}

struct IdVisitor<'a>(&'a mut IdColumn);

impl IdVisitor<'_> {
    fn id<E: de::Error>(self, id: SampleId<'_>) -> Result<(), E> {
        self.0
            .push(id)
            .map_err(|problem| E::custom(problem.message()))
    }
}

impl<'de> DeserializeSeed<'de> for IdVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl Visitor<'_> for IdVisitor<'_> {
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
