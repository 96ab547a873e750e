//! How scalars and keys are read.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use hyperconf::ProblemKind::{DuplicateKey, InvalidValue, Syntax, UnknownKey, Unsupported};
use hyperconf::{Config, Format, IndexMap, Value};

use crate::support::*;

#[test]
fn floats() {
    for (text, number) in [
        ("1e-4", 1e-4),
        (".9", 0.9),
        ("0.", 0.0),
        ("!!float 1e-4", 1e-4),
        ("\"1e-4\"", 1e-4),
        ("1", 1.0),
        ("-.5", -0.5),
        ("1_000.5", 1000.5),
        ("!!float 2", 2.0),
        ("-.inf", f64::NEG_INFINITY),
        ("inf", f64::INFINITY),
    ] {
        assert_eq!(scalar::<f64>(text).unwrap(), number, "{text}");
    }
    assert!(scalar::<f64>(".nan").unwrap().is_nan());
    for text in [
        "1e999", "010", "true", "null", "", "[1]", "1.2.3", "1e", "--1", ".",
    ] {
        refused(scalar::<f64>(text), InvalidValue, "x");
    }
}

#[test]
fn an_f32_is_rounded_once_and_never_to_zero_or_infinity() {
    // By way of an `f64`, this one comes out a bit off.
    assert_eq!(scalar::<f32>("7.038531e-26").unwrap(), 7.038531e-26_f32);
    refused(scalar::<f32>("1e-50"), InvalidValue, "x");
    refused(scalar::<f32>("1e39"), InvalidValue, "x");
}

