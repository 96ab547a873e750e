//! A type that follows serde, and that its own `Deserialize` reads as a whole.
//!
//! That is so for an untagged enum, where only serde knows which variant wins, and for a type that our
//! schema cannot describe. Its structure still serves for its rules, and to write it.

use proc_macro2::TokenStream;
use quote::quote;

use super::field_codec::{abilities, shape, spelling};
use crate::model::{Body, Container, EnumLayout, Form, Role};
use crate::syntax::optional;

pub fn is_untagged(container: &Container<'_>) -> bool {
    matches!(&container.body, Body::Enum(enumeration) if enumeration.layout == EnumLayout::Untagged)
}

/// Whether it may be read as a whole. The compiler decides the rest.
pub fn is_possible(container: &Container<'_>) -> bool {
    let mut fields = container
        .records()
        .into_iter()
        .flat_map(|record| &record.fields);
    container.serde.as_ref().is_some_and(|serde| {
        serde.is_closed
            || serde.may_be_by_hand
            || is_untagged(container)
            || fields.any(|field| matches!(field.role, Role::Flatten(_)))
    })
}

/// The helpers of such a type, whose fields and variants `structure` describes and `encoding` writes.
pub fn items(
    container: &Container<'_>,
    structure: &TokenStream,
    encoding: &TokenStream,
) -> Option<TokenStream> {
    let (serde, has, name) = (
        container.serde.as_ref()?,
        abilities(&quote!(Self)),
        container.ident.to_string(),
    );
    let (is_closed, may_be_by_hand) = (serde.is_closed, serde.may_be_by_hand);
    let shape = shape(&quote!(Self::__whole().));
    let spelling = spelling(
        &quote!(Self),
        "",
        &quote!(setting: ::core::option::Option::Some(Self::__encode_structure),),
    );
    let (records, tag) = (container.records(), optional(serde.struct_tag.as_ref()));
    let ignores_unknown = records.iter().any(|record| record.ignores_unknown);
    let (doc, is_section) = match &container.body {
        Body::Struct(record) => (
            &record.doc,
            record.form == Form::Named && !record.fields.is_empty() && !serde.is_converted,
        ),
        Body::Enum(enumeration) => (&enumeration.doc, false),
    };
    // A section whose fields all have defaults needs no layer.
    let default = is_section
        .then(|| quote!(default: __hyperconf::Fallback::Value(::core::default::Default::default),));
    Some(quote! {
        const __STRUCTURE: &'static __hyperconf::Schema = &#structure;
        const __IS_CLOSED: bool = #is_closed
            || (#may_be_by_hand && #has::DESERIALIZE.is_some())
            || !__hyperconf::proof::has_distinct_keys(Self::__STRUCTURE);
        const __CLOSED: &'static __hyperconf::Schema = &__hyperconf::Schema::Record(__hyperconf::Record {
            name: #name,
            doc: #doc,
            form: __hyperconf::Form::Newtype,
            fields: &[__hyperconf::Field {
                serde: ::core::option::Option::Some(#shape),
                #default
                ..__hyperconf::Field::new("0", &__hyperconf::Schema::Opaque)
            }],
            convention: __hyperconf::Convention::Serde,
            ..__hyperconf::Record::EMPTY
        });

        fn __encode_structure(&self) -> __hyperconf::Value {
            #encoding
        }

        fn __whole() -> __hyperconf::Bridge<Self> {
            __hyperconf::Bridge { tag: #tag, ..__hyperconf::Bridge::new(#has::DESERIALIZE, #spelling, #ignores_unknown) }
        }
    })
}

pub fn schema() -> TokenStream {
    quote!(if Self::__IS_CLOSED {
        Self::__CLOSED
    } else {
        Self::__STRUCTURE
    })
}
