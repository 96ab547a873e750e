//! Collects mistakes, so that one build reports them all.

use std::cell::RefCell;
use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Mistakes(RefCell<Vec<syn::Error>>);

impl Mistakes {
    pub fn add(&self, culprit: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(culprit, message));
    }

    pub fn push(&self, error: syn::Error) {
        self.0.borrow_mut().push(error);
    }

    /// Keeps the error, if there is one, so that the caller can carry on.
    pub fn keep<T>(&self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn into_tokens(self) -> Option<TokenStream> {
        let errors = self.0.into_inner();
        (!errors.is_empty()).then(|| errors.iter().map(syn::Error::to_compile_error).collect())
    }
}

/// Advice for a `name` that is none of `known`: the nearest, or else all of them.
pub fn advice<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |other: &str| {
        let edits = strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        let shares_start = name.len() >= 4
            && other.len() >= 4
            && (other.starts_with(name) || name.starts_with(other));
        (shares_start || edits <= (name.len() / 3).max(1)).then_some(edits)
    };
    let near = known
        .iter()
        .filter_map(|other| Some((distance(other)?, other)));
    match near.min() {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
