//! Numbers as spreadsheets write them.

use super::settings::DecimalMark::{self, Comma, Point};

/// What a cell holds.
pub(super) enum Cell {
    Missing,
    Number(f64, MarkEvidence),
    Other,
}

/// What the spelling of a number shows about the file's decimal mark.
#[derive(Clone, Copy)]
pub(super) enum MarkEvidence {
    None,
    /// `0,5`
    Decimal(DecimalMark),
    /// `1.234,5` or `1.234.567`, which need this decimal mark.
    Grouped(DecimalMark),
    /// `1,234`, which was read as if this were the decimal mark.
    Ambiguous(DecimalMark),
}

const MISSING: [&str; 10] = [
    "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-",
];
/// What programs write for a missing id or label, besides a spreadsheet's errors.
const MARKERS: [&str; 5] = ["\\N", "#NA", "-nan", "NaT", "n.a."];
/// What people write for one. Each can be the name of a class too.
const PERHAPS_MISSING: [&str; 6] = ["--", ".", "nil", "missing", "unknown", "undefined"];
/// Spaces and Swiss apostrophes group thousands, whichever the decimal mark is.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

impl DecimalMark {
    fn symbol(self) -> char {
        if self == Point { '.' } else { ',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Point { Comma } else { Point }
    }
}

/// Whether `text` is one of `words`, in any letter case.
pub(super) fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// `none` and `-` do not, since they are often the names of real classes.
pub(super) fn surely_means_missing(text: &str) -> bool {
    (is_among(text, &MISSING) && !is_among(text, &["none", "-"]))
        || is_among(text, &MARKERS)
        || is_spreadsheet_error(text)
}

pub(super) fn could_mean_missing(text: &str) -> bool {
    surely_means_missing(text) || is_among(text, &MISSING) || is_among(text, &PERHAPS_MISSING)
}

/// `#VALUE!` and `#NAME?` in any language, the `####` of a narrow column, and LibreOffice's `Err:502`.
pub(super) fn is_spreadsheet_error(text: &str) -> bool {
    let is_error = |name: &str| {
        (name.len() > 2 && name.ends_with(['!', '?']) && !name.contains(char::is_lowercase))
            || (name.len() > 1 && name.bytes().all(|byte| byte == b'#'))
            || ["NV", "N/D", "N/B", "Н/Д", "GETTING_DATA"].contains(&name)
    };
    text.strip_prefix('#').is_some_and(is_error) || text.strip_prefix("Err:").is_some_and(is_digits)
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Reads a trimmed cell with this decimal mark, or else with the one that it seems to have.
pub(super) fn read(text: &str, mark: Option<DecimalMark>) -> Cell {
    if is_among(text, &MISSING) {
        return Cell::Missing;
    } else if is_among(text, &["false", "true"]) {
        return Cell::Number(is_among(text, &["true"]).into(), MarkEvidence::None);
    } else if mark.is_some() || !text.contains(['.', ',']) {
        let number = parse(text, mark.unwrap_or(Point));
        return number.map_or(Cell::Other, |it| Cell::Number(it, MarkEvidence::None));
    }
    let certain = |mark: DecimalMark| match text.contains(mark.other().symbol()) {
        true => MarkEvidence::Grouped(mark),
        false => MarkEvidence::Decimal(mark),
    };
    match (parse(text, Point), parse(text, Comma)) {
        (Some(number), Some(_)) if text.contains('.') => {
            Cell::Number(number, MarkEvidence::Ambiguous(Point))
        }
        (Some(_), Some(number)) => Cell::Number(number, MarkEvidence::Ambiguous(Comma)),
        (Some(number), None) => Cell::Number(number, certain(Point)),
        (None, Some(number)) => Cell::Number(number, certain(Comma)),
        (None, None) => Cell::Other,
    }
}

/// Checks and removes the grouping of thousands, and leaves the rest to the standard parser.
fn parse(text: &str, mark: DecimalMark) -> Option<f64> {
    let (point, grouping) = (mark.symbol(), mark.other().symbol());
    let (sign, unsigned) = match text.strip_prefix(['-', '−']) {
        Some(unsigned) => (-1.0, unsigned),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let end = unsigned.find([point, 'e', 'E']).unwrap_or(unsigned.len());
    let (whole, rest) = unsigned.split_at(end);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == point) || rest.contains(grouping)
    {
        return None;
    }
    let mut groups = whole.split(|c| c == grouping || SPACERS.contains(&c));
    let first = groups.next()?;
    let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if first.len() < whole.len() && !(can_lead && groups.clone().all(|it| it.len() == 3)) {
        return None;
    }
    let mut plain = String::with_capacity(unsigned.len());
    plain.push_str(first);
    plain.extend(groups);
    plain.extend(rest.chars().map(|c| if c == point { '.' } else { c }));
    Some(sign * plain.parse::<f64>().ok()?)
}
