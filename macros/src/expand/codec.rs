//! `decode` and `encode`: the fields listed for the runtime, in order.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{codec_of, locals, with_locals};
use crate::model::{Container, Field, Record, Role};
use crate::syntax::at;

pub fn methods(container: &Container<'_>) -> TokenStream {
    let mut decoders = TokenStream::new();
    let mut encoders = TokenStream::new();
    let mut stand_in = None;
    for (index, record) in container.records().iter().enumerate() {
        let construction = construction(record);
        decoders.extend(quote!(#index => { #construction }));

        let pattern = with_locals(record);
        let (codecs, locals) = (record.fields.iter().map(codec_of), locals(record));
        encoders.extend(quote! {
            #pattern => __hyperconf::encode_derived(
                <Self as __hyperconf::Setting>::SCHEMA, #index, &mut [#(#codecs::encode(#locals)),*]
            ),
        });
        if stand_in.is_none() && record.fields.is_empty() {
            stand_in = Some(quote! {
                fn stand_in() -> ::core::option::Option<Self> {
                    ::core::option::Option::Some(#pattern)
                }
            });
        }
    }
    quote! {
        fn decode(__input: __hyperconf::Input<'_>) -> __hyperconf::Result<Self> {
            __hyperconf::decode_derived(__input, |__variant, __fields| match __variant {
                #decoders
                _ => ::core::option::Option::None,
            })
        }

        fn encode(&self) -> __hyperconf::Value {
            match self {
                #encoders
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
