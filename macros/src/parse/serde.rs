//! Serde's attributes, on a type with `#[config(serde)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{
    Attribute, DeriveInput, ExprPath, Fields, LitStr, Member, MetaNameValue, Token, WherePredicate,
};

use super::attributes::{Argument, Attributes, Item};
use super::case::Case;
use crate::mistakes::Mistakes;
use crate::model::{
    Enum, EnumLayout, Fallback, Field, Form, Keys, Record, Role, SerdeField, SerdeType, Variant,
};
use crate::syntax::{at, mentions, name, spelled_name, string_literal};

#[rustfmt::skip]
pub const OF_TYPES: &[&str] = &[
    "rename", "rename_all", "rename_all_fields", "deny_unknown_fields", "tag", "content", "untagged", "bound",
    "default", "transparent", "from", "try_from", "into", "crate", "expecting",
];
#[rustfmt::skip]
pub const OF_VARIANTS: &[&str] = &[
    "rename", "alias", "rename_all", "skip", "skip_serializing", "skip_deserializing", "serialize_with",
    "deserialize_with", "with", "bound", "other", "untagged",
];
#[rustfmt::skip]
pub const OF_FIELDS: &[&str] = &[
    "rename", "alias", "default", "flatten", "skip", "skip_serializing", "skip_deserializing", "skip_serializing_if",
    "serialize_with", "deserialize_with", "with", "bound",
];
/// A field that serde does not write as it is, and that has one of these words in its name, is a secret.
const SECRET_WORDS: [&str; 7] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "key",
    "credentials",
];

/// Refuses each item that is not `known`.
pub fn attributes<'a>(
    attributes: &[Attribute],
    known: &[&str],
    mistakes: &'a Mistakes,
) -> Attributes<'a> {
    let read = Attributes::of_others(attributes, &["serde"], mistakes);
    for Item { name, .. } in read
        .items()
        .iter()
        .filter(|item| known.iter().all(|known| item.name != known))
    {
        let advice =
            "take `#[derive(Config)]` off this type; a field of it is then read by serde itself";
        mistakes.add(
            name,
            &format!("hyperconf cannot follow `#[serde({name})]`; {advice}"),
        );
    }
    read
}

/// The text of `name = "text"`, or of `name(deserialize = "text")`.
fn text(item: &Item) -> Option<LitStr> {
    match &item.value {
        Argument::Nothing => None,
        Argument::Expr(expr) => string_literal(expr).cloned(),
        Argument::Group(group) => {
            let pairs = Punctuated::<MetaNameValue, Token![,]>::parse_terminated
                .parse2(group.stream())
                .ok()?;
            string_literal(
                &pairs
                    .iter()
                    .find(|pair| pair.path.is_ident("deserialize"))?
                    .value,
            )
            .cloned()
        }
    }
}

fn text_of(attributes: &Attributes<'_>, name: &'static str) -> Option<LitStr> {
    attributes.all(name).find_map(text)
}

fn function(attributes: &Attributes<'_>, name: &'static str) -> Option<TokenStream> {
    Some(
        text_of(attributes, name)?
            .parse::<ExprPath>()
            .ok()?
            .into_token_stream(),
    )
}

pub fn case(attributes: &Attributes<'_>, name: &'static str) -> Option<Case> {
    Case::named(&text_of(attributes, name)?.value())
}

