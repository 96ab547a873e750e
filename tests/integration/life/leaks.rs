//! No secret reaches a file, a log or a child.

use std::path::Path;

use super::*;

const MARKER: &str = "hunter2-0123456789";

/// A value with a secret, for each place that one can have in a config.
const POSITIONS: [(&str, &str); 8] = [
    ("token", "S"),
    ("hub", "{host:a,password:S}"),
    ("listed", "[S]"),
    ("mapped", "{a:S}"),
    ("tagged", "{type:Locked,pin:S}"),
    ("untagged", "{user:a,phrase:S}"),
    ("flat", "{signature:S}"),
    ("pair", "[a,S]"),
];

#[track_caller]
fn assert_clean(dir: &Path) {
    for entry in fs::read_dir(dir).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() && name != "given" {
            assert_clean(&entry.path());
        } else if entry.path().is_file() && !name.starts_with("program-") {
            let text = String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned();
            assert!(
                !text.contains("hunter"),
                "{}:\n{text}",
                entry.path().display()
            );
        }
    }
}

/// Drives every action with the secrets that `variables` and `words` give. The program must get `count` of them.
#[track_caller]
fn drive(root: &Folder, variables: &str, words: &str, count: usize) {
    let run = |code, action: &str| {
        let text = build(code, root, &format!("{variables} -- {words} {action}"));
        assert!(!text.contains("hunter"), "{words} {action}:\n{text}");
        text
    };
    let arrived = format!("secrets={:?}", vec![MARKER.len(); count]);
    for action in [
        "--check",
        "--print-config",
        "--explain",
        "--help",
        "--template",
        "--schema",
        "--completions bash",
        "-m cost=1,2 --dry-run",
    ] {
        run(0, action);
    }
    for mistake in [
        "cost=x",
        "cots=1",
        "-m cost=1,x",
        "-m cost=1,x --minimize loss --samples 2",
        "--resume none",
    ] {
        run(2, mistake);
    }
    for action in [
        "--run-name a",
        "--resume a cost=2",
        "-c runs/a/snapshots/1/config.yaml",
    ] {
        // The later file would put the masks back.
        if !(action.starts_with("-c") && words.contains("-c ")) {
            assert_says(run(0, action), &arrived);
        }
    }
    run(0, "-m cost=1,2 --skip-done runs --sweep-dir grid");
    run(
        0,
        "-m cost=1,2 --launcher slurm --print-script --sweep-dir later",
    );
    run(0, "--run-point later 0");
    run(0, "--resume-sweep later --launcher local");
    run(
        0,
        "-m cost=interval(0,1) --minimize loss --samples 1 --sweep-dir search",
    );
    run(0, "--resume-sweep search --samples 2");
    for point in ["later/0", "later/1", "search/0", "search/1"] {
        assert_says(read(root, &format!("{point}/output.log")), &arrived);
    }
    assert_clean(&root.path(""));
}

#[test]
fn a_secret_in_any_position_and_from_any_source_is_in_no_output_and_no_file() {
    let all = |spell: &dyn Fn(&str, String) -> String, separator: &str| {
        POSITIONS
            .map(|(key, value)| spell(key, value.replace('S', MARKER)))
            .join(separator)
    };
    let file = all(
        &|key, value| format!("{key}: {}", value.replace(':', ": ")),
        "\n",
    );
    let from_variable = file.replace(MARKER, "'${env:VAULT}'");
    let with_reference = format!("{file}\ncopy: ${{token}}");
    let children = "CHILD=env;cat";
    for (variables, words, count) in [
        (
            children.to_owned(),
            all(&|key, value| format!("{key}={value}"), " "),
            8,
        ),
        (
            children.to_owned(),
            all(&|key, value| format!("--{key} {value}"), " "),
            8,
        ),
        (children.to_owned(), "-c given/a.yaml".to_owned(), 8),
        (children.to_owned(), "-c given/reference.yaml".to_owned(), 9),
        (
            format!("VAULT={MARKER}"),
            "-c given/variable.yaml".to_owned(),
            8,
        ),
        (
            all(
                &|key, value| format!("APP_{}={value}", key.to_uppercase()),
                " ",
            ),
            String::new(),
            8,
        ),
    ] {
        let root = Folder::with(&[
            ("given/a.yaml", &file),
            ("given/variable.yaml", &from_variable),
            ("given/reference.yaml", &with_reference),
        ]);
        drive(&root, &variables, &words, count);
    }
}

