//! Reads the fields and rules of a struct or a variant.

use proc_macro2::{Group, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Fields, Ident, LitStr, Member, Token};

use super::attributes::{Argument, Attributes, Place, doc};
use super::case::Case;
use crate::expression::{Formula, Literal};
use crate::mistakes::Mistakes;
use crate::model::{Change, Fallback, Field, Form, Keys, Record, Role, Rule, name};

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
    let read_field = |(syntax, member): (&'a syn::Field, &Member)| {
        let attributes = Attributes::read(&syntax.attrs, place, attributes.mistakes);
        field(syntax, member, &members, case, &attributes)
    };
    Record {
        ident,
        constructor,
        doc,
        form,
        fields: fields.iter().zip(&members).map(read_field).collect(),
        rules: rules(attributes, &members),
    }
}

fn field<'a>(
    syntax: &'a syn::Field,
    member: &Member,
    members: &[Member],
    case: Option<Case>,
    attributes: &Attributes<'_>,
) -> Field<'a> {
    let of_one_key = ["rename", "alias", "range", "env", "deprecated", "computed"];
    attributes.exclude(
        "flatten",
        &of_one_key,
        "a flattened field has no key or value of its own",
    );
    attributes.exclude(
        "flatten",
        &["extra", "serde"],
        "only a `#[derive(Config)]` struct can be flattened",
    );
    attributes.exclude("extra", &of_one_key, "it has no key of its own");
    attributes.exclude(
        "extra",
        &["default"],
        "it holds only the keys that no field has",
    );
    attributes.exclude(
        "computed",
        &["default", "env", "deprecated"],
        "nothing else can set a computed field",
    );

    let computed = attributes
        .expr("computed")
        .map(|expr| Formula::new(expr, None, members, attributes.mistakes));
    let role = match (
        attributes.flag("flatten"),
        attributes.flag("extra"),
        computed,
    ) {
        (Some(word), ..) => Role::Flatten(word),
        (_, Some(word), _) => Role::Extra(word),
        (.., Some(formula)) => Role::Computed(formula.into()),
        _ => Role::Ordinary,
    };
    let range = attributes.find("range").and_then(|item| {
        attributes.read_expr(item, |expr| match expr {
            Expr::Range(range) if range.start.is_some() || range.end.is_some() => {
                Some(range.clone())
            }
            _ => None,
        })
    });
    Field {
        member: member.clone(),
        ty: &syntax.ty,
        doc: doc(&syntax.attrs),
        keys: keys(member, case, attributes),
        role,
        default: fallback(attributes),
        range,
        deprecated: attributes.text("deprecated"),
        env: attributes.text("env"),
        volatile: attributes.flag("volatile").is_some(),
        is_serde: attributes.flag("serde").is_some(),
    }
}

pub fn keys(member: &Member, case: Option<Case>, attributes: &Attributes<'_>) -> Keys {
    let name = name(member);
    let natural = case.map_or_else(|| name.clone(), |case| case.apply(&name));
    Keys {
        key: attributes
            .text("rename")
            .unwrap_or_else(|| LitStr::new(&natural, member.span())),
        aliases: attributes.texts("alias"),
    }
}

fn fallback(attributes: &Attributes<'_>) -> Fallback {
    let Some(item) = attributes.find("default") else {
        return Fallback::Inherited;
    };
    match &item.value {
        Argument::Nothing => Fallback::Standard,
        Argument::Expr(expr) => Fallback::Value((**expr).clone()),
        Argument::Group(group) => {
            let list = |input: ParseStream<'_>| input.parse_terminated(change, Token![,]);
            let changes = list.parse2(group.stream()).map_err(|_| item.misuse());
            let changes = attributes.mistakes.keep(changes).into_iter().flatten();
            Fallback::Changes(changes.collect(), group.span())
        }
    }
}

fn change(input: ParseStream<'_>) -> syn::Result<Change> {
    let path = Punctuated::<Member, Token![.]>::parse_separated_nonempty(input)?;
    input.parse::<Token![:]>()?;
    Ok(Change {
        path: path.into_iter().collect(),
        value: input.parse()?,
    })
}

pub fn rules(attributes: &Attributes<'_>, members: &[Member]) -> Vec<Rule> {
    let mistakes = attributes.mistakes;
    let parsed = attributes.all("restrict").map(|item| match &item.value {
        Argument::Group(group) if !group.stream().is_empty() => rule(group, members, mistakes),
        _ => Err(item.misuse()),
    });
    parsed.filter_map(|rule| mistakes.keep(rule)).collect()
}

fn rule(group: &Group, members: &[Member], mistakes: &Mistakes) -> syn::Result<Rule> {
    let parts = Punctuated::<Expr, Token![,]>::parse_terminated
        .parse2(group.stream())
        .map_err(|error| {
            // At the end of the tokens, the parser has nothing of the user's to point at.
            match error.to_string() {
                cut_short if cut_short.starts_with("unexpected end") => {
                    syn::Error::new(group.span(), cut_short)
                }
                chained if chained.ends_with("chained") => {
                    syn::Error::new(error.span(), format!("{chained}; write `a < b && b < c`"))
                }
                _ => error,
            }
        })?;
    let mut parts = parts.into_iter();
    let (Some(expr), why, None) = (parts.next(), parts.next(), parts.next()) else {
        return Err(syn::Error::new_spanned(
            group,
            "`restrict` takes one rule and a reason; write one for each rule",
        ));
    };
    if matches!(Literal::of(&expr), Literal::Text(_)) {
        return Err(syn::Error::new_spanned(
            expr,
            "write the rule without quotes, so that the compiler can check it",
        ));
    }
    let why = why.map(|why| {
        let message = "expected the reason, in quotes; for another rule, write another `restrict`";
        syn::parse2::<LitStr>(why.to_token_stream())
            .map_err(|_| syn::Error::new_spanned(why, message))
    });
    let why = why.transpose()?;
    // The group's own tokens still have the user's spacing; parsed ones have lost it.
    let written = group.stream().to_string();
    let written = written.trim_end_matches([',', ' ', '\n']);
    let reason = why
        .as_ref()
        .map(|why| why.token().to_string())
        .unwrap_or_default();
    let text = written
        .strip_suffix(&reason)
        .map(|it| it.trim_end_matches([',', ' ', '\n']));
    let formula = Formula::new(expr, text, members, mistakes);
    Ok(Rule { formula, why })
}
