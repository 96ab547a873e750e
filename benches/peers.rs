//! One job, done by each library: defaults, two files and five overrides, into 119 fields.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use hyperconf::Config as _;
use serde_json::Value;

mod ours {
    include!(concat!(env!("OUT_DIR"), "/hyperconf.rs"));
}
mod with_serde {
    include!(concat!(env!("OUT_DIR"), "/serde.rs"));
}
#[expect(dead_code, reason = "the fields are read through `Debug`")]
mod with_confique {
    include!(concat!(env!("OUT_DIR"), "/confique.rs"));
}
#[expect(dead_code, reason = "the fields are read through `Debug`")]
mod with_schematic {
    use std::collections::BTreeMap;

    include!(concat!(env!("OUT_DIR"), "/schematic.rs"));
}

const OVERRIDES: &str = include_str!("job/overrides.txt");

type Files = [&'static str; 2];

fn overrides() -> impl Iterator<Item = (&'static str, &'static str)> {
    OVERRIDES.lines().map(|line| line.split_once('=').unwrap())
}

/// For the libraries that have no dotted overrides.
fn nested_overrides() -> Value {
    let mut tree = Value::Null;
    for (key, text) in overrides() {
        *key.split('.').fold(&mut tree, |node, part| &mut node[part]) =
            serde_json::from_str(text).unwrap_or_else(|_| text.into());
    }
    tree
}

fn hyperconf([base, second]: Files) -> ours::Job {
    ours::Job::loader()
        .file(base)
        .file(second)
        .args(OVERRIDES.lines())
        .load()
        .unwrap()
        .into_inner()
}

fn figment(files: Files) -> with_serde::Job {
    use figment::providers::{Format, Json, Yaml};
    let mut layers = figment::Figment::new();
    for file in files {
        layers = if file.ends_with("json") {
            layers.merge(Json::file_exact(file))
        } else {
            layers.merge(Yaml::file_exact(file))
        };
    }
    for (key, text) in overrides() {
        layers = layers.merge((key, text.parse::<figment::value::Value>().unwrap()));
    }
    layers.extract().unwrap()
}

fn config(files: Files) -> with_serde::Job {
    let mut layers = config::Config::builder();
    for file in files {
        layers = layers.add_source(config::File::with_name(file));
    }
    for (key, text) in overrides() {
        layers = layers.set_override(key, text).unwrap();
    }
    layers.build().unwrap().try_deserialize().unwrap()
}

fn confique([base, second]: Files) -> with_confique::Job {
    let top = serde_json::from_value(nested_overrides()).unwrap();
    <with_confique::Job as confique::Config>::builder()
        .layer(top)
        .file(second)
        .file(base)
        .load()
        .unwrap()
}

fn schematic([base, second]: Files) -> with_schematic::Job {
    let mut layers = schematic::ConfigLoader::<with_schematic::Job>::new();
    layers.file(base).unwrap().file(second).unwrap();
    layers
        .code(nested_overrides().to_string(), "overrides.json")
        .unwrap()
        .load()
        .unwrap()
        .config
}

/// What a YAML load cannot do without: reading the files, and the parser's events.
fn yaml_events(files: Files) {
    for file in files {
        let text = std::fs::read_to_string(file).unwrap();
        for event in granit_parser::Parser::new_from_str(&text) {
            black_box(event.unwrap());
        }
    }
}

/// The seconds of one call of each: the median of 41 rounds, in which they take turns.
fn times<const N: usize>(work: [&dyn Fn(); N]) -> [f64; N] {
    const CALLS: u32 = 50;
    let mut rounds = [(); N].map(|()| Vec::new());
    for _ in 0..41 {
        for (work, rounds) in work.iter().zip(&mut rounds) {
            let start = Instant::now();
            (0..CALLS).for_each(|_| work());
            rounds.push(start.elapsed().as_secs_f64() / f64::from(CALLS));
        }
    }
    rounds.map(|mut rounds| {
        rounds.sort_by(f64::total_cmp);
        rounds[rounds.len() / 2]
    })
}

/// The seconds of one load, once its values are known to be `expected`.
fn omegaconf(files: Files, expected: &with_serde::Job) -> f64 {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    let defaults = serde_json::to_string(&with_serde::Job::default()).unwrap();
    python
        .args(["peers.py", &defaults])
        .args(files)
        .args(OVERRIDES.lines());
    let output = python
        .stderr(std::process::Stdio::inherit())
        .output()
        .unwrap();
    let (seconds, values): (f64, Value) = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(values, serde_json::to_value(expected).unwrap());
    seconds
}

fn compare(files: Files, bare: fn(&str) -> with_serde::Job) {
    let expected = format!("{:?}", hyperconf(files));
    assert_eq!(format!("{:?}", figment(files)), expected);
    assert_eq!(format!("{:?}", config(files)), expected);
    assert_eq!(format!("{:?}", confique(files)), expected);
    assert_eq!(format!("{:?}", schematic(files)), expected);
    let omegaconf = omegaconf(files, &figment(files));
    let [bare, libraries @ ..] = times([
        &|| drop(black_box(bare(&std::fs::read_to_string(files[0]).unwrap()))),
        &|| drop(black_box(hyperconf(files))),
        &|| drop(black_box(confique(files))),
        &|| drop(black_box(figment(files))),
        &|| drop(black_box(schematic(files))),
        &|| drop(black_box(config(files))),
    ]);
    println!(
        "{}, against a bare read of it ({:.0} µs):",
        files[0],
        bare * 1e6
    );
    let names = [
        "hyperconf",
        "confique",
        "figment",
        "schematic",
        "config",
        "OmegaConf",
    ];
    for (name, seconds) in names.iter().zip(libraries.into_iter().chain([omegaconf])) {
        println!("  {name:10} {:.2}", seconds / bare);
    }
}

fn main() {
    let yaml = ["job/base.yaml", "job/second.yaml"];
    let json = ["job/base.json", "job/second.json"];
    // For a profiler: `peers yaml 10000` only loads, that many times.
    if let [_, format, loads] = &Vec::from_iter(std::env::args())[..]
        && let Ok(loads) = loads.parse::<u32>()
    {
        let files = if format == "json" { json } else { yaml };
        return (0..loads).for_each(|_| drop(black_box(hyperconf(files))));
    }
    compare(yaml, |text| serde_yaml::from_str(text).unwrap());
    let [events, whole] = times([&|| yaml_events(yaml), &|| drop(black_box(hyperconf(yaml)))]);
    println!(
        "the files and the parser's events, against our load: {:.2}",
        events / whole
    );
    compare(json, |text| serde_json::from_str(text).unwrap());

    let mut base: Value = serde_json::from_str(include_str!("job/base.json")).unwrap();
    base.sort_all_objects();
    let sorted = [
        concat!(env!("CARGO_TARGET_TMPDIR"), "/sorted.json"),
        json[1],
    ];
    std::fs::write(sorted[0], format!("{base:#}")).unwrap();
    let [in_order, sorted] = times([&|| drop(black_box(hyperconf(json))), &|| {
        drop(black_box(hyperconf(sorted)))
    }]);
    println!(
        "with the base file's keys sorted, against the struct's order: {:.2}",
        sorted / in_order
    );

    let job = hyperconf(yaml);
    let [clone, replace] = times([&|| drop(black_box(job.clone())), &|| {
        drop(black_box(job.replace(|job| job.seed = 1).unwrap()))
    }]);
    println!("replace, against clone: {:.2}", replace / clone);
}
