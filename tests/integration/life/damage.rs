//! Stored files that have been emptied or cut short.

use super::*;

/// Keeps the first lines of a file.
fn cut(root: &Folder, name: &str, lines: usize) {
    root.write(
        name,
        String::from_iter(read(root, name).split_inclusive('\n').take(lines)),
    );
}

#[test]
fn only_the_last_snapshot_is_needed_to_resume() {
    let root = Folder::with(&[]);
    succeeds(&root, "lr=2");
    succeeds(&root, "--resume run steps=5");
    for file in ["snapshots/1/record.json", "state.json"] {
        cut(&root, &format!("runs/run/{file}"), 0);
    }
    succeeds(&root, "--resume run steps=6");
    cut(&root, "runs/run/snapshots/3/config.yaml", 1);
    insta::assert_snapshot!(
        is_refused(&root, "--resume run")
            + &{
                fs::remove_dir_all(root.path("runs/run/snapshots/3")).unwrap();
                cut(&root, "runs/run/snapshots/2/record.json", 2);
                is_refused(&root, "--resume run")
            }
    );
    fs::remove_file(root.path("runs/run/snapshots/2/record.json")).unwrap();
    assert_says(succeeds(&root, "--resume run"), "resumed=true lr=2");
}

#[test]
fn a_damaged_point_stops_no_other() {
    let root = Folder::with(&[]);
    ends_with(
        1,
        spawn(&root, "-m lr=range(6) fails=1 --sweep-dir s --jobs 2"),
    );
    let damaged = [
        "0/config.yaml",
        "1/config.yaml",
        "2/point.json",
        "3/state.json",
        "4/state.json",
    ];
    for file in damaged {
        cut(
            &root,
            &format!("s/{file}"),
            if file.starts_with('1') { 2 } else { 0 },
        );
    }
    root.write("mended", "");
    let text = ends_with(1, spawn(&root, "--resume-sweep s"));
    for (index, file) in damaged.iter().enumerate() {
        assert_says(&text, &format!("s/{file}` is damaged"));
        assert_says(is_refused(&root, &format!("--run-point s {index}")), file);
    }
    assert_says(text, "1 of 6 points succeeded");

    cut(&root, "s/sweep.json", 0);
    assert_says(
        is_refused(&root, "--resume-sweep s"),
        "`s/sweep.json` is damaged: it is empty",
    );
    assert_says(succeeds(&root, "--resume s/3"), "resumed=true lr=3");
}

#[test]
fn a_point_with_no_checksum_is_compared_with_another() {
    let root = Folder::with(&[]);
    succeeds(
        &root,
        "-m lr=1,2 --launcher slurm --print-script --sweep-dir s",
    );
    root.write(
        "s/1/point.json",
        r#"{"overrides": ["lr=2"], "secrets": {}}"#,
    );
    let whole = read(&root, "s/1/config.yaml");
    for length in [0, 5, whole.find("tags").unwrap()] {
        root.write("s/1/config.yaml", &whole[..length]);
        assert_says(
            is_refused(&root, "--run-point s 1"),
            "config.yaml` is damaged",
        );
    }
    root.write("s/1/config.yaml", whole);
    succeeds(&root, "--run-point s 1");
}
