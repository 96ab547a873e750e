//! `#[config(serde)]` and `#[config(clap)]` on a type: bringing the model in line with those crates' attributes.

use quote::quote;
use syn::{Attribute, Data, DeriveInput, Fields, parse_quote};

use super::attributes::{Attributes, Place};
use super::case::Case;
use super::{clap, serde};
use crate::mistakes::Mistakes;
use crate::model::{Body, ClapField, Container, Form, Keys, Record, Role};
use crate::syntax::mentions;

/// Our attributes that would give a file another meaning than serde does.
#[rustfmt::skip]
const SERDES_OWN: [&str; 10] = [
    "rename", "rename_all", "alias", "flatten", "extra", "with", "tag", "oneof", "untagged", "external",
];
const CLAPS_OWN: [&str; 5] = ["short", "positional", "with", "flatten", "default"];
/// The types of the crate `secrecy`.
const SECRET_TYPES: [&str; 5] = [
    "SecretString",
    "SecretBox",
    "SecretSlice",
    "SecretVec",
    "Secret",
];

struct Adopter<'a> {
    has_serde: bool,
    has_clap: bool,
    derives_serialize: bool,
    /// Whether only the type's own `Deserialize` can read it.
    is_closed: bool,
    mistakes: &'a Mistakes,
}

pub fn adopt(container: &mut Container<'_>, input: &DeriveInput, own: &Attributes<'_>) {
    (container.has_serde, container.has_default) = (false, false);
    let (has_serde, has_clap, mistakes) = (
        container.serde.is_some(),
        container.clap.is_some(),
        own.mistakes,
    );
    let mut adopter = Adopter {
        has_serde,
        has_clap,
        derives_serialize: serde::derives(input, "Serialize") == Some(true),
        is_closed: false,
        mistakes,
    };
    adopter.refuse_own(own);
    let outer = adopter.serde_attributes(&input.attrs, serde::OF_TYPES);
    match (&mut container.body, &input.data) {
        (Body::Struct(record), Data::Struct(data)) => {
            adopter.is_closed |= serde::closes_struct(&outer, &data.fields);
            adopter.record(
                record,
                &data.fields,
                &outer,
                serde::case(&outer, "rename_all"),
                None,
            );
            if outer.has("transparent") {
                record.form = Form::Newtype;
            }
        }
        (Body::Enum(enumeration), Data::Enum(data)) => {
            let mut syntaxes = data.variants.iter();
            enumeration.variants.retain_mut(|variant| {
                let Some(syntax) = syntaxes.next() else {
                    return true;
                };
                adopter.refuse_own(&Attributes::read(
                    &syntax.attrs,
                    Place::Variant,
                    &Mistakes::default(),
                ));
                let inner = adopter.serde_attributes(&syntax.attrs, serde::OF_VARIANTS);
                // Neither crate takes the standard library's `#[default]` for a missing value.
                variant.default.take_if(|_| variant.is_std_default);
                let wrapped = has_clap
                    .then(|| clap::variant(variant, syntax, input, mistakes))
                    .flatten();
                let is_serdes = has_serde && serde::variant(variant, &inner, &outer);
                let case =
                    serde::case(&inner, "rename_all").or(serde::case(&outer, "rename_all_fields"));
                let is_kept = is_serdes || variant.subcommand.is_some();
                if is_kept {
                    adopter.record(&mut variant.record, &syntax.fields, &outer, case, wrapped);
                    adopter.is_closed |=
                        serde::closes_variant(&inner, &variant.record, &syntax.fields);
                }
                is_kept
            });
            enumeration.has_skipped = enumeration.variants.len() < data.variants.len();
            match has_serde {
                true => serde::layout(enumeration, &outer),
                false => clap::free_tag(enumeration, own.has("tag")),
            }
            drop_repeated_aliases(
                enumeration
                    .variants
                    .iter_mut()
                    .map(|variant| &mut variant.keys),
            );
        }
        _ => {}
    }
    for record in container.records_mut() {
        drop_repeated_aliases(
            record
                .fields
                .iter_mut()
                .filter(|field| field.has_key())
                .map(|field| &mut field.keys),
        );
    }
    if let Some(described) = &mut container.serde {
        *described = serde::container(input, &outer, own);
        described.is_closed |= adopter.is_closed;
    }
}

