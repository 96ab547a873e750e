//! The format specs of f-strings, such as `>8.3f`.

use hyperconf_core::View;
use hyperconf_core::value::python;

use crate::budget::{Outcome, WRITE_IT_OUT, raise, unsupported};
use crate::heap::{Data, Heap};

/// No float has more digits than this to show.
const MOST_PRECISION: usize = 1100;

#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub kind: Option<char>,
}

/// Takes the first character of `text`, if it is one of `choices`.
pub(super) fn take(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|&c| choices.contains(c))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

/// Takes the number that `text` starts with. One that overflows is left for the budget to refuse.
pub(super) fn take_count(text: &mut &str) -> Option<usize> {
    let digits;
    (digits, *text) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl Spec {
    fn parse(mut text: &str) -> Option<Self> {
        let text = &mut text;
        let fill = text
            .chars()
            .next()
            .filter(|_| text.chars().nth(1).is_some_and(|c| "<>=^".contains(c)));
        *text = &text[fill.map_or(0, char::len_utf8)..];
        let spec = Self {
            fill,
            align: take(text, "<>=^"),
            sign: take(text, "+- "),
            is_alternate: take(text, "#").is_some(),
            pads_with_zeros: fill.is_none() && take(text, "0").is_some(),
            width: take_count(text).unwrap_or(0),
            grouping: take(text, ",_"),
            precision: if take(text, ".").is_some() {
                Some(take_count(text)?)
            } else {
                None
            },
            kind: take(text, "sbdoxXeEfFgG%"),
        };
        text.is_empty().then_some(spec)
    }

    /// `None` if the spec does not suit text.
    pub fn text(self, text: &str) -> Option<String> {
        let is_for_numbers = self.sign.is_some()
            || self.is_alternate
            || self.grouping.is_some()
            || self.align == Some('=');
        let cut = String::from_iter(text.chars().take(self.precision.unwrap_or(usize::MAX)));
        (!is_for_numbers && matches!(self.kind, None | Some('s'))).then(|| self.pad("", &cut, '<'))
    }

    /// The precision is the least number of digits, as it is for `%`.
    pub fn integer(self, number: i128) -> Option<String> {
        let (magnitude, least) = (number.unsigned_abs(), self.precision.unwrap_or(0));
        let (prefix, digits) = match self.kind.unwrap_or('d') {
            'd' => ("", format!("{magnitude:0least$}")),
            _ if self.grouping == Some(',') => return None,
            'b' => ("0b", format!("{magnitude:0least$b}")),
            'o' => ("0o", format!("{magnitude:0least$o}")),
            'x' => ("0x", format!("{magnitude:0least$x}")),
            'X' => ("0X", format!("{magnitude:0least$X}")),
            _ => return None,
        };
        Some(self.number(
            number < 0,
            if self.is_alternate { prefix } else { "" },
            &digits,
            "",
        ))
    }

    pub fn float(self, number: f64) -> Option<String> {
        let (magnitude, precision) = (
            number.abs() * if self.kind == Some('%') { 100.0 } else { 1.0 },
            self.precision.unwrap_or(6),
        );
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if self.is_alternate => return None,
            None | Some('e' | 'f' | 'g' | '%') if !magnitude.is_finite() => {
                python::str(View::Float(magnitude))
            }
            None if self.precision.is_none() => python::str(View::Float(magnitude)),
            None | Some('g') => general(magnitude, precision.max(1), self.kind.is_none()),
            Some('f' | '%') => format!("{magnitude:.precision$}"),
            Some('e') => scientific(magnitude, precision).0,
            _ => return None,
        };
        match self.kind {
            Some('%') => text.push('%'),
            Some('E' | 'F' | 'G') => text.make_ascii_uppercase(),
            _ => {}
        }
        let (whole, rest) = text.split_at(
            text.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(text.len()),
        );
        Some(self.number(
            number.is_sign_negative() && !number.is_nan(),
            "",
            whole,
            rest,
        ))
    }

    fn number(self, is_negative: bool, prefix: &str, whole: &str, rest: &str) -> String {
        let sign = if is_negative {
            Some('-')
        } else {
            self.sign.filter(|&sign| sign != '-')
        };
        let (lead, align) = (
            String::from_iter(sign) + prefix,
            if self.pads_with_zeros { '=' } else { '>' },
        );
        let Some(mark) = self.grouping.filter(|_| !whole.is_empty()) else {
            return self.pad(&lead, &[whole, rest].concat(), align);
        };
        // Zeros that pad are grouped too.
        let is_zero_filled = self.fill() == '0' && self.align.unwrap_or(align) == '=';
        let least = if is_zero_filled {
            self.width.saturating_sub(lead.len() + rest.len())
        } else {
            0
        };
        let size = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) {
            4
        } else {
            3
        };
        let mut backwards = Vec::new();
        for (count, digit) in whole
            .chars()
            .rev()
            .chain(std::iter::repeat('0'))
            .enumerate()
        {
            if count >= whole.len() && backwards.len() >= least {
                break;
            }
            backwards.extend(
                (count > 0 && count % size == 0)
                    .then_some(mark)
                    .into_iter()
                    .chain([digit]),
            );
        }
        self.pad(
            &lead,
            &(String::from_iter(backwards.iter().rev()) + rest),
            align,
        )
    }

    fn fill(self) -> char {
        self.fill
            .unwrap_or(if self.pads_with_zeros { '0' } else { ' ' })
    }

    fn pad(self, lead: &str, body: &str, default_align: char) -> String {
        let room = self.width.saturating_sub(lead.len() + body.chars().count());
        let counts = match self.align.unwrap_or(default_align) {
            '<' => [0, 0, room],
            '^' => [room / 2, 0, room - room / 2],
            '=' => [0, room, 0],
            _ => [room, 0, 0],
        };
        let [before, between, after] = counts.map(|count| self.fill().to_string().repeat(count));
        [&before, lead, &between, body, &after].concat()
    }
}

