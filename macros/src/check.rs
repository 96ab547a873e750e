//! The mistakes that lie between attributes, each found by a function of its own.

use std::collections::HashMap;

use quote::quote;
use syn::{Expr, ExprRange, Member, RangeLimits, Type};

use crate::expression::{Literal, items};
use crate::mistakes::Mistakes;
use crate::model::{
    Body, Change, Container, Enum, Fallback, Keys, Layout, Record, Role, name, spelled_name,
};

pub fn container(container: &Container<'_>, mistakes: &Mistakes) {
    for record in container.records() {
        let keyed = record.fields.iter().filter(|field| field.has_key());
        shared_keys(keyed.map(|it| (it.name(), &it.keys)), mistakes);
        several_extras(record, mistakes);
        computed_order(record, mistakes);
        for field in &record.fields {
            if let Some(range) = &field.range {
                empty_range(range, field.ty, mistakes);
                // `finalize` may yet mend a default.
                if let (Fallback::Value(default), None) = (&field.default, &container.finalize) {
                    items_out_of_range(default, range, mistakes);
                }
            }
            if let Fallback::Changes(changes, _) = &field.default {
                repeated_fields(changes, mistakes);
            }
        }
    }
    if let Body::Enum(enumeration) = &container.body {
        let variants = enumeration.variants.iter();
        shared_keys(
            variants.map(|it| (it.record.ident.to_string(), &it.keys)),
            mistakes,
        );
        several_defaults(enumeration, mistakes);
        keys_like_the_tag(enumeration, mistakes);
    }
}

fn shared_keys<'a>(owners: impl Iterator<Item = (String, &'a Keys)>, mistakes: &Mistakes) {
    let mut taken = HashMap::new();
    for (owner, keys) in owners {
        for key in keys.all() {
            match taken.insert(key.value(), owner.clone()) {
                Some(first) if first == owner => mistakes.add(
                    key,
                    format!("`{owner}` has the key `{}` already", key.value()),
                ),
                Some(first) => {
                    let message = format!(
                        "`{first}` and `{owner}` both have the key `{}`; rename one",
                        key.value()
                    );
                    mistakes.add(key, message);
                }
                None => {}
            }
        }
    }
}

fn several_extras(record: &Record<'_>, mistakes: &Mistakes) {
    let mut extras = record.fields.iter().filter_map(|field| match &field.role {
        Role::Extra(word) => Some((field.name(), word)),
        _ => None,
    });
    let Some((first, _)) = extras.next() else {
        return;
    };
    for (_, word) in extras {
        mistakes.add(
            word,
            format!("`{first}` keeps the unknown keys already; only one field can be `extra`"),
        );
    }
}

fn computed_order(record: &Record<'_>, mistakes: &Mistakes) {
    for (position, field) in record.fields.iter().enumerate() {
        let Role::Computed(formula) = &field.role else {
            continue;
        };
        let later = record.fields[position..]
            .iter()
            .filter(|it| matches!(it.role, Role::Computed(_)));
        let later: Vec<_> = later.map(|it| it.name()).collect();
        for read in formula.operands.iter().filter_map(|path| path.first()) {
            let (own, other) = (field.name(), name(read));
            if own == other {
                mistakes.add(read, format!("`{own}` cannot be computed from itself"));
            } else if later.contains(&other) {
                mistakes.add(
                    read,
                    format!("`{other}` is computed after `{own}`; declare it before `{own}`"),
                );
            }
        }
    }
}

/// A constant cannot see a list's type of item, so its literals are judged here.
fn items_out_of_range(default: &Expr, range: &ExprRange, mistakes: &Mistakes) {
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    for item in items(default).unwrap_or_default() {
        let order =
            |limit: &Option<Box<Expr>>| Literal::of(&item).compare(&Literal::of(limit.as_ref()?));
        let is_past_end =
            order(&range.end).is_some_and(|it| it.is_gt() || (it.is_eq() && !is_closed));
        if is_past_end || order(&range.start).is_some_and(|it| it.is_lt()) {
            let range = quote!(#range).to_string().replace(' ', "");
            mistakes.add(
                &item,
                format!("this default breaks the range `{range}`; change one of them"),
            );
        }
    }
}

fn empty_range(range: &ExprRange, ty: &Type, mistakes: &Mistakes) {
    let is_unsigned = spelled_name(ty)
        .is_some_and(|it| ["u8", "u16", "u32", "u64", "u128", "usize"].contains(&&*it));
    let start = range
        .start
        .as_deref()
        .map(Literal::of)
        .or(is_unsigned.then(|| Literal::Integer(0, String::new())));
    let (Some(start), Some(end)) = (start, &range.end) else {
        return;
    };
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    let advice = match start.compare(&Literal::of(end)) {
        Some(order) if order.is_gt() => "put the lower bound first",
        Some(order) if order.is_eq() && !is_closed => {
            "`..` leaves its end out, and `..=` includes it"
        }
        _ => return,
    };
    mistakes.add(
        range,
        format!("this range is empty, so no value could be valid; {advice}"),
    );
}

/// Refuses a field that is given twice, or both whole and in part.
pub fn repeated_fields(changes: &[Change], mistakes: &Mistakes) {
    let dotted = |path: &[Member]| path.iter().map(name).collect::<Vec<_>>().join(".");
    for (position, Change { path, .. }) in changes.iter().enumerate() {
        let overlaps = |other: &&Change| {
            path.iter()
                .zip(&other.path)
                .all(|(a, b)| name(a) == name(b))
        };
        if let Some(other) = changes[..position].iter().find(overlaps) {
            let shorter = dotted(&path[..path.len().min(other.path.len())]);
            mistakes.add(
                quote!(#(#path).*),
                format!("`{shorter}` is set twice; remove one"),
            );
        }
    }
}

fn several_defaults(enumeration: &Enum<'_>, mistakes: &Mistakes) {
    let variants = enumeration.variants.iter();
    let mut defaults = variants.filter_map(|it| Some((it.record.ident, it.default.as_ref()?)));
    let Some((first, _)) = defaults.next() else {
        return;
    };
    for (_, word) in defaults {
        mistakes.add(
            word,
            format!("`{first}` is the default already; only one variant can be"),
        );
    }
}

fn keys_like_the_tag(enumeration: &Enum<'_>, mistakes: &Mistakes) {
    let tag = &enumeration.tag;
    for variant in &enumeration.variants {
        let fields = variant.record.fields.iter().filter(|field| field.has_key());
        let beside_tag: Vec<_> = match enumeration.layout {
            Layout::Tagged => fields.flat_map(|field| field.keys.all()).collect(),
            Layout::OneOf => variant.keys.all().collect(),
            Layout::Names | Layout::Untagged => continue,
        };
        for key in beside_tag.into_iter().filter(|key| key.value() == *tag) {
            let advice = r#"rename this, or choose another `#[config(tag = "...")]` for the enum"#;
            mistakes.add(key, format!("the key `{tag}` names the variant; {advice}"));
        }
    }
}
