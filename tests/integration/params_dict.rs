//! The recorded behaviour of TensorFlow Model Garden's `ParamsDict`.
//!
//! Every case must give the recorded result, unless it is listed here with the
//! result that hyperconf gives on purpose. Each recorded quirk must be listed.

use hyperconf::{Config, Format, ProblemKind, Result, Source, Value};
use serde_json::Value as Json;

use crate::support::yaml;

/// What is expected: a YAML map, or the name of an error.
type Outcome = std::result::Result<&'static str, &'static str>;

/// Override strings, applied leniently to an empty config.
const STRINGS: &[(&str, Outcome)] = &[
    // Quirks.
    ("k=-.5", Ok("k: -0.5")),
    ("k=[[1,2],[3]]", Ok("k: [[1, 2], [3]]")),
    ("k=1.5e3", Ok("k: 1500.0")),
    ("k=None", Ok("k: 'None'")),
    (
        "k=yes,j=off,i=010,h=1:30",
        Ok("{k: true, j: false, i: '010', h: '1:30'}"),
    ),
    ("k=sgd ,j=adam ", Ok("{k: sgd, j: adam}")),
    ("k=she's", Ok("k: she's")),
    ("k=1,k.j=2", Err("type")),
    ("k=a: b", Ok("k: 'a: b'")),
    ("k=x #y", Ok("k: 'x #y'")),
    ("v[0]=x", Ok("v: [x]")),
    ("v[0]=1e-3", Ok("v: [0.001]")),
    // An item can have keys, and a gap is about values rather than syntax.
    ("v[0].x=1", Ok("v: [{x: 1}]")),
    ("v[1]=2", Err("type")),
    // Keys need not be Python's identifiers.
    ("1k=2", Ok("1k: 2")),
    ("_k=2", Ok("_k: 2")),
    ("k-j=2", Ok("k-j: 2")),
    (" k=1", Ok("k: 1")),
];

/// Overrides of the base: what changes in the typed config, then in the untyped
/// one when strict, and when lenient.
const OVERRIDES: &[(&str, [Outcome; 3])] = &[
    // Quirks.
    ("model.dims[0]=99", [Ok("model: {dims: [99, 16]}"); 3]),
    ("model.dims[1]=5", [Ok("model: {dims: [8, 5]}"); 3]),
    ("steps", [Err("syntax"); 3]),
    (
        "steps=many",
        [Err("type"), Ok("steps: many"), Ok("steps: many")],
    ),
    ("model=3", [Err("type"), Ok("model: 3"), Ok("model: 3")]),
    (
        r#"{"lr":null}"#,
        [Err("type"), Ok("lr: null"), Ok("lr: null")],
    ),
    (
        "ckpt.dir=x",
        [Err("unknown_key"), Err("unknown_key"), Ok("ckpt: {dir: x}")],
    ),
    (
        r#"{"steps":{"a":1}}"#,
        [Err("type"), Err("type"), Ok("steps: {a: 1}")],
    ),
    // A struct checks its types, and nests a dotted key.
    (
        "{model: {dims: [[1], [2]]}}",
        [
            Err("type"),
            Ok("model: {dims: [[1], [2]]}"),
            Ok("model: {dims: [[1], [2]]}"),
        ],
    ),
    (
        r#"{"model.depth":9}"#,
        [
            Ok("model: {depth: 9}"),
            Err("unknown_key"),
            Ok("model.depth: 9"),
        ],
    ),
    // No key is reserved.
    (
        r#"{"_locked":true}"#,
        [Err("unknown_key"), Err("unknown_key"), Ok("_locked: true")],
    ),
];

const RESTRICTIONS: &[(&str, Outcome)] = &[
    // Quirks.
    ("name == 'run'", Ok("")),
    ("amp == False", Ok("")),
    ("lr > .01", Ok("")),
    ("steps >= warmup * 2", Ok("")),
    ("model.dims[0] == 8", Ok("")),
    ("amp == 0", Err("type")),
    ("name == 3", Err("type")),
    ("0 <= lr < 1", Err("syntax")),
    // A lone key is a rule, if it is a boolean.
    ("steps", Err("type")),
    ("steps.x == 1", Err("unknown_key")),
];

#[derive(Config, Clone, Debug)]
struct Params {
    name: String,
    steps: u32,
    warmup: u32,
    lr: f64,
    amp: bool,
    ckpt: Option<String>,
    model: Model,
    data: Data,
}

#[derive(Config, Clone, Debug)]
struct Model {
    depth: u32,
    dims: Vec<u32>,
    act: String,
    head: Head,
}

#[derive(Config, Clone, Debug)]
struct Head {
    classes: u32,
    drop: f64,
}

