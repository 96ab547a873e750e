//! What all requests share: waiting for one, reading its body, and wording its failure.

use std::error::Error;
use std::io::{self, ErrorKind};

use futures_util::{Stream, StreamExt};
use hyperconf_core::Limits;
use hyperconf_core::merge::Environment;
use object_store::client::{HttpError, HttpErrorKind};
use object_store::{ClientConfigKey, ClientOptions};

const TIMEOUT: &str = "HYPERCONF_REMOTE_TIMEOUT";

pub(super) struct Settings {
    pub environment: Environment,
    most_bytes: u64,
}

impl Settings {
    pub fn new(limits: &Limits, environment: &Environment) -> Self {
        Self {
            environment: environment.clone(),
            most_bytes: limits.file_bytes as u64,
        }
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.environment
            .get(name)?
            .into_string()
            .ok()
            .filter(|it| !it.is_empty())
    }

    pub fn client_options(&self) -> ClientOptions {
        // A connection cannot outlive the runtime that opened it, and each request has its own.
        let options = ClientOptions::new().with_pool_max_idle_per_host(0);
        match self.variable(TIMEOUT) {
            Some(timeout) => options.with_config(ClientConfigKey::Timeout, timeout),
            None => options,
        }
    }

    /// Reads a body whose `size` the server may have announced. One that is too large is not read.
    pub async fn body<B: AsRef<[u8]>, E: Error + 'static>(
        &self,
        size: Option<u64>,
        mut chunks: impl Stream<Item = Result<B, E>> + Unpin,
    ) -> io::Result<Vec<u8>> {
        let mut body = Vec::new();
        while size.unwrap_or(0).max(body.len() as u64) <= self.most_bytes {
            match chunks
                .next()
                .await
                .map(|it| it.map_err(|error| failure(&error)))
            {
                Some(Ok(chunk)) => body.extend_from_slice(chunk.as_ref()),
                Some(Err(error)) if error.kind() == ErrorKind::TimedOut => return Err(error),
                None if size.is_none_or(|size| size == body.len() as u64) => return Ok(body),
                _ => {
                    return Err(io::Error::new(
                        ErrorKind::UnexpectedEof,
                        "the download was cut off",
                    ));
                }
            }
        }
        Err(ErrorKind::FileTooLarge.into())
    }
}

/// Runs `request` on a thread of its own, since the caller's may be in a runtime already.
pub(super) fn wait<T: Send>(request: impl Future<Output = io::Result<T>> + Send) -> io::Result<T> {
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(request);
        // A lookup of the host's name may still hang, after the request has timed out.
        runtime.shutdown_background();
        outcome
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, run)?;
        thread
            .join()
            .unwrap_or_else(|_| Err(io::Error::other("the request broke off")))
    })
}

/// Only a 404 for the file itself means this. A lookup of credentials can get one too.
pub(super) fn no_such_file() -> io::Error {
    io::Error::new(ErrorKind::NotFound, "it does not exist")
}

/// The error for an answer with this status, such as `403 Forbidden`.
pub(super) fn refusal(status: &str) -> io::Error {
    match status.split(' ').next() {
        Some("401" | "403") => io::Error::new(
            ErrorKind::PermissionDenied,
            format!("the server refused access ({status})"),
        ),
        _ => io::Error::other(format!("the server answered {status}")),
    }
}

/// Gives the root cause alone. The outer messages have the whole URL, and an answer's body may repeat the credentials.
pub(super) fn failure(mut error: &(dyn Error + 'static)) -> io::Error {
    loop {
        if error
            .downcast_ref::<HttpError>()
            .is_some_and(|it| it.kind() == HttpErrorKind::Timeout)
        {
            let message = format!("the request timed out; `{TIMEOUT}=2m` would allow it longer");
            return io::Error::new(ErrorKind::TimedOut, message);
        }
        match error.source() {
            Some(cause) => error = cause,
            None => break,
        }
    }
    // `object_store` does not export the type that holds the status.
    let text = error.to_string();
    match text.split_once("status code: ") {
        Some((_, rest)) if rest.contains("NoSuchBucket") => {
            io::Error::other("there is no such bucket")
        }
        Some((_, rest)) => refusal(rest.split(':').next().unwrap_or_default()),
        None => io::Error::other(text),
    }
}
