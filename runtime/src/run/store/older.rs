//! What version 1 of a run's folder stored otherwise.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use hyperconf_core::{Result, clock};

use super::metrics::{self, Summary};
use super::records;
use super::snapshot::{TIME, has_same_settings};
use super::stored::Stored;

/// A point's exit code was in this file, beside its state.
pub(super) const EXIT: &str = "status.json";

/// The starts that may have logged the lines of version 1, which name none.
pub(crate) fn starts_by_time(
    dir: &Path,
    summary: &Summary,
    present: &[u64],
) -> Result<BTreeSet<u64>> {
    if present.len() < 2 {
        return Ok(present.iter().copied().collect());
    }
    let mut older = present
        .iter()
        .map(|&number| Stored::read(dir, number))
        .collect::<Result<Vec<_>>>()?;
    older.retain(|snapshot| records::version(&snapshot.record) == 1);
    if older
        .windows(2)
        .all(|pair| has_same_settings(&pair[0], &pair[1]))
    {
        return Ok([older.last().map_or(1, |last| last.number)].into());
    }
    let began = |position: usize| older.get(position)?.record["time"].as_str();
    let mut starts = BTreeSet::new();
    metrics::each_line(dir, summary.bytes, None, &mut |line| {
        if line.start == 0 && summary.keeps(&line) {
            // A snapshot's time is in whole seconds. In the second of a resume, both starts count.
            let time =
                clock::format(Duration::from_secs(line.time as u64), TIME).unwrap_or_default();
            for (position, snapshot) in older.iter().enumerate() {
                let has_begun =
                    position == 0 || began(position).is_none_or(|began| began <= &*time);
                if has_begun && began(position + 1).is_none_or(|ended| &*time <= ended) {
                    starts.insert(snapshot.number);
                }
            }
        }
        ControlFlow::Continue(())
    })?;
    Ok(starts)
}
