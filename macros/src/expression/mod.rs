//! The expressions that users write in attributes: rules, formulas and values.

mod guarded;
mod literal;
mod operators;
mod term;
mod value;

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member};

pub use self::literal::Literal;
pub use self::term::term;
pub use self::value::{converted, inside_some, items};
use crate::mistakes::Mistakes;

/// An expression over the fields of a struct or a variant.
pub struct Formula {
    pub written: Expr,
    pub text: String,
    /// The same, reading fields through `bindings`, with operators that cannot panic.
    pub guarded: Expr,
    /// Each field to borrow, and the name to give it.
    pub bindings: Vec<(Member, Ident)>,
    /// Each field that it reads. An empty path is all of `self`.
    pub operands: Vec<Vec<Member>>,
}

impl Formula {
    pub fn new(written: Expr, text: Option<&str>, fields: &[Member], mistakes: &Mistakes) -> Self {
        let text = text.map_or_else(|| written.to_token_stream().to_string(), str::to_owned);
        let mut formula = Self {
            text: text.lines().map(str::trim).collect::<Vec<_>>().join(" "),
            guarded: written.clone(),
            written,
            bindings: Vec::new(),
            operands: Vec::new(),
        };
        guarded::rewrite(&mut formula, fields, mistakes);
        formula
    }
}

/// A span that errors show at `tokens`, but that lints know to be generated.
pub fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// The first and last spans of `tokens`. Spans cannot be joined, but an error covers
/// an expression from its first token to its last.
pub fn extent(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens
        .to_token_stream()
        .into_iter()
        .map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (first, spans.last().unwrap_or(first))
}

/// The expression inside any parentheses, and the invisible ones of `macro_rules!`.
pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(parentheses) => ungrouped(&parentheses.expr),
        _ => expr,
    }
}

/// The names in `a.b.c`, if that is all that `expr` is.
pub fn dotted(expr: &Expr) -> Option<Vec<Member>> {
    match ungrouped(expr) {
        Expr::Path(path) if path.qself.is_none() => {
            Some(vec![path.path.get_ident()?.clone().into()])
        }
        Expr::Field(field) => {
            let mut path = dotted(&field.base)?;
            path.push(field.member.clone());
            Some(path)
        }
        _ => None,
    }
}

/// The same without a leading `self`, and whether there was one.
fn below_self(expr: &Expr) -> Option<(Vec<Member>, bool)> {
    let mut path = dotted(expr)?;
    let has_self = matches!(path.first(), Some(Member::Named(first)) if first == "self");
    path.drain(..usize::from(has_self));
    Some((path, has_self))
}