/// The call that `default` or `default = "f"` stands for, for the type `ty`.
fn default(attributes: &Attributes<'_>, ty: &dyn ToTokens) -> Option<TokenStream> {
    let call = function(attributes, "default").map(|function| quote!(#function()));
    call.or_else(|| attributes.has("default").then(|| standard_default(ty)))
}

fn standard_default(ty: &dyn ToTokens) -> TokenStream {
    quote_spanned!(at(ty)=> <#ty as ::core::default::Default>::default())
}

fn keys(member: &Member, attributes: &Attributes<'_>, respelled: Option<String>) -> Keys {
    let own = LitStr::new(&respelled.unwrap_or_else(|| name(member)), member.span());
    [text_of(attributes, "rename").unwrap_or(own)]
        .into_iter()
        .chain(attributes.all("alias").filter_map(text))
        .collect()
}

fn is_skipped(attributes: &Attributes<'_>) -> bool {
    attributes.has("skip") || attributes.has("skip_deserializing")
}

pub fn container(input: &DeriveInput, outer: &Attributes<'_>, own: &Attributes<'_>) -> SerdeType {
    if let (Some(ours), true) = (own.find("ignore_unknown"), outer.has("deny_unknown_fields")) {
        outer.mistakes.add(
            &ours.name,
            "`ignore_unknown` cannot go with `#[serde(deny_unknown_fields)]`; remove one",
        );
    }
    let is_converted = outer.has("from") || outer.has("try_from");
    let bounds = text_of(outer, "bound").and_then(|bounds| {
        bounds
            .parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)
            .ok()
    });
    // Serde's bounds may name the lifetime of its impl.
    let for_any =
        |bound: WherePredicate| match mentions(bound.to_token_stream(), &|name| name == "de") {
            true => syn::parse2(quote!(for<'de> #bound)).unwrap_or(bound),
            false => bound,
        };
    SerdeType {
        is_closed: is_converted,
        may_be_by_hand: derives(input, "Deserialize") == Some(false),
        is_converted,
        struct_tag: text_of(outer, "tag").filter(|_| matches!(input.data, syn::Data::Struct(_))),
        bounds: bounds.into_iter().flatten().map(for_any).collect(),
    }
}

pub fn layout(enumeration: &mut Enum<'_>, outer: &Attributes<'_>) {
    let tag = text_of(outer, "tag").map(|tag| tag.value());
    enumeration.layout = match (&tag, text_of(outer, "content")) {
        _ if outer.has("untagged") => EnumLayout::Untagged,
        (Some(_), Some(content)) => EnumLayout::Adjacent(content.value()),
        (Some(_), None) => EnumLayout::Internal,
        (None, _) => EnumLayout::External,
    };
    enumeration.tag = tag.unwrap_or_else(|| enumeration.tag.clone());
}

/// Says whether serde reads the variant.
pub fn variant(variant: &mut Variant<'_>, inner: &Attributes<'_>, outer: &Attributes<'_>) -> bool {
    let member = variant.record.ident.clone().into();
    variant.keys = keys(
        &member,
        inner,
        case(outer, "rename_all").map(|case| case.apply_as_serde(&name(&member), true)),
    );
    variant.is_other = inner.has("other");
    !is_skipped(inner)
}

/// Gives the field's value if serde does not read it.
pub fn field(
    field: &mut Field<'_>,
    inner: &Attributes<'_>,
    outer: &Attributes<'_>,
    case: Option<Case>,
    form: Form,
    derives_serialize: bool,
) -> Option<TokenStream> {
    let (member, ty) = (&field.member, field.ty);
    let of_container = default(outer, &quote!(Self)).map(|whole| quote!(#whole.#member));
    let mut default = default(inner, ty).or(of_container);
    let is_marker = spelled_name(ty).is_some_and(|name| name == "PhantomData");
    let is_beside_transparent = outer.has("transparent") && (is_marker || inner.has("default"));
    if form == Form::Named {
        field.keys = keys(
            member,
            inner,
            case.map(|case| case.apply_as_serde(&field.name(), false)),
        );
    }
    if is_skipped(inner) || is_beside_transparent {
        return Some(default.unwrap_or_else(|| standard_default(ty)));
    } else if let Some(item) = inner.find("flatten") {
        // Serde reads a flattened field even if none of its keys is there.
        (field.role, default) = (Role::Flatten(item.name.clone()), None);
    } else if is_marker {
        default = Some(standard_default(ty));
    }
    if let (Some(item), false) = (
        inner.find("default").or(outer.find("default")),
        matches!(field.default, Fallback::Inherited),
    ) {
        inner.mistakes.add(
            &item.name,
            &format!(
                "`{}` has a default in `#[config(...)]` too; remove that one",
                field.name()
            ),
        );
    }
    let module = text_of(inner, "with").and_then(|module| module.parse::<ExprPath>().ok());
    let mut read = module.map_or_else(SerdeField::default, |module| {
        with(&module, derives_serialize)
    });
    read.reader = read.reader.or(function(inner, "deserialize_with"));
    read.writer = read.writer.or(function(inner, "serialize_with"));
    let is_withheld =
        inner.has("skip_serializing") || (read.writer.is_some() && read.reader.is_none());
    field.is_secret |= is_withheld && is_named_as_secret(&field.name());
    // What a writer alone gives may not be readable, so it is used only with its reader.
    read.writer = read.writer.filter(|_| read.reader.is_some());
    read.is_omitted = function(inner, "skip_serializing_if").filter(|_| read.writer.is_some());
    field.serde = Some(SerdeField { default, ..read });
    None
}

fn is_named_as_secret(name: &str) -> bool {
    let (before, last) = name.rsplit_once('_').unwrap_or(("", name));
    let is_of_tokenizer = ["pad", "eos", "bos", "unk", "cls", "sep", "mask", "stop"]
        .iter()
        .any(|word| before.ends_with(word));
    SECRET_WORDS.contains(&last) && !(last == "token" && is_of_tokenizer)
}

/// The functions of `with`. A type that is only read may name a module that has no `serialize`.
fn with(module: &ExprPath, derives_serialize: bool) -> SerdeField {
    let both = SerdeField::with(module);
    let is_module = module.qself.is_none()
        && module.path.segments.iter().all(|segment| {
            segment.arguments.is_none()
                && !segment.ident.to_string().starts_with(char::is_uppercase)
        });
    // The module's function, if it has one, hides the one from the outer block.
    let if_any = quote!((|__value, __to| {
        #[allow(unused_imports)]
        use __hyperconf::no_serializer as serialize;
        {
            #[allow(unused_imports)]
            use #module::*;
            serialize(__value, __to)
        }
    }));
    SerdeField {
        writer: if derives_serialize {
            both.writer
        } else {
            is_module.then_some(if_any)
        },
        ..both
    }
}

/// Whether one of the derives that the macro can see is for this trait. It sees only those that stand after its own.
pub fn derives(input: &DeriveInput, name: &str) -> Option<bool> {
    let lists = Vec::from_iter(
        input
            .attrs
            .iter()
            .filter(|attribute| attribute.path().is_ident("derive")),
    );
    (!lists.is_empty()).then(|| mentions(quote!(#(#lists)*), &|derived| derived == name))
}

/// Whether serde writes the struct in a way that our schema cannot describe.
pub fn closes_struct(outer: &Attributes<'_>, fields: &Fields) -> bool {
    let is_tuple = matches!(fields, Fields::Unnamed(_));
    outer.has("tag")
        || (fields.is_empty() && !matches!(fields, Fields::Named(_)))
        || (is_tuple && outer.has("default"))
}

pub fn closes_variant(inner: &Attributes<'_>, record: &Record<'_>, fields: &Fields) -> bool {
    let is_empty_section = record.fields.is_empty() && !matches!(fields, Fields::Unit);
    is_empty_section
        || ["untagged", "with", "deserialize_with"]
            .into_iter()
            .any(|name| inner.has(name))
}

pub fn closes_field(syntax: &syn::Field, inner: &Attributes<'_>, form: Form) -> bool {
    // A macro such as `serde_as` may not have turned its attribute into serde's own yet.
    let is_of_macro = |attribute: &Attribute| {
        attribute
            .path()
            .get_ident()
            .is_some_and(|name| name.to_string().starts_with("serde_"))
    };
    let is_unexpanded = syntax.attrs.iter().any(is_of_macro)
        && !inner.has("with")
        && !inner.has("deserialize_with");
    is_unexpanded || (form == Form::Tuple && inner.has("default"))
}
