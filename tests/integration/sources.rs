//! Schemes, embedded folders, and the other kinds of layer.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};

use hyperconf::ProblemKind::{InvalidValue, Io, Limit, Reference, Unsupported};
use hyperconf::sweep::Sweep;
use hyperconf::{Config, Files, Format, Limits, Loader, Outcome, ResolvedPath, Value};

use crate::support::{Folder, One, Train, assert_says, refused};

const TEMPLATE: &str = "../examples/checked/configs/";

fn embedded() -> Loader<Value> {
    Value::loader().scheme("app", hyperconf::embedded!("../examples/checked/configs"))
}

fn served(folder: &Folder) -> Loader<Value> {
    Value::loader().scheme("app", folder.path("served"))
}

/// A server that lists nothing, refuses each path with `private` in it, and records each request.
struct Server(Folder, Arc<Mutex<Vec<String>>>);

impl Files for Server {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let path = path.to_str().unwrap();
        self.1.lock().unwrap().push(path.to_owned());
        if path.contains("private") {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "no entry"));
        }
        Ok(Box::new(std::fs::File::open(self.0.path(path))?))
    }

    fn list(&self, _: &Path) -> io::Result<Vec<OsString>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[test]
fn an_embedded_folder_answers_as_the_disk_does() {
    let answer = |root: &str, arguments: &[&str]| {
        let cli = Value::cli()
            .loader(embedded())
            .file(format!("{root}large.yaml"));
        let file = format!("{root}train.yaml");
        let arguments = arguments.iter().map(|it| it.replace("TRAIN", &file));
        let text = match cli.try_parse(arguments) {
            Ok(Outcome::Print(text)) => text,
            other => format!("{other:?}"),
        };
        text.replace(root, "")
    };
    for (arguments, words) in [
        (
            &["data=d", "optimizer=gentle", "--explain"][..],
            "optimizer/gentle.yaml:1:5",
        ),
        (&["-c", "TRAIN", "--help"], "gentle"),
        (&["data=d", "optimizer=gentel"], "did you mean `gentle`?"),
        (&["--check"], "4 | data: ???"),
        (
            &["-m", "data=d", "optimizer=glob(*)", "--dry-run"],
            "2 points",
        ),
    ] {
        let from_binary = answer("app://", arguments);
        assert_says(&from_binary, words);
        assert_eq!(from_binary, answer(TEMPLATE, arguments));
    }
}

