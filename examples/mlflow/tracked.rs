//! One run on the server.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use hyperconf::Value;

use crate::server::{Result, Server};

/// The most metrics that one request may have.
const BATCH: usize = 1000;
/// The next metric sends those that have waited for this long.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

/// A run that is marked as failed if it is dropped before `finish`, as after an error or a panic.
pub struct TrackedRun<'a> {
    server: &'a Server,
    pub id: String,
    unsent: Vec<Value>,
    last_sent: Option<Instant>,
    has_ended: bool,
}

fn now() -> Result<Value> {
    Ok(SystemTime::now()
        .duration_since(UNIX_EPOCH)?
        .as_millis()
        .into())
}

impl<'a> TrackedRun<'a> {
    pub fn create(server: &'a Server, experiment: &str, name: &str) -> Result<Self> {
        let body = [
            ("experiment_id", experiment.into()),
            ("run_name", name.into()),
            ("start_time", now()?),
        ];
        let id = server
            .post("runs/create", &body)?
            .get("run.info.run_id")?
            .extract()?;
        Ok(Self {
            server,
            id,
            unsent: Vec::new(),
            last_sent: None,
            has_ended: false,
        })
    }

    /// `kind` is `params` or `metrics`.
    pub fn send(&self, kind: &str, batch: Vec<Value>) -> Result<()> {
        let body = [("run_id", self.id.as_str().into()), (kind, batch.into())];
        self.server.post("runs/log-batch", &body).map(drop)
    }

    pub fn log(&mut self, step: u32, key: &str, value: f64) -> Result<()> {
        // MLflow takes the numbers that JSON lacks as text.
        let value = match value.is_finite() {
            true => Value::from(value),
            false => value.to_string().replace("inf", "Infinity").into(),
        };
        self.unsent.push(Value::from_iter([
            ("key", key.into()),
            ("value", value),
            ("step", step.into()),
            ("timestamp", now()?),
        ]));
        let is_due = self.unsent.len() >= BATCH
            || self
                .last_sent
                .is_none_or(|sent| sent.elapsed() >= LONGEST_WAIT);
        if is_due { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let batch = std::mem::take(&mut self.unsent);
        if !batch.is_empty() {
            self.send("metrics", batch)?;
            self.last_sent = Some(Instant::now());
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.end("FINISHED")
    }

    fn end(&mut self, status: &str) -> Result<()> {
        self.has_ended = true;
        let body = [
            ("run_id", self.id.as_str().into()),
            ("status", status.into()),
            ("end_time", now()?),
        ];
        self.server.post("runs/update", &body).map(drop)
    }
}

impl Drop for TrackedRun<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            for error in [self.flush(), self.end("FAILED")]
                .into_iter()
                .filter_map(Result::err)
            {
                eprintln!("{error}");
            }
        }
    }
}
