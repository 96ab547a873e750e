//! Numbers as spreadsheets write them.

use super::DecimalMark::{self, Comma, Point};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    /// A number, and what its spelling shows of the file's decimal mark.
    Number(f64, Clue),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Clue {
    None,
    /// `0,5`
    Decimal(DecimalMark),
    /// `1.234,5` or `1.234.567`, with this decimal mark.
    Grouped(DecimalMark),
    /// `1,234`, which was read as if this were the decimal mark.
    Unsure(DecimalMark),
}

const MISSING: [&str; 10] = [
    "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-",
];
/// What groups thousands besides the other mark: spaces, and Swiss apostrophes.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

impl DecimalMark {
    pub(super) fn symbol(self) -> char {
        match self {
            Point => '.',
            Comma => ',',
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Point => Comma,
            Comma => Point,
        }
    }
}

fn is_missing(text: &str) -> bool {
    text.len() <= 4 && MISSING.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Reads a trimmed cell, with this decimal mark or with the one that it seems to have.
pub(super) fn read(text: &str, mark: Option<DecimalMark>) -> Cell {
    if is_missing(text) {
        return Cell::Missing;
    }
    if let Some(flag) = ["false", "true"]
        .iter()
        .position(|word| text.eq_ignore_ascii_case(word))
    {
        return Cell::Number(flag as f64, Clue::None);
    }
    let with = |mark| with_mark(text, mark);
    let outcome = match mark {
        Some(mark) => with(mark).map(|number| (number, Clue::None)),
        None if !text.contains(['.', ',']) => with(Point).map(|number| (number, Clue::None)),
        None => {
            let sure = |mark: DecimalMark| {
                if text.contains(mark.other().symbol()) {
                    Clue::Grouped(mark)
                } else {
                    Clue::Decimal(mark)
                }
            };
            match (with(Point), with(Comma)) {
                (Some(number), Some(_)) if text.contains('.') => {
                    Some((number, Clue::Unsure(Point)))
                }
                (Some(_), Some(number)) => Some((number, Clue::Unsure(Comma))),
                (Some(number), None) => Some((number, sure(Point))),
                (None, number) => number.map(|number| (number, sure(Comma))),
            }
        }
    };
    outcome.map_or(Cell::Other, |(number, clue)| Cell::Number(number, clue))
}

fn with_mark(text: &str, mark: DecimalMark) -> Option<f64> {
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => (-1.0, unsigned),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark.symbol()) {
        return None;
    }
    let (whole, rest) = unsigned.split_at(
        unsigned
            .find([mark.symbol(), 'e', 'E'])
            .unwrap_or(unsigned.len()),
    );
    let mut groups = whole.split(|c| c == mark.other().symbol() || SPACERS.contains(&c));
    let first = groups.next()?;
    let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if rest.contains(mark.other().symbol())
        || (first.len() < whole.len() && !(can_lead && groups.clone().all(|it| it.len() == 3)))
    {
        return None;
    }
    // On the stack, since a file of decimal commas comes here for every cell.
    let mut digits = [0; 64];
    let mut bytes = first
        .bytes()
        .chain(groups.flat_map(str::bytes))
        .chain(rest.bytes());
    let length = digits
        .iter_mut()
        .zip(&mut bytes)
        .map(|(place, byte)| *place = if byte == b',' { b'.' } else { byte })
        .count();
    let number: f64 = std::str::from_utf8(&digits[..length])
        .ok()
        .filter(|_| bytes.next().is_none())?
        .parse()
        .ok()?;
    Some(sign * number)
}
