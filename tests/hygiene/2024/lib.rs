//! Generated code in a hostile scope, in edition 2024, and across crates.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, clippy::pedantic)]

#[path = "../hostile.rs"]
pub mod hostile;

/// Has a rule on, and changes the default of, a config from another crate.
#[derive(settings::Config)]
#[config(crate = settings, restrict(train.r#type % 2 == 0))]
pub struct Job {
    #[config(default(r#type: 4))]
    train: other_crate::hostile::Train,
}

#[test]
fn a_config_from_another_crate_nests() {
    assert_eq!(Job::default().train.r#type, 4);
    assert_eq!(
        settings::from_args!(Job, train.r#type = 6)
            .unwrap()
            .train
            .r#type,
        6
    );
}
