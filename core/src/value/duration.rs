//! The spelling of durations: `30s`, `1h30m`, or a bare number of seconds.

use std::fmt::Write;
use std::time::Duration;

use super::number::{Decimal, multiply_add};
use crate::key::same_text;

const SECOND: u128 = 1_000_000_000;

/// Each unit's spellings and nanoseconds, largest first. The first spelling is written.
const UNITS: [(&[&str], u128); 7] = [
    (&["d", "day", "days"], 86_400 * SECOND),
    (&["h", "hr", "hour", "hours"], 3_600 * SECOND),
    (&["m", "min", "mins", "minute", "minutes"], 60 * SECOND),
    (&["s", "sec", "secs", "second", "seconds"], SECOND),
    (&["ms"], 1_000_000),
    (&["us", "µs", "μs"], 1_000),
    (&["ns"], 1),
];

pub(crate) fn spell(duration: Duration) -> String {
    let mut rest = duration.as_nanos();
    let mut text = if rest == 0 { "0s" } else { "" }.to_owned();
    for (spellings, unit) in UNITS {
        if rest >= unit {
            let _ = write!(text, "{}{}", rest / unit, spellings[0]);
            rest %= unit;
        }
    }
    text
}

/// The seconds of a duration that is written with its units.
pub fn seconds(text: &str) -> Option<f64> {
    Some(sum_of_parts(text)? as f64 / SECOND as f64)
}

/// Reads a duration. The compiler calls this too, to check `default = "30s"`.
pub const fn parse(text: &str) -> Option<Duration> {
    let nanoseconds = match Decimal::parse(text) {
        Some(seconds) => in_nanoseconds(&seconds, SECOND),
        None => sum_of_parts(text),
    };
    match nanoseconds {
        Some(total) if total <= Duration::MAX.as_nanos() => Some(Duration::new(
            (total / SECOND) as u64,
            (total % SECOND) as u32,
        )),
        _ => None,
    }
}

/// The nanoseconds in one or more amounts, each with its unit: `1h 30m`.
const fn sum_of_parts(mut text: &str) -> Option<u128> {
    let mut total = 0_u128;
    while let Some((amount, rest)) = Decimal::parse_start(trim_start(text))
        && let Some((unit, rest)) = split_unit(trim_start(rest))
        && let Some(part) = in_nanoseconds(&amount, unit)
    {
        total = total.saturating_add(part);
        text = trim_start(rest);
        if text.is_empty() {
            return Some(total);
        }
    }
    None
}

/// The nanoseconds of the unit that `text` starts with, and the rest of the text.
/// The longest spelling wins, so that `ms` is not read as `m`.
const fn split_unit(text: &str) -> Option<(u128, &str)> {
    let mut longest: Option<(u128, &str)> = None;
    let mut units = UNITS.as_slice();
    while let &[(mut spellings, unit), ref other_units @ ..] = units {
        while let [spelling, other_spellings @ ..] = spellings {
            if let Some((start, rest)) = text.split_at_checked(spelling.len())
                && same_text(start, spelling)
                && !matches!(longest, Some((_, shortest)) if shortest.len() < rest.len())
            {
                longest = Some((unit, rest));
            }
            spellings = other_spellings;
        }
        units = other_units;
    }
    longest
}

/// `str::trim_start`, which is not a `const fn`.
const fn trim_start(mut text: &str) -> &str {
    loop {
        // No white space takes more than three bytes of UTF-8.
        let code = match *text.as_bytes() {
            [a @ ..0x80, ..] => a as u32,
            [a @ ..0xE0, b, ..] => (a as u32 & 0x1F) << 6 | b as u32 & 0x3F,
            [a @ ..0xF0, b, c, ..] => {
                (a as u32 & 0xF) << 12 | (b as u32 & 0x3F) << 6 | c as u32 & 0x3F
            }
            _ => return text,
        };
        match char::from_u32(code) {
            Some(first) if first.is_whitespace() => text = text.split_at(first.len_utf8()).1,
            _ => return text,
        }
    }
}

/// Rounds to the nearest nanosecond. A positive amount that would become zero is refused.
const fn in_nanoseconds(amount: &Decimal<'_>, unit: u128) -> Option<u128> {
    if let Some((billionths, exact)) = amount.scaled(9)
        && let Some(product) = multiply_add(billionths, unit, SECOND / 2)
        && (product >= SECOND || (billionths == 0 && exact))
    {
        return Some(product / SECOND);
    }
    None
}
