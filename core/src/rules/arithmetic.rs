//! Checked arithmetic on the types that settings have.

use std::num::NonZero;
use std::time::Duration;

use super::Fault;

#[diagnostic::on_unimplemented(
    message = "a rule cannot apply {OPERATOR} to `{Self}` and `{B}`",
    label = "the two sides must be numbers of one type",
    note = "convert one side, as in `steps as f64` or `2.0` for `2`; for other types, call a function"
)]
pub trait Arithmetic<const OPERATOR: char, B> {
    type Output: Default;

    fn apply(self, other: B) -> Result<Self::Output, Fault>;
}

#[diagnostic::on_unimplemented(message = "a rule cannot negate `{Self}`")]
pub trait Negate {
    type Output: Default;

    fn negate(self) -> Result<Self::Output, Fault>;
}

#[diagnostic::on_unimplemented(message = "a rule cannot shift `{Self}`")]
pub trait Shift: Default {
    fn shift(self, operator: char, bits: u32) -> Option<Self>;
}

/// Implements an operator for two types. The brackets hold the impl's generic parameters.
macro_rules! arithmetic {
    ($([$($generic:tt)*] $a:ident: $left:ty, $operator:tt, $b:ident: $right:ty => $output:ty = $apply:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generic)*> Arithmetic<$operator, $right> for $left {
            type Output = $output;

            #[inline]
            fn apply(self, $b: $right) -> Result<$output, Fault> {
                let $a = self;
                $apply
            }
        }
    )*};
}

/// Implements all operators for a number, and for the references that closures get.
macro_rules! number {
    ($n:ty, |$a:ident, $b:ident| $apply:expr) => {
        arithmetic! {
            [const OP: char] $a: $n, OP, $b: $n => $n = match OP {
                '/' | '%' if $b == <$n>::default() => Err(Fault::DivisionByZero),
                _ => $apply.ok_or(Fault::Overflow),
            };
            [const OP: char] a: &$n, OP, b: $n => $n = Arithmetic::<OP, $n>::apply(*a, b);
            [const OP: char] a: $n, OP, b: &$n => $n = Arithmetic::<OP, $n>::apply(a, *b);
            [const OP: char] a: &$n, OP, b: &$n => $n = Arithmetic::<OP, $n>::apply(*a, *b);
        }
    };
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        number!($integer, |a, b| match OP {
            '+' => a.checked_add(b),
            '-' => a.checked_sub(b),
            '*' => a.checked_mul(b),
            '/' => a.checked_div(b),
            _ => a.checked_rem(b),
        });

        impl Shift for $integer {
            #[inline]
            fn shift(self, operator: char, bits: u32) -> Option<Self> {
                match operator {
                    '<' => self.checked_shl(bits).filter(|shifted| shifted >> bits == self),
                    _ => self.checked_shr(bits),
                }
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        number!($float, |a, b| {
            let result = match OP {
                '+' => a + b,
                '-' => a - b,
                '*' => a * b,
                '/' => a / b,
                _ => a % b,
            };
            Some(result).filter(|it| it.is_finite() || !a.is_finite() || !b.is_finite())
        });
    )*};
}
floats!(f32 f64);

macro_rules! negatable {
    ($($number:ty),* => |$a:ident| $negated:expr) => {$(
        negatable!(@for $number: $number, $a, $negated);
        negatable!(@for $number: &$number, $a, $negated);
    )*};
    (@for $number:ty: $operand:ty, $a:ident, $negated:expr) => {
        #[diagnostic::do_not_recommend]
        impl Negate for $operand {
            type Output = $number;

            #[inline]
            fn negate(self) -> Result<$number, Fault> {
                let $a = self;
                $negated.ok_or(Fault::Overflow)
            }
        }
    };
}
negatable!(i8, i16, i32, i64, i128, isize => |a| a.checked_neg());
negatable!(f32, f64 => |a| Some(-a));

macro_rules! non_zero_divisors {
    ($($integer:ty)*) => {$(
        arithmetic! {
            [] a: $integer, '/', b: NonZero<$integer> => $integer = Ok(a / b);
            [] a: $integer, '%', b: NonZero<$integer> => $integer = Ok(a % b);
        }
    )*};
}
non_zero_divisors!(u8 u16 u32 u64 u128 usize);
arithmetic! {
    [] a: Duration, '+', b: Duration => Duration = a.checked_add(b).ok_or(Fault::Overflow);
    [] a: Duration, '-', b: Duration => Duration = a.checked_sub(b).ok_or(Fault::Overflow);
    [] a: Duration, '*', b: u32 => Duration = a.checked_mul(b).ok_or(Fault::Overflow);
    [] a: u32, '*', b: Duration => Duration = b.checked_mul(a).ok_or(Fault::Overflow);
    [] a: Duration, '/', b: u32 => Duration = a.checked_div(b).ok_or(Fault::DivisionByZero);
    [] a: String, '+', b: &str => String = Ok(a + b);
    [] a: String, '+', b: &String => String = Ok(a + b);
}
