//! One program as several commits have had it. `BUILD` picks the commit.
//!
//! It logs `loss`, which is `cost` plus `100 / step`, at each multiple of `every` from the step `FROM` up to `steps`.
//! It fails if `cost` is above `FAILS_ABOVE`, and it runs the shell command `CHILD`.

use std::collections::BTreeMap;
use std::env::var;
use std::process::Command;

use hyperconf::{Config, Error, Format, Result, Secret, Value};
use serde::{Deserialize, Serialize};

#[derive(Config, Debug)]
struct Shared {
    #[config(default = 1.0)]
    cost: f64,
    #[config(default = 1)]
    steps: u64,
    #[config(default = 1)]
    every: u64,
    #[config(default)]
    seed: u64,
    #[config(default, env = "DECAY")]
    decay: f64,
    out: Option<String>,
    token: Option<Secret<String>>,
    copy: Option<Secret<String>>,
    hub: Option<Hub>,
    #[config(default)]
    listed: Vec<Secret<String>>,
    #[config(default)]
    mapped: BTreeMap<String, Secret<String>>,
    #[config(serde)]
    tagged: Option<Tagged>,
    #[config(serde)]
    untagged: Option<Untagged>,
    #[config(serde)]
    flat: Option<Flat>,
    #[config(serde)]
    pair: Option<(String, Secret<String>)>,
}

#[derive(Config, Debug)]
struct Hub {
    host: String,
    password: Secret<String>,
}

#[derive(Serialize, Deserialize, Debug)]
#[serde(tag = "type")]
enum Tagged {
    Open,
    Locked { pin: Secret<String> },
}

#[derive(Serialize, Deserialize, Debug)]
#[serde(untagged)]
enum Untagged {
    Port(u16),
    Login {
        user: String,
        phrase: Secret<String>,
    },
}

#[derive(Serialize, Deserialize, Debug)]
struct Flat {
    #[serde(flatten)]
    inner: Signed,
}

#[derive(Serialize, Deserialize, Debug)]
struct Signed {
    signature: Secret<String>,
}

#[derive(Config, Debug)]
struct First {
    #[config(flatten)]
    shared: Shared,
    #[config(default = 32)]
    width: u32,
    #[config(default)]
    amp: bool,
}

#[derive(Config, Debug)]
#[config(moved("width" => hidden))]
struct Grown {
    #[config(flatten)]
    shared: Shared,
    #[config(default = 32)]
    hidden: u32,
    #[config(default)]
    amp: bool,
    #[config(default = 0.1, added = 0.0)]
    dropout: f64,
}

#[derive(Config, Debug)]
struct Careless {
    #[config(flatten)]
    first: First,
    #[config(default = 0.1)]
    dropout: f64,
}

#[derive(Config, Debug)]
#[config(removed("amp", "it is always on"))]
struct Trimmed {
    #[config(flatten)]
    shared: Shared,
    #[config(default = 32)]
    width: u32,
}

impl Shared {
    /// The length of each secret, which shows that it has arrived.
    fn lengths(&self) -> Vec<usize> {
        let mut secrets = Vec::from_iter(
            self.token
                .iter()
                .chain(&self.copy)
                .chain(&self.listed)
                .chain(self.mapped.values()),
        );
        secrets.extend(self.hub.as_ref().map(|hub| &hub.password));
        if let Some(Tagged::Locked { pin }) = &self.tagged {
            secrets.push(pin);
        }
        if let Some(Untagged::Login { phrase, .. }) = &self.untagged {
            secrets.push(phrase);
        }
        secrets.extend(self.flat.as_ref().map(|flat| &flat.inner.signature));
        secrets.extend(self.pair.as_ref().map(|pair| &pair.1));
        secrets.iter().map(|secret| secret.expose().len()).collect()
    }
}

fn train<T: Config>(shared: fn(&T) -> &Shared) -> Result<()> {
    let cli = T::cli().env("APP");
    let (config, run) = var("NAME")
        .into_iter()
        .fold(cli, |cli, name| cli.name(name))
        .start("runs");
    println!("{}{}", config.to_text(Format::Yaml)?, config.flatten()?);
    println!(
        "{:?}\n{}",
        config.to_value()?,
        hyperconf::run::tree(&*config)?
    );
    let shared = shared(&config);
    println!(
        "secrets={:?} out={:?}",
        shared.lengths(),
        shared.out.as_ref().map(String::len)
    );
    if let Ok(command) = var("CHILD") {
        Command::new("sh")
            .args(["-c", &command])
            .status()
            .map_err(Error::custom)?;
    }
    let number = |name| var(name).ok().and_then(|text| text.parse::<f64>().ok());
    if number("FAILS_ABOVE").is_some_and(|most| shared.cost > most) {
        return Err(Error::custom("out of memory"));
    }
    for step in (number("FROM").unwrap_or(1.0) as u64..=shared.steps)
        .filter(|step| step % shared.every == 0)
    {
        run.log(step, [("loss", shared.cost + 100.0 / step as f64)])?;
        if run.should_stop() {
            return Ok(());
        }
    }
    run.finish()
}

fn main() -> Result<()> {
    match var("BUILD").as_deref() {
        Ok("grown") => train::<Grown>(|config| &config.shared),
        Ok("careless") => train::<Careless>(|config| &config.first.shared),
        Ok("trimmed") => train::<Trimmed>(|config| &config.shared),
        Ok("untyped") => {
            let (config, run) = Value::cli().start("runs");
            println!(
                "{config:?} {} {}",
                *config,
                config["key"].as_str().map_or(0, str::len)
            );
            run.finish()
        }
        _ => train::<First>(|config| &config.shared),
    }
}
