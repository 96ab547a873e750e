//! Each program in `tests/ui` fails `cargo check`, with the errors in its `.stderr` file.

use std::path::PathBuf;
use std::process::Command;

use super::scratch;

/// The compiler whose words are in the `.stderr` files.
const COMPILER: &str = "rustc 1.95.";

#[test]
fn each_mistake_fails_cargo_check_with_its_message() {
    let mut programs = Vec::new();
    for topic in std::fs::read_dir("ui").unwrap() {
        for file in std::fs::read_dir(topic.unwrap().path()).unwrap() {
            programs.push(file.unwrap().path());
        }
    }
    programs
        .retain(|it| it.extension().is_some_and(|it| it == "rs") && !it.starts_with("ui/valid"));
    programs.sort();
    assert!(!programs.is_empty());

    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = Command::new(rustc).arg("--version").output().unwrap();
    if version.stdout.starts_with(COMPILER.as_bytes()) {
        let cases = trybuild::TestCases::new();
        for program in programs {
            cases.compile_fail(program);
        }
    } else {
        assert_same_reasons(&programs);
    }
}

/// Other compilers lay errors out differently, so only each error's reason is compared.
fn assert_same_reasons(programs: &[PathBuf]) {
    let mut targets = "clap = { version = '4', features = ['derive'] }\nserde = { version = '1', features = ['derive'] }\n".to_owned();
    for (index, program) in programs.iter().enumerate() {
        let path = std::path::absolute(program).unwrap();
        targets += &format!("[[bin]]\nname = 'refused{index}'\npath = {path:?}\n");
    }
    let mut cargo = scratch::cargo(&scratch::project("refused", &["clap"], &targets), "check");
    let output = cargo.args(["--bins", "--keep-going"]).output().unwrap();
    let output = String::from_utf8(output.stderr).unwrap();
    let found = reasons(&output);

    let mut missing = Vec::new();
    for program in programs {
        let stderr = std::fs::read_to_string(program.with_extension("stderr")).unwrap();
        let expected = reasons(&stderr);
        assert!(!expected.is_empty(), "{program:?} expects no error");
        for reason in expected {
            if !found.iter().any(|it| it.matches(&reason)) {
                missing.push(reason);
            }
        }
    }
    assert!(missing.is_empty(), "{output}\nmissing: {missing:#?}");
}

/// The parts of an error that do not depend on the compiler's version.
#[derive(Debug)]
struct Reason {
    /// `error` or `error[E0308]`.
    code: String,
    /// The message, unless the compiler worded it.
    words: String,
    /// `file:line`.
    place: String,
}

impl Reason {
    fn matches(&self, expected: &Self) -> bool {
        self.code == expected.code
            && self.words.contains(&expected.words)
            && self.place.ends_with(&expected.place)
    }
}

fn reasons(output: &str) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for error in format!("\n{output}").split("\nerror").skip(1) {
        let Some((heading, rest)) = error.split_once("--> ") else {
            continue;
        };
        let (code, message) = heading.split_once(": ").unwrap();
        // We word the macros' errors, the panics in constants and the unmet trait bounds.
        let is_ours = matches!(code, "" | "[E0080]" | "[E0277]");
        let message = message.trim_start_matches("evaluation panicked: ");
        let (place, _column) = rest.lines().next().unwrap().rsplit_once(':').unwrap();
        reasons.push(Reason {
            code: format!("error{code}"),
            words: if is_ours {
                words(message)
            } else {
                String::new()
            },
            place: place.replace('\\', "/"),
        });
    }
    reasons
}

/// The message on one line, and without the paths that some compilers put before a type's name.
fn words(message: &str) -> String {
    let mut words = String::new();
    for piece in message.split_inclusive("::") {
        words += match piece.strip_suffix("::") {
            Some(piece) => piece.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'),
            None => piece,
        };
    }
    Vec::from_iter(words.split_whitespace()).join(" ")
}

#[test]
fn another_code_line_or_message_is_another_reason() {
    let same = |found: &str, expected: &str| reasons(found)[0].matches(&reasons(expected)[0]);
    let ours = "error[E0277]: this text is not a Duration\n --> ui/a.rs:5:24\n";
    assert!(same(&ours.replace("Dur", "std::time::Dur"), ours));
    assert!(same(&ours.replace("ui/a.rs:5:24", "/b/ui/a.rs:5:9"), ours));
    for (right, wrong) in [("E0277", "E0080"), (":5:", ":6:"), ("Duration", "Path")] {
        assert!(!same(&ours.replace(right, wrong), ours), "{wrong}");
    }
    let compilers = "error[E0308]: mismatched types\n --> ui/a.rs:5:24\n";
    assert!(same(&compilers.replace("mismatched", "unlike"), compilers));
}

#[test]
fn a_missing_feature_is_named() {
    let project = scratch::project("featureless", &["derive", "cli"], "");
    let program = "
        use hyperconf::Config;

        #[derive(Config)]
        #[config(clap)]
        struct Args {}

        #[derive(Config)]
        struct Train {}

        fn main() {
            let (_, run) = Train::cli().start(\"runs\");
            run.finish();
        }";
    std::fs::write(project.join("src/main.rs"), program).unwrap();
    let errors =
        String::from_utf8(scratch::cargo(&project, "check").output().unwrap().stderr).unwrap();
    for words in [
        "needs the feature `clap`",
        "needs hyperconf's feature `run`",
        "due to 2 previous errors",
    ] {
        assert!(errors.contains(words), "{errors}");
    }
}
