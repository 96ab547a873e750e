//! `Layout::resume`.

use hyperconf::{Config, ProblemKind, Secret};

use super::*;

#[test]
fn resuming_finds_the_newest_state_by_number_and_shows_what_differs() {
    let root = Folder::with(&[]);
    assert_says(
        refused(layout(&root).resume(&Train::default()), ProblemKind::Io, ""),
        "no run to resume",
    );
    layout(&root).create(&Train::default()).unwrap();
    let run = layout(&root).resume(&Train::default()).unwrap();
    assert!(run.checkpoint().is_none() && run.changes().unwrap().is_empty());
    assert_says(run.warnings()[0].to_string(), "no saved state");

    for name in [
        "9000.state",
        "10000.state",
        "500.state",
        "20000.state.tmp",
        "best.state",
    ] {
        root.write(&format!("experiments/x/training_state/{name}"), "");
    }
    layout(&root).create(&Train::default()).unwrap();
    let run = layout(&root)
        .resume(&train(&[], &["lr=0.1", "~weights.a"]))
        .unwrap();
    let checkpoint = run.checkpoint().unwrap();
    assert_eq!(
        checkpoint.state(),
        root.path("experiments/x/training_state/10000.state")
    );
    let (weights, warning) = checkpoint.weights_instead_of("G", Some(Path::new("psnr.pth")));
    assert_eq!(weights, root.path("experiments/x/models/10000_G.pth"));
    assert!(checkpoint.weights_instead_of("G", None).1.is_none());
    let warnings: Vec<_> = run
        .warnings()
        .iter()
        .chain(&warning)
        .map(ToString::to_string)
        .collect();
    insta::assert_snapshot!(root.relative(&warnings.join("\n")));
    assert_eq!(layout(&root).snapshots().unwrap().len(), 3);

    let follower = layout(&root)
        .rank(1, "id")
        .resume(&Train::default())
        .unwrap();
    assert_eq!(follower.checkpoint(), run.checkpoint());
    assert_eq!(layout(&root).snapshots().unwrap().len(), 3);
}

#[test]
fn a_snapshot_with_an_optional_secret_is_compared_on_resuming() {
    let root = Folder::with(&[]);
    let with = |text| argument::<Option<Secret<String>>>(text).map(|x| One { x });
    layout(&root).create(&with("hunter2").unwrap()).unwrap();
    let changes = |text| {
        let run = layout(&root).resume(&with(text).unwrap()).unwrap();
        run.changes().unwrap().differences().len()
    };
    assert_eq!((changes("hunter2"), changes("null")), (0, 1));

    let file = layout(&root).snapshots().unwrap()[0].config_file();
    let again = One::loader().file(file).args(["x=hunter2"]).load();
    assert_eq!(with("hunter2").unwrap(), again.unwrap().into_inner());
}
