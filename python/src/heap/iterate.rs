//! Iteration. It is lazy, so a loop sees what its body changes.

use hyperconf_core::ProblemExt;

use super::{Data, Heap, Object, Part, Range};
use crate::budget::{Outcome, raise, too_large, unsupported};

#[derive(Clone)]
pub(crate) enum Cursor {
    Done,
    /// A list, and the position of its next item.
    Forward(usize, usize),
    /// A list, and the position after its next item.
    Backward(usize, usize),
    /// The positions in a range that are left, and whether to go from their end.
    Counting(Range, std::ops::Range<i128>, bool),
    Entries {
        dict: usize,
        part: Part,
        version: u32,
        left: std::ops::Range<usize>,
        is_backward: bool,
    },
    Enumerate(usize, i128),
    /// Other cursors, and whether they must end together.
    Zip(Vec<usize>, bool),
}

impl Heap {
    pub fn store_cursor(&mut self, cursor: Cursor) -> Outcome<usize> {
        let inner = match &cursor {
            Cursor::Zip(all, _) => all.len(),
            _ => 0,
        };
        self.budget.reserve::<Cursor>(inner + 1)?;
        self.cursors.push(cursor);
        Ok(self.cursors.len() - 1)
    }

    pub fn cursor(&mut self, data: &Data, is_backward: bool) -> Outcome<usize> {
        let entries = |heap: &Self, dict: usize, part| {
            let (version, left) = (heap.dicts[dict].version, 0..heap.dicts[dict].entries.len());
            Cursor::Entries {
                dict,
                part,
                version,
                left,
                is_backward,
            }
        };
        let cursor = match *data {
            Data::Iterator(id) if !is_backward => return Ok(id),
            Data::List(id) | Data::Tuple(id) if is_backward => {
                Cursor::Backward(id, self.lists[id].len())
            }
            Data::List(id) | Data::Tuple(id) => Cursor::Forward(id, 0),
            Data::Range(range) => Cursor::Counting(range, 0..range.len(), is_backward),
            Data::Dict(dict) => entries(self, dict, Part::Keys),
            Data::View(dict, part) => entries(self, dict, part),
            Data::Set(set) if !is_backward && self.dicts[set].entries.len() < 2 => {
                entries(self, set, Part::Keys)
            }
            Data::Set(_) => {
                return Err(unsupported(
                    "relying on the order of a set",
                    "put `sorted(...)` around it",
                ));
            }
            Data::Text(ref text) => {
                let letters = text
                    .split_inclusive(|_| true)
                    .map(|letter| self.text(letter))
                    .collect::<Outcome<Vec<_>>>()?;
                let letters = self.tuple(letters)?;
                return self.cursor(&letters, is_backward);
            }
            _ => return Err(data.is_not("a sequence")),
        };
        self.store_cursor(cursor)
    }

    pub fn next(&mut self, cursor: usize) -> Outcome<Option<Object>> {
        self.next_at(cursor, 0)
    }

    fn next_at(&mut self, cursor: usize, depth: usize) -> Outcome<Option<Object>> {
        let (depth, site) = (self.budget.deeper(depth)?, self.here);
        let item = match &mut self.cursors[cursor] {
            Cursor::Done => None,
            Cursor::Forward(list, next) => self.lists[*list]
                .get(*next)
                .cloned()
                .inspect(|_| *next += 1),
            Cursor::Backward(list, end) => end
                .checked_sub(1)
                .and_then(|last| self.lists[*list].get(last))
                .cloned()
                .inspect(|_| *end -= 1),
            Cursor::Counting(range, left, is_backward) => {
                take(left, *is_backward).map(|index| Data::Int(range.at(index)).at(site))
            }
            Cursor::Entries { dict, version, .. } if self.dicts[*dict].version != *version => {
                return Err(raise("the keys of a dict changed during a loop over it")
                    .with_help("loop over `list(...)` of it"));
            }
            Cursor::Entries {
                dict,
                part,
                left,
                is_backward,
                ..
            } => {
                let entries = &self.dicts[*dict].entries;
                let entry = take(left, *is_backward).map(|index| entries[index].clone());
                match (entry, *part) {
                    (None, _) => None,
                    (Some(entry), Part::Keys) => Some(entry.key),
                    (Some(entry), Part::Values) => Some(entry.value),
                    (Some(entry), Part::Items) => Some(self.group(vec![entry.key, entry.value])?),
                }
            }
            Cursor::Enumerate(inner, next) => {
                let (inner, index) = (*inner, Data::Int(*next).at(site));
                *next = next.checked_add(1).ok_or_else(too_large)?;
                self.next_at(inner, depth)?
                    .map(|item| self.group(vec![index, item]))
                    .transpose()?
            }
            Cursor::Zip(all, is_strict) => {
                let (all, is_strict) = (all.clone(), *is_strict);
                return self.next_of_each(&all, is_strict, depth);
            }
        };
        if item.is_none() {
            self.cursors[cursor] = Cursor::Done;
        }
        Ok(item)
    }

    fn next_of_each(
        &mut self,
        cursors: &[usize],
        is_strict: bool,
        depth: usize,
    ) -> Outcome<Option<Object>> {
        self.budget.step(cursors.len())?;
        let mut items = Vec::new();
        for &cursor in cursors {
            match self.next_at(cursor, depth)? {
                Some(item) => items.push(item),
                None if is_strict => {}
                None => return Ok(None),
            }
        }
        match items.len() {
            0 => Ok(None),
            count if count == cursors.len() => self.group(items).map(Some),
            _ => Err(raise("the arguments of `zip` have different lengths")),
        }
    }

    fn group(&mut self, items: Vec<Object>) -> Outcome<Object> {
        self.store(items).map(|id| self.object(Data::Tuple(id)))
    }

    /// All the items, in order.
    pub fn items(&mut self, data: &Data) -> Outcome<Vec<Object>> {
        let length = match data {
            Data::Iterator(_) => 0,
            _ => self
                .len(data)
                .map_or(0, |length| usize::try_from(length).unwrap_or(usize::MAX)),
        };
        self.budget.reserve::<Object>(length)?;
        if let Data::List(id) | Data::Tuple(id) = *data {
            return self.budget.step(length).map(|()| self.lists[id].clone());
        }
        let (cursor, mut items) = (self.cursor(data, false)?, Vec::with_capacity(length));
        while let Some(item) = self.next(cursor)? {
            self.budget
                .reserve::<Object>(usize::from(items.len() >= length))?;
            items.push(item);
        }
        Ok(items)
    }

    /// All the items, where their order does not matter, so that a set is allowed.
    pub fn members(&mut self, data: &Data) -> Outcome<Vec<Object>> {
        match *data {
            Data::Set(set) => self.items(&Data::Dict(set)),
            _ => self.items(data),
        }
    }
}

fn take<I: DoubleEndedIterator>(left: &mut I, from_end: bool) -> Option<I::Item> {
    match from_end {
        true => left.next_back(),
        false => left.next(),
    }
}
