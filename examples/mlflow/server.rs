//! Calling MLflow's REST API, with the variables that its own client reads.

use std::error::Error;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyperconf::{Config, Format, Secret, Value};

/// The tracking server.
#[derive(Config)]
pub struct Server {
    #[config(env = "MLFLOW_TRACKING_URI")]
    url: String,
    #[config(default = "0", env = "MLFLOW_EXPERIMENT_ID")]
    pub experiment_id: String,
    #[config(env = "MLFLOW_TRACKING_USERNAME")]
    username: Option<String>,
    #[config(env = "MLFLOW_TRACKING_PASSWORD")]
    password: Option<Secret<String>>,
    #[config(env = "MLFLOW_TRACKING_TOKEN")]
    token: Option<Secret<String>>,
    #[config(default = "120s", env = "MLFLOW_HTTP_REQUEST_TIMEOUT")]
    timeout: Duration,
    /// How often a request is sent again after an answer of 429 or 5xx.
    #[config(default = 7, env = "MLFLOW_HTTP_REQUEST_MAX_RETRIES")]
    retries: u32,
    /// The wait before the first retry. It doubles each time, up to two minutes.
    #[config(default = "2s", env = "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR")]
    backoff: Duration,
}

impl Server {
    pub fn post(&self, call: &str, body: &[(&str, Value)]) -> Result<Value, Box<dyn Error>> {
        let url = format!(
            "{}/api/2.0/mlflow/runs/{call}",
            self.url.trim_end_matches('/')
        );
        let (json, _) = Format::Json.render(&body.iter().cloned().collect())?;
        let (mut retries, mut wait) = (0..self.retries, self.backoff);
        loop {
            let settings = ureq::post(&url).config().timeout_global(Some(self.timeout));
            let mut request = settings.http_status_as_error(false).build();
            if let Some(login) = self.login() {
                request = request.header("Authorization", login);
            }
            let mut response = request.content_type("application/json").send(&json)?;
            let (status, answer) = (response.status(), response.body_mut().read_to_string()?);
            if status.is_success() {
                return Ok(Value::loader()
                    .raw()
                    .text(answer, Format::Json)
                    .load()?
                    .into_inner());
            } else if (status != 429 && !status.is_server_error()) || retries.next().is_none() {
                // The address may hold a password, so it is not shown.
                return Err(format!("MLflow answered `{call}` with {status}: {answer}").into());
            }
            std::thread::sleep(wait);
            wait = wait.saturating_mul(2).min(Duration::from_secs(120));
        }
    }

    fn login(&self) -> Option<String> {
        match (&self.username, &self.password) {
            (Some(name), Some(password)) => Some(format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{name}:{}", password.expose()))
            )),
            _ => Some(format!("Bearer {}", self.token.as_ref()?.expose())),
        }
    }
}
