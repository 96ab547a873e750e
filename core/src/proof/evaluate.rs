//! Evaluates a rule on literals, with the same result as the generated code gives at run time.

use super::scope::{Path, Scope};
use crate::Schema;
use crate::key::same_text;
use crate::schema::literal::{Literal, Operator, Range, Term};
use crate::schema::{IntegerType, TextType};

/// The run-time code would overflow or divide by zero, which breaks the rule.
struct Fault;

type Outcome = Result<Literal, Fault>;

const UNKNOWN: Outcome = Ok(Literal::Unknown);

/// Whether the rule of the struct at `at` is certain to be broken.
pub(super) const fn breaks(term: &Term, scope: Scope<'_>, at: Path) -> bool {
    matches!(
        evaluate(term, scope, at),
        Ok(Literal::Bool(false)) | Err(Fault)
    )
}

/// Whether `value`, in a field of this type, is certain to be outside `range`.
pub(super) const fn is_outside(range: &Range, value: Literal, mut schema: &Schema) -> bool {
    while let Schema::Optional(inner) = schema {
        schema = inner;
    }
    let value = typed(value, schema);
    let past_end = if range.inclusive {
        Operator::Greater
    } else {
        Operator::GreaterOrEqual
    };
    matches!(
        binary(value, Operator::Less, range.start),
        Ok(Literal::Bool(true))
    ) || matches!(binary(value, past_end, range.end), Ok(Literal::Bool(true)))
}

const fn evaluate(term: &Term, scope: Scope<'_>, at: Path) -> Outcome {
    match *term {
        Term::Literal(literal) => Ok(literal),
        Term::Field(names) => {
            let Some(path) = at.join(names) else {
                return UNKNOWN;
            };
            match scope.known(path.names()) {
                Some((field, assignment)) => Ok(typed(assignment.value, field.schema)),
                None => UNKNOWN,
            }
        }
        Term::Binary(a, operator, b) => {
            match (evaluate(a, scope, at), operator, evaluate(b, scope, at)) {
                (Err(Fault), ..) => Err(Fault),
                (Ok(a), Operator::And, b) => short_circuit(a, b, false),
                (Ok(a), Operator::Or, b) => short_circuit(a, b, true),
                (Ok(a), _, Ok(b)) => binary(a, operator, b),
                (.., Err(Fault)) => Err(Fault),
            }
        }
        Term::Not(inner)
        | Term::Negate(inner)
        | Term::AsInteger(inner, _)
        | Term::AsFloat(inner, _) => match evaluate(inner, scope, at) {
            Ok(value) => unary(term, value),
            Err(Fault) => Err(Fault),
        },
    }
}

/// `decider` is the value of one side that settles the result: `false` for `&&`, `true` for `||`.
const fn short_circuit(a: Literal, b: Outcome, decider: bool) -> Outcome {
    match (a, b) {
        (Literal::Bool(flag), _) if flag == decider => Ok(a),
        (Literal::Bool(_), b) => b,
        (_, Ok(Literal::Bool(flag))) if flag == decider => Ok(Literal::Bool(flag)),
        _ => UNKNOWN,
    }
}

/// Gives a literal its field's type. One that does not fit is unknown: the type checker reports it.
const fn typed(literal: Literal, schema: &Schema) -> Literal {
    match (literal, schema) {
        (Literal::Integer(number, _), Schema::Integer(integer)) if fits(number, *integer) => {
            Literal::Integer(number, Some(*integer))
        }
        (Literal::Float(wide, narrow, _), Schema::Float(bits)) => {
            Literal::Float(wide, narrow, Some(*bits))
        }
        (Literal::Bool(_), Schema::Bool) | (Literal::Text(_), Schema::Text(TextType::String)) => {
            literal
        }
        _ => Literal::Unknown,
    }
}

const fn fits(number: i128, integer: IntegerType) -> bool {
    match (integer.signed, integer.bits) {
        (true, 128) => true,
        (false, 128) => number >= 0,
        (true, bits) => -(1 << (bits - 1)) <= number && number < 1 << (bits - 1),
        (false, bits) => 0 <= number && number < 1 << bits,
    }
}

