//! Secrets stay out of everything that is shown or written.

use hyperconf::ProblemKind::{InvalidValue, Missing, Reference};
use hyperconf::{Config, Format, Secret, Value};

use crate::support::*;

#[derive(Config, Clone, Debug, PartialEq)]
#[config(restrict(token.expose().len() > 3 || retries == 0))]
struct Hub {
    token: Secret<String>,
    #[config(default = 3)]
    retries: u8,
    #[config(range = ..10_000)]
    pin: Option<Secret<u32>>,
}

#[test]
fn a_secret_is_masked_wherever_it_goes() {
    let loaded = layered::<Hub>(&[], &["token=hunter2"]).unwrap();
    let value = loaded.to_value().unwrap();
    for shown in [
        format!("{loaded:?}"),
        format!("{value:?}"),
        value["token"].as_str().unwrap().to_owned(),
        serde_json::to_string(&*loaded).unwrap(),
        loaded.origin("token").unwrap().to_string(),
    ] {
        assert!(
            shown.contains("********") && !shown.contains("hunter2"),
            "{shown}"
        );
    }
    refused(value["token"].extract::<String>(), InvalidValue, "");
}

#[test]
fn no_message_quotes_a_secret() {
    let yamls = [
        "{token: hunter2, retries: many}",
        "token: \"hunter2",
        "token: hunter2\ntoken: hunter2",
        "tokn: hunter2",
        "retries:\n  token: hunter2",
        "{token: abcd, pin: hunter2}",
        "{token: abcd, pin: 0424242}",
        "{token: abcd, pin: 424242}",
        "token: [hunter2]",
        "token: !Tag hunter2",
    ];
    let results = yamls.map(yaml::<Hub>).into_iter().chain([
        Hub::from_text(r#"{"token": "hunter2" "retries": 1}"#, Format::Json),
        Hub::from_text("token = hunter2", Format::Toml),
        Hub::from_args(["tokn=hunter2"]),
        Hub::from_args(["hunter2", "token=hunter2"]),
        Hub::from_args(["token=abcd", "pin=424242,1"]),
        Value::from_iter([("token", "abcd"), ("pin", "hunter2")]).extract(),
    ]);
    for result in results {
        let message = result.unwrap_err().to_string();
        assert!(
            !message.contains("hunter2") && !message.contains("424242"),
            "{message}"
        );
    }
    let mut hub = Hub::from_args(["abcd"]).unwrap();
    let message = hub
        .override_with("token=h2,retries=2")
        .unwrap_err()
        .to_string();
    assert!(
        !message.contains("h2") && message.contains("retries=2"),
        "{message}"
    );
}

#[test]
fn a_secret_survives_replace_overrides_and_to_value() {
    let mut hub = Hub::from_args(["hunter2"])
        .unwrap()
        .replace(|it| it.retries = 1)
        .unwrap();
    hub.override_with("retries=2").unwrap();
    hub.override_with(hyperconf::Source::serialized(&hub.clone()))
        .unwrap();
    assert_eq!(hub.token.expose(), "hunter2");
    assert_eq!(hub.to_value().unwrap().extract::<Hub>().unwrap(), hub);
}

#[test]
fn a_saved_mask_must_be_supplied_again() {
    let saved = serde_yaml::to_string(&Hub::from_args(["hunter2"]).unwrap()).unwrap();
    refused(yaml::<Hub>(&saved), Missing, "token");
    assert!(serde_yaml::from_str::<Hub>(&saved).is_err());
    assert_eq!(
        layered::<Hub>(&[&saved], &["token=again"])
            .unwrap()
            .token
            .expose(),
        "again"
    );
}

#[derive(Config, Clone, Debug, PartialEq)]
#[config(untagged)]
enum Login {
    Password {
        user: String,
        password: Secret<String>,
    },
    Token(Secret<String>),
}

#[derive(Config, Clone, Debug, PartialEq)]
struct Vault {
    login: Option<Login>,
    note: Option<String>,
    token: Option<Secret<String>>,
    section: Option<Secret<One<String>>>,
    keys: Option<std::collections::BTreeMap<String, Secret<String>>>,
    list: Option<Vec<Secret<String>>>,
}

#[test]
fn a_secret_in_an_untagged_enum_is_one_too() {
    let loader = Vault::loader().args(["login.user=a", "login.password=hunter2"]);
    assert!(!loader.clone().explain("").unwrap().contains("hunter2"));
    refused(
        loader.clone().args(["note=${login.password}"]).load(),
        Reference,
        "note",
    );
    refused(
        yaml::<Vault>("login: hunter2\nnote: ${login}"),
        Reference,
        "note",
    );
    let mut vault = loader.load().unwrap().into_inner();
    vault.override_with("login.user=b").unwrap();
    let password = "hunter2".into();
    assert_eq!(
        vault.login,
        Some(Login::Password {
            user: "b".into(),
            password
        })
    );
}

#[test]
fn a_secret_that_does_not_parse_is_not_quoted_either() {
    let yamls = [
        "section:\n  x: @hunter2",
        "keys:\n  a: b\n  c: hunter2: d",
        "list:\n- \"hunter2",
        "token: !hunter2",
        "token: ab${hunter2}cd",
        "token: hunter2\nlist: ['${env:${token}}']",
    ];
    for result in yamls
        .map(yaml::<Vault>)
        .into_iter()
        .chain([Vault::from_text("[keys]\na = hunter2", Format::Toml)])
    {
        let message = result.unwrap_err().to_string();
        assert!(!message.contains("hunter2"), "{message}");
    }
    let unset = Vault::loader()
        .environment([("", ""); 0])
        .args(["token=${env:HF_TOKEN}"])
        .load();
    assert_says(refused(unset, Reference, "token"), "`HF_TOKEN`");
}
