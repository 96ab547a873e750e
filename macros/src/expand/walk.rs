//! `settle` and `check`: the user's formulas, rules and functions, each as one call.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprRange, Ident, RangeLimits, Type};

use super::{codec_of, locals, skipped_arm, structure, with_locals};
use crate::expression::{Formula, converted};
use crate::model::{Body, Container, Record, Role, Rule};
use crate::syntax::{at, string_literal, ungrouped};

pub fn methods(container: &Container<'_>) -> TokenStream {
    let schema = structure(container);
    let (mut settle_arms, mut check_arms) = (TokenStream::new(), TokenStream::new());
    for (index, record) in container.records().iter().enumerate() {
        let enter_variant = match container.body {
            Body::Struct(_) => None,
            Body::Enum(_) => Some(quote!(let __walk = __walk.variant(#schema, #index);)),
        };
        let (pattern, settle, check) = (with_locals(record), settle(record), check(record));
        settle_arms.extend(quote!(#pattern => { #enter_variant #settle }));
        check_arms.extend(quote!(#pattern => { #enter_variant #check }));
    }
    settle_arms.extend(skipped_arm(container, &quote!({})));
    check_arms.extend(skipped_arm(container, &quote!({})));
    let enum_rules = match &container.body {
        Body::Struct(_) => None,
        Body::Enum(enumeration) => Some(rules(&enumeration.rules, None)),
    };
    let (finalize, validate) = (container.finalize.as_ref(), container.validate.as_ref());
    let finalize = finalize.map(|it| quote_spanned!(at(it)=> __walk.finalize(self, #it);));
    let validate = validate.map(|it| quote_spanned!(at(it)=> __walk.validate(self, #it);));
    quote! {
        #[inline]
        fn settle(&mut self, __walk: __hyperconf::Walk<'_>) {
            let __walk = __walk.enter(#schema);
            match self {
                #settle_arms
            }
            #finalize
        }

        #[inline]
        fn check(&self, __walk: __hyperconf::Walk<'_>) {
            let __walk = __walk.enter(#schema);
            match self {
                #check_arms
            }
            #enum_rules
            #validate
        }
    }
}

fn settle(record: &Record<'_>) -> TokenStream {
    let (mut children, mut computed) = (TokenStream::new(), TokenStream::new());
    for (index, local) in locals(record).iter().enumerate() {
        let field = &record.fields[index];
        let (codec, member, constructor) =
            (codec_of(record, field), &field.member, &record.constructor);
        let Role::Computed(formula) = &field.role else {
            children.extend(quote!(#codec settle(#local, __walk.field(#index));));
            continue;
        };
        let closure = closure(formula, Some(record), field.ty);
        computed.extend(quote! {
            let __computed = __walk.compute(#index, &|| __hyperconf::Setting::encode(&*self), &#closure);
            if let (::core::option::Option::Some(__computed), #constructor { #member: #local, .. }) = (__computed, &mut *self) {
                *#local = __computed;
                #codec settle(#local, __walk.field(#index));
            }
        });
    }
    quote!(#children #computed)
}

fn check(record: &Record<'_>) -> TokenStream {
    let mut checks = TokenStream::new();
    for (index, local) in locals(record).iter().enumerate() {
        let field = &record.fields[index];
        let codec = codec_of(record, field);
        checks.extend(quote!(#codec check(#local, __walk.field(#index));));
        if let Some(range) = &field.range {
            checks.extend(check_range(range, field.ty, local, index));
        }
        if let Role::Extra(_) = field.role {
            checks.extend(quote!(__walk.extra(&#codec encode(#local));));
        }
    }
    checks.extend(rules(&record.rules, Some(record)));
    checks
}

fn check_range(range: &ExprRange, ty: &Type, local: &Ident, index: usize) -> TokenStream {
    let number = quote_spanned!(ty.span()=> <#ty as __hyperconf::Bounded>::Number);
    let each = quote_spanned!(ty.span()=> <#ty as __hyperconf::Bounded>::each);
    // Through `let`, a limit of the wrong type gets the compiler's plainest message.
    let limit = |limit: &Option<Box<Expr>>| {
        let Some(limit) = limit.as_deref().map(ungrouped) else {
            return quote!(::core::option::Option::None);
        };
        let limit = match string_literal(limit) {
            Some(_) => converted(limit),
            None => limit.to_token_stream(),
        };
        quote!({ let __limit: #number = #limit; ::core::option::Option::Some(__limit) })
    };
    let (start, end) = (limit(&range.start), limit(&range.end));
    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
    quote!(__walk.field(#index).range(#local, #each, #start, #end, #inclusive);)
}

fn rules(rules: &[Rule], record: Option<&Record<'_>>) -> TokenStream {
    let mut calls = TokenStream::new();
    for (index, rule) in rules.iter().enumerate() {
        let closure = closure(&rule.formula, record, &quote!(::core::primitive::bool));
        calls.extend(
            quote!(__walk.rule(#index, &|| __hyperconf::Setting::encode(self), &#closure);),
        );
    }
    calls
}

/// A closure that borrows the fields which `formula` reads, and evaluates it as a `ty`.
fn closure(formula: &Formula, record: Option<&Record<'_>>, ty: &dyn ToTokens) -> TokenStream {
    let constructor = record.map(|it| &it.constructor);
    let mut borrows = TokenStream::new();
    for (member, binding) in &formula.bindings {
        // `Some` keeps the pattern refutable, which for a struct it would not be.
        borrows.extend(quote! {
            let ::core::option::Option::Some(#constructor { #member: __borrowed, .. }) = ::core::option::Option::Some(&*self) else {
                return ::core::option::Option::None;
            };
            let #binding = __borrowed;
            let _ = #binding;
        });
    }
    let expr = ungrouped(&formula.guarded);
    let value = quote_spanned!(at(&formula.written)=> let __value: #ty = #expr;);
    quote!(|__guard: &__hyperconf::Guard| {
        #borrows
        #value
        ::core::option::Option::Some(__value)
    })
}
