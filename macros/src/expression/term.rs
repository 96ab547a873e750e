//! A rule as constant data, for the compiler to evaluate.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr, UnOp};

use super::literal::{float_bits, integer_type};
use super::{Literal, below_self};
use crate::syntax::{name_slice, spelled_name, ungrouped};

/// The runtime's `Term` for `expr`. What it cannot express is an unknown literal.
pub fn term(expr: &Expr) -> TokenStream {
    let literal = Literal::of(expr);
    let variant = if literal.is_known() {
        None
    } else {
        compound(ungrouped(expr))
    };
    let variant = variant.unwrap_or_else(|| quote!(Literal(#literal)));
    quote!(__hyperconf::Term::#variant)
}

fn compound(expr: &Expr) -> Option<TokenStream> {
    match expr {
        Expr::Binary(binary) => {
            let operator = operator(&binary.op)?;
            let (left, right) = (term(&binary.left), term(&binary.right));
            Some(quote!(Binary(&#left, __hyperconf::Operator::#operator, &#right)))
        }
        Expr::Unary(unary) => {
            let inner = term(&unary.expr);
            match unary.op {
                UnOp::Not(_) => Some(quote!(Not(&#inner))),
                UnOp::Neg(_) => Some(quote!(Negate(&#inner))),
                _ => None,
            }
        }
        Expr::Cast(cast) => {
            let (inner, target) = (term(&cast.expr), spelled_name(&cast.ty)?);
            let as_integer = integer_type(&target).map(|to| quote!(AsInteger(&#inner, #to)));
            as_integer.or_else(|| float_bits(&target).map(|to| quote!(AsFloat(&#inner, #to))))
        }
        // The name of a constant lands here too. No field has it, so its value is unknown.
        _ => {
            let names = name_slice(&below_self(expr)?.0);
            Some(quote!(Field(#names)))
        }
    }
}

fn operator(operator: &BinOp) -> Option<TokenStream> {
    Some(match operator {
        BinOp::Add(_) => quote!(Add),
        BinOp::Sub(_) => quote!(Subtract),
        BinOp::Mul(_) => quote!(Multiply),
        BinOp::Div(_) => quote!(Divide),
        BinOp::Rem(_) => quote!(Remainder),
        BinOp::Eq(_) => quote!(Equal),
        BinOp::Ne(_) => quote!(NotEqual),
        BinOp::Lt(_) => quote!(Less),
        BinOp::Le(_) => quote!(LessOrEqual),
        BinOp::Gt(_) => quote!(Greater),
        BinOp::Ge(_) => quote!(GreaterOrEqual),
        BinOp::And(_) => quote!(And),
        BinOp::Or(_) => quote!(Or),
        _ => return None,
    })
}
