//! Numbers as people spell them, read exactly.

use std::str::FromStr;

/// Why a text is not the number that was wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    Malformed,
    /// `010` is eight to YAML 1.1 and ten to YAML 1.2.
    LeadingZero,
    Fractional,
    OutOfRange,
}

/// Any integer that a Rust type can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Whole {
    pub negative: bool,
    pub magnitude: u128,
}

impl Whole {
    #[inline]
    pub(crate) fn new(negative: bool, magnitude: u128) -> Self {
        Self {
            negative,
            magnitude,
        }
    }

    pub fn to<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        if self.negative {
            T::try_from(0_i128.checked_sub_unsigned(self.magnitude)?).ok()
        } else {
            T::try_from(self.magnitude).ok()
        }
    }
}

impl From<i64> for Whole {
    fn from(number: i64) -> Self {
        Self::new(number < 0, number.unsigned_abs().into())
    }
}

impl std::fmt::Display for Whole {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let is_negative = self.negative && self.magnitude > 0;
        write!(
            f,
            "{}{}",
            if is_negative { "-" } else { "" },
            self.magnitude
        )
    }
}

pub fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(unsigned) => (true, unsigned),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn split_radix(text: &str) -> Option<(u32, &str)> {
    let radix = match text.get(..2)? {
        "0x" | "0X" => 16,
        "0o" | "0O" => 8,
        "0b" | "0B" => 2,
        _ => return None,
    };
    Some((radix, &text[2..]))
}

/// An unsigned decimal numeral, taken apart: `1_000.5e-3`.
///
/// Its parser is `const`, so that durations can be checked at compile time.
pub struct Decimal<'a> {
    whole: &'a str,
    fraction: Option<&'a str>,
    exponent: Option<i32>,
}

impl<'a> Decimal<'a> {
    pub const fn parse(text: &'a str) -> Option<Self> {
        let Some((mut decimal, rest)) = Self::parse_start(text) else {
            return None;
        };
        if let [b'e' | b'E', ..] = rest.as_bytes()
            && let Ok(exponent) = i32::from_str_radix(rest.split_at(1).1, 10)
        {
            decimal.exponent = Some(exponent);
        } else if !rest.is_empty() {
            return None;
        }
        Some(decimal)
    }

    /// The numeral that `text` starts with, up to any exponent, and the rest of the text.
    pub const fn parse_start(text: &'a str) -> Option<(Self, &'a str)> {
        if !matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
            return None;
        }
        let (whole, mut rest) = split_digits(text);
        let mut decimal = Self {
            whole,
            fraction: None,
            exponent: None,
        };
        if let [b'.', ..] = rest.as_bytes() {
            let (fraction, after) = split_digits(rest.split_at(1).1);
            decimal.fraction = Some(fraction);
            rest = after;
        }
        Some((decimal, rest))
    }

    /// Whether it has neither a point nor an exponent.
    pub fn is_integer_literal(&self) -> bool {
        self.fraction.is_none() && self.exponent.is_none()
    }

    pub fn has_leading_zero(&self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    /// Whether some readers would take it for octal, and get another number.
    fn is_ambiguous(&self) -> bool {
        self.is_integer_literal() && self.has_leading_zero() && !self.is_zero()
    }

    fn is_zero(&self) -> bool {
        matches!(self.scaled(0), Some((0, true)))
    }

    /// The whole part of the number times `10^shift`, and whether no digit was cut off.
    /// `None` if it overflows.
    pub const fn scaled(&self, shift: i64) -> Option<(u128, bool)> {
        // How many digits stand before the point, once it has moved.
        let mut places = shift;
        if let Some(exponent) = self.exponent {
            places += exponent as i64;
        }
        let mut digits = self.whole.as_bytes();
        while let [digit, rest @ ..] = digits {
            places += digit.is_ascii_digit() as i64;
            digits = rest;
        }

        let (mut value, mut exact) = (0_u128, true);
        let (mut digits, mut fraction) = (self.whole.as_bytes(), self.fraction);
        loop {
            let digit = match (digits, fraction) {
                ([digit, rest @ ..], _) => {
                    digits = rest;
                    *digit
                }
                ([], Some(next)) => {
                    (digits, fraction) = (next.as_bytes(), None);
                    continue;
                }
                ([], None) if value > 0 && places > 0 => b'0',
                ([], None) => return Some((value, exact)),
            };
            if digit == b'_' {
                continue;
            } else if places <= 0 {
                exact &= digit == b'0';
            } else if let Some(next) = multiply_add(value, 10, (digit - b'0') as u128) {
                value = next;
                places -= 1;
            } else {
                return None;
            }
        }
    }
}

