//! `from_args!` and `replace!`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Path, Token, Type};

use crate::check::repeated_fields;
use crate::expand::defaults::encoded;
use crate::expand::proof::assertion;
use crate::expression::{Literal, converted};
use crate::mistakes::Mistakes;
use crate::model::Change;
use crate::syntax::{at, dotted, name_slice, ungrouped};

/// `runtime, subject, positional..., field = value...`
pub struct Call<S> {
    runtime: Path,
    subject: S,
    positional: Vec<Expr>,
    named: Vec<Change>,
    /// All that the user wrote, for an error about the whole call to point at.
    written: TokenStream,
    mistakes: Mistakes,
}

impl<S: Parse> Parse for Call<S> {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let runtime = Path::parse_mod_style(input)?;
        input.parse::<Token![,]>()?;
        let mut call = Self {
            runtime,
            written: input.cursor().token_stream(),
            subject: input.parse()?,
            positional: Vec::new(),
            named: Vec::new(),
            mistakes: Mistakes::default(),
        };
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        for argument in input.parse_terminated(Expr::parse, Token![,])? {
            call.add(argument);
        }
        repeated_fields(&call.named, &call.mistakes);
        Ok(call)
    }
}

impl<S> Call<S> {
    fn add(&mut self, argument: Expr) {
        match ungrouped(&argument) {
            Expr::Assign(assignment) => match dotted(&assignment.left) {
                Some(path) => self.named.push(Change {
                    path,
                    value: (*assignment.right).clone(),
                }),
                None => self.mistakes.add(
                    &assignment.left,
                    "expected a field, such as `lr` or `model.depth`",
                ),
            },
            _ if self.named.is_empty() => self.positional.push(argument),
            _ => self.mistakes.add(
                &argument,
                "positional values come before any `field = value`",
            ),
        }
    }

    /// A block that ends in `body`, after any errors.
    fn finish(self, body: &TokenStream) -> TokenStream {
        let (runtime, errors) = (self.runtime, self.mistakes.into_tokens());
        quote!({
            use #runtime::__private as __hyperconf;
            use __hyperconf::{CloneConfig as _, EncodeSerde as _, EncodeSetting as _};
            #errors
            #body
        })
    }
}

pub fn from_args(call: Call<Type>) -> TokenStream {
    let config = call.subject.to_token_stream();
    let schema = quote_spanned!(at(&config)=> <#config as __hyperconf::Setting>::SCHEMA);
    let (mut changes, mut known, mut checks) = (Vec::new(), Vec::new(), Vec::new());
    for (index, value) in call.positional.iter().enumerate() {
        let path = quote!(__hyperconf::proof::positional(#schema, #index));
        let number = index + 1;
        let field = quote_spanned!(at(value)=> __hyperconf::FieldType::at::<#config, #number>());
        let typed = converted(value);
        changes.push(quote_spanned!(at(value)=> (#path, (&#field.set_to(#typed)).encode_field())));
        known.push(Literal::assignment(&path, Some(value)));
    }
    for change in &call.named {
        let (index, path) = (known.len(), &change.path);
        changes.push(encoded(&config, change));
        known.push(Literal::assignment(&name_slice(path), Some(&change.value)));
        let positional = call.positional.len();
        checks.push(assertion(
            &quote!(argument(#schema, __KNOWN, #positional, #index)),
            &quote!(#(#path).*),
        ));
    }
    checks.push(assertion(&quote!(call(#schema, __KNOWN)), &call.written));
    call.finish(&quote! {
        const __KNOWN: &[__hyperconf::Assignment] = &[#(#known),*];
        #(#checks)*
        __hyperconf::from_assignments::<#config>(::std::vec![#(#changes),*])
    })
}

pub fn replace(call: Call<Expr>) -> TokenStream {
    for value in &call.positional {
        call.mistakes.add(value, "expected `field = value`");
    }
    let config = ungrouped(&call.subject);
    let copy = quote_spanned!(at(config)=> (#config).clone_for_replace());
    let mut body = quote!(let mut __config = #copy;);
    let mut paths = Vec::new();
    for Change { path, value } in &call.named {
        let value = converted(value);
        body.extend(quote!(__config #(.#path)* = #value;));
        paths.push(name_slice(path));
    }
    body.extend(quote!(__hyperconf::replace(__config, &[#(#paths),*])));
    call.finish(&body)
}
