//! Hydra's trees: its flags, and the types that `infer` writes for trees that are made up from a seed.

use std::path::Path;

use hyperconf::{Config, Outcome, Value};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::hyperconf;
use crate::infer::assert_lines_round_trip;

const GROUPS: [(&str, &[&str]); 4] = [
    ("model", &["a", "b", "deep/c"]),
    ("store", &["a", "cloud/east", "cloud/eu/west"]),
    ("alarm", &["a", "b"]),
    ("exp", &["a", "b", "more/c"]),
];

fn write(root: &Path, name: &str, text: &str) -> String {
    std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
    std::fs::write(root.join(name), text).unwrap();
    root.join(name).to_str().unwrap().to_owned()
}

struct Maker(TestRunner);

impl Maker {
    fn below(&mut self, end: usize) -> usize {
        (0..end).new_tree(&mut self.0).unwrap().current()
    }

    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.below(options.len())]
    }

    fn entries(&mut self, depth: usize) -> String {
        let mut text = String::new();
        for (key, values) in [
            ("n", &["1", "2", "0.5", "-3"][..]),
            ("s", &["x", "y", "null"]),
            ("l", &["[]", "[1]", "[0.5, 2]"]),
            ("m", &["true", "7", "z"]),
            ("inner", &[]),
        ] {
            match self.below(2) {
                0 if !values.is_empty() => text += &format!("{key}: {}, ", self.pick(values)),
                0 if depth > 0 => text += &format!("{key}: {{{}}}, ", self.entries(depth - 1)),
                _ => {}
            }
        }
        text
    }

    /// Gives its primary file, and whether its models have tags.
    fn tree(&mut self, root: &Path) -> (String, bool) {
        let has_tags = self.below(3) > 0;
        for (group, options) in &GROUPS[..3] {
            for option in *options {
                let tag = if has_tags && *group == "model" {
                    format!("_target_: nets.{}, ", option.replace('/', "."))
                } else {
                    String::new()
                };
                let list = self.pick(if *option == "a" {
                    &["", "defaults: [{part: x}], "]
                } else {
                    &[""]
                });
                write(
                    root,
                    &format!("{group}/{option}.yaml"),
                    &format!("{{{list}{tag}{}}}", self.entries(2)),
                );
                for part in ["x", "y"].iter().filter(|_| !list.is_empty()) {
                    write(
                        root,
                        &format!("{group}/part/{part}.yaml"),
                        &format!("{{{}}}", self.entries(1)),
                    );
                }
            }
        }
        for option in GROUPS[3].1 {
            let list = self.pick(&[
                "",
                "defaults: [{override /model: b}], ",
                "defaults: [{override /store: cloud/east}], ",
            ]);
            let tag = self.pick(&["", "", "", "", "", "_target_: nets.own, "]);
            let text = format!(
                "# @package _global_\n{{{list}model: {{{tag}{}}}, store: {{{}}}, {}}}",
                self.entries(2),
                self.entries(1),
                self.entries(1)
            );
            write(root, &format!("exp/{option}.yaml"), &text);
        }
        let (own, exp) = (self.pick(&["_self_, ", ""]), self.pick(&["null", "a"]));
        let text = format!(
            "{{defaults: [{own}{{model: a}}, {{store: a}}, {{alarm: a}}, {{exp: {exp}}}], seed: 1, store: {{{}}}}}",
            self.entries(1)
        );
        (write(root, "main.yaml", &text), has_tags)
    }

    fn line(&mut self, has_tags: bool) -> String {
        let mut words = Vec::new();
        for (group, options) in GROUPS {
            match self.below(5) {
                // Another group's keys would be left with no tag, which `infer` warns of.
                0 if !(has_tags && group == "model") => words.push(format!("~{group}")),
                1..=3 => words.push(format!("{group}={}", self.pick(options))),
                _ => {}
            }
        }
        words.join(" ")
    }
}

#[test]
fn the_types_of_made_up_trees_give_what_show_does() {
    let (root, mut maker) = (
        tempfile::tempdir().unwrap(),
        Maker(TestRunner::deterministic()),
    );
    let (mut sets, mut lines) = (Vec::new(), Vec::new());
    for number in 0..12 {
        let (primary, has_tags) = maker.tree(&root.path().join(number.to_string()));
        sets.push(vec![primary]);
        lines.push(Vec::from_iter((0..100).map(|_| maker.line(has_tags))));
    }
    assert_lines_round_trip("trees", &sets, &lines);
}

