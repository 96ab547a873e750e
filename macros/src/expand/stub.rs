//! Empty impls for a type with mistakes, so that its uses add no errors of their own.
//! They are never run: they are only emitted together with a compile error.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::{enclose, self_type, serde_impls};
use crate::model::{Body, Container};

pub fn stub(container: &Container<'_>) -> TokenStream {
    let this = self_type(container);
    let (parameters, _, bounds) = container.generics.split_for_impl();
    let mut any_value = container.generics.clone();
    any_value.params.push(parse_quote!(const __N: usize));
    any_value.params.push(parse_quote!(__F));
    let (any_value, ..) = any_value.split_for_impl();
    let derives_default = match &container.body {
        Body::Struct(_) => false,
        Body::Enum(enumeration) => enumeration.variants.iter().any(|it| it.is_std_default),
    };
    let default = (container.has_default && !derives_default).then(|| {
        quote! {
            impl #parameters ::core::default::Default for #this #bounds {
                fn default() -> Self {
                    ::core::unreachable!()
                }
            }
        }
    });
    let serde = serde_impls(container, container.generics);
    enclose(
        container,
        &quote! {
            impl #parameters __hyperconf::Setting for #this #bounds {
                fn decode(_: __hyperconf::Input<'_>) -> __hyperconf::Result<Self> {
                    ::core::unreachable!()
                }

                fn encode(&self) -> __hyperconf::Value {
                    ::core::unreachable!()
                }
            }

            impl #parameters __hyperconf::HasDefaults for #this #bounds {
                fn defaults() -> Self {
                    ::core::unreachable!()
                }
            }

            impl #parameters __hyperconf::Config for #this #bounds {}
            impl #any_value __hyperconf::Positional<__N, __F> for #this #bounds {}
            #default
            #serde
        },
    )
}
