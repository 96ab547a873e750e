//! What a type of ours can borrow from serde and clap: `external`, `no_default`, `short`, `positional`, `verbatim` and `with`.

use std::path::PathBuf;

use hyperconf::{Config, Format, Outcome, Result};

use super::types::hex;
use crate::support::{assert_says, yaml};

#[derive(Config, Clone, Debug, PartialEq)]
struct Generate {
    #[config(positional)]
    model: PathBuf,
    #[config(positional, default)]
    images: Vec<PathBuf>,
    #[config(short = 'p', verbatim)]
    prompt: Option<String>,
    #[config(short = 'v', default)]
    verbose: bool,
    #[config(short = 'c', default = 1)]
    count: i32,
    #[config(with = hex, default = 255)]
    mask: u32,
    #[config(default)]
    sampling: Sampling,
    stop: Stop,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(no_default)]
struct Sampling {
    #[config(short = 't', default = 1.0)]
    temperature: f64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { temperature: 0.7 }
    }
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(external)]
enum Stop {
    #[config(default)]
    Never,
    After {
        tokens: u32,
    },
}

fn parsed(words: &[&str]) -> Result<Generate> {
    match Generate::cli().try_parse(words)? {
        Outcome::Run(config) => Ok(config.into_inner()),
        _ => panic!("something was printed"),
    }
}

#[test]
fn short_flags_and_positional_values() {
    let config = parsed(&[
        "-vc", "-3", "m.bin", "-t0.5", "a,b.png", "--mask", "10", "it's", "--", "x=1", "--check",
    ])
    .unwrap();
    assert_eq!(
        (
            config.verbose,
            config.count,
            config.sampling.temperature,
            config.mask
        ),
        (true, -3, 0.5, 16)
    );
    assert_eq!(
        (config.model, config.images),
        (
            "m.bin".into(),
            ["a,b.png", "it's", "x=1", "--check"]
                .map(PathBuf::from)
                .to_vec()
        )
    );
    assert_eq!(
        Generate::from_args(["count=2", "m.bin"]).unwrap(),
        parsed(&["m.bin", "-c=2"]).unwrap()
    );
    assert_says(
        parsed(&["m", "-vx"]).unwrap_err().to_string(),
        "unknown flag `-x`",
    );
    let Outcome::Print(help) = Generate::cli().try_parse(["-h"]).unwrap() else {
        panic!("no help")
    };
    [
        "[OPTIONS] [model] [images]",
        "[short: -t]",
        "      --config FILE",
    ]
    .iter()
    .for_each(|words| assert_says(&help, words));
}

#[test]
fn verbatim_text_is_taken_as_typed_and_comes_back() {
    let plain = parsed(&["m"]).unwrap();
    for text in [
        "${count}", "'a'", "null", "???", r"a\,b", r"\${x}", "", "-v",
    ] {
        let config = parsed(&["m", "-p", text]).unwrap();
        assert_eq!(config.prompt.as_deref(), Some(text));
        assert_eq!(
            yaml::<Generate>(&config.to_text(Format::Yaml).unwrap()).unwrap(),
            config
        );
        for (from, to) in [(&plain, &config), (&config, &plain)] {
            let overrides = from.diff(to).unwrap().overrides().unwrap();
            assert_eq!(
                *Generate::loader()
                    .preset("from", from)
                    .args(overrides)
                    .load()
                    .unwrap(),
                *to
            );
        }
    }
}

#[test]
fn external_variants_a_module_and_a_default_by_hand() {
    let config = parsed(&["m", "stop.after.tokens=5"]).unwrap();
    assert_eq!(
        (&config.stop, config.sampling.temperature),
        (&Stop::After { tokens: 5 }, 0.7)
    );
    let json = serde_json::to_string(&config).unwrap();
    assert_says(
        &json,
        r#""mask":"ff","sampling":{"temperature":0.7},"stop":{"after":{"tokens":5}}"#,
    );
    assert_eq!(serde_json::from_str::<Generate>(&json).unwrap(), config);
}
