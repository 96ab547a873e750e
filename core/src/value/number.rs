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
        Self {
            negative: number < 0,
            magnitude: number.unsigned_abs().into(),
        }
    }
}

impl std::fmt::Display for Whole {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sign = if self.negative && self.magnitude > 0 {
            "-"
        } else {
            ""
        };
        write!(f, "{sign}{}", self.magnitude)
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
pub struct Decimal<'a> {
    whole: &'a str,
    fraction: Option<&'a str>,
    exponent: Option<i64>,
}

impl<'a> Decimal<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit() || b == b'_');
        let leading = text.strip_prefix('.').unwrap_or(text);
        if !leading.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i32>().ok()?.into())),
            None => (text, None),
        };
        let (whole, fraction) = match mantissa.split_once('.') {
            Some((whole, fraction)) => (whole, Some(fraction)),
            None => (mantissa, None),
        };
        (digits(whole) && fraction.is_none_or(digits)).then_some(Self {
            whole,
            fraction,
            exponent,
        })
    }

    /// Whether it has neither a point nor an exponent.
    pub fn is_integer_literal(&self) -> bool {
        self.fraction.is_none() && self.exponent.is_none()
    }

    pub fn has_leading_zero(&self) -> bool {
        self.whole.len() > 1 && self.whole.starts_with('0')
    }

    fn is_ambiguous(&self) -> bool {
        self.is_integer_literal() && self.has_leading_zero() && !self.is_zero()
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        let all = self
            .whole
            .bytes()
            .chain(self.fraction.unwrap_or("").bytes());
        all.filter(u8::is_ascii_digit).map(|digit| digit - b'0')
    }

    fn is_zero(&self) -> bool {
        self.digits().all(|digit| digit == 0)
    }

    /// The whole part of the number times `10^shift`, and whether that is all of it.
    pub fn scaled(&self, shift: i64) -> Option<(u128, bool)> {
        let whole_digits = self.whole.bytes().filter(u8::is_ascii_digit).count();
        let mut places = i64::try_from(whole_digits).ok()? + self.exponent.unwrap_or(0) + shift;
        let (mut value, mut exact) = (0_u128, true);
        for digit in self.digits() {
            if places > 0 {
                value = value.checked_mul(10)?.checked_add(digit.into())?;
                places -= 1;
            } else {
                exact &= digit == 0;
            }
        }
        if value > 0 && places > 0 {
            value = value.checked_mul(10_u128.checked_pow(places.try_into().ok()?)?)?;
        }
        Some((value, exact))
    }
}

/// Reads `55_000`, `1e5`, `5.0` or `0x10`, never through a float.
pub(crate) fn integer(text: &str) -> Result<Whole, NumberError> {
    if !text.starts_with(['0', '+'])
        && let Ok(digits) = text.parse::<u64>()
    {
        return Ok(Whole {
            negative: false,
            magnitude: digits.into(),
        });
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
    Ok(Whole {
        negative,
        magnitude,
    })
}

/// Reads a float of either width, rounding once. A number that would round to
/// zero or to infinity is out of range.
pub fn float<F: FromStr + Into<f64> + Copy>(text: &str) -> Result<F, NumberError> {
    let parse = |text: &str| text.parse::<F>().map_err(|_| NumberError::Malformed);
    // With a point it is no octal, and neither zero nor infinity can have come of rounding.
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
        if !word.starts_with(['i', 'I', 'n', 'N']) {
            return Err(NumberError::Malformed);
        }
        return parse(&[&text[..text.len() - unsigned.len()], word].concat());
    };
    let wide: f64 = number.into();
    if wide.is_infinite() || (wide == 0.0 && !is_zero) {
        return Err(NumberError::OutOfRange);
    }
    Ok(number)
}

/// Reads `true`, `yes`, `on` or `1`, and their opposites, in any letter case.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    let is_any_of = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let flag = is_any_of(["true", "yes", "on", "1"]);
    (flag || is_any_of(["false", "no", "off", "0"])).then_some(flag)
}
