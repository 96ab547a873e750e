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
        .resume(&train(&[], &["lr=0.1", "~weights.a"]))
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

#[test]
fn a_second_process_and_a_forgotten_override_are_refused() {
    let root = Folder::with(&[]);
    let first = start(&root, &["seed=3", "waits=go"]).spawn().unwrap();
    wait_for(|| root.path("experiments/x/state.json").exists());
    assert_says(
        complaint(&mut start(&root, &["seed=3", "resume=true"])),
        "another process is running it",
    );
    root.write("go", "");
    printed(first.wait_with_output().unwrap());
    assert_says(
        complaint(&mut start(&root, &["resume=true"])),
        "`seed` was an argument when the run last started",
    );
    printed(start(&root, &["seed=4", "resume=true"]).output().unwrap());
}

#[test]
fn a_folder_that_was_not_meant_is_not_resumed() {
    let (root, other) = (Folder::with(&[]), train(&[], &["lr=0.5"]));
    let refusal = |layout: Layout| layout.resume(&Train::default()).unwrap_err().to_string();
    layout(&root).create(&Train::default()).unwrap();
    layout(&root).create(&other).unwrap();
    layout(&root).resume(&Train::default()).unwrap();
    layout(&root).create(&Train::default()).unwrap();
    assert_says(refusal(layout(&root)), "experiments/x_3` after it");
    layout(&root)
        .accept_changes()
        .resume(&Train::default())
        .unwrap();

    root.write("experiments/x/models/500_G.pth", "");
    assert_says(refusal(layout(&root)), "has weights, but no saved state");
    assert_says(
        refusal(Layout::new(root.path(""), "experiments").unwrap()),
        "it holds other runs",
    );
}

#[test]
fn a_debug_run_is_never_done_and_a_run_inside_another_is_listed() {
    let root = Folder::with(&[]);
    for (name, lr, is_debug) in [
        ("debugger", 1, false),
        ("debugger/eval", 2, false),
        ("trial", 3, true),
    ] {
        let layout = Layout::new(root.path(""), name).unwrap().debug(is_debug);
        layout.create(&One { x: lr }).unwrap().finish().unwrap();
    }
    assert_eq!(hyperconf::run::list([root.path("")]).unwrap().len(), 3);
    let line = [
        "-m",
        "x=1,2,3",
        "--check",
        "--skip-done",
        &root.path("").display().to_string(),
    ]
    .map(String::from);
    assert_says(
        format!("{:?}", One::<u8>::cli().try_parse(line).unwrap()),
        "1 point, and 2 skipped as done",
    );
}