impl<'a> Adopter<'a> {
    /// There are none for a type that does not follow serde.
    fn serde_attributes(&self, attributes: &[Attribute], known: &[&str]) -> Attributes<'a> {
        serde::attributes(
            if self.has_serde { attributes } else { &[] },
            known,
            self.mistakes,
        )
    }

    fn refuse_own(&self, own: &Attributes<'_>) {
        for name in own.items().iter().map(|item| &item.name) {
            let is_among = |names: &[&str]| names.iter().any(|other| name == other);
            if self.has_serde && is_among(&SERDES_OWN) {
                let message = format!(
                    "`{name}` would make a file mean something else than it does to serde; use `#[serde(...)]` for it"
                );
                self.mistakes.add(name, &message);
            } else if self.has_clap && is_among(&CLAPS_OWN) {
                self.mistakes.add(name, &format!("`{name}` has no effect where clap parses; use `#[arg(...)]` or `#[command(...)]` for it"));
            }
        }
    }

    /// `outer` are serde's attributes on the type. `wrapped` is what clap makes of a variant's only field.
    fn record(
        &mut self,
        record: &mut Record<'_>,
        syntax: &Fields,
        outer: &Attributes<'_>,
        case: Option<Case>,
        mut wrapped: Option<ClapField>,
    ) {
        let (mut syntaxes, form) = (syntax.iter(), record.form);
        record.fields.retain_mut(|field| {
            let Some(syntax) = syntaxes.next() else {
                return true;
            };
            self.refuse_own(&Attributes::read(
                &syntax.attrs,
                Place::Field,
                &Mistakes::default(),
            ));
            let inner = self.serde_attributes(&syntax.attrs, serde::OF_FIELDS);
            let ty = field.ty;
            field.is_serde = false;
            field.is_secret = mentions(quote!(#ty), &|name| {
                SECRET_TYPES.iter().any(|secret| name == secret)
            });
            let mut skipped = None;
            if self.has_serde {
                skipped = serde::field(field, &inner, outer, case, form, self.derives_serialize);
                self.is_closed |= serde::closes_field(syntax, &inner, form);
            }
            if self.has_clap && (form == Form::Named || wrapped.is_some()) {
                let by_clap = clap::field(field, syntax, wrapped.take(), self.mistakes);
                skipped = skipped.or(by_clap);
            }
            let calls = [
                &skipped,
                field.serde.as_ref().map_or(&None, |serde| &serde.default),
            ];
            let calls = quote!(#(#calls)*);
            if mentions(calls.clone(), &|name| name == "Default") {
                let is_of_container = mentions(calls, &|name| name == "Self");
                record.defaulted.push(if is_of_container {
                    parse_quote!(Self)
                } else {
                    ty.clone()
                });
            }
            let is_kept = field.has_codec() || matches!(field.role, Role::Computed(_));
            if let Some(value) = skipped.filter(|_| !is_kept) {
                if inner.has("skip_deserializing") && !outer.has("deny_unknown_fields") {
                    record
                        .unread
                        .extend(field.keys.first().map(syn::LitStr::value));
                }
                record.skipped.push((field.member.clone(), value));
                return false;
            }
            true
        });
        if form == Form::Newtype && record.fields.is_empty() {
            (record.form, self.is_closed) = (Form::Named, true);
        }
    }
}

/// Serde allows an alias that is a key already. The first to have it wins.
fn drop_repeated_aliases<'a>(all: impl Iterator<Item = &'a mut Keys>) {
    let mut taken = Vec::new();
    for keys in all {
        let first = taken.len();
        keys.retain(|key| {
            let is_kept = taken.len() == first || !taken.contains(&key.value());
            taken.push(key.value());
            is_kept
        });
    }
}
