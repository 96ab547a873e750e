//! The grammar of text rules. It takes both Rust's and Python's words.

use super::{Expression, Operator, TextRule};
use crate::format::inline;
use crate::value::duration;
use crate::{KeyPath, Node, Origin, OriginExt, Problem, ProblemExt, Value, ValueExt, View, key};

/// The most operands and brackets in a rule, which bounds its depth too.
const MOST_PARTS: usize = 128;

const NEGATION: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 7;

/// Spellings and how tightly they bind. Of two that start alike, the longer is first.
const OPERATORS: [(&str, Operator, u8); 16] = [
    ("||", Operator::Or, 1),
    ("or", Operator::Or, 1),
    ("&&", Operator::And, 2),
    ("and", Operator::And, 2),
    ("==", Operator::Equal, COMPARISON),
    ("!=", Operator::NotEqual, COMPARISON),
    ("<=", Operator::LessOrEqual, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    (">=", Operator::GreaterOrEqual, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("//", Operator::FloorDivide, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];

pub(super) fn rule(source: Origin) -> Result<TextRule, Problem> {
    let mut parser = Parser {
        source: &source,
        position: 0,
        parts: 0,
        operands: Vec::new(),
    };
    let expression = parser.expression(0)?;
    if !parser.rest().is_empty() {
        let help = parser.rest().starts_with('=').then_some("`==` compares");
        return Err(parser.expected("an operator").maybe_help(help));
    }
    let operands = parser.operands;
    Ok(TextRule {
        source,
        expression,
        operands,
    })
}

struct Parser<'a> {
    source: &'a Origin,
    position: usize,
    parts: usize,
    operands: Vec<Vec<String>>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let text = self.source.text();
        let rest = text[self.position..].trim_start();
        self.position = text.len() - rest.len();
        rest
    }

    fn sees(&mut self, token: &str) -> bool {
        let after = self.rest().strip_prefix(token);
        after.is_some_and(|after| !(token.starts_with(is_word) && after.starts_with(is_word)))
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.sees(token);
        self.position += if found { token.len() } else { 0 };
        found
    }

    fn take(&mut self, length: usize) -> Origin {
        self.position += length;
        self.source.slice(self.position - length..self.position)
    }

    fn invalid(&self, reason: &str) -> Problem {
        let here = self.source.slice(self.position..self.position);
        Problem::syntax(format!("invalid rule: {reason}"), &here)
    }

    fn expected(&self, what: &str) -> Problem {
        self.invalid(&format!("expected {what}"))
    }

    /// Reads operators that bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expression, Problem> {
        let mut left = self.operand()?;
        let mut has_compared = false;
        while let Some(&(token, operator, strength)) = OPERATORS.iter().find(|it| self.sees(it.0))
            && strength > floor
        {
            if has_compared && strength == COMPARISON {
                let help = "join them with `and`, as in `0 < lr and lr < 1`";
                let problem = self.invalid("comparisons cannot be chained");
                return Err(problem.with_help(help));
            }
            has_compared = strength == COMPARISON;
            self.position += token.len();
            left = Expression::Binary(left.into(), operator, self.expression(strength)?.into());
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression, Problem> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            let message = format!("a rule has more parts than the limit of {MOST_PARTS}");
            return Err(Problem::limit(message).at(self.source));
        }
        if self.eat("(") {
            let inner = self.expression(0)?;
            if !self.eat(")") {
                return Err(self.expected("`)`"));
            }
            return Ok(inner);
        }
        for &(token, strength) in &[("not", NEGATION), ("!", SIGN)] {
            if self.eat(token) {
                return Ok(Expression::Not(self.expression(strength)?.into()));
            }
        }
        if self.eat("-") {
            let zero = Box::new(Expression::Constant(0.into()));
            let operand = Box::new(self.operand()?);
            return Ok(Expression::Binary(zero, Operator::Subtract, operand));
        }
        match self.rest().chars().next() {
            Some('"' | '\'') => self.text(),
            Some('0'..='9' | '.') => self.number(),
            _ => self.key(),
        }
    }

    fn text(&mut self) -> Result<Expression, Problem> {
        let rest = self.rest();
        let length = inline::quoted_length(rest).ok_or_else(|| self.expected("a closing quote"))?;
        let text =
            inline::unquote(&rest[..length]).ok_or_else(|| self.invalid("unknown escape"))?;
        Ok(Expression::Constant(Value::text(text, self.take(length))))
    }

    fn number(&mut self) -> Result<Expression, Problem> {
        let rest = self.rest();
        let mut digits = rest;
        for (at, c) in rest.char_indices() {
            let is_exponent_sign = matches!(c, '+' | '-') && rest[..at].ends_with(['e', 'E']);
            if !(is_word(c) || c == '.' || is_exponent_sign) {
                digits = &rest[..at];
                break;
            }
        }
        let is_number = matches!(View::of_plain(digits), View::Integer(_) | View::Float(_));
        if !is_number && duration::seconds(digits).is_none() {
            return Err(self.expected("a number"));
        }
        let origin = self.take(digits.len());
        Ok(Expression::Constant(Value::plain(digits, origin)))
    }

    fn key(&mut self) -> Result<Expression, Problem> {
        let scanned = key::scan_with(self.rest(), is_word);
        let (keys, length) = scanned.ok_or_else(|| self.expected("a key or a value"))?;
        let keys = KeyPath(keys).keys();
        let origin = self.take(length);
        let node = match origin.text() {
            "None" | "null" => Node::Null,
            "True" | "true" => Node::Bool(true),
            "False" | "false" => Node::Bool(false),
            _ => {
                if !self.operands.contains(&keys) {
                    self.operands.push(keys.clone());
                }
                return Ok(Expression::Key(keys, origin));
            }
        };
        Ok(Expression::Constant(Value::new(node, origin)))
    }
}
