//! Constants that make the compiler run the runtime crate's `const fn` checks.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::schema::{self, Purpose};
use crate::expression::{Literal, extent};
use crate::model::{Body, Container, Fallback, Form, Layout, Record, Role};

pub fn all(container: &Container<'_>) -> Option<TokenStream> {
    let records = container.records().into_iter().enumerate();
    let checks: TokenStream = records
        .flat_map(|(index, record)| of_record(container, index, record))
        .collect();
    let schema = if container.generics.params.is_empty() {
        let ident = container.ident;
        quote!(<#ident as __hyperconf::Setting>::SCHEMA)
    } else {
        let schema = schema::of(container, Purpose::Proof);
        quote!(&#schema)
    };
    (!checks.is_empty()).then(|| {
        quote! {
            const __SCHEMA: &__hyperconf::Schema = #schema;
            #checks
        }
    })
}

fn of_record(container: &Container<'_>, variant: usize, record: &Record<'_>) -> Vec<TokenStream> {
    let constant = quote!(__hyperconf::proof::record(__SCHEMA, #variant));
    let call = |check: TokenStream, argument: &dyn ToTokens| quote!(#check(#constant, #argument));
    let mut checks = Vec::new();
    for (index, rule) in record.rules.iter().enumerate() {
        checks.push(assertion(
            &call(quote!(rule), &index),
            &rule.formula.written,
        ));
    }
    for (index, field) in record.fields.iter().enumerate() {
        match &field.default {
            Fallback::Value(value)
                if field.range.is_some() && Literal::of_value(value).is_known() =>
            {
                checks.push(assertion(&call(quote!(range), &index), value));
            }
            Fallback::Changes(_, span) => {
                checks.push(assertion(
                    &call(quote!(changed_defaults), &index),
                    &quote_spanned!(*span=> ()),
                ));
            }
            _ => {}
        }
        match &field.role {
            _ if container.is_generic(field.ty) => {}
            Role::Flatten(word) => checks.push(assertion(&call(quote!(flatten), &index), word)),
            Role::Extra(word) => checks.push(assertion(&call(quote!(extra), &index), word)),
            _ => {}
        }
    }
    let hides_keys = record.form == Form::Newtype
        || record
            .fields
            .iter()
            .any(|it| matches!(it.role, Role::Flatten(_)));
    if let Body::Enum(enumeration) = &container.body
        && enumeration.layout == Layout::Tagged
        && hides_keys
    {
        checks.push(assertion(
            &call(quote!(tag), &enumeration.tag),
            record.ident,
        ));
    }
    checks
}

/// Fails the build, pointing at `culprit`, if `check` gives a message.
///
/// It is an item, because `cargo check` does not evaluate a `const` block.
pub fn assertion(check: &TokenStream, culprit: &impl ToTokens) -> TokenStream {
    let (first, last) = extent(culprit);
    let (name, arguments) = (
        quote_spanned!(first=> ::core::panic!),
        quote_spanned!(last=> ("{}", __message.text())),
    );
    let message = quote_spanned!(last=> __message);
    quote! {
        const _: () = if let ::core::option::Option::Some(#message) = __hyperconf::proof::#check {
            #name #arguments
        };
    }
}
