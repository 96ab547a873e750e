//! Files as people and their editors write them.

use hyperconf::{Config, Format, Value};
use insta::assert_snapshot;

use crate::support::*;

const SAMPLES: [(&str, &str); 3] = [
    (
        "yml",
        "name: café 😀\nnote: |\n  two\n  lines\ndims: [1,\n2]\n",
    ),
    (
        "json",
        "{\n\"name\": \"café 😀\", // why\n\"note\": \"two\\nlines\\n\",\n/* more */ \"dims\": [1, 2,],\n}\n",
    ),
    (
        "toml",
        "name = 'café 😀'\nnote = \"\"\"\ntwo\nlines\n\"\"\"\ndims = [1, 2]\n",
    ),
];

#[test]
fn encodings_line_endings_and_extensions_change_nothing() {
    let expected: Value = yaml(r#"{name: café 😀, note: "two\nlines\n", dims: [1, 2]}"#).unwrap();
    let folder = Folder::with(&[]);
    for (extension, text) in SAMPLES {
        let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 8] = [
            text.into(),
            text.trim_end().into(),
            marked.clone().into(),
            windows.clone().into(),
            text.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        ];
        for (index, bytes) in forms.into_iter().enumerate() {
            let path = folder.write(&format!("a.{}", extension.to_uppercase()), bytes);
            assert_eq!(
                Value::from_file(path).unwrap(),
                expected,
                "{extension} {index}"
            );
        }
    }
}

#[test]
fn other_encodings_are_refused_by_name() {
    let (folder, text) = (Folder::with(&[]), "name: café");
    let refusal = |bytes: Vec<u8>| {
        Value::from_file(folder.write("a.yaml", bytes))
            .unwrap_err()
            .to_string()
    };
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let unmarked = text.encode_utf16().flat_map(unit).collect();
        assert_says(refusal(unmarked), "UTF-16 with no byte order mark");
    }
    for unit in [u32::to_le_bytes, u32::to_be_bytes] {
        let marked = format!("\u{feff}{text}");
        assert_says(
            refusal(marked.chars().map(u32::from).flat_map(unit).collect()),
            "UTF-32",
        );
    }
    assert_says(
        refusal(b"\xff\xfea\0:\0 \0\x3d\xd8".to_vec()),
        "is not UTF-16LE",
    );
}

