//! Constants that make the compiler run the runtime crate's `const fn` checks.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::schema::{self, Purpose};
use crate::expression::Literal;
use crate::model::{Body, Container, EnumLayout, Fallback, Fate, Form, Record, Role};
use crate::syntax::extent;

pub fn all(container: &Container<'_>) -> Option<TokenStream> {
    let mut checks = TokenStream::new();
    for (index, record) in container.records().iter().enumerate() {
        checks.extend(of_record(container, index, record));
    }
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

fn of_record(container: &Container<'_>, variant: usize, record: &Record<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    let mut add = |function: TokenStream, argument: &dyn ToTokens, culprit: &dyn ToTokens| {
        let call = quote!(#function(__hyperconf::proof::record(__SCHEMA, #variant), #argument));
        checks.extend(assertion(&call, culprit));
    };
    for (index, rule) in record.rules.iter().enumerate() {
        add(quote!(rule), &index, &rule.formula.written);
    }
    for (index, old) in record.evolution.old_keys.iter().enumerate() {
        add(quote!(old_key), &index, &old.key);
        if let Fate::Moved(path) = &old.fate {
            add(quote!(target), &index, &quote!(#(#path).*));
        }
    }
    // Whether some keys come from another type, which the macro cannot see.
    let mut hides_keys = record.form == Form::Newtype;
    for (index, field) in record.fields.iter().enumerate() {
        match &field.default {
            Fallback::Value(value)
                if field.range.is_some() && Literal::of_value(value).is_known() =>
            {
                add(quote!(range), &index, value);
            }
            Fallback::Changes(_, span) => {
                add(
                    quote!(changed_defaults),
                    &index,
                    &quote_spanned!(*span=> ()),
                );
            }
            _ => {}
        }
        if let (Some(value), Some(_)) = (&field.added, &field.range) {
            let known = Literal::assignment(&quote!(&[]), Some(value));
            add(quote!(added), &quote!(#index, &#known), value);
        }
        match &field.role {
            _ if container.is_generic(field.ty) => {}
            Role::Flatten(word) => add(quote!(flatten), &index, word),
            Role::Extra(word) => add(quote!(extra), &index, word),
            _ => {}
        }
        hides_keys |= matches!(field.role, Role::Flatten(_));
    }
    if let Body::Enum(enumeration) = &container.body
        && enumeration.layout == EnumLayout::Tagged
        && hides_keys
    {
        add(quote!(tag), &enumeration.tag, record.ident);
    }
    checks
}

/// Fails the build, pointing at `culprit`, if `check` gives a message.
///
/// It is an item, because `cargo check` does not evaluate a `const` block.
pub fn assertion(check: &TokenStream, culprit: &dyn ToTokens) -> TokenStream {
    let (first, last) = extent(culprit);
    let name = quote_spanned!(first=> ::core::panic!);
    let arguments = quote_spanned!(last=> ("{}", __message.text()));
    let message = quote_spanned!(last=> __message);
    quote! {
        const _: () = if let ::core::option::Option::Some(#message) = __hyperconf::proof::#check {
            #name #arguments
        };
    }
}
