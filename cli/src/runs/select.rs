//! `--where` and `--sort`.

use std::cmp::Ordering;

use hyperconf::{Config, Error, ProblemKind, Result, Value};

use super::rows::Row;

/// What a rule can read: the settings, `state`, `metrics`, and each metric by its name if that is not taken.
fn scope(row: &Row<'_>) -> Value {
    let own = [
        ("state", row.first().state().to_string().into()),
        ("metrics", Value::from_iter(row.metrics.clone())),
    ];
    let mut scope = Value::from_iter(row.metrics.clone());
    for (name, value) in row.metrics.iter().filter(|it| it.0.contains('.')) {
        // If `val.loss` cannot be such a path, it can still be read as `["val.loss"]`.
        let _ = scope.insert(name, *value);
    }
    scope.update(Value::from_iter(own));
    scope.merge(row.first().settings().cloned().unwrap_or_default());
    scope
}

/// Keeps the rows for which `rule` holds. It is an error if the rule can be checked for none of them.
pub fn filter<'a>(mut rows: Vec<Row<'a>>, rule: &str) -> Result<Vec<Row<'a>>> {
    let (mut failure, mut was_checked) = (None, false);
    rows.retain(|row| {
        let error = Value::loader()
            .value(scope(row))
            .restrict(rule)
            .load()
            .err();
        let holds = error.is_none();
        match error.filter(|it| {
            it.problems()
                .iter()
                .any(|it| it.kind() != ProblemKind::BrokenRule)
        }) {
            Some(error) => drop(failure.get_or_insert(error)),
            None => was_checked = true,
        }
        holds
    });
    failure.filter(|_| !was_checked).map_or(Ok(rows), Err)
}

/// The order of the variants is that of the rows, whichever way they are sorted.
#[derive(PartialEq, PartialOrd)]
enum Rank {
    Number(f64),
    Text(String),
    NotFinite,
    Missing,
}

/// `key` is a metric if any row has one of that name, and otherwise a setting.
pub fn sort(rows: &mut Vec<Row<'_>>, key: &str, is_descending: bool) -> Result<()> {
    let is_metric = rows.iter().any(|it| it.metrics.contains_key(key));
    let number = |it: f64| {
        if it.is_finite() {
            Rank::Number(it)
        } else {
            Rank::NotFinite
        }
    };
    let rank = |row: &Row<'_>| match row.setting(key) {
        _ if is_metric => row.metrics.get(key).copied().map_or(Rank::Missing, number),
        Some(value) => value.as_f64().map_or_else(
            || {
                Rank::Text(
                    value
                        .as_str()
                        .map_or_else(|| value.to_string(), str::to_owned),
                )
            },
            number,
        ),
        None if key == "state" => Rank::Text(row.first().state().to_string()),
        None => Rank::Missing,
    };
    let mut ranked = Vec::from_iter(rows.drain(..).map(|row| (rank(&row), row)));
    if !ranked.is_empty() && ranked.iter().all(|it| it.0 == Rank::Missing) {
        return Err(Error::custom(format!(
            "no run has a metric or a setting `{key}`"
        )));
    }
    ranked.sort_by(|(a, _), (b, _)| {
        let order = a.partial_cmp(b).unwrap_or(Ordering::Equal);
        let is_alike = std::mem::discriminant(a) == std::mem::discriminant(b);
        if is_descending && is_alike {
            order.reverse()
        } else {
            order
        }
    });
    rows.extend(ranked.into_iter().map(|(_, row)| row));
    Ok(())
}
