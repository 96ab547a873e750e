//! What a serde type gains from its one line.

use hyperconf::ProblemKind::{BrokenRule, Ignored, InvalidValue, Missing, UnknownKey};
use hyperconf::{Config, Format, Outcome, from_args};
use serde::Deserialize;

use super::types::*;
use crate::support::{Folder, Transcript, assert_says, layered, refused, yaml};

fn printed<T: Config>(flag: &str) -> String {
    match T::cli().name("search").try_parse([flag]).unwrap() {
        Outcome::Print(text) => text,
        _ => panic!("nothing was printed"),
    }
}

#[test]
fn layers_and_overrides_reach_its_leaves() {
    let files = [
        "tol: !Scaled {base: {low: 0}}",
        "tolerance: {Scaled: {perCharge: 3}}",
    ];
    let search = layered::<Search>(
        &files,
        &[
            "tolerance.Scaled.base.high=7",
            "window.low=2",
            "tag=s${seed}",
        ],
    )
    .unwrap();
    let base = Window {
        low: 0,
        high: 7,
        visits: 2,
    };
    assert_eq!(
        search.tolerance,
        Tolerance::Scaled {
            per_charge: 3,
            base
        }
    );
    // An argument changes the default that is shown, where a file's section replaces it.
    assert_eq!(
        (search.window.low, search.window.high, &*search.run_name),
        (2, 9, "s1")
    );
    assert_eq!(
        search
            .origin("tolerance.Scaled.base.high")
            .unwrap()
            .argument(),
        Some(1)
    );
    assert!(
        search
            .flatten()
            .unwrap()
            .iter()
            .any(|(key, value)| key == "tolerance/Scaled/perCharge" && *value == 3)
    );

    let switched =
        |arguments| layered::<Search>(&files, arguments).map(|search| search.tolerance.clone());
    assert_eq!(switched(&["tolerance=exact"]).unwrap(), Tolerance::Exact);
    assert_eq!(
        switched(&["tolerance.Ppm=[1,2]"]).unwrap(),
        Tolerance::Ppm(1.0, 2.0)
    );
    refused(
        switched(&["tolerance=Exact", "tolerance.Da=1"]),
        UnknownKey,
        "tolerance.Da",
    );
    refused(switched(&["window.high=101"]), BrokenRule, "window.high");
    refused(
        switched(&["steps=[{op: corp}]"]),
        InvalidValue,
        "steps[0].op",
    );
}

#[test]
fn a_flattened_enum_is_seen_through() {
    let file = "{width: 2, op: r_m_s_norm, eps: 0.1}";
    assert_eq!(
        layered::<Layer>(&[file], &["eps=0.5"]).unwrap().step,
        Step::RMSNorm { eps: 0.5 }
    );
    assert!(matches!(
        layered::<Layer>(&[file], &["op=theirs", "depth=1"])
            .unwrap()
            .step,
        Step::Theirs(_)
    ));
    refused(yaml::<Layer>("width: 2"), Missing, "op");
    assert_says(printed::<Layer>("--help"), "eps <number>");
    refused(yaml::<Crowded>("{Da: 1, width: 0}"), BrokenRule, "width");
}

#[test]
fn messages() {
    let mut transcript = Transcript::default();
    for text in [
        "{tol: Exact, windwo: {}}",
        "tol: {Pmm: [1, 2]}",
        "tol: {Scaled: {per_charge: 1, base: {hihg: 2}}}",
        "{tol: Exact, cache: 2, mask: xyz}",
        "{tol: Exact, other: {size: {side: 1, sdie: 2}, shape: 3xx, theirs: {deph: 1}}}",
    ] {
        transcript.error(text, yaml::<Search>(text));
    }
    transcript.error(
        "a flattened enum",
        yaml::<Layer>("{widht: 2, op: r_m_s_norm, eps: 1}"),
    );
    transcript.error("a value in code", from_args!(Model, dropout = 0.5));
    let changed = Model {
        dropout: 0.123,
        ..yaml("{}").unwrap()
    };
    transcript.error("a value that was never read", changed.to_text(Format::Yaml));
    transcript.error(
        "a variant that serde skips",
        Tolerance::Unset.to_text(Format::Yaml),
    );
    insta::assert_snapshot!(transcript.0 + &printed::<Search>("--template"));
}

