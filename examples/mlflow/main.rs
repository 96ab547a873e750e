//! Logs a config's parameters to a new MLflow run, and prints the run's id.
//!
//! ```text
//! mlflow server --port 5000 &
//! cargo run --example mlflow -- mlflow.url=http://127.0.0.1:5000 lr=1e-5 +model.dims=[8,16]
//! ```
//!
//! For `https`, turn on ureq's `rustls` feature.

use std::error::Error;
use std::time::{SystemTime, UNIX_EPOCH};

use hyperconf::{Config, Format, IndexMap, Secret, Value};

/// Logs its settings to MLflow.
#[derive(Config)]
struct Experiment {
    #[config(default = "baseline")]
    name: String,
    #[config(default = 3e-4)]
    lr: f64,
    #[config(volatile)]
    mlflow: Server,
    /// Any other settings.
    #[config(extra)]
    rest: IndexMap<String, Value>,
}

/// The tracking server.
#[derive(Config)]
struct Server {
    #[config(env = "MLFLOW_TRACKING_URI")]
    url: String,
    #[config(default = "0", env = "MLFLOW_EXPERIMENT_ID")]
    experiment_id: String,
    #[config(env = "MLFLOW_TRACKING_TOKEN")]
    token: Option<Secret<String>>,
}

impl Server {
    fn post(&self, call: &str, body: &[(&str, Value)]) -> Result<Value, Box<dyn Error>> {
        let url = format!(
            "{}/api/2.0/mlflow/runs/{call}",
            self.url.trim_end_matches('/')
        );
        let mut request = ureq::post(&url)
            .config()
            .http_status_as_error(false)
            .build();
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {}", token.expose()));
        }
        let (json, _) = Format::Json.render(&body.iter().cloned().collect())?;
        let mut response = request.content_type("application/json").send(json)?;
        let answer = response.body_mut().read_to_string()?;
        if !response.status().is_success() {
            return Err(format!("{url} answered {}: {answer}", response.status()).into());
        }
        Ok(Value::loader()
            .raw()
            .text(answer, Format::Json)
            .load()?
            .into_inner())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let experiment = Experiment::from_cli();
    let mut parameters = experiment.flatten()?;
    // The address may hold a password.
    parameters.remove("mlflow/url");
    parameters.insert("fingerprint", experiment.fingerprint()?)?;
    // Before the run is created, so that a parameter that does not fit leaves no empty run.
    let batches = parameters.mlflow_batches()?;

    let server = &experiment.mlflow;
    let now = || {
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .map(|it| Value::from(it.as_millis()))
    };
    let created = server.post(
        "create",
        &[
            ("experiment_id", server.experiment_id.as_str().into()),
            ("run_name", experiment.name.as_str().into()),
            ("start_time", now()?),
        ],
    )?;
    let id = created.get("run.info.run_id")?;
    for batch in batches {
        let pair = |(key, value)| Value::from_iter([("key", key), ("value", value)]);
        let params: Vec<_> = batch.into_iter().map(pair).collect();
        server.post(
            "log-batch",
            &[("run_id", id.clone()), ("params", params.into())],
        )?;
    }
    server.post(
        "update",
        &[
            ("run_id", id.clone()),
            ("status", "FINISHED".into()),
            ("end_time", now()?),
        ],
    )?;
    println!("{}", id.extract::<String>()?);
    Ok(())
}
