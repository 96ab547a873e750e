//! Reads the fields and rules of a struct or a variant.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Fields, Ident, LitChar, LitStr, Member, Token};

use super::attributes::{Argument, Attributes, Place, doc};
use super::case::Case;
use super::evolution;
use crate::expression::Formula;
use crate::mistakes::Mistakes;
use crate::model::{Change, Fallback, Field, Form, Keys, Record, Role, Rule, SerdeField};
use crate::syntax::{name, parse_path, string_literal};

pub fn read<'a>(
    ident: &'a Ident,
    constructor: TokenStream,
    doc: String,
    fields: &'a Fields,
    attributes: &Attributes<'_>,
) -> Record<'a> {
    let (form, place) = match fields {
        Fields::Unnamed(_) if fields.len() == 1 => (Form::Newtype, Place::Wrapped),
        Fields::Unnamed(_) if fields.len() > 1 => (Form::Tuple, Place::Position),
        _ => (Form::Named, Place::Field),
    };
    let members: Vec<_> = fields.members().collect();
    let case = Case::read(attributes);
    let mut read = Vec::new();
    for (index, syntax) in fields.iter().enumerate() {
        let attributes = Attributes::read(&syntax.attrs, place, attributes.mistakes);
        read.push(field(syntax, &members[index], &members, case, &attributes));
    }
    let ignore_unknown = attributes.flag("ignore_unknown");
    if let Some(word) = &ignore_unknown {
        if form != Form::Named {
            attributes.mistakes.add(
                word,
                "`ignore_unknown` needs named fields; put it on the type inside",
            );
        } else if read.iter().any(|it| matches!(it.role, Role::Extra(_))) {
            attributes.mistakes.add(
                word,
                "`ignore_unknown` cannot go with an `extra` field, which keeps the unknown keys",
            );
        }
    }
    Record {
        ignores_unknown: ignore_unknown.is_some(),
        ident,
        constructor,
        doc,
        form,
        fields: read,
        skipped: Vec::new(),
        unread: Vec::new(),
        defaulted: Vec::new(),
        rules: rules(attributes, &members),
        evolution: evolution::read(attributes, form),
    }
}

fn field<'a>(
    syntax: &'a syn::Field,
    member: &Member,
    members: &[Member],
    case: Option<Case>,
    attributes: &Attributes<'_>,
) -> Field<'a> {
    let of_one_key = [
        "rename",
        "alias",
        "range",
        "env",
        "deprecated",
        "computed",
        "added",
        "short",
        "positional",
        "verbatim",
        "with",
    ];
    let reason = "a flattened field has no key or value of its own";
    attributes.exclude("flatten", &of_one_key, reason);
    let reason = "only a `#[derive(Config)]` struct can be flattened";
    attributes.exclude("flatten", &["extra", "serde"], reason);
    attributes.exclude("extra", &of_one_key, "it has no key of its own");
    let reason = "it holds only the keys that no field has";
    attributes.exclude("extra", &["default"], reason);
    let reason = "a volatile field has no bearing on the result";
    attributes.exclude("volatile", &["input", "frozen"], reason);
    let reason = "nothing else can set a computed field";
    attributes.exclude(
        "computed",
        &[
            "default",
            "env",
            "deprecated",
            "added",
            "short",
            "positional",
        ],
        reason,
    );
    attributes.exclude("with", &["serde"], "the module reads and writes it");

    let mut role = Role::Ordinary;
    if let Some(expr) = attributes.expr("computed", |_| true) {
        let formula = Formula::new(expr.clone(), None, members, attributes.mistakes);
        role = Role::Computed(formula.into());
    }
    match (attributes.flag("flatten"), attributes.flag("extra")) {
        (Some(word), _) => role = Role::Flatten(word),
        (_, Some(word)) => role = Role::Extra(word),
        _ => {}
    }
    let has_limit =
        |expr: &Expr| matches!(expr, Expr::Range(it) if it.start.is_some() || it.end.is_some());
    let range = match attributes.expr("range", has_limit) {
        Some(Expr::Range(range)) => Some(range.clone()),
        _ => None,
    };
    Field {
        member: member.clone(),
        ty: &syntax.ty,
        doc: doc(&syntax.attrs),
        keys: keys(member, case, attributes),
        role,
        default: fallback(attributes),
        added: attributes.expr("added", |_| true).cloned(),
        range,
        deprecated: attributes.text("deprecated"),
        env: attributes.text("env"),
        volatile: attributes.flag("volatile").is_some(),
        input: attributes.flag("input").is_some(),
        frozen: attributes.flag("frozen").is_some(),
        verbatim: attributes.flag("verbatim").is_some(),
        positional: attributes.flag("positional"),
        short: attributes
            .expr("short", |expr| letter(expr).is_some())
            .and_then(letter),
        is_serde: attributes.flag("serde").is_some(),
        is_secret: false,
        serde: attributes
            .path("with")
            .map(|module| SerdeField::with(&module)),
        clap: None,
    }
}

