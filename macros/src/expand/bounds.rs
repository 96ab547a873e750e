//! What a generic type needs of its parameters.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Ident, WherePredicate, parse_quote};

use super::whole;
use crate::model::{ClapField, Container, Fallback, Field, Role};
use crate::syntax::{inside, mentions, spelled_name};

pub fn of(container: &Container<'_>) -> Generics {
    let mut generics = container.generics.clone();
    let mut fields = Vec::new();
    for record in container.records() {
        fields.extend(
            record
                .fields
                .iter()
                .filter(|field| container.is_generic(field.ty)),
        );
    }
    let bounds = &mut generics.make_where_clause().predicates;
    // The bound is on the parameter. On a field's type, it would make a recursive type require itself.
    for parameter in container
        .generics
        .type_params()
        .map(|parameter| &parameter.ident)
    {
        let uses_it = |field: &&Field<'_>| {
            !field.is_serde
                && !field.has_codec()
                && mentions(field.ty.to_token_stream(), &|name| name == parameter)
        };
        if fields.iter().any(uses_it) {
            bounds.push(parse_quote!(#parameter: __hyperconf::Setting));
        }
    }
    for field in fields {
        let ty = field.ty;
        if field.is_serde {
            bounds.push(parse_quote!(#ty: __hyperconf::SerdeField));
        }
        if matches!(field.default, Fallback::Standard) || matches!(field.role, Role::Computed(_)) {
            bounds.push(parse_quote!(#ty: __hyperconf::Start));
        }
        bounds.extend(of_adopted(container, field));
    }
    if let Some(serde) = container
        .serde
        .as_ref()
        .filter(|_| !container.generics.params.is_empty())
    {
        bounds.extend(serde.bounds.iter().cloned());
        if whole::is_possible(container) {
            bounds.push(parse_quote!(Self: __hyperconf::serde::de::DeserializeOwned));
        }
    }
    for ty in container
        .records()
        .iter()
        .flat_map(|record| &record.defaulted)
        .filter(|ty| container.is_generic(ty))
    {
        bounds.push(parse_quote!(#ty: ::core::default::Default));
    }
    generics
}

fn of_adopted(container: &Container<'_>, field: &Field<'_>) -> Vec<WherePredicate> {
    let (ty, mut bounds) = (field.ty, Vec::new());
    let is_marker = spelled_name(ty).is_some_and(|name| name == "PhantomData");
    if field
        .serde
        .as_ref()
        .is_some_and(|serde| serde.reader.is_none() && !is_marker)
    {
        for parameter in container.generics.type_params() {
            for used in uses(&parameter.ident, ty.to_token_stream()) {
                bounds.push(parse_quote!(#used: __hyperconf::SerdeSetting));
            }
        }
        if !mentions(ty.to_token_stream(), &|name| {
            name == container.ident || name == "Self"
        }) {
            bounds.push(parse_quote!(#ty: __hyperconf::serde::de::DeserializeOwned));
        }
    }
    if let Some(ClapField::Flags | ClapField::Subcommand) = field.clap {
        let inner = inside(ty, "Option").unwrap_or(ty);
        bounds.push(parse_quote!(#inner: __hyperconf::clap::FromClap + 'static));
    }
    bounds
}

/// Each `T` or `T::Item` in `tokens`.
fn uses(parameter: &Ident, tokens: TokenStream) -> Vec<TokenStream> {
    let (tokens, mut found) = (Vec::from_iter(tokens), Vec::new());
    for position in 0..tokens.len() {
        match &tokens[position..] {
            [TokenTree::Group(group), ..] => found.append(&mut uses(parameter, group.stream())),
            [TokenTree::Ident(name), rest @ ..] if name == parameter => match rest {
                [TokenTree::Punct(colon), _, item, ..] if colon.as_char() == ':' => {
                    found.push(quote!(#name::#item))
                }
                [TokenTree::Ident(word), ..] if word == "as" => {}
                _ => found.push(quote!(#name)),
            },
            _ => {}
        }
    }
    found
}
