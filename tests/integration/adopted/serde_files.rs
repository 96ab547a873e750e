//! A document gives the value that it gives to serde, and what we save loads in serde.

use std::fmt::Debug;

use hyperconf::{Config, Format};
use serde::de::DeserializeOwned;

use super::draws;
use super::types::*;

/// Each list has the ways to write one entry, of which the empty one leaves it out.
fn agrees<T: Config + DeserializeOwned + Clone + Debug + PartialEq>(
    around: [&str; 2],
    entries: &[&'static [&'static str]],
) {
    let (mut loaded, mut last) = (0, None::<T>);
    for mut draw in draws(entries, 150) {
        draw.retain(|entry| !entry.is_empty());
        let text = format!("{}{}{}", around[0], draw.join(", "), around[1]);
        let ours = T::from_text(&text, Format::Json);
        let Ok(theirs) = serde_json::from_str::<T>(&text) else {
            assert!(ours.is_err(), "{text}");
            continue;
        };
        assert_eq!(
            ours.unwrap_or_else(|error| panic!("{text}\n{error}")),
            theirs,
            "{text}"
        );
        assert_eq!(T::from_text(&text, Format::Yaml).unwrap(), theirs, "{text}");

        let (json, yaml) = (
            theirs.to_text(Format::Json).unwrap(),
            theirs.to_text(Format::Yaml).unwrap(),
        );
        let again = serde_json::from_str::<T>(&json)
            .unwrap_or_else(|error| panic!("{text}\n{json}\n{error}"));
        let from_yaml = serde_yaml::from_str::<T>(&yaml)
            .unwrap_or_else(|error| panic!("{text}\n{yaml}\n{error}"));
        assert_eq!(
            (&again, &from_yaml),
            (
                &T::from_text(&json, Format::Json).unwrap(),
                &T::from_text(&yaml, Format::Yaml).unwrap()
            ),
            "{yaml}"
        );
        assert!(
            theirs.diff(&again).unwrap().is_empty() && theirs.diff(&from_yaml).unwrap().is_empty(),
            "{text}\n{yaml}"
        );

        if let Some(before) = last.replace(theirs.clone()) {
            let overrides = before.diff(&theirs).unwrap().overrides().unwrap();
            let after = T::loader()
                .preset("before", &before)
                .args(&overrides)
                .load();
            let after = after.unwrap_or_else(|error| panic!("{before:?}\n{overrides:?}\n{error}"));
            assert!(
                after.diff(&theirs).unwrap().is_empty(),
                "{before:?}\n{overrides:?}\n{theirs:?}"
            );
        }
        loaded += 1;
    }
    assert!(loaded > 30, "only {loaded} documents were valid");
}

