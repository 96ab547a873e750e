//! Ordering ids beside NumPy, and loading a table beside pandas.

mod support;

use std::fmt::Write;
use std::path::Path;

use hyperconf::data::{Dataset, Load, SampleIds, Table, TableSettings};

use crate::support::Cost;

const IDS: usize = 10_000_000;
const ROWS: usize = 1_000_000;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["order", count] => order(count.parse().unwrap()),
        ["table", path] => table(Path::new(path)),
        _ => compare(),
    }
}

/// The ids lie in a scrambled order, as sorted ones would flatter any sort.
fn order(count: usize) {
    let work = || {
        SampleIds::from_strings((0..count).map(|row| format!("sample_{}", row * 7_368_787 % count)))
            .unwrap()
            .order(Some(100))
    };
    Cost::report(work, |order| format!("{:?}", &order[..5]));
}

fn table(path: &Path) {
    let work = || Table::load(path, &TableSettings::default()).unwrap();
    Cost::report(work, |table| {
        format!(
            "{} {:.0}",
            table.len(),
            table
                .features()
                .iter()
                .map(|&it| f64::from(it))
                .sum::<f64>()
        )
    });
}

fn compare() {
    let [ours, numpy] = Cost::beside_python("datasets.py", &["order", &IDS.to_string()]);
    println!(
        "ordering {IDS} ids: {:.1} times as fast as NumPy, in {:.2} of its memory",
        numpy.seconds / ours.seconds,
        ours.bytes / numpy.bytes
    );

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("table.csv");
    for (features, places, prefix) in [
        (20, 6, ""),
        (20, 6, "sample_"),
        (20, 16, ""),
        (4, 6, ""),
        (4, 6, "sample_"),
    ] {
        let (text, id_bytes) = csv(features, places, prefix);
        std::fs::write(&path, text).unwrap();
        let [ours, pandas] = Cost::beside_python("datasets.py", &["table", path.to_str().unwrap()]);
        println!(
            "{ROWS} rows, {features} features of {places} places, ids like {prefix}7: {:.2} times as fast as pandas, peak {:.2} of features and ids",
            pandas.seconds / ours.seconds,
            ours.bytes / (ROWS * features * size_of::<f32>() + id_bytes) as f64,
        );
    }
    std::fs::remove_file(path).unwrap();
}

/// A table's text, and the size of its ids: eight bytes for an integer, or else their text.
fn csv(features: usize, places: usize, prefix: &str) -> (String, usize) {
    let mut text = (0..features).fold("id,y".to_owned(), |header, column| {
        format!("{header},x{column}")
    });
    let (mut state, mut id_bytes) = (1_u64, 0);
    for row in 0..ROWS {
        let id = format!("{prefix}{}", row * 7_368_787 % ROWS);
        id_bytes += if prefix.is_empty() {
            size_of::<i64>()
        } else {
            id.len()
        };
        write!(text, "\n{id},{}", row % 2).unwrap();
        for _ in 0..features {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            write!(
                text,
                ",{:.places$}",
                (state >> 40) as f64 / f64::from(1 << 22) - 2.0
            )
            .unwrap();
        }
    }
    (text, id_bytes)
}
