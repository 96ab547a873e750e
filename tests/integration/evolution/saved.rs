//! Saved configs: `added`, snapshots, resuming and `--saved`.

use super::*;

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
fn a_file_that_looks_saved_must_say_whether_it_is() {
    let whole = Train::default().to_text(Format::Yaml).unwrap();
    assert!(layered::<Train>(&[&whole], &[]).is_ok());
    let older = whole.replace("dropout: 0.1\n", "");
    let error = layered::<Train>(&[&older], &[]).unwrap_err().to_string();
    assert_says(&error, "saved before `dropout` was added");
    assert_says(&error, "--saved");
    assert!(layered::<Train>(&[&older], &["dropout=0.1"]).is_ok());
    assert!(layered::<Train>(&[&older.replace("  decay: 0.0\n", "")], &[]).is_ok());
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

    assert_says(
        layout.resume(&train).unwrap_err().to_string(),
        "`use_amp` was removed",
    );
    let run = layout.clone().accept_changes().resume(&train).unwrap();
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
        ("mine/config.yaml", "{_version_: 3, hours: 1}"),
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
