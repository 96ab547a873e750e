//! Defaults, ranges and rules in the form that the compiler can evaluate.

use super::IntegerType;

/// A value as the user wrote it, if it is a literal.
#[derive(Clone, Copy)]
pub enum Literal {
    /// Some other expression, which only running the program can tell.
    Unknown,
    Bool(bool),
    /// An integer, with the type of its suffix.
    Integer(i128, Option<IntegerType>),
    /// A float read at both widths, with the bits of its suffix.
    Float(f64, f32, Option<u32>),
    Text(&'static str),
}

/// A value given to a field, or to a field inside it.
pub struct Assignment {
    /// Rust names, from the field down.
    pub path: &'static [&'static str],
    /// `Some(1.0)` counts as `1.0`.
    pub value: Literal,
    /// The value as it was written, since a constant cannot format a number.
    pub text: &'static str,
}

pub struct Range {
    pub text: &'static str,
    /// `Unknown` for an open end, too.
    pub start: Literal,
    pub end: Literal,
    pub inclusive: bool,
}

/// The parts of a rule that the compiler can evaluate.
pub enum Term {
    Literal(Literal),
    /// Rust names, from the rule's struct down.
    Field(&'static [&'static str]),
    Not(&'static Term),
    Negate(&'static Term),
    Binary(&'static Term, Operator, &'static Term),
    AsInteger(&'static Term, IntegerType),
    AsFloat(&'static Term, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
}
