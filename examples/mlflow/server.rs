//! Calling MLflow's REST API, with the variables that its own client reads.

use std::error::Error;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyperconf::{Config, Format, Secret, Value};
use ureq::http::{Response, StatusCode};
use ureq::{Body, RequestBuilder};

/// The tracking server.
#[derive(Config)]
pub struct Server {
    #[config(env = "MLFLOW_TRACKING_URI")]
    url: String,
    #[config(env = "MLFLOW_EXPERIMENT_ID")]
    experiment_id: Option<String>,
    /// An experiment of this name is created if there is none.
    #[config(env = "MLFLOW_EXPERIMENT_NAME")]
    experiment_name: Option<String>,
    #[config(env = "MLFLOW_TRACKING_USERNAME")]
    username: Option<String>,
    #[config(env = "MLFLOW_TRACKING_PASSWORD")]
    password: Option<Secret<String>>,
    #[config(env = "MLFLOW_TRACKING_TOKEN")]
    token: Option<Secret<String>>,
    #[config(default = "120s", env = "MLFLOW_HTTP_REQUEST_TIMEOUT")]
    timeout: Duration,
    /// How often a request is sent again after its connection fails, or after an answer of 408, 429 or 5xx.
    #[config(default = 7, env = "MLFLOW_HTTP_REQUEST_MAX_RETRIES")]
    retries: u32,
    /// The wait before the first retry. It doubles each time, up to two minutes.
    #[config(default = "2s", env = "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR")]
    backoff: Duration,
}

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

impl Server {
    /// The id of the experiment, chosen as MLflow's own client does.
    pub fn experiment(&self) -> Result<String> {
        let Some(name) = &self.experiment_name else {
            return Ok(self.experiment_id.clone().unwrap_or("0".to_owned()));
        };
        let id = match self.find_experiment(name)? {
            Some(id) => id,
            None => match self.post("experiments/create", &[("name", name.as_str().into())]) {
                Ok(created) => return Ok(created.get("experiment_id")?.extract()?),
                // Another point of a sweep may have created it meanwhile.
                Err(error) => self.find_experiment(name)?.ok_or(error)?,
            },
        };
        match self.experiment_id.as_ref().filter(|given| **given != id) {
            Some(given) => {
                Err(format!("the experiment `{name}` has the id {id}, and not {given}").into())
            }
            None => Ok(id),
        }
    }

    fn find_experiment(&self, name: &str) -> Result<Option<String>> {
        let call = "experiments/get-by-name";
        let response = self.with_retries(|| {
            self.prepared(ureq::get(self.url(call)))
                .query("experiment_name", name)
                .call()
        })?;
        match response.0 {
            StatusCode::NOT_FOUND => Ok(None),
            _ => Ok(Some(
                answer(call, response)?
                    .get("experiment.experiment_id")?
                    .extract()?,
            )),
        }
    }

    pub fn post(&self, call: &str, body: &[(&str, Value)]) -> Result<Value> {
        let (json, _) = Format::Json.render(&body.iter().cloned().collect())?;
        let send = || {
            self.prepared(ureq::post(self.url(call)))
                .content_type("application/json")
                .send(&json)
        };
        answer(call, self.with_retries(send)?)
    }

    fn url(&self, call: &str) -> String {
        format!("{}/api/2.0/mlflow/{call}", self.url.trim_end_matches('/'))
    }

    fn prepared<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let request = request
            .config()
            .timeout_global(Some(self.timeout))
            .http_status_as_error(false)
            .build();
        self.login().into_iter().fold(request, |request, login| {
            request.header("Authorization", login)
        })
    }

    fn with_retries(
        &self,
        send: impl Fn() -> std::result::Result<Response<Body>, ureq::Error>,
    ) -> Result<(StatusCode, String)> {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};

        let (mut retries, mut wait) = (0..self.retries, self.backoff);
        loop {
            let outcome = send().and_then(|mut response| {
                Ok((response.status(), response.body_mut().read_to_string()?))
            });
            let may_pass = match &outcome {
                Ok((status, _)) => *status == 408 || *status == 429 || status.is_server_error(),
                Err(error) => matches!(
                    error,
                    ConnectionFailed | HostNotFound | Io(_) | Protocol(_) | Timeout(_)
                ),
            };
            if !may_pass || retries.next().is_none() {
                return Ok(outcome?);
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

fn answer(call: &str, (status, text): (StatusCode, String)) -> Result<Value> {
    if !status.is_success() {
        // The address may hold a password, so it is not shown.
        return Err(format!("MLflow answered `{call}` with {status}: {text}").into());
    }
    Ok(Value::loader()
        .raw()
        .text(text, Format::Json)
        .load()?
        .into_inner())
}
