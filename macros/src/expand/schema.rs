//! The constant description of a type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::RangeLimits;

use super::{codec_of, defaults};
use crate::expression::{Formula, Literal, term};
use crate::model::{
    Body, Change, Container, Enum, EnumLayout, Evolution, Fallback, Fate, Field, Form, OldKey,
    Record, Role, Rule,
};
use crate::syntax::{at, name_slice, optional, spelled_name};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Runtime,
    /// For the compile-time checks of a generic type. They run in a constant that cannot name
    /// its parameters, so fields that depend on those are opaque, and defaults have no code.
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
            EnumLayout::Names => quote!(Names),
            EnumLayout::Tagged => quote!(Tagged),
            EnumLayout::OneOf => quote!(OneOf),
            EnumLayout::Untagged => quote!(Untagged),
        };
        let variants = enumeration.variants.iter().map(|variant| {
            let (key, aliases) = (&variant.keys[0], &variant.keys[1..]);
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
                layout: __hyperconf::EnumLayout::#layout,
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
        let (evolution, ignores_unknown) =
            (optional(self.evolution(record)), record.ignores_unknown);
        let has_finalize = self.container.finalize.is_some();
        quote! {
            __hyperconf::Schema::Record(__hyperconf::Record {
                name: #name,
                doc: #doc,
                form: __hyperconf::Form::#form,
                fields: &[#(#fields),*],
                evolution: #evolution,
                ignores_unknown: #ignores_unknown,
                is_deferred: false,
                rules: &[#(#rules),*],
                has_finalize: #has_finalize,
            })
        }
    }

    fn evolution(&self, record: &Record<'_>) -> Option<TokenStream> {
        let Evolution {
            old_keys,
            version,
            migrate,
        } = &record.evolution;
        let has_added = record.fields.iter().any(|it| it.added.is_some());
        if old_keys.is_empty() && version.is_none() && !has_added {
            return None;
        }
        let (old_keys, version) = (old_keys.iter().map(old_key), optional(*version));
        let migrate = migrate
            .as_ref()
            .filter(|_| self.purpose == Purpose::Runtime);
        let migrate = optional(migrate.map(|function| {
            quote_spanned!(at(function)=> |__from, __config| __hyperconf::migrate(#function, __from, __config))
        }));
        Some(
            quote!(&__hyperconf::Evolution { old_keys: &[#(#old_keys),*], version: #version, migrate: #migrate }),
        )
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
        // Only what differs from `Field::new` is written, to keep the generated code small.
        let mut members = TokenStream::new();
        let mut set = |member| members.extend(quote!(#member,));
        let some = quote!(::core::option::Option::Some);
        let (key, aliases, doc) = (&field.keys[0], &field.keys[1..], &field.doc);
        if key.value() != name {
            set(quote!(key: #key));
        }
        if !aliases.is_empty() {
            set(quote!(aliases: &[#(#aliases),*]));
        }
        if !doc.is_empty() {
            set(quote!(doc: #doc));
        }
        match &field.role {
            Role::Ordinary => {}
            Role::Flatten(_) => set(quote!(role: __hyperconf::Role::Flatten)),
            Role::Extra(_) => set(quote!(role: __hyperconf::Role::Extra)),
            Role::Computed(formula) => {
                let formula = described(formula, None);
                set(quote!(role: __hyperconf::Role::Computed, formula: #some(&#formula)));
            }
        }
        if let Some(fallback) = defaults::fallback(field) {
            if self.purpose == Purpose::Runtime {
                set(quote!(default: #fallback));
            }
            let known = known_default(&field.default);
            set(quote!(known_default: &[#known]));
        }
        if let Some(added) = defaults::added(field).filter(|_| self.purpose == Purpose::Runtime) {
            set(quote!(added: #some(#added)));
        }
        if let Some(range) = field.range.as_ref().map(range) {
            set(quote!(range: #some(#range)));
        }
        if field.is_serde && self.purpose == Purpose::Runtime {
            set(quote!(serde: #some(#codec::shape)));
        }
        if let Some(advice) = &field.deprecated {
            set(quote!(deprecated: #some(#advice)));
        }
        if let Some(variable) = &field.env {
            set(quote!(env: #some(#variable)));
        }
        if field.volatile {
            set(quote!(volatile: true));
        }
        quote!(__hyperconf::Field { #members ..__hyperconf::Field::new(#name, #schema) })
    }
}

fn old_key(OldKey { key, fate }: &OldKey) -> TokenStream {
    let dotted = key.value();
    let keys = dotted.split('.');
    let fate = match fate {
        Fate::Moved(path) => {
            let names = name_slice(path);
            quote!(Moved(#names))
        }
        Fate::Removed(reason) => quote!(Removed(#reason)),
    };
    quote!(__hyperconf::OldKey { keys: &[#(#keys),*], fate: __hyperconf::Fate::#fate })
}

fn rule(rule: &Rule) -> TokenStream {
    described(&rule.formula, rule.why.as_ref())
}

fn described(formula: &Formula, why: Option<&syn::LitStr>) -> TokenStream {
    let (text, why, term) = (&formula.text, optional(why), term(&formula.written));
    let operands = formula.operands.iter().map(|path| name_slice(path));
    quote!(__hyperconf::Rule { text: #text, why: #why, operands: &[#(#operands),*], term: #term })
}

/// The runtime's `Assignment`s for a default, separated by commas.
fn known_default(default: &Fallback) -> TokenStream {
    match default {
        Fallback::Inherited => TokenStream::new(),
        Fallback::Standard => Literal::assignment(&quote!(&[]), None),
        Fallback::Value(value) => Literal::assignment(&quote!(&[]), Some(value)),
        Fallback::Changes(changes, _) => {
            let assignment =
                |it: &Change| Literal::assignment(&name_slice(&it.path), Some(&it.value));
            let assignments = changes.iter().map(assignment);
            quote!(#(#assignments),*)
        }
    }
}

fn range(range: &syn::ExprRange) -> TokenStream {
    let text = range.to_token_stream().to_string().replace(' ', "");
    let start = range.start.as_deref().map_or(Literal::Unknown, Literal::of);
    let end = range.end.as_deref().map_or(Literal::Unknown, Literal::of);
    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
    quote!(&__hyperconf::Range { text: #text, start: #start, end: #end, inclusive: #inclusive })
}
