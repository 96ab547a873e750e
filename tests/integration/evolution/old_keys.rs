//! `moved` and `removed`, in what a person writes.

use super::*;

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
