//! Evaluating text rules. Numbers work as in Python, but values of unlike types cannot be compared.

use std::cmp::Ordering;

use super::{Expression, Operator};
use crate::rules::Fault;
use crate::value::number::Whole;
use crate::value::{duration, floor};
use crate::{Problem, ProblemExt, Value, ValueExt, View};

pub(super) enum Failure {
    Fault(Fault),
    /// Operands of the wrong types. The text completes "the rule `...`".
    Types(String),
    Key(Problem),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Where a rule reads its keys.
pub(super) struct Scope<'s, 'a> {
    pub read: &'s dyn Fn(&[String]) -> Result<&'a Value, Problem>,
    /// Whether the right side of `and` or `or` can settle it when the left side has no value.
    pub is_symmetric: bool,
}

impl Expression {
    pub(super) fn evaluate<'a>(&'a self, scope: &Scope<'_, 'a>) -> Result<View<'a>, Failure> {
        let is_true = |expression: &'a Self| truth(expression.evaluate(scope)?);
        Ok(match self {
            Self::Constant(value) => value.view(),
            Self::Key(keys, origin) => match (scope.read)(keys) {
                Ok(value) => value.revealed().view(),
                Err(problem) => return Err(Failure::Key(problem.at(origin))),
            },
            Self::Not(inner) => View::Bool(!is_true(inner)?),
            Self::Binary(a, operator @ (Operator::And | Operator::Or), b) => {
                let settles = *operator == Operator::Or;
                View::Bool(match is_true(a) {
                    Ok(left) if left == settles => settles,
                    Ok(_) => is_true(b)?,
                    Err(_) if scope.is_symmetric && is_true(b).ok() == Some(settles) => settles,
                    Err(failure) => return Err(failure),
                })
            }
            Self::Binary(a, operator, b) => {
                let (a, b) = (a.evaluate(scope)?, b.evaluate(scope)?);
                let (a, b) = in_seconds(a, b).unwrap_or((a, b));
                apply(a, *operator, b)?
            }
        })
    }
}

/// Both sides in seconds, if one is a duration and the other is a duration or a number.
fn in_seconds<'a>(a: View<'_>, b: View<'_>) -> Option<(View<'a>, View<'a>)> {
    let seconds = |side: View<'_>| match side {
        View::Text(text) => duration::seconds(text).map(View::Float),
        _ => side.to_f64().map(View::Float),
    };
    let has_text = matches!(a, View::Text(_)) || matches!(b, View::Text(_));
    has_text.then(|| seconds(a).zip(seconds(b)))?
}

pub(super) fn truth(value: View<'_>) -> Result<bool, Failure> {
    let View::Bool(flag) = value else {
        let reason = format!("has {} where true or false belongs", value.noun());
        return Err(Failure::Types(reason));
    };
    Ok(flag)
}

fn apply<'a>(a: View<'a>, operator: Operator, b: View<'a>) -> Result<View<'a>, Failure> {
    Ok(View::Bool(match operator {
        Operator::Equal => equal(a, b)?,
        Operator::NotEqual => !equal(a, b)?,
        Operator::Less => order(a, b)?.is_lt(),
        Operator::LessOrEqual => order(a, b)?.is_le(),
        Operator::Greater => order(a, b)?.is_gt(),
        Operator::GreaterOrEqual => order(a, b)?.is_ge(),
        _ => return calculate(a, operator, b),
    }))
}

fn equal(a: View<'_>, b: View<'_>) -> Result<bool, Failure> {
    match (a, b) {
        (View::List(a), View::List(b)) if a.len() == b.len() => {
            let mut pairs = a.iter().zip(b);
            pairs.try_fold(true, |same, (a, b)| Ok(same && equal(a.view(), b.view())?))
        }
        (View::Null, _) | (_, View::Null) | (View::Bool(_), View::Bool(_)) => Ok(a == b),
        (View::List(_), View::List(_)) | (View::Map(_), View::Map(_)) => Ok(a == b),
        _ => Ok(order(a, b)?.is_eq()),
    }
}

fn order(a: View<'_>, b: View<'_>) -> Result<Ordering, Failure> {
    let (first, second) = (a.noun(), b.noun());
    match (a, b) {
        (View::Text(a), View::Text(b)) => Ok(a.cmp(b)),
        _ if a.to_f64().is_some() && b.to_f64().is_some() => {
            Ok(a.compare_numbers(b).ok_or(Fault::NotANumber)?)
        }
        _ => Err(Failure::Types(format!("compares {first} with {second}"))),
    }
}

fn calculate<'a>(a: View<'a>, operator: Operator, b: View<'a>) -> Result<View<'a>, Failure> {
    match (a, b, a.to_f64().zip(b.to_f64())) {
        (View::Integer(a), View::Integer(b), _) if operator != Operator::Divide => {
            let (a, b) = a.to().zip(b.to()).ok_or(Fault::Overflow)?;
            let result = integers(a, operator, b)?;
            Ok(View::Integer(Whole::new(result < 0, result.unsigned_abs())))
        }
        (.., Some((a, b))) => Ok(View::Float(floats(a, operator, b)?)),
        _ => {
            let reason = format!("does arithmetic on {} and {}", a.noun(), b.noun());
            Err(Failure::Types(reason))
        }
    }
}

fn integers(a: i128, operator: Operator, b: i128) -> Result<i128, Fault> {
    let result = match operator {
        Operator::FloorDivide | Operator::Remainder if b == 0 => return Err(Fault::DivisionByZero),
        Operator::FloorDivide => floor::divide_integers(a, b).0,
        Operator::Remainder => Some(floor::divide_integers(a, b).1),
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        _ => a.checked_mul(b),
    };
    result.ok_or(Fault::Overflow)
}

fn floats(a: f64, operator: Operator, b: f64) -> Result<f64, Fault> {
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        _ if b == 0.0 => return Err(Fault::DivisionByZero),
        Operator::FloorDivide => floor::divide_floats(a, b).0,
        Operator::Remainder => floor::divide_floats(a, b).1,
        _ => a / b,
    };
    let overflows = a.is_finite() && b.is_finite() && !result.is_finite();
    (!overflows).then_some(result).ok_or(Fault::Overflow)
}