#[test]
fn its_template_and_its_schema_are_true() {
    let search = layered::<Search>(&[&printed::<Search>("--template")], &["tol=Exact"]).unwrap();
    assert_eq!(
        (search.seed, search.window.high, search.fixed_mods.len()),
        (Some(1), 9, 1)
    );
    assert_eq!(
        yaml::<Model>(&printed::<Model>("--template")).unwrap(),
        yaml("{}").unwrap()
    );
    let folder = Folder::with(&[
        ("search.json", &printed::<Search>("--schema")),
        ("layer.json", &printed::<Layer>("--schema")),
    ]);
    Search::loader()
        .check_compatible(folder.path("search.json"))
        .unwrap();
    Layer::loader()
        .check_compatible(folder.path("layer.json"))
        .unwrap();
    assert!(
        Layer::loader()
            .check_compatible(folder.path("search.json"))
            .is_err()
    );
}

#[test]
fn a_run_of_it_resumes_as_it_started() {
    fn resumed<T: Config>(file: &str, arguments: &[&str]) -> [T; 2] {
        let folder = Folder::with(&[("a.yaml", file)]);
        let file = folder.path("a.yaml").display().to_string();
        [
            [&["-c", &file, "--run-name", "a"], arguments].concat(),
            vec!["--resume", "a"],
        ]
        .map(
            |words| match T::cli().try_start(folder.path("runs"), words).unwrap() {
                Outcome::Start(config, run)
                    if run.changes().is_none_or(|changes| changes.is_empty()) =>
                {
                    config.into_inner()
                }
                _ => panic!("the run has changed"),
            },
        )
    }
    let [first, second] = resumed::<Search>(
        "{tol: !Da 1, tag: '${x}', other: {note: '???'}, fixed-mods: {}}",
        &["mask=1${seed}"],
    );
    assert_eq!(
        (
            &*second.run_name,
            second.mask,
            &second.tolerance,
            &second.other
        ),
        ("${x}", 0x11, &first.tolerance, &first.other)
    );
    assert!(second.fixed_mods.is_empty());
    for file in [
        "{}",
        "{dropout: 20, stops: a|b, activation: !elu 2, level: 7}",
    ] {
        let [first, second] = resumed::<Model>(file, &[]);
        assert_eq!(first, second);
    }
}

#[test]
fn what_serde_withholds_as_a_secret_is_one() {
    #[derive(Config)]
    #[config(serde)]
    #[derive(Deserialize, Debug)]
    struct Login {
        #[serde(skip_serializing)]
        api_key: String,
        #[serde(default, skip_serializing)]
        password: Option<String>,
    }
    let login = yaml::<Login>("api_key: hunter2").unwrap();
    assert_eq!((&*login.api_key, &login.password), ("hunter2", &None));
    assert_eq!(
        login.to_text(Format::Yaml).unwrap(),
        "api_key: \"********\"\npassword: null\n"
    );
}

#[test]
fn it_can_be_a_field_of_a_type_of_ours() {
    #[derive(Config)]
    struct Train {
        #[config(default = "a")]
        name: String,
        #[config(default)]
        window: Window,
        #[config(default = Tolerance::Scaled { per_charge: 1, base: Window::default() })]
        tolerance: Tolerance,
        others: Others,
    }
    let train = yaml::<Train>("others: {note: '${name}'}").unwrap();
    assert_eq!(
        (train.others.note.as_deref(), &train.window),
        (Some("a"), &Train::default().window)
    );

    #[derive(Config)]
    #[config(serde)]
    #[derive(Deserialize, Debug)]
    enum Optimizer {
        Adam { lr: Option<f32> },
        Sgd { lr: Option<f32> },
    }
    let switched = layered::<crate::support::One<Optimizer>>(&["x: {Adam: {lr: 1}}"], &["x=Sgd"]);
    assert_says(refused(switched, Ignored, "x"), "`{Sgd: {}}`");
}
