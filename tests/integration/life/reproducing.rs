//! The record of a start's code, and `--reproduce`. A script stands in for Cargo: it leaves a binary and its list of sources.

use super::paper::record;
use super::*;

const BUILD: &str = r#"mkdir -p target/debug && touch target/CACHEDIR.TAG && rm -f target/debug/paper && cp "$PAPER" target/debug/paper &&
    (pwd; cat src/*.rs) >> target/debug/paper && echo "$PWD/target/debug/paper:" "$PWD"/src/*.rs > target/debug/paper.d"#;

/// Runs a `script` in the folder `dir`, where `build` builds and `paper` is the program.
#[track_caller]
fn shell(code: i32, root: &Folder, dir: &str, script: &str) -> String {
    let mut command = command_of(
        "sh",
        root,
        "GIT_AUTHOR_NAME=a GIT_COMMITTER_NAME=a EMAIL=a@example.org -- -ec",
    );
    let script =
        format!("build() {{ {BUILD}; }}; paper() {{ target/debug/paper \"$@\"; }}; {script}");
    ends_with(
        code,
        command
            .arg(script)
            .current_dir(root.path(dir))
            .env("PAPER", env!("CARGO_BIN_EXE_paper"))
            .spawn()
            .unwrap(),
    )
}

fn project() -> Folder {
    let root = Folder::with(&[
        ("first/src/main.rs", "fn main() {}\n"),
        ("first/Cargo.toml", "[package]\n"),
        (
            "first/Cargo.lock",
            "source = \"git+https://ann:hunter1@example.org/a?rev=1\"\n",
        ),
        ("first/.gitignore", "target\nruns\nCargo.lock\n"),
        ("first/data", "1\n"),
        ("first/notes.txt", "a\n"),
    ]);
    shell(
        0,
        &root,
        "first",
        "git init -q && git add -A && git commit -qm first",
    );
    root
}

#[test]
fn a_fresh_clone_reproduces_a_run_once_its_commands_have_restored_the_code() {
    let root = project();
    root.write("first/Cargo.lock", "version = 4\n");
    shell(
        0,
        &root,
        "first",
        r#"echo // >> src/main.rs; printf '\0\1' > "it's new"; git add "it's new"; build
        paper --run-name a data=$PWD/data 'out=${now:%f}'; git commit -qam later; echo /// >> src/main.rs; git commit -qam last"#,
    );
    shell(
        0,
        &root,
        "",
        "git clone -q first second; mv first/runs/a 'the run'; rm -rf first",
    );
    let refusal = shell(2, &root, "second", "build; paper --reproduce '../the run'");
    assert_says(&refusal, "these files differ: src/main.rs, Cargo.lock");
    assert!(!root.path("second/runs/a").exists());

    let commands = refusal
        .lines()
        .find_map(|line| Some(line.split_once("to restore it: ")?.1))
        .unwrap();
    shell(
        0,
        &root,
        "second",
        &format!("{commands}; build; paper --reproduce '../the run' --run-name b"),
    );
    let (first, second) = (
        record(&root, "the run", 1),
        record(&root, "second/runs/b", 1),
    );
    assert!(first["code"]["binary"] != second["code"]["binary"] && second["accepted"].is_null());
    assert_eq!(
        (&first["code"]["sources"], &first["inputs"]),
        (&second["code"]["sources"], &second["inputs"])
    );
    assert_eq!(fs::read(root.path("second/it's new")).unwrap(), [0, 1]);
}

#[test]
fn it_lists_all_that_differs_and_records_what_was_accepted() {
    let root = project();
    shell(
        0,
        &root,
        "first",
        "build; paper --run-name a; echo b > notes.txt; build; paper --reproduce a",
    );
    let refusal = shell(
        2,
        &root,
        "first",
        "echo 2 > data; echo // > src/new.rs; build; paper --reproduce a lr=3",
    );
    ["~ lr: 1.0 -> 3.0", "~ data: blake3:", "src/new.rs"]
        .iter()
        .for_each(|words| assert_says(refusal.replace('"', ""), words));
    shell(2, &root, "first", "paper --reproduce a --accept code");
    shell(
        0,
        &root,
        "first",
        "paper --reproduce a --accept code --accept inputs --run-name b",
    );
    assert_eq!(
        record(&root, "first/runs/b", 1)["accepted"]
            .extract::<Vec<String>>()
            .unwrap(),
        ["inputs", "code"]
    );

    assert_says(
        shell(0, &root, "first", "echo 1 > data; paper --resume a"),
        "the program has been rebuilt",
    );
    assert_says(
        shell(2, &root, "first", "paper --reproduce a"),
        "it was resumed with other code",
    );
    assert_says(
        shell(
            2,
            &root,
            "first",
            "paper --resume a lr=5; paper --reproduce a",
        ),
        "has had several configs",
    );
}

#[test]
fn a_tree_that_is_newer_than_the_binary_is_not_taken_for_its_source() {
    let root = project();
    shell(
        0,
        &root,
        "first",
        "build; sleep 0.02; echo // >> src/main.rs; paper --run-name a; paper --reproduce a",
    );
    let code = &record(&root, "first/runs/a", 1)["code"];
    assert!(code["is_built_from_tree"] == false && code["sources"].is_null());
    assert_eq!(code["newer_than_binary"][0], "src/main.rs");
    assert_says(
        shell(2, &root, "first", "build; paper --reproduce a"),
        "the run's binary was older than src/main.rs",
    );
}

#[test]
fn no_secret_and_no_huge_file_enters_the_patch() {
    let root = project();
    let edits = [
        ("a.yaml", "db_password: hunter2"),
        ("b.rs", "const API_KEY: &str = \"hunter3\";"),
        ("b.yaml", "token: old"),
        ("c.txt", "see hunter4"),
        ("d.txt", "hunter5hunter5"),
        ("e.sh", "curl https://ann:hunter6@example.org"),
        ("f.txt", "hf_hunter7hunter7hunter7"),
        (
            "kept.rs",
            "let token = next(password); let pad_token = \"<pad>\";",
        ),
    ];
    for (file, text) in edits {
        root.write(&format!("first/{file}"), text);
    }
    root.write("first/huge.txt", "line\n".repeat(1 << 20));
    shell(0, &root, "first", "git add -A; git remote add origin https://hunter8@example.org/a?hunter9; echo // > src/new.rs; build
        HF_TOKEN=hunter5hunter5 paper -m lr=1,2 token=hunter4 --sweep-dir ../grid; git reset -q --hard; git apply ../grid/code/*/changes.patch");
    assert_eq!(
        shell(
            0,
            &root,
            "",
            "grep -r hunter grid || true; find grid -name Cargo.lock -o -name '*.patch' | wc -l"
        )
        .trim(),
        "2"
    );
    assert_eq!(
        shell(
            0,
            &root,
            "first",
            "git ls-files --others --exclude-standard"
        ),
        "kept.rs\nsrc/new.rs\n"
    );

    let code = &record(&root, "grid/1", 1)["code"];
    assert_eq!(
        (
            code["left_out"].entries().unwrap().count(),
            code["untracked"][0].as_str()
        ),
        (8, Some("src/new.rs"))
    );
    assert_says(
        code["left_out"]["huge.txt"].as_str().unwrap(),
        "cut at its limit of 4 MiB",
    );
    assert_eq!(code["remote"], "https://example.org/a");
}

#[test]
fn a_source_that_was_saved_during_the_build_is_not_taken_for_the_binarys() {
    let root = project();
    let compile =
        "mkdir -p target/debug/deps; echo src/main.rs: > target/debug/deps/paper-1.d; sleep 0.02";
    shell(
        0,
        &root,
        "first",
        &format!(
            "{compile}; build; paper --run-name a; echo // >> src/main.rs; build; paper --run-name b"
        ),
    );
    assert_eq!(
        record(&root, "first/runs/a", 1)["code"]["is_built_from_tree"],
        true
    );
    assert_eq!(
        record(&root, "first/runs/b", 1)["code"]["newer_than_binary"][0],
        "src/main.rs"
    );
}

#[test]
fn it_works_from_another_folder_and_without_the_secret() {
    let root = project();
    shell(
        0,
        &root,
        "first",
        "build; paper --run-name a token=hunter2; cd src; ../target/debug/paper --reproduce ../runs/a token=null",
    );
    assert_eq!(record(&root, "first/runs/a", 1)["code"]["working_dir"], "");
}
