//! Old files and old runs, after the struct has changed.

use std::collections::BTreeMap;

use hyperconf::ProblemKind::*;
use hyperconf::run::Layout;
use hyperconf::sweep::Sweep;
use hyperconf::{Config, Format, Loaded, Outcome, Result, Secret, Value, template};
use proptest::prelude::*;
use proptest::test_runner::{Config as Settings, RngSeed, TestRunner};

use crate::support::{Folder, One, assert_says, layered, refused, summary, yaml};

pub mod before {
    use super::*;

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Train {
        #[config(range = 0.0..=1.0)]
        pub learning_rate: f64,
        pub use_amp: bool,
        pub sched: Sched,
        pub opt: Optim,
        pub blocks: Vec<Block>,
        pub heads: BTreeMap<String, Block>,
        pub neck: Option<Block>,
        pub loss: Loss,
        pub tag: String,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Sched {
        pub warm: u32,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Optim {
        pub wd: f64,
        pub clip: u8,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub struct Block {
        pub size: u16,
    }

    #[derive(Config, Clone, Debug, PartialEq)]
    pub enum Loss {
        Squared,
        Focal { g: u8 },
    }
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("learning_rate" => optim.lr), moved("opt" => optim), moved("optim.clip" => clip))]
#[config(moved("sched.warm" => warmup), removed("use_amp", "it is always on"))]
pub struct Train {
    optim: Optim,
    #[config(default)]
    clip: u8,
    #[config(default)]
    warmup: u32,
    #[config(default)]
    blocks: Vec<Block>,
    #[config(default)]
    heads: BTreeMap<String, Block>,
    neck: Option<Block>,
    loss: Loss,
    #[config(flatten)]
    common: Common,
    #[config(default = 0.1, added = 0.0)]
    dropout: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("wd" => decay))]
struct Optim {
    #[config(default = 0.5, range = 0.0..=1.0)]
    lr: f64,
    #[config(default)]
    decay: f64,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("size" => width))]
struct Block {
    width: u16,
    #[config(default = true, added = false)]
    norm: bool,
}

#[derive(Config, Clone, Debug, PartialEq)]
enum Loss {
    #[config(default, alias = "squared")]
    Mse {
        #[config(default = 2, added = 1)]
        scale: u8,
    },
    #[config(moved("g" => gamma))]
    Focal { gamma: u8 },
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(moved("tag" => name))]
struct Common {
    #[config(default)]
    name: String,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(version = 3, migrate = upgrade, moved("secs" => seconds))]
struct Timed {
    #[config(default = 1)]
    seconds: u32,
    #[config(extra)]
    others: BTreeMap<String, u32>,
}

fn upgrade(from: u32, config: &mut Value) -> Result<()> {
    let (old, new) = [("hours", "minutes"), ("minutes", "secs")][from as usize - 1];
    if let Ok(count) = config.remove(old) {
        config.insert(new, count.extract::<u32>()? * 60)?;
    }
    Ok(())
}

fn saved<T: Config>(text: &str) -> Result<Loaded<T>> {
    let folder = Folder::with(&[("old.yaml", text)]);
    T::loader().saved(folder.path("old.yaml")).load()
}

fn old_run() -> before::Train {
    let text = "{learning_rate: 0.25, use_amp: true, sched: {warm: 5}, opt: {wd: 0.125, clip: 3},
        blocks: [{size: 8}], heads: {}, loss: squared, tag: a}";
    yaml(text).unwrap()
}

fn mapped_by_hand(old: &before::Train) -> Train {
    let block = |old: &before::Block| Block {
        width: old.size,
        norm: false,
    };
    Train {
        optim: Optim {
            lr: old.learning_rate,
            decay: old.opt.wd,
        },
        clip: old.opt.clip,
        warmup: old.sched.warm,
        blocks: old.blocks.iter().map(block).collect(),
        heads: old
            .heads
            .iter()
            .map(|(key, it)| (key.clone(), block(it)))
            .collect(),
        neck: old.neck.as_ref().map(block),
        loss: match old.loss {
            before::Loss::Squared => Loss::Mse { scale: 1 },
            before::Loss::Focal { g } => Loss::Focal { gamma: g },
        },
        common: Common {
            name: old.tag.clone(),
        },
        dropout: 0.0,
    }
}

