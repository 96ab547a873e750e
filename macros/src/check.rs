//! Finds the mistakes that involve more than one attribute. Each kind has its own function.

use std::cmp::Ordering;

use quote::quote;
use syn::{Expr, ExprRange, RangeLimits, Type};

use crate::expression::{Literal, items};
use crate::mistakes::Mistakes;
use crate::model::{
    Body, Change, Container, Enum, EnumLayout, Fallback, Field, Keys, Record, Role,
};
use crate::syntax::{inside, name, names, spelled_name};

pub fn container(container: &Container<'_>, mistakes: &Mistakes) {
    for record in container.records() {
        let mut taken = Vec::new();
        for field in &record.fields {
            if field.has_key() {
                shared_keys(&field.name(), &field.keys, &mut taken, mistakes);
            }
        }
        if record.evolution.version.is_some() {
            keys_like_the_version(record, mistakes);
        }
        several_extras(record, mistakes);
        shared_shorts(record, mistakes);
        positional_order(record, mistakes);
        computed_order(record, mistakes);
        for field in &record.fields {
            if let Some(range) = &field.range {
                empty_range(range, field.ty, mistakes);
                // `finalize` may still bring a default into range.
                if let (Fallback::Value(default), None) = (&field.default, &container.finalize) {
                    items_out_of_range("this default", default, range, mistakes);
                }
                if let Some(added) = &field.added {
                    items_out_of_range("`added`", added, range, mistakes);
                }
            }
            if let Fallback::Changes(changes, _) = &field.default {
                repeated_fields(changes, mistakes);
            }
        }
    }
    if let Body::Enum(enumeration) = &container.body {
        let mut taken = Vec::new();
        for variant in &enumeration.variants {
            let owner = variant.record.ident.to_string();
            shared_keys(&owner, &variant.keys, &mut taken, mistakes);
        }
        several_defaults(enumeration, mistakes);
        keys_like_the_tag(enumeration, mistakes);
    }
}

/// `taken` holds each key so far, with the name of the field or variant that has it.
fn shared_keys(owner: &str, keys: &Keys, taken: &mut Vec<(String, String)>, mistakes: &Mistakes) {
    for token in keys {
        let key = token.value();
        if let Some((_, first)) = taken.iter().rfind(|(other, _)| *other == key) {
            let message = if first == owner {
                format!("`{owner}` has the key `{key}` already")
            } else {
                format!("`{first}` and `{owner}` both have the key `{key}`; rename one")
            };
            mistakes.add(token, &message);
        }
        taken.push((key, owner.to_owned()));
    }
}

fn keys_like_the_version(record: &Record<'_>, mistakes: &Mistakes) {
    for key in record.fields.iter().flat_map(|it| &it.keys) {
        if key.value() == "_version_" {
            mistakes.add(
                key,
                "the key `_version_` holds the struct's version; rename this",
            );
        }
    }
}

fn several_extras(record: &Record<'_>, mistakes: &Mistakes) {
    let mut first = None;
    for field in &record.fields {
        match (&field.role, &first) {
            (Role::Extra(_), None) => first = Some(field.name()),
            (Role::Extra(word), Some(first)) => {
                let advice = "only one field can be `extra`";
                let message = format!("`{first}` keeps the unknown keys already; {advice}");
                mistakes.add(word, &message);
            }
            _ => {}
        }
    }
}

fn shared_shorts(record: &Record<'_>, mistakes: &Mistakes) {
    for (position, field) in record.fields.iter().enumerate() {
        let Some(short) = &field.short else { continue };
        let has_it = |other: &&Field<'_>| {
            other
                .short
                .as_ref()
                .is_some_and(|other| other.value() == short.value())
        };
        if let Some(first) = record.fields[..position].iter().find(has_it) {
            mistakes.add(
                short,
                &format!(
                    "`{}` has `-{}` already; choose another letter",
                    first.name(),
                    short.value()
                ),
            );
        }
    }
}

fn positional_order(record: &Record<'_>, mistakes: &Mistakes) {
    let mut list = None;
    for field in &record.fields {
        let Some(word) = &field.positional else {
            continue;
        };
        if let Some(list) = &list {
            mistakes.add(
                word,
                &format!(
                    "`{list}` takes all the remaining values; declare it after `{}`",
                    field.name()
                ),
            );
        } else if inside(field.ty, "Vec").is_some() {
            list = Some(field.name());
        }
    }
}

