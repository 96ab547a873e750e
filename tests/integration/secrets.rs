//! Secrets stay out of everything that is shown or written.

use hyperconf::ProblemKind::{InvalidValue, Missing, Reference};
use hyperconf::{Config, Format, ProblemKind, Secret, Value};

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

#[test]
fn masking_does_not_depend_on_an_earlier_load() {
    #[derive(Config, Debug)]
    struct Server {
        token: Secret<String>,
        port: u16,
    }
    let text = "x: 1\nx: 2\nauth: {token: hunter2}\nport: 1\n";
    let untyped = Value::loader()
        .text(text, Format::Yaml)
        .lenient()
        .load()
        .unwrap();
    let error = untyped.extract::<Server>().unwrap_err().to_string();
    assert!(
        error.contains("auth: {token: ********") && !error.contains("hunter2"),
        "{error}"
    );
}

#[test]
fn a_secret_inside_a_serde_type_is_masked() {
    #[derive(serde::Serialize, serde::Deserialize, Debug)]
    struct Database {
        port: u16,
        password: Secret<String>,
        replicas: Option<Vec<Replica>>,
    }
    #[derive(serde::Serialize, serde::Deserialize, Debug)]
    enum Replica {
        Remote { key: Secret<String> },
        Nested(Box<Database>),
    }
    #[derive(Config, Debug)]
    struct Service {
        #[config(serde)]
        db: Database,
        note: Option<String>,
    }
    let loader = |text: &str| Service::loader().text(text, Format::Yaml);
    let good = "db: {port: 1, password: hunter2}";
    assert_eq!(
        loader(good)
            .args(["note=${db.port}"])
            .load()
            .unwrap()
            .db
            .password
            .expose(),
        "hunter2"
    );
    let failure = |loader: hyperconf::Loader<Service>| loader.load().unwrap_err().to_string();
    for shown in [
        failure(loader("db: {port: x, password: hunter2}")),
        failure(loader("db: {port: 1, password: hunter2")),
        failure(loader(
            "db: {port: x, replicas: [{Remote: {key: hunter2}}]}",
        )),
        failure(loader(good).args(["note=${db.password}"])),
        failure(loader(good).args(["db={port: x, password: hunter2}"])),
        loader(good)
            .args(["db.password=hunter22"])
            .explain("")
            .unwrap(),
    ] {
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn an_optional_secret_that_was_saved_loads_as_none_with_a_warning() {
    #[derive(Config, Debug)]
    struct Hub {
        token: Option<Secret<String>>,
        key: Secret<Option<String>>,
    }
    let saved = Hub::from_args(["token=a", "key=b"])
        .unwrap()
        .to_text(Format::Yaml)
        .unwrap();
    let loaded = layered::<Hub>(&[&saved], &[]).unwrap();
    assert!(loaded.token.is_none() && loaded.key.expose().is_none());
    assert_eq!(
        summary(loaded.warnings()),
        [
            (ProblemKind::Missing, "token"),
            (ProblemKind::Missing, "key")
        ]
    );

    let given = layered::<Hub>(&["key: c", &saved], &["token=d"]).unwrap();
    assert_eq!(given.token.as_ref().unwrap().expose(), "d");
    assert_eq!(
        (given.key.expose().as_deref(), given.warnings().len()),
        (Some("c"), 0)
    );
}
