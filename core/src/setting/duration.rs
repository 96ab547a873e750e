//! Durations: `30s`, `1h30m`, or a bare number of seconds.

use std::fmt::Write;
use std::time::Duration;

use super::{Coercion, Input, Setting};
use crate::error::Result;
use crate::schema::Schema;
use crate::value::number::Decimal;
use crate::value::{Node, Value};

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

#[diagnostic::do_not_recommend]
impl Setting for Duration {
    const SCHEMA: &'static Schema = &Schema::Notation("duration");

    fn decode(input: Input<'_>) -> Result<Self> {
        let is_bare = input.value.as_f64().is_some();
        let nanoseconds = match &input.value.node {
            _ if is_bare && input.coercion == Coercion::None => None,
            Node::Plain(text) | Node::Text(text) => parse(text),
            Node::Integer(_) | Node::Float(_) => parse(&input.value.to_string()),
            _ => None,
        };
        let duration = nanoseconds.and_then(|total| {
            Some(Self::new(
                (total / SECOND).try_into().ok()?,
                (total % SECOND).try_into().ok()?,
            ))
        });
        duration.ok_or_else(|| input.invalid("a duration such as `30s`, `1h30m` or `250ms`"))
    }

    fn encode(&self) -> Value {
        let mut rest = self.as_nanos();
        let mut text = if rest == 0 { "0s" } else { "" }.to_owned();
        for (spellings, unit) in UNITS {
            if rest >= unit {
                let _ = write!(text, "{}{}", rest / unit, spellings[0]);
                rest %= unit;
            }
        }
        text.into()
    }

    fn stand_in() -> Option<Self> {
        Some(Self::ZERO)
    }
}

fn parse(text: &str) -> Option<u128> {
    if let Some(seconds) = Decimal::parse(text) {
        return times(&seconds, SECOND);
    }
    let (mut rest, mut total) = (text.trim(), None::<u128>);
    while !rest.is_empty() {
        let (digits, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (name, after) = after.split_at(
            after
                .find(|c: char| !c.is_alphabetic())
                .unwrap_or(after.len()),
        );
        let (_, unit) = UNITS
            .iter()
            .find(|(spellings, _)| spellings.contains(&name))?;
        let part = times(&Decimal::parse(digits.trim())?, *unit)?;
        total = Some(total.unwrap_or(0).checked_add(part)?);
        rest = after;
    }
    total
}

/// To the nearest nanosecond. A positive amount that would become zero is refused.
fn times(amount: &Decimal<'_>, unit: u128) -> Option<u128> {
    let (billionths, exact) = amount.scaled(9)?;
    let nanoseconds = billionths.checked_mul(unit)?.checked_add(SECOND / 2)? / SECOND;
    (nanoseconds > 0 || (billionths == 0 && exact)).then_some(nanoseconds)
}
