//! Small helpers for reading and writing syntax, which every stage uses.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, Ident, Lit, LitStr, Member, PathArguments, Token, Type};

/// A span that makes errors point at `tokens`, while lints still treat the code as generated.
pub fn at(tokens: &dyn ToTokens) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// The first and last spans of `tokens`. Stable Rust cannot join spans, but an error
/// underlines an expression from its first token to its last.
pub fn extent(tokens: &dyn ToTokens) -> (Span, Span) {
    let mut tokens = tokens.to_token_stream().into_iter();
    let first = tokens.next().map_or(Span::call_site(), |it| it.span());
    (first, tokens.last().map_or(first, |it| it.span()))
}

/// The expression inside any parentheses, including the invisible ones of `macro_rules!`.
pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(parentheses) => ungrouped(&parentheses.expr),
        _ => expr,
    }
}

pub fn string_literal(expr: &Expr) -> Option<&LitStr> {
    if let Expr::Lit(literal) = ungrouped(expr)
        && let Lit::Str(text) = &literal.lit
    {
        return Some(text);
    }
    None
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

/// Reads `a.b.c`.
pub fn parse_path(input: ParseStream<'_>) -> syn::Result<Vec<Member>> {
    let mut path = vec![input.parse()?];
    while input.parse::<Option<Token![.]>>()?.is_some() {
        path.push(input.parse()?);
    }
    Ok(path)
}

/// A field's name without `r#`, or its position.
pub fn name(member: &Member) -> String {
    match member {
        Member::Named(ident) => ident.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub fn names(path: &[Member]) -> Vec<String> {
    path.iter().map(name).collect()
}

/// The expression `&["a", "b"]` for the path `a.b`.
pub fn name_slice(path: &[Member]) -> TokenStream {
    let names = names(path);
    quote!(&[#(#names),*])
}

/// The expression `Some(value)` or `None`.
pub fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// Whether any identifier in `tokens` passes `is_it`.
pub fn mentions(tokens: TokenStream, is_it: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_it(&ident),
        TokenTree::Group(group) => mentions(group.stream(), is_it),
        _ => false,
    })
}

/// The last name in a type's path, which is all that a macro can know of a type.
pub fn spelled_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Group(group) => spelled_name(&group.elem),
        Type::Path(path) => path.path.segments.last().map(|it| it.ident.to_string()),
        _ => None,
    }
}

/// The `T` of a type that is written `wrapper<T>`, with no path before it.
pub fn inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let path = match ty {
        Type::Group(group) => return inside(&group.elem, wrapper),
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            &path.path.segments[0]
        }
        _ => return None,
    };
    let PathArguments::AngleBracketed(brackets) = &path.arguments else {
        return None;
    };
    match brackets.args.first() {
        Some(GenericArgument::Type(inner)) if path.ident == wrapper && brackets.args.len() == 1 => {
            Some(inner)
        }
        _ => None,
    }
}
