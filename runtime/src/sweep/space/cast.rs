//! Hydra's casts and `sort`, on values that are written as in an argument.

use std::cmp::Ordering;

use hyperconf_core::format::inline;
use hyperconf_core::value::python;
use hyperconf_core::{
    Limits, Medium, Origin, OriginExt, Problem, ProblemExt, Reader, Trail, Value, ValueExt, View,
};

use crate::export::spell_argument;

pub(crate) const CASTS: [&str; 4] = ["int", "float", "str", "bool"];

fn read(text: &str) -> Result<Value, Problem> {
    let source = Origin::whole(Medium::text("value"), text.to_owned());
    let value = inline::value(
        text,
        &source,
        &mut Reader::new(&Limits::default(), false),
        &Trail::ROOT,
    );
    value.map_err(|problem| Problem::invalid(problem.message()))
}

/// Casts a value, or each one inside a list or a map.
pub(crate) fn cast(to: &str, text: &str) -> Result<String, Problem> {
    Ok(spell_argument(&converted(to, &read(text)?)?))
}

fn converted(to: &str, value: &Value) -> Result<Value, Problem> {
    if let Some(items) = value.as_list() {
        return items
            .iter()
            .map(|it| converted(to, it))
            .collect::<Result<Vec<_>, _>>()
            .map(Value::from);
    } else if let Some(entries) = value.entries() {
        return entries
            .map(|(key, it)| Ok((key, converted(to, it)?)))
            .collect();
    }
    let text = value.as_str().map(str::trim);
    let number = value.as_f64().or(value.as_bool().map(f64::from));
    let converted = match (to, value.view()) {
        (_, View::Null) => None,
        ("int", View::Integer(_)) => Some(value.clone()),
        ("int", _) => number
            .filter(|it| it.is_finite())
            .map(|it| it as i128)
            .or_else(|| text?.parse().ok())
            .map(Value::from),
        ("float", _) => number.or_else(|| text?.parse().ok()).map(Value::from),
        ("str", View::Bool(flag)) => Some(flag.to_string().into()),
        ("str", view) => Some(python::str(view).into()),
        _ => number
            .map(|it| it != 0.0)
            .or_else(|| text?.to_lowercase().parse().ok())
            .map(Value::from),
    };
    converted.ok_or_else(|| Problem::invalid(format!("`{to}` cannot take {value}")))
}

/// Sorts numbers, or texts.
pub(crate) fn sorted(items: Vec<String>, is_reversed: bool) -> Result<Vec<String>, Problem> {
    let mut pairs = items
        .into_iter()
        .map(|it| Ok((read(&it)?, it)))
        .collect::<Result<Vec<_>, Problem>>()?;
    if !pairs.iter().all(|it| it.0.as_f64().is_some())
        && !pairs.iter().all(|it| it.0.as_str().is_some())
    {
        return Err(Problem::invalid("`sort` takes only numbers, or only texts"));
    }
    pairs.sort_by(|(a, _), (b, _)| {
        let numbers = a
            .as_f64()
            .zip(b.as_f64())
            .map_or(Ordering::Equal, |(a, b)| a.total_cmp(&b));
        let order = numbers.then(a.as_str().cmp(&b.as_str()));
        if is_reversed { order.reverse() } else { order }
    });
    Ok(pairs.into_iter().map(|it| it.1).collect())
}