fn computed_order(record: &Record<'_>, mistakes: &Mistakes) {
    for (position, field) in record.fields.iter().enumerate() {
        let Role::Computed(formula) = &field.role else {
            continue;
        };
        let own = field.name();
        for path in &formula.operands {
            let Some(read) = path.first() else { continue };
            let other = name(read);
            let mut later = record.fields[position..].iter();
            if own == other {
                mistakes.add(read, &format!("`{own}` cannot be computed from itself"));
            } else if later.any(|it| it.name() == other && matches!(it.role, Role::Computed(_))) {
                let message =
                    format!("`{other}` is computed after `{own}`; declare it before `{own}`");
                mistakes.add(read, &message);
            }
        }
    }
}

/// Checks the literals in a list. The `const fn` checks do not look inside lists.
fn items_out_of_range(subject: &str, list: &Expr, range: &ExprRange, mistakes: &Mistakes) {
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    for item in &items(list).unwrap_or_default() {
        let order =
            |limit: &Option<Box<Expr>>| Literal::of(item).compare(&Literal::of(limit.as_ref()?));
        let is_past_end =
            order(&range.end).is_some_and(|it| it.is_gt() || (it.is_eq() && !is_closed));
        if is_past_end || order(&range.start) == Some(Ordering::Less) {
            let range = quote!(#range).to_string().replace(' ', "");
            let message = format!("{subject} breaks the range `{range}`; change one of them");
            mistakes.add(item, &message);
        }
    }
}

fn empty_range(range: &ExprRange, ty: &Type, mistakes: &Mistakes) {
    let Some(end) = &range.end else { return };
    let start = match (&range.start, spelled_name(ty).as_deref()) {
        (Some(start), _) => Literal::of(start),
        (None, Some("u8" | "u16" | "u32" | "u64" | "u128" | "usize")) => {
            Literal::Integer(0, String::new())
        }
        _ => return,
    };
    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
    let advice = match start.compare(&Literal::of(end)) {
        Some(Ordering::Greater) => "put the lower bound first",
        Some(Ordering::Equal) if !is_closed => "`..` leaves its end out, and `..=` includes it",
        _ => return,
    };
    let message = format!("this range is empty, so no value could be valid; {advice}");
    mistakes.add(range, &message);
}

/// Refuses a field that is given twice, or both whole and in part.
pub fn repeated_fields(changes: &[Change], mistakes: &Mistakes) {
    for (position, Change { path, .. }) in changes.iter().enumerate() {
        for other in &changes[..position] {
            let length = path.len().min(other.path.len());
            let shared = names(&path[..length]);
            if shared == names(&other.path[..length]) {
                let message = format!("`{}` is set twice; remove one", shared.join("."));
                mistakes.add(&quote!(#(#path).*), &message);
                break;
            }
        }
    }
}

fn several_defaults(enumeration: &Enum<'_>, mistakes: &Mistakes) {
    let Some(index) = enumeration.default() else {
        return;
    };
    let first = enumeration.variants[index].record.ident;
    for variant in &enumeration.variants[index + 1..] {
        if let Some(word) = &variant.default {
            let message = format!("`{first}` is the default already; only one variant can be");
            mistakes.add(word, &message);
        }
    }
}

fn keys_like_the_tag(enumeration: &Enum<'_>, mistakes: &Mistakes) {
    let tag = &enumeration.tag;
    let advice = r#"rename this, or choose another `#[config(tag = "...")]` for the enum"#;
    let check = |keys: &Keys| {
        for key in keys {
            if key.value() == *tag {
                mistakes.add(key, &format!("the key `{tag}` names the variant; {advice}"));
            }
        }
    };
    for variant in &enumeration.variants {
        if enumeration.layout == EnumLayout::OneOf {
            check(&variant.keys);
        }
        for field in &variant.record.fields {
            if enumeration.layout == EnumLayout::Tagged && field.has_key() {
                check(&field.keys);
            }
        }
    }
}
