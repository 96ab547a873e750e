//! Every type that a field can have.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, NonZeroU32};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use hyperconf::ProblemKind::{BrokenRule, InvalidValue, Missing, UnknownKey, Unwritable};
use hyperconf::{Config, ExpandedPath, IndexMap, Input, ResolvedPath, Setting, Value};
use serde::{Deserialize, Serialize};

use crate::support::*;

const NAME: &str = "run";

#[derive(Config, Clone, Debug, PartialEq)]
struct Everything {
    #[config(default = (-128, 65535, usize::MAX))]
    integers: (i8, u16, usize),
    #[config(default = 'é')]
    letter: char,
    #[config(default = NAME)]
    name: Arc<str>,
    #[config(default = "out")]
    path: PathBuf,
    #[config(default = Duration::from_millis(90_500))]
    timeout: Duration,
    #[config(default = 8, range = 1..=64)]
    heads: NonZeroU32,
    #[config(default = Ipv6Addr::LOCALHOST)]
    host: IpAddr,
    #[config(default = SocketAddr::from(([127, 0, 0, 1], 80)))]
    address: SocketAddr,
    boxed: Box<Batching>,
    shared: Arc<Batching>,
    #[config(default = [0.1; 2])]
    array: [f32; 2],
    #[config(default = [1])]
    queue: VecDeque<u8>,
    #[config(default = ["b", "a"])]
    hashed: HashSet<String>,
    #[config(default = [2, 1])]
    ordered: BTreeSet<i8>,
    #[config(default = [("z", 1), ("a", 2)])]
    indexed: IndexMap<String, u8>,
    #[config(default)]
    table: HashMap<i8, Option<bool>>,
    free: Value,
}

#[test]
fn every_type_has_a_default_and_survives_the_pipeline() {
    let config = Everything::default();
    assert_eq!(*Everything::loader().load().unwrap(), config);
    let value = config.to_value().unwrap();
    assert_eq!(yaml::<Everything>(&value.to_string()).unwrap(), config);
    let spelled =
        ["timeout", "host", "array", "hashed", "indexed"].map(|key| value[key].to_string());
    assert_eq!(
        spelled,
        [
            "1m30s500ms",
            "\"::1\"",
            "[0.1, 0.1]",
            "[a, b]",
            "{z: 1, a: 2}"
        ]
    );
}

#[test]
fn text_stands_for_a_duration_wherever_it_stands_for_a_string() {
    type Seconds = Duration;

    #[derive(Config, Clone, Debug)]
    struct Network<T> {
        #[config(default = "30s", range = "1s"..="1h")]
        timeout: Seconds,
        #[config(default = Some("1.5 min"))]
        idle: Option<Duration>,
        #[config(default = ["250ms", concat!(2, "µs")])]
        retries: Vec<Duration>,
        #[config(default = [("30s", "1d")])]
        by_name: BTreeMap<String, Duration>,
        rest: Option<T>,
    }

    #[derive(Config, Clone, Debug)]
    struct Job {
        limit: Duration,
        #[config(default(timeout: "1m30s"))]
        network: Network<u8>,
    }

    let secs = Duration::from_secs;
    let network = Network::<u8>::default();
    assert_eq!((network.timeout, network.idle), (secs(30), Some(secs(90))));
    assert_eq!(network.retries, [250_000, 2].map(Duration::from_micros));
    assert_eq!(network.by_name["30s"], secs(86_400));

    let job = hyperconf::from_args!(Job, "2h", network.idle = Some("5")).unwrap();
    assert_eq!((job.limit, job.network.timeout), (secs(7200), secs(90)));
    assert_eq!(job.network.idle, Some(secs(5)));
    assert_eq!(
        hyperconf::replace!(job, limit = "1m").unwrap().limit,
        secs(60)
    );
    let too_long = hyperconf::replace!(job, network.timeout = "2h");
    refused(too_long, BrokenRule, "network.timeout");
}

#[test]
fn each_type_refuses_what_it_cannot_hold() {
    refused(scalar::<NonZeroI8>("0"), InvalidValue, "x");
    refused(scalar::<char>("ab"), InvalidValue, "x");
    refused(scalar::<SocketAddr>("127.0.0.1"), InvalidValue, "x");
    refused(scalar::<[u8; 2]>("[1]"), InvalidValue, "x");
    refused(scalar::<Vec<u8>>("1"), InvalidValue, "x");
    refused(scalar::<BTreeMap<String, u8>>("[1]"), InvalidValue, "x");
    refused(Everything::from_args(["heads=65"]), BrokenRule, "heads");
    refused(yaml::<One<Vec<u8>>>(""), Missing, "x");
}

