//! Logs a config's parameters, and some metrics, to a new MLflow run, and prints the run's id.
//!
//! ```text
//! mlflow server --port 5000 &
//! cargo run --example mlflow -- mlflow.url=http://127.0.0.1:5000 lr=1e-5 +model.dims=[8,16]
//! ```
//!
//! For `https`, turn on ureq's `rustls` feature.

mod server;

use std::error::Error;
use std::time::{SystemTime, UNIX_EPOCH};

use hyperconf::{Config, IndexMap, Value};

use crate::server::Server;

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

/// The most metrics that one request may have.
const BATCH: usize = 1000;

/// Stands in for training, and gives each step's loss.
fn train(lr: f64) -> impl Iterator<Item = (u32, f64)> {
    (0..1500).map(move |step| (step, (-lr * f64::from(step)).exp()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let experiment = Experiment::from_cli();
    let mut parameters = experiment.flatten()?;
    // How to reach the server is no parameter, and the address may hold a password.
    for key in [
        "url", "username", "password", "timeout", "retries", "backoff",
    ] {
        parameters.remove(&format!("mlflow/{key}"));
    }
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
    let mut metrics = Vec::new();
    for (step, loss) in train(experiment.lr) {
        // MLflow takes the numbers that JSON lacks as text.
        let value = if loss.is_finite() {
            Value::from(loss)
        } else {
            loss.to_string().replace("inf", "Infinity").into()
        };
        metrics.push(Value::from_iter([
            ("key", "loss".into()),
            ("value", value),
            ("step", step.into()),
            ("timestamp", now()?),
        ]));
    }
    for batch in metrics.chunks(BATCH) {
        server.post(
            "log-batch",
            &[("run_id", id.clone()), ("metrics", batch.to_vec().into())],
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
