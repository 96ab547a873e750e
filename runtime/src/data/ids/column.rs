//! Ids packed tightly, and the sorting of them.

use hyperconf_core::{Problem, ProblemExt};

use super::SampleId;

/// 32 bits halve the memory. For more rows, NumPy would also draw its random numbers differently.
pub(in crate::data) type RowIndex = u32;

#[derive(Clone, PartialEq, Eq)]
pub(in crate::data) enum IdColumn {
    Integers(Vec<i64>),
    /// All the texts joined, and where each ends.
    Texts(String, Vec<u32>),
}

impl Default for IdColumn {
    fn default() -> Self {
        Self::Integers(Vec::new())
    }
}

impl IdColumn {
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
                for number in numbers {
                    self.push(SampleId::Integer(number))?;
                }
                self.push(id)?;
            }
            (Self::Texts(all, ends), SampleId::Text(text)) => {
                let end = u32::try_from(all.len() + text.len());
                ends.push(end.map_err(|_| too_many("4 GiB of text"))?);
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
        let mut entries = vec![Entry { key: 0, row: 0 }; self.len()];
        for (row, entry) in entries.iter_mut().enumerate() {
            entry.row = row as RowIndex;
        }
        // Each group of entries is equal in its first `depth` bytes, and is sorted by the next ones.
        let mut groups = vec![(&mut entries[..], 0)];
        while let Some((group, depth)) = groups.pop() {
            let depth = self.set_keys(group, depth);
            group.sort_unstable_by_key(|entry| entry.key);
            for tie in group.chunk_by_mut(|a, b| a.key == b.key) {
                if tie.len() == 1 {
                    continue;
                }
                match self.at(tie[0].row as usize) {
                    SampleId::Text(text) if text.len() > depth => groups.push((tie, depth)),
                    _ => return Err(first_two_rows(tie)),
                }
            }
        }
        Ok(entries.iter().map(|entry| entry.row).collect())
    }

    /// Gives each entry a key that sorts as its id does from the byte `depth` on.
    /// Returns the depth up to which equal keys mean equal texts.
    fn set_keys(&self, entries: &mut [Entry], depth: usize) -> usize {
        let (all, ends) = match self {
            Self::Texts(all, ends) => (all.as_bytes(), ends),
            Self::Integers(numbers) => {
                for entry in entries {
                    entry.key = numbers[entry.row as usize].abs_diff(i64::MIN);
                }
                return 0;
            }
        };
        // The order of UTF-8 bytes is that of code points.
        let text = |entry: &Entry| &all[span(ends, entry.row as usize)][depth..];
        let mut prefix = entries.first().map_or(&[][..], text);
        for entry in &*entries {
            let shared = prefix.iter().zip(text(entry)).take_while(|(a, b)| a == b);
            prefix = &prefix[..shared.count()];
        }
        for entry in entries {
            let rest = &text(entry)[prefix.len()..];
            let (mut key, taken) = ([0; KEY_BYTES + 1], rest.len().min(KEY_BYTES));
            key[..taken].copy_from_slice(&rest[..taken]);
            key[KEY_BYTES] = rest.len().min(KEY_BYTES + 1) as u8;
            entry.key = u64::from_be_bytes(key);
        }
        depth + prefix.len() + KEY_BYTES
    }
}

/// How many bytes of text a key holds. Its last byte is the length, so that shorter texts come first.
const KEY_BYTES: usize = 7;

/// A row with its sort key, so that a comparison does not have to fetch the ids.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Entry {
    key: u64,
    row: RowIndex,
}

fn span(ends: &[u32], row: usize) -> std::ops::Range<usize> {
    row.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[row] as usize
}

fn first_two_rows(entries: &[Entry]) -> [usize; 2] {
    let (mut first, mut second) = (usize::MAX, usize::MAX);
    for entry in entries {
        second = second.min(first.max(entry.row as usize));
        first = first.min(entry.row as usize);
    }
    [first, second]
}