#[test]
fn bases_are_relative_to_their_url_in_any_format() {
    let folder = Folder::with(&[
        (
            "served/a/b/top.yaml",
            "_base_: [../mid.py, app://root.json]\ntop: 1",
        ),
        (
            "served/a/mid.py",
            "_base_ = ['./b/../../root.json']\nmid = 2",
        ),
        ("served/root.json", r#"{"root": 3}"#),
        ("local.yaml", "_base_: app://a/b/top.yaml"),
    ]);
    let config = served(&folder)
        .file(folder.path("local.yaml"))
        .load()
        .unwrap();
    assert_eq!(config.to_string(), "{root: 3, mid: 2, top: 1}");
    assert_eq!(
        config.origin("mid").unwrap().to_string(),
        "app://a/mid.py:2:7"
    );
}

#[test]
fn a_served_file_never_reaches_the_disk() {
    let folder = Folder::with(&[("secret.yaml", "stolen: true"), ("served/db/a.yaml", "")]);
    let secret = folder.path("secret.yaml").display().to_string();
    for (name, text) in [
        ("a.yaml", format!("_base_: {secret}")),
        ("a.yaml", "_base_: ~/secret.yaml".to_owned()),
        ("a.yaml", "_base_: ../secret.yaml".to_owned()),
        ("a.yaml", format!("_base_: app://{secret}")),
        ("a.yaml", format!("_base_: file://{secret}")),
        ("a.yaml", format!("defaults: [{{db: {secret}}}]")),
        ("a.yaml", "defaults: [../secret]".to_owned()),
        ("a.yaml", format!("model: {{_base_: {secret}}}")),
        ("a.py", format!("_base_ = '{secret}'")),
        ("a.py", "_base_ = 'pkg::secret.yaml'".to_owned()),
    ] {
        folder.write(&format!("served/{name}"), &text);
        let loader = Train::loader()
            .scheme("app", folder.path("served"))
            .package("pkg", folder.path(""));
        let loader = loader
            .environment([("HOME", folder.path(""))])
            .file(format!("app://{name}"));
        let error = loader.load().expect_err(&text).to_string();
        assert!(
            !error.contains("stolen") && error.contains(&format!("app://{name}:1:")),
            "{error}"
        );
    }
}

#[test]
fn a_url_with_no_scheme_names_both_ways_and_no_credentials() {
    let url = "https://me:hunter2@example.org/a.yaml?token=hunter2";
    let direct = Train::loader().file(url);
    let base = Train::loader().text(format!("_base_: {url}"), Format::Yaml);
    let section = Train::loader().args([format!("model=@{url}")]);
    for (loader, key) in [(direct, ""), (base, ""), (section, "model")] {
        let text = refused(loader.load(), Unsupported, key);
        assert!(!text.contains("hunter2"), "{text}");
        for words in [
            "`https://example.org/a.yaml`",
            "Loader::scheme",
            "Loader::remote",
        ] {
            assert_says(&text, words);
        }
    }
}

#[test]
fn cycles_limits_and_missing_files_are_named_by_url() {
    let folder = Folder::with(&[
        ("served/a.yaml", "_base_: x/../b.yaml"),
        ("served/b.yaml", "_base_: a.yaml"),
    ]);
    let load = |loader: Loader<Value>, name| loader.file(name).load();
    assert_says(
        refused(load(served(&folder), "app://a.yaml"), Reference, ""),
        "in a cycle: app://a.yaml -> ",
    );
    assert_says(
        refused(load(served(&folder), "app://c.yaml"), Io, ""),
        "the file `app://c.yaml` does not exist",
    );
    let small = served(&folder).limits(Limits::default().file_bytes(4));
    assert_says(
        refused(load(small, "app://a.yaml"), Limit, ""),
        "`app://a.yaml` is larger",
    );
}

#[test]
fn groups_need_no_listing_and_a_sweep_asks_for_each_file_once() {
    let folder = Folder::with(&[
        ("a.yaml", "defaults: [{db: x}]\nn: 0"),
        ("db/x.yaml", "k: 1"),
        ("db/y.json", r#"{"k": 2}"#),
    ]);
    let requests = Arc::default();
    let loader = Value::loader()
        .scheme("web", Server(folder, Arc::clone(&requests)))
        .file("web://a.yaml");
    let points = Sweep::from_args(["db=x,y"]).points(loader).unwrap();
    assert_eq!(
        Vec::from_iter(points.map(|it| it.unwrap()["db"]["k"].as_u64().unwrap())),
        [1, 2]
    );
    let requests = requests.lock().unwrap();
    assert_eq!(
        *requests,
        ["a.yaml", "db/x.yaml", "db/y.yaml", "db/y.yml", "db/y.json"]
    );
}

#[test]
fn a_refusal_is_never_taken_for_a_missing_file() {
    let folder = Folder::with(&[("a.yaml", "defaults: [{optional private: x}]")]);
    let loader = Value::loader().scheme("web", Server(folder, Arc::default()));
    assert_says(
        refused(loader.clone().file("web://a.yaml").load(), Io, ""),
        "no entry",
    );
    assert_says(
        refused(
            loader.clone().optional_file("web://private.yaml").load(),
            Io,
            "",
        ),
        "no entry",
    );
    assert_eq!(
        loader
            .optional_file("web://b.yaml")
            .load()
            .unwrap()
            .to_string(),
        "{}"
    );
}

#[test]
fn only_the_optional_file_itself_may_be_missing() {
    let folder = Folder::with(&[
        ("local.yaml", "steps: 700"),
        ("orphan.yaml", "_base_: gone.yaml"),
    ]);
    let load = |name| Train::loader().optional_file(folder.path(name)).load();
    assert_eq!(
        (
            load("local.yaml").unwrap().steps,
            load("no/such.yaml").unwrap().steps
        ),
        (700, 1000)
    );
    assert_says(
        refused(load("orphan.yaml"), Io, ""),
        "gone.yaml` does not exist",
    );
}

#[test]
fn named_texts_and_values_are_layers_in_order() {
    let loader = Train::loader()
        .named_text(
            "small.yaml",
            "steps: 200\nlr: 0.5\nname: run${steps}",
            Format::Yaml,
        )
        .value(Value::from_iter([
            ("lr", Value::from(0.25)),
            ("ckpt", "${lr}".into()),
        ]));
    let train = loader.clone().args(["steps=300"]).load().unwrap();
    assert_eq!(
        (&*train.name, train.lr, train.ckpt.as_deref()),
        ("run300", 0.25, Some("${lr}".as_ref()))
    );
    let broken = loader
        .named_text("big.yaml", "steps: many", Format::Yaml)
        .load();
    assert_says(refused(broken, InvalidValue, "steps"), "--> big.yaml:1:8");
}

#[test]
fn a_path_cannot_be_relative_to_a_url() {
    let folder = Folder::with(&[("a.yaml", "x: data")]);
    let loader = One::<ResolvedPath>::loader()
        .scheme("app", folder.path(""))
        .file("app://a.yaml");
    assert_says(
        refused(loader.load(), InvalidValue, "x"),
        "give a full path",
    );
}

#[test]
fn a_snapshot_behind_a_scheme_is_a_saved_config() {
    #[derive(Config)]
    struct Grown {
        #[config(default = 0.1, added = 0.0)]
        dropout: f64,
    }
    let folder = Folder::with(&[
        ("1/config.yaml", "{}"),
        ("1/record.json", "{}"),
        ("2/config.yaml", "{}"),
    ]);
    let dropout = |url| {
        Grown::loader()
            .scheme("app", folder.path(""))
            .file(url)
            .load()
            .unwrap()
            .dropout
    };
    assert_eq!(
        (
            dropout("app://1/config.yaml"),
            dropout("app://2/config.yaml")
        ),
        (0.0, 0.1)
    );
}

#[test]
fn a_served_folder_can_be_checked() {
    let folder = Folder::with(&[("a.yaml", "steps: 500"), ("more/b.yaml", "stesp: 1")]);
    let error = Train::loader()
        .scheme("app", folder.path(""))
        .check_folder("app://")
        .unwrap_err();
    assert_eq!(
        error.problems()[0].origin().unwrap().to_string(),
        "app://more/b.yaml:1:1"
    );
}

#[test]
fn a_server_that_lists_nothing_hears_of_no_value() {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let load = |arguments: &[&str]| {
        let files = [
            ("a.yaml", "defaults: [{db: a}]\ntoken: x"),
            ("db/a.yaml", "n: 1"),
            ("exp/b.yaml", "n: 2"),
        ];
        let server = Server(Folder::with(&files), Arc::clone(&requests));
        Value::loader()
            .scheme("app", server)
            .file("app://a.yaml")
            .args(arguments)
            .load()
    };
    let values = load(&[
        "token=hunter2",
        "+password=hunter2",
        "+private_seed=3",
        "++private=hunter2",
    ])
    .unwrap();
    assert!(values["private_seed"] == 3 && values["private"] == "hunter2");
    assert_eq!(*requests.lock().unwrap(), ["a.yaml", "db/a.yaml"]);
    assert_eq!(load(&["+exp=b"]).unwrap()["exp"]["n"], 2);
    assert_says(
        load(&["+private=b"]).unwrap_err().to_string(),
        "may be a group or a value",
    );

    let server = Server(
        Folder::with(&[("a.yaml", "defaults: [{db: a}]"), ("db/a.yaml", "")]),
        requests,
    );
    let points = Sweep::from_args(["db=glob(*)"])
        .points(Value::loader().scheme("app", server).file("app://a.yaml"));
    assert_says(
        points.err().unwrap().to_string(),
        "cannot read the folder `app://db/`",
    );
}
