//! From a file's text to its statements.

mod atom;
mod expression;
mod lexer;
mod parser;
mod placeholder;
mod statement;
mod string;
mod token;
pub(super) mod tree;

pub(super) use self::lexer::{Surroundings, without_underscores};
use self::tree::Statement;
use super::budget::{Budget, Outcome};

pub(super) fn parse(
    surroundings: &Surroundings<'_>,
    budget: &mut Budget,
) -> Outcome<Vec<Statement>> {
    let tokens = lexer::tokens(surroundings, budget)?;
    parser::Parser::new(tokens, surroundings.source, budget.limits.nesting).file()
}
