//! `infer`: its output is compiled, and loads the files that it came from.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::hyperconf;

/// Compares each file's typed values with its untyped ones.
const CHECKS: &str = r#"
use hyperconf::{Config, Value};

/// A key that a file lacks is `None`, `1` is `1.0` where others have fractions, and `(1, 2)` is a list.
fn is_same(typed: &Value, plain: &Value) -> bool {
    match (typed.entries(), plain.entries(), typed.as_list(), plain.as_list()) {
        (Some(ours), Some(theirs), ..) => {
            typed.tag() == plain.tag() && ours.chain(theirs).all(|(key, _)| is_same(&typed[key], &plain[key]))
        }
        (.., Some(ours), Some(theirs)) => ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b)),
        (.., Some(_), None) => plain.extract::<Vec<Value>>().is_ok_and(|it| is_same(typed, &it.into())),
        _ if plain.as_str().is_some_and(|it| it == "???" || it.contains("${")) => true,
        _ => typed == plain || plain.extract::<i32>().is_ok_and(|it| *typed == Value::from(f64::from(it)) && plain.as_str().is_none()),
    }
}

#[allow(dead_code)]
fn check_lines<T: Config>(file: &str, lines: &[&str]) -> usize {
    let compared = lines.iter().filter_map(|line| {
        let plain = Value::loader().file(file).args(line.split_whitespace()).load().ok()?;
        let typed = T::loader().file(file).args(line.split_whitespace()).load().unwrap_or_else(|it| panic!("{file} {line}: {it}"));
        let typed = typed.to_value().unwrap();
        assert!(is_same(&typed, &plain), "{file} {line}:\n{typed}\n{}", *plain);
        Some(())
    });
    compared.count()
}

fn check<T: Config>(files: &[&str]) {
    for file in files {
        let untyped = Value::loader().partial().file(file);
        let choices = untyped.group_choices();
        for arguments in &choices {
            // `infer` has left out an option that does not load at all.
            let Ok(plain) = untyped.clone().args(arguments).load() else { continue };
            let typed = T::loader().file(file).args(arguments).load().unwrap_or_else(|it| panic!("{file} {arguments:?}: {it}"));
            let typed = typed.to_value().unwrap();
            assert!(is_same(&typed, &plain), "{file} {arguments:?}:\n{typed}\n{}", *plain);
            if files.len() == 1 && choices.len() == 1 && plain.warnings().is_empty() && !std::fs::read_to_string(file).unwrap().contains(" !") {
                assert!(is_same(&T::loader().load().unwrap().to_value().unwrap(), &plain), "the defaults of {file}");
            }
        }
    }
}
"#;

fn infer(files: &[String]) -> String {
    let arguments = ["infer", "--name", "Train"]
        .into_iter()
        .chain(files.iter().map(String::as_str));
    let run = hyperconf(&Vec::from_iter(arguments), "");
    assert_eq!(run.status, Some(0), "{files:?}: {}", run.err);
    run.out
}

/// Makes a program with the types of each set of files, and runs it.
pub fn assert_round_trips(name: &str, sets: &[Vec<String>]) {
    assert_lines_round_trip(name, sets, &[]);
}

/// The same, also for the command `lines` of each set's first file. Most of them must compose.
pub fn assert_lines_round_trip(name: &str, sets: &[Vec<String>], lines: &[Vec<String>]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("infer");
    let project = shared.join(name);
    std::fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = '{name}'\nedition = '2024'\n[profile.dev]\ndebug = false\n\
         [dependencies]\nhyperconf = {{ path = {:?}, features = ['python'] }}",
        root.join("runtime")
    );
    std::fs::write(project.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    let (mut modules, mut calls, mut sources) =
        (String::new(), String::new(), Vec::<PathBuf>::new());
    for (index, files) in sets.iter().enumerate() {
        sources.push(project.join(format!("src/set{index}.rs")));
        std::fs::write(&sources[index], infer(files)).unwrap();
        modules += &format!("mod set{index};\n");
        calls += &format!("check::<set{index}::Train>(&{files:?});\n");
        if let Some(lines) = lines.get(index) {
            calls += &format!(
                "assert!(check_lines::<set{index}::Train>({:?}, &{lines:?}) > {});\n",
                files[0],
                lines.len() / 2
            );
        }
    }
    let main = format!("#![deny(warnings)]\n{modules}{CHECKS}\nfn main() {{\n{calls}}}");
    std::fs::write(project.join("src/main.rs"), main).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["run", "--quiet", "--offline"])
        .current_dir(&project);
    assert!(
        cargo
            .env("CARGO_TARGET_DIR", shared.join("target"))
            .status()
            .unwrap()
            .success()
    );
    // The README's commands do without rustfmt.
    if Command::new("rustfmt")
        .arg("--version")
        .output()
        .is_ok_and(|it| it.status.success())
    {
        assert!(
            Command::new("rustfmt")
                .args(["--check", "--edition=2024"])
                .args(sources)
                .status()
                .unwrap()
                .success()
        );
    }
}

