//! Operators, by precedence.

use super::parser::Parser;
use super::token::Kind;
use super::tree::{Collection, Expression, Form, Span};
use crate::budget::Outcome;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Or,
    And,
    Not,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Sign,
    Power,
}

impl Level {
    /// The level of a binary operator, and that of its right side.
    fn of(symbol: &str) -> Option<(Self, Self)> {
        Some(match symbol {
            "or" => (Self::Or, Self::And),
            "and" => (Self::And, Self::Not),
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not" | "is" => {
                (Self::Comparison, Self::BitOr)
            }
            "|" => (Self::BitOr, Self::BitXor),
            "^" => (Self::BitXor, Self::BitAnd),
            "&" => (Self::BitAnd, Self::Shift),
            "<<" | ">>" => (Self::Shift, Self::Sum),
            "+" | "-" => (Self::Sum, Self::Product),
            "*" | "/" | "//" | "%" => (Self::Product, Self::Sign),
            "**" => (Self::Power, Self::Sign),
            _ => return None,
        })
    }
}

impl Parser<'_> {
    pub fn finish(&self, form: Form, start: Span) -> Expression {
        Expression {
            form,
            span: self.since(start),
        }
    }

    pub fn starts_expression(&self) -> bool {
        !matches!(self.peek(0), Some(Kind::Symbol(_)) | None)
            || matches!(
                self.symbol(),
                "(" | "["
                    | "{"
                    | "-"
                    | "+"
                    | "~"
                    | "*"
                    | "not"
                    | "None"
                    | "True"
                    | "False"
                    | "lambda"
            )
    }

    /// One `item`, or a tuple of them with no brackets.
    pub fn several(&mut self, item: fn(&mut Self) -> Outcome<Expression>) -> Outcome<Expression> {
        let start = self.here();
        let first = self.starred(item)?;
        if self.symbol() != "," {
            return self.unstarred(first);
        }
        let mut items = vec![first];
        while self.eat(",") && self.starts_expression() {
            items.push(self.starred(item)?);
        }
        Ok(self.finish(Form::Collection(Collection::Tuple, items), start))
    }

    pub fn starred(&mut self, item: fn(&mut Self) -> Outcome<Expression>) -> Outcome<Expression> {
        let start = self.here();
        if !self.eat("*") {
            return item(self);
        }
        let inner = self.operand()?;
        Ok(self.finish(Form::Starred(inner.into()), start))
    }

    pub fn unstarred(&self, expression: Expression) -> Outcome<Expression> {
        match expression.form {
            Form::Starred(_) => {
                Err(self.invalid("`*` needs a list or a tuple around it", expression.span))
            }
            _ => Ok(expression),
        }
    }

    pub fn expression(&mut self) -> Outcome<Expression> {
        // Most of a config is lone literals.
        if self.symbol().is_empty() && matches!(self.symbol_after(1), "," | ")" | "]") {
            let start = self.here();
            return self.literal().map(|form| self.finish(form, start));
        } else if self.symbol() == "lambda" {
            return self.nested(Self::lambda);
        }
        let value = self.operators(Level::Or)?;
        if self.eat("if") {
            self.conditional(value)
        } else {
            Ok(value)
        }
    }

    fn conditional(&mut self, value: Expression) -> Outcome<Expression> {
        let (start, condition) = (value.span, self.operators(Level::Or)?);
        self.expect("else")?;
        let otherwise = self.nested(Self::expression)?;
        Ok(self.finish(
            Form::Conditional([condition, value, otherwise].into()),
            start,
        ))
    }

    /// An expression without comparisons, so that it stops before `in`.
    pub fn operand(&mut self) -> Outcome<Expression> {
        self.operators(Level::BitOr)
    }

    /// An expression of the operators that bind at least as tightly as `least`.
    pub fn operators(&mut self, least: Level) -> Outcome<Expression> {
        self.nested(|parser| {
            let start = parser.here();
            let first = match parser.symbol() {
                "not" if least <= Level::Not => parser.unary(Level::Not),
                "-" | "+" | "~" => parser.unary(Level::Sign),
                _ => parser.access(),
            };
            parser.chains(first?, least, start)
        })
    }

    fn unary(&mut self, level: Level) -> Outcome<Expression> {
        let (start, operator) = (self.here(), self.symbol());
        self.next();
        let operand = self.operators(level)?;
        Ok(self.finish(Form::Unary(operator, operand.into()), start))
    }

    /// Reads the operators after `left`. Precedence only falls here, so the tree deepens by at most three.
    fn chains(&mut self, mut left: Expression, least: Level, start: Span) -> Outcome<Expression> {
        let next = |parser: &Self| Level::of(parser.symbol()).filter(|&(level, _)| level >= least);
        while let Some((first, _)) = next(self) {
            let compares = first == Level::Comparison;
            let mut rest = Vec::new();
            while let Some((_, right)) =
                next(self).filter(|&(level, _)| (level == Level::Comparison) == compares)
            {
                rest.push((self.operator()?, self.operators(right)?));
            }
            let form = if compares {
                Form::Comparison
            } else {
                Form::Binary
            };
            left = self.finish(form(left.into(), rest), start);
        }
        Ok(left)
    }

    fn operator(&mut self) -> Outcome<&'static str> {
        let symbol = self.symbol();
        self.next();
        match symbol {
            "is" if self.eat("not") => Ok("is not"),
            "not" => self.expect("in").map(|()| "not in"),
            _ => Ok(symbol),
        }
    }
}
