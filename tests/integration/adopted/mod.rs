//! Types that were written for serde or clap, with those crates as the oracles.

mod clap_lines;
mod clap_runs;
mod hidden;
mod marks;
mod serde_files;
mod serde_gains;
mod types;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// Seeded draws of one of each list of `choices`.
fn draws(choices: &[&'static [&'static str]], count: usize) -> Vec<Vec<&'static str>> {
    let (strategy, mut runner) = (
        Vec::from_iter(choices.iter().map(|&list| select(list))),
        TestRunner::deterministic(),
    );
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}