#[test]
fn a_credential_in_a_plain_field_is_stored_as_its_variable() {
    let root = Folder::with(&[("given/a.yaml", "out: https://me:${oc.env:HF_TOKEN}@hub")]);
    drive(&root, &format!("HF_TOKEN={MARKER}"), "-c given/a.yaml", 0);
    assert_says(
        read(&root, "search/1/output.log"),
        &format!("out=Some({})", MARKER.len() + 15),
    );
    assert_says(build(2, &root, "--resume a"), "HF_TOKEN");

    let root = Folder::with(&[
        ("given/a.yaml", "key: ${oc.env:WANDB_API_KEY}"),
        ("given/a.py", "import os\nkey = os.getenv('WANDB_API_KEY')"),
    ]);
    for words in [
        "-c given/a.yaml --run-name a",
        "-c given/a.py",
        "--resume a",
    ] {
        let text = build(
            0,
            &root,
            &format!("BUILD=untyped WANDB_API_KEY={MARKER} -- {words}"),
        );
        assert!(
            !text.contains("hunter") && text.ends_with(" 18\n"),
            "{text}"
        );
    }
    assert_clean(&root.path(""));
}

#[test]
fn the_secrets_of_an_axis_reach_their_own_points_and_nothing_else() {
    for (key, value) in POSITIONS.into_iter().skip(1) {
        let options = ["hunter1", "hunter22"].map(|secret| value.replace('S', secret));
        let file = format!(
            "axes: {{{key}: [{}]}}",
            options.join(", ").replace(':', ": ")
        );
        let axis = format!("{key}={}", options.join(","));
        for words in [format!("-m {axis}"), "--sweep given/axes.yaml".to_owned()] {
            let root = Folder::with(&[("given/axes.yaml", &file)]);
            let mut text = build(0, &root, &format!("{words} --dry-run"));
            text += &build(2, &root, &format!("{words} cost=1,x"));
            text += &build(
                1,
                &root,
                &format!("FAILS_ABOVE=0 CHILD=env;cat -- {words} --sweep-dir grid"),
            );
            text += &build(
                0,
                &root,
                &format!("CHILD=env;cat -- {words} --minimize loss --samples 1 --sweep-dir search"),
            );
            for sweep in ["grid", "search --samples 2"] {
                text += &build(2, &root, &format!("--resume-sweep {sweep}"));
                text += &build(
                    2,
                    &root,
                    &format!("--resume-sweep {sweep} {key}={}", options[0]),
                );
                text += &build(0, &root, &format!("--resume-sweep {sweep} {axis}"));
            }
            assert!(!text.contains("hunter"), "{text}");
            assert_clean(&root.path(""));
            assert_eq!(
                read(&root, "grid/1/output.log")
                    .matches("secrets=[8]")
                    .count(),
                2
            );
            let both = read(&root, "search/0/output.log") + &read(&root, "search/1/output.log");
            assert!(
                both.contains("secrets=[7]") && both.contains("secrets=[8]"),
                "{both}"
            );
        }
    }
}

#[test]
fn an_optional_secret_is_not_lost_on_resuming() {
    let root = Folder::with(&[]);
    build(0, &root, "token=hunter2 --run-name a");
    assert_says(
        build(2, &root, "--resume a"),
        "go on without it with `token=null`",
    );
    assert_says(build(0, &root, "--resume a token=null"), "secrets=[]");
    build(0, &root, "untagged={user:a,phrase:hunter2} --run-name b");
    assert_says(
        build(2, &root, "--resume b"),
        "`untagged.phrase` is required, but missing",
    );
}

#[test]
fn a_part_of_a_credential_is_refused() {
    let root = Folder::with(&[]);
    for made in [
        "token.upper()",
        "token[:12]",
        "token.split('-')",
        "{token: 1}",
        "list(token)",
    ] {
        root.write(
            "a.py",
            format!("import os\ntoken = os.getenv('SECRET_OF_HUB')\nkey = {made}"),
        );
        let text = build(
            2,
            &root,
            &format!("BUILD=untyped SECRET_OF_HUB={MARKER} -- -c a.py"),
        );
        assert!(
            text.contains("made from a credential") && !text.to_lowercase().contains("hunter"),
            "{text}"
        );
    }
}
