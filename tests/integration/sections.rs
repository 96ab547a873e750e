//! A file as one section, and `ignore_unknown`.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::{InvalidValue, Io, Reference, UnknownKey};
use hyperconf::sweep::Sweep;
use hyperconf::{Config, Format, Loaded, Result, Value};

use crate::support::{
    Batching, Folder, One, Optimizer, Train, assert_says, layered, refused, summary,
};

/// In the form of a Hugging Face `config.json`.
pub const CONFIG_JSON: &str = r#"{
  "_name_or_path": "tiny",
  "architectures": ["TinyForMaskedLM"],
  "hidden_act": "gelu",
  "hidden_size": 96,
  "id2label": {"0": "no", "1": "yes"},
  "layer_norm_eps": 1e-12,
  "num_hidden_groups": 1,
  "num_hidden_layers": 6,
  "rope_scaling": null,
  "transformers_version": "4.10"
}"#;

#[derive(Config, Clone, Debug, PartialEq)]
struct Tune {
    model: Encoder,
    #[config(default = "base")]
    name: String,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(ignore_unknown)]
struct Encoder {
    hidden_size: u32,
    num_hidden_layers: u32,
    #[config(default = 1e-5)]
    layer_norm_eps: f64,
}

/// Loads `top.yaml` among `files`. An argument's `@` stands for their folder.
fn load<T: Config>(files: &[(&str, &str)], arguments: &[&str]) -> Result<Loaded<T>> {
    let folder = Folder::with(files);
    let at = format!("=@{}", folder.path("").display());
    let loader = T::loader().optional_file(folder.path("top.yaml"));
    loader
        .args(arguments.iter().map(|it| it.replace("=@", &at)))
        .load()
}

#[test]
fn someone_elses_file_is_a_section_with_overrides_on_top() {
    let wanted = Encoder {
        hidden_size: 96,
        num_hidden_layers: 2,
        layer_norm_eps: 1e-12,
    };
    let json = ("hf/config.json", CONFIG_JSON);
    let top = (
        "top.yaml",
        "model:\n  num_hidden_layers: 2\n  _base_: hf/config.json",
    );
    for tune in [
        load::<Tune>(
            &[json],
            &["model=@hf/config.json", "model.num_hidden_layers=2"],
        ),
        load::<Tune>(&[json, top], &[]),
    ] {
        let tune = tune.unwrap();
        assert_eq!((&tune.model, summary(tune.warnings())), (&wanted, vec![]));
        assert_eq!(tune.origin("model.hidden_size").unwrap().line(), Some(5));
        assert_eq!(
            Tune::from_text(tune.to_text(Format::Yaml).unwrap(), Format::Yaml).unwrap(),
            *tune
        );
    }
}

#[test]
fn an_at_sign_is_text_wherever_no_section_is_expected() {
    let train = Train::from_args(["name=@home", "tags=@a,@b", "ckpt=@x.json"]).unwrap();
    assert_eq!((&*train.name, &*train.tags[1]), ("@home", "@b"));
    assert_eq!(
        Value::from_args(["+model=@x.json"]).unwrap()["model"],
        "@x.json"
    );
    refused(
        layered::<Train>(&["model: '@x.json'"], &[]),
        InvalidValue,
        "model",
    );
}

#[test]
fn base_stays_data_where_it_was_data() {
    #[derive(Config)]
    struct Open {
        #[config(extra)]
        rest: BTreeMap<String, String>,
    }
    let text = ["x: {_base_: a.yaml}"];
    assert_eq!(
        layered::<One<Open>>(&text, &[]).unwrap().x.rest["_base_"],
        "a.yaml"
    );
    assert_eq!(
        layered::<One<BTreeMap<String, String>>>(&text, &[])
            .unwrap()
            .x["_base_"],
        "a.yaml"
    );
    assert_eq!(
        layered::<Value>(&text, &[]).unwrap()["x"]["_base_"],
        "a.yaml"
    );
}

#[test]
fn text_from_a_stranger_reads_no_file() {
    let path = "/no/such.yaml";
    let text = format!("model: {{_base_: {path}}}");
    refused(
        Train::loader().text(&text, Format::Yaml).load(),
        Io,
        "model",
    );
    refused(
        Train::loader().no_bases().text(&text, Format::Yaml).load(),
        UnknownKey,
        "model._base_",
    );
    refused(
        Train::loader()
            .no_bases()
            .args([format!("model=@{path}")])
            .load(),
        InvalidValue,
        "model",
    );
    assert_says(
        serde_yaml::from_str::<Train>(&text)
            .unwrap_err()
            .to_string(),
        "unknown key `model._base_`",
    );
}

#[test]
fn a_section_file_has_bases_and_references_of_its_own() {
    let files = [
        (
            "top.yaml",
            "model: {_base_: [m/a.yaml, m/b.py], heads: 2}\nname: h${model.hidden}",
        ),
        (
            "m/a.yaml",
            "_base_: deep/c.toml\nhidden: ${steps}\nheads: 5",
        ),
        ("m/deep/c.toml", "dims = [1]\nhidden = 7"),
        ("m/b.py", "width = 3\ndims = [width, width]"),
    ];
    let train = load::<Train>(&files, &["steps=400"]).unwrap();
    assert_eq!(
        (&*train.name, train.model.heads, &*train.model.dims),
        ("h400", 2, &[3, 3][..])
    );
}

