//! Inputs that are too deep, too large, or too wrong.

use hyperconf::ProblemKind::Limit;
use hyperconf::{Config, Format, Limits, Result, Value};

use crate::support::*;

/// Runs `work` on the stack that Rust gives a thread by default.
fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[track_caller]
fn assert_past_limit<T: std::fmt::Debug>(result: Result<T>, limit: &str) {
    let error = result.unwrap_err();
    assert!(
        error.problems()[0].kind() == Limit && error.to_string().contains(limit),
        "{error}"
    );
}

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    open.repeat(levels) + inner + &close.repeat(levels)
}

#[derive(Config, Clone, Debug, PartialEq)]
enum Chain {
    #[config(default)]
    Link { a: Option<Box<Chain>> },
}

/// As many types to a level of the file as anyone could write.
#[derive(Config, Clone, Debug, PartialEq)]
struct Wrapped(Option<Box<Heavy>>);

#[derive(Config, Clone, Debug, PartialEq)]
enum Heavy {
    #[config(default)]
    Link(std::sync::Arc<One<hyperconf::Secret<Wrapped>>>),
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(untagged)]
enum Nest {
    Leaf(u8),
    More(Vec<Nest>),
}

#[test]
fn the_deepest_input_that_is_allowed_goes_all_the_way_round() {
    fn round<T: Config + Clone + PartialEq + std::fmt::Debug>(text: String) {
        let mut config: T = yaml(&text).unwrap();
        config.override_with("").unwrap();
        for format in [Format::Yaml, Format::Json] {
            assert_eq!(
                T::from_text(config.to_text(format).unwrap(), format).unwrap(),
                config
            );
        }
    }
    on_a_small_stack(|| round::<Value>(nested("{a: ", "1", "}", 128)));
    on_a_small_stack(|| round::<Value>(nested("[", "1", "]", 128)));
    on_a_small_stack(|| round::<Chain>(nested("{a: ", "null", "}", 128)));
    on_a_small_stack(|| round::<Nest>(nested("[", "1", "]", 128)));
}

#[test]
fn deeper_input_is_refused_by_every_way_in() {
    on_a_small_stack(|| {
        for levels in [129, 100_000] {
            assert_past_limit(yaml::<Value>(&nested("[", "", "]", levels)), "128");
            assert_past_limit(yaml::<Value>(&"- ".repeat(levels)), "128");
            assert_past_limit(
                Value::from_text(nested("{\"a\":", "1", "}", levels), Format::Json),
                "128",
            );
            assert_past_limit(
                Value::from_text(
                    nested("a = [", "", "]", levels).replace("[a = ", "["),
                    Format::Toml,
                ),
                "80",
            );
            assert_past_limit(
                Value::from_text("a.".repeat(levels) + "a = 1", Format::Toml),
                "80",
            );
            assert_past_limit(
                Value::from_args([format!("+a={}", nested("[", "", "]", levels))]),
                "128",
            );
            assert_past_limit(
                Value::from_args([format!("+{}a=1", "a.".repeat(levels))]),
                "128",
            );
            assert_past_limit(
                Chain::from_args([format!("{}a=null", "a.".repeat(levels))]),
                "128",
            );
            assert_past_limit(
                yaml::<Value>(&format!("a: {}", nested("${", "b", "}", levels * 2))),
                "128",
            );
        }
        assert_past_limit(yaml::<Heavy>(&nested("{x: ", "null", "}", 128)), "128");
        let deep = nested("[", "*a", "]", 100);
        assert_past_limit(
            yaml::<Value>(&format!("a: &a {}\nb: {deep}", nested("[", "", "]", 100))),
            "128",
        );
        let chain: String = (0..1000)
            .map(|n| format!("a{n}: ${{a{}}}\n", n + 1))
            .collect();
        assert_past_limit(yaml::<Value>(&(chain + "a1000: 1")), "128");
        let deep_chain: String = (0..100)
            .map(|n| {
                format!(
                    "a{n}: {}\n",
                    nested("[", &format!("'${{a{}}}'", n + 1), "]", 100)
                )
            })
            .collect();
        assert_past_limit(yaml::<Value>(&(deep_chain + "a100: 1")), "128");
    });
}