#[test]
fn keys_variants_and_defaults() {
    agrees::<Search>(
        ["{", "}"],
        &[
            &["", r#""seed": null"#, r#""seed": 7"#],
            &[
                "",
                r#""tolerance": {"Ppm": [-50, 50.5]}"#,
                r#""tol": {"dalton": 0.1}"#,
                r#""tol": "Exact""#,
                r#""tol": {"Exact": null}"#,
                r#""tolerance": {"Scaled": {"base": {}}}"#,
                r#""tolerance": {"Scaled": {"perCharge": 2, "base": [3, 4]}}"#,
                r#""tolerance": "Unset""#,
                r#""tolerance": {"Da": 1, "Ppm": [1, 2]}"#,
            ],
            &["", r#""window": {}"#, r#""window": {"high": 5}"#],
            &[
                "",
                r#""tag": "${HOME}/x""#,
                r#""tag": "???""#,
                r#""tag": "null""#,
                r#""tag": "\\${seed}""#,
                r#""tag": "1.10""#,
            ],
            &["", r#""fixed-mods": {}"#, r#""fixed-mods": {"K": 1.5}"#],
            &[
                "",
                r#""steps": [{"eps": 1e-5, "op": "r_m_s_norm"}, {"op": "crop", "low": 0}]"#,
                r#""steps": [{"op": "scale", "a.b": 1}, {"op": "scale"}, {"op": "Crop"}, {"op": "new"}]"#,
                r#""steps": [{"op": "theirs", "depth": 1, "clip": {"Norm": 2}}]"#,
                r#""steps": [{"op": "then", "t": "LINEAR", "c": 3}, {"op": "then", "t": "NO-DECAY"}]"#,
            ],
            &["", r#""timeouts": [{"secs": 1, "nanos": 5}]"#],
            &["", r#""mask": "10""#, r#""mask": "ff""#],
        ],
    );
}

#[test]
fn untagged_converted_generic_and_foreign_types() {
    agrees::<Search>(
        [r#"{"tol": "Exact", "other": {"#, "}}"],
        &[
            &[
                "",
                r#""size": 5"#,
                r#""size": [1, 2]"#,
                r#""size": "Nothing""#,
                r#""size": "${a}""#,
                r#""size": {"side": 3}"#,
                r#""size": true"#,
            ],
            &[
                "",
                r#""shape": "3x4""#,
                r#""shape": "7""#,
                r#""shape": "wide""#,
            ],
            &["", r#""id": 18446744073709551615"#],
            &[
                "",
                r#""tree": {"leaf": "Exact", "branches": [{"leaf": {"Da": 1}, "marker": null}]}"#,
            ],
            &[
                "",
                r#""theirs": {"depth": 2}"#,
                r#""theirs": {"depth": 2, "clip": {"Norm": 0.5}}"#,
                r#""theirs": {"depth": 1, "clip": "Off"}"#,
            ],
            &[
                "",
                r#""schedule": {"c": {"floor": 0.5}, "t": "COSINE"}"#,
                r#""schedule": {"t": "NO-DECAY"}"#,
                r#""schedule": {"t": "LINEAR", "c": 2}"#,
            ],
            &["", r#""units": [null]"#],
            &["", r#""mixed": ["Auto", 3, {"Empty": {}}]"#],
            &["", r#""note": "None""#, r#""note": """#],
            &["", r#""free": {"a": ["${b}", "???"]}"#, r#""free": "1""#],
        ],
    );
}

#[test]
fn flattened_structs_enums_and_maps() {
    const WINDOW: &[&str] = &["", r#""low": 3"#, r#""high": 4, "low": 0"#];
    agrees::<Layer>(
        ["{", "}"],
        &[
            &["", r#""width": 8"#],
            WINDOW,
            &[
                "",
                r#""op": "r_m_s_norm", "eps": 0.1"#,
                r#""op": "what""#,
                r#""depth": 1, "op": "theirs""#,
            ],
        ],
    );
    agrees::<Open>(
        ["{", "}"],
        &[
            WINDOW,
            &["", r#""a": {"b": 1}"#, r#""text": "${x}", "n": null"#],
        ],
    );
    agrees::<Crowded>(
        ["{", "}"],
        &[
            &["", r#""depth": 1"#],
            &["", r#""Da": 1"#, r#""Ppm": [1, 2]"#, r#""Exact": null"#],
            &["", r#""width": 2"#],
        ],
    );
}

#[test]
fn what_can_only_be_read_is_saved_as_it_was_read() {
    agrees::<Model>(
        ["{", "}"],
        &[
            &[
                "",
                r#""dropout": 50"#,
                r#""dropout": 0"#,
                r#""dropout": 12.5"#,
            ],
            &[
                "",
                r#""activation": "new_gelu""#,
                r#""activation": {"elu": 1.5}"#,
            ],
            &[
                "",
                r#""heads": {"sizes": {"a": 1}, "version": "1.10"}"#,
                r#""heads": null"#,
            ],
            &["", r#""stops": "a|b""#],
            &["", r#""verbose": true"#],
            &["", r#""level": 1"#, r#""level": 9"#],
        ],
    );
}

#[test]
fn yaml_means_what_it_does_to_serde_yaml() {
    for text in [
        "tol: !Ppm [1, 2]\nwindow:\nfixed-mods:\nsteps:\ntag:",
        "tol: !Exact\ntag: no\nother: {note: None, size: off, free: {on: yes, n: 1_000}}",
        "tol: !Scaled {base: {low: 0x10}}\ntag: ???\nother: {theirs: {depth: 1, clip: !Norm 1}}",
    ] {
        let folder = crate::support::Folder::with(&[("a.yaml", text)]);
        assert_eq!(
            Search::from_file(folder.path("a.yaml")).unwrap(),
            serde_yaml::from_str(text).unwrap(),
            "{text}"
        );
    }
}

#[test]
fn a_struct_with_a_tag_and_a_module_that_only_reads() {
    mod length {
        pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<usize, D::Error> {
            <String as serde::Deserialize>::deserialize(from).map(|text| text.len())
        }
    }

    #[derive(Config)]
    #[config(serde)]
    #[derive(serde::Deserialize, Clone, Debug, PartialEq)]
    #[serde(tag = "kind")]
    struct Named {
        #[serde(default, with = "length")]
        name: usize,
    }
    agrees::<Named>(
        ["{", "}"],
        &[
            &["", r#""kind": "Named""#],
            &[r#""name": "abc""#, r#""name": "x""#],
        ],
    );
}
