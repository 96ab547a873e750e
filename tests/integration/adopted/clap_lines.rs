//! A command line gives the value that it gives to clap.

use std::ffi::OsString;
use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use hyperconf::ProblemKind::{BrokenRule, InvalidValue, Missing};
use hyperconf::{Config, Format, Outcome, Result};

use super::draws;
use crate::support::{Folder, Transcript, assert_says, refused};

/// Trains a model.
#[derive(Config)]
#[config(clap)]
#[derive(Parser, Clone, Debug, PartialEq)]
#[command(name = "train", version = "1.2")]
pub struct Train {
    pub data: PathBuf,
    #[arg(short = 'n', long, default_value_t = 100)]
    pub steps: u32,
    #[arg(short, long, default_value = "small")]
    pub model: String,
    #[arg(long, value_enum, ignore_case = true, default_value_t = Precision::Full)]
    pub precision: Precision,
    #[arg(long, value_parser = parse_size)]
    pub size: Option<Size>,
    #[arg(long, value_parser = parse_percent, default_value = "10")]
    pub dropout: f64,
    #[arg(long, value_parser = parse_minutes, value_delimiter = ',')]
    pub pauses: Vec<Duration>,
    #[arg(long, num_args = 2, allow_negative_numbers = true)]
    pub range: Option<Vec<f32>>,
    #[arg(long)]
    pub profile: Option<Option<String>>,
    #[arg(short, action = ArgAction::Count)]
    pub verbose: u8,
    #[arg(long = "no-cache", action = ArgAction::SetFalse)]
    pub cache: bool,
    #[arg(
        long,
        default_value = "4",
        default_value_if("size", clap::builder::ArgPredicate::IsPresent, "8")
    )]
    pub workers: u8,
    #[arg(long, allow_hyphen_values = true)]
    pub prompt: Option<String>,
    #[command(flatten)]
    pub device: Device,
    #[command(flatten)]
    pub remote: Option<Remote>,
    #[command(flatten)]
    pub logging: Logging,
    #[arg(skip = 3_u8)]
    pub rank: u32,
}

#[derive(ValueEnum, Clone, Debug, PartialEq)]
pub enum Precision {
    Full,
    #[value(name = "bf16", alias = "half")]
    BrainFloat,
    None,
}

/// Only its parser can read it.
#[derive(Clone, Debug, PartialEq)]
pub struct Size(pub u32, pub u32);

fn parse_size(text: &str) -> std::result::Result<Size, String> {
    let parts = text
        .split_once('x')
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    parts
        .map(|(width, height)| Size(width, height))
        .ok_or("write it as `WIDTHxHEIGHT`".to_owned())
}

fn parse_percent(text: &str) -> std::result::Result<f64, std::num::ParseFloatError> {
    Ok(text.parse::<f64>()? / 100.0)
}

fn parse_minutes(text: &str) -> std::result::Result<Duration, std::num::ParseIntError> {
    Ok(Duration::from_secs(text.parse::<u64>()? * 60))
}

#[derive(Config)]
#[config(clap)]
#[derive(Args, Clone, Debug, PartialEq)]
pub struct Device {
    #[arg(long, conflicts_with = "gpu")]
    pub cpu: bool,
    #[arg(long, value_parser = clap::value_parser!(u8).range(..8))]
    pub gpu: Option<u8>,
}

#[derive(Config)]
#[config(clap)]
#[derive(Args, Clone, Debug, PartialEq)]
pub struct Remote {
    #[arg(long, required = false)]
    pub host: String,
    #[arg(long, default_value_t = 22, requires = "host")]
    pub port: u16,
}

/// Another crate's flags.
#[derive(Args, Clone, Debug, PartialEq)]
pub struct Logging {
    #[arg(short, long, action = ArgAction::Count)]
    pub quiet: u8,
    #[arg(long)]
    pub log: Vec<String>,
}

#[derive(Config)]
#[config(clap)]
#[derive(Parser, Clone, Debug, PartialEq)]
pub struct Tool {
    #[arg(short, long, global = true)]
    pub config: Option<String>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Config)]
#[config(clap)]
#[derive(Subcommand, Clone, Debug, PartialEq)]
pub enum Command {
    Fit(Box<Train>),
    #[command(name = "eval", alias = "e")]
    Evaluate {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[arg(long, value_enum, default_value = "top-one")]
        metric: Metric,
        #[arg(from_global)]
        config: Option<String>,
    },
    #[command(subcommand)]
    Cache(Cache),
    #[command(flatten)]
    More(More),
    ShowLog(Logging),
    #[command(external_subcommand)]
    Other(Vec<OsString>),
}

