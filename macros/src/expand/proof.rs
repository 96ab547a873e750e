//! Constants that make the compiler run the runtime crate's `const fn` checks.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::schema::{self, Purpose};
use super::{field_codec, whole};
use crate::expression::Literal;
use crate::model::{
    Body, ClapField, Container, EnumLayout, Fallback, Fate, Field, Form, Record, Role,
};
use crate::syntax::{extent, mentions};

pub fn all(container: &Container<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    for (index, record) in container.records().iter().enumerate() {
        checks.extend(of_record(container, index, record));
    }
    let fields = container
        .records()
        .into_iter()
        .flat_map(|record| &record.fields);
    let abilities = TokenStream::from_iter(fields.filter_map(|field| ability(container, field)));
    let schema = if container.generics.params.is_empty() {
        let ident = container.ident;
        match whole::is_possible(container) {
            true => quote!(#ident::__STRUCTURE),
            false => quote!(<#ident as __hyperconf::Setting>::SCHEMA),
        }
    } else {
        let schema = schema::of(container, Purpose::Proof);
        quote!(&#schema)
    };
    let schema =
        (!checks.is_empty()).then(|| quote!(const __SCHEMA: &__hyperconf::Schema = #schema;));
    quote!(#schema #checks #abilities)
}

/// Checks that the type of a field which serde or clap reads has the traits that hyperconf needs.
fn ability(container: &Container<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let (name, item) = (field.name(), field_codec::item_type(field.ty));
    let (has, message) = match (&field.serde, &field.clap) {
        _ if container.is_generic(field.ty)
            || mentions(field.ty.to_token_stream(), &|name| name == "Self") =>
        {
            return None;
        }
        (Some(serde), _)
            if serde.reader.is_none()
                && (container.generics.params.is_empty() || !whole::is_possible(container)) =>
        {
            let ident = container.ident;
            let is_closed = whole::is_possible(container).then(|| quote!(|| #ident::__IS_CLOSED));
            let has = field_codec::abilities(field.ty);
            (
                quote!(#has::SERDE_SCHEMA.is_some() || #has::DESERIALIZE.is_some() #is_closed),
                format!(
                    "`{name}` cannot be read, since its type lacks `Deserialize`\nderive that, or mark the field `#[serde(skip)]`"
                ),
            )
        }
        (None, Some(ClapField::Argument(_) | ClapField::Flags)) => {
            let (has, of_clap) = (
                field_codec::abilities(item),
                field_codec::clap_abilities(item),
            );
            (
                quote!(#has::SETTING.is_some() || #has::DEBUG.is_some() || #has::SERIALIZE.is_some() || #has::DISPLAY.is_some() || #of_clap::NAME.is_some()),
                format!(
                    "`{name}` cannot be stored, since nothing tells the values of its type apart\ngive that type `Debug`, `Display` or `Serialize`"
                ),
            )
        }
        _ => return None,
    };
    Some(assertion(&quote!(ability(#has, #message)), field.ty))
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
            _ if container.is_generic(field.ty) || field.serde.is_some() => {}
            Role::Flatten(word) => add(quote!(flatten), &index, word),
            Role::Extra(word) => add(quote!(extra), &index, word),
            _ => {}
        }
        hides_keys |= matches!(field.role, Role::Flatten(_));
    }
    if let Body::Enum(enumeration) = &container.body
        && enumeration.layout == EnumLayout::Tagged
        && !enumeration.has_free_tag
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
