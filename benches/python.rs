//! Loading a folder of Python configs, beside mmengine.

mod support;

use std::path::PathBuf;

use hyperconf::{Config, Value};

use crate::support::Cost;

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [command, list] = &arguments[..]
        && command == "load"
    {
        let files = Vec::from_iter(
            std::fs::read_to_string(list)
                .unwrap()
                .lines()
                .map(PathBuf::from),
        );
        let keys = |file| Value::from_file(file).unwrap().entries().unwrap().len();
        return Cost::report(
            || files.iter().map(keys).sum::<usize>(),
            |keys| keys.to_string(),
        );
    }
    let folder = std::env::var("CONFIGS").expect("CONFIGS names a folder of mmengine configs");
    let list = format!("{}/python-files.txt", env!("CARGO_TARGET_TMPDIR"));
    assert!(
        support::python("python.py")
            .args(["list", &folder, &list])
            .status()
            .unwrap()
            .success()
    );
    let theirs = std::fs::read_to_string(&list).unwrap();
    let both = Vec::from_iter(theirs.lines().filter(|file| Value::from_file(file).is_ok()));
    std::fs::write(&list, both.join("\n")).unwrap();
    let [ours, mmengine] = Cost::beside_python("python.py", &["load", &list]);
    println!(
        "{} of {} files: 1/{:.0} of mmengine's CPU time",
        both.len(),
        theirs.lines().count(),
        mmengine.cpu_seconds / ours.cpu_seconds
    );
}
