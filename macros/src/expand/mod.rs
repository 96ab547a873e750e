//! Writes the impls. Nothing here can fail: the model has been checked.

mod bounds;
mod clap;
mod codec;
pub mod defaults;
mod field_codec;
pub mod proof;
mod schema;
mod stub;
mod walk;
mod whole;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Generics, Ident, parse_quote};

pub use self::stub::stub;
use crate::model::{Body, Container, Field, Record, Role};
use crate::syntax::at;

pub fn container(container: &Container<'_>) -> TokenStream {
    let generics = bounds::of(container);
    let (parameters, _, bounds) = generics.split_for_impl();
    let this = self_type(container);
    let mut schema = schema::of(container, schema::Purpose::Runtime);
    let mut helpers = field_codec::functions(container);
    if whole::is_possible(container) {
        helpers.extend(whole::items(
            container,
            &schema,
            &codec::encoding(container),
        ));
        schema = whole::schema();
    } else {
        schema = quote!(&#schema);
    }
    let helpers =
        (!helpers.is_empty()).then(|| quote!(impl #parameters #this #bounds { #helpers }));
    let (codec, walk) = (codec::methods(container), walk::methods(container));
    let defaults = defaults::impls(container, &generics);
    let serde = serde_impls(container, &generics);
    let is_serde_setting = container.has_serde || container.serde.is_some();
    let serde_setting = is_serde_setting
        .then(|| quote!(impl #parameters __hyperconf::SerdeSetting for #this #bounds {}));
    let (from_clap, clap_hook) = clap::items(container, &generics).unzip();
    let positional = positional_impls(container);
    let proofs = proof::all(container);
    let items = quote! {
            #helpers

            #[automatically_derived]
            impl #parameters __hyperconf::Setting for #this #bounds {
                const SCHEMA: &'static __hyperconf::Schema = #schema;
                #codec
                #walk
            }

            #[automatically_derived]
            impl #parameters __hyperconf::Config for #this #bounds {
                const __PACKAGE_VERSION: ::core::option::Option<&'static ::core::primitive::str> =
                    ::core::option_env!("CARGO_PKG_VERSION");
                const __PACKAGE_NAME: ::core::option::Option<&'static ::core::primitive::str> =
                    ::core::option_env!("CARGO_PKG_NAME");
                #clap_hook
            }

            #defaults
            #serde
            #serde_setting
            #from_clap
            #positional
            #proofs
    };
    match &container.clap {
        Some(word) => {
            let (runtime, items) = (&container.runtime, enclose(container, &items));
            let (gate, stub) = (quote_spanned!(word.span()=> __if_clap), stub(container));
            quote_spanned!(word.span()=> #runtime::#gate! { { #items } else { #stub } })
        }
        None => enclose(container, &items),
    }
}

/// Keeps our names out of the user's scope, and theirs out of ours.
fn enclose(container: &Container<'_>, items: &TokenStream) -> TokenStream {
    let runtime = &container.runtime;
    let has_codec = container
        .records()
        .iter()
        .any(|record| record.fields.iter().any(Field::has_codec));
    let codecs = (has_codec || container.is_adopted()).then(|| {
        quote!(
            use __hyperconf::codecs::*;
        )
    });
    quote! {
        const _: () = {
            use #runtime::__private as __hyperconf;
            use __hyperconf::{EncodeSerde as _, EncodeSetting as _, Lookup as _};
            #codecs
            #items
        };
    }
}

fn self_type(container: &Container<'_>) -> TokenStream {
    let (ident, (_, arguments, _)) = (container.ident, container.generics.split_for_impl());
    quote!(#ident #arguments)
}

/// The schema that lists the type's fields and variants.
fn structure(container: &Container<'_>) -> TokenStream {
    match whole::is_possible(container) {
        true => quote!(Self::__STRUCTURE),
        false => quote!(<Self as __hyperconf::Setting>::SCHEMA),
    }
}

/// The trait through which a field is read and written, as `<Type as Trait>`.
///
/// Every use is spelled alike, so that the compiler reports a type that lacks the trait only once.
fn trait_of(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let codec = if field.is_serde {
        quote!(SerdeField)
    } else {
        quote!(Setting)
    };
    quote_spanned!(at(ty)=> <#ty as __hyperconf::#codec>)
}

/// The name of one of the functions that are generated for a field.
fn helper(kind: &str, record: &Record<'_>, field: &Field<'_>) -> Ident {
    format_ident!(
        "__{kind}_{}_{}",
        record.ident,
        field.name(),
        span = Span::call_site()
    )
}

/// What stands before `encode(...)` and the other calls for a field.
fn codec_of(record: &Record<'_>, field: &Field<'_>) -> TokenStream {
    let (function, as_trait) = (helper("codec", record, field), trait_of(field));
    match field.has_codec() {
        true => quote!(Self::#function().),
        false => quote_spanned!(at(field.ty)=> #as_trait::),
    }
}

/// The arm for the variants that are skipped, if there are any.
fn skipped_arm(container: &Container<'_>, value: &TokenStream) -> Option<TokenStream> {
    matches!(&container.body, Body::Enum(enumeration) if enumeration.has_skipped)
        .then(|| quote!(_ => #value,))
}

fn locals(record: &Record<'_>) -> Vec<Ident> {
    (0..record.fields.len())
        .map(|index| format_ident!("__value_{index}"))
        .collect()
}

/// A pattern that binds every field to its local.
fn with_locals(record: &Record<'_>) -> TokenStream {
    let (constructor, locals) = (&record.constructor, locals(record));
    let members = record.fields.iter().map(|field| &field.member);
    let rest = (!record.skipped.is_empty()).then(|| quote!(..));
    quote!(#constructor { #(#members: #locals,)* #rest })
}

/// The expression that builds a record from the `values` of its fields.
fn built_from(record: &Record<'_>, values: &[TokenStream]) -> TokenStream {
    let (constructor, members) = (
        &record.constructor,
        record.fields.iter().map(|field| &field.member),
    );
    let skipped = record
        .skipped
        .iter()
        .map(|(member, value)| quote!(#member: #value));
    quote!(#constructor { #(#members: #values,)* #(#skipped,)* })
}

fn serde_impls(container: &Container<'_>, generics: &Generics) -> Option<TokenStream> {
    let this = self_type(container);
    let (parameters, _, bounds) = generics.split_for_impl();
    let mut with_lifetime = generics.clone();
    with_lifetime.params.insert(0, parse_quote!('__de));
    let (with_lifetime, ..) = with_lifetime.split_for_impl();
    container.has_serde.then(|| quote! {
        #[automatically_derived]
        impl #parameters __hyperconf::serde::Serialize for #this #bounds {
            fn serialize<__S: __hyperconf::serde::Serializer>(&self, __to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                __hyperconf::serialize(self, __to)
            }
        }

        #[automatically_derived]
        impl #with_lifetime __hyperconf::serde::Deserialize<'__de> for #this #bounds {
            fn deserialize<__D: __hyperconf::serde::Deserializer<'__de>>(__from: __D) -> ::core::result::Result<Self, __D::Error> {
                __hyperconf::deserialize(__from)
            }
        }
    })
}

/// Tells `from_args!` the type of each positional value.
fn positional_impls(container: &Container<'_>) -> Option<TokenStream> {
    let Body::Struct(record) = &container.body else {
        return None;
    };
    let this = self_type(container);
    let (parameters, _, bounds) = container.generics.split_for_impl();
    let mut impls = TokenStream::new();
    let mut number = 0_usize;
    for Field { ty, role, .. } in &record.fields {
        match role {
            Role::Ordinary => number += 1,
            Role::Computed(_) | Role::Extra(_) => continue,
            Role::Flatten(_) => break,
        }
        impls.extend(quote! {
            #[automatically_derived]
            #[diagnostic::do_not_recommend]
            impl #parameters __hyperconf::Positional<#number, #ty> for #this #bounds {}
        });
    }
    Some(impls)
}
