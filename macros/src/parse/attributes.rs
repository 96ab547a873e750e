//! Splits `#[config(...)]` into items, and refuses those that do not belong.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Token};

use crate::mistakes::{Mistakes, advice};
use crate::syntax::{string_literal, ungrouped};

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

/// Each attribute's name, where it belongs, and how it is written.
#[rustfmt::skip]
const KNOWN: &[(&str, &[Place], &str)] = {
    use Place::{Enum, Field, Position, Struct, Variant, Wrapped};
    &[
        ("restrict", &[Struct, Enum, Variant], r#"`restrict(a <= b)` or `restrict(a <= b, "why")`"#),
        ("validate", &[Struct, Enum], "`validate = function`"),
        ("finalize", &[Struct, Enum], "`finalize = function`"),
        ("rename_all", &[Struct, Enum, Variant], r#"`rename_all = "kebab-case"`"#),
        ("moved", &[Struct, Variant], r#"`moved("old_key" => section.field)`"#),
        ("removed", &[Struct, Variant], r#"`removed("old_key", "why")`"#),
        ("version", &[Struct, Variant], "`version = 2`, counted from 1"),
        ("migrate", &[Struct, Variant], "`migrate = function`"),
        ("ignore_unknown", &[Struct, Enum, Variant], "`ignore_unknown`, with no value"),
        ("no_serde", &[Struct, Enum], "`no_serde`, with no value"),
        ("no_default", &[Struct, Enum], "`no_default`, with no value"),
        ("clap", &[Struct, Enum], "`clap`, with no value"),
        ("crate", &[Struct, Enum], "`crate = path`"),
        ("tag", &[Enum], r#"`tag = "type"`"#),
        ("oneof", &[Enum], "`oneof`, with no value"),
        ("untagged", &[Enum], "`untagged`, with no value"),
        ("external", &[Enum], "`external`, with no value"),
        ("default", &[Field, Variant, Wrapped, Position],
            "`default`, or on a field `default = value` or `default(field: value)`"),
        ("added", &[Field], "`added = value`, the value that earlier runs behaved as"),
        ("range", &[Field, Wrapped, Position], "`range = 0.0..=1.0`"),
        ("rename", &[Field, Variant], r#"`rename = "key"`"#),
        ("alias", &[Field, Variant], r#"`alias = "key"`"#),
        ("deprecated", &[Field], r#"`deprecated = "what to use instead"`"#),
        ("flatten", &[Field], "`flatten`, with no value"),
        ("extra", &[Field], "`extra`, with no value"),
        ("computed", &[Field], "`computed = a * b`"),
        ("volatile", &[Field, Wrapped, Position], "`volatile`, with no value"),
        ("input", &[Field, Wrapped, Position], "`input`, with no value"),
        ("frozen", &[Field, Wrapped, Position], "`frozen`, with no value"),
        ("env", &[Field, Wrapped], r#"`env = "NAME"`"#),
        ("serde", &[Struct, Enum, Field, Wrapped, Position], "`serde`, with no value"),
        ("with", &[Field, Wrapped, Position], "`with = module`, which has `serialize` and `deserialize`"),
        ("short", &[Field], "`short = 'n'`, with one letter"),
        ("positional", &[Field], "`positional`, with no value"),
        ("verbatim", &[Field, Wrapped, Position], "`verbatim`, with no value"),
    ]
};

const REPEATABLE: [&str; 4] = ["restrict", "alias", "moved", "removed"];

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
    /// What stands after `=`, or between the parentheses.
    pub fn tokens(&self) -> Option<TokenStream> {
        match &self.value {
            Argument::Nothing => None,
            Argument::Expr(expr) => Some(expr.to_token_stream()),
            Argument::Group(group) => Some(group.stream()),
        }
    }

    /// An error that shows how to write this item.
    pub fn misuse(&self) -> syn::Error {
        let culprit: &dyn ToTokens = match &self.value {
            Argument::Nothing => &self.name,
            Argument::Expr(expr) => expr,
            Argument::Group(group) => group,
        };
        syn::Error::new_spanned(culprit, format!("write this as {}", self.usage))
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
            let read_list = |input: ParseStream<'_>| read.read_list(input, place);
            mistakes.keep(list.parse_args_with(read_list));
        }
        read
    }

    /// The items of another derive's attributes. That derive reports any that is malformed.
    pub fn of_others(attributes: &[Attribute], names: &[&str], mistakes: &'a Mistakes) -> Self {
        let mut items = Vec::new();
        for attribute in attributes
            .iter()
            .filter(|attribute| names.iter().any(|name| attribute.path().is_ident(name)))
        {
            let list = attribute.parse_args_with(|input: ParseStream<'_>| {
                input.parse_terminated(read_item, Token![,])
            });
            items.extend(list.into_iter().flatten().map(|(name, value)| Item {
                name,
                value,
                usage: "",
            }));
        }
        Self { items, mistakes }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.find(name).is_some()
    }

    /// The module or the crate of `name = path`, which may be in quotes.
    pub fn path(&self, name: &'static str) -> Option<syn::Path> {
        fn path(expr: &Expr) -> Option<syn::Path> {
            match expr {
                Expr::Path(path) => Some(path.path.clone()),
                _ => string_literal(expr)?.parse().ok(),
            }
        }
        path(self.expr(name, |expr| path(expr).is_some())?)
    }

    fn read_list(&mut self, input: ParseStream<'_>, place: Place) -> syn::Result<()> {
        while !input.is_empty() {
            let attempt = input.fork();
            if let Some((name, value)) = self.mistakes.keep(read_item(&attempt)) {
                input.advance_to(&attempt);
                self.admit(name, value, place);
            }
            // Skip past the next comma, so that a malformed item does not hide later ones.
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<TokenTree>()?;
            }
        }
        Ok(())
    }

    fn admit(&mut self, name: Ident, value: Argument, place: Place) {
        let Some(&(known, places, usage)) = KNOWN.iter().find(|known| name == known.0) else {
            let mut allowed = Vec::new();
            for (known, places, _) in KNOWN {
                if places.contains(&place) {
                    allowed.push(*known);
                }
            }
            let advice = advice(&name.to_string(), &allowed);
            let message = format!("unknown attribute `{name}`; {advice}");
            return self.mistakes.add(&name, &message);
        };
        if !places.contains(&place) {
            let here = place.noun();
            let mut homes = Vec::new();
            for home in places {
                if home.noun() != here && !homes.contains(&home.noun()) {
                    homes.push(home.noun());
                }
            }
            let last = homes.pop().unwrap_or_default();
            let or = if homes.is_empty() { "" } else { " or " };
            let others = homes.join(", ");
            let message =
                format!("`{name}` does not belong on {here}; put it on {others}{or}{last}");
            self.mistakes.add(&name, &message);
        } else if self.find(known).is_some() && !REPEATABLE.contains(&known) {
            let message = format!("`{name}` is given twice; remove one");
            self.mistakes.add(&name, &message);
        } else {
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

    /// The expression of `name = expr`. It is a mistake unless `is_right` accepts it.
    pub fn expr(&self, name: &'static str, is_right: fn(&Expr) -> bool) -> Option<&Expr> {
        self.expr_of(self.find(name)?, is_right)
    }

    pub fn function(&self, name: &'static str) -> Option<Expr> {
        self.expr(name, |expr| !matches!(expr, Expr::Lit(_)))
            .cloned()
    }

    pub fn text(&self, name: &'static str) -> Option<LitStr> {
        self.texts(name).pop()
    }

    pub fn texts(&self, name: &'static str) -> Vec<LitStr> {
        let mut texts = Vec::new();
        for item in self.all(name) {
            let is_text =
                |expr: &Expr| string_literal(expr).is_some_and(|it| !it.value().is_empty());
            if let Some(text) = self.expr_of(item, is_text).and_then(string_literal) {
                texts.push(text.clone());
            }
        }
        texts
    }

    fn expr_of<'i>(&self, item: &'i Item, is_right: fn(&Expr) -> bool) -> Option<&'i Expr> {
        if let Argument::Expr(expr) = &item.value
            && is_right(ungrouped(expr))
        {
            return Some(ungrouped(expr));
        }
        self.mistakes.push(item.misuse());
        None
    }

    /// Refuses each of `others` beside `name`.
    pub fn exclude(&self, name: &'static str, others: &[&'static str], reason: &str) {
        for other in others {
            if let (Some(_), Some(item)) = (self.find(name), self.find(other)) {
                let message = format!("`{other}` cannot go with `{name}`: {reason}");
                self.mistakes.add(&item.name, &message);
            }
        }
    }
}

fn read_item(input: ParseStream<'_>) -> syn::Result<(Ident, Argument)> {
    let name = Ident::parse_any(input)
        .map_err(|error| syn::Error::new(error.span(), "expected an attribute's name"))?;
    let value = if let Some(equals) = input.parse::<Option<Token![=]>>()? {
        if input.is_empty() || input.peek(Token![,]) {
            let message = "expected a value after `=`";
            return Err(syn::Error::new_spanned(equals, message));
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
    let mut text = String::new();
    for attribute in attributes {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("doc")
            && let Some(line) = string_literal(&pair.value)
        {
            text += line.value().trim();
            text.push('\n');
        }
    }
    text.trim().to_owned()
}
