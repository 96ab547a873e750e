//! Later layers over a Python file, which has computed its values before them.

use hyperconf::{Config, Format, ProblemKind, Value};

use crate::support::*;

const FILE: &str = "
epochs = 12
seed = 0
def half():
    return epochs // 2
schedule = dict(last=epochs, drop=half(), gamma=0.1)
val = dict(batch=1, path='a')
test = val
if seed:
    name = 'seeded'
else:
    name = 'plain'
squares = [epochs * epochs for epochs in (1, 2)]
";

fn stale(arguments: &str) -> Vec<String> {
    let loader = Value::loader()
        .text(FILE, Format::Python)
        .args(arguments.split(' '));
    let problems = loader.load().err().map(|error| error.problems().to_vec());
    let key =
        |problem: &hyperconf::Problem| problem.message().split('`').nth(3).unwrap().to_owned();
    problems.unwrap_or_default().iter().map(key).collect()
}

#[test]
fn a_changed_name_needs_the_values_that_came_from_it() {
    for (arguments, keys) in [
        ("epochs=24", &["schedule.drop", "schedule.last"][..]),
        (
            "epochs=24 schedule.last=24 schedule.gamma=1",
            &["schedule.drop"],
        ),
        ("epochs=24 schedule.last=24 schedule.drop=6", &[]),
        ("epochs=12", &[]),
        ("schedule.last=1", &[]),
        ("val.batch=2", &["test.batch"]),
        ("val.batch=2 test.batch=2", &[]),
        ("test.batch=2", &[]),
        ("seed=1", &["name"]),
    ] {
        assert_eq!(stale(arguments), keys, "{arguments}");
    }
}

#[test]
fn a_variable_or_a_second_file_may_not_change_it_but_a_child_may() {
    let folder = Folder::with(&[
        (
            "base.py",
            "per_step = 2\nsteps = 400\nshare = steps // 4\nwarmup_steps = share // per_step",
        ),
        ("child.py", "_base_ = 'base.py'\nsteps = 800"),
        ("child.yaml", "_base_: base.py\nsteps: 800"),
        ("own.py", "_base_ = 'base.py'\nwarmup_steps = 5"),
        ("other.yaml", "steps: 800"),
    ]);
    let file = |name| Train::loader().file(folder.path(name));
    for name in ["child.py", "child.yaml"] {
        assert_eq!(file(name).load().unwrap().warmup_steps, 50);
    }
    assert!(file("own.py").args(["steps=800"]).load().is_ok());
    for loader in [
        file("base.py").file(folder.path("other.yaml")),
        file("base.py")
            .env("APP")
            .environment([("APP_STEPS", "800")]),
    ] {
        assert_says(
            refused(loader.load(), ProblemKind::Ignored, "steps"),
            "`warmup_steps` was computed from it",
        );
    }
}

#[test]
fn a_field_that_is_a_function_or_an_import_takes_no_default() {
    for text in [
        "lr = lambda step: 0.1",
        "def lr():\n  return 0.1",
        "from constants import lr",
    ] {
        let loader = Train::loader().text(text, Format::Python);
        refused(loader.clone().load(), ProblemKind::Ignored, "lr");
        assert_eq!(loader.args(["lr=0.5"]).load().unwrap().lr, 0.5);
    }
}
