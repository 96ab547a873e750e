//! Reads a type and its attributes into the model, carrying on past each mistake.

mod attributes;
mod case;
mod record;

use quote::quote;
use syn::{Data, DataEnum, DeriveInput, Expr, Fields, Lit, parse_quote};

use self::attributes::{Attributes, Place, doc};
use self::case::Case;
use crate::mistakes::Mistakes;
use crate::model::{Body, Container, Enum, Layout, Variant};

pub fn container<'a>(input: &'a DeriveInput, mistakes: &Mistakes) -> Container<'a> {
    let is_enum = matches!(input.data, Data::Enum(_));
    let place = if is_enum { Place::Enum } else { Place::Struct };
    let attributes = Attributes::read(&input.attrs, place, mistakes);
    let structure = |fields| {
        Body::Struct(record::read(
            &input.ident,
            quote!(Self),
            doc(&input.attrs),
            fields,
            &attributes,
        ))
    };
    let body = match &input.data {
        Data::Enum(data) => Body::Enum(enumeration(input, data, &attributes)),
        Data::Struct(data) => structure(&data.fields),
        Data::Union(data) => {
            mistakes.add(data.union_token, "a union cannot be a config; use an enum");
            structure(&Fields::Unit)
        }
    };
    for lifetime in input.generics.lifetimes() {
        mistakes.add(
            lifetime,
            "a config owns its values, so it cannot have a lifetime; use `String` for `&str`",
        );
    }
    Container {
        ident: &input.ident,
        generics: &input.generics,
        runtime: runtime(&attributes).unwrap_or_else(|| parse_quote!(::hyperconf)),
        has_serde: attributes.flag("no_serde").is_none(),
        validate: function(&attributes, "validate"),
        finalize: function(&attributes, "finalize"),
        body,
    }
}

fn runtime(attributes: &Attributes<'_>) -> Option<syn::Path> {
    attributes.read_expr(attributes.find("crate")?, |expr| match expr {
        Expr::Path(path) => Some(path.path.clone()),
        Expr::Lit(syn::ExprLit {
            lit: Lit::Str(text),
            ..
        }) => text.parse().ok(),
        _ => None,
    })
}

fn function(attributes: &Attributes<'_>, name: &'static str) -> Option<Expr> {
    let not_literal = |expr: &Expr| Some(expr.clone()).filter(|it| !matches!(it, Expr::Lit(_)));
    attributes.read_expr(attributes.find(name)?, not_literal)
}

fn enumeration<'a>(
    input: &DeriveInput,
    data: &'a DataEnum,
    attributes: &Attributes<'_>,
) -> Enum<'a> {
    if data.variants.is_empty() {
        attributes
            .mistakes
            .add(&input.ident, "an enum with no variants cannot be a config");
    }
    attributes.exclude(
        "untagged",
        &["tag", "oneof"],
        "an untagged enum has no key that names its variant",
    );
    let tag = attributes.text("tag");
    let has_fields = data.variants.iter().any(|it| !it.fields.is_empty());
    let layout = match (attributes.flag("untagged"), attributes.flag("oneof")) {
        (Some(_), _) => Layout::Untagged,
        (_, Some(_)) => Layout::OneOf,
        _ if has_fields || tag.is_some() => Layout::Tagged,
        _ => Layout::Names,
    };
    let case = Case::read(attributes).unwrap_or(Case::Snake);
    Enum {
        doc: doc(&input.attrs),
        layout,
        tag: tag.map_or_else(|| "type".to_owned(), |tag| tag.value()),
        rules: record::rules(attributes, &[]),
        variants: data
            .variants
            .iter()
            .map(|it| variant(it, case, attributes.mistakes))
            .collect(),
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
        record: record::read(
            ident,
            quote!(Self::#ident),
            doc(&variant.attrs),
            &variant.fields,
            &attributes,
        ),
    }
}
