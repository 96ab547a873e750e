//! Runs beside one another: what `hyperconf runs` shows. It is public only for that command.

mod columns;
mod curve;
mod means;
mod names;
pub(crate) mod notes;
mod rows;
mod select;
mod table;
mod types;

pub use columns::{Cell, Columns, Purpose};
pub use curve::curve;
pub use hyperconf_core::printable;
use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result, suggest};
pub use rows::{Mean, Row};
pub use table::{changes_text, number, odd_values, table};
#[cfg(feature = "sweep")]
pub(crate) use {rows::metric_names, table::aligned};

use self::names::{Name, Names};
use self::select::Filter;
use super::measure::{At, Measure};
use super::summary::RunSummary;
pub use super::words::{shell_word, some_of};

/// Which runs to show, and how.
pub struct Query<'a> {
    pub rules: &'a [String],
    /// With any of these, there is one row for each group of finished runs that differ only in them.
    pub mean_over: &'a [String],
    /// A name to sort by, and whether the highest comes first.
    pub order: Option<(&'a str, bool)>,
    /// A step, or the measure that chooses one.
    pub at: Option<&'a str>,
}

/// The rows, and the metrics that have chosen or ordered them by their last values without saying so.
pub fn rows<'a>(
    runs: &'a mut [RunSummary],
    query: &Query<'_>,
) -> Result<(Vec<Row<'a>>, Vec<String>)> {
    let (rules, measures): (Vec<_>, Vec<_>) = query
        .rules
        .iter()
        .map(|rule| Measure::in_rule(rule))
        .unzip();
    let mut measures = measures.concat();
    measures.extend(
        query
            .order
            .map(|(name, _)| Measure::new(name))
            .filter(|measure| !measure.is_bare()),
    );
    let at = query.at.map(|at| {
        at.parse()
            .map_or_else(|_| At::Measure(Measure::new(at)), At::Step)
    });
    let chooser = if let Some(At::Measure(measure)) = &at {
        Some(measure)
    } else {
        None
    };
    measures
        .iter()
        .chain(chooser)
        .try_for_each(|measure| check(measure, runs))?;
    runs.iter_mut()
        .try_for_each(|run| run.measure(&measures, at.as_ref()))?;

    let mut rows = rows::of(runs);
    notes::add(&mut rows);
    let names = Names::of(&rows);
    let filters = rules
        .iter()
        .map(|rule| Filter::new(rule, &names))
        .collect::<Result<Vec<_>>>()?;
    let over = query
        .mean_over
        .iter()
        .map(|key| names.setting(key))
        .collect::<Result<Vec<_>, _>>()?;
    let order = query
        .order
        .map(|(name, is_descending)| names.find_text(name).map(|name| (name, is_descending)))
        .transpose()?;
    if !over.is_empty() {
        // A rule on a metric judges the mean. It must not pick the lucky runs first.
        select::keep_candidates(&mut rows, &filters)?;
        rows = means::group(rows, &over);
    }
    select::keep(&mut rows, &filters)?;
    if let Some((name, is_descending)) = &order {
        select::sort(&mut rows, name, *is_descending);
    }
    let bare = |name: &Name| match name {
        Name::Metric(name)
            if at.is_none() && measures.iter().all(|measure| measure.text != *name) =>
        {
            Some(name.clone())
        }
        _ => None,
    };
    let named = order
        .iter()
        .map(|(name, _)| name)
        .chain(filters.iter().flat_map(Filter::metrics));
    Ok((rows, named.filter_map(bare).collect()))
}

fn check(measure: &Measure, runs: &[RunSummary]) -> Result<(), Problem> {
    if runs.is_empty()
        || runs.iter().any(|run| {
            run.metric(&measure.metric)
                .or(run.metric(&measure.text))
                .is_some()
        })
    {
        return Ok(());
    }
    let known = Vec::from_iter(
        runs.iter()
            .rev()
            .take(100)
            .flat_map(RunSummary::metrics)
            .map(|(name, _)| name),
    );
    let problem = Problem::new(
        ProblemKind::UnknownKey,
        format!("no run has the metric `{}`", measure.metric),
    );
    Err(problem.maybe_help(suggest::did_you_mean(&measure.metric, &known)))
}
