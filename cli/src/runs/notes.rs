//! What a reader of the report should know, on standard error.

use hyperconf::IndexMap;
use hyperconf::run::RunSummary;
use hyperconf::run::report::{Row, printable};

use crate::output;

/// How many runs a note names.
const NAMED: usize = 5;

fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = Vec::from_iter(items.take(NAMED)).join(", ");
    if more > 0 {
        format!("{named} and {more} more")
    } else {
        named
    }
}

pub fn point_out_odd_values(rows: &[Row<'_>]) {
    let mut odd = IndexMap::<&str, Vec<&RunSummary>>::new();
    for run in rows.iter().flat_map(Row::runs) {
        for (name, _) in run.metrics().filter(|(_, value)| !value.is_finite()) {
            odd.entry(name).or_default().push(run);
        }
    }
    for (name, runs) in odd {
        let dirs = some_of(runs.iter().map(|run| run.dir().display().to_string()));
        output::report(
            &printable(&format!("warning: `{name}` is NaN or infinite in {dirs}")),
            "\n",
        );
    }
}

pub fn point_out_repeats(rows: &[Row<'_>]) {
    let repeats = Vec::from_iter(rows.iter().flat_map(|row| &row.repeats));
    let pair = |[earlier, later]: &&[&RunSummary; 2]| {
        format!(
            "{} (repeated by {})",
            earlier.dir().display(),
            later.dir().display()
        )
    };
    if !repeats.is_empty() {
        let pairs = some_of(repeats.iter().map(pair));
        let note = format!(
            "note: a run that was repeated counts once, by its latest finished run. Left out: {pairs}"
        );
        output::report(&printable(&note), "\n");
    }
}
