//! The meaning of text rules: Python's numbers, but no comparing of unlike things.

use std::cmp::Ordering;

use super::{Expression, Operator};
use crate::error::Problem;
use crate::rules::Fault;
use crate::rules::arithmetic::Arithmetic;
use crate::value::number::Whole;
use crate::value::{Value, View};

pub(super) enum Failure {
    Fault(Fault),
    /// The rest of a sentence about the rule.
    Types(String),
    Key(Problem),
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a>(View<'a>);

impl Expression {
    pub(super) fn evaluate<'a>(&'a self, config: &'a Value) -> Result<Operand<'a>, Failure> {
        let truth = |expression: &'a Self| expression.evaluate(config)?.truth();
        Ok(Operand(match self {
            Self::Constant(value) => value.view(),
            Self::Key(keys, origin) => match config.follow(keys) {
                Ok(value) => value.revealed().view(),
                Err(problem) => return Err(Failure::Key(problem.at(origin))),
            },
            Self::Not(inner) => View::Bool(!truth(inner)?),
            Self::Binary(a, Operator::And, b) => View::Bool(truth(a)? && truth(b)?),
            Self::Binary(a, Operator::Or, b) => View::Bool(truth(a)? || truth(b)?),
            Self::Binary(a, operator, b) => {
                apply(a.evaluate(config)?.0, *operator, b.evaluate(config)?.0)?
            }
        }))
    }
}

impl Operand<'_> {
    pub fn truth(self) -> Result<bool, Failure> {
        match self.0 {
            View::Bool(flag) => Ok(flag),
            other => Err(Failure::Types(format!(
                "has {} where true or false belongs",
                other.noun()
            ))),
        }
    }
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
        (View::Null, _)
        | (_, View::Null)
        | (View::Bool(_), View::Bool(_))
        | (View::List(_), View::List(_))
        | (View::Map(_), View::Map(_)) => Ok(a == b),
        _ => Ok(order(a, b)?.is_eq()),
    }
}

fn order(a: View<'_>, b: View<'_>) -> Result<Ordering, Failure> {
    match (a, b) {
        (View::Text(a), View::Text(b)) => Ok(a.cmp(b)),
        _ if a.to_f64().is_some() && b.to_f64().is_some() => a
            .compare_numbers(b)
            .ok_or(Failure::Fault(Fault::NotANumber)),
        _ => Err(Failure::Types(format!(
            "compares {} with {}",
            a.noun(),
            b.noun()
        ))),
    }
}

fn calculate<'a>(a: View<'a>, operator: Operator, b: View<'a>) -> Result<View<'a>, Failure> {
    let outcome = match (a, b, a.to_f64().zip(b.to_f64())) {
        (View::Integer(a), View::Integer(b), _) if operator != Operator::Divide => {
            let operands = a.to().zip(b.to()).ok_or(Fault::Overflow);
            operands
                .and_then(|(a, b)| integers(a, operator, b))
                .map(|result| {
                    View::Integer(Whole {
                        negative: result < 0,
                        magnitude: result.unsigned_abs(),
                    })
                })
        }
        (.., Some((a, b))) => floats(a, operator, b).map(View::Float),
        _ => {
            let reason = format!("does arithmetic on {} and {}", a.noun(), b.noun());
            return Err(Failure::Types(reason));
        }
    };
    outcome.map_err(Failure::Fault)
}

fn integers(a: i128, operator: Operator, b: i128) -> Result<i128, Fault> {
    match operator {
        Operator::FloorDivide => Arithmetic::<'/', _>::apply(
            Arithmetic::<'-', _>::apply(a, floored_remainder(a, b)?)?,
            b,
        ),
        Operator::Remainder => floored_remainder(a, b),
        Operator::Add => Arithmetic::<'+', _>::apply(a, b),
        Operator::Subtract => Arithmetic::<'-', _>::apply(a, b),
        _ => Arithmetic::<'*', _>::apply(a, b),
    }
}

fn floats(a: f64, operator: Operator, b: f64) -> Result<f64, Fault> {
    match operator {
        Operator::FloorDivide => {
            Arithmetic::<'/', _>::apply(a - floored_remainder(a, b)?, b).map(f64::round)
        }
        Operator::Remainder => floored_remainder(a, b),
        Operator::Add => Arithmetic::<'+', _>::apply(a, b),
        Operator::Subtract => Arithmetic::<'-', _>::apply(a, b),
        Operator::Divide => Arithmetic::<'/', _>::apply(a, b),
        _ => Arithmetic::<'*', _>::apply(a, b),
    }
}

/// Python's `%`, whose result has the sign of the divisor.
fn floored_remainder<N>(a: N, b: N) -> Result<N, Fault>
where
    N: Arithmetic<'%', N, Output = N> + std::ops::Add<Output = N> + PartialOrd + Default + Copy,
{
    let (zero, remainder) = (N::default(), a.apply(b)?);
    let has_wrong_sign = remainder != zero && (remainder < zero) != (b < zero);
    Ok(if has_wrong_sign {
        remainder + b
    } else {
        remainder
    })
}
