//! `decode` and `encode`: the fields listed for the runtime, in order.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{codec_of, locals, with_locals};
use crate::expression::at;
use crate::model::{Container, Field, Record, Role};

pub fn methods(container: &Container<'_>) -> TokenStream {
    let records = container.records();
    let indices: Vec<_> = (0..records.len()).collect();
    let constructions = records.iter().map(|record| construction(record));
    let patterns = records.iter().map(|record| with_locals(record));
    let encoded = records.iter().map(|record| {
        let (codecs, locals) = (record.fields.iter().map(codec_of), locals(record));
        quote!(&mut [#(#codecs::encode(#locals)),*])
    });
    let stand_in = records.iter().find(|it| it.fields.is_empty()).map(|unit| {
        let unit = with_locals(unit);
        quote! {
            fn stand_in() -> ::core::option::Option<Self> {
                ::core::option::Option::Some(#unit)
            }
        }
    });
    quote! {
        fn decode(__input: __hyperconf::Input<'_>) -> __hyperconf::Result<Self> {
            __hyperconf::decode_derived(__input, |__variant, __fields| match __variant {
                #(#indices => { #constructions })*
                _ => ::core::option::Option::None,
            })
        }

        fn encode(&self) -> __hyperconf::Value {
            match self {
                #(#patterns => __hyperconf::encode_derived(<Self as __hyperconf::Setting>::SCHEMA, #indices, #encoded),)*
            }
        }

        #stand_in
    }
}

/// Reads every field before giving up on any, so that all problems are found.
fn construction(record: &Record<'_>) -> TokenStream {
    let (constructor, locals) = (&record.constructor, locals(record));
    let members = record.fields.iter().map(|field| &field.member);
    let reads = record.fields.iter().map(read);
    quote! {
        #(let #locals = #reads;)*
        ::core::option::Option::Some(#constructor { #(#members: #locals?),* })
    }
}

fn read(field: &Field<'_>) -> TokenStream {
    let (ty, codec) = (field.ty, codec_of(field));
    match field.role {
        Role::Computed(_) => {
            quote_spanned!(at(ty)=> __fields.skip(<#ty as __hyperconf::Start>::start()))
        }
        _ => quote!(#codec::next_field(__fields)),
    }
}
