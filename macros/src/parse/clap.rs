//! Clap's attributes, on a type with `#[config(clap)]`. Most are left to clap, which is asked at run time.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, DeriveInput, LitStr, Type};

use super::attributes::{Attributes, Item};
use super::case::Case;
use crate::mistakes::Mistakes;
use crate::model::{ClapArgument, ClapField, Enum, Field, Role, Subcommand, Variant};
use crate::syntax::inside;

fn attributes<'a>(attributes: &[Attribute], mistakes: &'a Mistakes) -> Attributes<'a> {
    Attributes::of_others(attributes, &["arg", "clap", "command", "value"], mistakes)
}

fn literal(item: &Item) -> Option<LitStr> {
    syn::parse2(item.tokens()?).ok()
}

/// Gives what clap makes of the variant's only field.
pub fn variant(
    variant: &mut Variant<'_>,
    syntax: &syn::Variant,
    input: &DeriveInput,
    mistakes: &Mistakes,
) -> Option<ClapField> {
    let (inner, outer) = (
        attributes(&syntax.attrs, mistakes),
        attributes(&input.attrs, mistakes),
    );
    let (ident, name) = (syntax.ident.unraw().to_string(), inner.find("name"));
    let case = outer
        .find("rename_all")
        .and_then(literal)
        .and_then(|case| Case::named(&case.value()));
    let respelled = LitStr::new(
        &case.unwrap_or(Case::Kebab).apply(&ident),
        syntax.ident.span(),
    );
    if !Attributes::of_others(&syntax.attrs, &["config"], mistakes).has("rename") {
        variant.keys[0] = name.and_then(literal).unwrap_or(respelled);
    }
    variant.keys.extend(
        inner
            .all("alias")
            .chain(inner.all("visible_alias"))
            .filter_map(literal),
    );
    let name = name
        .and_then(Item::tokens)
        .unwrap_or_else(|| ident.to_token_stream());
    let (subcommand, wrapped) = match () {
        () if inner.has("skip") => return None,
        () if inner.has("external_subcommand") => (Subcommand::External, ClapField::Words),
        () if inner.has("flatten") => (Subcommand::Flattened, ClapField::Subcommand),
        () if inner.has("subcommand") => (Subcommand::Named(name), ClapField::Subcommand),
        () => (Subcommand::Named(name), ClapField::Flags),
    };
    variant.subcommand = Some(subcommand);
    matches!(syntax.fields, syn::Fields::Unnamed(_)).then_some(wrapped)
}

/// Picks another tag if a subcommand has a flag `--type`.
pub fn free_tag(enumeration: &mut Enum<'_>, is_chosen: bool) {
    let mut fields = enumeration
        .variants
        .iter()
        .flat_map(|variant| &variant.record.fields);
    match fields.any(|field| field.name() == enumeration.tag) {
        _ if is_chosen => {}
        true => enumeration.tag = "subcommand".to_owned(),
        false => enumeration.has_free_tag = true,
    }
}

/// Gives the field's value if clap does not set it.
pub fn field(
    field: &mut Field<'_>,
    syntax: &syn::Field,
    wrapped: Option<ClapField>,
    mistakes: &Mistakes,
) -> Option<TokenStream> {
    let inner = attributes(&syntax.attrs, mistakes);
    if let Some(skip) = inner.find("skip") {
        let converted = skip
            .tokens()
            .map(|value| quote!(::core::convert::Into::into(#value)));
        return Some(converted.unwrap_or_else(|| quote!(::core::default::Default::default())));
    } else if matches!(field.ty, Type::Tuple(unit) if unit.elems.is_empty()) {
        return Some(quote!(()));
    }
    let is_set = |name| {
        inner
            .find(name)
            .and_then(Item::tokens)
            .is_some_and(|value| value.to_string() != "false")
    };
    field.is_secret |= is_set("hide_env_values");
    if let Some(item) = inner
        .find("flatten")
        .filter(|_| field.serde.is_none() && inside(field.ty, "Option").is_none())
    {
        field.role = Role::Flatten(item.name.clone());
    }
    let id = inner
        .find("id")
        .or(inner.find("name"))
        .and_then(Item::tokens);
    field.clap = wrapped.or(Some(match () {
        () if inner.has("flatten") => ClapField::Flags,
        () if inner.has("subcommand") => ClapField::Subcommand,
        () => ClapField::Argument(ClapArgument {
            id: id.unwrap_or_else(|| field.name().to_token_stream()),
            has_parser: is_set("value_parser"),
            is_from_global: inner.has("from_global"),
        }),
    }));
    None
}
