//! Reads `moved`, `removed`, `version` and `migrate`.

use syn::parse::{ParseStream, Parser};
use syn::{Expr, ExprLit, Lit, LitStr, Token};

use super::attributes::{Argument, Attributes};
use crate::model::{Evolution, Fate, Form, OldKey};
use crate::syntax::parse_path;

const NAMES: [&str; 4] = ["moved", "removed", "version", "migrate"];

pub fn read(attributes: &Attributes<'_>, form: Form) -> Evolution {
    let mistakes = attributes.mistakes;
    if form != Form::Named {
        for item in NAMES.iter().filter_map(|name| attributes.find(name)) {
            mistakes.add(&item.name, &format!("`{}` needs named fields", item.name));
        }
        return Evolution::default();
    }
    let mut old_keys = Vec::<OldKey>::new();
    for item in attributes.all("moved").chain(attributes.all("removed")) {
        let parser = if item.name == "moved" { moved } else { removed };
        let old = match &item.value {
            Argument::Group(group) => parser.parse2(group.stream()).ok(),
            _ => None,
        };
        match old.filter(|it| !it.key.value().split('.').any(str::is_empty)) {
            Some(old) if old_keys.iter().any(|it| it.key.value() == old.key.value()) => {
                let message = format!("`{}` is an old key already; remove one", old.key.value());
                mistakes.add(&old.key, &message);
            }
            Some(old) => old_keys.push(old),
            None => mistakes.push(item.misuse()),
        }
    }
    if let (Some(item), None) = (attributes.find("migrate"), attributes.find("version")) {
        let message = "`migrate` needs the version that it leads to; add `version = 2`";
        mistakes.add(&item.name, message);
    }
    Evolution {
        old_keys,
        version: attributes
            .expr("version", |it| number(it).is_some())
            .and_then(number),
        migrate: attributes.function("migrate").map(Box::new),
    }
}

/// Reads `"old.key" => new.field`.
fn moved(input: ParseStream<'_>) -> syn::Result<OldKey> {
    let key: LitStr = input.parse()?;
    input.parse::<Token![=>]>()?;
    let fate = Fate::Moved(parse_path(input)?);
    input.parse::<Option<Token![,]>>()?;
    Ok(OldKey { key, fate })
}

/// Reads `"old.key", "the reason"`.
fn removed(input: ParseStream<'_>) -> syn::Result<OldKey> {
    let key = input.parse()?;
    input.parse::<Token![,]>()?;
    let fate = Fate::Removed(input.parse()?);
    input.parse::<Option<Token![,]>>()?;
    Ok(OldKey { key, fate })
}

fn number(expr: &Expr) -> Option<u32> {
    let Expr::Lit(ExprLit {
        lit: Lit::Int(digits),
        ..
    }) = expr
    else {
        return None;
    };
    digits.base10_parse().ok().filter(|&it| it > 0)
}
