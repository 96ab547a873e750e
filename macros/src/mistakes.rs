//! Collects mistakes, so that one build reports them all.

use std::cell::RefCell;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// A `compile_error!` for each mistake so far.
#[derive(Default)]
pub struct Mistakes(RefCell<TokenStream>);

impl Mistakes {
    pub fn add(&self, culprit: &dyn ToTokens, message: &str) {
        self.push(syn::Error::new_spanned(culprit, message));
    }

    pub fn push(&self, error: syn::Error) {
        self.0.borrow_mut().extend(error.into_compile_error());
    }

    /// Keeps the error, if there is one, so that the caller can carry on.
    pub fn keep<T>(&self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn into_tokens(self) -> Option<TokenStream> {
        let errors = self.0.into_inner();
        (!errors.is_empty()).then_some(errors)
    }
}

/// Advice for a `name` that is none of `known`: the nearest, or else all of them.
pub fn advice(name: &str, known: &[&str]) -> String {
    let mut nearest = None;
    for &other in known {
        let edits = strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        let shares_start = name.len().min(other.len()) >= 4
            && (other.starts_with(name) || name.starts_with(other));
        let is_near = shares_start || edits <= (name.len() / 3).max(1);
        if is_near && nearest.is_none_or(|best| (edits, other) < best) {
            nearest = Some((edits, other));
        }
    }
    match nearest {
        Some((_, nearest)) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
