//! `Deferred<T>`, and partial loads.

use hyperconf::{Config, Deferred, Format, ProblemKind, Secret, Value};

use crate::support::*;

#[derive(Config, Clone, Debug, PartialEq)]
struct Job {
    #[config(default = "job")]
    name: String,
    teacher: Deferred<Teacher>,
    #[config(range = 1..)]
    workers: Deferred<u32>,
    label: Option<Deferred<String>>,
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(weight <= 1.0))]
struct Teacher {
    path: String,
    #[config(default = 0.5)]
    weight: f64,
    token: Option<Secret<String>>,
}

const LACKING: &str =
    "teacher:\n  path: ???\n  weight: 0.25\nworkers: ${nowhere}\nlabel: of ${teacher.path}";

#[test]
fn what_is_lacking_fails_only_when_it_is_read() {
    let job: Job = yaml(LACKING).unwrap();
    let mut transcript = Transcript::default();
    transcript.error("a section", job.teacher.get());
    transcript.error("a reference", job.workers.get());
    transcript.error("a reference to it", job.label.as_ref().unwrap().get());
    transcript.error("without Deferred", yaml::<Teacher>("path: ???"));
    insta::assert_snapshot!(transcript.0);

    let whole = layered::<Job>(&[LACKING], &["teacher.path=t.pt", "workers=2"]).unwrap();
    assert_eq!(
        (
            whole.teacher.get().unwrap().weight,
            whole.label.as_ref().unwrap().get().unwrap().as_str()
        ),
        (0.25, "of t.pt")
    );
    assert!(Job::default().workers.get().is_err() && yaml::<Job>("{}").unwrap() == Job::default());
}

#[test]
fn other_mistakes_in_it_still_fail_the_load() {
    for (argument, kind, key) in [
        (
            "teacher.weight=much",
            ProblemKind::InvalidValue,
            "teacher.weight",
        ),
        (
            "teacher.wieght=1",
            ProblemKind::UnknownKey,
            "teacher.wieght",
        ),
        ("workers=0", ProblemKind::BrokenRule, "workers"),
    ] {
        refused(layered::<Job>(&[LACKING], &[argument]), kind, key);
    }
    assert!(layered::<Job>(&[LACKING], &["teacher.path=t.pt", "teacher.weight=2"]).is_err());
    // A field that the load cannot do without may not depend on one that it can.
    for argument in ["name=${workers}", "name=${teacher.path}"] {
        assert!(layered::<Job>(&[LACKING], &[argument]).is_err());
    }
}

#[test]
fn what_is_lacking_is_saved_and_can_be_given_later() {
    let job: Job = yaml(LACKING).unwrap();
    for format in [Format::Yaml, Format::Json, Format::Toml] {
        let mut loaded = Job::from_text(job.to_text(format).unwrap(), format).unwrap();
        assert_eq!(loaded.fingerprint().unwrap(), job.fingerprint().unwrap());
        loaded.override_with("teacher.path=t.pt").unwrap();
        assert!(loaded.teacher.get().unwrap().weight == 0.25 && loaded.workers.get().is_err());
    }
    let with_secret = layered::<Job>(&[LACKING], &["teacher.token=hunter2"]).unwrap();
    assert!(
        !with_secret
            .to_text(Format::Yaml)
            .unwrap()
            .contains("hunter2")
    );
    let json = serde_json::to_string(&job).unwrap();
    assert!(
        serde_json::from_str::<Job>(&json)
            .unwrap()
            .workers
            .get()
            .is_err(),
        "{json}"
    );
}

#[test]
fn a_partial_load_leaves_what_it_cannot_resolve() {
    let text = "a: 1\nb: ???\nc: ['x-${a}', '${b}', '${own:1}']\nd: ${c}\ne: ${e}";
    let config = Value::loader()
        .partial()
        .text(text, Format::Yaml)
        .load()
        .unwrap();
    assert_eq!(
        *config,
        Value::loader()
            .raw()
            .text(text.replace("${a}", "1"), Format::Yaml)
            .load()
            .unwrap()
            .into_inner()
    );
    let mut keys = Vec::from_iter(config.warnings().iter().filter_map(|it| it.key()));
    keys.sort();
    assert_eq!(keys, ["b", "c[1]", "c[2]", "d", "e"]);
}

#[test]
fn an_untagged_variant_can_do_without_its_deferred_fields_only() {
    #[derive(Config, Debug)]
    #[config(untagged)]
    enum Store {
        Remote {
            #[config(default = "localhost")]
            host: String,
            user: Option<String>,
            password: Deferred<String>,
        },
    }
    #[derive(Config, Debug)]
    struct App {
        store: Store,
    }

    for lacking in ["???", "${nowhere}"] {
        let app: App = yaml(&format!("store:\n  password: {lacking}")).unwrap();
        let Store::Remote { password, .. } = app.store;
        let error = password.get().unwrap_err().to_string();
        assert!(error.contains(lacking), "{error}");
    }
    for key in ["host", "user"] {
        let text = format!("store:\n  password: a\n  {key}: ${{nowhere}}");
        let error = yaml::<App>(&text).unwrap_err().to_string();
        assert!(error.contains("nowhere"), "{error}");
    }
}

#[test]
fn a_run_that_lacks_a_value_is_resumed_and_listed() {
    let root = Folder::with(&[("job.yaml", LACKING)]);
    let start = |arguments: &[&str]| match Job::cli()
        .file(root.path("job.yaml"))
        .try_start(root.path("runs"), arguments)
        .unwrap()
    {
        hyperconf::Outcome::Start(job, run) => {
            (job.into_inner(), run.changes().map(ToString::to_string))
        }
        other => panic!("{other:?}"),
    };
    let (first, _) = start(&["--run-name=a"]);
    assert_eq!(start(&["--resume=a"]), (first.clone(), Some(String::new())));
    let listed = hyperconf::run::list([root.path("runs")]).unwrap();
    assert_eq!(listed[0].settings().unwrap()["workers"], "???");
    assert_eq!(*listed[0].config::<Job>().unwrap(), first);

    let (given, changes) = start(&["--resume=a", "workers=2"]);
    assert_eq!(given.workers.get().unwrap(), &2);
    assert_says(changes.unwrap(), "workers");
}
