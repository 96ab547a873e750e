//! Derived types through `serde_yaml` and `serde_json`.

use hyperconf::{Config, Value};

use crate::support::*;

#[track_caller]
fn round_trip<T>(config: T)
where
    T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
{
    assert_eq!(
        serde_yaml::from_str::<T>(&serde_yaml::to_string(&config).unwrap()).unwrap(),
        config
    );
    assert_eq!(
        serde_json::from_str::<T>(&serde_json::to_string(&config).unwrap()).unwrap(),
        config
    );
}

#[test]
fn configs_go_out_and_come_back() {
    round_trip(Train::default());
    let changed = [
        "clip=null",
        "~weights.a",
        "weights._delete_=2",
        "optimizer=sgd",
        "tags=['1.10', 'no']",
    ];
    round_trip(Train {
        name: "???".into(),
        ..Train::from_args(changed).unwrap()
    });
    round_trip(Schedule::Stepwise {
        boundaries: vec![1],
        factor: 1e-7,
    });
    round_trip(vec![
        Size::Auto,
        Size::Name("5".into()),
        Size::Square(5),
        Size::Scale(5.0),
    ]);
    round_trip(One {
        x: (
            u128::MAX,
            i128::MIN,
            0.1_f32,
            std::time::Duration::from_secs(90),
        ),
    });
    round_trip(One {
        x: std::collections::BTreeMap::from([(1, "${a}".to_owned())]),
    });
    round_trip(yaml::<Value>("{a: [1, 1.5, no, '1', null], 2: {}}").unwrap());
}

#[test]
fn the_output_is_in_field_order_with_short_floats() {
    let one = One {
        x: (
            Optimizer::Sgd { momentum: 0.5 },
            0.1_f32,
            Batching::default(),
        ),
    };
    let json = r#"{"x":[{"type":"sgd","momentum":0.5},0.1,{"batch":32,"workers":4}]}"#;
    assert_eq!(serde_json::to_string(&one).unwrap(), json);
}

#[test]
fn serde_gets_the_same_defaults_and_scalars() {
    for text in [
        "",
        "model:\nsteps: 1e4\nname: 1.10\nclip: None\neval: {workers: 1_0}",
        "optimizer: !Sgd {momentum: .5}",
    ] {
        assert_eq!(
            serde_yaml::from_str::<Train>(text).unwrap(),
            yaml::<Train>(text).unwrap(),
            "{text}"
        );
    }
    let train: Train = serde_json::from_str(r#"{"eval": {"workers": 2}}"#).unwrap();
    assert_eq!(
        train.eval,
        Batching {
            batch: 256,
            workers: 2
        }
    );
}

#[test]
fn serde_gets_the_same_strictness() {
    let from_yaml = |text| serde_yaml::from_str::<Train>(text).unwrap_err().to_string();
    assert_says(from_yaml("model: {hiden: 1}"), "did you mean `hidden`?");
    assert_says(from_yaml("lr: 2"), "0.0..=1.0");
    assert_says(from_yaml("steps: 010"), "leading zero");
    assert_says(from_yaml("_base_: other.yaml"), "unknown key `_base_`");
    let twice = serde_json::from_str::<Train>(r#"{"lr": 0.1, "lr": 0.2}"#);
    assert_says(twice.unwrap_err().to_string(), "`lr` is set twice");
}

#[test]
fn a_config_can_be_a_field_of_a_serde_type() {
    #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    struct Job {
        id: u32,
        #[serde(flatten)]
        batching: Batching,
        train: Train,
    }
    round_trip(Job {
        id: 1,
        batching: Batching::default(),
        train: Train::default(),
    });
}
