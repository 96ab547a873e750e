//! From a sheet to a table.

use std::thread;

use hyperconf_core::error::Problem;

use super::Table;
use super::columns::Role;
use super::features::Features;
use super::marks::Verdict;
use super::samples::Samples;
use super::sheet::Sheet;
use super::source::Place;
use crate::data::dataset::invalid;

pub(super) fn read(mut sheet: Sheet<'_>) -> Result<Table, Problem> {
    let (mut features, samples) = both_passes(&sheet)?;
    match features
        .marks
        .with(&samples.marks)
        .verdict(sheet.header.separator)
    {
        Verdict::Settled => {}
        Verdict::Reread(mark) => {
            drop((features, samples));
            sheet.mark = Some(mark);
            return read(sheet);
        }
        Verdict::Ambiguous(place) => {
            return Err(sheet
                .refuse(place, "could have a decimal mark or a thousands separator")
                .with_help("set `decimal` to `point` or `comma`"));
        }
        Verdict::Mixed(first, second) => {
            return Err(sheet
                .refuse(second, "has another decimal mark than an earlier cell")
                .note_at("the other mark is here", &sheet.at(first)));
        }
    }
    let header = || {
        sheet.at(Place {
            byte: sheet.header.byte,
            column: 0,
        })
    };
    if features.rows == 0 {
        return Err(invalid("the table has a header, but no rows").at(&header()));
    } else if features.rows != samples.rows {
        return Err(invalid("the file changed while it was being read").at(&header()));
    }
    let named = sheet
        .names
        .iter()
        .zip(&sheet.roles)
        .filter(|(_, role)| **role == Role::Feature);
    let feature_names: Vec<_> = named.map(|(name, _)| name.clone()).collect();
    sheet
        .settings
        .fill
        .map_or(Ok(()), |fill| features.fill(&feature_names, fill))?;
    let Samples {
        rows, ids, labels, ..
    } = samples;
    Ok(Table {
        rows,
        features: features.values,
        feature_names,
        ids,
        labels,
        kind: sheet.settings.kind.clone(),
    })
}

/// Runs them side by side where a thread is to be had, and fails with the earlier problem.
fn both_passes(sheet: &Sheet<'_>) -> Result<(Features, Samples), Problem> {
    let outcomes = thread::scope(|scope| {
        let beside = thread::Builder::new().spawn_scoped(scope, || Samples::read(sheet));
        let features = Features::read(sheet);
        (
            features,
            beside
                .ok()
                .and_then(|it| it.join().ok())
                .unwrap_or_else(|| Samples::read(sheet)),
        )
    });
    let line = |problem: &Problem| problem.origin().and_then(|it| it.line());
    match outcomes {
        (Err(first), Err(second)) => Err(std::cmp::min_by_key(first, second, line)),
        (features, samples) => Ok((features?, samples?)),
    }
}
