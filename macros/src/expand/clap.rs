//! For `#[config(clap)]`: which argument or subcommand each field is.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Generics;

use super::field_codec::{clap_abilities, item_type, spelling};
use super::{helper, self_type, structure};
use crate::model::{Body, ClapArgument, ClapField, Container, Field, Record, Subcommand};
use crate::syntax::{at, inside, optional};

/// The impls, and the constant by which `Config::cli` finds them.
pub fn items(container: &Container<'_>, generics: &Generics) -> Option<(TokenStream, TokenStream)> {
    container.clap.as_ref()?;
    let (structure, has) = (structure(container), clap_abilities(&quote!(Self)));
    let (mut arguments, mut steps) = (TokenStream::new(), TokenStream::new());
    for (index, record) in container.records().into_iter().enumerate() {
        let (place, name) = match &container.body {
            Body::Struct(_) => (quote!(record(#structure)), None),
            Body::Enum(enumeration) => match (
                &enumeration.variants[index].subcommand,
                record.fields.first(),
            ) {
                (Some(Subcommand::Named(name)), _) => {
                    (quote!(subcommand(#structure, #index, #name)), Some(name))
                }
                (Some(Subcommand::Flattened), Some(Field { ty, .. })) => {
                    (quote!(flattened::<#ty>(#structure, #index)), None)
                }
                (Some(Subcommand::External), _) => (quote!(external(#structure, #index)), None),
                _ => continue,
            },
        };
        let fields = record
            .fields
            .iter()
            .enumerate()
            .map(|(index, field)| step(record, index, field));
        steps.extend(
            quote!(if let ::core::option::Option::Some(__place) = __place.#place { #(#fields)* }),
        );
        for field in &record.fields {
            if let Some(ClapField::Argument(own)) = &field.clap {
                arguments.extend(argument(record, field, own, name));
            }
        }
    }
    let (this, (parameters, _, bounds)) = (self_type(container), generics.split_for_impl());
    let impls = quote! {
        impl #parameters #this #bounds {
            const __COMMAND: __hyperconf::clap::Builder = __hyperconf::clap::first_of([#has::PARSER, #has::ARGS, #has::SUBCOMMANDS]);
            #arguments
        }

        #[automatically_derived]
        impl #parameters __hyperconf::clap::FromClap for #this #bounds {
            fn gather(__place: __hyperconf::clap::Place<'_>) {
                #steps
            }
        }
    };
    let hook = quote!(
        const __CLAP: ::core::option::Option<__hyperconf::clap::ClapProgram> =
            __hyperconf::clap::ClapProgram::of::<Self>(Self::__COMMAND);
    );
    Some((impls, hook))
}

/// The function that gives the runtime's `Argument` for a field of this `subcommand`.
fn argument(
    record: &Record<'_>,
    field: &Field<'_>,
    own: &ClapArgument,
    subcommand: Option<&TokenStream>,
) -> TokenStream {
    let (name, item, subcommand) = (
        helper("argument", record, field),
        item_type(field.ty),
        optional(subcommand),
    );
    let (
        ClapArgument {
            id, is_from_global, ..
        },
        has,
    ) = (own, clap_abilities(item));
    let by_name = if own.has_parser {
        quote!(offered)
    } else {
        quote!(trusted)
    };
    let spelling = spelling(
        item,
        &format!("{} --{}", record.ident, field.name()),
        &quote!(#by_name: #has::NAME,),
    );
    quote! {
        #[allow(non_snake_case)]
        fn #name() -> __hyperconf::clap::Argument<#item> {
            __hyperconf::clap::Argument {
                owner: __hyperconf::clap::Owner::of::<Self>(Self::__COMMAND, #subcommand),
                id: #id,
                is_from_global: #is_from_global,
                spelling: #spelling,
            }
        }
    }
}

/// The statement that gathers a field's values.
fn step(record: &Record<'_>, index: usize, field: &Field<'_>) -> Option<TokenStream> {
    let (argument, codec) = (
        helper("argument", record, field),
        helper("codec", record, field),
    );
    let (ty, is_optional) =
        inside(field.ty, "Option").map_or((field.ty, false), |inner| (inner, true));
    let adopted = quote_spanned!(at(ty)=> <#ty as __hyperconf::clap::FromClap>::gather);
    let call = match field.clap.as_ref()? {
        ClapField::Argument(_) => quote!(argument(&Self::#argument(), &Self::#codec())),
        ClapField::Flags if field.serde.is_some() => quote!(flags(#adopted, #is_optional)),
        ClapField::Flags => {
            let has = clap_abilities(ty);
            quote!(flags(#has::gather_or(__hyperconf::clap::gather_foreign::<#ty>), #is_optional))
        }
        ClapField::Subcommand => quote!(flags(#adopted, false)),
        ClapField::Words => quote!(words()),
    };
    Some(quote!(__place.field(#index).#call;))
}
