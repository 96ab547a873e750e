//! Checking a sweep's points, beside as many separate loads.

use std::time::Instant;

use hyperconf::sweep::Sweep;
use hyperconf::{Config, Loader};

include!(concat!(env!("OUT_DIR"), "/hyperconf.rs"));

fn files() -> Loader<Job> {
    Job::loader().file("job/base.yaml").file("job/second.yaml")
}

fn check(seeds: usize) -> hyperconf::Result<usize> {
    let sweep = Sweep::from_args([
        format!("seed=range({seeds})"),
        "model.num_layers=range(100)".into(),
    ]);
    Ok(sweep.points(files())?.len())
}

fn load_each(seeds: usize) -> usize {
    let points = (0..seeds).flat_map(|seed| (0..100).map(move |layers| (seed, layers)));
    let load = |(seed, layers)| {
        files()
            .args([format!("seed={seed}"), format!("model.num_layers={layers}")])
            .load()
    };
    points.map(load).filter(Result::is_ok).count()
}

fn seconds(work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min)
}

/// The most memory that this process has held, in kilobytes, by Linux's account.
fn peak() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

fn main() {
    let peaks = [10, 100, 1000].map(|seeds| {
        assert_eq!(check(seeds).unwrap(), seeds * 100);
        peak()
    });
    println!(
        "peak memory at 10,000 and 100,000 points, against 1,000: {:.2} and {:.2}",
        peaks[1] / peaks[0],
        peaks[2] / peaks[0]
    );

    let together = seconds(|| assert_eq!(check(100).unwrap(), 10_000));
    let apart = seconds(|| assert_eq!(load_each(100), 10_000));
    let refused = seconds(|| assert!(check(1_000_000_000).is_err()));
    println!(
        "checking 10,000 points: {:.2} of 10,000 loads",
        together / apart
    );
    println!(
        "refusing 100,000,000,000 points: {:.2} of one load",
        refused / apart * 10_000.0
    );
}
