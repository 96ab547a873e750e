//! Naming and creating a run's folder.

use hyperconf::{Config, ProblemKind, Value};

use super::*;

#[test]
fn layouts_touch_no_disk_and_stay_inside_the_root() {
    let root = Folder::with(&[]);
    assert_eq!(
        layout(&root).val_images(),
        root.path("experiments/x/val_images")
    );
    assert_eq!(
        Layout::testing("r", "./a//b/").unwrap().dir(),
        Path::new("r/results/a/b")
    );
    assert!(names(root.path("")).is_empty());
    for name in [
        "",
        " ",
        ".",
        "./",
        "..",
        "../x",
        "a/../../x",
        "/x",
        r"..\x",
        "a\nb",
    ] {
        assert_says(
            refused(Layout::training("r", name), ProblemKind::InvalidValue, ""),
            "cannot name a run",
        );
        assert!(layout(&root).subfolder(name).is_err(), "{name:?}");
    }
}

#[test]
fn the_debug_switch_marks_the_name_once() {
    let debug = |name, is_on| Layout::testing("r", name).unwrap().debug(is_on);
    assert_eq!(
        debug("group/x", true).dir(),
        Path::new("r/results/group/debug_x")
    );
    assert_eq!(debug("x_debug", true).dir(), Path::new("r/results/x_debug"));
    assert!(
        debug("x", true).is_debug()
            && !debug("x_debug", false).is_debug()
            && !debug("x", false).is_debug()
    );
}

#[test]
fn a_run_has_its_folders_and_a_snapshot_that_loads_back() {
    let (root, config) = (Folder::with(&[]), train(&[], &["clip=null", "~weights.a"]));
    let run = layout(&root).create(&config).unwrap();
    assert_eq!(
        names_but_code(run.layout().dir()),
        [
            ".lock",
            "models",
            "owner.json",
            "snapshots",
            "state.json",
            "training_state",
            "val_images"
        ]
    );
    let permissions = |name| fs::metadata(root.path(name)).unwrap().permissions();
    assert_eq!(permissions("experiments/x"), permissions("experiments"));
    let [snapshot] = &run.layout().snapshots().unwrap()[..] else {
        panic!()
    };
    assert_eq!(Train::from_file(snapshot.config_file()).unwrap(), config);
    assert_eq!(snapshot.fingerprint(), config.fingerprint().unwrap());

    let own = layout(&root)
        .checkpoints_in("ckpt", "ckpt")
        .unwrap()
        .subfolder("tb")
        .unwrap();
    let run = own.create(&config).unwrap();
    assert_eq!(
        names_but_code(run.layout().dir()),
        [
            ".lock",
            "ckpt",
            "owner.json",
            "snapshots",
            "state.json",
            "tb",
            "val_images"
        ]
    );
    assert_eq!(
        run.layout().checkpoint(5).weights("G"),
        root.path("experiments/x_2/ckpt/5_G.pth")
    );
}

#[test]
fn whatever_has_the_name_is_left_alone() {
    let root = Folder::with(&[("experiments/x", "a file")]);
    fs::create_dir(root.path("experiments/x_2")).unwrap();
    let run = layout(&root).create(&Train::default()).unwrap();
    assert_eq!(run.layout().dir(), root.path("experiments/x_3"));
    assert!(names(root.path("experiments/x_2")).is_empty());
}

#[test]
fn processes_started_together_get_a_folder_each() {
    let root = Folder::with(&[]);
    let folders = together((0..32).map(|index| start(&root, &[&format!("note=n{index}")])));
    assert_eq!(BTreeSet::from_iter(&folders).len(), 32);
    assert_eq!(names(root.path("experiments")).len(), 32);
    for (index, folder) in folders.iter().enumerate() {
        let config = fs::read_to_string(root.path(folder).join("snapshots/1/config.yaml")).unwrap();
        assert_says(config, &format!("note: n{index}\n"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failure_to_create_a_run_does_not_name_its_hidden_folder() {
    // Linux allows paths of 4,095 bytes, which leaves room for `x` and not for a hidden name.
    let root = Folder::with(&[]);
    let mut parent = root.path("p");
    while parent.as_os_str().len() < 4085 {
        parent.push("ppp");
    }
    let layout = Layout::new(&parent, "x").unwrap();
    let message = layout.create(&Value::from(1)).unwrap_err().to_string();
    assert!(message.contains("cannot create"), "{message}");
    assert!(!message.contains(".hyperconf-"), "{message}");
}

/// A run has code to store only in a git repository.
fn names_but_code(dir: &Path) -> Vec<String> {
    names(dir)
        .into_iter()
        .filter(|name| name != "code")
        .collect()
}
