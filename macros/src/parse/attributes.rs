//! Splits `#[config(...)]` into items, and refuses those that do not belong.

use proc_macro2::{Group, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Expr, Ident, Lit, LitStr, Meta, Token};

use crate::expression::ungrouped;
use crate::mistakes::{Mistakes, advice};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Struct,
    Enum,
    Variant,
    Field,
    /// The one field of a newtype.
    Wrapped,
    /// A field of a longer tuple.
    Position,
}

impl Place {
    fn noun(self) -> &'static str {
        match self {
            Self::Struct => "a struct",
            Self::Enum => "an enum",
            Self::Variant => "a variant",
            Self::Field => "a named field",
            Self::Wrapped | Self::Position => "a tuple's field",
        }
    }
}

struct Known {
    name: &'static str,
    places: &'static [Place],
    usage: &'static str,
}

const KNOWN: &[Known] = {
    use Place::{Enum, Field, Position, Struct, Variant, Wrapped};
    const fn known(name: &'static str, places: &'static [Place], usage: &'static str) -> Known {
        Known {
            name,
            places,
            usage,
        }
    }
    &[
        known(
            "restrict",
            &[Struct, Enum, Variant],
            r#"`restrict(a <= b)` or `restrict(a <= b, "why")`"#,
        ),
        known("validate", &[Struct, Enum], "`validate = function`"),
        known("finalize", &[Struct, Enum], "`finalize = function`"),
        known(
            "rename_all",
            &[Struct, Enum, Variant],
            r#"`rename_all = "kebab-case"`"#,
        ),
        known("no_serde", &[Struct, Enum], "`no_serde`, with no value"),
        known("crate", &[Struct, Enum], "`crate = path`"),
        known("tag", &[Enum], r#"`tag = "type"`"#),
        known("oneof", &[Enum], "`oneof`, with no value"),
        known("untagged", &[Enum], "`untagged`, with no value"),
        known(
            "default",
            &[Field, Variant, Wrapped, Position],
            "`default`, or on a field `default = value` or `default(field: value)`",
        ),
        known("range", &[Field, Wrapped, Position], "`range = 0.0..=1.0`"),
        known("rename", &[Field, Variant], r#"`rename = "key"`"#),
        known("alias", &[Field, Variant], r#"`alias = "key"`"#),
        known(
            "deprecated",
            &[Field],
            r#"`deprecated = "what to use instead"`"#,
        ),
        known("flatten", &[Field], "`flatten`, with no value"),
        known("extra", &[Field], "`extra`, with no value"),
        known("computed", &[Field], "`computed = a * b`"),
        known(
            "volatile",
            &[Field, Wrapped, Position],
            "`volatile`, with no value",
        ),
        known("env", &[Field, Wrapped], r#"`env = "NAME"`"#),
        known(
            "serde",
            &[Field, Wrapped, Position],
            "`serde`, with no value",
        ),
    ]
};

const REPEATABLE: [&str; 2] = ["restrict", "alias"];

pub struct Item {
    pub name: Ident,
    pub value: Argument,
    usage: &'static str,
}

pub enum Argument {
    Nothing,
    /// `name = expr`
    Expr(Box<Expr>),
    /// `name(...)`
    Group(Group),
}

impl Item {
    /// The error that this item is not written as it should be.
    pub fn misuse(&self) -> syn::Error {
        let message = format!("write this as {}", self.usage);
        match &self.value {
            Argument::Nothing => syn::Error::new_spanned(&self.name, message),
            Argument::Expr(expr) => syn::Error::new_spanned(expr, message),
            Argument::Group(group) => syn::Error::new_spanned(group, message),
        }
    }
}

/// The items on one type, variant or field.
pub struct Attributes<'a> {
    items: Vec<Item>,
    pub mistakes: &'a Mistakes,
}

impl<'a> Attributes<'a> {
    pub fn read(attributes: &[Attribute], place: Place, mistakes: &'a Mistakes) -> Self {
        let mut read = Self {
            items: Vec::new(),
            mistakes,
        };
        for attribute in attributes.iter().filter(|it| it.path().is_ident("config")) {
            let Meta::List(list) = &attribute.meta else {
                mistakes.add(&attribute.meta, "write this as `#[config(...)]`");
                continue;
            };
            mistakes
                .keep(list.parse_args_with(|input: ParseStream<'_>| read.read_list(input, place)));
        }
        read
    }

    fn read_list(&mut self, input: ParseStream<'_>, place: Place) -> syn::Result<()> {
        while !input.is_empty() {
            let attempt = input.fork();
            if let Some((name, value)) = self.mistakes.keep(read_item(&attempt)) {
                input.advance_to(&attempt);
                self.admit(name, value, place);
            }
            // After a malformed item, this goes on to the next.
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    }

    fn admit(&mut self, name: Ident, value: Argument, place: Place) {
        let Some(known) = KNOWN.iter().find(|known| name == known.name) else {
            let here = KNOWN.iter().filter(|known| known.places.contains(&place));
            let advice = advice(&name.to_string(), here.map(|known| known.name));
            return self
                .mistakes
                .add(&name, format!("unknown attribute `{name}`; {advice}"));
        };
        if !known.places.contains(&place) {
            let mut homes: Vec<_> = known.places.iter().map(|it| it.noun()).collect();
            homes.dedup();
            homes.retain(|home| *home != place.noun());
            let last = homes.pop().unwrap_or_default();
            let others = if homes.is_empty() {
                String::new()
            } else {
                homes.join(", ") + " or "
            };
            let message = format!(
                "`{name}` does not belong on {}; put it on {others}{last}",
                place.noun()
            );
            self.mistakes.add(&name, message);
        } else if self.find(known.name).is_some() && !REPEATABLE.contains(&known.name) {
            self.mistakes
                .add(&name, format!("`{name}` is given twice; remove one"));
        } else {
            let usage = known.usage;
            self.items.push(Item { name, value, usage });
        }
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.name == name)
    }

    pub fn find(&self, name: &'static str) -> Option<&Item> {
        self.all(name).next()
    }

    pub fn flag(&self, name: &'static str) -> Option<Ident> {
        let item = self.find(name)?;
        if !matches!(item.value, Argument::Nothing) {
            self.mistakes.push(item.misuse());
        }
        Some(item.name.clone())
    }

    pub fn expr(&self, name: &'static str) -> Option<Expr> {
        self.read_expr(self.find(name)?, |expr| Some(expr.clone()))
    }

    pub fn text(&self, name: &'static str) -> Option<LitStr> {
        self.texts(name).pop()
    }

    pub fn texts(&self, name: &'static str) -> Vec<LitStr> {
        let text = |expr: &Expr| match expr {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Str(text),
                ..
            }) if !text.value().is_empty() => Some(text.clone()),
            _ => None,
        };
        self.all(name)
            .filter_map(|item| self.read_expr(item, text))
            .collect()
    }

    /// What `read` makes of the item's expression. If nothing, the item is misused.
    pub fn read_expr<T>(&self, item: &Item, read: impl Fn(&Expr) -> Option<T>) -> Option<T> {
        let value = match &item.value {
            Argument::Expr(expr) => read(ungrouped(expr)),
            _ => None,
        };
        self.mistakes.keep(value.ok_or_else(|| item.misuse()))
    }

    /// Refuses each of `others` beside `name`.
    pub fn exclude(&self, name: &'static str, others: &[&'static str], reason: &str) {
        if self.find(name).is_none() {
            return;
        }
        for other in others.iter().filter_map(|other| self.find(other)) {
            let other = &other.name;
            self.mistakes.add(
                other,
                format!("`{other}` cannot go with `{name}`: {reason}"),
            );
        }
    }
}

fn read_item(input: ParseStream<'_>) -> syn::Result<(Ident, Argument)> {
    let name = Ident::parse_any(input)
        .map_err(|error| syn::Error::new(error.span(), "expected an attribute's name"))?;
    let value = if let Some(equals) = input.parse::<Option<Token![=]>>()? {
        if input.is_empty() || input.peek(Token![,]) {
            return Err(syn::Error::new_spanned(
                equals,
                "expected a value after `=`",
            ));
        }
        Argument::Expr(input.parse()?)
    } else if input.peek(syn::token::Paren) {
        Argument::Group(input.parse()?)
    } else {
        Argument::Nothing
    };
    if input.is_empty() || input.peek(Token![,]) {
        Ok((name, value))
    } else {
        Err(input.error("expected `,` between attributes"))
    }
}

/// The text of the doc comments.
pub fn doc(attributes: &[Attribute]) -> String {
    let docs = attributes.iter().filter(|it| it.path().is_ident("doc"));
    let lines = docs.filter_map(
        |it| match ungrouped(&it.meta.require_name_value().ok()?.value) {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Str(line),
                ..
            }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
    );
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
