//! `settle` and `check`: the user's formulas, rules and functions, each as one call.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprRange, Ident, RangeLimits, Type};

use super::{codec_of, locals, with_locals};
use crate::expression::{Formula, at, ungrouped};
use crate::model::{Body, Container, Field, Record, Role, Rule};

pub fn methods(container: &Container<'_>) -> TokenStream {
    let records = container.records();
    let schema = quote!(<Self as __hyperconf::Setting>::SCHEMA);
    let (enter_variant, enum_rules): (Vec<_>, _) = match &container.body {
        Body::Struct(_) => (vec![None], TokenStream::new()),
        Body::Enum(enumeration) => {
            let enter = |index| Some(quote!(let __walk = __walk.variant(#schema, #index);));
            (
                (0..records.len()).map(enter).collect(),
                rules(&enumeration.rules, None),
            )
        }
    };
    let patterns: Vec<_> = records.iter().map(|record| with_locals(record)).collect();
    let settled = records.iter().map(|record| settle(record));
    let checked = records.iter().map(|record| check(record));
    let finalize = container
        .finalize
        .as_ref()
        .map(|it| quote_spanned!(at(it)=> __walk.finalize(self, #it);));
    let validate = container
        .validate
        .as_ref()
        .map(|it| quote_spanned!(at(it)=> __walk.validate(self, #it);));
    quote! {
        #[inline]
        fn settle(&mut self, __walk: __hyperconf::Walk<'_>) {
            let __walk = __walk.enter(#schema);
            match self {
                #(#patterns => { #enter_variant #settled })*
            }
            #finalize
        }

        #[inline]
        fn check(&self, __walk: __hyperconf::Walk<'_>) {
            let __walk = __walk.enter(#schema);
            match self {
                #(#patterns => { #enter_variant #checked })*
            }
            #enum_rules
            #validate
        }
    }
}

fn settle(record: &Record<'_>) -> TokenStream {
    let (mut children, mut computed) = (TokenStream::new(), TokenStream::new());
    for ((index, field), local) in record.fields.iter().enumerate().zip(locals(record)) {
        let (codec, member, constructor) = (codec_of(field), &field.member, &record.constructor);
        let Role::Computed(formula) = &field.role else {
            children.extend(quote!(#codec::settle(#local, __walk.field(#index));));
            continue;
        };
        let closure = closure(
            formula,
            Some(record),
            &quote::ToTokens::to_token_stream(field.ty),
        );
        computed.extend(quote! {
            let __computed = __walk.compute(#index, &|| __hyperconf::Setting::encode(&*self), &#closure);
            if let (::core::option::Option::Some(__computed), #constructor { #member: #local, .. }) = (__computed, &mut *self) {
                *#local = __computed;
                #codec::settle(#local, __walk.field(#index));
            }
        });
    }
    quote!(#children #computed)
}

fn check(record: &Record<'_>) -> TokenStream {
    let fields = record.fields.iter().zip(locals(record)).enumerate();
    let fields = fields.map(|(index, (field, local))| check_field(index, field, &local));
    let rules = rules(&record.rules, Some(record));
    quote!(#(#fields)* #rules)
}

fn check_field(index: usize, field: &Field<'_>, local: &Ident) -> TokenStream {
    let codec = codec_of(field);
    let range = field
        .range
        .as_ref()
        .map(|it| check_range(it, field.ty, local, index));
    let extra = matches!(field.role, Role::Extra(_))
        .then(|| quote!(__walk.extra(&#codec::encode(#local));));
    quote!(#codec::check(#local, __walk.field(#index)); #range #extra)
}

fn check_range(range: &ExprRange, ty: &Type, local: &Ident, index: usize) -> TokenStream {
    let number = quote_spanned!(ty.span()=> <#ty as __hyperconf::Bounded>::Number);
    let each = quote_spanned!(ty.span()=> <#ty as __hyperconf::Bounded>::each);
    // Through `let`, a limit of the wrong type gets the compiler's plainest message.
    let limit = |limit: &Option<Box<Expr>>| {
        let Some(limit) = limit.as_deref().map(ungrouped) else {
            return quote!(::core::option::Option::None);
        };
        quote!({ let __limit: #number = #limit; ::core::option::Option::Some(__limit) })
    };
    let (start, end) = (limit(&range.start), limit(&range.end));
    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
    quote!(__walk.field(#index).range(#local, #each, #start, #end, #inclusive);)
}

fn rules(rules: &[Rule], record: Option<&Record<'_>>) -> TokenStream {
    let call = |(index, rule): (usize, &Rule)| {
        let closure = closure(&rule.formula, record, &quote!(::core::primitive::bool));
        quote!(__walk.rule(#index, &|| __hyperconf::Setting::encode(self), &#closure);)
    };
    rules.iter().enumerate().map(call).collect()
}

/// A closure that borrows the fields which `formula` reads, and evaluates it as a `ty`.
fn closure(formula: &Formula, record: Option<&Record<'_>>, ty: &TokenStream) -> TokenStream {
    let borrows = record.into_iter().flat_map(|Record { constructor, .. }| {
        // `Some` keeps the pattern refutable, which for a struct it would not be.
        formula.bindings.iter().map(move |(member, binding)| quote! {
            let ::core::option::Option::Some(#constructor { #member: __borrowed, .. }) = ::core::option::Option::Some(&*self) else {
                return ::core::option::Option::None;
            };
            let #binding = __borrowed;
            let _ = #binding;
        })
    });
    let expr = ungrouped(&formula.guarded);
    let value = quote_spanned!(at(&formula.written)=> let __value: #ty = #expr;);
    quote!(|__guard: &__hyperconf::Guard| {
        #(#borrows)*
        #value
        ::core::option::Option::Some(__value)
    })
}
