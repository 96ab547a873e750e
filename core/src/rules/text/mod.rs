//! Rules given as text at run time: `warmup <= steps`, `ckpt != None`.

mod evaluate;
mod parse;

use self::evaluate::{Failure, truth};
use super::{Inspection, broken};
use crate::{KeyPath, Medium, Origin, Problem, Value};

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
        let text = self.source.text();
        let problem = match self.expression.evaluate(config).and_then(truth) {
            Ok(true) => return,
            Ok(false) => broken(text, None, None),
            Err(Failure::Fault(fault)) => broken(text, None, Some(fault)),
            Err(Failure::Types(reason)) => Problem::invalid(format!("the rule `{text}` {reason}")),
            Err(Failure::Key(problem)) => return inspection.report(problem),
        };
        let cite = |index: usize| Some(config.follow(&self.operands[index]).ok()?.cited());
        inspection.report_about(problem, &paths, &cite);
    }
}
