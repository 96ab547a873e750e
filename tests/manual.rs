//! Compiles and runs the code in the manual.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme: "../README.md",
    crate_readme: "../runtime/README.md",
    adopting: "../docs/adopting.md",
    changes: "../docs/changes.md",
    checks: "../docs/checks.md",
    command_line: "../docs/command-line.md",
    datasets: "../docs/datasets.md",
    files: "../docs/files.md",
    hydra: "../docs/hydra.md",
    infer: "../docs/infer.md",
    layers: "../docs/layers.md",
    logging: "../docs/logging.md",
    python: "../docs/python.md",
    reproducing: "../docs/reproducing.md",
    results: "../docs/results.md",
    runs: "../docs/runs.md",
    sources: "../docs/sources.md",
    sweeps: "../docs/sweeps.md",
    types: "../docs/types.md",
}
