//! Decoding and encoding enums, in each of their layouts.

use super::input::gather;
use super::record::{Constructor, decode_record, encode_record, insert_once, select};
use super::{Coercion, Input};
use crate::error::{Error, Problem, ProblemKind, Result, suggest};
use crate::merge::{Change, History, Layer, LayerKind, Merger};
use crate::origin::Origin;
use crate::rules::Inspection;
use crate::schema::{Enum, Layout, Variant};
use crate::value::{Key, Map, Node, Value};

pub(super) fn decode(
    input: Input<'_>,
    enumeration: &'static Enum,
    constructor: &mut dyn Constructor,
) -> Result<()> {
    if enumeration.layout == Layout::Untagged {
        return decode_untagged(input, enumeration, constructor);
    }
    let name = input.value.child(enumeration.tag).unwrap_or(input.value);
    let Some(chosen) = name.spelling().and_then(|name| enumeration.find(name)) else {
        let help = suggest::did_you_mean(name.spelling().unwrap_or_default(), enumeration.keys());
        return Err(input
            .must_be(suggest::choices(enumeration.keys()))
            .maybe_help(help)
            .into());
    };
    let mut problems = Vec::new();
    if enumeration.layout == Layout::OneOf && !input.uses_placeholders {
        for sibling in (0..enumeration.variants.len()).filter(|&index| index != chosen) {
            problems.extend(check_sibling(
                input,
                &enumeration.variants[sibling],
                sibling,
                constructor,
            ));
        }
    }
    let variant = &enumeration.variants[chosen];
    let untagged;
    let contents = match enumeration.contents_key(variant) {
        Some(key) => input.entry(key, &input.value[key]),
        None if variant
            .record()
            .section()
            .is_some_and(|it| it.extra().is_some()) =>
        {
            untagged = select(input.value, |key| key != enumeration.tag);
            input.with(&untagged)
        }
        None => input,
    };
    gather(
        decode_record(contents, variant.record(), chosen, constructor),
        &mut problems,
    );
    Error::check(problems)
}

/// What is wrong with the values written for a `oneof` variant that is not chosen.
/// What was left out of it is nobody's mistake.
fn check_sibling(
    input: Input<'_>,
    variant: &'static Variant,
    index: usize,
    constructor: &mut dyn Constructor,
) -> Vec<Problem> {
    let Some(contents) = input.value.child(variant.key) else {
        return Vec::new();
    };
    let mut problems = match decode_record(
        input.entry(variant.key, contents),
        variant.record(),
        index,
        constructor,
    ) {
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
    input: Input<'_>,
    enumeration: &'static Enum,
    constructor: &mut dyn Constructor,
) -> Result<()> {
    let holds_secret = matches!(input.value.node, Node::Secret(_))
        && enumeration
            .variants
            .iter()
            .any(|it| it.contents.holds_secret());
    let input = if holds_secret {
        input.with(input.value.revealed())
    } else {
        input
    };
    // A name is more specific than any text, so variants without fields come first.
    let named = enumeration.named_by(input.value);
    if let Some(index) = named.filter(|&index| enumeration.variants[index].is_unit()) {
        return decode_record(
            input,
            enumeration.variants[index].record(),
            index,
            constructor,
        )
        .map(drop);
    }
    // A list or a map is tried once: trying each reading at each depth would take exponential time.
    let is_scalar = input.value.as_list().is_none() && input.value.as_map().is_none();
    let has_only_scalars = |items: &[Value]| {
        items
            .iter()
            .all(|it| it.as_list().is_none() && it.as_map().is_none())
    };
    let is_flat = is_scalar || input.value.as_list().is_some_and(has_only_scalars);
    let coercions = [Coercion::None, Coercion::IntegerToFloat, Coercion::Any].into_iter();
    let mut reasons = Vec::new();
    for coercion in coercions.filter(|&it| it == input.coercion || (is_flat && it < input.coercion))
    {
        reasons.clear();
        for (index, variant) in enumeration.variants.iter().enumerate() {
            let attempt = Input {
                coercion,
                uses_placeholders: false,
                ..input
            };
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
    let change = Change::set(input.value.clone(), Layer::new(0, LayerKind::WholeConfig));
    let merged = merger.merge(&variant.contents, History::of(change), &input.trail);
    let contents = Input {
        context: &context,
        ..input.with(&merged)
    };
    let decoded = Error::check(merger.problems)
        .and_then(|()| decode_record(contents, variant.record(), index, constructor));
    if let Err(error) = decoded {
        return Err(error
            .problems()
            .first()
            .map(Problem::summary)
            .unwrap_or_default());
    }
    input
        .context
        .warnings
        .borrow_mut()
        .extend(context.warnings.take());
    Ok(())
}

pub(super) fn encode(
    enumeration: &'static Enum,
    index: usize,
    fields: &mut dyn Iterator<Item = Value>,
) -> Value {
    let Some(variant) = enumeration.variants.get(index) else {
        return Value::default();
    };
    let name = Value::text(variant.key, Origin::CODE);
    let entry = |key, value| (Key::text(key, Origin::CODE), value);
    let mut contents = || encode_record(variant.record(), fields);
    let entries = match (enumeration.layout, enumeration.contents_key(variant)) {
        (Layout::Names | Layout::Untagged, _) if variant.is_unit() => return name,
        (Layout::Untagged, _) => return contents(),
        _ if variant.is_unit() => vec![],
        (_, Some(key)) => vec![entry(key, contents())],
        (_, None) => Vec::from_iter(contents().into_entries()),
    };
    let mut map = Map::from_iter([entry(enumeration.tag, name)]);
    entries
        .into_iter()
        .for_each(|(key, value)| insert_once(&mut map, key, value));
    Value::map(map, Origin::CODE)
}
