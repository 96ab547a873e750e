//! Hydra's defaults list, packages and surroundings.

use hyperconf::ProblemKind::Ignored;
use hyperconf::{Config, Format, Loaded, Result, Value};
use insta::assert_snapshot;

use crate::support::*;

fn compose(primary: &str, arguments: &[&str]) -> (Folder, Result<Loaded<Value>>) {
    let folder = Folder::with(&[
        ("config.yaml", primary),
        ("common.yaml", "seed: 1"),
        ("db/mysql.yaml", "name: mysql\nport: 1"),
        ("db/sqlite.yaml", "name: sqlite"),
        ("db/tuned.yaml", "defaults: [mysql]\nport: 2"),
        ("db/moved.yaml", "# @package store.main\nname: moved"),
        (
            "server/apache.yaml",
            "defaults:\n  - cache: small\nthreads: 4",
        ),
        ("server/cache/small.yaml", "size: 1"),
        ("server/cache/large.json", r#"{"size": 9}"#),
        (
            "experiment/fast.yaml",
            "# @package _global_\ndefaults:\n  - override /db: sqlite\nseed: 7",
        ),
    ]);
    let loaded = Value::loader()
        .file(folder.path("config.yaml"))
        .args(arguments)
        .load();
    (folder, loaded)
}

#[test]
fn defaults_lists_compose() {
    let cases: &[(&str, &[&str], &str)] = &[
        (
            "defaults: [{db: mysql}]\ndb: {port: 5}",
            &[],
            "db: {name: mysql, port: 5}",
        ),
        (
            "defaults: [_self_, {db: mysql}]\ndb: {port: 5}",
            &[],
            "db: {port: 1, name: mysql}",
        ),
        (
            "defaults: [common, db/sqlite]",
            &[],
            "{seed: 1, db: {name: sqlite}}",
        ),
        (
            "defaults: [{db: [mysql, sqlite.yaml]}]",
            &[],
            "db: {name: sqlite, port: 1}",
        ),
        (
            "defaults: [{db: null}, {optional local: default}]",
            &[],
            "{}",
        ),
        (
            "defaults: [{db: null}]",
            &["db.port=3", "db=tuned"],
            "db: {name: mysql, port: 3}",
        ),
        (
            "defaults: [{db: mysql}]",
            &["--db", "sqlite"],
            "db: {name: sqlite}",
        ),
        ("defaults: [{db: mysql}, common]", &["~db"], "seed: 1"),
        (
            "defaults: [{db: '???'}]",
            &["db=sqlite"],
            "db: {name: sqlite}",
        ),
        (
            "seed: 1",
            &["+db=sqlite", "+server=1"],
            "{seed: 1, db: {name: sqlite}, server: 1}",
        ),
        (
            "defaults: [{server: apache}]",
            &["server/cache=large"],
            "server: {cache: {size: 9}, threads: 4}",
        ),
        (
            "defaults: [{server@web: apache}]",
            &["server/cache@web.cache=large"],
            "web: {cache: {size: 9}, threads: 4}",
        ),
        (
            "defaults: [{db@a: mysql}, {db@b.c: mysql}]",
            &["db@b.c=sqlite"],
            "{a: {name: mysql, port: 1}, b: {c: {name: sqlite}}}",
        ),
        ("defaults: [{db@_here_: sqlite}]", &[], "name: sqlite"),
        (
            "defaults: [{db: moved}, {db@own: moved}]",
            &[],
            "{store: {main: {name: moved}}, own: {name: moved}}",
        ),
        (
            "defaults: [{db: mysql}]",
            &["+experiment=fast"],
            "{db: {name: sqlite}, seed: 7}",
        ),
        (
            "defaults: [{db: mysql}]",
            &["db=tuned", "+experiment=fast"],
            "{db: {name: mysql, port: 2}, seed: 7}",
        ),
        (
            "defaults: {lr: 1}\ndb: mysql",
            &["db=sqlite"],
            "{defaults: {lr: 1}, db: sqlite}",
        ),
    ];
    for (primary, arguments, expected) in cases {
        let loaded = compose(primary, arguments).1.unwrap();
        assert_eq!(
            loaded.to_string(),
            yaml::<Value>(expected).unwrap().to_string(),
            "{primary} {arguments:?}"
        );
    }
}

#[test]
fn the_hydra_node_is_set_aside_but_for_its_run_dir() {
    let primary = "defaults:\n  - override hydra/launcher: submitit\nname: a\nout: ${hydra:runtime.output_dir}\ncwd: ${hydra:runtime.cwd}\n\
                   hydra:\n  run: {dir: 'runs/${name}'}\n  sweep: {subdir: '${hydra.job.num}'}";
    let here = std::env::current_dir().unwrap();
    let path = |value: &Value| value.extract::<std::path::PathBuf>().unwrap();
    let loaded = compose(primary, &["name=b"]).1.unwrap();
    assert_eq!(
        (path(&loaded["out"]), path(&loaded["cwd"])),
        (here.join("runs/b"), here.clone())
    );
    assert!(loaded.get("hydra").is_err() && loaded.warnings().is_empty());

    let moved = compose(
        primary,
        &["hydra.run.dir=other/${name}", "hydra.verbose=true"],
    )
    .1
    .unwrap();
    assert_eq!(
        (path(&moved["out"]), summary(moved.warnings())),
        (here.join("other/a"), vec![(Ignored, "")])
    );
    assert!(
        path(&yaml::<Value>("out: ${hydra:runtime.output_dir}").unwrap()["out"])
            .starts_with(here.join("outputs"))
    );
}

#[test]
fn a_schema_can_claim_the_directives_keys_and_take_a_target_as_its_tag() {
    #[derive(Config, Debug, PartialEq)]
    #[config(tag = "_target_")]
    enum Made {
        #[config(rename = "torch.optim.SGD")]
        Sgd { lr: f64 },
    }
    #[derive(Config, Debug, PartialEq)]
    struct Own {
        defaults: Vec<u8>,
        hydra: Made,
    }
    let own =
        yaml::<Own>("defaults: [1]\nhydra: {_target_: torch.optim.SGD, _partial_: true, lr: 1}");
    assert_eq!(
        own.unwrap(),
        Own {
            defaults: vec![1],
            hydra: Made::Sgd { lr: 1.0 }
        }
    );
    assert_eq!(
        Train::from_text(r#"{"$schema": "train.json"}"#, Format::Json).unwrap(),
        Train::default()
    );
}

#[test]
fn messages() {
    let mut transcript = Transcript::default();
    let cases: [(&str, &[&str]); 12] = [
        ("defaults:\n  - db: mysql", &["db=mysq"]),
        ("defaults:\n  - db: mysql", &["db=mysql,sqlite"]),
        ("defaults:\n  - db: ???", &[]),
        ("defaults:\n  - common", &["db=mysql"]),
        ("defaults:\n  - common", &["+db=oracle"]),
        ("defaults:\n  - override db: mysql", &[]),
        ("defaults:\n  - base_schema", &[]),
        ("defaults:\n  - db: ${kind}", &[]),
        ("defaults:\n  - [db]", &[]),
        ("defaults:\n  - db: mysql", &["db="]),
        ("defaults:\n  - db: mysql\n  - db: sqlite", &[]),
        ("# @package _global_ # why\nseed: 1", &[]),
    ];
    for (primary, arguments) in cases {
        let (folder, result) = compose(primary, arguments);
        transcript.error(&format!("{primary:?} {arguments:?}"), result);
        transcript.0 = folder.relative(&transcript.0);
    }
    transcript.error(
        "instantiate",
        yaml::<Train>(
            "model:\n  _target_: a.B\n  _args_: [1]\n  _convert_: all\n  _recursive_: false",
        ),
    );
    transcript.warnings(
        "a sweep",
        layered::<Train>(&["hydra:\n  mode: MULTIRUN"], &[]),
    );
    assert_snapshot!(transcript.0);
}

#[test]
fn a_folder_check_reaches_into_a_tree() {
    let folder = Folder::with(&[
        ("config.yaml", "defaults: [model: small]"),
        ("model/small.yaml", "hidden: 8"),
        ("model/partial.yaml", "hidden: ???"),
        (
            "experiment/a b.yaml",
            "# @package _global_\ndefaults: [override /model: small]\nlr: 0.5",
        ),
        ("runs/first.yaml", "_base_: ../config.yaml"),
        ("elsewhere/part.yaml", "port: 1"),
        ("hydra/default.yaml", "run: {dir: out}"),
    ]);
    let check = || Train::loader().check_folder(folder.path(""));
    assert_eq!(check().unwrap(), 5);
    folder.write("model/it's e\u{301}.yaml", "{_base_: small.yaml, heads: 2}");
    folder.write("experiment/open.yaml", "defaults:\n  - /eval: ???");
    folder.write("v1.5/a.yaml", "a: 1");
    assert_eq!(check().unwrap(), 6);
    folder.write("model/_common.yaml", "a: [");
    for (text, words) in [
        (
            "defaults: [override /modle: small]",
            "`modle` is not in the defaults list",
        ),
        ("defaults: [override /model: smal]", "has no option `smal`"),
        ("defaults: [/model/_common]", "invalid YAML"),
        ("lr: 0.5", ""),
    ] {
        folder.write("experiment/b.yaml", format!("# @package _global_\n{text}"));
        let message = check().err().map(|it| it.to_string()).unwrap_or_default();
        assert!(
            message.contains(words) && message.is_empty() == words.is_empty(),
            "{text}: {message}"
        );
    }
    folder.write("model/large.yaml", "hiden: 64");
    folder.write("experiment/fast.yaml", "# @package _global_\nsteps: many");
    folder.write(
        "runs/second.yaml",
        "{_base_: ../config.yaml, optimzer: sgd}",
    );
    let error = check().unwrap_err();
    let keys = Vec::from_iter(summary(error.problems()).into_iter().map(|(_, key)| key));
    assert_eq!(keys, ["steps", "model.hiden", "optimzer"], "{error}");
}

#[test]
fn a_forgotten_package_header_is_named() {
    let folder = Folder::with(&[
        ("config.yaml", "defaults: [experiment: a]"),
        ("experiment/a.yaml", "lr: 0.5"),
    ]);
    let message = Train::from_file(folder.path("config.yaml"))
        .unwrap_err()
        .to_string();
    assert_says(message, "# @package _global_");
    let message = Train::from_text("other.depth = 3", Format::Toml).unwrap_err();
    assert_says(message.to_string(), "expected `name`");
}

#[test]
fn settings_that_would_change_the_run_are_not_dropped_in_silence() {
    let loader = |node: &str| {
        Value::loader()
            .text(format!("hydra: {node}"), Format::Yaml)
            .environment([("SET", "1")])
    };
    for (node, key, way_out) in [
        (
            "{job: {env_set: {THREADS: 1}}}",
            "job.env_set.THREADS",
            "~hydra.job.env_set",
        ),
        (
            "{job: {env_set: {SET: 2}}}",
            "job.env_set.SET",
            "hydra.job.env_set.SET=1",
        ),
        ("{job: {chdir: true}}", "job.chdir", "hydra.job.chdir=false"),
        (
            "{callbacks: {log: {_target_: a.B}}}",
            "callbacks",
            "~hydra.callbacks",
        ),
    ] {
        assert_says(
            loader(node).load().unwrap_err().to_string(),
            &format!("`hydra.{key}` is not supported"),
        );
        assert!(
            loader(node)
                .args([way_out])
                .load()
                .unwrap()
                .warnings()
                .is_empty()
        );
        assert_eq!(
            loader(node).for_display().load().unwrap().warnings().len(),
            1
        );
    }
    let several = || Value::cli().loader(loader("{mode: MULTIRUN}"));
    assert_says(
        several().try_parse([""; 0]).unwrap_err().to_string(),
        "use `--multirun`",
    );
    assert!(several().try_parse(["hydra.mode=RUN"]).is_ok());
    for node in ["{job: {env_copy: [HOME]}}", "{run: {dri: out}}"] {
        assert_says(
            loader(node).load().unwrap().warnings()[0].message(),
            "has no effect",
        );
    }
    let harmless = "{job: {chdir: false, name: a, env_set: {SET: 1}}, run: {dir: .}, sweep: {dir: b}, verbose: true}";
    assert!(loader(harmless).load().unwrap().warnings().is_empty());
}

#[test]
fn references_read_the_job() {
    let primary = "
defaults: [{model: small}, _self_]
lr: 1
seed: 0
out: ${hydra:runtime.output_dir}
job: ${hydra:job.name} ${hydra:job.config_name} ${hydra:runtime.choices.model}
hydra:
  job: {name: first, config: {override_dirname: {exclude_keys: [seed], item_sep: _}}}
  run: {dir: '/logs/${hydra.job.name}/${hydra.job.override_dirname}'}
";
    let folder = Folder::with(&[
        ("fit.yaml", primary),
        ("model/small.yaml", ""),
        ("model/big.yaml", ""),
    ]);
    let load = |arguments: &[&str]| {
        Value::loader()
            .file(folder.path("fit.yaml"))
            .args(arguments)
            .load()
    };
    let config = load(&["seed=3", "model=big", "lr=2"]).unwrap();
    assert_eq!(config["out"], "/logs/first/lr=2_model=big");
    assert_eq!(config["job"], "first fit big");
    assert_eq!(
        load(&["hydra.job.name=1.10"]).unwrap()["job"],
        "1.10 fit small"
    );
    assert_says(
        load(&["lr=${hydra:job.num}"]).unwrap_err().to_string(),
        "only in a sweep",
    );
    assert_says(
        load(&["hydra.job.name=${out}"]).unwrap_err().to_string(),
        "cycle",
    );
}

#[test]
fn an_option_may_refer_to_that_of_another_group() {
    let list = "defaults:\n  - db@copy: ${db}\n  - db: sqlite\n  - server: apache\n  - server/cache@spare: ${server/cache}";
    let config = compose(list, &["db=mysql", "server/cache=large"])
        .1
        .unwrap();
    assert!(
        config["copy"] == config["db"]
            && config["copy"]["port"] == 1
            && config["spare"]["size"] == 9
    );
    assert!(compose(list, &["db@copy=tuned"]).1.unwrap()["copy"]["port"] == 2);

    // With references off, choices can still be read, but no variable can.
    let unresolved = |list| {
        Value::loader()
            .no_references()
            .file(compose(list, &[]).0.path("config.yaml"))
            .load()
    };
    assert!(unresolved(list).unwrap()["copy"]["name"] == "sqlite");
    assert_says(
        unresolved("defaults:\n  - db: ${oc.env:DB,mysql}")
            .unwrap_err()
            .to_string(),
        "switched off",
    );
}

#[test]
fn options_are_found_along_the_search_path() {
    let root = Folder::with(&[
        (
            "conf/main.yaml",
            "defaults: [{db: far}]\nhydra:\n  searchpath: ['pkg://lib.conf']",
        ),
        ("conf/db/near.yaml", "# @package __global__\nname: near"),
        ("lib/conf/db/near.yaml", "name: hidden"),
        ("lib/conf/db/far.yaml", "name: far"),
    ]);
    let loader = Value::loader().file(root.path("conf/main.yaml"));
    assert_says(
        loader.clone().load().unwrap_err().to_string(),
        "`pkg://lib.conf` of the search path is not available",
    );
    let argument = format!(
        "hydra.searchpath=['file://{}']",
        root.path("lib/conf").display()
    );
    assert_eq!(
        loader.clone().args([argument]).load().unwrap().to_string(),
        "{db: {name: far}}"
    );

    let loader = loader.package("lib", root.path("lib"));
    assert!(loader.clone().load().unwrap().warnings().is_empty());
    assert_eq!(
        loader.clone().args(["db=near"]).load().unwrap().to_string(),
        "{name: near}"
    );
    assert_eq!(loader.group_choices(), [&[][..], &["db=far"], &["db=near"]]);
    assert_says(
        loader.args(["db=none"]).load().unwrap_err().to_string(),
        "of the search path was searched too",
    );
}

#[test]
fn group_choices_reach_nested_required_and_unlisted_groups() {
    let (folder, _) = compose("defaults: [{server: '???'}]", &[]);
    let choices = Value::loader()
        .file(folder.path("config.yaml"))
        .group_choices();
    let lines = Vec::from_iter(choices.iter().map(|it| it.join(" ")));
    assert_eq!(lines[0], "server=apache");
    for line in [
        "server=apache server/cache=large",
        "server=apache +db=tuned",
        "server=apache +experiment=fast",
    ] {
        assert!(lines.iter().any(|it| it == line), "{lines:?}");
    }
}

#[test]
fn an_override_reaches_a_group_that_an_argument_added() {
    let folder = Folder::with(&[
        ("main.yaml", "x: 1"),
        ("model/small.yaml", "n: 1"),
        ("model/big.yaml", "n: 2"),
        (
            "exp/a.yaml",
            "# @package _global_\ndefaults: [{override /model: big}]",
        ),
    ]);
    let loader = Value::loader()
        .file(folder.path("main.yaml"))
        .args(["+model=small", "+exp=a"]);
    assert_eq!(
        loader.load().unwrap().to_string(),
        "{x: 1, model: {\"n\": 2}}"
    );
}
