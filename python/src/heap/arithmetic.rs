//! Python's numbers, with integers of 128 bits.

use std::cmp::Ordering;

use hyperconf_core::Problem;
use hyperconf_core::value::floor;

use super::Data;
use crate::budget::{Outcome, WRITE_IT_OUT, raise, too_large, unsupported};

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Int(i128),
    Float(f64),
}

/// Drops the fraction.
pub(crate) fn to_integer(number: f64) -> Outcome<i128> {
    match number {
        _ if !number.is_finite() => Err(raise(format!("{number} is not an integer"))),
        _ if (i128::MIN as f64..i128::MAX as f64).contains(&number) => Ok(number as i128),
        _ => Err(too_large()),
    }
}

fn by_zero() -> Problem {
    raise("division by zero")
}

impl Data {
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Bool(flag) => Some(Number::Int(flag.into())),
            Self::Int(number) => Some(Number::Int(number)),
            Self::Float(number) => Some(Number::Float(number)),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Outcome<Number> {
        self.number().ok_or_else(|| self.is_not("a number"))
    }
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    /// Exactly, even for an integer that no float can hold.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Float(_), Self::Int(_)) => other.compare(self).map(Ordering::reverse),
            (Self::Int(a), Self::Float(b)) => Some(
                (a as f64)
                    .partial_cmp(&b)?
                    .then_with(|| to_integer(b).map_or(Ordering::Less, |b| a.cmp(&b))),
            ),
        }
    }

    pub fn operate(self, operator: &str, other: Self) -> Outcome<Data> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) if operator == "/" => divide(a, b).map(Data::Float),
            (Self::Int(a), Self::Int(b)) if operator != "**" || b >= 0 => {
                integers(a, operator, b).map(Data::Int)
            }
            _ => floats(self.float(), operator, other.float()).map(Data::Float),
        }
    }

    /// As `round` with a number of digits: to the nearest of the exact value, and to even on a tie.
    pub fn round(self, digits: i128) -> Outcome<Data> {
        match self {
            Self::Int(number) => round_whole(number, false, digits).map(Data::Int),
            Self::Float(number) if !number.is_finite() || digits > 323 => Ok(Data::Float(number)),
            Self::Float(number) if digits >= 0 => Ok(Data::Float(
                format!("{number:.*}", digits as usize)
                    .parse()
                    .unwrap_or(number),
            )),
            Self::Float(number) => {
                let rounded =
                    round_whole(to_integer(number.abs())?, number.fract() != 0.0, digits)?;
                Ok(Data::Float((rounded as f64).copysign(number)))
            }
        }
    }
}

fn round_whole(number: i128, has_fraction: bool, digits: i128) -> Outcome<i128> {
    let unit = integers(10, "**", digits.saturating_neg().max(0))?;
    let (count, rest) = (number.div_euclid(unit), number.rem_euclid(unit));
    let goes_up = rest > unit - rest || (rest == unit - rest && (has_fraction || count % 2 != 0));
    integers(count + i128::from(goes_up), "*", unit)
}

fn integers(a: i128, operator: &str, b: i128) -> Outcome<i128> {
    let count = u32::try_from(b).ok();
    let result = match operator {
        "//" | "%" if b == 0 => return Err(by_zero()),
        "<<" | ">>" if b < 0 => return Err(raise("a shift cannot be negative")),
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "//" => floor::divide_integers(a, b).0,
        "%" => Some(floor::divide_integers(a, b).1),
        "**" if (-1..=1).contains(&a) && b > 0 => Some(if b % 2 == 0 { a * a } else { a }),
        "**" => count.and_then(|count| a.checked_pow(count)),
        "<<" if a == 0 => Some(0),
        "<<" => {
            count.and_then(|count| a.checked_shl(count).filter(|shifted| shifted >> count == a))
        }
        ">>" => Some(a >> b.min(127)),
        "&" => Some(a & b),
        "|" => Some(a | b),
        _ => Some(a ^ b),
    };
    result.ok_or_else(too_large)
}

/// Rounds once, where making floats of large integers first would round three times.
fn divide(a: i128, b: i128) -> Outcome<f64> {
    let divisor = Some(b.unsigned_abs())
        .filter(|&it| it > 0)
        .ok_or_else(by_zero)?;
    let (mut quotient, mut rest, mut scale) =
        (a.unsigned_abs() / divisor, a.unsigned_abs() % divisor, 1.0);
    while rest != 0 && quotient < 1 << 64 {
        (quotient, rest, scale) = (
            quotient * 2 + rest * 2 / divisor,
            rest * 2 % divisor,
            scale / 2.0,
        );
    }
    let magnitude = (quotient | u128::from(rest != 0)) as f64 * scale;
    Ok(if (a < 0) != (b < 0) {
        -magnitude
    } else {
        magnitude
    })
}

fn floats(a: f64, operator: &str, b: f64) -> Outcome<f64> {
    Ok(match operator {
        "/" | "//" | "%" if b == 0.0 => return Err(by_zero()),
        "**" if a == 0.0 && b < 0.0 && b.is_finite() => return Err(by_zero()),
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => floor::divide_floats(a, b).0,
        "%" => floor::divide_floats(a, b).1,
        "**" => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            power if power.is_nan() => return Err(unsupported("a complex number", WRITE_IT_OUT)),
            _ => return Err(raise("the power is too large for a float")),
        },
        _ => return Err(raise(format!("`{operator}` needs integers"))),
    })
}
