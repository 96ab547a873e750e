//! The expressions that users write in attributes: rules, formulas and values.

mod guarded;
mod literal;
mod operators;
mod term;
mod value;

use quote::ToTokens;
use syn::{Expr, Ident, Member};

pub use self::literal::Literal;
pub use self::term::term;
pub use self::value::{converted, inside_some, items};
use crate::mistakes::Mistakes;
use crate::syntax::dotted;

/// An expression over the fields of a struct or a variant.
pub struct Formula {
    pub written: Expr,
    pub text: String,
    /// The expression rewritten to read fields through `bindings`, with operators that cannot panic.
    pub guarded: Expr,
    /// Each field to borrow, and the name to give it.
    pub bindings: Vec<(Member, Ident)>,
    /// Each field that it reads. An empty path is all of `self`.
    pub operands: Vec<Vec<Member>>,
}

impl Formula {
    pub fn new(written: Expr, text: Option<&str>, fields: &[Member], mistakes: &Mistakes) -> Self {
        let text = text.map_or_else(|| written.to_token_stream().to_string(), str::to_owned);
        let mut lines = Vec::new();
        for line in text.lines() {
            lines.push(line.trim());
        }
        let mut formula = Self {
            text: lines.join(" "),
            guarded: written.clone(),
            written,
            bindings: Vec::new(),
            operands: Vec::new(),
        };
        guarded::rewrite(&mut formula, fields, mistakes);
        formula
    }
}

/// The names in `a.b` or `self.a.b` without the `self`, and whether there was one.
fn below_self(expr: &Expr) -> Option<(Vec<Member>, bool)> {
    let mut path = dotted(expr)?;
    let has_self = matches!(path.first(), Some(Member::Named(first)) if first == "self");
    if has_self {
        path.remove(0);
    }
    Some((path, has_self))
}