#[test]
fn the_loader_can_change_each_limit() {
    let load = |limits, text: &str| {
        Value::loader()
            .limits(limits)
            .text(text, Format::Yaml)
            .load()
    };
    let (limits, aliases) = (Limits::default(), "a: &a [xx, yy]\nb: [*a, *a]");
    assert_past_limit(load(limits.file_bytes(5), aliases), "5 bytes");
    assert_past_limit(load(limits.growth_nodes(5), aliases), "5 values");
    assert_past_limit(load(limits.growth_bytes(7), aliases), "7 bytes");
    load(limits.growth_nodes(6).growth_bytes(8), aliases).unwrap();
    let references = "a: [xx, yy]\nb: ${a}\nc: ${a}\nd: ${a}";
    assert_eq!(
        load(limits.growth_nodes(5), references)
            .unwrap_err()
            .problems()
            .len(),
        1
    );
    assert_past_limit(load(limits.growth_bytes(11), references), "11 bytes");
    load(limits.growth_nodes(9).growth_bytes(12), references).unwrap();
    load(limits.nesting(140), &nested("[", "", "]", 140)).unwrap();
}

#[test]
fn references_and_explain_have_a_share_of_the_limit_on_values() {
    let loader = |values, text: &str| {
        Value::loader()
            .limits(Limits::default().values(values))
            .text(text, Format::Yaml)
    };
    let references = "a: 1\nb: ${a}\nc: ${a}\nd: ${a}\ne: ${a}";
    loader(40, references).load().unwrap();
    assert_past_limit(loader(20, references).load(), "2 references");
    assert_eq!(
        loader(20, references).load().unwrap_err().problems().len(),
        1
    );
    let list = "a: [1, 2, 3, 4, 5, 6]";
    loader(12, list).load().unwrap();
    assert_past_limit(loader(12, list).explain(""), "6 keys and values");
}

#[test]
fn the_defaults_of_a_long_list_count_against_the_limit_on_values() {
    #[derive(Config, Debug)]
    struct Layer {
        width: Option<u32>,
        depth: Option<u32>,
        #[config(default = 1)]
        stride: u32,
    }
    #[derive(Config, Debug)]
    struct Model {
        layers: Vec<Layer>,
    }
    let load = |values| {
        let loader = Model::loader().limits(Limits::default().values(values));
        loader
            .text("layers: [{}, {}, {}, {}, {}]", Format::Yaml)
            .load()
    };
    assert_eq!(load(23).unwrap().layers.len(), 5);
    assert_past_limit(load(10), "with its defaults, the config is larger");
    assert_eq!(load(10).unwrap_err().problems().len(), 1);
}

#[test]
fn a_thousand_errors_print_as_twenty_and_a_count() {
    let text: String = (0..1000).map(|n| format!("key{n}: 1\n")).collect();
    let error = yaml::<Train>(&text).unwrap_err();
    let message = error.to_string();
    assert_eq!(
        (error.problems().len(), message.matches("error:").count()),
        (1000, 20)
    );
    assert!(message.contains("`key19`") && message.ends_with("... and 980 more, 1000 in all"));
}

#[test]
fn the_limit_on_a_chain_of_references_ignores_the_order_of_keys() {
    for links in 125..132 {
        let mut lines = Vec::from_iter((0..links).map(|n| format!("a{n}: ${{a{}}}\n", n + 1)));
        lines.push(format!("a{links}: 1\n"));
        for _ in 0..4 {
            assert_eq!(
                yaml::<Value>(&lines.concat()).is_ok(),
                links <= 128,
                "{links}"
            );
            lines.reverse();
            lines.rotate_left(links / 3);
        }
    }
}

#[test]
fn the_keys_and_values_of_all_files_count_towards_one_limit() {
    let list = format!("[{}]", vec!["1"; 60].join(","));
    for (format, text) in [
        (Format::Yaml, format!("a: {list}")),
        (Format::Json, format!(r#"{{"a": {list}}}"#)),
        (Format::Toml, format!("a = {list}")),
    ] {
        let one = Value::loader()
            .limits(Limits::default().values(100))
            .text(&text, format);
        assert_eq!(one.clone().load().unwrap()["a"][59], 1);
        assert_past_limit(one.text(&text, format).load(), "100 keys and values");
    }
}

#[test]
fn problems_are_not_kept_without_end() {
    let text = format!(r#"{{"x": [{}]}}"#, vec!["true"; 100_100].join(","));
    let error = One::<Vec<u8>>::from_text(text, Format::Json).unwrap_err();
    assert_eq!(error.problems().len(), 100_000);
    assert!(error.to_string().ends_with("... and at least 99980 more"));
}

#[test]
fn places_are_right_all_along_a_long_text() {
    let line = |n: usize| format!("k{n}: [{}]\n", vec!["é"; n].join(", "));
    let config: Value = yaml(&String::from_iter((1..300).map(line))).unwrap();
    for n in 1..300 {
        let last = config[format!("k{n}").as_str()][n - 1].origin();
        assert_eq!(
            (last.line(), last.column()),
            (Some(n), Some(line(n).chars().count() - 2))
        );
    }
}