#[derive(Config)]
#[config(clap)]
#[derive(ValueEnum, Clone, Debug, PartialEq)]
pub enum Metric {
    TopOne,
    F1,
}

#[derive(Config)]
#[config(clap)]
#[derive(Subcommand, Clone, Debug, PartialEq)]
pub enum Cache {
    List,
    CleanAll,
}

#[derive(Config)]
#[config(clap)]
#[derive(Subcommand, Clone, Debug, PartialEq)]
pub enum More {
    Export {
        #[arg(long)]
        r#type: Option<String>,
    },
}

#[derive(Config)]
#[config(serde, clap)]
#[derive(Parser, serde::Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub struct Both {
    #[arg(long, default_value_t = 100)]
    #[serde(default)]
    pub total_steps: u32,
    #[arg(long, value_parser = parse_percent)]
    pub dropout: Option<f64>,
    #[arg(long, value_parser = parse_kind, default_value = "1")]
    pub kind: Kind,
    #[arg(long)]
    #[serde(skip)]
    pub dry: bool,
    #[arg(skip)]
    pub note: Option<String>,
}

#[derive(serde::Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Dense,
    Experts(u8),
}

fn parse_kind(text: &str) -> std::result::Result<Kind, std::num::ParseIntError> {
    Ok(match text.parse()? {
        1 => Kind::Dense,
        count => Kind::Experts(count),
    })
}

pub fn parsed<T: Config>(line: &str) -> Result<T> {
    match T::cli().try_parse(line.split_whitespace())? {
        Outcome::Run(config) => Ok(config.into_inner()),
        _ => panic!("`{line}` printed something"),
    }
}

/// With a file that has this `text`.
fn over<T: Config>(text: &str, line: &str) -> Result<T> {
    let folder = Folder::with(&[("a.yaml", text)]);
    parsed(&format!(
        "--hyperconf-config {} {line}",
        folder.path("a.yaml").display()
    ))
}

fn agrees<T: Config + Parser + Debug + PartialEq>(parts: &[&'static [&'static str]]) {
    let mut valid = 0;
    for line in draws(parts, 200).iter().map(|draw| draw.join(" ")) {
        let (ours, theirs) = (
            parsed::<T>(&line),
            T::try_parse_from(["program"].into_iter().chain(line.split_whitespace())),
        );
        let Ok(theirs) = theirs else {
            assert!(ours.is_err(), "{line}");
            continue;
        };
        assert_eq!(
            ours.unwrap_or_else(|error| panic!("{line}\n{error}")),
            theirs,
            "{line}"
        );
        for format in [Format::Yaml, Format::Json] {
            let text = theirs.to_text(format).unwrap();
            assert_eq!(
                T::from_text(&text, format).unwrap_or_else(|error| panic!("{text}\n{error}")),
                theirs,
                "{text}"
            );
        }
        valid += 1;
    }
    assert!(valid > 40, "only {valid} lines were valid");
}

#[test]
fn flags_values_and_defaults() {
    agrees::<Train>(&[
        &["in", "a=b", "~/${x}", "null", "+1", ""],
        &["", "-n 010", "-n5", "--steps=100"],
        &[
            "",
            "-m 'big'",
            "--model=",
            "-m ???",
            "-m a\\,b",
            "--model None",
            "-m [1,2]",
        ],
        &["", "--precision HALF", "--precision none"],
        &["", "--size 3x04", "--size 1x1"],
        &["", "--dropout 50", "--dropout 0.10", "--dropout=-0"],
        &["", "--pauses 1,2 --pauses 3"],
        &["", "--range -1 1e-50", "--range inf 0.1"],
        &["", "--profile", "--profile=null"],
        &["", "-vvv", "-vq", "--no-cache"],
        &["", "--prompt --check", "--prompt ${steps}"],
        &["", "", "--cpu", "--gpu 7", "--gpu 8"],
        &["", "", "--host a", "--host a --port 1", "--port 1"],
        &["", "-qq --log 1.10 --log b", "--log true"],
    ]);
}

#[test]
fn subcommands() {
    agrees::<Tool>(&[
        &["", "-c ${x}", "--config=a"],
        &[
            "",
            "fit in --size 1x2",
            "eval a b",
            "e a --metric f1",
            "eval",
            "cache clean-all",
            "cache",
            "export --type t",
            "show-log -q",
            "git --check -m x",
        ],
        &["", "", "-c late"],
    ]);
}

