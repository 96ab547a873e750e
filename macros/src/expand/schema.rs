//! The constant description of a type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::RangeLimits;

use super::{defaults, field_codec, trait_of};
use crate::expression::{Formula, Literal, term};
use crate::model::{
    Body, Change, ClapField, Container, Enum, EnumLayout, Evolution, Fallback, Fate, Field, Form,
    OldKey, Record, Role, Rule,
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
        let wrapped = enumeration
            .variants
            .iter()
            .filter(|variant| variant.record.form == Form::Newtype)
            .flat_map(|variant| &variant.record.fields);
        let wrapped = wrapped.map(|field| self.schema(field));
        let tag = match enumeration.has_free_tag {
            true => quote!(__hyperconf::proof::tag_of_subcommands(&[#(#wrapped),*])),
            false => quote!(#tag),
        };
        let name = self.container.ident.to_string();
        let layout = match &enumeration.layout {
            EnumLayout::Names => quote!(Names),
            EnumLayout::Tagged => quote!(Tagged),
            EnumLayout::OneOf => quote!(OneOf),
            EnumLayout::Internal => quote!(Internal),
            EnumLayout::Adjacent(content) => quote!(Adjacent(#content)),
            EnumLayout::External => quote!(External),
            EnumLayout::Untagged => quote!(Untagged),
        };
        let variants = enumeration.variants.iter().map(|variant| {
            let (key, aliases) = (&variant.keys[0], &variant.keys[1..]);
            let contents = self.record(&variant.record);
            quote!(__hyperconf::Variant { key: #key, aliases: &[#(#aliases),*], contents: #contents })
        });
        let default = optional(enumeration.default());
        let other = optional(
            enumeration
                .variants
                .iter()
                .position(|variant| variant.is_other),
        );
        let (rules, convention) = (enumeration.rules.iter().map(rule), self.convention());
        let has_finalize = self.container.finalize.is_some();
        quote! {
            __hyperconf::Schema::Enum(__hyperconf::Enum {
                name: #name,
                doc: #doc,
                layout: __hyperconf::EnumLayout::#layout,
                tag: #tag,
                variants: &[#(#variants),*],
                default: #default,
                other: #other,
                convention: #convention,
                rules: &[#(#rules),*],
                has_finalize: #has_finalize,
            })
        }
    }

    fn convention(&self) -> TokenStream {
        match (&self.container.serde, self.container.has_default) {
            (Some(_), _) => quote!(__hyperconf::Convention::Serde),
            (None, true) => quote!(__hyperconf::Convention::Hyperconf),
            (None, false) => quote!(__hyperconf::Convention::NoDefault),
        }
    }

    fn record(&self, record: &Record<'_>) -> TokenStream {
        let (name, doc) = (record.ident.to_string(), &record.doc);
        let form = match record.form {
            Form::Named => quote!(Named),
            Form::Newtype => quote!(Newtype),
            Form::Tuple => quote!(Tuple),
        };
        let fields = record.fields.iter().map(|field| self.field(record, field));
        let (rules, convention) = (record.rules.iter().map(rule), self.convention());
        let (evolution, ignores_unknown) =
            (optional(self.evolution(record)), record.ignores_unknown);
        let (has_finalize, unread) = (self.container.finalize.is_some(), &record.unread);
        quote! {
            __hyperconf::Schema::Record(__hyperconf::Record {
                name: #name,
                doc: #doc,
                form: __hyperconf::Form::#form,
                fields: &[#(#fields),*],
                evolution: #evolution,
                ignores_unknown: #ignores_unknown,
                unread: &[#(#unread),*],
                is_deferred: false,
                convention: #convention,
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

    fn schema(&self, field: &Field<'_>) -> TokenStream {
        let codec = trait_of(field);
        if self.purpose == Purpose::Proof && self.container.is_generic(field.ty) {
            quote!(&__hyperconf::Schema::Opaque)
        } else if field.has_codec() {
            field_codec::schema(field)
        } else if field.is_serde && spelled_name(field.ty).is_some_and(|it| it == "Option") {
            quote!(#codec::OPTIONAL_SCHEMA)
        } else {
            quote!(#codec::SCHEMA)
        }
    }

    fn field(&self, record: &Record<'_>, field: &Field<'_>) -> TokenStream {
        let (name, codec) = (field.name(), trait_of(field));
        let schema = self.schema(field);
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
            Role::Flatten(_) if field.has_codec() => {
                let role = field_codec::flattened_role(self.container, record, field, &|field| {
                    self.schema(field)
                });
                set(quote!(role: #role));
            }
            Role::Flatten(_) => set(quote!(role: __hyperconf::Role::Flatten)),
            Role::Extra(_) => set(quote!(role: __hyperconf::Role::Extra)),
            Role::Computed(formula) => {
                let formula = described(formula, None);
                set(quote!(role: __hyperconf::Role::Computed, formula: #some(&#formula)));
            }
        }
        if let Some(fallback) = defaults::fallback(record, field) {
            if self.purpose == Purpose::Runtime {
                set(quote!(default: #fallback));
            }
            let known = known_default(&field.default);
            set(quote!(known_default: &[#known]));
        } else if has_foreign_default(field) {
            let unknown = known_default(&Fallback::Standard);
            set(quote!(known_default: &[#unknown]));
        }
        if let Some(added) =
            defaults::added(record, field).filter(|_| self.purpose == Purpose::Runtime)
        {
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
        if field.input {
            set(quote!(input: true));
        }
        if field.frozen {
            set(quote!(frozen: true));
        }
        if field.volatile {
            set(quote!(volatile: true));
        }
        if field.verbatim {
            set(quote!(verbatim: true));
        }
        if field.positional.is_some() {
            set(quote!(positional: true));
        }
        if let Some(letter) = &field.short {
            set(quote!(short: #some(#letter)));
        }
        if field.has_codec() && self.purpose == Purpose::Runtime {
            members.extend(field_codec::members(self.container, record, field));
        }
        quote!(__hyperconf::Field { #members ..__hyperconf::Field::new(#name, #schema) })
    }
}

/// Whether serde or clap may give it a default, which the compiler cannot know.
fn has_foreign_default(field: &Field<'_>) -> bool {
    field
        .serde
        .as_ref()
        .is_some_and(|serde| serde.default.is_some())
        || matches!(field.clap, Some(ClapField::Argument(_)))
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
