//! `version` and `migrate`.

use super::*;

#[test]
fn migrate_runs_each_step_from_the_version_that_is_written() {
    assert_eq!(saved::<Timed>("hours: 1").unwrap().seconds, 3600);
    assert_eq!(
        yaml::<Timed>("{_version_: 2, minutes: 2}").unwrap().seconds,
        120
    );
    let nested = saved::<One<Vec<Timed>>>("x: [{hours: 1}, {_version_: 3, hours: 1}]").unwrap();
    assert_eq!(
        (
            nested.x[0].seconds,
            nested.x[1].seconds,
            nested.x[1].others["hours"]
        ),
        (3600, 1, 1)
    );

    assert!(
        layered::<Timed>(&["seconds: 5"], &["seconds=6"])
            .unwrap()
            .warnings()
            .is_empty()
    );
    for older in [
        "hours: 1",
        "minutes: 1",
        "{minutes: '${seconds}', seconds: 1}",
    ] {
        assert_says(
            yaml::<Timed>(older).unwrap_err().to_string(),
            "add `_version_: 3`",
        );
    }
    assert!(
        layered::<Timed>(&[&template::<Timed>()], &[])
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn a_version_that_cannot_be_read_is_a_located_error() {
    let later = refused(saved::<Timed>("_version_: 4\nunknown: x"), Unsupported, "");
    assert_says(later, "version 4 of `Timed`");
    refused(yaml::<Timed>("_version_: two"), InvalidValue, "");
    refused(
        Timed::from_args(["_version_=1", "hours=1"]),
        Unsupported,
        "",
    );
    let failed = refused(saved::<Timed>("a: 1\nhours: many"), InvalidValue, "");
    assert_says(&failed, "cannot migrate `Timed` from version 1 to 2");
    assert_says(&failed, "2 | hours: many");
    refused(
        yaml::<One<u32>>("{x: 1, _version_: 1}"),
        UnknownKey,
        "_version_",
    );
}

#[test]
fn the_version_is_saved_but_is_no_setting() {
    #[derive(Config)]
    struct Plain {
        seconds: u32,
    }
    let mut timed = Timed::default();
    timed.override_with("seconds=2").unwrap();
    assert!(timed.others.is_empty());
    let json = serde_json::to_string(&timed).unwrap();
    assert_eq!(json, r#"{"_version_":3,"seconds":2}"#);
    assert_eq!(serde_json::from_str::<Timed>(&json).unwrap(), timed);
    let plain = Plain { seconds: 2 };
    assert_eq!(timed.fingerprint().unwrap(), plain.fingerprint().unwrap());
    assert_eq!(timed.flatten().unwrap().len(), 1);
    assert!(!Timed::loader().explain("").unwrap().contains("_version_"));
}
