//! The manual, with one page for each topic. Start at the [`tutorial`], and then read [`types`] and [`layers`].
//!
//! # Examples and tests
//!
//! The pages mention the folders `examples`, `tests` and `benches`. Those are in the project's repository.

macro_rules! pages {
    ($($name:ident: $file:literal,)*) => {$(
        #[doc = include_str!("../manual/rustdoc-links.md")]
        #[doc = include_str!(concat!("../manual/", $file))]
        pub mod $name {}
    )*};
}

pages! {
    adopting: "adopting.md",
    architecture: "architecture.md",
    benchmarks: "benchmarks.md",
    changes: "changes.md",
    checks: "checks.md",
    command_line: "command-line.md",
    comparison: "comparison.md",
    datasets: "datasets.md",
    files: "files.md",
    hydra: "hydra.md",
    infer: "infer.md",
    layers: "layers.md",
    logging: "logging.md",
    python: "python.md",
    reproducing: "reproducing.md",
    results: "results.md",
    runs: "runs.md",
    sources: "sources.md",
    sweeps: "sweeps.md",
    tutorial: "tutorial.md",
    types: "types.md",
}