#[derive(Config, Clone, Debug)]
struct Data {
    classes: u32,
    shift: i32,
    dims: Vec<u32>,
}

/// The base, and the cases of one kind.
fn vectors(kind: &str, count: usize) -> (Value, Vec<Json>) {
    let all: Json = serde_json::from_str(include_str!("../vectors/params_dict.json")).unwrap();
    let cases = all["cases"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|case| case["kind"] == kind);
    let cases: Vec<_> = cases.cloned().collect();
    assert_eq!(cases.len(), count);
    (recorded(&all["base"]), cases)
}

fn recorded(json: &Json) -> Value {
    match json {
        Json::Null => Value::default(),
        _ => {
            let spell = |text: String, (name, word)| {
                text.replace(&format!(r#"{{"$float":"{name}"}}"#), word)
            };
            let specials = [("inf", "Infinity"), ("-inf", "-Infinity"), ("nan", "NaN")];
            Value::from_text(
                specials.into_iter().fold(json.to_string(), spell),
                Format::Json,
            )
            .unwrap()
        }
    }
}

fn expected(
    case: &Json,
    listed: Option<Outcome>,
    base: &Value,
) -> std::result::Result<Value, String> {
    assert!(
        listed.is_some() || case.get("quirk").is_none(),
        "a quirk is not listed: {case}"
    );
    match (listed, case["error"].as_str()) {
        (Some(Ok(changes)), _) => base
            .replace(|it| it.merge(yaml::<Value>(changes).unwrap()))
            .map_err(|it| it.to_string()),
        (Some(Err(error)), _) => Err(error.to_owned()),
        (None, Some(error)) => Err(error.replace("bad_restriction", "syntax")),
        (None, None) if case["result"] == "ok" => Ok(base.clone()),
        (None, None) => Ok(recorded(&case["result"])),
    }
}

fn named(result: Result<Value>) -> std::result::Result<Value, String> {
    result.map_err(|error| match error.problems()[0].kind() {
        ProblemKind::Syntax => "syntax".to_owned(),
        ProblemKind::UnknownKey => "unknown_key".to_owned(),
        ProblemKind::InvalidValue => "type".to_owned(),
        ProblemKind::BrokenRule => "violated".to_owned(),
        _ => error.to_string(),
    })
}

fn overridden<T: Config>(mut config: T, input: &Json, strict: bool) -> Result<Value> {
    let source = input
        .as_str()
        .map_or_else(|| Source::serialized(input).into(), Source::from);
    if strict {
        config.override_with(source)?;
    } else {
        config.override_lenient(source)?;
    }
    config.to_value()
}

fn find<T: Copy>(list: &[(&str, T)], input: &Json) -> Option<T> {
    let name = input
        .as_str()
        .map_or_else(|| input.to_string(), str::to_owned);
    list.iter()
        .find(|(listed, _)| *listed == name)
        .map(|(_, it)| *it)
}

#[test]
fn override_strings() {
    for case in vectors("csv", 53).1 {
        let found = named(overridden(Value::default(), &case["input"], false));
        assert_eq!(
            found,
            expected(&case, find(STRINGS, &case["input"]), &Value::default()),
            "{case}"
        );
    }
}

#[test]
fn overrides_typed_and_untyped() {
    let (base, cases) = vectors("override", 64);
    for case in cases {
        let (input, strict) = (&case["input"], case["strict"] == true);
        let expected = |column| expected(&case, find(OVERRIDES, input).map(|it| it[column]), &base);
        assert_eq!(
            named(overridden(base.clone(), input, strict)),
            expected(if strict { 1 } else { 2 }),
            "{case}"
        );
        if strict {
            assert_eq!(
                named(overridden(base.extract::<Params>().unwrap(), input, true)),
                expected(0),
                "typed: {case}"
            );
        }
    }
}

#[test]
fn restrictions_typed_and_untyped() {
    let (base, cases) = vectors("restriction", 52);
    for case in cases {
        let (text, rule) = (base.to_string(), case["restriction"].as_str().unwrap());
        let expected = expected(&case, find(RESTRICTIONS, &case["restriction"]), &base);
        let untyped = Value::loader()
            .text(&text, Format::Yaml)
            .restrict(rule)
            .load();
        let typed = Params::loader()
            .text(&text, Format::Yaml)
            .restrict(rule)
            .load();
        assert_eq!(
            named(untyped.and_then(|it| it.to_value())),
            expected,
            "{case}"
        );
        assert_eq!(
            named(typed.and_then(|it| it.to_value())),
            expected,
            "typed: {case}"
        );
    }
}
