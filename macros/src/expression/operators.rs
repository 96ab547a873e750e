//! Turns an operator into the call of the runtime's `Guard` that cannot panic.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr};

use crate::syntax::{at, ungrouped};

/// The call starts and ends where the user's expression did, so that errors underline all of it.
pub(super) fn guard(
    left: &Expr,
    operator: &BinOp,
    right: &Expr,
    (first, last): (Span, Span),
    has_local: bool,
) -> Option<TokenStream> {
    if let Some(plain) = without_assignment(operator) {
        let value = guard(left, &plain, right, (first, last), has_local)?;
        return Some(quote_spanned!(at(operator)=> #left = #value));
    }
    let first = Span::call_site().located_at(first);
    let last = Span::call_site().located_at(last);
    let symbol = operator.to_token_stream().to_string().chars().next()?;
    // The compiler would warn of the user's parentheses around a call's argument.
    let (left, right) = (ungrouped(left), ungrouped(right));
    let a = quote_spanned!(at(left)=> &(#left));
    let b = quote_spanned!(at(right)=> &(#right));
    let order = |test| (quote!(order), quote!(#a, #b, ::core::cmp::Ordering::#test));
    let (method, arguments) = match operator {
        BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_)
            if has_local =>
        {
            // A local such as a counter may have no type yet. The plain operator,
            // though never run, lets the compiler infer one as it usually would.
            return Some(quote_spanned!(first=> (match (#left, #right) {
                (__a, __b) if false => __a #operator __b,
                (__a, __b) => __guard.arithmetic::<#symbol, _, _>(__a, __b),
            })));
        }
        BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Div(_) | BinOp::Rem(_) => {
            (quote!(arithmetic::<#symbol, _, _>), quote!(#left, #right))
        }
        BinOp::Shl(_) | BinOp::Shr(_) => (quote!(shift::<#symbol, _, _>), quote!(#left, #right)),
        BinOp::Eq(_) => (quote!(equal), quote!(#a, #b)),
        BinOp::Ne(_) => (quote!(unequal), quote!(#a, #b)),
        BinOp::Lt(_) => order(quote!(is_lt)),
        BinOp::Le(_) => order(quote!(is_le)),
        BinOp::Gt(_) => order(quote!(is_gt)),
        BinOp::Ge(_) => order(quote!(is_ge)),
        _ => return None,
    };
    let method = method.into_iter().map(|mut token| {
        token.set_span(at(operator));
        token
    });
    let arguments = quote_spanned!(last=> (#arguments));
    Some(quote_spanned!(first=> __guard.#(#method)* #arguments))
}

/// The `+` of `+=`.
fn without_assignment(operator: &BinOp) -> Option<BinOp> {
    let text = operator.to_token_stream().to_string();
    let plain = text
        .strip_suffix('=')
        .filter(|it| ["+", "-", "*", "/", "%", "<<", ">>"].contains(it))?;
    syn::parse_str(plain).ok()
}
