//! Types that have only `Deserialize`, and help for serde types.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{Ignored, InvalidValue, Missing, UnknownKey};
use hyperconf::{Config, Foreign, Format, Outcome, Secret};
use serde::{Deserialize, Serialize};

use crate::sections::CONFIG_JSON;
use crate::support::{Folder, One, assert_says, layered, refused, summary, yaml};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
    Relu,
}

#[derive(Deserialize)]
struct Bert {
    hidden_size: usize,
    num_hidden_layers: usize,
    hidden_act: Activation,
    #[serde(default)]
    use_cache: bool,
    transformers_version: Option<String>,
}

type Tune = One<Foreign<Bert>>;

fn file() -> String {
    format!("x: {}", CONFIG_JSON.replace('\n', " "))
}

#[test]
fn it_loads_takes_overrides_and_saves_its_tree() {
    let folder = Folder::with(&[("config.json", CONFIG_JSON)]);
    let from_file = format!("x=@{}", folder.path("config.json").display());
    let loaded = layered::<Tune>(
        &[],
        &[
            &from_file,
            "x.num_hidden_layers=2",
            "x.transformers_version=5.10",
        ],
    )
    .unwrap();
    assert_eq!(summary(loaded.warnings()), []);
    let mut tune = loaded.into_inner();
    assert_eq!(
        summary(
            &tune
                .override_lenient("x.use_cache=yes,x.hidden_act=relu")
                .unwrap()
        ),
        []
    );
    for format in [Format::Yaml, Format::Json] {
        let back = Tune::from_text(tune.to_text(format).unwrap(), format).unwrap();
        assert_eq!(back.fingerprint().unwrap(), tune.fingerprint().unwrap());
        assert_eq!(
            back.to_value().unwrap()["x"]["architectures"][0],
            "TinyForMaskedLM"
        );
        let bert = back.x.into_inner();
        assert_eq!(
            (bert.hidden_size, bert.num_hidden_layers, bert.use_cache),
            (96, 2, true)
        );
        assert_eq!(bert.transformers_version.as_deref(), Some("5.10"));
        assert!(matches!(bert.hidden_act, Activation::Relu));
    }
}

#[test]
fn its_mistakes_are_located() {
    let with = |argument| layered::<Tune>(&[&file()], &[argument]);
    assert_says(
        refused(with("x.hiden_size=2"), UnknownKey, "x.hiden_size"),
        "did you mean `hidden_size`?",
    );
    refused(with("x.layer_norm_eps=0.1"), UnknownKey, "x.layer_norm_eps");
    assert_says(
        refused(with("x.hidden_size=big"), InvalidValue, "x.hidden_size"),
        "argument 1",
    );
    refused(
        yaml::<Tune>("x: {hidden_size: 1}"),
        Missing,
        "x.num_hidden_layers",
    );
    let typos =
        layered::<Tune>(&[&file(), "x: {use_cahce: true, hiden_size: 1}"], &[]).unwrap_err();
    assert_eq!(
        summary(typos.problems()),
        [(UnknownKey, "x.use_cahce"), (UnknownKey, "x.hiden_size")]
    );
}

#[test]
fn what_serde_would_drop_under_a_tag_is_refused() {
    #[derive(Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Conv {
            size: u32,
            #[serde(default)]
            stride: u32,
        },
    }
    let load = |file, arguments| layered::<One<Foreign<Tagged>>>(&[file], arguments);
    let file = "x: {kind: Conv, size: 1, note: a, more: {depth: 1}}";
    assert!(matches!(
        *load(file, &["x.size=3"]).unwrap().x,
        Tagged::Conv { size: 3, stride: 0 }
    ));
    refused(load(file, &["x.sise=2"]), Ignored, "x.sise");
    assert!(load(file, &["+x.note=b"]).is_ok());
    refused(
        load("x: {kind: Conv, size: 1, strde: 2}", &[]),
        UnknownKey,
        "x.strde",
    );
    refused(
        load("x: {kind: Conv, size: 1, more: {stride: 2}}", &[]),
        Ignored,
        "x.more.stride",
    );
}

#[test]
fn a_secret_in_it_is_masked_and_survives_an_override() {
    #[derive(Deserialize)]
    struct Hub {
        token: Secret<String>,
        retries: u32,
    }
    let mut hub = yaml::<One<Foreign<Hub>>>("x: {token: hunter2, retries: 1}").unwrap();
    hub.override_with("x.retries=2").unwrap();
    assert_eq!((&**hub.x.token.expose(), hub.x.retries), ("hunter2", 2));
    let shown = format!("{hub:?} {}", hub.to_text(Format::Yaml).unwrap());
    assert!(!shown.contains("hunter2"), "{shown}");
}

#[test]
fn help_lists_the_keys_of_serde_structs() {
    #[derive(Default, Serialize, Deserialize)]
    struct Padding {
        side: String,
        to: Option<u32>,
    }
    #[derive(Default, Serialize, Deserialize)]
    struct Tokenizer {
        padding: Padding,
        merges: Vec<Padding>,
        added: BTreeMap<String, u32>,
        dropout: f32,
    }
    #[derive(Config)]
    struct Train {
        /// The network.
        model: Foreign<Bert>,
        #[config(serde, default)]
        tokenizer: Tokenizer,
        teachers: Vec<Foreign<Padding>>,
    }
    let Ok(Outcome::Print(help)) = Train::cli().name("train").try_parse(["--help"]) else {
        panic!("there is no help");
    };
    let words = Vec::from_iter(help.split_whitespace()).join(" ");
    for listed in [
        "model: The network. model.hidden_size <integer> model.num_hidden_layers <integer> model.hidden_act <value>",
        "tokenizer.dropout <number> [default: 0.0]",
        "tokenizer.merges <value> [default: []]",
        "tokenizer.padding.to <integer> [default: null]",
        "teachers.N.side <text>",
    ] {
        assert_says(&words, listed);
    }
}