#[test]
fn integers_are_exact() {
    for (text, number) in [
        ("55_000", 55_000),
        ("1e5", 100_000),
        ("5.0", 5),
        ("0x10", 16),
        ("0o10", 8),
        ("0b11", 3),
        ("-0", 0),
        ("+7", 7),
        ("1.5e3", 1500),
        ("1200e-2", 12),
        ("!!float 5e4", 50_000),
        ("9007199254740993.0", 9_007_199_254_740_993),
    ] {
        assert_eq!(scalar::<i64>(text).unwrap(), number, "{text}");
    }
    for format in [Format::Yaml, Format::Json] {
        let text = format!(r#"{{"x": [{}, {}, {}]}}"#, u64::MAX, i128::MIN, u128::MAX);
        let one = One::<(u64, i128, u128)>::from_text(text, format).unwrap();
        assert_eq!(one.x, (u64::MAX, i128::MIN, u128::MAX));
    }
}

#[test]
fn integers_that_do_not_fit_are_errors() {
    for text in ["1.5", "256", "-1", "1e-1", "1e999999999", "0x", "1 2"] {
        refused(scalar::<u8>(text), InvalidValue, "x");
    }
    assert_says(
        refused(scalar::<u8>("010"), InvalidValue, "x"),
        "write `10`, or `0o10`",
    );
}

#[test]
fn a_decimal_comma_is_named() {
    assert_says(
        refused(scalar::<f64>("0,5"), InvalidValue, "x"),
        "decimal comma",
    );
}

#[test]
fn a_string_is_the_very_text() {
    for text in [
        "no",
        "010",
        "1.10",
        "1_1",
        "12:30",
        "2024-01-05",
        "0x10",
        "1e3",
        "None",
        "True",
    ] {
        assert_eq!(scalar::<String>(text).unwrap(), text);
    }
    assert_eq!(
        One::<String>::from_text(r#"{"x": 1.10}"#, Format::Json)
            .unwrap()
            .x,
        "1.10"
    );
    assert_eq!(
        One::<String>::from_text("x = 2024-01-05", Format::Toml)
            .unwrap()
            .x,
        "2024-01-05"
    );
    for text in ["null", "~", "", "[a]"] {
        refused(scalar::<String>(text), InvalidValue, "x");
    }
}

#[test]
fn booleans() {
    for text in ["True", "yes", "on", "1", "YES", "tRuE", "oN"] {
        assert!(scalar::<bool>(text).unwrap(), "{text}");
    }
    for text in ["False", "no", "off", "0", "OFF"] {
        assert!(!scalar::<bool>(text).unwrap(), "{text}");
    }
    refused(scalar::<bool>("2"), InvalidValue, "x");
}

#[test]
fn options() {
    #[derive(Config, Debug, PartialEq)]
    enum Norm {
        None,
        Batch,
    }
    for text in ["None", "null", "~", ""] {
        assert_eq!(scalar::<Option<u32>>(text).unwrap(), None, "{text}");
        assert_eq!(argument::<Option<Batching>>(text).unwrap(), None, "{text}");
    }
    assert_eq!(scalar::<Option<Norm>>("None").unwrap(), Some(Norm::None));
    assert_eq!(scalar::<Option<Norm>>("null").unwrap(), None);
    for text in ["None", "null", "~", ""] {
        assert_eq!(
            scalar::<Option<String>>(&format!("'{text}'"))
                .unwrap()
                .unwrap(),
            text
        );
        assert_eq!(
            argument::<Option<String>>(&format!("'{text}'"))
                .unwrap()
                .unwrap(),
            text
        );
    }
    assert_says(
        refused(scalar::<Option<String>>("None"), InvalidValue, "x"),
        "write `null`",
    );
    refused(argument::<Option<PathBuf>>("None"), InvalidValue, "x");
}

#[test]
fn python_tuples() {
    assert_eq!(
        scalar::<Vec<u32>>("(60000, 80000)").unwrap(),
        [60000, 80000]
    );
    assert_eq!(scalar::<(u8, u8)>("!!python/tuple [1, 2]").unwrap(), (1, 2));
    assert_eq!(scalar::<[[u8; 1]; 2]>("((1,), (2,))").unwrap(), [[1], [2]]);
    assert_eq!(
        scalar::<Vec<String>>(r#"("coco, train",)"#).unwrap(),
        ["coco, train"]
    );
    assert!(scalar::<Vec<u8>>("()").unwrap().is_empty());
    refused(scalar::<(u8, u8)>("(1, 2, 3)"), InvalidValue, "x");
}

#[test]
fn a_variant_is_found_in_any_case_if_only_one_matches() {
    #[derive(Config, Debug, PartialEq)]
    enum Twins {
        AdamW,
        Adamw,
    }
    for text in [
        "AdamW",
        "adam-w",
        "adamw",
        "!AdamW {}",
        "!AdamW",
        "{type: ADAM_W}",
    ] {
        assert_eq!(
            scalar::<Optimizer>(text).unwrap(),
            Optimizer::AdamW { decay: 0.01 },
            "{text}"
        );
    }
    assert_eq!(
        scalar::<Optimizer>("!AdamW {decay: 0.5}").unwrap(),
        Optimizer::AdamW { decay: 0.5 }
    );
    assert_eq!(scalar::<Twins>("adamw").unwrap(), Twins::Adamw);
    assert_eq!(scalar::<Twins>("adam_w").unwrap(), Twins::AdamW);
    refused(scalar::<Twins>("ADAMW"), InvalidValue, "x");
}

#[test]
fn durations() {
    for (text, millis) in [
        ("30s", 30_000),
        ("1h30m", 5_400_000),
        ("90", 90_000),
        ("0.25", 250),
        ("1.5 min", 90_000),
        ("1d 1ms", 86_400_001),
        ("1e-3", 1),
    ] {
        assert_eq!(
            scalar::<Duration>(text).unwrap(),
            Duration::from_millis(millis),
            "{text}"
        );
    }
    for text in ["-1", "1h30", "s", "1M", "1:30", "1e30", "0.1ns", "''"] {
        refused(scalar::<Duration>(text), InvalidValue, "x");
    }
}

#[test]
fn untyped_scalars_follow_pyyaml_with_three_exceptions() {
    let cases: [(&str, Value); 9] = [
        ("yes", true.into()),
        ("Off", false.into()),
        ("~", None::<bool>.into()),
        ("1_000", 1000.into()),
        ("0x1F", 31.into()),
        ("-0b11", (-3).into()),
        ("1e-4", 1e-4.into()),
        ("1.10", 1.1.into()),
        ("-.INF", f64::NEG_INFINITY.into()),
    ];
    for (text, value) in cases {
        assert_eq!(scalar::<Value>(text).unwrap(), value, "{text}");
    }
    for text in [
        "010",
        "12:30",
        "2024-01-05",
        "y",
        "None",
        "yEs",
        "0o10",
        "inf",
        "(1, 2)",
        "1e999",
    ] {
        assert_eq!(scalar::<Value>(text).unwrap(), text);
    }
}

#[test]
fn map_keys_keep_case_order_and_dots() {
    let map = scalar::<IndexMap<String, u8>>("{Z: 1, a.b: 2, on: 3, 010: 4}").unwrap();
    assert_eq!(Vec::from_iter(map.keys()), ["Z", "a.b", "on", "010"]);
    let loaded = layered::<One<BTreeMap<u32, u8>>>(&["x: {16: 1, 2: 2}"], &["x.0x10=3"]);
    assert_eq!(loaded.unwrap().x, [(2, 2), (16, 3)].into());
    let quoted = One::<BTreeMap<String, f64>>::from_args([r#"x."enc.0"=0.1"#]).unwrap();
    assert_eq!(quoted.x["enc.0"], 0.1);
    refused(
        scalar::<BTreeMap<u32, u8>>("{one: 1}"),
        InvalidValue,
        "x.one",
    );
    refused(
        scalar::<BTreeMap<bool, u8>>("{yes: 1, true: 2}"),
        DuplicateKey,
        "x.true",
    );
}

#[test]
fn a_hash_map_is_written_sorted() {
    let one = One {
        x: HashMap::<u32, bool>::from_iter([100, 9, 10, 1].map(|key| (key, true))),
    };
    assert_eq!(
        one.to_value().unwrap()["x"].to_string(),
        "{1: true, 9: true, 10: true, 100: true}"
    );
}

#[test]
fn a_dotted_key_nests_under_a_struct() {
    assert_eq!(
        yaml::<Train>("model.heads: 2\nmodel: {hidden: 4}")
            .unwrap()
            .model
            .heads,
        2
    );
    assert_eq!(yaml::<Value>("model.heads: 2").unwrap()["model.heads"], 2);
    refused(yaml::<Train>("model.haeds: 2"), UnknownKey, "model.haeds");
    refused(
        yaml::<Train>("model.heads: 2\nmodel: {heads: 4}"),
        DuplicateKey,
        "model.heads",
    );
}

#[test]
fn a_key_twice_is_an_error_or_when_lenient_a_warning() {
    for (format, text) in [
        (Format::Yaml, "lr: 0.1\nsteps: 200\nlr: 0.2"),
        (Format::Json, "{\"lr\": 0.1,\n\"steps\": 200,\n\"lr\": 0.2}"),
        (Format::Toml, "lr = 0.1\nsteps = 200\n\"lr\" = 0.2"),
    ] {
        let message = refused(Train::from_text(text, format), DuplicateKey, "lr");
        assert!(
            message.contains("<text>:1:") && message.contains("<text>:3:1"),
            "{message}"
        );
        let loaded = Train::loader().text(text, format).lenient().load().unwrap();
        assert_eq!(
            (loaded.lr, summary(loaded.warnings())),
            (0.2, vec![(DuplicateKey, "lr")])
        );
        assert_eq!(loaded.origin("lr").unwrap().line(), Some(3));
    }
    let tables = "[model]\nheads = 2\n[model]\nhidden = 4";
    refused(
        Train::loader().text(tables, Format::Toml).lenient().load(),
        DuplicateKey,
        "model",
    );
}

#[test]
fn overriding_a_merged_key_is_no_duplicate() {
    let train = yaml::<Train>("eval: &e {batch: 2, workers: 3}\nextra_eval: {<<: *e, batch: 5}");
    assert_eq!(
        train.unwrap().extra_eval,
        Some(Batching {
            batch: 5,
            workers: 3
        })
    );
}

#[test]
fn custom_tags_are_kept_in_a_value_and_never_ignored_by_a_type() {
    let value = scalar::<Value>("[!CosineDecay {epochs: 3}, !Mode fast]").unwrap();
    assert_eq!(
        (value[0].tag(), value[1].tag()),
        (Some("!CosineDecay"), Some("!Mode"))
    );
    assert_eq!(value.to_string(), "[!CosineDecay {epochs: 3}, !Mode fast]");
    refused(scalar::<String>("!ENV HOME"), InvalidValue, "x");
    refused(scalar::<Batching>("!Other {}"), InvalidValue, "x");
    assert_eq!(
        scalar::<Batching>("!Batching {}").unwrap(),
        Batching::default()
    );
}

#[test]
fn other_python_tags_are_refused_at_their_line() {
    let text = "a: 1\nb: !!python/object/apply:eval ['1 + 1']";
    assert_says(refused(yaml::<Value>(text), Unsupported, ""), "<text>:2:");
}

#[test]
fn several_documents_are_an_error_unless_all_but_one_are_empty() {
    assert_eq!(
        yaml::<Train>("---\n---\nlr: 0.5\n---\n# end\n").unwrap().lr,
        0.5
    );
    refused(yaml::<Train>("lr: 0.5\n---\nlr: 0.6"), Syntax, "");
}

#[test]
fn an_empty_file_is_an_empty_layer() {
    for (format, comment) in [
        (Format::Yaml, "# no\n"),
        (Format::Json, "// no\n"),
        (Format::Toml, "# no\n"),
    ] {
        for text in ["", "\n", comment] {
            assert_eq!(Train::from_text(text, format).unwrap(), Train::default());
            let loader = Value::loader()
                .text("a: 1", Format::Yaml)
                .text(text, format);
            assert_eq!(loader.load().unwrap()["a"], 1);
        }
    }
}
