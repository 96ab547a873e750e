//! Defaults: as values for the merge, and as `Default`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Generics, parse_quote, parse_quote_spanned};

use super::{built_from, codec_of, self_type};
use crate::expression::{Literal, converted, inside_some};
use crate::model::{Body, Change, Container, Fallback, Field, Record, Role};
use crate::syntax::{at, mentions, name_slice};

/// The runtime's `Fallback` for a field that has a `default` attribute.
pub fn fallback(record: &Record<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let (ty, codec, value) = (field.ty, codec_of(record, field), value(field));
    Some(match &field.default {
        Fallback::Inherited => return None,
        Fallback::Changes(changes, _) => {
            let changes = changes.iter().map(|change| encoded(&quote!(#ty), change));
            quote!(__hyperconf::Fallback::Changes(
                || ::std::vec![#(#changes),*]
            ))
        }
        Fallback::Standard => quote!(__hyperconf::Fallback::Standard(|| #codec encode(&#value))),
        Fallback::Value(_) => quote!(__hyperconf::Fallback::Value(|| #codec encode(&#value))),
    })
}

/// The runtime's `FieldChange`, with the value checked against that field of `owner`.
pub fn encoded(owner: &TokenStream, change: &Change) -> TokenStream {
    let (names, value) = (name_slice(&change.path), checked(owner, change));
    quote!((#names, (&#value).encode_field()))
}

/// The value as a `FieldValue` of its field's type.
fn checked(owner: &TokenStream, Change { path, value }: &Change) -> TokenStream {
    let field = quote!(__hyperconf::FieldType::of(|__config: &#owner| &(*__config) #(.#path)*));
    let typed = converted(value);
    quote_spanned!(at(value)=> { let __field = #field; __field.set_to(#typed) })
}

/// The expression for a field's default, spelled alike wherever it is used, so
/// that the compiler reports a mistake in it once.
fn value(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let start = quote_spanned!(at(ty)=> <#ty as __hyperconf::Start>::start());
    let inherited = quote_spanned!(at(ty)=> <#ty as __hyperconf::HasDefaults>::defaults());
    if let Some(default) = serde_default(field) {
        return default.clone();
    }
    match &field.default {
        Fallback::Standard => start,
        Fallback::Inherited if matches!(field.role, Role::Computed(_)) => start,
        Fallback::Inherited if matches!(field.role, Role::Extra(_)) => {
            quote!(::core::default::Default::default())
        }
        Fallback::Inherited => inherited,
        Fallback::Value(value) => typed(field, value),
        Fallback::Changes(changes, _) => {
            let mut assignments = TokenStream::new();
            for change in changes {
                let (path, value) = (&change.path, checked(&quote!(#ty), change));
                assignments.extend(quote!(__config #(.#path)* = #value.0;));
            }
            quote!({ let mut __config = #inherited; #assignments __config })
        }
    }
}

fn serde_default<'a>(field: &'a Field<'_>) -> Option<&'a TokenStream> {
    field.serde.as_ref()?.default.as_ref()
}

fn typed(field: &Field<'_>, value: &Expr) -> TokenStream {
    let (ty, typed) = (
        field.ty,
        non_zero(field, value).unwrap_or_else(|| converted(value)),
    );
    quote!({ let __default: #ty = #typed; __default })
}

/// The function that encodes a field's `added` value.
pub fn added(record: &Record<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let (codec, value) = (codec_of(record, field), typed(field, field.added.as_ref()?));
    Some(quote!(|| #codec encode(&#value)))
}

/// Lets `8` or `Some(8)` stand for a `NonZero`, which has no literal of its own.
fn non_zero(field: &Field<'_>, value: &Expr) -> Option<TokenStream> {
    let is_non_zero = mentions(field.ty.to_token_stream(), &|name| {
        name.to_string().starts_with("NonZero")
    });
    let number = inside_some(value).unwrap_or(value);
    let is_literal = matches!(Literal::of(number), Literal::Integer(number, _) if number != 0);
    let option = quote_spanned!(at(value)=> ::core::num::NonZero::new(#number));
    (is_non_zero && is_literal).then(|| match inside_some(value) {
        Some(_) => option,
        None => quote_spanned!(at(value)=> const { #option.unwrap() }),
    })
}

pub fn impls(container: &Container<'_>, generics: &Generics) -> Option<TokenStream> {
    // Clap's defaults are known only at run time, and a closed type may have other fields than it shows.
    if container
        .serde
        .as_ref()
        .map_or(container.clap.is_some(), |serde| serde.is_closed)
    {
        return None;
    }
    let (record, is_std_default) = match &container.body {
        Body::Struct(record) => (record, false),
        Body::Enum(enumeration) => {
            let variant = &enumeration.variants[enumeration.default()?];
            (&variant.record, variant.is_std_default)
        }
    };
    let mut generics = generics.clone();
    for field in &record.fields {
        let ty = field.ty;
        let bounds = &mut generics.make_where_clause().predicates;
        // With `for`, a bound that is false removes the impl instead of failing the
        // build, so the macro need not know whether a nested type is complete.
        match (&field.default, &field.role) {
            _ if serde_default(field).is_some() => {}
            (Fallback::Standard | Fallback::Value(_), _) | (_, Role::Computed(_)) => {}
            (_, Role::Extra(_)) => {
                bounds.push(parse_quote!(for<'__any> #ty: ::core::default::Default))
            }
            _ => bounds.push(parse_quote_spanned!(field.member.span()=> for<'__any> #ty: __hyperconf::HasDefaults)),
        }
    }
    let (parameters, _, bounds) = generics.split_for_impl();
    let this = self_type(container);
    let defaults = built_from(record, &Vec::from_iter(record.fields.iter().map(value)));
    let standard = (container.has_default && !is_std_default).then(|| {
        quote! {
            // Not marked as derived, or the compiler would not point at the field that is required.
            impl #parameters ::core::default::Default for #this #bounds {
                fn default() -> Self {
                    __hyperconf::settled(<Self as __hyperconf::HasDefaults>::defaults())
                }
            }
        }
    });
    Some(quote! {
        #[automatically_derived]
        impl #parameters __hyperconf::HasDefaults for #this #bounds {
            fn defaults() -> Self {
                #defaults
            }
        }

        #standard
    })
}