const fn unary(term: &Term, value: Literal) -> Outcome {
    Ok(match (term, value) {
        (Term::Not(_), Literal::Bool(flag)) => Literal::Bool(!flag),
        (Term::Negate(_), Literal::Integer(number, integer)) => {
            return integers(0, Operator::Subtract, number, integer);
        }
        (Term::Negate(_), Literal::Float(wide, narrow, bits)) => {
            Literal::Float(-wide, -narrow, bits)
        }
        (Term::AsInteger(_, to), Literal::Integer(number, _)) if fits(number, *to) => {
            Literal::Integer(number, Some(*to))
        }
        (Term::AsFloat(_, to), Literal::Integer(number, _)) => {
            Literal::Float(number as f64, number as f32, Some(*to))
        }
        (Term::AsFloat(_, to), Literal::Float(wide, narrow, Some(from))) => {
            let number = at_width(wide, narrow, from);
            Literal::Float(number, number as f32, Some(*to))
        }
        (Term::AsInteger(_, to), Literal::Float(wide, narrow, Some(from))) => {
            let number = at_width(wide, narrow, from);
            if number.abs() < 1e38 && fits(number as i128, *to) {
                Literal::Integer(number as i128, Some(*to))
            } else {
                Literal::Unknown
            }
        }
        _ => Literal::Unknown,
    })
}

const fn at_width(wide: f64, narrow: f32, bits: u32) -> f64 {
    if bits == 32 { narrow as f64 } else { wide }
}

const fn binary(a: Literal, operator: Operator, b: Literal) -> Outcome {
    match (a, operator, b) {
        (Literal::Integer(a, left), _, Literal::Integer(b, right)) => {
            integers(a, operator, b, if left.is_some() { left } else { right })
        }
        (Literal::Float(a, narrow_a, left), _, Literal::Float(b, narrow_b, right)) => floats(
            (a, narrow_a),
            operator,
            (b, narrow_b),
            if left.is_some() { left } else { right },
        ),
        (Literal::Bool(a), _, Literal::Bool(b)) => compare(!a & b, a == b, operator),
        (Literal::Text(a), Operator::Equal | Operator::NotEqual, Literal::Text(b)) => {
            compare(false, same_text(a, b), operator)
        }
        _ => UNKNOWN,
    }
}

const fn compare(less: bool, equal: bool, operator: Operator) -> Outcome {
    Ok(Literal::Bool(match operator {
        Operator::Equal => equal,
        Operator::NotEqual => !equal,
        Operator::Less => less,
        Operator::LessOrEqual => less || equal,
        Operator::Greater => !less && !equal,
        Operator::GreaterOrEqual => !less,
        _ => return UNKNOWN,
    }))
}

/// `integer` is `None` between two bare literals, whose type the surrounding expression decides.
const fn integers(a: i128, operator: Operator, b: i128, integer: Option<IntegerType>) -> Outcome {
    let (result, quotient) = match operator {
        Operator::Add => (a.checked_add(b), Some(0)),
        Operator::Subtract => (a.checked_sub(b), Some(0)),
        Operator::Multiply => (a.checked_mul(b), Some(0)),
        Operator::Divide => (a.checked_div(b), Some(0)),
        // `MIN % -1` overflows, because its quotient does.
        Operator::Remainder => (a.checked_rem(b), a.checked_div(b)),
        _ => return compare(a < b, a == b, operator),
    };
    match (result, quotient, integer) {
        (Some(result), _, None) => Ok(Literal::Integer(result, None)),
        (Some(result), Some(quotient), Some(it)) if fits(result, it) && fits(quotient, it) => {
            Ok(Literal::Integer(result, integer))
        }
        (None, _, None) => UNKNOWN,
        // A result that overflows an `i128` may still fit a `u128`.
        (None, _, Some(it)) if !it.signed && it.bits == 128 && b != 0 => UNKNOWN,
        _ => Err(Fault),
    }
}

/// Computes as both `f64` and `f32`, since the type of two bare literals is not yet known.
const fn floats(a: (f64, f32), operator: Operator, b: (f64, f32), bits: Option<u32>) -> Outcome {
    let width = match bits {
        Some(bits) => bits,
        None => 64,
    };
    let (x, y) = (at_width(a.0, a.1, width), at_width(b.0, b.1, width));
    if !x.is_finite() || !y.is_finite() {
        return UNKNOWN;
    }
    let (wide, narrow) = match operator {
        Operator::Add => (a.0 + b.0, a.1 + b.1),
        Operator::Subtract => (a.0 - b.0, a.1 - b.1),
        Operator::Multiply => (a.0 * b.0, a.1 * b.1),
        Operator::Divide => (a.0 / b.0, a.1 / b.1),
        Operator::Remainder => (a.0 % b.0, a.1 % b.1),
        _ => return compare(x < y, x == y, operator),
    };
    if bits.is_some() && !at_width(wide, narrow, width).is_finite() {
        return Err(Fault);
    }
    Ok(Literal::Float(wide, narrow, bits))
}
