//! Seeded properties of reading, writing and overriding.

use std::collections::BTreeMap;

use hyperconf::{Config, Format, Value};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config as Settings, RngSeed, TestRunner};
use serde_json::Value as Json;

use crate::support::*;

const FORMATS: [Format; 3] = [Format::Yaml, Format::Json, Format::Toml];

/// Pieces that mean something to some reader.
const PIECES: &[&str] = &[
    "no",
    "null",
    "None",
    "~",
    "y",
    "1",
    "0",
    "e",
    "E",
    "x",
    "_",
    ".",
    "-",
    "+",
    ":",
    ": ",
    " #",
    "#",
    " ",
    "\n",
    "\t",
    "\r",
    "'",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    ",",
    "&a",
    "*a",
    "!",
    "!!",
    "|",
    ">",
    "%",
    "@",
    "`",
    "?",
    "???",
    "${",
    "<<",
    "=",
    "---",
    "inf",
    "nan",
    "2024-01-05",
    "12:30",
    "0o",
    "0x",
    "é",
    "😀",
    "“",
    "”",
    "\u{a0}",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "\u{200b}",
    "\0",
    "\x1b",
];

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let settings = Settings {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Settings::default()
    };
    let outcome = TestRunner::new(settings).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap();
}

fn text() -> impl Strategy<Value = String> + Clone {
    prop_oneof![4 => vec(select(PIECES), 0..5).prop_map(|pieces| pieces.concat()), 1 => vec(any::<char>(), 0..6).prop_map(String::from_iter)]
}

fn json() -> impl Strategy<Value = Json> {
    let scalar = prop_oneof![
        1 => Just(Json::Null),
        2 => any::<bool>().prop_map(Json::from),
        4 => any::<i64>().prop_map(Json::from),
        4 => any::<f64>().prop_map(Json::from),
        12 => text().prop_map(Json::from),
    ];
    let map = |inner| vec((text(), inner), 0..4).prop_map(Json::from_iter);
    map(scalar
        .prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![vec(inner.clone(), 0..4).prop_map(Json::from), map(inner)]
        })
        .boxed())
}

fn value(json: &Json) -> Value {
    serde_json::from_value(json.clone()).unwrap()
}

