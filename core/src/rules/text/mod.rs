//! Rules given as text at run time: `warmup <= steps`, `ckpt != None`.

mod evaluate;
mod parse;

use self::evaluate::{Failure, Scope, truth};
use super::{Inspection, broken};
use crate::{KeyPath, Medium, Origin, OriginExt, Problem, ProblemExt, Value, ValueExt};

pub struct TextRule {
    source: Origin,
    expression: Expression,
    /// The keys that it reads, in order.
    operands: Vec<Vec<String>>,
}

enum Expression {
    Constant(Value),
    Key(Vec<String>, Origin),
    Not(Box<Expression>),
    Binary(Box<Expression>, Operator, Box<Expression>),
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
}

impl TextRule {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        parse::rule(Origin::whole(Medium::text("rule"), text.trim().to_owned()))
    }

    /// Checks it against an encoded config.
    pub fn check(&self, config: &Value, inspection: &Inspection<'_>) {
        let mut paths = Vec::new();
        for keys in &self.operands {
            paths.push(KeyPath::default().join(keys));
        }
        if paths.iter().any(|path| inspection.is_invalid(path)) {
            return;
        }
        let scope = Scope {
            read: &|keys| config.follow(keys),
            is_symmetric: false,
        };
        let problem = match self.expression.evaluate(&scope).and_then(truth) {
            Ok(true) => return,
            Ok(false) => broken(self.source.text(), None, None),
            Err(Failure::Key(problem)) => return inspection.report(problem),
            Err(failure) => self.problem(failure),
        };
        let cite = |index: usize| Some(config.follow(&self.operands[index]).ok()?.cited());
        inspection.report_about(problem, &paths, &cite);
    }

    /// Whether it holds, given what `read` has for each of its [`operands`](Self::operands).
    /// A part that has no value fails the rule only if the other parts leave it open.
    pub fn decide<'a>(
        &'a self,
        read: &dyn Fn(&[String]) -> Option<&'a Value>,
    ) -> Result<bool, Problem> {
        let read = |keys: &[String]| {
            read(keys).ok_or_else(|| Problem::unknown_key(KeyPath::default().join(keys)))
        };
        let scope = Scope {
            read: &read,
            is_symmetric: true,
        };
        self.expression
            .evaluate(&scope)
            .and_then(truth)
            .map_err(|failure| self.problem(failure))
    }

    pub fn operands(&self) -> &[Vec<String>] {
        &self.operands
    }

    fn problem(&self, failure: Failure) -> Problem {
        let text = self.source.text();
        match failure {
            Failure::Fault(fault) => broken(text, None, Some(fault)),
            Failure::Types(reason) => Problem::invalid(format!("the rule `{text}` {reason}")),
            Failure::Key(problem) => problem,
        }
    }
}
