//! Decoding enums: finding the variant that a value has.

use super::input::gather;
use super::record::{Constructor, decode_record};
use super::{Coercion, Input};
use crate::merge::{History, Merger};
use crate::rules::Inspection;
use crate::value::NOT_GIVEN;
use crate::{
    Enum, Error, ErrorExt, InputExt, Problem, ProblemExt, ProblemKind, Record, Result, Schema,
    Value, ValueExt, Variant, suggest,
};

pub(super) fn decode(
    input: Input<'_>,
    enumeration: &'static Enum,
    constructor: &mut dyn Constructor,
) -> Result<()> {
    if !enumeration.names_its_variant() {
        return decode_untagged(input, enumeration, constructor);
    }
    if let Some(tag) = enumeration
        .written_tag()
        .filter(|tag| input.value.is_map() && input.value.child(tag).is_none())
    {
        let help = format!("set it to {}", suggest::choices(&enumeration.keys()));
        return Err(input
            .entry(tag, &NOT_GIVEN)
            .missing(&Schema::Opaque)
            .with_help(help)
            .into());
    }
    let name = enumeration.name_in(input.value);
    let name = name.spelling();
    let Some(chosen) = name.and_then(|name| enumeration.find(name)) else {
        let help = suggest::did_you_mean(name.unwrap_or_default(), &enumeration.keys());
        let problem = input.must_be(suggest::choices(&enumeration.keys()));
        return Err(problem.maybe_help(help).into());
    };
    let mut problems = Vec::new();
    if enumeration.keeps_other_variants() && !input.uses_placeholders {
        for (index, other) in enumeration.variants.iter().enumerate() {
            if index != chosen {
                problems.append(&mut check_unchosen(input, other, index, constructor));
            }
        }
    }
    let variant = &enumeration.variants[chosen];
    let without_tag;
    let contents = match enumeration.contents_key(variant) {
        Some(key) => input.entry(key, &input.value[key]),
        // An `extra` field would take the tag for one of its keys.
        None if variant
            .section()
            .is_none_or(|section| section.extra().is_some()) =>
        {
            without_tag = enumeration.contents(variant, input.value);
            input.with(&without_tag)
        }
        None => input,
    };
    let decoded = decode_record(contents, variant.record(), chosen, constructor);
    gather(decoded, &mut problems);
    Error::check(problems)
}

/// Checks the values written for a variant that is not chosen. It may lack required ones.
fn check_unchosen(
    input: Input<'_>,
    variant: &'static Variant,
    index: usize,
    constructor: &mut dyn Constructor,
) -> Vec<Problem> {
    let Some(contents) = input.value.child(variant.key) else {
        return Vec::new();
    };
    let contents = input.entry(variant.key, contents);
    let mut problems = match decode_record(contents, variant.record(), index, constructor) {
        Ok(sibling) => {
            let inspection = Inspection::of(input.value, &input.trail, Vec::new());
            inspection.run(sibling, &input.trail);
            inspection.into_problems()
        }
        Err(error) => error.into_problems(),
    };
    problems.retain(|problem| {
        let is_written = problem.origin().is_some_and(|origin| !origin.is_default());
        let is_inside = problem.path().0.len() > input.trail.depth();
        problem.kind() != ProblemKind::Missing && is_written && is_inside
    });
    problems
}

fn decode_untagged(
    mut input: Input<'_>,
    enumeration: &'static Enum,
    constructor: &mut dyn Constructor,
) -> Result<()> {
    if input.value.is_secret() && enumeration.holds_secret() {
        input.value = input.value.revealed();
    }
    // A name is more specific than any text, so variants without fields come first.
    let named = enumeration.named_by(input.value);
    if let Some(index) = named.filter(|&index| enumeration.variants[index].is_unit()) {
        return decode_record(input, &Record::EMPTY, index, constructor).map(drop);
    }
    // Nested values are tried with one coercion only. Trying each at every depth would take exponential time.
    let is_scalar = |value: &Value| value.as_list().is_none() && !value.is_map();
    let is_flat = !input.value.is_map() && input.value.items().iter().all(is_scalar);
    let mut reasons = Vec::new();
    for &coercion in &[Coercion::None, Coercion::IntegerToFloat, Coercion::Any] {
        if coercion != input.coercion && !(is_flat && coercion < input.coercion) {
            continue;
        }
        reasons.clear();
        let mut attempt = input;
        (attempt.coercion, attempt.uses_placeholders) = (coercion, false);
        for (index, variant) in enumeration.variants.iter().enumerate() {
            match try_variant(attempt, variant, index, constructor) {
                Ok(()) => return Ok(()),
                Err(reason) => reasons.push(format!("as `{}`: {reason}", variant.key)),
            }
        }
    }
    let problem = input.refuse(format!("matches no variant of `{}`", enumeration.name));
    Err(reasons.into_iter().fold(problem, Problem::note).into())
}

/// Decodes `input` as one variant, or says why it is not that one.
fn try_variant(
    input: Input<'_>,
    variant: &'static Variant,
    index: usize,
    constructor: &mut dyn Constructor,
) -> Result<(), String> {
    if variant.is_unit() {
        return Err(format!("it must be the word `{}`", variant.key));
    }
    let context = input.context.trial();
    let mut merger = Merger::new(&context);
    let history = History::whole(input.value.clone());
    let merged = merger.merge(&variant.contents, history, &input.trail);
    let mut contents = input.with(&merged);
    contents.context = &context;
    let decoded = Error::check(merger.problems)
        .and_then(|()| decode_record(contents, variant.record(), index, constructor));
    if let Err(error) = decoded {
        let error = input.with_reasons(error);
        let first = error.problems().first();
        return Err(first.map(Problem::summary).unwrap_or_default());
    }
    let mut warnings = input.context.warnings.borrow_mut();
    warnings.append(&mut context.warnings.take());
    Ok(())
}