fn has_null(json: &Json) -> bool {
    json.is_null()
        || json.as_array().is_some_and(|it| it.iter().any(has_null))
        || json.as_object().is_some_and(|it| it.values().any(has_null))
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Typed {
    #[config(default = Some("a"))]
    note: Option<String>,
    #[config(default = [("a", 0.5)])]
    weights: BTreeMap<String, f32>,
    numbers: (u64, i128, f64),
    optimizers: BTreeMap<i8, Optimizer>,
    schedule: Schedule,
    sizes: Vec<Size>,
    wait: std::time::Duration,
    eval: Option<Batching>,
    letter: char,
}

fn typed() -> impl Strategy<Value = Typed> {
    let optimizer = prop_oneof![
        (0.0..1.0).prop_map(|momentum| Optimizer::Sgd { momentum }),
        Just(Optimizer::default())
    ];
    let stepwise = (vec(any::<u32>(), 0..30), any::<f64>())
        .prop_map(|(boundaries, factor)| Schedule::Stepwise { boundaries, factor });
    let size = prop_oneof![
        Just(Size::Auto),
        text().prop_map(Size::Name),
        any::<f64>().prop_map(Size::Scale),
        any::<u32>().prop_map(Size::Square),
        any::<(u32, u32)>().prop_map(|(width, height)| Size::Box { width, height }),
    ];
    let eval = proptest::option::of(
        (1..9_u32, any::<u32>()).prop_map(|(batch, workers)| Batching { batch, workers }),
    );
    let maps = (
        btree_map(text(), any::<f32>(), 0..3),
        btree_map(any::<i8>(), optimizer, 0..3),
    );
    let schedule = prop_oneof![Just(Schedule::Constant), stepwise];
    (
        proptest::option::of(text()),
        maps,
        any::<(u64, i128, f64)>(),
        schedule,
        vec(size, 0..4),
        any::<std::time::Duration>(),
        eval,
        any::<char>(),
    )
        .prop_map(
            |(note, (weights, optimizers), numbers, schedule, sizes, wait, eval, letter)| Typed {
                note,
                weights,
                numbers,
                optimizers,
                schedule,
                sizes,
                wait,
                eval,
                letter,
            },
        )
}

#[test]
fn a_saved_value_loads_back_with_its_order() {
    check(1500, json(), |json| {
        let config = value(&json);
        for format in FORMATS {
            match config.to_text(format) {
                Ok(text) => assert_eq!(
                    Value::from_text(&text, format).unwrap().to_string(),
                    config.to_string(),
                    "{text}"
                ),
                Err(error) => assert!(format == Format::Toml && has_null(&json), "{error}"),
            }
        }
    });
}

#[test]
fn a_saved_typed_config_loads_back() {
    check(500, typed(), |config| {
        for format in FORMATS {
            match config.to_text(format) {
                Ok(text) => assert_eq!(Typed::from_text(&text, format).unwrap(), config, "{text}"),
                Err(error) => assert!(format == Format::Toml && config.note.is_none(), "{error}"),
            }
        }
    });
}

#[test]
fn the_overrides_of_a_diff_lead_to_the_second_config() {
    fn leads<T: Config + PartialEq + std::fmt::Debug>(before: &T, after: &T) {
        let overrides = before.diff(after).unwrap().overrides().unwrap();
        let loaded = T::loader().preset("before", before).args(&overrides).load();
        assert_eq!(
            loaded.as_deref().map_err(ToString::to_string),
            Ok(after),
            "{overrides:?}"
        );
    }
    check(500, (typed(), typed()), |(before, after)| {
        leads(&before, &after)
    });
    check(500, (json(), json()), |(before, after)| {
        leads(&One { x: value(&before) }, &One { x: value(&after) })
    });
}

#[test]
fn serdes_formats_read_what_we_write() {
    check(1000, json(), |json| {
        let written = |format: Format| format.render(&value(&json)).unwrap().0;
        assert_eq!(
            serde_json::from_str::<Json>(&written(Format::Json)).unwrap(),
            json
        );
        assert_eq!(
            serde_yaml::from_str::<Json>(&written(Format::Yaml)).unwrap(),
            json
        );
    });
}

/// Whether `serde_yaml` leaves `text` bare, where we read it otherwise on purpose: as
/// YAML 1.1's booleans, numbers and merge key, or as a slip to refuse.
fn differs_on_purpose(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+', '.']);
    ["no", "<<"].contains(&text)
        || (digits.starts_with(|c: char| c.is_ascii_digit()) && text.contains('_'))
        || text.contains(['“', '”', '\u{a0}', '\u{200b}', '\u{2028}', '\u{85}'])
}

fn has_text(json: &Json, test: fn(&str) -> bool) -> bool {
    match json {
        Json::String(text) => test(text),
        Json::Array(items) => items.iter().any(|it| has_text(it, test)),
        Json::Object(entries) => entries
            .iter()
            .any(|(key, it)| test(key) || has_text(it, test)),
        _ => false,
    }
}

#[test]
fn we_read_what_serdes_formats_write() {
    let compared = std::cell::Cell::new(0);
    check(1500, json(), |json| {
        let read = |text: String, format| {
            Value::loader()
                .raw()
                .text(&text, format)
                .load()
                .expect(&text)
                .into_inner()
        };
        assert_eq!(read(format!("{json:#}"), Format::Json), value(&json));
        if !has_text(&json, differs_on_purpose) {
            assert_eq!(
                read(serde_yaml::to_string(&json).unwrap(), Format::Yaml),
                value(&json)
            );
            compared.set(compared.get() + 1);
        }
    });
    assert!(compared.get() > 700, "{compared:?}");
}

fn mutations() -> impl Strategy<Value = Vec<(Index, usize, &'static str)>> {
    vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..4)
}

fn mutated(text: &str, mutations: &[(Index, usize, &str)]) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    for (at, removed, piece) in mutations {
        let start = at.index(chars.len() + 1);
        chars.splice(start..(start + removed).min(chars.len()), piece.chars());
    }
    String::from_iter(chars)
}

#[test]
fn mutated_input_gives_a_config_or_a_message() {
    let yaml = "name: &n \"${.lr}-${oc.select:eval.batch,'${env:A,b}'}\"\nlr: !!float 1e-3\ntags: [*n, 'b']\nmodel:\n  <<: {dims: (1, 2)}\noptimizer: !Sgd\n  momentum: .5\n";
    let samples = [
        yaml.to_owned(),
        Train::default().to_text(Format::Json).unwrap(),
        Train::default().to_text(Format::Toml).unwrap(),
    ];
    check(3000, (0..3_usize, mutations()), |(index, mutations)| {
        let (text, format) = (mutated(&samples[index], &mutations), FORMATS[index]);
        let typed = Train::from_text(&text, format).and_then(|it| it.validate());
        let untyped = Value::loader()
            .lenient()
            .text(&text, format)
            .restrict(mutated("lr * 2 < 1", &mutations))
            .explain("");
        for error in [typed.err(), untyped.err()].into_iter().flatten() {
            assert!(error.to_string().starts_with("error: "));
        }
    });
}

