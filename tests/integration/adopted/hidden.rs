//! What a type keeps from its `Debug` or its `Serialize`: secrets stay out of what is saved, and other values stay in.

use std::collections::BTreeMap;

use clap::{Args, Parser};
use hyperconf::ProblemKind::{Missing, UnknownKey};
use hyperconf::{Config, Format, Outcome};
use serde::{Deserialize, Deserializer, Serialize};

use crate::support::{assert_says, layered, refused, yaml};

/// As the crate `secrecy` has it.
#[derive(Deserialize, Clone)]
struct Hidden(String);

impl std::fmt::Debug for Hidden {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[REDACTED]")
    }
}

impl From<&str> for Hidden {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

macro_rules! adopted {
    ($($item:item)*) => {$(
        #[derive(Config)]
        #[config(serde)]
        #[derive(Deserialize, Debug)]
        $item
    )*};
}

/// Loads `text`, and gives it with its saved form.
fn saved<T: Config>(text: &str) -> (T, String) {
    let config = yaml::<T>(text).unwrap();
    let saved = config.to_text(Format::Yaml).unwrap();
    (config, saved)
}

#[test]
fn a_secret_that_serde_reads_is_masked() {
    #[derive(Deserialize, Debug)]
    struct Database {
        user: String,
        login: Hidden,
    }
    #[derive(Serialize, Deserialize, Debug)]
    struct Mail {
        #[serde(skip_serializing)]
        password: String,
    }
    adopted! {
        struct Services { database: Database, mail: Mail, pin: Hidden, client: Client }
        #[serde(tag = "kind")]
        enum Client { Remote { access: Hidden }, Local {} }
    }
    let (services, text) = saved::<Services>(
        "{database: {user: ann, login: hunter2}, mail: {password: hunter3}, pin: hunter4, client: {kind: Remote, access: hunter5}}",
    );
    assert!(matches!(&services.client, Client::Remote { access } if access.0 == "hunter5"));
    assert_eq!(
        [
            &services.database.user,
            &services.database.login.0,
            &services.mail.password,
            &services.pin.0
        ],
        ["ann", "hunter2", "hunter3", "hunter4"]
    );
    assert!(
        text.contains("user: ann") && !text.contains("hunter"),
        "{text}"
    );
    let error = yaml::<Services>(&text).unwrap_err();
    assert_eq!(
        error
            .problems()
            .iter()
            .filter(|problem| problem.kind() == Missing)
            .count(),
        4
    );
}

#[test]
fn a_secret_among_foreign_flags_is_masked() {
    #[derive(Args, Debug)]
    struct Hub {
        #[arg(long, env = "NO_SUCH_HUB", hide_env_values = true)]
        access: String,
        #[arg(long)]
        login: Hidden,
        #[arg(long)]
        user: String,
    }
    #[derive(Config)]
    #[config(clap)]
    #[derive(Parser, Debug)]
    struct Tool {
        #[command(flatten)]
        hub: Hub,
    }
    let Outcome::Run(tool) = Tool::cli()
        .try_parse(["--access=hunter2", "--login=hunter3", "--user=ann"])
        .unwrap()
    else {
        panic!("it has not run");
    };
    assert_eq!(
        [&tool.hub.access, &tool.hub.login.0, &tool.hub.user],
        ["hunter2", "hunter3", "ann"]
    );
    let text = tool.to_text(Format::Yaml).unwrap();
    assert!(
        text.contains("user: ann") && !text.contains("hunter"),
        "{text}"
    );
    refused(yaml::<Tool>(&text), Missing, "hub.access");
}

#[test]
fn a_mask_never_gives_way_to_a_default() {
    adopted! {
        struct Model {
            #[serde(skip_serializing, default)]
            api_token: String,
            #[serde(skip_serializing, default)]
            pad_token: String,
        }
    }
    let (_, text) = saved::<Model>("{api_token: hunter2, pad_token: <pad>}");
    refused(yaml::<Model>(&text), Missing, "api_token");
    let model = layered::<Model>(&[&text], &["api_token=a"]).unwrap();
    assert_eq!([&model.api_token, &model.pad_token], ["a", "<pad>"]);
}

#[test]
fn what_serialize_loses_is_saved() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Schedule {
        #[serde(skip_serializing, default)]
        warmup: u32,
        #[serde(default = "five", skip_serializing_if = "Option::is_none")]
        clip: Option<u32>,
    }
    fn five() -> Option<u32> {
        5.try_into().ok()
    }
    fn given<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<u32>>, D::Error> {
        Option::deserialize(from).map(Some)
    }
    adopted! {
        #[derive(PartialEq)]
        struct Train {
            schedule: Schedule,
            #[serde(default, deserialize_with = "given")]
            limit: Option<Option<u32>>,
        }
    }
    for file in [
        "schedule: {warmup: 7}",
        "{schedule: {clip: null}, limit: null}",
        "{schedule: {}, limit: 1}",
    ] {
        let (train, text) = saved::<Train>(file);
        assert_eq!(yaml::<Train>(&text).unwrap(), train, "{text}");
    }
}

#[test]
fn keys_that_serde_writes_or_keeps_load() {
    adopted! {
        struct Counted {
            #[serde(skip_deserializing)]
            count: u32,
        }
        struct Open {
            #[serde(flatten)]
            others: BTreeMap<String, Vec<String>>,
        }
    }
    assert_eq!(yaml::<Counted>("count: 3").unwrap().count, 0);
    assert_says(
        refused(layered::<Counted>(&[], &["count=3"]), UnknownKey, "count"),
        "count",
    );
    assert_eq!(
        yaml::<Open>("defaults: [a]").unwrap().others["defaults"],
        ["a"]
    );
}
