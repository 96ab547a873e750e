//! From a file's text to its statements.

mod atom;
mod expression;
mod function;
mod import;
mod lexer;
mod parser;
mod placeholder;
mod statement;
mod string;
mod token;
pub(super) mod tree;

use hyperconf_core::Origin;

pub(super) use self::lexer::without_underscores;
pub(super) use self::placeholder::{SourceFile, read_variable};
use self::tree::{Expression, Statement};
use super::budget::{Budget, Outcome};

pub(super) fn parse(file: &SourceFile<'_>, budget: &mut Budget) -> Outcome<Vec<Statement>> {
    let tokens = lexer::tokens(file, budget)?;
    let count = tokens.len();
    let statements = parser::Parser::new(tokens, file.source, budget.limits.nesting).file();
    budget.release::<token::Token>(count);
    statements
}

pub(super) fn parse_expression(source: &Origin, budget: &mut Budget) -> Outcome<Expression> {
    let tokens = lexer::tokens(
        &SourceFile {
            source,
            environment: None,
        },
        budget,
    )?;
    parser::Parser::new(tokens, source, budget.limits.nesting).lone_expression()
}
