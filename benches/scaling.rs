//! Time and memory against the size of the input.

use std::collections::HashMap;

use divan::{AllocProfiler, Bencher};
use hyperconf::{Config, Format, Value};

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const KEYS: [usize; 3] = [10_000, 100_000, 1_000_000];
const UNKNOWN_KEYS: [usize; 3] = [1_000, 10_000, 100_000];

fn main() {
    divan::main();
}

fn map(keys: usize) -> Value {
    (0..keys).map(|n| (format!("key{n}"), n)).collect()
}

fn load<T: Config>(bencher: Bencher<'_, '_>, keys: usize, format: Format, succeeds: bool) {
    let text = map(keys).to_text(format).unwrap();
    bencher.bench_local(|| {
        let outcome = T::from_text(&text, format).map_err(|error| error.to_string());
        assert_eq!(outcome.is_ok(), succeeds);
    });
}

/// Another reader, to show how much of the growth is the machine's caches.
#[divan::bench(args = KEYS, sample_count = 5)]
fn read_yaml_with_serde_yaml(bencher: Bencher<'_, '_>, keys: usize) {
    let text = map(keys).to_text(Format::Yaml).unwrap();
    bencher.bench_local(|| drop(serde_yaml::from_str::<serde_yaml::Value>(&text).unwrap()));
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn read_yaml(bencher: Bencher<'_, '_>, keys: usize) {
    load::<Value>(bencher, keys, Format::Yaml, true);
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn read_json(bencher: Bencher<'_, '_>, keys: usize) {
    load::<Value>(bencher, keys, Format::Json, true);
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn read_toml(bencher: Bencher<'_, '_>, keys: usize) {
    load::<Value>(bencher, keys, Format::Toml, true);
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn read_yaml_typed(bencher: Bencher<'_, '_>, keys: usize) {
    #[derive(Config)]
    struct Weights(HashMap<String, u32>);
    load::<Weights>(bencher, keys, Format::Yaml, true);
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn write_yaml(bencher: Bencher<'_, '_>, keys: usize) {
    let config = map(keys);
    bencher.bench_local(|| config.to_text(Format::Yaml).unwrap());
}

#[divan::bench(args = UNKNOWN_KEYS, sample_count = 5)]
fn unknown_keys(bencher: Bencher<'_, '_>, keys: usize) {
    #[derive(Config)]
    struct Small {
        key: Option<u32>,
    }
    load::<Small>(bencher, keys, Format::Yaml, false);
}

/// Each unknown key could be compared with each known one, for a suggestion.
#[divan::bench(args = UNKNOWN_KEYS, sample_count = 5)]
fn unknown_among_as_many_known(bencher: Bencher<'_, '_>, keys: usize) {
    let (config, more) = (map(keys), map(keys * 2));
    bencher.bench_local(|| config.clone().override_with(&more).unwrap_err().to_string());
}
