//! The codec of each field that follows serde or clap, and what the schema says of such a field.
//!
//! Most choices depend on the traits of the field's type, so the compiler makes them, through `Abilities`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;

use super::{codec_of, helper};
use crate::model::{Body, ClapField, Container, Fallback, Field, Record, Role, SerdeField};
use crate::syntax::{at, inside, optional};

/// A layer that clap's derive sees around an argument's values.
#[derive(Clone, Copy, PartialEq)]
enum Wrapper {
    Option,
    Vec,
}

/// The layers around the values of an argument, outermost first, and their type.
fn unwrapped(mut ty: &Type) -> (Vec<Wrapper>, &Type) {
    let mut wrappers = Vec::new();
    while wrappers.len() < 2 && !wrappers.contains(&Wrapper::Vec) {
        let found = [("Option", Wrapper::Option), ("Vec", Wrapper::Vec)]
            .map(|(name, wrapper)| inside(ty, name).zip(Some(wrapper)));
        let Some((inner, wrapper)) = found.into_iter().flatten().next() else {
            break;
        };
        wrappers.push(wrapper);
        ty = inner;
    }
    (wrappers, ty)
}

pub fn item_type(ty: &Type) -> &Type {
    unwrapped(ty).1
}

pub fn abilities(ty: &dyn ToTokens) -> TokenStream {
    quote!(<__hyperconf::Abilities<#ty>>)
}

pub fn clap_abilities(ty: &dyn ToTokens) -> TokenStream {
    quote!(<__hyperconf::clap::ClapAbilities<#ty>>)
}

/// The runtime's `Spelling` of `ty`, for the field with this `name`. `first` replaces some of its members.
pub fn spelling(ty: &dyn ToTokens, name: &str, first: &TokenStream) -> TokenStream {
    let has = abilities(ty);
    let ways = quote!([#has::SETTING, #has::SERIALIZE, #has::DEBUG, #has::DISPLAY]);
    quote!(__hyperconf::Spelling { #first ..__hyperconf::Spelling::of::<Self>(#name, #ways) })
}

fn label(record: &Record<'_>, field: &Field<'_>) -> String {
    format!("{}.{}", record.ident, field.name())
}

pub fn functions(container: &Container<'_>) -> TokenStream {
    let mut functions = TokenStream::new();
    for record in container.records() {
        for field in record.fields.iter().filter(|field| field.has_codec()) {
            let (ty, name, mut codec) = (
                field.ty,
                helper("codec", record, field),
                codec(record, field),
            );
            if field.is_secret {
                codec = quote!(__hyperconf::Masked(#codec));
            }
            if let Some(SerdeField {
                default: Some(default),
                is_omitted,
                ..
            }) = &field.serde
            {
                let is_omitted = is_omitted
                    .as_ref()
                    .map_or(quote!(|_| false), |test| quote!(|__value| #test(__value)));
                codec = quote!(__hyperconf::Defaulted::<_, #ty>(#codec, || #default, #is_omitted));
            }
            functions.extend(quote! {
                #[allow(non_snake_case)]
                fn #name() -> impl __hyperconf::Codec<#ty> {
                    #codec
                }
            });
        }
    }
    functions
}

fn codec(record: &Record<'_>, field: &Field<'_>) -> TokenStream {
    let (ty, argument) = (field.ty, helper("argument", record, field));
    let Some(serde) = &field.serde else {
        return of_clap(record, field);
    };
    let bridge = |ty: &Type, reader: TokenStream, first: TokenStream| {
        let (spelling, ignores_unknown) = (
            spelling(ty, &label(record, field), &first),
            record.ignores_unknown,
        );
        quote!(__hyperconf::Bridge::<#ty>::new(#reader, #spelling, #ignores_unknown))
    };
    let mut codec = match &serde.reader {
        Some(reader) => {
            let write = |writer: &TokenStream| quote_spanned!(at(writer)=> |__value: &#ty| __hyperconf::encode_with(&|__to| #writer(__value, __to)));
            let (member, writer) = (
                if serde.is_pair {
                    quote!(trusted)
                } else {
                    quote!(offered)
                },
                optional(serde.writer.as_ref().map(write)),
            );
            bridge(
                ty,
                quote_spanned!(at(reader)=> __hyperconf::Reader::with(|__from| #reader(__from))),
                quote!(#member: #writer,),
            )
        }
        None => {
            let inner = inside(ty, "Option");
            let has = abilities(inner.unwrap_or(ty));
            let bridge = bridge(
                inner.unwrap_or(ty),
                quote!(#has::DESERIALIZE),
                quote!(trusted: #has::SERIALIZE,),
            );
            inner.map_or(
                bridge.clone(),
                |_| quote!(__hyperconf::Optional::<_, false>(#bridge)),
            )
        }
    };
    if let Some(ClapField::Argument(_)) = field.clap {
        let parsed = wrapped(ty, quote!(Self::#argument()));
        codec = quote!(__hyperconf::Either(#codec, #parsed));
    }
    let has = abilities(ty);
    serde
        .reader
        .as_ref()
        .map_or(quote!(#has::serde_setting_or(|| #codec)), |_| codec)
}

fn of_clap(record: &Record<'_>, field: &Field<'_>) -> TokenStream {
    let (ty, argument) = (field.ty, helper("argument", record, field));
    match &field.clap {
        Some(ClapField::Argument(own)) if own.has_parser => wrapped(ty, quote!(Self::#argument())),
        Some(ClapField::Argument(_)) => {
            let has = abilities(item_type(ty));
            wrapped(ty, quote!(#has::setting_or(Self::#argument)))
        }
        Some(ClapField::Flags) => {
            let inner = inside(ty, "Option").unwrap_or(ty);
            let (has, spelling) = (
                clap_abilities(inner),
                spelling(inner, &label(record, field), &TokenStream::new()),
            );
            wrapped(
                ty,
                quote!(#has::adopted_or(|| __hyperconf::clap::ForeignFlags::<#inner>(#spelling))),
            )
        }
        // If it is no setting, only the bound of `FromClap` should fail, since that error says what to do.
        _ => {
            let (has, spelling) = (abilities(ty), spelling(ty, "", &TokenStream::new()));
            quote!(#has::setting_or(|| __hyperconf::Bridge::<#ty>::new(::core::option::Option::None, #spelling, false)))
        }
    }
}

/// The codec of `ty`, from that of the values inside it.
fn wrapped(ty: &Type, mut codec: TokenStream) -> TokenStream {
    for (depth, wrapper) in unwrapped(ty).0.iter().enumerate().rev() {
        let is_inner = depth > 0;
        codec = match wrapper {
            Wrapper::Option => quote!(__hyperconf::Optional::<_, #is_inner>(#codec)),
            Wrapper::Vec => quote!(__hyperconf::Listed(#codec)),
        };
    }
    codec
}

pub fn schema(field: &Field<'_>) -> TokenStream {
    let (ty, opaque) = (field.ty, quote!(&__hyperconf::Schema::Opaque));
    let or =
        |known: TokenStream, other: &TokenStream| quote!(__hyperconf::schema_or(#known, #other));
    let (has, (wrappers, item)) = (abilities(ty), unwrapped(ty));
    let around = |mut schema: TokenStream| {
        for (depth, wrapper) in wrappers.iter().enumerate().rev() {
            schema = match wrapper {
                Wrapper::Option if depth > 0 => opaque.clone(),
                Wrapper::Option => quote!(const { &__hyperconf::Schema::Optional(#schema) }),
                Wrapper::Vec => quote!(const { &__hyperconf::Schema::List(|| #schema) }),
            };
        }
        schema
    };
    let word = quote!(&__hyperconf::Schema::Notation(__hyperconf::clap::WORD));
    let (of_item, of_flags) = (abilities(item), clap_abilities(item));
    let schema = match (&field.serde, &field.clap) {
        (Some(serde), _) if serde.reader.is_some() => opaque.clone(),
        (Some(_), _) if wrappers.first() == Some(&Wrapper::Option) => or(
            quote!(#has::SERDE_SCHEMA),
            &quote!(&__hyperconf::Schema::Optional(#opaque)),
        ),
        (Some(_), _) => or(quote!(#has::SERDE_SCHEMA), &opaque),
        (_, Some(ClapField::Argument(own))) if own.has_parser => around(word),
        (_, Some(ClapField::Argument(_))) => around(or(quote!(#of_item::SCHEMA), &word)),
        (_, Some(ClapField::Flags)) => around(or(quote!(#of_flags::SCHEMA), &opaque)),
        _ => or(quote!(#has::SCHEMA), &opaque),
    };
    match field.is_secret {
        true => quote!(const { &__hyperconf::Schema::Secret(#schema) }),
        false => schema,
    }
}

/// The role of a field of `record` that serde or clap flattens. `schema_of` gives a field's schema.
pub fn flattened_role(
    container: &Container<'_>,
    record: &Record<'_>,
    field: &Field<'_>,
    schema_of: &dyn Fn(&Field<'_>) -> TokenStream,
) -> TokenStream {
    let schema = schema_of(field);
    if field.serde.is_some() {
        return quote!(__hyperconf::proof::role_of_flattened(#schema));
    }
    let tag = match &container.body {
        Body::Enum(enumeration) => Some(&enumeration.tag),
        Body::Struct(_) => None,
    };
    let keys = record
        .fields
        .iter()
        .filter(|other| other.has_key())
        .map(|other| other.keys[0].value())
        .chain(tag.cloned());
    let earlier = record
        .fields
        .iter()
        .take_while(|other| other.member != field.member)
        .filter(|other| !other.has_key())
        .map(schema_of);
    quote!(__hyperconf::proof::role_of_flags(#schema, &[#(#keys),*], &[#(#earlier),*]))
}

/// The runtime's `SerdeShape` of what the codec `of` reads.
pub fn shape(of: &TokenStream) -> TokenStream {
    let some = quote!(::core::option::Option::Some);
    quote!(|| __hyperconf::SerdeShape {
        try_reading: #some(|__tree| #of try_reading(__tree)),
        enums_in: #some(|__tree| #of enums_in(__tree)),
        ..#of shape()
    })
}

/// The members of the runtime's `Field` that call the codec or depend on it.
pub fn members(container: &Container<'_>, record: &Record<'_>, field: &Field<'_>) -> TokenStream {
    let (has, codec, argument) = (
        abilities(field.ty),
        codec_of(record, field),
        helper("argument", record, field),
    );
    let mut members = TokenStream::new();
    let mut default = field
        .serde
        .as_ref()
        .and_then(|serde| serde.default.as_ref())
        .map(|default| quote!(#codec encode(&#default)));
    let has_reader = match (&field.serde, &field.clap) {
        (Some(serde), _) => {
            let (has_reader, follows_serde, has_default) = (
                serde.reader.is_some(),
                container.serde.is_some(),
                default.is_some(),
            );
            let (shape, is_unseen) = (
                shape(&codec),
                quote!((#has_reader || #has::SERDE_SCHEMA.is_none())),
            );
            members.extend(quote! {
                serde: if #is_unseen { ::core::option::Option::Some(#shape) } else { ::core::option::Option::None },
                follows_serde: #follows_serde,
                may_be_left_out: #has_default && #is_unseen && (#has_reader || #has::SERIALIZE.is_none()),
            });
            has_reader
        }
        (_, clap) => matches!(clap, Some(ClapField::Argument(own)) if own.has_parser),
    };
    // To serde, an option that a file leaves out is `None`.
    let is_serdes_option = field.serde.is_some() && inside(field.ty, "Option").is_some();
    match &field.clap {
        Some(ClapField::Argument(_)) if default.is_none() && !is_serdes_option => {
            let (function, schema) = (helper("codec", record, field), schema(field));
            default = Some(quote!(Self::#argument().default(&Self::#function(), #schema)));
        }
        Some(ClapField::Flags) if field.serde.is_none() && inside(field.ty, "Option").is_none() => {
            let of_flags = clap_abilities(field.ty);
            members
                .extend(quote!(default: __hyperconf::clap::default_of_flags(#of_flags::SCHEMA),));
        }
        _ => {}
    }
    if let Some(default) = default.filter(|_| {
        matches!(field.default, Fallback::Inherited) && !matches!(field.role, Role::Computed(_))
    }) {
        members.extend(quote!(default: __hyperconf::Fallback::Value(|| #default),));
    }
    quote!(#members has_own_reader: #has_reader,)
}
