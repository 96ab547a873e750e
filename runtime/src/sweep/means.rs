//! The points of a sweep that repeat one another, and their means.

use indexmap::{IndexMap, IndexSet};

use super::folder::SweepFolder;
use super::outcome::Entry;
use crate::run::report::{self, Mean};

/// The values that an entry has on the axes that repeat a point, or on the others.
fn values<'a>(
    folder: &'a SweepFolder,
    entry: &'a Entry,
    do_repeat: bool,
) -> Vec<Option<&'a String>> {
    keys(folder, do_repeat)
        .map(|key| entry.axes.get(key))
        .collect()
}

fn keys(folder: &SweepFolder, do_repeat: bool) -> impl Iterator<Item = &String> {
    folder
        .keys
        .iter()
        .filter(move |key| folder.repeats.keys().contains(&key.as_str()) == do_repeat)
}

/// The runs of each point. Without `--mean-over`, each is alone.
pub(super) fn groups<'a>(folder: &SweepFolder, entries: &'a [Entry]) -> Vec<Vec<&'a Entry>> {
    if folder.is_search || folder.repeats.keys().is_empty() {
        return entries
            .chunks(folder.repeats.count())
            .map(Vec::from_iter)
            .collect();
    }
    let mut groups = IndexMap::<_, Vec<&Entry>>::new();
    for entry in entries {
        groups
            .entry(values(folder, entry, false))
            .or_default()
            .push(entry);
    }
    groups.into_values().collect()
}

/// It is `None` unless each repeat has a result, so that no point is judged by its lucky runs.
pub(super) fn whole_mean(folder: &SweepFolder, group: &[&Entry], metric: &str) -> Option<Mean> {
    let results = group
        .iter()
        .map(|entry| entry.result(metric))
        .collect::<Option<Vec<_>>>()?;
    let repeats = IndexSet::<_>::from_iter(group.iter().map(|entry| values(folder, entry, true)));
    (repeats.len() == folder.repeats.count()).then(|| Mean::of(&results))
}

pub(super) fn text(mean: Mean) -> String {
    let deviation = mean
        .deviation
        .map(|deviation| format!(" ± {}", report::number(deviation)));
    report::number(mean.value) + &deviation.unwrap_or_default()
}

pub(super) fn table(folder: &SweepFolder, groups: &[Vec<&Entry>], metrics: &[&str]) -> String {
    let headings = ["points"]
        .into_iter()
        .chain(keys(folder, false).map(String::as_str))
        .chain(metrics.iter().copied());
    let line = |group: &Vec<&Entry>| {
        let names = report::some_of(&Vec::from_iter(
            group.iter().map(|entry| entry.name.clone()),
        ));
        let axes = values(folder, group[0], false)
            .into_iter()
            .map(|value| value.cloned().unwrap_or_default());
        let mean = |metric: &&str| {
            let have_it = group
                .iter()
                .filter(|entry| entry.result(metric).is_some())
                .count();
            whole_mean(folder, group, metric).map_or_else(
                || format!("only {have_it} of {}", folder.repeats.count()),
                text,
            )
        };
        [names]
            .into_iter()
            .chain(axes)
            .chain(metrics.iter().map(mean))
            .collect()
    };
    let lines = Vec::from_iter(
        [headings.map(str::to_owned).collect()]
            .into_iter()
            .chain(groups.iter().map(line)),
    );
    let title = format!(
        "\nThe means over `{}`, with their standard deviations:\n",
        folder.repeats.keys().join("`, `")
    );
    title + &String::from_iter(report::aligned(lines.into_iter()))
}
