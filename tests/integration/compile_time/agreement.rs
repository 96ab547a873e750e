//! The compiler and the running program give one verdict on a rule.
//!
//! The same random rules go into two programs. One has literal defaults and is only
//! checked. The other hides them from the compiler, and is run.

use std::collections::BTreeSet;
use std::process::Output;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::scratch;

const CASES: usize = 240;

const INTEGERS: [(&str, &[&str]); 5] = [
    ("u8", &["0", "1", "2", "3", "7", "16", "128", "255"]),
    ("i8", &["-128", "-7", "-1", "0", "1", "2", "3", "127"]),
    (
        "u32",
        &["0", "1", "2", "8", "512", "65_536", "4_294_967_295"],
    ),
    (
        "i64",
        &[
            "-9223372036854775808",
            "-1",
            "0",
            "3",
            "1000",
            "9007199254740993",
        ],
    ),
    (
        "u64",
        &["0", "1", "5", "4294967296", "18446744073709551615"],
    ),
];
const FLOATS: &[&str] = &[
    "0.0",
    "-0.0",
    "0.1",
    "0.2",
    "0.3",
    "0.7",
    "1.0",
    "-1.5",
    "3e38",
    "1e-30",
    "16777217.0",
];
const TEXTS: &[&str] = &[r#""a""#, r#""b""#, r#""é""#];

fn words(words: &'static [&'static str]) -> BoxedStrategy<String> {
    select(words).prop_map(str::to_owned).boxed()
}

fn joined(
    a: BoxedStrategy<String>,
    operators: &'static [&'static str],
    b: BoxedStrategy<String>,
) -> BoxedStrategy<String> {
    (a, select(operators), b)
        .prop_map(|(a, operator, b)| format!("({a} {operator} {b})"))
        .boxed()
}

/// A comparison of arithmetic. No operator has only literals, which the compiler itself would judge.
fn comparison(
    fields: BoxedStrategy<String>,
    literals: &'static [&'static str],
) -> BoxedStrategy<String> {
    const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%"];
    let number = fields.prop_recursive(2, 6, 2, move |inner| {
        let either = prop_oneof![inner.clone(), words(literals)].boxed();
        prop_oneof![
            joined(inner.clone(), ARITHMETIC, either),
            joined(words(literals), ARITHMETIC, inner)
        ]
    });
    let number = number.boxed();
    let either = prop_oneof![number.clone(), words(literals)].boxed();
    joined(number, &["<", "<=", ">", ">=", "==", "!="], either)
}

/// Two structs on one line, with `«` and `»` around each default.
fn case(index: usize) -> impl Strategy<Value = String> {
    let (integer, literals) = INTEGERS[index % INTEGERS.len()];
    let float = ["f32", "f64"][index % 2];
    let integers = if integer.starts_with('i') {
        &["a", "inner.b", "(-a)"][..]
    } else {
        &["a", "inner.b"]
    };
    let floats = prop_oneof![words(&["x", "y", "(-x)"]), Just(format!("(a as {float})"))];
    let simple = prop_oneof![
        3 => comparison(words(integers), literals),
        3 => comparison(floats.boxed(), FLOATS),
        1 => joined(words(&["name"]), &["==", "!="], words(TEXTS)),
        1 => words(&["flag", "(flag == true)"]),
    ];
    let rule = simple.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            joined(inner.clone(), &["&&", "||"], inner.clone()),
            inner.prop_map(|it| format!("!{it}"))
        ]
    });
    let defaults = (
        select(literals),
        select(literals),
        select(FLOATS),
        select(FLOATS),
        select(TEXTS),
        any::<bool>(),
    );
    (rule, defaults).prop_map(move |(rule, (a, b, x, y, name, flag))| {
        format!(
            "#[derive(Config)] #[config(restrict({rule}))] struct Case{index} {{ \
             #[config(default = «{a}»)] a: {integer}, #[config(default(b: «{b}»))] inner: Inner{index}, \
             #[config(default = «{x}»)] x: {float}, #[config(default = «{y}»)] y: {float}, \
             #[config(default = ‹{name}›)] name: String, #[config(default = «{flag}»)] flag: bool }} \
             #[derive(Config)] struct Inner{index} {{ #[config(default = 1)] b: {integer} }}\n"
        )
    })
}

fn cargo(command: &str, source: &str) -> Output {
    let project = scratch::project("agreement", &["derive"], "");
    std::fs::write(project.join("src/main.rs"), source).unwrap();
    let mut cargo = scratch::cargo(&project, command);
    cargo.arg("--message-format=short").output().unwrap()
}

#[test]
fn random_rules_get_the_same_verdict_from_the_compiler_and_the_program() {
    let mut runner = TestRunner::deterministic();
    let cases: Vec<_> = (0..CASES)
        .map(|index| case(index).new_tree(&mut runner).unwrap().current())
        .collect();
    let program = |cases: String, main: String| {
        format!("#![allow(warnings)] use hyperconf::Config;\n{cases}fn main() {{ {main} }}")
    };

    let literal = cases.concat().replace(['«', '»', '‹', '›'], "");
    let errors =
        String::from_utf8(cargo("check", &program(literal, String::new())).stderr).unwrap();
    let lines = errors
        .lines()
        .filter_map(|line| line.strip_prefix("src/main.rs:"));
    let case_of = |line: &str| {
        assert!(line.contains("the defaults break the rule"), "{line}");
        line.split(':').next().unwrap().parse::<usize>().unwrap() - 2
    };
    let refused: BTreeSet<_> = lines.map(case_of).collect();

    let hidden = cases
        .concat()
        .replace('«', "std::convert::identity(")
        .replace('‹', "String::from(")
        .replace(['»', '›'], ")");
    let report = |index| {
        format!("if Case{index}::default().validate().is_err() {{ println!(\"{index}\") }}")
    };
    let run = cargo("run", &program(hidden, (0..CASES).map(report).collect()));
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    let broken: BTreeSet<usize> = String::from_utf8(run.stdout)
        .unwrap()
        .lines()
        .map(|it| it.parse().unwrap())
        .collect();

    let disagreements: Vec<_> = refused
        .symmetric_difference(&broken)
        .map(|&index| &cases[index])
        .collect();
    assert!(disagreements.is_empty(), "{disagreements:#?}");
    assert!(
        (CASES / 4..CASES * 3 / 4).contains(&broken.len()),
        "{} broken",
        broken.len()
    );
}
