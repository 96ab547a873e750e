//! A derived type with its attributes read. Each part keeps the user's tokens, for errors to point at.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    Expr, ExprRange, GenericParam, Generics, Ident, LitChar, LitStr, Member, Path, Type,
    WherePredicate,
};

use crate::expression::Formula;
use crate::syntax::{mentions, name};

pub struct Container<'a> {
    pub ident: &'a Ident,
    pub generics: &'a Generics,
    pub runtime: Path,
    /// Whether the derive implements `Serialize` and `Deserialize`.
    pub has_serde: bool,
    pub has_default: bool,
    /// Set by `#[config(serde)]` on the type.
    pub serde: Option<SerdeType>,
    /// The word `clap`, in `#[config(clap)]`.
    pub clap: Option<Ident>,
    pub validate: Option<Expr>,
    pub finalize: Option<Expr>,
    pub body: Body<'a>,
}

#[derive(Default)]
pub struct SerdeType {
    /// Whether only its own `Deserialize` can read it, as after `try_from`.
    pub is_closed: bool,
    /// Whether it derives other traits, but not `Deserialize`. If it has that trait, it is then closed too.
    pub may_be_by_hand: bool,
    /// Whether it is read from another type, and so perhaps not from a map.
    pub is_converted: bool,
    pub struct_tag: Option<LitStr>,
    pub bounds: Vec<WherePredicate>,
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
    /// Whether it has variants that serde or clap skips. They are not among `variants`.
    pub has_skipped: bool,
    /// Whether `tag` gives way to a flag of that name, in a type that a variant wraps.
    pub has_free_tag: bool,
}

#[derive(Clone, PartialEq)]
pub enum EnumLayout {
    Names,
    Tagged,
    OneOf,
    Internal,
    Adjacent(String),
    External,
    Untagged,
}

pub struct Variant<'a> {
    pub keys: Keys,
    /// The word `default`, in our attribute or the standard library's.
    pub default: Option<Ident>,
    /// Whether `#[default]` marks it, so that the user derives `Default`.
    pub is_std_default: bool,
    /// Whether `#[serde(other)]` marks it.
    pub is_other: bool,
    pub subcommand: Option<Subcommand>,
    pub record: Record<'a>,
}

/// How clap chooses a variant.
pub enum Subcommand {
    /// By this name.
    Named(TokenStream),
    /// By any name that the enum inside it has.
    Flattened,
    External,
}

/// A struct, or the contents of a variant.
pub struct Record<'a> {
    pub ident: &'a Ident,
    /// `Self` or `Self::Variant`.
    pub constructor: TokenStream,
    pub doc: String,
    pub form: Form,
    pub fields: Vec<Field<'a>>,
    /// The fields that are no settings, each with its value.
    pub skipped: Vec<(Member, TokenStream)>,
    /// The types whose `Default` serde or clap calls for it.
    pub defaulted: Vec<Type>,
    pub rules: Vec<Rule>,
    pub evolution: Evolution,
    pub ignores_unknown: bool,
    /// The keys that serde writes and does not read.
    pub unread: Vec<String>,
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
    pub input: bool,
    pub frozen: bool,
    pub verbatim: bool,
    pub positional: Option<Ident>,
    pub short: Option<LitChar>,
    /// Whether it has `#[config(serde)]`.
    pub is_serde: bool,
    /// Whether serde's or clap's attributes show that it holds a secret.
    pub is_secret: bool,
    /// Set if it is read by serde's rules.
    pub serde: Option<SerdeField>,
    pub clap: Option<ClapField>,
}

#[derive(Default)]
pub struct SerdeField {
    /// The functions of `deserialize_with` and `serialize_with`, or of `with`.
    pub reader: Option<TokenStream>,
    pub writer: Option<TokenStream>,
    /// Whether both come from one module, so that each undoes the other.
    pub is_pair: bool,
    /// The function of `skip_serializing_if`.
    pub is_omitted: Option<TokenStream>,
    pub default: Option<TokenStream>,
}

impl SerdeField {
    pub fn with(module: &dyn ToTokens) -> Self {
        Self {
            reader: Some(quote!(#module::deserialize)),
            writer: Some(quote!(#module::serialize)),
            is_pair: true,
            ..Self::default()
        }
    }
}

pub enum ClapField {
    Argument(ClapArgument),
    /// A type with `Args`.
    Flags,
    Subcommand,
    /// The words of an external subcommand.
    Words,
}

pub struct ClapArgument {
    pub id: TokenStream,
    pub has_parser: bool,
    pub is_from_global: bool,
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

    pub fn records_mut(&mut self) -> Vec<&mut Record<'a>> {
        match &mut self.body {
            Body::Struct(record) => vec![record],
            Body::Enum(enumeration) => enumeration
                .variants
                .iter_mut()
                .map(|variant| &mut variant.record)
                .collect(),
        }
    }

    /// Whether it follows serde's rules or clap's, and keeps its own traits.
    pub fn is_adopted(&self) -> bool {
        self.serde.is_some() || self.clap.is_some()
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

    /// Whether a codec of its own reads and writes it, and not a trait of its type.
    pub fn has_codec(&self) -> bool {
        self.serde.is_some() || self.clap.is_some()
    }

    pub fn has_key(&self) -> bool {
        matches!(self.role, Role::Ordinary | Role::Computed(_))
    }
}
