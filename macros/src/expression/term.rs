//! A rule as constant data, for the compiler to evaluate.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{BinOp, Expr, UnOp};

use super::literal::{float_bits, integer_type};
use super::{Literal, below_self, ungrouped};
use crate::model::{name, spelled_name};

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
            let (left, operator, right) = (
                term(&binary.left),
                operator(&binary.op)?,
                term(&binary.right),
            );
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
        // A constant's name finds no field, and so is unknown too.
        _ => {
            let names = below_self(expr)?.0.iter().map(name).collect::<Vec<_>>();
            Some(quote!(Field(&[#(#names),*])))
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
