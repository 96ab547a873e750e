//! Ids packed tightly, and the sorting of them.

use hyperconf_core::error::Problem;

use super::SampleId;

/// Rows are counted in 32 bits, which halves the memory, and is as far as NumPy draws in 32 bits.
pub(in crate::data) type RowIndex = u32;

#[derive(Clone, PartialEq, Eq)]
pub(in crate::data) enum Column {
    Integers(Vec<i64>),
    /// All the texts in one, and where each ends.
    Texts(String, Vec<u32>),
}

impl Column {
    pub fn of_texts(rows: usize) -> Self {
        Self::Texts(String::new(), Vec::with_capacity(rows))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Integers(numbers) => numbers.len(),
            Self::Texts(_, ends) => ends.len(),
        }
    }

    /// `row` must be one of its rows.
    pub fn at(&self, row: usize) -> SampleId<'_> {
        match self {
            Self::Integers(numbers) => SampleId::Integer(numbers[row]),
            Self::Texts(all, ends) => SampleId::Text(&all[span(ends, row)]),
        }
    }

    /// Adds an id. Once one is text, all are.
    pub fn push(&mut self, id: SampleId<'_>) -> Result<(), Problem> {
        let too_many =
            |limit| Problem::limit(format!("the sample ids are past the limit of {limit}"));
        if self.len() == RowIndex::MAX as usize {
            return Err(too_many("4,294,967,295 rows"));
        }
        match (&mut *self, id) {
            (Self::Integers(numbers), SampleId::Integer(number)) => numbers.push(number),
            (Self::Texts(..), SampleId::Integer(number)) => {
                self.push(SampleId::Text(&number.to_string()))?
            }
            (Self::Integers(numbers), SampleId::Text(_)) => {
                let numbers = std::mem::take(numbers);
                *self = Self::of_texts(numbers.len());
                numbers
                    .into_iter()
                    .map(SampleId::Integer)
                    .chain([id])
                    .try_for_each(|id| self.push(id))?;
            }
            (Self::Texts(all, ends), SampleId::Text(text)) => {
                ends.push(
                    u32::try_from(all.len() + text.len()).map_err(|_| too_many("4 GiB of text"))?,
                );
                all.push_str(text);
            }
        }
        Ok(())
    }

    pub fn shrink(&mut self) {
        match self {
            Self::Integers(numbers) => numbers.shrink_to_fit(),
            Self::Texts(all, ends) => {
                all.shrink_to_fit();
                ends.shrink_to_fit();
            }
        }
    }

    /// The rows in the order of their ids, or else two rows that have the same one.
    pub fn sorted(&self) -> Result<Vec<RowIndex>, [usize; 2]> {
        let mut entries: Vec<_> = (0..)
            .take(self.len())
            .map(|row| Entry { key: 0, row })
            .collect();
        match self {
            Self::Integers(numbers) => {
                sort_by(&mut entries, |row| numbers[row].abs_diff(i64::MIN));
                if let Some(tie) = ties(&mut entries).next() {
                    return Err(first_two(tie));
                }
            }
            Self::Texts(all, ends) => {
                sort_texts(&mut entries, |row| &all.as_bytes()[span(ends, row)])?
            }
        }
        Ok(entries.iter().map(|entry| entry.row).collect())
    }
}

fn span(ends: &[u32], row: usize) -> std::ops::Range<usize> {
    row.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[row] as usize
}

/// A row beside its key, so that comparing two needs no trip to their texts.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Entry {
    key: u64,
    row: RowIndex,
}

fn sort_by(entries: &mut [Entry], key: impl Fn(usize) -> u64) {
    entries
        .iter_mut()
        .for_each(|entry| entry.key = key(entry.row as usize));
    entries.sort_unstable_by_key(|entry| entry.key);
}

fn ties(entries: &mut [Entry]) -> impl Iterator<Item = &mut [Entry]> {
    entries
        .chunk_by_mut(|a, b| a.key == b.key)
        .filter(|tie| tie.len() > 1)
}

fn first_two(tie: &mut [Entry]) -> [usize; 2] {
    tie.sort_unstable_by_key(|entry| entry.row);
    [tie[0].row as usize, tie[1].row as usize]
}

/// How many bytes of a text one key holds. Its last byte is how many are left, up to one more.
const KEY_BYTES: usize = 7;

/// Sorts by the first bytes that differ, then each tie by its next ones. UTF-8 sorts by code point.
fn sort_texts<'a>(
    entries: &mut [Entry],
    text: impl Fn(usize) -> &'a [u8],
) -> Result<(), [usize; 2]> {
    let mut waiting = vec![(entries, 0)];
    while let Some((entries, known)) = waiting.pop() {
        let texts = entries
            .iter()
            .map(|entry| &text(entry.row as usize)[known..]);
        let common = texts.reduce(|a, b| &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]);
        let start = known + common.map_or(0, <[u8]>::len);
        sort_by(entries, |row| {
            let rest = &text(row)[start..];
            let (mut key, taken) = ([0; KEY_BYTES + 1], rest.len().min(KEY_BYTES));
            key[..taken].copy_from_slice(&rest[..taken]);
            key[KEY_BYTES] = rest.len().min(KEY_BYTES + 1) as u8;
            u64::from_be_bytes(key)
        });
        for tie in ties(entries) {
            if text(tie[0].row as usize).len() <= start + KEY_BYTES {
                return Err(first_two(tie));
            }
            waiting.push((tie, start + KEY_BYTES));
        }
    }
    Ok(())
}
