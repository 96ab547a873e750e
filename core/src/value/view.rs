//! How a value is read when no field gives it a type.

use super::number::{self, Decimal, Whole};
use super::{Key, Map, Node, Value};

/// A value with its unquoted scalars typed.
#[derive(Clone, Copy)]
pub enum View<'a> {
    Null,
    Bool(bool),
    Integer(Whole),
    Float(f64),
    Text(&'a str),
    List(&'a [Value]),
    Map(&'a Map),
}

impl<'a> View<'a> {
    /// Types a plain scalar as PyYAML does, except that `1e-4` is a float, and
    /// that leading zeros, `12:30`, dates and numbers out of range stay text.
    pub fn of_plain(text: &'a str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
                Self::Bool(false)
            }
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ => Self::of_number(text).unwrap_or(Self::Text(text)),
        }
    }

    /// Types an unquoted word of an argument as Hydra does. YAML's `~` and `.inf` count too.
    pub fn of_argument(text: &'a str) -> Self {
        let (is_negative, unsigned) = number::split_sign(text);
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        let digit_at = |position: usize| {
            text.as_bytes()
                .get(position)
                .is_some_and(u8::is_ascii_digit)
        };
        let has_stray_underscore = text
            .match_indices('_')
            .any(|(position, _)| !digit_at(position + 1) || !digit_at(position.wrapping_sub(1)));
        match Self::of_plain(text) {
            _ if is("null") || is("~") => Self::Null,
            _ if is("true") || is("false") => Self::Bool(is("true")),
            _ if unsigned.eq_ignore_ascii_case("inf") => Self::Float(if is_negative {
                f64::NEG_INFINITY
            } else {
                f64::INFINITY
            }),
            _ if unsigned.eq_ignore_ascii_case("nan") => Self::Float(f64::NAN),
            number @ (Self::Integer(_) | Self::Float(_))
                if !has_stray_underscore && !text.contains(['x', 'b']) =>
            {
                number
            }
            _ => Self::Text(text),
        }
    }

    fn of_number(text: &str) -> Option<Self> {
        let (_, unsigned) = number::split_sign(text);
        let is_integer = match Decimal::parse(unsigned) {
            Some(decimal) if decimal.has_leading_zero() => return None,
            Some(decimal) => decimal.is_integer_literal(),
            None if unsigned.starts_with("0x") || unsigned.starts_with("0b") => true,
            None if matches!(unsigned, ".inf" | ".Inf" | ".INF") => false,
            None => return None,
        };
        if is_integer {
            number::integer(text).ok().map(Self::Integer)
        } else {
            number::float(text).ok().map(Self::Float)
        }
    }

    /// What it is, for a message.
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Integer(_) | Self::Float(_) => "a number",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
        }
    }

    /// Orders two numbers exactly, whichever mix of integers and floats they are.
    pub fn compare_numbers(self, other: Self) -> Option<std::cmp::Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(sort_key(a).cmp(&sort_key(b))),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Float(_), Self::Integer(_)) => Some(other.compare_numbers(self)?.reverse()),
            (Self::Integer(a), Self::Float(b)) => {
                let rounded = Self::Integer(a).to_f64()?.partial_cmp(&b)?;
                let b = Whole::new(b < 0.0, b.abs() as u128);
                Some(rounded.then(sort_key(a).cmp(&sort_key(b))))
            }
            _ => None,
        }
    }

    pub fn to_f64(self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(number),
            Self::Integer(whole) if whole.negative => Some(-(whole.magnitude as f64)),
            Self::Integer(whole) => Some(whole.magnitude as f64),
            _ => None,
        }
    }
}

impl Key {
    pub fn to_value(&self) -> Value {
        let node = match self.view() {
            View::Null | View::Text(_) => Node::Text(self.text.clone()),
            _ => Node::Plain(self.text.clone()),
        };
        Value {
            node,
            origin: self.origin.clone(),
            tag: None,
        }
    }

    pub fn view(&self) -> View<'_> {
        if self.plain {
            View::of_plain(&self.text)
        } else {
            View::Text(&self.text)
        }
    }
}

fn sort_key(whole: Whole) -> (bool, u128) {
    if whole.negative && whole.magnitude > 0 {
        (false, u128::MAX - whole.magnitude)
    } else {
        (true, whole.magnitude)
    }
}

impl PartialEq for View<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => sort_key(a) == sort_key(b),
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}
