//! Time and peak memory of inputs with an unusual shape, at one size and at ten times that.

use std::path::Path;

use divan::{AllocProfiler, Bencher};
use hyperconf::data::{Dataset, Load, Table, TableSettings};
use hyperconf::{Config, Format, Value};

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

const KEYS: [usize; 2] = [10_000, 100_000];
const ITEMS: [usize; 2] = [200_000, 2_000_000];
const COLUMNS: [usize; 2] = [2_000, 20_000];

fn main() {
    divan::main();
}

fn joined(count: usize, part: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(part)).join(",")
}

fn one_line_json(keys: usize) -> String {
    format!("{{{}}}", joined(keys, |n| format!(r#""key{n}":{n}"#)))
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn explain_one_line(bencher: Bencher<'_, '_>, keys: usize) {
    let loader = Value::loader().text(one_line_json(keys), Format::Json);
    bencher.bench_local(|| loader.clone().explain("").unwrap());
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn lenient_one_line(bencher: Bencher<'_, '_>, keys: usize) {
    #[derive(Config)]
    struct Small {
        key: Option<u32>,
    }
    let loader = Small::loader().text(one_line_json(keys), Format::Json);
    bencher.bench_local(|| {
        let loaded = loader.clone().lenient().load().unwrap();
        assert_eq!(loaded.warnings().len(), keys);
        Vec::from_iter(
            loaded
                .warnings()
                .iter()
                .map(|it| it.origin().map(ToString::to_string)),
        )
    });
}

fn apply(bencher: Bencher<'_, '_>, keys: usize, argument: fn(usize) -> String) {
    let loader = Value::loader().text(one_line_json(keys), Format::Json);
    let arguments = Vec::from_iter((0..keys).map(argument));
    bencher.bench_local(|| loader.clone().args(&arguments).load().unwrap());
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn overrides(bencher: Bencher<'_, '_>, keys: usize) {
    apply(bencher, keys, |n| format!("key{n}=1"));
}

#[divan::bench(args = KEYS, sample_count = 5)]
fn removals(bencher: Bencher<'_, '_>, keys: usize) {
    apply(bencher, keys, |n| format!("~key{n}"));
}

fn read_list(bencher: Bencher<'_, '_>, items: usize, format: Format) {
    let list = joined(items, |n| (n % 10).to_string());
    let text = match format {
        Format::Toml | Format::Python => format!("a = [{list}]"),
        _ => format!(r#"{{"a": [{list}]}}"#),
    };
    bencher.bench_local(|| Value::from_text(&text, format).unwrap());
}

#[divan::bench(args = ITEMS, sample_count = 5)]
fn json_list(bencher: Bencher<'_, '_>, items: usize) {
    read_list(bencher, items, Format::Json);
}

#[divan::bench(args = ITEMS, sample_count = 5)]
fn yaml_list(bencher: Bencher<'_, '_>, items: usize) {
    read_list(bencher, items, Format::Yaml);
}

#[divan::bench(args = ITEMS, sample_count = 5)]
fn toml_list(bencher: Bencher<'_, '_>, items: usize) {
    read_list(bencher, items, Format::Toml);
}

#[divan::bench(args = ITEMS.map(|items| items / 2), sample_count = 5)]
fn python_list(bencher: Bencher<'_, '_>, items: usize) {
    read_list(bencher, items, Format::Python);
}

#[divan::bench(args = COLUMNS, sample_count = 5)]
fn wide_table(bencher: Bencher<'_, '_>, columns: usize) {
    const ROWS: usize = 200;
    let mut text = format!("id,{}\n", joined(columns, |n| format!("x{n}")));
    for row in 0..ROWS {
        text += &format!("{row},{}\n", joined(columns, |n| format!("0.{}", n % 10)));
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wide.csv");
    std::fs::write(&path, text).unwrap();
    bencher.bench_local(|| {
        let table = Table::load(&path, &TableSettings::default()).unwrap();
        assert_eq!(table.len(), ROWS);
    });
}
