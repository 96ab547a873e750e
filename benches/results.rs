//! What `Run::log` costs, and listing many runs beside Python.

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use hyperconf::run::{self, Layout, Run, State};
use hyperconf::{Config, Format, Value};

use crate::support::Cost;

const RUNS: u32 = 10_000;
const CONFIG: &str = "{name: baseline, lr: 3e-4, steps: 1000, warmup: 100, batch: 32, clip: 1.0, \
    model: {hidden: 512, depth: 12, activation: gelu}, optimizer: {type: adam, betas: [0.9, 0.999]}}";

fn create(parent: &Path, seed: u32) -> Run {
    let mut config = Value::from_text(CONFIG, Format::Yaml).unwrap();
    config.insert("seed", seed).unwrap();
    Layout::new(parent, &seed.to_string())
        .unwrap()
        .create(&config)
        .unwrap()
}

fn log(run: &Run, steps: u64) {
    for step in 1..=steps {
        run.log(step, [("loss", 1.0 / step as f64), ("lr", 3e-4)])
            .unwrap();
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn logging(root: &Path) {
    let mut fastest = [f64::INFINITY; 2];
    for round in 0..5 {
        let run = create(root, round);
        fastest[0] = fastest[0].min(seconds(|| log(&run, 100_000)));
        let text = fs::read_to_string(run.dir().join("metrics.jsonl")).unwrap();
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        let mut file = BufWriter::new(File::create_new(run.dir().join("bare")).unwrap());
        let write = |line: &&str| file.write_all(line.as_bytes()).and_then(|()| file.flush());
        fastest[1] = fastest[1].min(seconds(|| lines.iter().try_for_each(write).unwrap()));
    }
    println!(
        "`log`, against a buffered write and flush of its line: {:.1}",
        fastest[0] / fastest[1]
    );
}

fn total(runs: &Path) -> f64 {
    let value = |run: &run::RunSummary| {
        assert_eq!(run.state(), State::Finished);
        run.settings().unwrap()["seed"].as_f64().unwrap() + run.metric("loss").unwrap()
    };
    run::list([runs]).unwrap().iter().map(value).sum()
}

fn main() {
    if let [command, runs] = &Vec::from_iter(std::env::args().skip(1))[..]
        && command == "list"
    {
        return Cost::report(|| total(runs.as_ref()), |it| format!("{it:.0}"));
    }
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("results");
    let _ = fs::remove_dir_all(&root);
    logging(&root.join("log"));

    let folders = [100, 1000].map(|steps| {
        let folder = root.join(steps.to_string());
        for seed in 0..RUNS {
            let run = create(&folder, seed);
            log(&run, steps);
            run.finish().unwrap();
        }
        folder
    });
    let [ours, python] = Cost::beside_python("results.py", &["list", folders[1].to_str().unwrap()]);
    println!(
        "listing {RUNS} runs of 1,000 steps, against Python: {:.3}",
        ours.seconds / python.seconds
    );
    let [short, long] = folders.map(|it| {
        (0..5)
            .map(|_| seconds(|| assert!(total(&it) > 0.0)))
            .fold(f64::INFINITY, f64::min)
    });
    println!("  against runs of 100 steps: {:.2}", long / short);
    fs::remove_dir_all(root).unwrap();
}
