//! The constant description of a type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::RangeLimits;

use super::{codec_of, defaults};
use crate::expression::{Formula, Literal, term};
use crate::model::{
    Body, Container, Enum, Fallback, Field, Form, Layout, Record, Role, Rule, name, spelled_name,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Runtime,
    /// For a constant outside a generic type, which cannot name its parameters.
    /// Fields that depend on them are opaque, and no default is code.
    Proof,
}

pub fn of(container: &Container<'_>, purpose: Purpose) -> TokenStream {
    let writer = Writer { container, purpose };
    match &container.body {
        Body::Struct(record) => writer.record(record),
        Body::Enum(enumeration) => writer.enumeration(enumeration),
    }
}

struct Writer<'a> {
    container: &'a Container<'a>,
    purpose: Purpose,
}

impl Writer<'_> {
    fn enumeration(&self, enumeration: &Enum<'_>) -> TokenStream {
        let Enum { doc, tag, .. } = enumeration;
        let name = self.container.ident.to_string();
        let layout = match enumeration.layout {
            Layout::Names => quote!(Names),
            Layout::Tagged => quote!(Tagged),
            Layout::OneOf => quote!(OneOf),
            Layout::Untagged => quote!(Untagged),
        };
        let variants = enumeration.variants.iter().map(|variant| {
            let (key, aliases) = (&variant.keys.key, &variant.keys.aliases);
            let contents = self.record(&variant.record);
            quote!(__hyperconf::Variant { key: #key, aliases: &[#(#aliases),*], contents: #contents })
        });
        let default = optional(enumeration.default());
        let rules = enumeration.rules.iter().map(rule);
        let has_finalize = self.container.finalize.is_some();
        quote! {
            __hyperconf::Schema::Enum(__hyperconf::Enum {
                name: #name,
                doc: #doc,
                layout: __hyperconf::Layout::#layout,
                tag: #tag,
                variants: &[#(#variants),*],
                default: #default,
                rules: &[#(#rules),*],
                has_finalize: #has_finalize,
            })
        }
    }

    fn record(&self, record: &Record<'_>) -> TokenStream {
        let (name, doc) = (record.ident.to_string(), &record.doc);
        let form = match record.form {
            Form::Named => quote!(Named),
            Form::Newtype => quote!(Newtype),
            Form::Tuple => quote!(Tuple),
        };
        let fields = record.fields.iter().map(|field| self.field(field));
        let rules = record.rules.iter().map(rule);
        let has_finalize = self.container.finalize.is_some();
        quote! {
            __hyperconf::Schema::Record(__hyperconf::Record {
                name: #name,
                doc: #doc,
                form: __hyperconf::Form::#form,
                fields: &[#(#fields),*],
                rules: &[#(#rules),*],
                has_finalize: #has_finalize,
            })
        }
    }

    fn field(&self, field: &Field<'_>) -> TokenStream {
        let (name, codec) = (field.name(), codec_of(field));
        let schema = if self.purpose == Purpose::Proof && self.container.is_generic(field.ty) {
            quote!(&__hyperconf::Schema::Opaque)
        } else if field.is_serde && spelled_name(field.ty).is_some_and(|it| it == "Option") {
            quote!(#codec::OPTIONAL_SCHEMA)
        } else {
            quote!(#codec::SCHEMA)
        };
        let (key, aliases, doc) = (&field.keys.key, &field.keys.aliases, &field.doc);
        let some = |value: &dyn ToTokens| optional(Some(value));
        let role = match &field.role {
            Role::Ordinary => None,
            Role::Flatten(_) => Some(quote!(role: __hyperconf::Role::Flatten)),
            Role::Extra(_) => Some(quote!(role: __hyperconf::Role::Extra)),
            Role::Computed(formula) => {
                let formula = described(formula, None);
                let formula = some(&quote!(&#formula));
                Some(quote!(role: __hyperconf::Role::Computed, formula: #formula))
            }
        };
        let fallback = defaults::fallback(field).filter(|_| self.purpose == Purpose::Runtime);
        let members = [
            (key.value() != name).then(|| quote!(key: #key)),
            (!aliases.is_empty()).then(|| quote!(aliases: &[#(#aliases),*])),
            (!doc.is_empty()).then(|| quote!(doc: #doc)),
            role,
            fallback.map(|fallback| quote!(default: #fallback)),
            known_default(&field.default).map(|known| quote!(known_default: &[#(#known),*])),
            field
                .range
                .as_ref()
                .map(|it| some(&range(it)))
                .map(|it| quote!(range: #it)),
            field
                .deprecated
                .as_ref()
                .map(|it| some(it))
                .map(|it| quote!(deprecated: #it)),
            field
                .env
                .as_ref()
                .map(|it| some(it))
                .map(|it| quote!(env: #it)),
            field.volatile.then(|| quote!(volatile: true)),
        ];
        let members = members.into_iter().flatten();
        quote!(__hyperconf::Field { #(#members,)* ..__hyperconf::Field::new(#name, #schema) })
    }
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn rule(rule: &Rule) -> TokenStream {
    described(&rule.formula, rule.why.as_ref())
}

fn described(formula: &Formula, why: Option<&syn::LitStr>) -> TokenStream {
    let (text, why, term) = (&formula.text, optional(why), term(&formula.written));
    let operands = formula.operands.iter().map(|path| names(path));
    quote!(__hyperconf::Rule { text: #text, why: #why, operands: &[#(#operands),*], term: #term })
}

pub fn names(path: &[syn::Member]) -> TokenStream {
    let names = path.iter().map(name);
    quote!(&[#(#names),*])
}

fn known_default(default: &Fallback) -> Option<Vec<TokenStream>> {
    Some(match default {
        Fallback::Inherited => return None,
        Fallback::Standard => vec![Literal::assignment(&names(&[]), None)],
        Fallback::Value(value) => vec![Literal::assignment(&names(&[]), Some(value))],
        Fallback::Changes(changes, _) => changes
            .iter()
            .map(|it| Literal::assignment(&names(&it.path), Some(&it.value)))
            .collect(),
    })
}

fn range(range: &syn::ExprRange) -> TokenStream {
    let text = range.to_token_stream().to_string().replace(' ', "");
    let [start, end] =
        [&range.start, &range.end].map(|it| it.as_deref().map_or(Literal::Unknown, Literal::of));
    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
    quote!(&__hyperconf::Range { text: #text, start: #start, end: #end, inclusive: #inclusive })
}
