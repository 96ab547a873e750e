//! `decode` and `encode`: the fields listed for the runtime, in order.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{built_from, codec_of, locals, skipped_arm, structure, whole, with_locals};
use crate::model::{Container, Field, Record, Role};
use crate::syntax::at;

pub fn methods(container: &Container<'_>) -> TokenStream {
    let (records, structure) = (container.records(), structure(container));
    let (indices, constructions) = (
        0..records.len(),
        records.iter().map(|record| construction(record)),
    );
    let mut decoding = quote! {
        __hyperconf::decode_derived(__input, #structure, |__variant, __fields| match __variant {
            #(#indices => { #constructions })*
            _ => ::core::option::Option::None,
        })
    };
    let encoding = match whole::is_possible(container) {
        true => {
            let is_untagged = whole::is_untagged(container);
            decoding = quote!(if Self::__IS_CLOSED || #is_untagged { Self::__whole().decode(__input) } else { #decoding });
            quote!(Self::__whole().encode_whole(self, Self::__IS_CLOSED, #is_untagged))
        }
        false => encoding(container),
    };
    let stand_in = records
        .iter()
        .find(|record| record.fields.is_empty())
        .map(|record| {
            let value = built_from(record, &[]);
            quote! {
                fn stand_in() -> ::core::option::Option<Self> {
                    ::core::option::Option::Some(#value)
                }
            }
        });
    quote! {
        fn decode(__input: __hyperconf::Input<'_>) -> __hyperconf::Result<Self> {
            #decoding
        }

        fn encode(&self) -> __hyperconf::Value {
            #encoding
        }

        #stand_in
    }
}

/// The expression that encodes `self`, field by field.
pub fn encoding(container: &Container<'_>) -> TokenStream {
    let (mut arms, structure) = (TokenStream::new(), structure(container));
    for (index, record) in container.records().iter().enumerate() {
        let (pattern, locals) = (with_locals(record), locals(record));
        let codecs = record.fields.iter().map(|field| codec_of(record, field));
        arms.extend(quote!(#pattern => __hyperconf::encode_derived(#structure, #index, &mut [#(#codecs encode(#locals)),*]),));
    }
    arms.extend(skipped_arm(
        container,
        &quote!(__hyperconf::encode_skipped()),
    ));
    quote!(match self { #arms })
}

/// Reads every field before giving up on any, so that all problems are found.
fn construction(record: &Record<'_>) -> TokenStream {
    let locals = locals(record);
    let reads = record.fields.iter().map(|field| read(record, field));
    let value = built_from(
        record,
        &Vec::from_iter(locals.iter().map(|local| quote!(#local?))),
    );
    quote! {
        #(let #locals = #reads;)*
        ::core::option::Option::Some(#value)
    }
}

fn read(record: &Record<'_>, field: &Field<'_>) -> TokenStream {
    let (ty, codec) = (field.ty, codec_of(record, field));
    match field.role {
        Role::Computed(_) => {
            quote_spanned!(at(ty)=> __fields.skip(<#ty as __hyperconf::Start>::start()))
        }
        _ => quote!(#codec next_field(__fields)),
    }
}
