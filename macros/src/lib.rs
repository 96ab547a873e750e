//! The macros of [hyperconf](https://docs.rs/hyperconf). Use them through that crate.
//!
//! The derive works in three stages: `parse` reads the attributes into a `model`,
//! `check` looks for mistakes between fields, and `expand` writes constant data and
//! thin calls. All logic lives in the runtime crate.

mod call;
mod check;
mod embedded;
mod expand;
mod expression;
mod mistakes;
mod model;
mod parse;
mod syntax;

use proc_macro::TokenStream;

use crate::mistakes::Mistakes;

#[doc = include_str!("derive.md")]
#[proc_macro_derive(Config, attributes(config))]
pub fn derive_config(input: TokenStream) -> TokenStream {
    let input = syn::parse_macro_input!(input as syn::DeriveInput);
    let mistakes = Mistakes::default();
    let container = parse::container(&input, &mistakes);
    check::container(&container, &mistakes);
    let Some(mut tokens) = mistakes.into_tokens() else {
        return expand::container(&container).into();
    };
    tokens.extend(expand::stub(&container));
    tokens.into()
}

#[doc(hidden)]
#[proc_macro]
pub fn from_args(input: TokenStream) -> TokenStream {
    call::from_args(syn::parse_macro_input!(input)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn replace(input: TokenStream) -> TokenStream {
    call::replace(syn::parse_macro_input!(input)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn embedded(input: TokenStream) -> TokenStream {
    embedded::files(&syn::parse_macro_input!(input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
