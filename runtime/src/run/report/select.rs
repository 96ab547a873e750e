//! `--where` and `--sort`.

use std::cmp::Ordering;

use hyperconf_core::rules::TextRule;
use hyperconf_core::value::duration;
use hyperconf_core::{Problem, ProblemKind, Result, Value};

use super::names::{Name, Names};
use super::rows::Row;

pub(super) struct Filter {
    rule: TextRule,
    /// What each of its operands stands for.
    names: Vec<Name>,
}

impl Filter {
    pub fn new(text: &str, names: &Names<'_>) -> Result<Self> {
        let rule = TextRule::parse(text)?;
        let names = rule
            .operands()
            .iter()
            .map(|keys| names.find(keys))
            .collect::<Result<_, _>>()?;
        Ok(Self { rule, names })
    }

    pub fn metrics(&self) -> impl Iterator<Item = &Name> {
        self.names
            .iter()
            .filter(|name| matches!(name, Name::Metric(_)))
    }

    /// It must hold for each run of the row, and for each config that a changed run has had.
    fn decide(&self, row: &Row<'_>, knows_metrics: bool) -> Result<bool, Problem> {
        let mut outcome = Ok(true);
        for member in &row.members {
            // A run whose config is damaged still has a state and metrics.
            for position in 0..member.configs.len().max(1) {
                let value = |name: &Name| {
                    let value = name.value(row, member, member.configs.get(position));
                    value.filter(|_| knows_metrics || !matches!(name, Name::Metric(_)))
                };
                let values = Vec::from_iter(self.names.iter().map(value));
                let read = |keys: &[String]| {
                    values[self
                        .rule
                        .operands()
                        .iter()
                        .position(|operand| operand == keys)?]
                    .as_ref()
                };
                match self.rule.decide(&read) {
                    Ok(true) => {}
                    Ok(false) => return Ok(false),
                    open => outcome = open,
                }
            }
        }
        outcome
    }
}

/// Keeps the rows for which every rule holds. It is an error if a rule fits the types of none of them.
pub(super) fn keep(rows: &mut Vec<Row<'_>>, filters: &[Filter]) -> Result<(), Problem> {
    filters.iter().try_for_each(|filter| keep_one(rows, filter))
}

/// Keeps the runs that no rule refuses whatever their metrics are.
pub(super) fn keep_candidates(rows: &mut Vec<Row<'_>>, filters: &[Filter]) -> Result<(), Problem> {
    for filter in filters {
        match filter.metrics().next().is_some() {
            true => rows.retain(|row| filter.decide(row, false).unwrap_or(true)),
            false => keep_one(rows, filter)?,
        }
    }
    Ok(())
}

fn keep_one(rows: &mut Vec<Row<'_>>, filter: &Filter) -> Result<(), Problem> {
    let (mut misfit, mut was_decided) = (None, false);
    rows.retain(|row| {
        let outcome = filter.decide(row, true);
        was_decided |= outcome.is_ok();
        outcome.unwrap_or_else(|problem| {
            misfit = misfit
                .take()
                .or(Some(problem).filter(|problem| problem.kind() == ProblemKind::InvalidValue));
            false
        })
    });
    misfit.filter(|_| !was_decided).map_or(Ok(()), Err)
}

/// The order of the variants is that of the rows, whichever way they are sorted.
#[derive(PartialEq, PartialOrd)]
enum Rank {
    Number(f64),
    Text(String),
    NotFinite,
    Missing,
}

impl Rank {
    fn of(value: &Value) -> Self {
        match (
            value
                .as_f64()
                .or_else(|| duration::seconds(value.as_str()?)),
            value.as_str(),
        ) {
            (Some(number), _) if number.is_finite() => Self::Number(number),
            (Some(_), _) => Self::NotFinite,
            (None, Some(text)) => Self::Text(text.to_owned()),
            (None, None) => Self::Text(value.to_string()),
        }
    }
}

pub(super) fn sort(rows: &mut Vec<Row<'_>>, name: &Name, is_descending: bool) {
    let rank = |row: &Row<'_>| {
        let first = &row.members[0];
        name.value(row, first, first.configs.last())
            .as_ref()
            .map_or(Rank::Missing, Rank::of)
    };
    let mut ranked = Vec::from_iter(rows.drain(..).map(|row| (rank(&row), row)));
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
}