/// Splits off the digits and underscores that `text` starts with.
const fn split_digits(text: &str) -> (&str, &str) {
    let mut rest = text.as_bytes();
    while let [b'0'..=b'9' | b'_', tail @ ..] = rest {
        rest = tail;
    }
    text.split_at(text.len() - rest.len())
}

/// `a * b + c`, unless it overflows.
pub(crate) const fn multiply_add(a: u128, b: u128, c: u128) -> Option<u128> {
    match a.checked_mul(b) {
        Some(product) => product.checked_add(c),
        None => None,
    }
}

/// Reads `55_000`, `1e5`, `5.0` or `0x10`, never through a float.
pub(crate) fn integer(text: &str) -> Result<Whole, NumberError> {
    // Most integers are plain digits, which the standard library reads faster.
    if !matches!(text.as_bytes(), [b'0' | b'+', ..])
        && let Ok(digits) = text.parse::<u64>()
    {
        return Ok(Whole::new(false, digits.into()));
    }
    let (negative, unsigned) = split_sign(text);
    let magnitude = if let Some((radix, digits)) = split_radix(unsigned) {
        let digits = digits.replace('_', "");
        if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
            return Err(NumberError::Malformed);
        }
        u128::from_str_radix(&digits, radix).map_err(|_| NumberError::OutOfRange)?
    } else {
        let decimal = Decimal::parse(unsigned).ok_or(NumberError::Malformed)?;
        if decimal.is_ambiguous() {
            return Err(NumberError::LeadingZero);
        }
        match decimal.scaled(0).ok_or(NumberError::OutOfRange)? {
            (magnitude, true) => magnitude,
            (_, false) => return Err(NumberError::Fractional),
        }
    };
    Ok(Whole::new(negative, magnitude))
}

/// Reads a float of either width, rounding once. A number that would round to
/// zero or to infinity is out of range.
pub fn float<F: FromStr + Into<f64> + Copy>(text: &str) -> Result<F, NumberError> {
    let parse = |text: &str| text.parse::<F>().map_err(|_| NumberError::Malformed);
    // The common case needs no more checks: with a point it cannot be octal, and a
    // normal float was not rounded to zero or to infinity.
    if let Ok(number) = parse(text)
        && number.into().is_normal()
        && text.bytes().any(|byte| byte == b'.')
    {
        return Ok(number);
    }
    let (_, unsigned) = split_sign(text);
    let (number, is_zero) = if let Some(decimal) = Decimal::parse(unsigned) {
        if decimal.is_ambiguous() {
            return Err(NumberError::LeadingZero);
        }
        let number = parse(text).or_else(|_| parse(&text.replace('_', "")))?;
        (number, decimal.is_zero())
    } else if split_radix(unsigned).is_some() {
        let whole = integer(text)?;
        (parse(&whole.to_string())?, whole.magnitude == 0)
    } else {
        // What is left for the standard library is `inf`, `infinity` and `nan`.
        let word = unsigned.strip_prefix('.').unwrap_or(unsigned);
        if !matches!(word.as_bytes(), [b'i' | b'I' | b'n' | b'N', ..]) {
            return Err(NumberError::Malformed);
        }
        return parse(&(text[..text.len() - unsigned.len()].to_owned() + word));
    };
    let wide: f64 = number.into();
    if wide.is_infinite() || (wide == 0.0 && !is_zero) {
        return Err(NumberError::OutOfRange);
    }
    Ok(number)
}

/// Reads `true`, `yes`, `on` or `1`, and their opposites, in any letter case.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|it| text.eq_ignore_ascii_case(it));
    let is_true = is_any(["true", "yes", "on", "1"]);
    (is_true || is_any(["false", "no", "off", "0"])).then_some(is_true)
}