#[test]
fn a_config_saved_under_one_type_loads_as_it_ran_under_the_next() {
    let block = || any::<u16>().prop_map(|size| before::Block { size });
    let text = "[a-c.${}?\\\\0-1]{0,5}";
    let parts = (
        (
            0.0..1.0,
            -9.0..9.0,
            any::<(bool, u32, u8, Option<u8>)>(),
            text,
        ),
        prop::collection::vec(block(), 0..3),
        prop::collection::btree_map(text, block(), 0..3),
        prop::option::of(block()),
    );
    let settings = Settings {
        cases: 64,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..Settings::default()
    };
    let folder = Folder::with(&[]);
    let outcome = TestRunner::new(settings).run(&parts, |(scalars, blocks, heads, neck)| {
        let (learning_rate, wd, (use_amp, warm, clip, g), tag) = scalars;
        let loss = g.map_or(before::Loss::Squared, |g| before::Loss::Focal { g });
        let (sched, opt) = (before::Sched { warm }, before::Optim { wd, clip });
        let old = before::Train {
            learning_rate,
            use_amp,
            sched,
            opt,
            blocks,
            heads,
            neck,
            loss,
            tag,
        };
        for name in ["old.yaml", "old.json", "old.toml"] {
            old.save(folder.path(name)).unwrap();
            let new = Train::loader().saved(folder.path(name)).load().unwrap();
            prop_assert_eq!(&*new, &mapped_by_hand(&old));
            prop_assert_eq!(summary(new.warnings()), [(Ignored, "use_amp")]);
        }
        let new: Train = serde_json::from_value(serde_json::to_value(&old).unwrap()).unwrap();
        prop_assert_eq!(new, mapped_by_hand(&old));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_moved_key_works_wherever_a_person_writes_it_and_warns_of_the_new_one() {
    let folder = Folder::with(&[
        ("base.yaml", "learning_rate: 0.25"),
        ("a.yaml", "_base_: base.yaml"),
    ]);
    let variable = |name| Train::loader().env("APP").environment([(name, "0.25")]);
    for loader in [
        Train::loader().text("learning_rate: 0.25", Format::Yaml),
        Train::loader().text("opt.lr: 0.25", Format::Yaml),
        Train::loader().text("learning_rate = 0.25", Format::Python),
        Train::loader().file(folder.path("a.yaml")),
        Train::loader().args(["--learning-rate", "0.25"]),
        Train::loader().args(["opt={lr: 0.25}"]),
        variable("APP_LEARNING_RATE"),
        variable("APP_OPT_LR"),
    ] {
        let train = loader.load().unwrap();
        assert_eq!((train.optim.lr, train.dropout), (0.25, 0.1));
        assert_says(train.warnings()[0].message(), "has moved to `optim");
    }
    let train = layered::<Train>(&[], &["sched={warm: 7}", "loss=focal", "loss.g=2"]).unwrap();
    assert_eq!((train.warmup, &train.loss), (7, &Loss::Focal { gamma: 2 }));
    let train = Train::loader()
        .env("APP")
        .environment([("APP_SCHED__WARM", "7")]);
    assert_eq!(train.load().unwrap().warmup, 7);
}

#[test]
fn a_later_layer_wins_whichever_key_it_uses() {
    let lr = |file, argument| layered::<Train>(&[file], &[argument]).unwrap().optim.lr;
    assert_eq!(lr("learning_rate: 0.1", "optim.lr=0.2"), 0.2);
    assert_eq!(lr("optim: {lr: 0.1}", "learning_rate=0.2"), 0.2);
    assert_eq!(
        lr("{learning_rate: 0.1, optim: {_delete_: true}}", "clip=1"),
        0.1
    );
}

#[test]
fn references_follow_a_move_and_move_with_their_value() {
    let train = layered::<Train>(&["opt: {wd: 0.25}\ndropout: ${opt.wd}"], &[]).unwrap();
    assert_eq!(train.dropout, 0.25);
    assert_says(
        train.warnings()[2].message(),
        "`opt.wd`, which has moved to `optim.decay`",
    );
    let train = yaml::<Train>("dropout: 0.25\nlearning_rate: ${.dropout}").unwrap();
    assert_eq!(train.optim.lr, 0.25);
    assert_says(
        refused(yaml::<Train>("name: ${use_amp}"), Reference, "name"),
        "it is always on",
    );
}

#[test]
fn a_sweep_takes_an_old_key_as_an_axis() {
    let sweep = Sweep::from_args(["learning_rate=0.1,0.2"]);
    let points = sweep.points(Train::loader()).unwrap();
    assert_eq!(
        Vec::from_iter(points.map(|it| it.unwrap().optim.lr)),
        [0.1, 0.2]
    );
}

#[test]
fn problems_with_old_keys_point_at_what_was_written() {
    let wrong = yaml::<Train>("clip: 1\nlearning_rate: fast");
    assert_says(
        refused(wrong, InvalidValue, "optim.lr"),
        "2 | learning_rate: fast",
    );
    let both = refused(
        yaml::<Train>("optim: {lr: 0.1}\nlearning_rate: 0.2"),
        DuplicateKey,
        "learning_rate",
    );
    assert_says(&both, "<text>:2:1");
    assert_says(&both, "`optim.lr` is set (<text>:1:9)");
    refused(
        Train::from_args(["learning_rate=0.1", "optim.lr=0.2"]),
        DuplicateKey,
        "learning_rate",
    );
    refused(
        yaml::<Train>("{opt: {wd: 1}, optim: {lr: 1}}"),
        DuplicateKey,
        "opt",
    );
    refused(
        yaml::<Train>("sched: {warm: 1, cold: 2}"),
        UnknownKey,
        "sched",
    );
    for removed in [
        yaml::<Train>("use_amp: true"),
        Train::from_args(["--no-use-amp"]),
    ] {
        assert_says(
            refused(removed, UnknownKey, "use_amp"),
            "was removed: it is always on",
        );
    }
    let dropped = saved::<Train>("use_amp: false").unwrap();
    assert_says(
        dropped.warnings()[0].message(),
        "its value false is dropped",
    );
}

#[test]
fn a_moved_secret_stays_masked() {
    #[derive(Config, Debug)]
    #[config(moved("key" => token))]
    struct Login {
        token: Secret<String>,
    }
    let error = yaml::<Login>("key: first-word\ntoken: second-word").unwrap_err();
    assert!(!error.to_string().contains("-word"), "{error}");
}

#[test]
fn added_is_only_for_what_the_saved_config_had() {
    let folder = Folder::with(&[("old.yaml", "blocks: [{size: 1}]\nloss: squared")]);
    let loader = Train::loader()
        .text("dropout: 0.7", Format::Yaml)
        .saved(folder.path("old.yaml"));
    let train = loader
        .clone()
        .args(["blocks+=[{width: 2}]"])
        .load()
        .unwrap();
    assert_eq!((train.dropout, &train.loss), (0.0, &Loss::Mse { scale: 1 }));
    assert_eq!((train.blocks[0].norm, train.blocks[1].norm), (false, true));
    assert_says(
        loader.clone().explain("dropout").unwrap(),
        "added since it was saved  <- wins",
    );
    assert_eq!(loader.args(["dropout=0.3"]).load().unwrap().dropout, 0.3);
}

#[test]
fn an_added_field_keeps_the_fingerprint_until_it_is_used() {
    #[derive(Config)]
    struct Grown {
        x: u32,
        #[config(default = 0.1, added = 0.0)]
        dropout: f64,
        #[config(added = None)]
        seed: Option<u32>,
        ema: Ema,
    }
    #[derive(Config)]
    #[config(version = 2)]
    struct Ema {
        #[config(default = true, added = false)]
        on: bool,
    }
    let before = One { x: 1 }.fingerprint().unwrap();
    assert_eq!(
        saved::<Grown>("x: 1").unwrap().fingerprint().unwrap(),
        before
    );
    for change in ["dropout: 0.1", "seed: 0", "ema: {on: true}"] {
        let grown = saved::<Grown>(&format!("x: 1\n{change}")).unwrap();
        assert_ne!(grown.fingerprint().unwrap(), before);
    }
}

#[test]
fn a_file_that_looks_saved_gets_a_warning_that_names_the_flag() {
    let warnings = |text: &str| {
        let train = layered::<Train>(&[text], &[]).unwrap();
        Vec::from_iter(train.warnings().iter().map(ToString::to_string)).concat()
    };
    let whole = Train::default().to_text(Format::Yaml).unwrap();
    assert_eq!(warnings(&whole), "");
    let older = whole.replace("dropout: 0.1\n", "");
    assert_says(warnings(&older), "saved before `dropout` was added");
    assert_says(warnings(&older), "--saved");
    assert_eq!(warnings(&older.replace("  decay: 0.0\n", "")), "");
}

#[test]
fn a_snapshot_is_a_saved_config_and_a_move_is_no_change_on_resuming() {
    let folder = Folder::with(&[]);
    let layout = Layout::new(folder.path(""), "run").unwrap();
    layout.create(&old_run()).unwrap();
    let file = layout.snapshots().unwrap()[0].config_file();
    let written = std::fs::read(&file).unwrap();
    let mut train = Train::from_file(&file).unwrap();
    assert_eq!(train, mapped_by_hand(&old_run()));
    assert_eq!(
        Value::from_file(&file).unwrap().extract::<Train>().unwrap(),
        train
    );

    let run = layout.resume(&train).unwrap();
    assert_eq!(run.changes().unwrap().to_string(), "");
    assert_says(run.warnings()[0].message(), "`use_amp` was removed");
    train.dropout = 0.5;
    let run = layout.resume(&train).unwrap();
    assert_eq!(
        run.changes().unwrap().to_string(),
        "~ dropout: 0.0 -> 0.5\n"
    );
    assert_eq!(std::fs::read(&file).unwrap(), written);
}

#[test]
fn a_point_of_a_sweep_is_a_saved_config_even_as_a_base() {
    let folder = Folder::with(&[
        ("sweep/0/config.yaml", "hours: 1"),
        ("sweep/0/point.json", "{}"),
        ("again.yaml", "_base_: sweep/0/config.yaml"),
        ("mine/config.yaml", "hours: 1"),
    ]);
    let seconds = |name| Timed::from_file(folder.path(name)).unwrap().seconds;
    assert_eq!(
        ["sweep/0/config.yaml", "again.yaml", "mine/config.yaml"].map(seconds),
        [3600, 3600, 1]
    );
}

#[test]
fn a_rename_through_an_alias_is_no_change_on_resuming() {
    #[derive(Config)]
    struct Renamed {
        #[config(alias = "x")]
        y: u32,
    }
    let folder = Folder::with(&[]);
    let layout = Layout::new(folder.path(""), "run").unwrap();
    layout.create(&One { x: 1 }).unwrap();
    assert!(
        layout
            .resume(&Renamed { y: 1 })
            .unwrap()
            .changes()
            .unwrap()
            .is_empty()
    );
}

#[test]
fn the_flag_brings_a_saved_config_up_to_date_unless_a_key_has_its_name() {
    let folder = Folder::with(&[("old.yaml", "hours: 2")]);
    let path = folder.path("old.yaml");
    let outcome = Timed::cli().try_parse(["--saved", path.to_str().unwrap(), "--print-config"]);
    assert!(matches!(outcome, Ok(Outcome::Print(text)) if text == "_version_: 3\nseconds: 7200\n"));

    #[derive(Config, Debug)]
    struct Own {
        saved: String,
    }
    let outcome = Own::cli().try_parse(["--saved", "yes"]);
    assert!(matches!(outcome, Ok(Outcome::Run(own)) if own.saved == "yes"));
}

#[test]
fn migrate_runs_each_step_from_the_version_that_is_written() {
    assert_eq!(saved::<Timed>("hours: 1").unwrap().seconds, 3600);
    assert_eq!(
        yaml::<Timed>("{_version_: 2, minutes: 2}").unwrap().seconds,
        120
    );
    let nested = saved::<One<Vec<Timed>>>("x: [{hours: 1}, {_version_: 3, hours: 1}]").unwrap();
    assert_eq!(
        (
            nested.x[0].seconds,
            nested.x[1].seconds,
            nested.x[1].others["hours"]
        ),
        (3600, 1, 1)
    );

    let unsaid = layered::<Timed>(&["seconds: 5"], &["seconds=6"]).unwrap();
    assert_eq!(summary(unsaid.warnings()), [(Deprecated, "")]);
    assert_says(unsaid.warnings()[0].to_string(), "add `_version_: 3`");
    assert!(
        layered::<Timed>(&[&template::<Timed>()], &[])
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn a_version_that_cannot_be_read_is_a_located_error() {
    let later = refused(saved::<Timed>("_version_: 4\nunknown: x"), Unsupported, "");
    assert_says(later, "version 4 of `Timed`");
    refused(yaml::<Timed>("_version_: two"), InvalidValue, "");
    refused(
        Timed::from_args(["_version_=1", "hours=1"]),
        Unsupported,
        "",
    );
    let failed = refused(saved::<Timed>("a: 1\nhours: many"), InvalidValue, "");
    assert_says(&failed, "cannot migrate `Timed` from version 1 to 2");
    assert_says(&failed, "2 | hours: many");
    refused(
        yaml::<One<u32>>("{x: 1, _version_: 1}"),
        UnknownKey,
        "_version_",
    );
}

#[test]
fn the_version_is_saved_but_is_no_setting() {
    #[derive(Config)]
    struct Plain {
        seconds: u32,
    }
    let mut timed = Timed::default();
    timed.override_with("seconds=2").unwrap();
    assert!(timed.others.is_empty());
    let json = serde_json::to_string(&timed).unwrap();
    assert_eq!(json, r#"{"_version_":3,"seconds":2}"#);
    assert_eq!(serde_json::from_str::<Timed>(&json).unwrap(), timed);
    let plain = Plain { seconds: 2 };
    assert_eq!(timed.fingerprint().unwrap(), plain.fingerprint().unwrap());
    assert_eq!(timed.flatten().unwrap().len(), 1);
    assert!(!Timed::loader().explain("").unwrap().contains("_version_"));
}
