//! Files at `https://` URLs.
//!
//! It uses `object_store`'s client and not its HTTP store, which refuses an answer with no length.

use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;

use hyperconf_core::origin::url;
use object_store::client::{HttpConnector, HttpRequest, HttpRequestBody, ReqwestConnector};

use super::request::{Settings, failure, refusal, wait};
use crate::files::Files;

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
        let mut request = HttpRequest::new(HttpRequestBody::empty());
        *request.uri_mut() = address
            .replace(' ', "%20")
            .parse()
            .map_err(|error| failure(&error))?;
        let body = wait(async {
            let client = ReqwestConnector::default().connect(&self.0.client_options());
            let answer = client
                .map_err(|error| failure(&error))?
                .execute(request)
                .await
                .map_err(|error| failure(&error))?;
            if answer.status() != 200 {
                return Err(refusal(&answer.status().to_string()));
            }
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