fn written(folder: &Path, files: &[(&str, &str)]) -> Vec<String> {
    let write = |(name, text): &(&str, &str)| {
        std::fs::write(folder.join(name), text).unwrap();
        folder.join(name).to_str().unwrap().to_owned()
    };
    files.iter().map(write).collect()
}

#[test]
fn the_manual_shows_what_it_prints() {
    let page = include_str!("../../../docs/infer.md");
    let blocks = |language| {
        Vec::from_iter(
            page.split(language)
                .skip(1)
                .map(|it| it.split("```").next().unwrap()),
        )
    };
    let (inputs, folder) = (blocks("```yaml\n"), tempfile::tempdir().unwrap());
    let files = written(
        folder.path(),
        &[("a.yaml", inputs[0]), ("b.yaml", inputs[1])],
    );
    assert_eq!(infer(&files), blocks("```rust\n")[0]);
}

#[test]
fn awkward_files_load_back_alone_and_together() {
    let folder = tempfile::tempdir().unwrap();
    let files = written(
        folder.path(),
        &[
            (
                "keys.yaml",
                r#"{type: a, self: 1, Self: 2, 1st: 3, a.b: 4, a-b: 5, a_b: 6, odd: {"": 7}, größe: 8, "x\"\n": "\\ \" \u202e \\${no}",
                    config: {option: {vec: {a: 1}}}, train: {config: {b: 2}}, UPPER: {A_B: 1, C: 2}, kebab: {a-b: 1}}"#,
            ),
            (
                "values.yaml",
                "{type: a, big: 18446744073709551615, huge: 99999999999999999999, near: [9007199254740993, 0.5], low: -3, \
                  odd: [.inf, -.inf, 1e300], zero: 010, mixed: [1, a, 2.5, null, [], {}, {k: [true]}, 5000000000], \
                  word: None, empty: {}, none: [], labels: {0: a, -1: b}, grid: [[1, 2], [3]], kind: {a: 1}, \
                  by_id: {1: {a: 1}}, maybe: {a: 1}, other: 1, \
                  steps: [{type: Self}, {type: x.Resize, size: 2}, {type: y.Resize}, {type: x.Resize, keep: true}]}",
            ),
            (
                "other.json",
                r#"{"type": "a", "word": null, "labels": {"5": "c"}, "kind": 3, "by_id": {"1": {"b": 2}}, "maybe": null, "other": {"a": 1}, "low": 0.5}"#,
            ),
            (
                "tagged.yaml",
                "type: b\nloss: !Focal {gamma: 2}\nall: [ !A 1]",
            ),
            (
                "plain.toml",
                "type = 'c'\nwhen = 2020-01-01\n[[runs]]\nseed = 1\n[[runs]]\nname = 'b'",
            ),
            (
                "script.py",
                "from torch.optim import Adam\ntype = 'd'\nBATCH = 2 ** 5\nopt = dict(type=Adam, betas=(0.9, 0.99), size=BATCH)",
            ),
        ],
    );
    let mut sets = Vec::from_iter(files.iter().map(|file| vec![file.clone()]));
    // An enum would drop the base's `lr`, and give the last file that of the one before.
    let family = [
        ("base.yaml", "optimizer: {type: adam, lr: 0.001}"),
        (
            "own.yaml",
            "{_base_: base.yaml, optimizer: {type: sgd, lr: 0.1}}",
        ),
        ("kept.yaml", "{_base_: base.yaml, optimizer: {type: sgd}}"),
    ];
    let tuples = [
        (
            "tuples.yaml",
            "a: (600, 800)\nb: ((1, 2), (3,))\nc: ('x y', z)\nd: ()\ne: [ '(0.5, 1)' ]\nf: (1, 2)\ng: (1, 2)\nh: (1, x, (2, 3))",
        ),
        ("lists.yaml", "a: [1]\nb: ((4, 5),)\nf: auto\ng: 3"),
    ];
    let tuples = written(folder.path(), &tuples);
    sets.extend([
        tuples[..1].to_vec(),
        tuples,
        written(folder.path(), &family),
        files.clone(),
        files[1..3].to_vec(),
        vec![files[2].clone(), files[1].clone()],
    ]);
    assert_round_trips("awkward", &sets);
}

#[test]
fn what_is_yet_to_come_has_no_type_and_no_default() {
    let run = hyperconf(&["infer", "-", "--no-resolve"], "a: ???\nb: ${c}");
    assert!(
        run.out
            .ends_with("pub struct Settings {\n    pub a: Value,\n    pub b: Value,\n}\n"),
        "{run:?}"
    );
}

