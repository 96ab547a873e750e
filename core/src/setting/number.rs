//! Integers, floats and booleans.

use std::num::NonZero;
use std::str::FromStr;

use super::{Coercion, Input, Setting};
use crate::schema::IntegerType;
use crate::value::number::{self, NumberError, Whole};
use crate::{
    InputExt, Medium, Node, OriginExt, Problem, ProblemExt, Result, Schema, Value, ValueExt, View,
};

/// The first integer past which a float cannot tell its neighbours apart.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

impl Input<'_> {
    fn whole(&self) -> Result<Whole, NumberError> {
        match &self.value.node {
            Node::Integer(small) => Ok((*small).into()),
            _ if self.coercion < Coercion::Any
                && !matches!(self.value.view(), View::Integer(_)) =>
            {
                Err(NumberError::Malformed)
            }
            Node::Float(float) if float.abs() < EXACT_FLOATS => number::integer(&float.to_string()),
            Node::Plain(text) | Node::Text(text) => number::integer(text),
            _ => Err(NumberError::Malformed),
        }
    }

    fn integer<T: TryFrom<i128> + TryFrom<u128>>(&self, least: i128, most: u128) -> Result<T> {
        let fitted = self
            .whole()
            .and_then(|it| it.to().ok_or(NumberError::OutOfRange));
        fitted.map_err(|error| self.not_an_integer(error, least, most).into())
    }

    fn not_an_integer(&self, error: NumberError, least: i128, most: u128) -> Problem {
        match error {
            NumberError::OutOfRange => self.must_be(format!("an integer from {least} to {most}")),
            _ => self.misspelt("an integer", error),
        }
    }

    fn float<F: FromStr + Into<f64> + Copy>(&self) -> Result<F> {
        let fits = match self.coercion {
            Coercion::None => matches!(self.value.view(), View::Float(_)),
            Coercion::IntegerToFloat => self.value.as_f64().is_some(),
            Coercion::Any => true,
        };
        let read = match &self.value.node {
            Node::Plain(text) | Node::Text(text) if fits => number::float(text),
            // Through its shortest digits, so that an `f32` is rounded only once.
            Node::Float(float) => number::float(&format!("{float:?}")),
            Node::Integer(small) if fits => number::float(&small.to_string()),
            _ => Err(NumberError::Malformed),
        };
        read.map_err(|error| match error {
            NumberError::OutOfRange => {
                let name = std::any::type_name::<F>();
                let problem = self.must_be(format!("a number that fits `{name}`"));
                problem
                    .with_help("it would round to zero or to infinity")
                    .into()
            }
            _ => self.misspelt("a number", error).into(),
        })
    }

    /// Says what is wrong with the spelling of a number, where that can be told.
    pub(super) fn misspelt(&self, expected: &str, error: NumberError) -> Problem {
        let text = self.value.spelling().unwrap_or_default();
        let is_number =
            |text: &str| number::float::<f64>(text.trim()) != Err(NumberError::Malformed);
        if error == NumberError::LeadingZero {
            let (negative, digits) = number::split_sign(text);
            let sign = if negative { "-" } else { "" };
            let digits = digits.trim_start_matches(['0', '_']);
            let octal = match digits.contains(['8', '9']) {
                true => String::new(),
                false => format!(", or `{sign}0o{digits}` for octal"),
            };
            let problem = self.refuse("has a leading zero, which some read as octal");
            return problem.with_help(format!("write `{sign}{digits}`{octal}"));
        }
        let problem = self.must_be(expected);
        let is_argument = matches!(self.value.origin.medium(), Some(Medium::Argument(_)));
        let sweep = "to try several values, use `--multirun`";
        let function = text.split_once('(').map(|it| it.0);
        if is_argument
            && matches!(
                function,
                Some("range" | "choice" | "interval" | "log_uniform")
            )
        {
            return problem.with_help(sweep);
        } else if text.contains(',') && text.split(',').all(is_number) {
            return problem.maybe_help(
                match (comma_hint(text, expected != "an integer"), is_argument) {
                    (Some(hint), true) => Some(format!("{hint}; {sweep}")),
                    (None, true) => Some(sweep.to_owned()),
                    (hint, false) => hint,
                },
            );
        }
        let help = if text.contains(crate::format::CURLY_QUOTES) {
            "remove the curly quotes"
        } else if text.starts_with(['−', '–']) {
            "that dash is not a minus sign; write `-`"
        } else if text.trim() != text && is_number(text) {
            "remove the space around it"
        } else {
            return problem;
        };
        problem.with_help(help)
    }
}

