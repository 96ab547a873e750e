//! Reads a type and its attributes into the model, carrying on past each mistake.

mod adopt;
mod attributes;
mod case;
mod clap;
mod evolution;
mod record;
mod serde;

use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Fields, parse_quote};

use self::attributes::{Attributes, Place, doc};
use self::case::Case;
use crate::mistakes::Mistakes;
use crate::model::{Body, Container, Enum, EnumLayout, SerdeType, Variant};

pub fn container<'a>(input: &'a DeriveInput, mistakes: &Mistakes) -> Container<'a> {
    let is_enum = matches!(input.data, Data::Enum(_));
    let place = if is_enum { Place::Enum } else { Place::Struct };
    let attributes = Attributes::read(&input.attrs, place, mistakes);
    let structure = |fields| {
        let doc = doc(&input.attrs);
        Body::Struct(record::read(
            &input.ident,
            quote!(Self),
            doc,
            fields,
            &attributes,
        ))
    };
    let body = match &input.data {
        Data::Enum(data) => Body::Enum(enumeration(input, data, &attributes)),
        Data::Struct(data) => structure(&data.fields),
        Data::Union(data) => {
            mistakes.add(&data.union_token, "a union cannot be a config; use an enum");
            structure(&Fields::Unit)
        }
    };
    for lifetime in input.generics.lifetimes() {
        mistakes.add(
            lifetime,
            "a config owns its values, so it cannot have a lifetime; use `String` for `&str`",
        );
    }
    let mut container = Container {
        ident: &input.ident,
        generics: &input.generics,
        runtime: attributes
            .path("crate")
            .unwrap_or_else(|| parse_quote!(::hyperconf)),
        has_serde: attributes.flag("no_serde").is_none(),
        has_default: attributes.flag("no_default").is_none(),
        serde: attributes.flag("serde").map(|_| SerdeType::default()),
        clap: attributes.flag("clap"),
        validate: attributes.function("validate"),
        finalize: attributes.function("finalize"),
        body,
    };
    if container.is_adopted() {
        adopt::adopt(&mut container, input, &attributes);
    }
    container
}

fn enumeration<'a>(
    input: &DeriveInput,
    data: &'a DataEnum,
    attributes: &Attributes<'_>,
) -> Enum<'a> {
    if data.variants.is_empty() {
        let message = "an enum with no variants cannot be a config";
        attributes.mistakes.add(&input.ident, message);
    }
    let reason = "an untagged enum has no key that names its variant";
    attributes.exclude("untagged", &["tag", "oneof", "external"], reason);
    attributes.exclude(
        "external",
        &["tag", "oneof"],
        "the variant's name is the only key",
    );
    let tag = attributes.text("tag");
    let has_fields = data.variants.iter().any(|it| !it.fields.is_empty());
    let layout = match (attributes.flag("untagged"), attributes.flag("oneof")) {
        (Some(_), _) => EnumLayout::Untagged,
        (_, Some(_)) => EnumLayout::OneOf,
        _ if attributes.flag("external").is_some() => EnumLayout::External,
        _ if has_fields || tag.is_some() => EnumLayout::Tagged,
        _ => EnumLayout::Names,
    };
    let case = Case::read(attributes).unwrap_or(Case::Snake);
    let rules = record::rules(attributes, &[]);
    let ignores_unknown = attributes.flag("ignore_unknown").is_some();
    let mut variants = Vec::new();
    for syntax in &data.variants {
        let mut variant = variant(syntax, case, attributes.mistakes);
        variant.record.ignores_unknown |= ignores_unknown;
        variants.push(variant);
    }
    Enum {
        doc: doc(&input.attrs),
        layout,
        tag: tag.map_or_else(|| "type".to_owned(), |tag| tag.value()),
        rules,
        variants,
        has_skipped: false,
        has_free_tag: false,
    }
}

fn variant<'a>(variant: &'a syn::Variant, case: Case, mistakes: &Mistakes) -> Variant<'a> {
    let attributes = Attributes::read(&variant.attrs, Place::Variant, mistakes);
    let ident = &variant.ident;
    let std_default = variant
        .attrs
        .iter()
        .find_map(|it| it.path().get_ident().filter(|name| *name == "default"));
    Variant {
        keys: record::keys(&ident.clone().into(), Some(case), &attributes),
        default: attributes.flag("default").or(std_default.cloned()),
        is_std_default: std_default.is_some(),
        is_other: false,
        subcommand: None,
        record: record::read(
            ident,
            quote!(Self::#ident),
            doc(&variant.attrs),
            &variant.fields,
            &attributes,
        ),
    }
}