fn small_tree(root: &Path) -> String {
    write(
        root,
        "conf/model/a.yaml",
        "{_target_: nn.Linear, size: {width: 1, depth: 1}}",
    );
    write(
        root,
        "conf/model/deep/b.yaml",
        "{_target_: lora.Linear, size: {width: 2, depth: 2}}",
    );
    write(
        root,
        "conf/exp/fast.yaml",
        "# @package _global_\nmodel: {lr: 0.5}",
    );
    write(
        root,
        "conf/jobs/long.yaml",
        "# @package _global_\n{defaults: [/main, _self_], steps: 9}",
    );
    write(root, "conf/jobs/short.yaml", "steps: 2");
    write(root, "extra/model/c.yaml", "_target_: nn.Conv");
    write(
        root,
        "extra/other.yaml",
        "{defaults: [{model: a}], steps: 5}",
    );
    write(
        root,
        "conf/main.yaml",
        "{defaults: [{model: a}, {exp: null}], steps: 1}",
    )
}

#[test]
fn it_names_a_line_that_its_types_will_not_load() {
    let root = tempfile::tempdir().unwrap();
    let search = format!("hydra.searchpath=[file://{}/extra]", root.path().display());
    let run = hyperconf(&["infer", &small_tree(root.path()), &search], "");
    assert!(
        run.err
            .contains("will not load `exp=fast '~model'`: `model` has no tag"),
        "{run:?}"
    );
    let counts = [
        "lr: Option<f64>",
        "pub struct Size ",
        "size: Size",
        "    LoraLinear {",
        "    Conv {",
    ]
    .map(|part| run.out.matches(part).count());
    assert_eq!(counts, [3, 1, 2, 1, 1], "{}", run.out);
}

#[test]
fn hydras_flags_work_in_a_program_and_in_the_command() {
    let root = tempfile::tempdir().unwrap();
    let (primary, top) = (small_tree(root.path()), root.path().display());
    for (line, key, expected) in [
        (
            format!("-cp {top}/conf -cn main model=deep/b"),
            "model.size.width",
            2,
        ),
        (
            format!("--config-path={top}/conf --config-name jobs/long.yaml"),
            "steps",
            9,
        ),
        (format!("-cp={top}/conf -cn=jobs/short"), "jobs.steps", 2),
        (
            format!("-cp {top}/conf -cd {top}/extra -cn other"),
            "model.size.width",
            1,
        ),
        (
            format!("--config-dir {top}/extra -cp {top}/conf -cn main model=c"),
            "steps",
            1,
        ),
    ] {
        let words = Vec::from_iter(line.split(' '));
        let shown = hyperconf(&[&["show"], &words[..]].concat(), "");
        let Ok(Outcome::Run(config)) = Value::cli().try_parse(&words) else {
            panic!("{line}: {shown:?}");
        };
        assert_eq!(*config.get(key).unwrap(), expected, "{line}");
        assert_eq!(
            Value::from_text(shown.out, hyperconf::Format::Yaml).unwrap(),
            *config,
            "{line}"
        );
        assert_eq!(
            hyperconf(&[&["infer"], &words[..]].concat(), "").status,
            Some(0),
            "{line}"
        );
    }
    let printed = |words: &[&str]| match Value::cli().file(&primary).try_parse(words).unwrap() {
        Outcome::Print(text) => text,
        _ => panic!("nothing was printed"),
    };
    assert!(printed(&["-cn", "jobs/long", "--print-config"]).contains("steps: 9"));
    assert!(
        printed(&["--help"]).contains("deep/b") && !printed(&["--help"]).contains("model/deep")
    );
}

#[test]
fn check_folder_tries_an_option_in_a_subfolder() {
    #[derive(Config)]
    struct Train {
        store: Store,
    }
    #[derive(Config)]
    struct Store {
        size: u8,
    }
    let root = tempfile::tempdir().unwrap();
    write(root.path(), "main.yaml", "defaults: [{store: a}]");
    write(root.path(), "store/a.yaml", "size: 1");
    write(root.path(), "store/cloud/east.yaml", "size: 2");
    assert_eq!(Train::loader().check_folder(&root).unwrap(), 3);
    write(root.path(), "store/cloud/east.yaml", "sise: 2");
    assert!(
        Train::loader()
            .check_folder(&root)
            .unwrap_err()
            .to_string()
            .contains("sise")
    );
}

#[test]
fn the_primary_files_own_keys_are_required() {
    let root = tempfile::tempdir().unwrap();
    write(
        root.path(),
        "model/deep/a.yaml",
        "{defaults: [{/head: a}], _target_: A, decay: 0}",
    );
    write(root.path(), "model/b.yaml", "{_target_: B, decay: 0.5}");
    write(root.path(), "head/a.yaml", "size: 1");
    let primary = write(
        root.path(),
        "main.yaml",
        "{defaults: [{model: deep/a}], seed: 0}",
    );
    let code = hyperconf(&["infer", &primary], "").out;
    assert!(
        code.contains("pub seed: u64,") && code.matches("decay: f64").count() == 2,
        "{code}"
    );
    assert!(
        hyperconf(&["show", &primary, "model=a"], "")
            .err
            .contains("did you mean `deep/a`?")
    );
}