#[test]
fn paths_are_untouched_expanded_or_resolved() {
    #[derive(Config, Debug)]
    struct Paths {
        plain: PathBuf,
        home: ExpandedPath,
        relative: ExpandedPath,
        beside: Vec<ResolvedPath>,
    }
    let folder = Folder::with(&[(
        "conf/a.yaml",
        "{plain: ~/a, home: ~/a, relative: a, beside: [data, ~/b]}",
    )]);
    let home = folder.path("home");
    let loader = Paths::loader()
        .file(folder.path("conf/a.yaml"))
        .environment([("HOME", &home)]);
    let paths = loader.clone().args(["beside+=here"]).load().unwrap();
    assert_eq!(
        (&*paths.plain, &*paths.home, &*paths.relative),
        (Path::new("~/a"), &*home.join("a"), Path::new("a"))
    );
    let beside: Vec<_> = paths.beside.iter().map(|path| path.to_path_buf()).collect();
    assert_eq!(
        beside,
        [
            folder.path("conf/data"),
            home.join("b"),
            std::env::current_dir().unwrap().join("here")
        ]
    );
    assert_eq!(
        paths.to_value().unwrap()["beside"][0],
        beside[0].to_str().unwrap()
    );
    refused(loader.args(["home=~other/a"]).load(), InvalidValue, "home");
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_unicode_survives_overrides_but_is_not_written() {
    use std::os::unix::ffi::OsStrExt;
    let path = PathBuf::from(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    let mut train = hyperconf::from_args!(Train, ckpt = Some(path.clone())).unwrap();
    train.override_with("lr=0.5").unwrap();
    assert_eq!(train.ckpt, Some(path));
    refused(train.to_value(), Unwritable, "ckpt");
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Tokenizer {
    version: String,
    size: u32,
    #[serde(default)]
    padding: Option<Padding>,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Padding {
    Longest,
    Fixed(u32),
    Multiple { of: u32 },
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Foreign {
    #[config(serde, default = Tokenizer { version: "1".into(), size: 1, padding: Some(Padding::Fixed(8)) })]
    tokenizer: Tokenizer,
    #[config(serde)]
    spare: Option<Tokenizer>,
}

#[test]
fn a_serde_type_merges_and_reads_our_scalars() {
    let file = "tokenizer: {version: 1.10, padding: {Multiple: {of: 2}}}";
    let loaded = layered::<Foreign>(&[file], &["tokenizer.size=3e4"]).unwrap();
    let padding = Some(Padding::Multiple { of: 2 });
    assert_eq!(
        loaded.tokenizer,
        Tokenizer {
            version: "1.10".into(),
            size: 30_000,
            padding
        }
    );
    assert_eq!(
        Foreign::from_args(["tokenizer.padding=longest"])
            .unwrap()
            .tokenizer
            .padding,
        Some(Padding::Longest)
    );
    let spare = Foreign::default().tokenizer;
    assert_eq!(
        hyperconf::from_args!(Foreign, spare = Some(spare.clone()))
            .unwrap()
            .spare,
        Some(spare)
    );
}

#[test]
fn a_serde_type_is_strict_and_its_errors_are_located() {
    assert_says(
        refused(
            yaml::<Foreign>("tokenizer:\n  sise: 2"),
            UnknownKey,
            "tokenizer.sise",
        ),
        "<text>:2:3",
    );
    refused(
        yaml::<Foreign>("tokenizer: {size: big}"),
        InvalidValue,
        "tokenizer.size",
    );
    refused(
        yaml::<Foreign>("spare: {size: 1}"),
        Missing,
        "spare.version",
    );
    let warnings = Foreign::default()
        .override_lenient("tokenizer.sise=2")
        .unwrap();
    assert_eq!(summary(&warnings), [(UnknownKey, "tokenizer.sise")]);
}

#[test]
fn a_users_own_setting_can_build_on_any_other() {
    #[derive(Debug, PartialEq)]
    struct Throughput(u32);
    impl Setting for Throughput {
        fn decode(input: Input<'_>) -> hyperconf::Result<Self> {
            let Batching { batch, workers } = input.read()?;
            batch
                .checked_mul(workers)
                .map(Self)
                .ok_or_else(|| input.invalid("smaller"))
        }
        fn encode(&self) -> Value {
            Value::from_iter([("batch", self.0), ("workers", 1)])
        }
    }
    assert_eq!(scalar::<Throughput>("{batch: 2}").unwrap(), Throughput(8));
    refused(
        scalar::<Vec<Throughput>>("[{batch: 0}]"),
        BrokenRule,
        "x[0].batch",
    );
    assert_says(
        refused(scalar::<Throughput>("{batch: 4e9}"), InvalidValue, "x"),
        "`x` must be smaller",
    );
}

#[test]
fn a_serde_type_that_buffers_its_input_still_loses_no_key() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Either {
        A { a: u32 },
        B { b: u32 },
    }
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "kind")]
    enum Tagged {
        A {
            #[serde(alias = "rate")]
            lr: f64,
            #[serde(default, skip_serializing)]
            note: String,
        },
    }
    #[derive(Config, Debug)]
    struct Buffered {
        #[config(serde, default = Either::A { a: 1 })]
        either: Either,
        #[config(serde, default = Tagged::A { lr: 0.5, note: String::new() })]
        tagged: Tagged,
        #[config(serde, default = Padding::Fixed(8))]
        padding: Padding,
    }
    assert_eq!(
        Buffered::from_args(["either.b=5"]).unwrap().either,
        Either::B { b: 5 }
    );
    refused(
        yaml::<Buffered>("either: {a: 2, b: 5}"),
        UnknownKey,
        "either.b",
    );
    refused(
        yaml::<Buffered>("tagged: {lrr: 1}"),
        UnknownKey,
        "tagged.lrr",
    );
    let loaded: Buffered =
        yaml("tagged: {kind: A, rate: 1, note: kept}\npadding: !Multiple {of: 2}").unwrap();
    assert_eq!(
        (loaded.tagged, loaded.padding),
        (
            Tagged::A {
                lr: 1.0,
                note: "kept".into()
            },
            Padding::Multiple { of: 2 }
        )
    );
}

#[test]
fn more_spellings_of_a_default() {
    const N: &str = "n";
    #[derive(Config)]
    struct Spelled {
        #[config(default = concat!("a", "b"))]
        joined: String,
        #[config(default = N)]
        short: PathBuf,
        #[config(default = Some(8))]
        heads: Option<NonZeroU32>,
    }
    let spelled = Spelled::default();
    assert_eq!(
        (&*spelled.joined, &*spelled.short, spelled.heads),
        ("ab", Path::new("n"), NonZeroU32::new(8))
    );
    refused(
        One {
            x: BTreeMap::from([(None::<String>, 1)]),
        }
        .to_value(),
        Unwritable,
        "x",
    );
}
