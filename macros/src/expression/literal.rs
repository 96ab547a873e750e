//! Literals, as constant data for the compile-time checks.

use std::cmp::Ordering;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Lit, UnOp};

use super::value::inside_some;
use crate::syntax::{optional, ungrouped};

pub enum Literal {
    Unknown,
    Bool(bool),
    /// The number and its suffix.
    Integer(i128, String),
    /// The digits and their suffix. They are rounded only once a width is known.
    Float(String, String),
    Text(String),
}

impl Literal {
    pub fn of(expr: &Expr) -> Self {
        match ungrouped(expr) {
            Expr::Lit(literal) => Self::of_token(&literal.lit),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match Self::of(&unary.expr) {
                Self::Integer(number, suffix) if number >= 0 => Self::Integer(-number, suffix),
                Self::Float(digits, suffix) => Self::Float(format!("-{digits}"), suffix),
                _ => Self::Unknown,
            },
            _ => Self::Unknown,
        }
    }

    /// As [`Self::of`], but `Some(1.0)` counts as `1.0`, which is what a range sees.
    pub fn of_value(expr: &Expr) -> Self {
        Self::of(inside_some(expr).unwrap_or(expr))
    }

    fn of_token(token: &Lit) -> Self {
        let suffix = token.suffix().to_owned();
        match token {
            Lit::Bool(flag) => Self::Bool(flag.value),
            Lit::Str(text) => Self::Text(text.value()),
            Lit::Float(number) => Self::Float(number.base10_digits().to_owned(), suffix),
            Lit::Int(number) if suffix.starts_with('f') => {
                Self::Float(number.base10_digits().to_owned(), suffix)
            }
            Lit::Int(number) => number
                .base10_parse()
                .map_or(Self::Unknown, |it| Self::Integer(it, suffix)),
            _ => Self::Unknown,
        }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    /// The order of two numbers, if it is the same at every width.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a, _), Self::Integer(b, _)) => Some(a.cmp(b)),
            (Self::Float(a, _), Self::Float(b, _)) => {
                let wide = a.parse::<f64>().ok()?.partial_cmp(&b.parse().ok()?);
                wide.filter(|_| a.parse::<f32>().ok().partial_cmp(&b.parse().ok()) == wide)
            }
            _ => None,
        }
    }

    /// The runtime's `Assignment` of `value` to `path`.
    pub fn assignment(path: &TokenStream, value: Option<&Expr>) -> TokenStream {
        let literal = value.map_or(Self::Unknown, Self::of_value);
        let text = match literal {
            Self::Unknown => String::new(),
            Self::Text(_) => value.to_token_stream().to_string(),
            _ => value.to_token_stream().to_string().replace(' ', ""),
        };
        quote!(__hyperconf::Assignment { path: #path, value: #literal, text: #text })
    }
}

impl ToTokens for Literal {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self {
            Self::Bool(flag) => quote!(Bool(#flag)),
            Self::Text(text) => quote!(Text(#text)),
            Self::Integer(number, suffix) => {
                let integer = optional(integer_type(suffix));
                quote!(Integer(#number, #integer))
            }
            Self::Float(digits, suffix) => match (digits.parse::<f64>(), digits.parse::<f32>()) {
                // Written as bits, because the number may round to infinity, which has no literal.
                (Ok(wide), Ok(narrow)) => {
                    let (wide, narrow) = (wide.to_bits(), narrow.to_bits());
                    let bits = optional(float_bits(suffix));
                    quote!(Float(::core::primitive::f64::from_bits(#wide), ::core::primitive::f32::from_bits(#narrow), #bits))
                }
                _ => quote!(Unknown),
            },
            Self::Unknown => quote!(Unknown),
        };
        tokens.extend(quote!(__hyperconf::Literal::#variant));
    }
}

/// The runtime's `IntegerType` for a name such as `u32`.
pub(super) fn integer_type(name: &str) -> Option<TokenStream> {
    let width = name.strip_prefix(['i', 'u'])?;
    let (signed, primitive) = (name.starts_with('i'), format_ident!("{name}"));
    ["8", "16", "32", "64", "128", "size"].contains(&width).then(|| {
        quote!(__hyperconf::IntegerType { signed: #signed, bits: ::core::primitive::#primitive::BITS })
    })
}

pub(super) fn float_bits(name: &str) -> Option<u32> {
    match name {
        "f32" => Some(32),
        "f64" => Some(64),
        _ => None,
    }
}
