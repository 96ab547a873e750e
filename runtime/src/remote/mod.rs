//! Configs in buckets and on the web, through `object_store`. It needs the feature `remote`.
//!
//! [`Loader::remote`] loads from `gs://`, `s3://` and `https://`, and [`save`] writes to a bucket.
//! Both block, and work inside and outside a Tokio runtime. The manual's page on
//! [sources](crate::manual::sources) lists the variables that they read.

mod bucket;
mod request;
mod web;

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use hyperconf_core::merge::Environment;
use hyperconf_core::origin::url;
use hyperconf_core::{Format, FormatExt, Limits, Problem, ProblemExt, Result, Setting};

use self::bucket::{Buckets, Provider};
use self::request::Settings;
use self::web::Web;
use crate::config::Config;
use crate::export::refuse_losing_secrets;
use crate::files::Files;
use crate::load::Loader;

const PROVIDERS: [(&str, Provider); 2] = [("gs", Provider::Google), ("s3", Provider::Amazon)];

impl<T: Setting> Loader<T> {
    /// Serves `gs://`, `s3://` and `https://`, with the providers' usual variables. It needs the feature `remote`.
    ///
    /// ```no_run
    /// use hyperconf::{Config, Value};
    ///
    /// let config = Value::loader().remote().file("gs://bucket/resnet50.yaml").load()?;
    /// hyperconf::remote::save(&*config, "gs://bucket/runs/a/params.yaml")?;
    /// # Ok::<(), hyperconf::Error>(())
    /// ```
    pub fn remote(mut self) -> Self {
        for (scheme, provider) in PROVIDERS {
            self = self.mount(
                scheme.to_owned(),
                Arc::new(move |limits, environment| {
                    Arc::new(Buckets::new(provider, Settings::new(limits, environment)))
                }),
            );
        }
        self.mount(
            "https".to_owned(),
            Arc::new(|limits, environment| Arc::new(Web(Settings::new(limits, environment)))),
        )
    }
}

/// Writes `config` to a `gs://` or `s3://` URL, as [`Config::save`] does to a file.
///
/// The object is replaced whole, or not at all.
///
/// # Errors
///
/// As [`Config::save`], and if the URL has another scheme or the server fails.
pub fn save<T: Config>(config: &T, url: impl AsRef<str>) -> Result<()> {
    let path = Path::new(url.as_ref());
    let (scheme, object) = url::split(path).unwrap_or_default();
    let shown = url::shown(path);
    let Some(&(_, provider)) = PROVIDERS
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(scheme))
    else {
        let problem = Problem::unsupported(format!(
            "cannot write `{}`: it is not in a bucket",
            shown.display()
        ));
        return Err(problem
            .with_help("give a `gs://` or `s3://` URL, or use `save` for a file")
            .into());
    };
    let text = config.to_text(Format::of(&shown)?)?;
    let buckets = Buckets::new(
        provider,
        Settings::new(&Limits::default(), &Environment::Process),
    );
    refuse_losing_secrets(T::SCHEMA, &config.encode(), &shown, &|| {
        match buckets.open(object.as_ref()) {
            // Without the right to list, S3 answers so for a missing object.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                Err(ErrorKind::NotFound.into())
            }
            opened => opened,
        }
    })?;
    Ok(buckets
        .put(object.as_ref(), text)
        .map_err(|error| Problem::io("write", &shown, error))?)
}
