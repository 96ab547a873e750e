//! A derived type with its attributes read. Each part keeps the user's tokens, for errors to point at.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprRange, GenericParam, Generics, Ident, LitStr, Member, Path, Type};

use crate::expression::Formula;
use crate::syntax::{mentions, name};

pub struct Container<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub runtime: Path,
    pub has_serde: bool,
    pub validate: Option<Expr>,
    pub finalize: Option<Expr>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Struct(Record<'a>),
    Enum(Enum<'a>),
}

pub struct Enum<'a> {
    pub doc: String,
    pub layout: EnumLayout,
    pub tag: String,
    pub rules: Vec<Rule>,
    pub variants: Vec<Variant<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EnumLayout {
    Names,
    Tagged,
    OneOf,
    Untagged,
}

pub struct Variant<'a> {
    pub keys: Keys,
    /// The word `default`, in our attribute or the standard library's.
    pub default: Option<Ident>,
    /// Whether `#[default]` marks it, so that the user derives `Default`.
    pub is_std_default: bool,
    pub record: Record<'a>,
}

/// A struct, or the contents of a variant.
pub struct Record<'a> {
    pub ident: &'a Ident,
    /// `Self` or `Self::Variant`.
    pub constructor: TokenStream,
    pub doc: String,
    pub form: Form,
    pub fields: Vec<Field<'a>>,
    pub rules: Vec<Rule>,
    pub evolution: Evolution,
    pub ignores_unknown: bool,
}

/// How a struct has changed.
#[derive(Default)]
pub struct Evolution {
    pub old_keys: Vec<OldKey>,
    pub version: Option<u32>,
    pub migrate: Option<Box<Expr>>,
}

pub struct OldKey {
    pub key: LitStr,
    pub fate: Fate,
}

pub enum Fate {
    Moved(Vec<Member>),
    /// With the reason.
    Removed(LitStr),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Named,
    Newtype,
    Tuple,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub doc: String,
    pub keys: Keys,
    pub role: Role,
    pub default: Fallback,
    pub added: Option<Expr>,
    pub range: Option<ExprRange>,
    pub deprecated: Option<LitStr>,
    pub env: Option<LitStr>,
    pub volatile: bool,
    pub is_serde: bool,
}

/// The key of a field or a variant, and then its aliases.
pub type Keys = Vec<LitStr>;

pub enum Role {
    Ordinary,
    Computed(Box<Formula>),
    Flatten(Ident),
    Extra(Ident),
}

pub enum Fallback {
    /// No attribute: the type's own defaults, if it has any.
    Inherited,
    /// `default`
    Standard,
    /// `default = expr`
    Value(Expr),
    /// `default(field: expr, ...)`, with the span of its parentheses.
    Changes(Vec<Change>, proc_macro2::Span),
}

/// A value for a nested field: `head.classes: 10`.
pub struct Change {
    pub path: Vec<Member>,
    pub value: Expr,
}

pub struct Rule {
    pub formula: Formula,
    pub why: Option<LitStr>,
}

impl<'a> Container<'a> {
    /// The struct, or each variant.
    pub fn records(&self) -> Vec<&Record<'a>> {
        match &self.body {
            Body::Struct(record) => vec![record],
            Body::Enum(enumeration) => enumeration.variants.iter().map(|it| &it.record).collect(),
        }
    }

    /// Whether `ty` depends on a parameter of this type.
    pub fn is_generic(&self, ty: &Type) -> bool {
        let mut parameters = Vec::new();
        for parameter in &self.generics.params {
            match parameter {
                GenericParam::Type(it) => parameters.push(&it.ident),
                GenericParam::Const(it) => parameters.push(&it.ident),
                GenericParam::Lifetime(_) => {}
            }
        }
        let is_parameter = |ident: &Ident| ident == "Self" || parameters.contains(&ident);
        !parameters.is_empty() && mentions(ty.to_token_stream(), &is_parameter)
    }
}

impl Enum<'_> {
    pub fn default(&self) -> Option<usize> {
        self.variants.iter().position(|it| it.default.is_some())
    }
}

impl Field<'_> {
    pub fn name(&self) -> String {
        name(&self.member)
    }

    pub fn has_key(&self) -> bool {
        matches!(self.role, Role::Ordinary | Role::Computed(_))
    }
}