#[test]
fn a_type_with_serde_too() {
    agrees::<Both>(&[
        &["", "--total-steps 0"],
        &["", "--dropout 50"],
        &["", "--kind 1", "--kind 8"],
        &["", "--dry"],
    ]);
    let file = "{dropout: 0.25, kind: !experts 2, note: '${x}'}";
    assert_eq!(
        Both::from_text(file, Format::Yaml).unwrap(),
        serde_yaml::from_str(file).unwrap()
    );
    let both = over::<Both>(file, "--dry").unwrap();
    assert_eq!(
        (
            both.total_steps,
            both.dropout,
            both.dry,
            both.note.as_deref()
        ),
        (100, Some(0.25), true, Some("${x}"))
    );
}

#[test]
fn only_the_flags_that_were_given_beat_a_file() {
    let file = "{data: a, steps: 5, dropout: 20, size: 2x2, verbose: 2, cpu: true, logging: {quiet: 1}, pauses: [1], workers: 4}";
    let train = over::<Train>(file, "").unwrap();
    assert_eq!(
        train,
        parsed("a -n 5 --dropout 20 --size 2x2 -vv --cpu -q --pauses 1 --workers 4").unwrap()
    );
    let train = over::<Train>(
        file,
        "b -n 100 --pauses 2 --log x --set size=3x3 --set model=m${steps}",
    )
    .unwrap();
    assert_eq!(
        train,
        parsed("b --dropout 20 --size 3x3 -vv --cpu -q --log x --pauses 2 --workers 4 -m m100")
            .unwrap()
    );
    assert_eq!(
        parsed::<Train>("--log a --set steps=1 in").unwrap().data,
        PathBuf::from("in")
    );
}

#[test]
fn a_file_obeys_what_clap_demands() {
    refused(over::<Train>("steps: 1", ""), Missing, "data");
    refused(over::<Train>("gpu: 9", "in"), InvalidValue, "gpu");
    refused(over::<Train>("gpu: 1", "in --cpu"), BrokenRule, "cpu");
    refused(over::<Train>("range: [1]", "in"), InvalidValue, "range");
    refused(over::<Tool>("{}", "eval"), Missing, "command.files");
    assert_eq!(
        over::<Train>("remote: {host: a}", "in --port 1")
            .unwrap()
            .remote
            .unwrap()
            .host,
        "a"
    );
}

#[test]
fn a_subcommand_may_come_from_a_file() {
    let file = "{config: x, command: {type: eval, files: [a]}}";
    assert_eq!(
        over::<Tool>(file, "eval --set metric=f1").unwrap(),
        parsed("eval a --metric f1 -c x").unwrap()
    );
    assert_eq!(
        over::<Tool>(file, "cache list").unwrap(),
        parsed("cache list -c x").unwrap()
    );
    assert_eq!(
        over::<Tool>("command: {type: cache, value: list}", "").unwrap(),
        parsed("cache list").unwrap()
    );
}

#[test]
fn help_is_claps_with_our_flags_after_it() {
    let printed = |flag| match Tool::cli().try_parse(["fit", flag]).unwrap() {
        Outcome::Print(text) => text,
        _ => panic!("nothing was printed"),
    };
    let name = std::env::args().next().unwrap();
    for flag in ["-h", "--help"] {
        let own = Tool::try_parse_from([&name, "fit", flag])
            .unwrap_err()
            .to_string();
        let (help, ours) = (
            printed(flag),
            [
                "  --hyperconf-config FILE",
                "  --set KEY=VALUE",
                "  --multirun",
            ],
        );
        ours.iter()
            .for_each(|flag| assert_says(help.strip_prefix(&own).unwrap(), flag));
    }
    assert_says(printed("--version"), "1.2");
}

#[test]
fn messages() {
    let mut transcript = Transcript::default();
    for line in [
        "in --set stpes=1",
        "in --set size=3",
        "in --set precision=bf61",
        "in --set logging.quite=1",
        "in --jobs 2",
        "in --cpu --set gpu=1",
    ] {
        transcript.error(line, parsed::<Train>(line));
    }
    let Outcome::Print(config) = Tool::cli()
        .try_parse(["fit", "in", "--size", "1x2", "--print-config"])
        .unwrap()
    else {
        panic!("nothing was printed");
    };
    insta::assert_snapshot!(transcript.0 + &config);
}

#[test]
fn keys_that_would_clash_make_room() {
    #[derive(Config)]
    #[config(clap)]
    #[derive(Args, Debug, PartialEq)]
    struct Second {
        #[arg(id = "second", long = "also-cpu")]
        cpu: bool,
        #[arg(long)]
        r#type: Option<u8>,
    }

    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser, Debug, PartialEq)]
    enum Root {
        Both {
            #[command(flatten)]
            first: Device,
            #[command(flatten)]
            second: Second,
        },
        Only(Second),
    }
    agrees::<Root>(&[
        &["both", "both --cpu", "only"],
        &["", "--also-cpu"],
        &["", "--type 1"],
    ]);
    assert_eq!(
        over::<Root>("{subcommand: both, second: {cpu: true}}", "").unwrap(),
        parsed("both --also-cpu").unwrap()
    );
}

