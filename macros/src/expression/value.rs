//! Lets a literal stand for its field's type: `"a"` for a `String`, `[1]` for a `Vec`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::{Expr, Token};

use crate::syntax::{at, string_literal, ungrouped};

const TEXT_MACROS: [&str; 4] = ["concat", "env", "include_str", "stringify"];

/// `expr` with its strings, arrays and constants converted to whatever type is expected.
/// Numbers are not, so that a wrong or overflowing one is a compile error.
pub fn converted(expr: &Expr) -> TokenStream {
    let span = at(expr);
    if let Some(inner) = inside_some(expr).map(converted) {
        return quote_spanned!(span=> ::core::option::Option::Some(#inner));
    }
    let from_literal =
        |literal| quote_spanned!(span=> __hyperconf::FromLiteral::from_literal(#literal));
    // The macro cannot know which fields are durations, so the compiler tries every text as one.
    let from_text = |text: &dyn ToTokens| {
        let is_duration = quote_spanned!(span=> { __hyperconf::is_duration(#text) });
        quote_spanned!(span=> __hyperconf::FromText::from_text::<#is_duration>(#text))
    };
    if let Some(text) = string_literal(expr) {
        return from_text(text);
    }
    match ungrouped(expr) {
        Expr::Array(array) => {
            let items = all_converted(&array.elems);
            from_literal(quote_spanned!(span=> [#items]))
        }
        Expr::Repeat(repeat) => from_literal(repeat.to_token_stream()),
        Expr::Tuple(tuple) => {
            let items = all_converted(&tuple.elems);
            quote_spanned!(span=> (#items))
        }
        Expr::Macro(call) if TEXT_MACROS.iter().any(|name| call.mac.path.is_ident(name)) => {
            from_text(call)
        }
        Expr::Macro(call) => match items(expr) {
            Some(items) => {
                let items = all_converted(&items);
                quote_spanned!(span=> ::std::vec![#items])
            }
            None => call.to_token_stream(),
        },
        Expr::Path(path) if is_constant(&path.path) => from_literal(path.to_token_stream()),
        other => other.to_token_stream(),
    }
}

/// Each item converted, with a comma after it.
fn all_converted(items: &Punctuated<Expr, Token![,]>) -> TokenStream {
    let items = items.iter().map(converted);
    quote!(#(#items,)*)
}

/// The items of `[a, b]` or `vec![a, b]`.
pub fn items(expr: &Expr) -> Option<Punctuated<Expr, Token![,]>> {
    match ungrouped(expr) {
        Expr::Array(array) => Some(array.elems.clone()),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            call.mac.parse_body_with(Punctuated::parse_terminated).ok()
        }
        _ => None,
    }
}

/// The `x` of `Some(x)`.
pub fn inside_some(expr: &Expr) -> Option<&Expr> {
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
    name.is_some_and(|name| name == name.to_uppercase())
}
