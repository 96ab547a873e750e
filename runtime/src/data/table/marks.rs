//! Which decimal mark a file has, going by all of its cells.

use super::DecimalMark::{self, Comma, Point};
use super::number::Clue;
use super::source::Place;

/// The first cell that gave each clue, for each mark.
#[derive(Default)]
pub(super) struct Marks {
    sure: [Option<Place>; 2],
    unsure: [Option<Place>; 2],
    is_grouped: bool,
}

pub(super) enum Verdict {
    /// Every cell was read right.
    Settled,
    /// Some cells group thousands, and must be read again with this decimal mark.
    Reread(DecimalMark),
    /// This cell has two meanings.
    Ambiguous(Place),
    /// These cells have different marks.
    Mixed(Place, Place),
}

impl Marks {
    pub fn note(&mut self, clue: Clue, place: Place) {
        self.is_grouped |= matches!(clue, Clue::Grouped(_));
        let first = match clue {
            Clue::None => return,
            Clue::Decimal(mark) | Clue::Grouped(mark) => &mut self.sure[mark as usize],
            Clue::Unsure(mark) => &mut self.unsure[mark as usize],
        };
        first.get_or_insert(place);
    }

    /// A mark that has been seen for sure, so that more cells with it can tell nothing new.
    pub fn known(&self) -> Option<DecimalMark> {
        [Point, Comma]
            .into_iter()
            .find(|&mark| self.sure[mark as usize].is_some())
    }

    pub fn with(&self, other: &Self) -> Self {
        let first = |a: [Option<Place>; 2], b: [Option<Place>; 2]| {
            [0, 1].map(|mark| a[mark].into_iter().chain(b[mark]).min())
        };
        Self {
            sure: first(self.sure, other.sure),
            unsure: first(self.unsure, other.unsure),
            is_grouped: self.is_grouped || other.is_grouped,
        }
    }

    pub fn verdict(&self, separator: u8) -> Verdict {
        let mark = match self.sure {
            [Some(a), Some(b)] => return Verdict::Mixed(a.min(b), a.max(b)),
            [Some(_), None] => Point,
            [None, Some(_)] => Comma,
            // Where commas separate, `1.234` has a decimal point.
            [None, None] if separator == b',' => Point,
            [None, None] => {
                return self
                    .unsure
                    .iter()
                    .flatten()
                    .min()
                    .map_or(Verdict::Settled, |&it| Verdict::Ambiguous(it));
            }
        };
        match self.unsure[mark.other() as usize] {
            None => Verdict::Settled,
            Some(_) if self.is_grouped => Verdict::Reread(mark),
            Some(place) => Verdict::Ambiguous(place),
        }
    }
}