#[test]
fn json_is_read_as_serde_json_reads_it() {
    let sample = r#"{"a": [-0.5, 10, 1E+2, 2e-3, true, null], "b\u00e9\ud83d\ude00": {"c": "\b\f\n\r\t\"\\\/"}}"#;
    let accepted = std::cell::Cell::new(0);
    check(6000, mutations(), |mutations| {
        let text = mutated(sample, &mutations[..1]);
        let ours = Value::loader().raw().text(&text, Format::Json).load();
        match serde_json::from_str::<Json>(&text) {
            // To Python and to us, `-0` is an integer.
            Ok(theirs) if theirs.to_string().contains("-0.0") => assert!(ours.is_ok(), "{text}"),
            Ok(theirs) => {
                assert_eq!(*ours.expect(&text), value(&theirs), "{text}");
                accepted.set(accepted.get() + 1);
            }
            // We also take trailing commas, any kind of space, and control characters in quotes.
            Err(error) => {
                assert!(
                    ours.is_err()
                        || error.to_string().starts_with("trailing comma")
                        || error.to_string().starts_with("control character")
                        || text.contains(
                            |c: char| (c.is_whitespace() && !c.is_ascii()) || c == '\u{feff}'
                        ),
                    "{text}: {error}"
                )
            }
        }
    });
    assert!((300..5000).contains(&accepted.get()), "{accepted:?}");
}

/// The merge's shortcut takes a section whose keys are all there in order, in a load with no reference.
#[test]
fn neither_the_order_of_keys_nor_a_reference_elsewhere_changes_a_load() {
    const KEYS: [&str; 6] = ["hidden", "dims", "note", "limit", "path", "eval"];
    #[derive(Config, Debug, PartialEq)]
    struct Section {
        #[config(default = 1)]
        hidden: u32,
        #[config(default = [1])]
        dims: Vec<u32>,
        note: Option<String>,
        limit: Option<f64>,
        path: String,
        eval: Batching,
    }
    #[derive(Config, Debug, PartialEq)]
    struct Root {
        x: Section,
        name: String,
    }
    let odd = select(
        &[
            "",
            "null",
            "None",
            "???",
            "'???'",
            "!a 1",
            "[1, ???]",
            "[!a 1]",
            "(1, 2)",
            "{batch: 0}",
            "{batch: 2, workers: ???}",
            "{_delete_: true}",
            "[[1]]",
            "x",
        ][..],
    );
    let arguments = select(
        &[
            "name=b",
            "x.hidden=2",
            "x.dims+=3",
            "~x.note",
            "x.eval.batch=9",
            "x.limit=???",
        ][..],
    );
    check(
        1500,
        (0..KEYS.len(), odd, arguments),
        |(position, odd, argument)| {
            let mut values = ["5", "[2, 3]", "a", "0.5", "b", "{batch: 2, workers: 3}"];
            values[position] = odd;
            let mut lines = Vec::from_iter(
                KEYS.iter()
                    .zip(values)
                    .map(|(key, it)| format!("  {key}: {it}\n")),
            );
            let outcome = |lines: &[String], name: &str| {
                let text = format!("x:\n{}name: {name}", lines.concat());
                let place = |origin: &hyperconf::Origin| {
                    let line = origin.line().and_then(|line| text.lines().nth(line - 1));
                    (line.map(str::to_owned), origin.column(), origin.argument())
                };
                let loaded = layered::<Root>(&[&text], &[argument]).map_err(|error| {
                    let describe = |it: &hyperconf::Problem| {
                        format!("{:?} {:?}", it.message(), it.origin().map(place))
                    };
                    std::collections::BTreeSet::from_iter(error.problems().iter().map(describe))
                })?;
                let places = KEYS.map(|key| loaded.origin(&format!("x.{key}")).map(place));
                Ok::<_, std::collections::BTreeSet<_>>((loaded.into_inner(), places))
            };
            let expected = outcome(&lines, "a");
            assert_eq!(outcome(&lines, "${oc.select:absent,a}"), expected);
            lines.reverse();
            assert_eq!(outcome(&lines, "a"), expected);
        },
    );
}

#[test]
fn a_failed_override_changes_nothing() {
    let failures = std::cell::Cell::new(0);
    check(3000, mutations(), |mutations| {
        let overrides = mutated(
            "name='a',tags+=[b,${name}],~clip,model.dims[0]=4,optimizer={type:sgd},weights.\"b.c\"=2",
            &mutations,
        );
        let mut train = Train::default();
        match train.override_with(&overrides) {
            Ok(()) => train.validate().unwrap(),
            Err(error) => {
                assert!(train == Train::default() && error.to_string().starts_with("error: "));
                failures.set(failures.get() + 1);
            }
        }
        Train::from_args(overrides.split(','))
            .iter()
            .for_each(|train| train.validate().unwrap());
    });
    assert!((1000..2990).contains(&failures.get()), "{failures:?}");
}
