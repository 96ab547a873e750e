//! The `math` module.

use std::f64::consts;

use super::arguments::Call;
use crate::budget::{Outcome, raise, too_large};
use crate::heap::{Data, Heap, Number, to_integer};

type Real = fn(f64) -> f64;

const OF_ONE: [(&str, Real); 20] = [
    ("math.acos", f64::acos),
    ("math.asin", f64::asin),
    ("math.atan", f64::atan),
    ("math.cos", f64::cos),
    ("math.cosh", f64::cosh),
    ("math.degrees", |x| x * (180.0 / consts::PI)),
    ("math.exp", f64::exp),
    ("math.exp2", f64::exp2),
    ("math.expm1", f64::exp_m1),
    ("math.fabs", f64::abs),
    ("math.log10", f64::log10),
    ("math.log1p", f64::ln_1p),
    ("math.log2", f64::log2),
    ("math.radians", |x| x * (consts::PI / 180.0)),
    ("math.sin", f64::sin),
    ("math.sinh", f64::sinh),
    ("math.sqrt", f64::sqrt),
    ("math.tan", f64::tan),
    ("math.tanh", f64::tanh),
    ("math.cbrt", f64::cbrt),
];
const OTHERS: &str = "math.atan2 math.ceil math.copysign math.factorial math.floor math.fmod math.gcd math.isfinite \
    math.isinf math.isnan math.isqrt math.lcm math.log math.pow math.prod math.trunc";

pub(super) fn member(path: &str) -> Option<Data> {
    Some(Data::Float(match path {
        "math.pi" => consts::PI,
        "math.tau" => consts::TAU,
        "math.e" => consts::E,
        "math.inf" => f64::INFINITY,
        "math.nan" => f64::NAN,
        _ => {
            return OF_ONE
                .iter()
                .map(|it| it.0)
                .chain(OTHERS.split(' '))
                .find(|&it| it == path)
                .map(Data::Function);
        }
    }))
}

pub(super) fn call(heap: &mut Heap, name: &str, call: Call<'_>) -> Outcome<Data> {
    if name == "math.prod" {
        let factors = call
            .exactly()
            .and_then(|[factors]| heap.items(&factors.data))?;
        return factors.iter().try_fold(Data::Int(1), |product, factor| {
            heap.binary(&product, "*", &factor.data)
        });
    }
    let numbers = call
        .all()?
        .iter()
        .map(|it| it.data.as_number())
        .collect::<Outcome<Vec<_>>>()?;
    let floats = Vec::from_iter(numbers.iter().map(|it| it.float()));
    let undefined = || raise(format!("`{name}` is not defined for these arguments"));
    let result = match (&name["math.".len()..], &numbers[..], &floats[..]) {
        ("ceil" | "floor" | "trunc", &[Number::Int(number)], _) => return Ok(Data::Int(number)),
        ("ceil", _, [x]) => return to_integer(x.ceil()).map(Data::Int),
        ("floor", _, [x]) => return to_integer(x.floor()).map(Data::Int),
        ("trunc", _, &[x]) => return to_integer(x).map(Data::Int),
        ("isfinite", _, [x]) => return Ok(Data::Bool(x.is_finite())),
        ("isinf", _, [x]) => return Ok(Data::Bool(x.is_infinite())),
        ("isnan", _, [x]) => return Ok(Data::Bool(x.is_nan())),
        ("isqrt", &[Number::Int(number)], _) => {
            return number.checked_isqrt().map(Data::Int).ok_or_else(undefined);
        }
        ("factorial", &[Number::Int(number @ 0..)], _) => {
            return (1..=number)
                .try_fold(1, i128::checked_mul)
                .map(Data::Int)
                .ok_or_else(too_large);
        }
        ("gcd" | "lcm", ..) => return common(name == "math.lcm", &numbers).map(Data::Int),
        ("log", _, [x]) => x.ln(),
        ("log", _, &[x, base]) if base > 0.0 && base != 1.0 => x.ln() / base.ln(),
        ("pow", _, &[x, y]) => x.powf(y),
        ("atan2", _, &[y, x]) => y.atan2(x),
        ("copysign", _, &[x, y]) if !y.is_nan() => x.copysign(y),
        ("fmod", _, &[x, y]) => x % y,
        (_, _, &[x]) => OF_ONE
            .iter()
            .find(|it| it.0 == name)
            .ok_or_else(undefined)?
            .1(x),
        _ => return Err(undefined()),
    };
    // Python raises an exception where C would turn finite arguments into NaN or infinity.
    let is_new_nan = result.is_nan() && !floats.iter().any(|it| it.is_nan());
    let is_new_infinity = result.is_infinite()
        && (floats.iter().all(|it| it.is_finite()) || (name == "math.log" && floats[0] == 0.0));
    if is_new_nan || is_new_infinity {
        Err(undefined())
    } else {
        Ok(Data::Float(result))
    }
}

/// The least common multiple, or else the greatest common divisor.
fn common(is_multiple: bool, numbers: &[Number]) -> Outcome<i128> {
    numbers
        .iter()
        .try_fold(is_multiple.into(), |so_far: i128, number| {
            let Number::Int(number) = number else {
                return Err(raise("expected an int, not a float"));
            };
            let number = number.checked_abs().ok_or_else(too_large)?;
            let (mut divisor, mut rest) = (so_far, number);
            while rest != 0 {
                (divisor, rest) = (rest, divisor % rest);
            }
            if is_multiple {
                (so_far / divisor.max(1))
                    .checked_mul(number)
                    .ok_or_else(too_large)
            } else {
                Ok(divisor)
            }
        })
}
