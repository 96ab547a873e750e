//! Statements and blocks.

use hyperconf_core::ProblemExt;

use super::parser::Parser;
use super::token::{DEDENT, END, INDENT, NEWLINE};
use super::tree::{Action, Collection, Expression, Form, Loop, Statement, Suffix};
use crate::budget::Outcome;

impl Parser<'_> {
    pub fn file(mut self) -> Outcome<Vec<Statement>> {
        self.statements(END)
    }

    /// Reads a text that is one expression.
    pub fn lone_expression(mut self) -> Outcome<Expression> {
        let expression = self.several(Self::expression)?;
        self.expect(NEWLINE)?;
        if self.symbol() == END {
            Ok(expression)
        } else {
            Err(self.expected("one expression"))
        }
    }

    fn statements(&mut self, end: &str) -> Outcome<Vec<Statement>> {
        let mut statements = Vec::new();
        while self.symbol() != end {
            let span = self.here();
            let parse = match self.symbol() {
                "if" => Self::branches,
                "for" => Self::each,
                "def" => Self::def,
                "with" => Self::with,
                _ => {
                    self.line(&mut statements)?;
                    continue;
                }
            };
            statements.push(Statement {
                action: parse(self)?,
                span,
            });
        }
        self.next();
        Ok(statements)
    }

    pub fn block(&mut self) -> Outcome<Vec<Statement>> {
        self.expect(":")?;
        if self.eat(NEWLINE) {
            self.expect(INDENT)?;
            return self.nested(|parser| parser.statements(DEDENT));
        }
        let mut statements = Vec::new();
        self.line(&mut statements).map(|()| statements)
    }

    fn otherwise(&mut self) -> Outcome<Vec<Statement>> {
        if self.eat("else") {
            self.block()
        } else {
            Ok(Vec::new())
        }
    }

    fn branches(&mut self) -> Outcome<Action> {
        let mut branches = Vec::new();
        while self.eat(if branches.is_empty() { "if" } else { "elif" }) {
            branches.push((self.expression()?, self.block()?));
        }
        Ok(Action::If(branches, self.otherwise()?))
    }

    fn each(&mut self) -> Outcome<Action> {
        self.next();
        let each = Loop {
            target: self.loop_target()?,
            items: self.several(Self::expression)?,
            conditions: Vec::new(),
        };
        self.loops += 1;
        let body = self.block()?;
        self.loops -= 1;
        Ok(Action::For(each.into(), body, self.otherwise()?))
    }

    /// Reads what stands between `for` and `in`, and the `in`.
    pub fn loop_target(&mut self) -> Outcome<Expression> {
        let target = self.several(Self::operand)?;
        self.check_target(&target)?;
        self.expect("in").map(|()| target)
    }

    fn line(&mut self, statements: &mut Vec<Statement>) -> Outcome<()> {
        loop {
            let start = self.here();
            let action = self.simple()?;
            statements.push(Statement {
                action,
                span: self.since(start),
            });
            if !self.eat(";") || self.symbol() == NEWLINE {
                return self.expect(NEWLINE);
            }
        }
    }

    fn simple(&mut self) -> Outcome<Action> {
        let parse: fn(&mut Self) -> Outcome<Action> = match self.symbol() {
            "pass" => |_| Ok(Action::Pass),
            "break" if self.loops > 0 => |_| Ok(Action::Break),
            "continue" if self.loops > 0 => |_| Ok(Action::Continue),
            "del" => |parser| {
                parser
                    .several(Self::operand)
                    .and_then(|it| parser.check_target(&it).map(|()| Action::Delete(it)))
            },
            "assert" => |parser| {
                Ok(Action::Assert(
                    parser.expression()?,
                    parser.eat(",").then(|| parser.expression()).transpose()?,
                ))
            },
            "return" if self.is_in_function => |parser| {
                let value = parser
                    .starts_expression()
                    .then(|| parser.several(Self::expression));
                value.transpose().map(Action::Return)
            },
            "raise" => |parser| parser.expression().map(|_| Action::Raise),
            "import" => Self::import,
            "from" => Self::import_from,
            _ => return self.assignment(),
        };
        self.next();
        parse(self)
    }

    fn assignment(&mut self) -> Outcome<Action> {
        let mut value = self.several(Self::expression)?;
        let is_single = matches!(value.form, Form::Name(_) | Form::Access(..));
        if let Some(operator) = self
            .symbol()
            .strip_suffix('=')
            .filter(|it| is_single && !["", ":", "@"].contains(it))
        {
            self.check_target(&value)?;
            self.next();
            return Ok(Action::Augment(
                value,
                operator,
                self.several(Self::expression)?,
            ));
        }
        // An annotation has no bearing on the value.
        if is_single && self.eat(":") {
            let annotation = self.expression()?;
            if self.symbol() != "=" {
                return Err(self
                    .invalid("this is an annotation, which sets nothing", annotation.span)
                    .with_help("to set a value, write `=`"));
            }
        }
        let mut targets = Vec::new();
        while self.eat("=") {
            self.check_target(&value)?;
            targets.push(std::mem::replace(
                &mut value,
                self.several(Self::expression)?,
            ));
        }
        Ok(if targets.is_empty() {
            Action::Evaluate(value)
        } else {
            Action::Assign(targets, value)
        })
    }

    fn check_target(&self, target: &Expression) -> Outcome<()> {
        let is_starred = |item: &&Expression| matches!(item.form, Form::Starred(_));
        match &target.form {
            Form::Name(_) => Ok(()),
            Form::Starred(inner) => self.check_target(inner),
            Form::Access(_, suffixes) if !matches!(suffixes.last(), Some((Suffix::Call(_), _))) => {
                Ok(())
            }
            Form::Collection(Collection::List | Collection::Tuple, items)
                if items.iter().filter(is_starred).count() < 2 =>
            {
                items.iter().try_for_each(|item| self.check_target(item))
            }
            _ => Err(self.invalid("this cannot be assigned to", target.span)),
        }
    }
}
