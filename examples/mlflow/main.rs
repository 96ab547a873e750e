//! Logs a config's parameters, and some metrics, to a new MLflow run, and prints the run's id.
//!
//! ```text
//! mlflow server --port 5000 &
//! cargo run --example mlflow -- mlflow.url=http://127.0.0.1:5000 lr=1e-5 +model.dims=[8,16]
//! ```
//!
//! For `https`, turn on ureq's `rustls` feature.

mod server;
mod tracked;

use hyperconf::{Config, IndexMap, Value};

use crate::server::{Result, Server};
use crate::tracked::TrackedRun;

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

/// Stands in for training, and gives each step's loss.
fn train(lr: f64) -> impl Iterator<Item = (u32, f64)> {
    (0..1500).map(move |step| (step, (-lr * f64::from(step)).exp()))
}

fn main() -> Result<()> {
    let experiment = Experiment::from_cli();
    let mut parameters = experiment.flatten()?;
    // How to reach the server is no parameter, and the address may hold a password.
    for key in [
        "url",
        "username",
        "password",
        "timeout",
        "retries",
        "backoff",
        "experiment_id",
        "experiment_name",
    ] {
        parameters.remove(&format!("mlflow/{key}"));
    }
    parameters.insert("fingerprint", experiment.fingerprint()?)?;
    let id = experiment.mlflow.experiment()?;
    parameters.insert("mlflow/experiment_id", id.as_str())?;
    // Before the run is created, so that a parameter that does not fit leaves no empty run.
    let batches = parameters.mlflow_batches()?;

    let mut run = TrackedRun::create(&experiment.mlflow, &id, &experiment.name)?;
    for batch in batches {
        let pair = |(key, value)| Value::from_iter([("key", key), ("value", value)]);
        run.send("params", batch.into_iter().map(pair).collect())?;
    }
    for (step, loss) in train(experiment.lr) {
        run.log(step, "loss", loss)?;
    }
    println!("{}", run.id);
    run.finish()
}
