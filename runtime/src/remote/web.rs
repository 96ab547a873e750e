//! Files at `https://` URLs.
//!
//! It uses `object_store`'s client and not its HTTP store, which refuses an answer with no length.

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use hyperconf_core::origin::url;
use object_store::client::{HttpConnector, HttpRequest, HttpRequestBody, ReqwestConnector};

use super::request::{Settings, failure, no_such_file, refusal, wait};
use crate::files::Files;

/// Before each new try, unless a busy server asks for another pause.
const PAUSES: [Duration; 3] = [
    Duration::from_millis(200),
    Duration::from_secs(1),
    Duration::from_secs(3),
];
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

pub(super) struct Web(pub Settings);

impl Files for Web {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        let address = format!("https://{}", path.display());
        if !url::credentials(&address)[0].is_empty() {
            return Err(io::Error::new(
                ErrorKind::Unsupported,
                "a login in a URL is not supported; use a signed URL",
            ));
        }
        let uri = address
            .replace(' ', "%20")
            .parse()
            .map_err(|error| failure(&error))?;
        let mut request = HttpRequest::new(HttpRequestBody::empty());
        *request.uri_mut() = uri;
        let body = wait(async {
            let client = ReqwestConnector::default().connect(&self.0.client_options());
            let (client, mut pauses) =
                (client.map_err(|error| failure(&error))?, PAUSES.into_iter());
            let answer = loop {
                let answer = client
                    .execute(request.clone())
                    .await
                    .map_err(|error| failure(&error))?;
                match (answer.status().as_u16(), pauses.next()) {
                    (200, _) => break answer,
                    (404, _) => return Err(no_such_file()),
                    (429 | 500 | 502..=504, Some(pause)) => {
                        let asked = answer
                            .headers()
                            .get("retry-after")
                            .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
                        // The request has a thread of its own.
                        std::thread::sleep(
                            asked.map_or(pause, Duration::from_secs).min(LONGEST_PAUSE),
                        );
                    }
                    _ => return Err(refusal(&answer.status().to_string())),
                }
            };
            let size = answer
                .headers()
                .get("content-length")
                .and_then(|it| it.to_str().ok()?.parse().ok());
            self.0.body(size, answer.into_body().bytes_stream()).await
        })?;
        Ok(Box::new(Cursor::new(body)))
    }

    fn list(&self, _: &Path) -> io::Result<Vec<OsString>> {
        Err(io::Error::new(
            ErrorKind::Unsupported,
            "a web server lists no folders",
        ))
    }
}
