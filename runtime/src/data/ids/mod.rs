//! The names of rows, and the order that they give.

mod column;
mod exchange;

use std::fmt::{self, Write};
use std::sync::Arc;

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

pub(super) use self::column::IdColumn;
use self::column::RowIndex;

/// A different id for each row: all integers, or all text. Cloning is cheap.
///
/// It serializes as a list, which is how one party sends its order to another.
///
/// ```
/// use hyperconf::data::SampleIds;
///
/// assert_eq!(SampleIds::from_ints([10, 9, 2])?.order(None), [2, 1, 0]);
/// assert_eq!(SampleIds::from_strings(["10", "9", "2"])?.order(None), [0, 2, 1]);
/// assert!(SampleIds::from_ints([7, 7]).is_err());
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct SampleIds(Arc<Indexed>);

#[derive(PartialEq, Eq)]
struct Indexed {
    column: IdColumn,
    sorted: Vec<RowIndex>,
}

/// The id of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SampleId<'a> {
    /// It sorts by value.
    Integer(i64),
    /// It sorts by code point.
    Text(&'a str),
}

impl SampleIds {
    /// Text ids, in the order of the rows. For a mix of text and integers, give all as text.
    ///
    /// # Errors
    ///
    /// Names an id that two rows have. The ids may take 4 GiB in all.
    pub fn from_strings(ids: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let ids = ids.into_iter();
        let mut column = IdColumn::of_texts(ids.size_hint().0);
        for id in ids {
            column.push(SampleId::Text(id.as_ref()))?;
        }
        Self::checked(column)
    }

    /// Integer ids, in the order of the rows.
    ///
    /// # Errors
    ///
    /// Names an id that two rows have.
    pub fn from_ints(ids: impl IntoIterator<Item = i64>) -> Result<Self> {
        let mut column = IdColumn::default();
        for id in ids {
            column.push(SampleId::Integer(id))?;
        }
        Self::checked(column)
    }

    /// `{prefix}_0`, `{prefix}_1` and so on, for data that has no ids. They sort as text.
    ///
    /// # Errors
    ///
    /// If they would take more than 4 GiB.
    pub fn generated(prefix: impl fmt::Display, rows: usize) -> Result<Self> {
        let (mut column, mut id) = (IdColumn::of_texts(0), format!("{prefix}_"));
        let start = id.len();
        for row in 0..rows {
            id.truncate(start);
            // Writing to a string cannot fail.
            let _ = write!(id, "{row}");
            column.push(SampleId::Text(&id))?;
        }
        Self::checked(column)
    }

    fn checked(column: IdColumn) -> Result<Self> {
        Self::new(column).map_err(|(id, [first, second])| {
            let message = format!("rows {first} and {second} have the same sample id `{id}`");
            Problem::new(ProblemKind::DuplicateKey, message).into()
        })
    }

    /// Fails with a repeated id and the first two rows that have it.
    pub(super) fn new(mut column: IdColumn) -> Result<Self, (String, [usize; 2])> {
        column.shrink();
        match column.sorted() {
            Ok(sorted) => Ok(Self(Arc::new(Indexed { column, sorted }))),
            Err(rows) => Err((column.at(rows[0]).to_string(), rows)),
        }
    }

    /// The ids of these rows, which must exist. There are none if a row is repeated.
    pub(super) fn select(&self, rows: &[usize]) -> Option<Self> {
        let mut column = match self.0.column {
            IdColumn::Integers(_) => IdColumn::Integers(Vec::with_capacity(rows.len())),
            IdColumn::Texts(..) => IdColumn::of_texts(rows.len()),
        };
        for &row in rows {
            column.push(self.0.column.at(row)).ok()?;
        }
        Self::new(column).ok()
    }

    /// How many ids there are.
    pub fn len(&self) -> usize {
        self.0.sorted.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.sorted.is_empty()
    }

    /// The id of a row.
    pub fn get(&self, row: usize) -> Option<SampleId<'_>> {
        (row < self.len()).then(|| self.0.column.at(row))
    }

    /// The ids, in the order of the rows.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = SampleId<'_>> {
        (0..self.len()).map(|row| self.0.column.at(row))
    }

    /// The rows sorted by id, and then, with a seed, shuffled exactly as by NumPy's
    /// `np.random.seed(seed)` and `np.random.shuffle`.
    ///
    /// Parties that hold the same ids thus visit them in the same order, whatever the order of their rows.
    pub fn order(&self, seed: Option<u32>) -> Vec<usize> {
        let mut rows: Vec<_> = self.0.sorted.iter().map(|&row| row as usize).collect();
        if let Some(seed) = seed {
            let mut random = rand_mt::Mt::new(seed);
            for last in (1..rows.len() as RowIndex).rev() {
                let mask = RowIndex::MAX >> last.leading_zeros();
                let mut other = random.next_u32() & mask;
                while other > last {
                    other = random.next_u32() & mask;
                }
                rows.swap(last as usize, other as usize);
            }
        }
        rows
    }
}

impl fmt::Debug for SampleIds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl fmt::Display for SampleId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