/// A comma may group thousands or, where there can be a fraction, be a decimal comma.
fn comma_hint(text: &str, takes_fraction: bool) -> Option<String> {
    let (whole, rest) = text
        .split_once(',')
        .filter(|(whole, _)| !whole.contains(['.', 'e']))?;
    let is_grouped = whole != "0" && rest.split(',').all(|group| group.len() == 3);
    let fraction = rest.trim_end_matches('0');
    let is_decimal = takes_fraction && rest.bytes().all(|b| b.is_ascii_digit());
    let grouped = format!("write `{}` to group digits", text.replace(',', "_"));
    match (is_grouped, is_decimal) {
        (true, true) if !fraction.is_empty() => {
            Some(format!("{grouped}, or `{whole}.{fraction}` for a fraction"))
        }
        (true, _) => Some(grouped),
        (false, true) => Some(format!("write `{whole}.{rest}`, not a decimal comma")),
        (false, false) => None,
    }
}

// `#[inline]` leaves code generation to the programs that use a type. Most use only a few.
macro_rules! integers {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Setting for $integer {
            const SCHEMA: &'static Schema = &Schema::Integer(IntegerType {
                signed: <$integer>::MIN != 0,
                bits: <$integer>::BITS,
            });

            #[inline]
            fn decode(input: Input<'_>) -> Result<Self> {
                input.integer(Self::MIN as i128, Self::MAX as u128)
            }

            #[inline]
            fn encode(&self) -> Value {
                (*self).into()
            }

            #[inline]
            fn stand_in() -> Option<Self> {
                Some(0)
            }
        }

        #[diagnostic::do_not_recommend]
        impl Setting for NonZero<$integer> {
            const SCHEMA: &'static Schema = <$integer>::SCHEMA;

            #[inline]
            fn decode(input: Input<'_>) -> Result<Self> {
                Self::new(<$integer>::decode(input)?).ok_or_else(|| input.refuse("must not be zero").into())
            }

            #[inline]
            fn encode(&self) -> Value {
                self.get().into()
            }

            #[inline]
            fn stand_in() -> Option<Self> {
                Some(Self::MAX)
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($float:ty: $bits:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Setting for $float {
            const SCHEMA: &'static Schema = &Schema::Float($bits);

            #[inline]
            fn decode(input: Input<'_>) -> Result<Self> {
                input.float()
            }

            #[inline]
            fn encode(&self) -> Value {
                (*self).into()
            }

            #[inline]
            fn stand_in() -> Option<Self> {
                Some(0.0)
            }
        }
    )*};
}
floats!(f32: 32, f64: 64);

#[diagnostic::do_not_recommend]
impl Setting for bool {
    const SCHEMA: &'static Schema = &Schema::Bool;

    fn decode(input: Input<'_>) -> Result<Self> {
        let flag = match &input.value.node {
            _ if input.coercion < Coercion::Any => input.value.as_bool(),
            Node::Bool(flag) => Some(*flag),
            Node::Integer(digit @ (0 | 1)) => Some(*digit == 1),
            Node::Plain(text) | Node::Text(text) => number::boolean(text),
            _ => None,
        };
        flag.ok_or_else(|| input.invalid("`true` or `false`"))
    }

    fn encode(&self) -> Value {
        (*self).into()
    }

    fn stand_in() -> Option<Self> {
        Some(false)
    }
}