#[test]
fn a_parser_sees_only_what_clap_would_show_it() {
    static SEEN: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());

    #[derive(Clone, Debug)]
    struct Output;

    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser)]
    struct Copy {
        #[arg(long, default_value = "out.txt", value_parser = |name: &str| SEEN.lock().map(|mut seen| seen.push(name.to_owned())).map(|()| Output).map_err(|_| "poisoned"))]
        to: Output,
    }
    let copy = parsed::<Copy>("--to other.txt --lenient").unwrap();
    assert_eq!(copy.to_text(Format::Yaml).unwrap(), "to: other.txt\n");
    assert_eq!(*SEEN.lock().unwrap(), ["other.txt"]);
}

#[test]
fn the_ties_between_arguments_hold_for_files() {
    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser, Debug, PartialEq)]
    struct Tied {
        #[arg(long, required_unless_present = "list")]
        input: Option<String>,
        #[arg(long, exclusive = true)]
        list: bool,
        #[arg(long, requires = "checkpoint")]
        eval: bool,
        checkpoint: Option<String>,
        #[arg(long, default_value = "adam")]
        optimizer: String,
        #[arg(long, required_if_eq("optimizer", "sgd"))]
        momentum: Option<f64>,
        #[arg(long, default_value = "4", default_value_if("optimizer", "lion", "8"))]
        workers: u8,
        #[arg(long, overrides_with = "no_amp")]
        amp: bool,
        #[arg(long, overrides_with = "amp")]
        no_amp: bool,
    }
    let over = over::<Tied>;
    refused(over("{}", ""), Missing, "input");
    assert!(over("list: true", "").unwrap().list);
    refused(over("list: true", "--input a"), BrokenRule, "list");
    refused(over("eval: true", "--input a"), Missing, "checkpoint");
    assert!(over("checkpoint: c", "--input a --eval").unwrap().eval);
    refused(over("input: a", "--set optimizer=sgd"), Missing, "momentum");
    refused(over("optimizer: lion", "--input a"), Missing, "workers");
    assert_eq!(over("input: a", "--optimizer lion").unwrap().workers, 8);
    assert_eq!(
        over("amp: true", "--input a --no-amp").unwrap(),
        parsed("--input a --no-amp").unwrap()
    );
    refused(
        over("{amp: true, no_amp: true}", "--input a"),
        BrokenRule,
        "amp",
    );
    let saved = parsed::<Tied>("--list")
        .unwrap()
        .to_text(Format::Yaml)
        .unwrap();
    assert!(over(&saved, "").unwrap().list);
}

#[test]
fn a_subcommand_from_a_file_obeys_clap_too() {
    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser, Debug, PartialEq)]
    #[command(subcommand_negates_reqs = true)]
    struct Outer {
        #[arg(long, required = true)]
        input: Option<String>,
        #[command(subcommand)]
        command: Option<Inner>,
    }
    #[derive(Config)]
    #[config(clap)]
    #[derive(clap::Subcommand, Debug, PartialEq)]
    enum Inner {
        Fit {
            #[arg(long, conflicts_with = "gpu")]
            cpu: bool,
            #[arg(long)]
            gpu: Option<u8>,
        },
        Show {
            #[arg(long, env = "CARGO_PKG_NAME", default_value = "")]
            name: String,
        },
    }
    let over = over::<Outer>;
    refused(over("{}", ""), Missing, "input");
    assert_eq!(
        over("command: {type: fit, cpu: true}", "").unwrap(),
        parsed("fit --cpu").unwrap()
    );
    refused(
        over("command: {type: fit, cpu: true, gpu: 1}", ""),
        BrokenRule,
        "command.cpu",
    );
    assert_says(
        over("command: {type: show}", "").unwrap_err().to_string(),
        "add `show` to the command line",
    );
}

#[test]
fn our_flags_stay_in_reach_beside_an_argument_that_takes_any_word() {
    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser, Debug, PartialEq)]
    struct Wrapper {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<String>,
    }
    assert_eq!(parsed::<Wrapper>("--check").unwrap().words, ["--check"]);
    assert_eq!(
        parsed::<Wrapper>("--hyperconf-set words=[a]")
            .unwrap()
            .words,
        ["a"]
    );
    let Outcome::Print(help) = Wrapper::cli().try_parse(["--help"]).unwrap() else {
        panic!("nothing was printed");
    };
    assert_says(help, "  --hyperconf-print-config");
}