#[test]
fn a_tuple_is_a_list_but_other_text_in_brackets_is_not() {
    for (text, expected) in [
        (
            "(600, 800)",
            "#[config(default = [600, 800])]\n    pub a: Vec<u64>,",
        ),
        ("(0.9,)", "a: Vec<f64>,"),
        ("((1, -2), (3, 4))", "a: Vec<Vec<i64>>,"),
        ("('train set', val)", "a: Vec<String>,"),
        ("(none)", "a: String,"),
        ("(see above, or ask)", "a: String,"),
        (r"(\d+),(\d+)", "a: String,"),
        ("(1, 2) or (3, 4)", "a: String,"),
    ] {
        let run = hyperconf(&["infer", "-"], &format!("a: {text}"));
        assert!(run.out.contains(expected), "{text}: {run:?}");
    }
}

#[test]
fn a_bad_name_or_file_is_refused() {
    for (name, input, expected) in [
        ("my train", "a: 1", "must be letters and digits"),
        ("Config", "a: 1", "needs that name"),
        ("Train", "[1]", "map"),
        ("Train", "'': 1", "named settings"),
        ("Train", "a: [", "<stdin>:1"),
    ] {
        let run = hyperconf(&["infer", "-", "--name", name], input);
        assert!(
            run.status == Some(2) && run.out.is_empty() && run.err.contains(expected),
            "{run:?}"
        );
    }
}

#[test]
fn the_outermost_type_gets_the_short_name() {
    let folder = tempfile::tempdir().unwrap();
    let text = "{model: {train: {a: 1}}, train: {b: 1}}";
    let code = infer(&written(folder.path(), &[("a.yaml", text)]));
    assert!(
        code.contains("pub struct ModelTrain {\n    #[config(default = 1)]\n    pub a:"),
        "{code}"
    );
}

#[test]
fn the_types_of_a_tree_load_every_option() {
    let folder = tempfile::tempdir().unwrap();
    for group in ["exp", "db/cache", "optimizer", "extra", "hooks"] {
        std::fs::create_dir_all(folder.path().join(group)).unwrap();
    }
    let files = written(
        folder.path(),
        &[
            (
                "main.yaml",
                "defaults: [{exp: '???'}, {db: mysql}, {optimizer: adam}, {hooks: [save]}, _self_]\nurl: ${db.name}-${steps}\nout: ???\nlog: ${out}/log",
            ),
            ("exp/a.yaml", "# @package _global_\nsteps: 1\nteacher: ???"),
            (
                "exp/b.yaml",
                "# @package _global_\nsteps: 2\nteacher: b.pt\noptimizer: {lr: 0.5}",
            ),
            (
                "db/mysql.yaml",
                "defaults: [{cache: small}]\nname: mysql\nport: 1\npassword: ???",
            ),
            (
                "db/sqlite.yaml",
                "name: sqlite\nfile: ${.name}.db\nlock: ${out}.lock",
            ),
            ("db/memory.yaml", "name: memory"),
            ("db/cache/small.yaml", "size: 1"),
            ("db/cache/none.yaml", ""),
            (
                "optimizer/adam.yaml",
                "_target_: optim.Adam\nlr: 0.1\nbetas: [0.9, 0.99]",
            ),
            (
                "optimizer/sgd.yaml",
                "_target_: optim.SGD\nlr: 0.1\n_convert_: all",
            ),
            ("extra/one.yaml", "flag: true"),
            ("hooks/save.yaml", "save: {every: 1}"),
            ("hooks/stop.yaml", "stop: {patience: 3}"),
        ],
    );
    let code = infer(&files[..1]);
    for part in [
        "pub struct Db {",
        "    Sgd {",
        "pub teacher: Deferred<Option<String>>",
        "pub extra: Option<Extra>",
        "pub struct Hooks {\n    pub save: Option<Save>,\n    pub stop: Option<Stop>,",
        "tag = \"_target_\"",
    ] {
        assert!(code.contains(part), "{part}\n{code}");
    }
    assert!(
        !code.contains("default") && !code.contains("untagged"),
        "{code}"
    );
    assert_round_trips("tree", &[files[..1].to_vec()]);
}

#[test]
fn no_variable_folder_time_or_password_becomes_a_default() {
    let yaml = "a: ${oc.env:MINE}\nb: [x, 'to ${a}']\nc: ${hydra:runtime.cwd}/data\nd: y${now:%Y}\npassword: hunter2\nlr: 0.5\ncopy: ${lr}";
    let python =
        "import os\na = os.getenv('MINE', 'x').upper()\nb = '{{fileDirname}}'\nlr = 0.5\ncopy = lr";
    let folder = tempfile::tempdir().unwrap();
    for file in written(folder.path(), &[("a.yaml", yaml), ("a.py", python)]) {
        let mut command = Command::new(crate::HYPERCONF);
        command
            .args(["infer", &file])
            .env("MINE", "hunter2")
            .current_dir(Path::new(&file).parent().unwrap());
        let code = crate::run(&mut command, b"").out;
        assert_eq!(code.matches("default = ").count(), 2, "{code}");
        assert_eq!(code.matches("default = 0.5").count(), 2, "{code}");
    }
}
