//! Writes the impls. Nothing here can fail: the model has been checked.

mod codec;
pub mod defaults;
pub mod proof;
mod schema;
mod stub;
mod walk;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Generics, Ident, parse_quote};

pub use self::stub::stub;
use crate::model::{Body, Container, Fallback, Field, Record, Role};
use crate::syntax::{at, mentions};

pub fn container(container: &Container<'_>) -> TokenStream {
    let generics = bounded(container);
    let (parameters, _, bounds) = generics.split_for_impl();
    let this = self_type(container);
    let schema = schema::of(container, schema::Purpose::Runtime);
    let (codec, walk) = (codec::methods(container), walk::methods(container));
    let defaults = defaults::impls(container, &generics);
    let serde = serde_impls(container, &generics);
    let positional = positional_impls(container);
    let proofs = proof::all(container);
    enclose(
        container,
        &quote! {
            #[automatically_derived]
            impl #parameters __hyperconf::Setting for #this #bounds {
                const SCHEMA: &'static __hyperconf::Schema = &#schema;
                #codec
                #walk
            }

            #[automatically_derived]
            impl #parameters __hyperconf::Config for #this #bounds {
                const __PACKAGE_VERSION: ::core::option::Option<&'static ::core::primitive::str> =
                    ::core::option_env!("CARGO_PKG_VERSION");
                const __PACKAGE_NAME: ::core::option::Option<&'static ::core::primitive::str> =
                    ::core::option_env!("CARGO_PKG_NAME");
            }

            #defaults
            #serde
            #positional
            #proofs
        },
    )
}

/// Keeps our names out of the user's scope, and theirs out of ours.
fn enclose(container: &Container<'_>, items: &TokenStream) -> TokenStream {
    let runtime = &container.runtime;
    quote! {
        const _: () = {
            use #runtime::__private as __hyperconf;
            use __hyperconf::{EncodeSerde as _, EncodeSetting as _, Lookup as _};
            #items
        };
    }
}

fn self_type(container: &Container<'_>) -> TokenStream {
    let (ident, (_, arguments, _)) = (container.ident, container.generics.split_for_impl());
    quote!(#ident #arguments)
}

/// The type's generics, with what its fields need of the parameters.
fn bounded(container: &Container<'_>) -> Generics {
    let mut generics = container.generics.clone();
    let mut fields = Vec::new();
    for record in container.records() {
        fields.extend(&record.fields);
    }
    let bounds = &mut generics.make_where_clause().predicates;
    // The bound is on the parameter. On a field's type, it would make a recursive type require itself.
    for parameter in container.generics.type_params().map(|it| &it.ident) {
        let uses_it = |field: &&Field<'_>| {
            !field.is_serde && mentions(field.ty.to_token_stream(), &|it| it == parameter)
        };
        if fields.iter().any(uses_it) {
            bounds.push(parse_quote!(#parameter: __hyperconf::Setting));
        }
    }
    for field in fields.iter().filter(|field| container.is_generic(field.ty)) {
        let ty = field.ty;
        if field.is_serde {
            bounds.push(parse_quote!(#ty: __hyperconf::SerdeField));
        }
        if matches!(field.default, Fallback::Standard) || matches!(field.role, Role::Computed(_)) {
            bounds.push(parse_quote!(#ty: __hyperconf::Start));
        }
    }
    generics
}

/// The trait through which a field is read and written, as `<Type as Trait>`.
///
/// Every use is spelled alike, so that the compiler reports a type that lacks the trait only once.
fn codec_of(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let codec = if field.is_serde {
        quote!(SerdeField)
    } else {
        quote!(Setting)
    };
    quote_spanned!(at(ty)=> <#ty as __hyperconf::#codec>)
}

fn locals(record: &Record<'_>) -> Vec<Ident> {
    (0..record.fields.len())
        .map(|index| format_ident!("__value_{index}"))
        .collect()
}

/// A pattern that binds every field to its local, or the expression that builds from them.
fn with_locals(record: &Record<'_>) -> TokenStream {
    let (constructor, locals) = (&record.constructor, locals(record));
    let members = record.fields.iter().map(|field| &field.member);
    quote!(#constructor { #(#members: #locals),* })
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
