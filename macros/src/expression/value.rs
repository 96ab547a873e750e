//! Lets a literal stand for its field's type: `"a"` for a `String`, `[1]` for a `Vec`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Lit};

use super::{at, ungrouped};

/// `expr` with its strings, arrays and constants converted to whatever type is expected.
/// Numbers are not, so that a wrong or overflowing one is a compile error.
pub fn converted(expr: &Expr) -> TokenStream {
    let span = at(expr);
    if let Some(inner) = inside_some(expr).map(converted) {
        return quote_spanned!(span=> ::core::option::Option::Some(#inner));
    }
    let from_literal =
        |literal| quote_spanned!(span=> __hyperconf::FromLiteral::from_literal(#literal));
    match ungrouped(expr) {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(text),
            ..
        }) => quote_spanned!(span=> __hyperconf::FromText::from_text(#text)),
        Expr::Array(array) => {
            let items = array.elems.iter().map(converted);
            from_literal(quote_spanned!(span=> [#(#items),*]))
        }
        Expr::Repeat(repeat) => from_literal(repeat.to_token_stream()),
        Expr::Tuple(tuple) => {
            let items = tuple.elems.iter().map(converted);
            quote_spanned!(span=> (#(#items,)*))
        }
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            let list = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
            let Ok(items) = call.mac.parse_body_with(list) else {
                return expr.to_token_stream();
            };
            let items = items.iter().map(converted);
            quote_spanned!(span=> ::std::vec![#(#items),*])
        }
        Expr::Path(path) if is_constant(&path.path) => from_literal(path.to_token_stream()),
        other => other.to_token_stream(),
    }
}

/// The `x` of `Some(x)`.
pub(super) fn inside_some(expr: &Expr) -> Option<&Expr> {
    let Expr::Call(call) = ungrouped(expr) else {
        return None;
    };
    let is_some = matches!(&*call.func, Expr::Path(path) if path.path.is_ident("Some"));
    call.args
        .first()
        .filter(|_| is_some && call.args.len() == 1)
}

fn is_constant(path: &syn::Path) -> bool {
    let name = path.segments.last().map(|it| it.ident.to_string());
    name.is_some_and(|name| name.len() > 1 && name == name.to_uppercase())
}