#[test]
fn it_works_in_options_lists_maps_and_enums() {
    #[derive(Config, Debug)]
    struct All {
        maybe: Option<Batching>,
        list: Vec<Batching>,
        map: BTreeMap<String, Batching>,
        first: Optimizer,
        second: Optimizer,
    }
    let top = "list: [{_base_: b.yaml, workers: 1}]\nmap: {a: {_base_: b.yaml}}\nsecond: {_base_: m.yaml, type: sgd}";
    let files = [
        ("top.yaml", top),
        ("b.yaml", "{batch: 7, workers: 9}"),
        ("m.yaml", "momentum: 0.5"),
        ("w.yaml", "{type: adam_w, decay: 0.5}"),
    ];
    let all = load::<All>(
        &files,
        &[
            "maybe=@b.yaml",
            "first=sgd",
            "first=@w.yaml",
            "first.decay=0.25",
        ],
    )
    .unwrap();
    assert_eq!(
        (all.maybe.as_ref().unwrap().batch, all.map["a"].batch),
        (7, 7)
    );
    assert_eq!(
        all.list,
        [Batching {
            batch: 7,
            workers: 1
        }]
    );
    assert_eq!(
        (&all.first, &all.second),
        (
            &Optimizer::AdamW { decay: 0.25 },
            &Optimizer::Sgd { momentum: 0.5 }
        )
    );
}

#[test]
fn delete_clears_what_was_below_and_keeps_the_base() {
    let files = [
        (
            "top.yaml",
            "_base_: low.yaml\neval: {_delete_: true, _base_: b.yaml}",
        ),
        ("low.yaml", "eval: {workers: 9}"),
        ("b.yaml", "batch: 7"),
    ];
    assert_eq!(
        load::<Train>(&files, &[]).unwrap().eval,
        Batching {
            batch: 7,
            workers: 4
        }
    );
}

#[test]
fn a_section_file_is_as_strict_as_any_and_its_errors_are_its_own() {
    let typo = load::<Train>(&[("m.yaml", "heads: 2\nhiden: 4")], &["model=@m.yaml"]);
    assert_says(refused(typo, UnknownKey, "model.hiden"), "m.yaml:2:1");
    assert_says(
        refused(load::<Tune>(&[], &["model=@gone.json"]), Io, "model"),
        "gone.json` does not exist",
    );
}

#[test]
fn a_section_that_includes_itself_is_a_cycle() {
    #[derive(Config, Debug)]
    struct Tree {
        inner: Option<Box<Tree>>,
    }
    let files = [
        ("top.yaml", "inner: {_base_: a.yaml}"),
        ("a.yaml", "inner: {_base_: b.yaml}"),
        ("b.yaml", "inner: {_base_: a.yaml}"),
    ];
    assert_says(
        refused(load::<Tree>(&files, &[]), Reference, "inner.inner.inner"),
        "a.yaml -> ",
    );
}

#[test]
fn an_override_and_a_sweep_take_files_too() {
    let folder = Folder::with(&[
        ("a.json", r#"{"hidden": 8}"#),
        ("b.json", r#"{"hidden": 16}"#),
    ]);
    let [a, b] = ["a.json", "b.json"].map(|it| folder.path(it).display().to_string());
    let mut train = Train::default();
    train
        .override_with(format!("model=@{a},model.heads=2"))
        .unwrap();
    assert_eq!((train.model.hidden, train.model.heads), (8, 2));
    let points = Sweep::from_args([format!("model=@{a},@{b}")])
        .points(Train::loader())
        .unwrap();
    assert_eq!(
        Vec::from_iter(points.map(|it| it.unwrap().model.hidden)),
        [8, 16]
    );
}

#[test]
fn ignore_unknown_excuses_no_slip_and_no_argument() {
    let base = "model: {hidden_size: 8, num_hidden_layers: 1}";
    let tune = layered::<Tune>(
        &[
            base,
            "model: {layer_norm_esp: 0.1, hiden_size: 4, other: 1}",
        ],
        &[],
    )
    .unwrap_err();
    assert_eq!(
        summary(tune.problems()),
        [
            (UnknownKey, "model.layer_norm_esp"),
            (UnknownKey, "model.hiden_size")
        ]
    );
    assert_eq!(
        tune.problems()[0].help(),
        Some("did you mean `layer_norm_eps`?")
    );
    refused(
        layered::<Tune>(&[base], &["model.other=1"]),
        UnknownKey,
        "model.other",
    );
    refused(
        layered::<Tune>(&[base, "other: 1"], &[]),
        UnknownKey,
        "other",
    );
    let from_serde: Encoder = serde_json::from_str(CONFIG_JSON).unwrap();
    assert_eq!(from_serde.hidden_size, 96);
}

#[test]
fn ignore_unknown_on_an_enum_covers_each_variant() {
    #[derive(Config, Debug, PartialEq)]
    #[config(tag = "model_type", ignore_unknown)]
    enum Network {
        Bert { hidden_size: u32 },
        Gpt2 { n_embd: u32 },
    }
    let file = (
        "c.json",
        r#"{"model_type": "gpt2", "n_embd": 8, "hidden_size": 1, "use_cache": true}"#,
    );
    assert_eq!(
        load::<One<Network>>(&[file], &["x=@c.json"]).unwrap().x,
        Network::Gpt2 { n_embd: 8 }
    );
    refused(
        load::<One<Network>>(&[file], &["x=@c.json", "x.hidden_size=2"]),
        UnknownKey,
        "x.hidden_size",
    );
}
