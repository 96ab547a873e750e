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

pub(super) use self::lexer::without_underscores;
pub(super) use self::placeholder::SourceFile;
use self::tree::Statement;
use super::budget::{Budget, Outcome};

pub(super) fn parse(file: &SourceFile<'_>, budget: &mut Budget) -> Outcome<Vec<Statement>> {
    let tokens = lexer::tokens(file, budget)?;
    let count = tokens.len();
    let statements = parser::Parser::new(tokens, file.source, budget.limits.nesting).file();
    budget.release::<token::Token>(count);
    statements
}