fn letter(expr: &Expr) -> Option<LitChar> {
    syn::parse2::<LitChar>(expr.to_token_stream())
        .ok()
        .filter(|letter| letter.value().is_ascii_alphabetic())
}

pub fn keys(member: &Member, case: Option<Case>, attributes: &Attributes<'_>) -> Keys {
    let mut name = name(member);
    if let Some(case) = case {
        name = case.apply(&name);
    }
    let key = attributes.text("rename");
    let mut keys = attributes.texts("alias");
    keys.insert(0, key.unwrap_or_else(|| LitStr::new(&name, member.span())));
    keys
}

fn fallback(attributes: &Attributes<'_>) -> Fallback {
    let Some(item) = attributes.find("default") else {
        return Fallback::Inherited;
    };
    match &item.value {
        Argument::Nothing => Fallback::Standard,
        Argument::Expr(expr) => Fallback::Value((**expr).clone()),
        Argument::Group(group) => {
            let changes = changes.parse2(group.stream()).unwrap_or_else(|_| {
                attributes.mistakes.push(item.misuse());
                Vec::new()
            });
            Fallback::Changes(changes, group.span())
        }
    }
}

/// Reads `a: 1, b.c: 2`.
fn changes(input: ParseStream<'_>) -> syn::Result<Vec<Change>> {
    let mut changes = Vec::new();
    while !input.is_empty() {
        let path = parse_path(input)?;
        input.parse::<Token![:]>()?;
        let value = input.parse()?;
        changes.push(Change { path, value });
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(changes)
}

pub fn rules(attributes: &Attributes<'_>, members: &[Member]) -> Vec<Rule> {
    let mistakes = attributes.mistakes;
    let mut rules = Vec::new();
    for item in attributes.all("restrict") {
        let rule = match &item.value {
            Argument::Group(group) if !group.stream().is_empty() => rule(group, members, mistakes),
            _ => Err(item.misuse()),
        };
        match rule {
            Ok(rule) => rules.push(rule),
            Err(error) => mistakes.push(error),
        }
    }
    rules
}

fn rule(group: &Group, members: &[Member], mistakes: &Mistakes) -> syn::Result<Rule> {
    let refuse = |culprit: &dyn ToTokens, message| Err(syn::Error::new_spanned(culprit, message));
    let parts = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(group.stream());
    let parts = parts.map_err(|error| clarified(error, group))?;
    if parts.len() > 2 {
        let message = "`restrict` takes one rule and a reason; write one for each rule";
        return refuse(group, message);
    }
    let expr = &parts[0];
    if string_literal(expr).is_some() {
        let message = "write the rule without quotes, so that the compiler can check it";
        return refuse(expr, message);
    }
    // The group's own tokens still have the user's spacing; parsed ones have lost it.
    let written = group.stream().to_string();
    let mut text = Some(written.trim_end_matches([',', ' ', '\n']));
    let mut why = None;
    if let Some(second) = parts.get(1) {
        let Ok(reason) = syn::parse2::<LitStr>(second.to_token_stream()) else {
            let message =
                "expected the reason, in quotes; for another rule, write another `restrict`";
            return refuse(second, message);
        };
        text = text.and_then(|it| it.strip_suffix(&reason.token().to_string()));
        text = text.map(|it| it.trim_end_matches([',', ' ', '\n']));
        why = Some(reason);
    }
    let formula = Formula::new(expr.clone(), text, members, mistakes);
    Ok(Rule { formula, why })
}

/// Improves two of the parser's errors for the rule in `group`.
fn clarified(error: syn::Error, group: &Group) -> syn::Error {
    let message = error.to_string();
    if message.starts_with("unexpected end") {
        // At the end of the tokens, the parser has nothing of the user's to point at.
        syn::Error::new(group.span(), message)
    } else if message.ends_with("chained") {
        syn::Error::new(error.span(), format!("{message}; write `a < b && b < c`"))
    } else {
        error
    }
}
