//! The search beside Optuna's TPE: the best values that they find, and the time for a proposal.

#[allow(dead_code)]
mod support;
#[allow(dead_code)]
#[path = "../runtime/src/sweep/sample/tpe.rs"]
mod tpe;

use std::f64::consts::PI;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use hyperconf::{Config, run};

use crate::tpe::{Dimension, Random, Tpe};

/// Its name, its dimensions, and its value at a point of the unit cube.
type Function = (&'static str, usize, fn(&[f64]) -> f64);

const FUNCTIONS: [Function; 4] = [
    ("Branin", 2, branin),
    ("Hartmann 6", 6, hartmann),
    ("Rosenbrock 4", 4, rosenbrock),
    ("Styblinski-Tang 5", 5, styblinski_tang),
];

fn branin(x: &[f64]) -> f64 {
    let (a, b) = (x[0] * 15.0 - 5.0, x[1] * 15.0);
    (b - 5.1 / (4.0 * PI * PI) * a * a + 5.0 / PI * a - 6.0).powi(2)
        + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * a.cos()
        + 10.0
}

fn hartmann(x: &[f64]) -> f64 {
    #[rustfmt::skip]
    let wells = [
        (1.0, [10.0, 3.0, 17.0, 3.5, 1.7, 8.0], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]),
        (1.2, [0.05, 10.0, 17.0, 0.1, 8.0, 14.0], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]),
        (3.0, [3.0, 3.5, 1.7, 10.0, 17.0, 8.0], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650]),
        (3.2, [17.0, 8.0, 0.05, 10.0, 0.1, 14.0], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]),
    ];
    let depth = |(depth, scales, centre): &(f64, [f64; 6], [f64; 6])| {
        depth
            * (-(0..6)
                .map(|it| scales[it] * (x[it] - centre[it]).powi(2))
                .sum::<f64>())
            .exp()
    };
    -wells.iter().map(depth).sum::<f64>()
}

fn rosenbrock(x: &[f64]) -> f64 {
    let x = Vec::from_iter(x.iter().map(|it| it * 4.0 - 2.0));
    x.windows(2)
        .map(|it| 100.0 * (it[1] - it[0] * it[0]).powi(2) + (1.0 - it[0]).powi(2))
        .sum()
}

fn styblinski_tang(x: &[f64]) -> f64 {
    x.iter()
        .map(|it| it * 10.0 - 5.0)
        .map(|it| (it.powi(4) - 16.0 * it * it + 5.0 * it) / 2.0)
        .sum()
}

/// This program is also the one that the search starts.
#[derive(Config)]
struct Trial {
    function: usize,
    #[config(default = [0.0; 6])]
    x: [f64; 6],
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// The best value of a whole search from the command line, and its seconds.
fn search(dir: &Path, function: usize, samples: usize, seed: u64) -> (f64, f64) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    if dir.exists() {
        command.arg("--resume-sweep").arg(dir);
    } else {
        command
            .args([
                "-m",
                "--minimize=y",
                &format!("function={function}"),
                &format!("--sweep-seed={seed}"),
                "--sweep-dir",
            ])
            .arg(dir);
        command.args((0..FUNCTIONS[function].1).map(|axis| format!("x.{axis}=interval(0,1)")));
    }
    let start = Instant::now();
    let output = command
        .arg(format!("--samples={samples}"))
        .current_dir(std::env::temp_dir())
        .output()
        .unwrap();
    let seconds = start.elapsed().as_secs_f64();
    assert!(output.status.success(), "{output:?}");
    (
        run::list([dir])
            .unwrap()
            .iter()
            .filter_map(|it| it.metric("y"))
            .fold(f64::INFINITY, f64::min),
        seconds,
    )
}

/// The seconds of each of Optuna's proposals, with its value.
fn optuna((_, dimensions, function): Function, trials: usize, seed: u64) -> Vec<(f64, f64)> {
    let mut python = support::python("search.py");
    python.args([dimensions, trials, seed as usize].map(|it| it.to_string()));
    let mut child = python
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut found = Vec::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        let numbers = Vec::from_iter(
            line.unwrap()
                .split(' ')
                .map(|it| it.parse::<f64>().unwrap()),
        );
        found.push((numbers[0], function(&numbers[1..])));
        writeln!(child.stdin.as_mut().unwrap(), "{}", function(&numbers[1..])).unwrap();
    }
    assert!(child.wait().unwrap().success());
    found
}

/// The seconds of each proposal of our sampler. Like Optuna's, it has its trials in memory.
fn proposals(trials: usize) -> Vec<f64> {
    let (dimensions, mut random) = ([Dimension::Share; 6], Random(0));
    let (mut history, mut times) = (Vec::<(f64, tpe::Draws)>::new(), Vec::new());
    for _ in 0..trials {
        let start = Instant::now();
        let mut ranked = Vec::from_iter(&history);
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let draws = match Tpe::new(
            &dimensions,
            &Vec::from_iter(ranked.iter().map(|it| &it.1)),
            &[],
        ) {
            Some(model) => model.candidates(&mut random, &|_| {}).remove(0),
            None => random.uniform(&dimensions),
        };
        times.push(start.elapsed().as_secs_f64());
        history.push((
            hartmann(&Vec::from_iter(draws.iter().flatten().copied())),
            draws,
        ));
    }
    times
}

fn main() {
    if std::env::args().nth(1).is_some_and(|it| it != "--bench") {
        let (trial, run) = Trial::cli().start("runs");
        let (_, dimensions, function) = FUNCTIONS[trial.function];
        run.log(0, [("y", function(&trial.x[..dimensions]))])
            .unwrap();
        return run.finish().unwrap();
    }
    let root = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("search");
    let _ = std::fs::remove_dir_all(&root);
    println!("the median best value of 20 seeds after 100 trials");
    for (index, function) in FUNCTIONS.into_iter().enumerate() {
        let ours =
            (0..20).map(|seed| search(&root.join(format!("{index}-{seed}")), index, 100, seed).0);
        let theirs = (0..20).map(|seed| {
            optuna(function, 100, seed)
                .iter()
                .map(|it| it.1)
                .fold(f64::INFINITY, f64::min)
        });
        println!(
            "  {}: {:.3}, and Optuna {:.3}",
            function.0,
            median(ours.collect()),
            median(theirs.collect())
        );
    }
    let (ours, theirs) = (proposals(1020), optuna(FUNCTIONS[1], 1020, 0));
    for trials in [100, 1000] {
        let theirs = median(theirs[trials..trials + 20].iter().map(|it| it.0).collect());
        let dir = root.join("long");
        search(&dir, 1, trials, 0);
        let whole = search(&dir, 1, trials + 20, 0).1 / 20.0;
        let sampler = median(ours[trials..trials + 20].to_vec());
        println!(
            "at {trials} trials, against Optuna's proposal: ours {:.3}; a whole trial, with its processes and files {:.1}",
            sampler / theirs,
            whole / theirs
        );
    }
    std::fs::remove_dir_all(root).unwrap();
}