#[test]
fn merge_keys_give_pyyamls_values_and_order() {
    let config: Value =
        yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {w: 0, <<: [*a, *b], x: 3}").unwrap();
    assert_eq!(config["c"].to_string(), r#"{"y": 1, z: 2, x: 3, w: 0}"#);
    assert_eq!(yaml::<Value>("'<<': 1").unwrap()["<<"], 1);
}

#[test]
fn a_block_at_the_very_end_gains_no_line_break() {
    assert_eq!(yaml::<Value>("a: |\n  text").unwrap()["a"], "text");
}

#[test]
fn json_has_pythons_floats_and_nothing_looser() {
    let json = |text: &str| Value::from_text(text, Format::Json);
    assert_eq!(
        json("[NaN, Infinity, -Infinity, 1E3]").unwrap().to_string(),
        "[.nan, .inf, -.inf, 1000.0]"
    );
    for text in [
        "[1 2]", "{a: 1}", "['a']", "[0x1]", "[+1]", "[.5]", "[01]", "[,]", "{} {}", "[truer]",
    ] {
        json(text).expect_err(text);
    }
}

#[test]
fn json_has_comments_wherever_it_has_space() {
    let text = "// a\n/**/{ /* b */ \"a\" /***/ : // c\n\t[1 /* , */, \"//\",] , } // d";
    let config = Value::from_text(text, Format::Json).unwrap();
    assert_eq!(config, yaml::<Value>("a: [1, //]").unwrap());
}

#[test]
fn a_map_of_any_size_keeps_its_order_and_finds_its_keys() {
    for size in 3..40 {
        let text = String::from_iter((0..size).rev().map(|key| format!("k{key}: {key}\n")));
        let arguments = ["~k1", &format!("~k{}", size - 1), "k0=7", "+k1=8"];
        let config = layered::<Value>(&[&text], &arguments).unwrap();
        let mut expected = Vec::from_iter((2..size - 1).rev().map(|key| (format!("k{key}"), key)));
        expected.extend([("k0".into(), 7), ("k1".into(), 8)]);
        let keys = config.entries().unwrap().map(|(key, _)| key);
        assert!(keys.eq(expected.iter().map(|(key, _)| key)), "{config:?}");
        assert!(expected.iter().all(|(key, it)| config[key.as_str()] == *it));
        let repeated = yaml::<Value>(&format!("{text}k{}: 0", size - 1)).unwrap_err();
        assert_says(repeated.to_string(), "twice");
    }
}

#[test]
fn toml_scalars_and_order() {
    let text =
        "z = 0o17\nb = [0xff, 1_0.5e1_0, -inf, +1]\nwhen = 1979-05-27T07:32:00Z\n[t.y]\n[t.a]\n";
    let expected = r#"{z: 15, b: [255, 105000000000.0, -.inf, 1], when: "1979-05-27T07:32:00Z", t: {"y": {}, a: {}}}"#;
    assert_eq!(
        Value::from_text(text, Format::Toml).unwrap().to_string(),
        expected
    );
}

#[test]
fn text_that_only_looks_like_a_slip_is_kept() {
    let text = "device: cuda:0\nurl:\n  https://a.b\ntitle: “Alice”\nnote: a\u{a0}b\nlist:\n  - host:80\nkey:0:\n";
    let expected = "{device: 'cuda:0', url: 'https://a.b', title: “Alice”, note: a\u{a0}b, list: ['host:80'], 'key:0': null}";
    assert_eq!(
        yaml::<Value>(text).unwrap(),
        yaml::<Value>(expected).unwrap()
    );
}

#[test]
fn slips_are_named() {
    let mut transcript = Transcript::default();
    let folder = Folder::with(&[]);
    transcript.error(
        "Windows-1252",
        Value::from_file(folder.write("a.yaml", b"lr: 1\r\nname: caf\xe9\r\n")),
    );
    transcript.error(
        "binary",
        Value::from_file(folder.write("a.json", b"PK\x03\x04\x00\x00")),
    );
    for (format, text) in [
        (Format::Yaml, "model:\n\tdepth: 5"),
        (Format::Yaml, "model:\n  depth: 5\n  \twidth: 2"),
        (Format::Yaml, "lr: “0.1”"),
        (Format::Yaml, "model:\n\u{a0}\u{a0}depth: 5"),
        (Format::Yaml, "model:\n  depth: 5\n \u{a0}width: 2"),
        (Format::Yaml, "lr:\u{a0}0.1\nsteps: 5"),
        (Format::Yaml, "lr: 0.1\u{a0}"),
        (Format::Yaml, "lr:0.1"),
        (Format::Yaml, "lr:0.1\nsteps: 5"),
        (Format::Yaml, "steps: 5\nlr:0.1\nname: a"),
        (Format::Yaml, "model:\n  depth:5"),
        (Format::Yaml, "model: {depth:5}"),
        (Format::Yaml, "lr = 0.1"),
        (Format::Yaml, "name: {{ name }}"),
        (Format::Yaml, "a: &a [*a]"),
        (Format::Yaml, "lr: 0.1\u{2028}"),
        (Format::Yaml, "```yaml\nlr: 0.1\n```"),
        (Format::Json, "{\"lr\": “0.1”}"),
        (Format::Json, "{\"amp\": True}"),
        (Format::Json, r#"{"path": "C:\new\data"}"#),
        (Format::Json, r#"{"name": "\ud83d"}"#),
        (Format::Json, "{\"name\": \"a,\n \"lr\": 1}"),
        (Format::Json, "{\"lr\": .5}"),
        (Format::Json, "{\"lr\": 1 /* open"),
        (Format::Toml, "lr = “0.1”"),
        (Format::Toml, "\u{a0}lr = 0.1"),
    ] {
        transcript.error(
            &text.escape_debug().to_string(),
            Value::from_text(text, format),
        );
    }
    assert_snapshot!(folder.relative(&transcript.0));
}

#[test]
fn columns_count_characters_and_underlines_count_cells() {
    let error = yaml::<Train>("{name: 学習😀é, 学習率: 1}").unwrap_err();
    assert_eq!(error.problems()[0].origin().unwrap().column(), Some(14));
    assert_says(
        error.to_string(),
        &format!("\n  | {}^^^^^^ ", " ".repeat(16)),
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let results = [
        yaml::<Train>("\"\\e[2J\\u202e\": 1"),
        yaml::<Train>("lr: \x1b[2J\x07"),
        yaml::<Train>("optimizer: !%1B a"),
        Train::from_text("{\"lr\": \"\u{9b}2J\"}", Format::Json),
        Train::from_args(["\x1b[2J=\x1b"]),
        Train::from_file("\x1b[2J.yaml"),
    ];
    let is_raw = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
    for result in results {
        let message = result.unwrap_err().to_string();
        assert!(!message.contains(is_raw), "{message:?}");
    }
    for format in [Format::Yaml, Format::Json, Format::Toml] {
        let text = Value::from_iter([("\x1b", "a\n\u{9b}\u{202e}\x7f")])
            .to_text(format)
            .unwrap();
        assert!(!text.contains(is_raw), "{text:?}");
    }
}

#[test]
fn a_long_line_is_shown_around_its_culprit() {
    let tags = vec!["\"tag\""; 10_000].join(",");
    let text = format!(
        r#"{{"tags": [{tags}], "lr": "fast", "name": "{}"}}"#,
        "x".repeat(10_000)
    );
    let message = Train::from_text(text, Format::Json)
        .unwrap_err()
        .to_string();
    assert!(
        message.len() < 400 && message.contains("<text>:1:60019") && message.contains("\"fast\""),
        "{message}"
    );
}
