//! A program whose config `serde` reads. One line on each type adds layers, overrides, runs and sweeps.
//!
//! ```text
//! cargo run --example with_serde -- -c examples/with_serde/search.json window.high=3
//! cargo run --example with_serde -- -c examples/with_serde/search.json -m tolerance.Da=0.01,0.02
//! ```

use hyperconf::Config;
use serde::Deserialize;

#[derive(Config)]
#[config(serde)]
#[derive(Deserialize, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
struct Search {
    /// How far a mass may be from the one that is expected.
    tolerance: Tolerance,
    #[serde(default)]
    window: Window,
    #[serde(default = "ten")]
    #[config(range = 1..)]
    most_hits: u32,
}

fn ten() -> u32 {
    10
}

#[derive(Config)]
#[config(serde)]
#[derive(Deserialize, Debug, PartialEq)]
enum Tolerance {
    Ppm(f64),
    Da(f64),
}

#[derive(Config)]
#[config(serde)]
#[derive(Deserialize, Debug, PartialEq, Default)]
#[serde(default)]
struct Window {
    low: i32,
    high: i32,
}

fn main() -> hyperconf::Result<()> {
    // For no run folder, write `Search::from_cli()`.
    let (search, run) = Search::cli().start("runs");
    let width = match search.tolerance {
        Tolerance::Ppm(parts) => parts * 1e-3,
        Tolerance::Da(mass) => mass,
    };
    let candidates = width * f64::from(search.window.high - search.window.low + 1) * 100.0;
    run.log(0, [("hits", candidates.min(search.most_hits.into()))])?;
    run.finish()
}

#[test]
fn its_file_means_what_it_did_to_serde() {
    let text = include_str!("search.json");
    assert_eq!(
        Search::from_text(text, hyperconf::Format::Json).unwrap(),
        serde_json::from_str(text).unwrap()
    );
}