/// The text, and its exponent.
fn scientific(magnitude: f64, precision: usize) -> (String, i32) {
    let text = format!("{magnitude:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    (format!("{digits}e{exponent:+03}"), exponent)
}

/// The type `g`. With no type, Python keeps a `.0`, and counts it among the digits.
fn general(magnitude: f64, digits: usize, keeps_point: bool) -> String {
    let (text, exponent) = scientific(magnitude, digits - 1);
    let is_fixed = (-4..digits as i32 - i32::from(keeps_point)).contains(&exponent);
    let text = if is_fixed {
        format!("{magnitude:.*}", (digits as i32 - 1 - exponent) as usize)
    } else {
        text
    };
    let (number, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    let short = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    [
        short,
        if is_fixed && keeps_point && !short.contains('.') {
            ".0"
        } else {
            power
        },
    ]
    .concat()
}

impl Heap {
    /// Checks that what the spec asks for is within bounds.
    pub(super) fn afford(&mut self, spec: Spec) -> Outcome<()> {
        if spec
            .precision
            .is_some_and(|precision| precision > MOST_PRECISION)
        {
            return Err(unsupported(
                format_args!("a precision over {MOST_PRECISION}"),
                WRITE_IT_OUT,
            ));
        }
        self.budget.step(spec.precision.unwrap_or(0))?;
        self.budget.reserve::<[char; 2]>(spec.width)
    }

    pub fn format(&mut self, data: &Data, written: &str) -> Outcome<String> {
        if written.is_empty() {
            return self.str(data);
        }
        let unfit = || raise(format!("cannot format {} with `{written}`", data.noun()));
        let spec = Spec::parse(written).ok_or_else(unfit)?;
        self.afford(spec)?;
        let text = match data.known()? {
            Data::Text(text) => self
                .budget
                .reserve::<u8>(text.len())
                .map(|()| spec.text(text))?,
            Data::Float(number) => spec.float(*number),
            Data::Int(_) | Data::Bool(_)
                if spec.kind.is_some_and(|kind| "eEfFgG%".contains(kind)) =>
            {
                spec.float(data.as_int()? as f64)
            }
            Data::Int(_) | Data::Bool(_) if spec.precision.is_none() => {
                spec.integer(data.as_int()?)
            }
            _ => None,
        };
        text.ok_or_else(unfit)
    }
}
